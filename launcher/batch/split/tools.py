"""The programs that checks call, and where linters keep their settings."""

TEST_RUNNERS = {
    "pytest",
    "py.test",
    "unittest",
    "doctest",
    "nose2",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "tap",
    "tape",
    "rspec",
}
PYTHON_TOOLS = {"black", "coverage", "flake8", "mypy", "nose2", "nox", "pylint", "pyright", "ruff", "tox"}

# A linter's settings decide a check only if the check calls that linter.
LINTER_FILES = {
    "biome": r"biome\.jsonc?",
    "clippy": r"\.?clippy\.toml",
    "eslint": r"\.eslint(rc(\.\w+)?|ignore)|eslint\.config\.\w+",
    "flake8": r"\.flake8",
    "fmt": r"\.?rustfmt\.toml",
    "golangci-lint": r"\.golangci\.\w+",
    "mypy": r"\.?mypy\.ini",
    "pre-commit": r"\.pre-commit-config\.yaml",
    "prettier": r"\.prettier(rc(\.\w+)?|ignore)|prettier\.config\.\w+",
    "pylint": r"\.?pylintrc",
    "pyright": r"pyrightconfig\.json",
    "rubocop": r"\.rubocop(_todo)?\.yml",
    "ruff": r"\.?ruff\.toml",
    "shellcheck": r"\.shellcheckrc",
    "tsc --noEmit": r"tsconfig(\.\w+)?\.json",
}
