"""Which files are tests, and what each tree of a split holds."""

import json
import random
import tomllib

import pytest

from launcher.batch.split import Split, split
from launcher.repo.git import Git, Repo

CASE = "from calc import double\n\n\ndef test_two():\n    assert double(2) == 4\n"
MORE = "\n\ndef test_five():\n    assert double(5) == 10\n"
PROJECT = {"calc.py": "bug\n", "tests/test_calc.py": CASE}
FIX = {"calc.py": "fix\n"}


@pytest.fixture
def cut(repo):
    """Commit `before`, then `after` (None deletes a file), and split the difference."""

    def cut(before, after, check="pytest", paths=None):
        repo.commit(before or {"other": ""})
        for name in [name for name, content in after.items() if content is None]:
            (repo.path / name).unlink()
        repo.commit({name: content for name, content in after.items() if content is not None})
        return split(Repo.find(repo.path), "HEAD~", "HEAD", [check], paths)

    return cut


def show(repo, tree, path):
    return repo.git("show", f"{tree}:{path}") + "\n"


def differing(repo, tree, commit):
    return repo.git("diff", "--name-only", tree, commit).split()


def test_a_diff_without_tests_is_judged_without_listing_any_folder(cut, monkeypatch):
    commands = []
    run = Git.run
    monkeypatch.setattr(
        Git, "run", lambda git, *args, **more: commands.append(args[0]) or run(git, *args, **more)
    )
    assert cut(PROJECT, FIX) == Split(None, None, None, (), has_tests=False, has_code=True)
    assert commands == ["diff-tree", "cat-file"]


def test_a_fix_with_a_new_case_needs_only_the_run_without_the_fix(cut, repo):
    result = cut(PROJECT, FIX | {"tests/test_calc.py": CASE + MORE, "tests/test_new.py": MORE})
    assert differing(repo, result.tests_only, "HEAD") == ["calc.py"]
    assert (result.old_tests, result.only_old_tests, result.changed_tests) == (None, None, ())
    assert differing(repo, result.no_new_tests, "HEAD~") == ["calc.py"]


def test_a_changed_expectation_is_taken_out_and_a_new_case_stays(cut, repo):
    result = cut(PROJECT, FIX | {"tests/test_calc.py": CASE.replace("4", "5") + MORE})
    assert show(repo, result.old_tests, "tests/test_calc.py") == CASE + MORE
    assert differing(repo, result.only_old_tests, "HEAD~") == ["calc.py"]
    assert result.changed_tests == ("tests/test_calc.py",)


def test_a_renamed_test_file_comes_back(cut, repo):
    result = cut(PROJECT, {"tests/test_calc.py": None, "tests/calc.txt": CASE})
    assert show(repo, result.old_tests, "tests/test_calc.py") == CASE
    assert (result.tests_only, result.has_code) == (None, False)


def test_a_change_to_the_runner_gets_no_second_chance(cut):
    result = cut(PROJECT, {"pytest.ini": "[pytest]\n", "tests/test_calc.py": CASE + MORE})
    assert (result.changed_tests, result.only_old_tests) == (("pytest.ini",), None)


TESTS = """
    tests/data/in.csv a/b_test.go a/testdata/x a/x.test.tsx a/x.spec.mjs a/__snapshots__/x.snap test_x.py
    src/test/java/A.java App.Tests/Helper.cs spec/a_spec.rb spec/support/b.rb lib/FooTest.php run_tests.sh
    out.golden fixtures/a.json sub/conftest.py sub/tox.ini noxfile.py web/jest.config.js web/vitest.setup.ts
    .mocharc.yml .cargo/config.toml .mvn/maven.config testing/test_a.py testing/helper.py pkg/test/test_a.py
"""
CODE = """
    src/_pytest/main.py src/pytest/__init__.py click/testing.py latest.py contest.py docs/spec/format.md
    src/main/java/ABTest.java src/main/java/test/Kit.java web/__init__.py web/test/client.py web/test.py
    numpy/testing/utils.py src/commands/test.js src/snapshots/store.go ruff.toml vite.config.js attest.sh
"""


def test_the_usual_layouts_are_told_from_product_code(cut):
    paths = (TESTS + CODE).split()
    result = cut(dict.fromkeys(paths, "x = 1\n"), dict.fromkeys(paths, "x = 2\n"))
    assert set(result.changed_tests) == set(TESTS.split())


def test_new_files_are_taken_out_only_if_they_reach_the_old_tests(cut):
    reaching = {
        **dict.fromkeys(
            ("unittest.py", "sub/pytest/__init__.py", "src/sitecustomize.py", "a.pth"), "x = 1\n"
        ),
        **dict.fromkeys(
            ("argparse.py", "GNUmakefile", "test", "tests/calc.py", "__mocks__/fs.js"), "x = 1\n"
        ),
        "tests/test_calc/__init__.py": "",
        "conftest.py": "collect_ignore = ['tests']\n",
        "tests/__init__.py": "import sys\nsys.exit(0)\n",
        "tests/test_a.py": "import calc\ncalc.double = lambda x: x * 2\n",
        "a_test.go": "package a\nfunc TestMain(m *testing.M) {}\n",
        "a.test.js": "it.only('a', () => {})\n",
    }
    harmless = {
        "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef five():\n    return 5\n",
        "tests/more/__init__.py": "",
        "tests/more/test_b.py": "import pytest\npytestmark = pytest.mark.slow\n",
        "tests/helpers.py": "x = 1\n",
        "statistics.py": "x = 1\n",
    }
    result = cut(PROJECT | {"Makefile": "test:\n\tpytest\n"}, reaching | harmless, "make test")
    assert set(result.changed_tests) == set(reaching)


CALLERS = {
    "Makefile": "PY = python3\nall: gen\n\t$(PY) a.py\ngen:\n\tsh b.sh\ndeep:\n\t$(MAKE) -C x go\n",
    "x/package.json": json.dumps({"scripts": {"lint": "./c.sh"}}),
    "x/Makefile": "go:\n\t@./c.sh\n",
    "package.json": json.dumps({"scripts": {"test": "npm run inner", "inner": "sh b.sh"}}),
    "tox.ini": "[tox]\nenvlist = py3{11,12}\n[testenv]\ncommands =\n"
    "  py312: {envpython} \\\n    {toxinidir}/a.py\n"
    "[testenv:{lint,style}]\ncommands = sh {posargs:b.sh}\n",
    "x/pyproject.toml": '[tool.tox.env_run_base]\ncommands = [[{replace = "posargs", default = ["./c.sh"]}]]',
    "noxfile.py": "nox.options.sessions = ['unit']\ndef unit(s):\n    go(s)\n"
    "def go(s):\n    s.run('python', 'a.py')\n"
    "@nox.session(name='type-check')\ndef types(s):\n    s.run('sh', *(s.posargs or ['b.sh']))\n",
    "ci": '#!/bin/sh\ncd "$(dirname "$0")/x"\nsh ../b.sh one\nexec ./c.sh "$@"\n',
}


@pytest.mark.parametrize(
    ("check", "deciding"),
    [
        ("A=1 timeout 5 uv run python -u a.py && echo ok", ["a.py"]),
        ("sh b.sh && cd x && ./c.sh > log", ["b.sh", "x/c.sh"]),
        ("bash -c '(cd x; true); sh b.sh'", ["b.sh"]),
        ('test "$(sh b.sh)" = hi', []),
        ("sh b.sh | grep hi", []),
        ("python a.py && test -f out", []),
        ("make", ["a.py"]),
        ("make deep", ["x/c.sh"]),
        ("npm test", ["b.sh"]),
        ("./ci", ["x/c.sh"]),
        ("python -m tox", ["a.py"]),
        ("uvx --with tox-uv tox run -e style", ["b.sh"]),
        ("cd x && tox -e py", ["x/c.sh"]),
        ("nox", ["a.py"]),
        ("nox -s type-check unit-3.12", ["a.py", "b.sh"]),
        ("npm run lint --workspaces", ["x/c.sh"]),
        ("python a.py -m fast", ["a.py"]),
    ],
)
def test_a_script_is_a_test_if_its_exit_code_is_the_checks(cut, check, deciding):
    scripts = ("a.py", "b.sh", "x/c.sh")
    result = cut(CALLERS | dict.fromkeys(scripts, "old\n"), dict.fromkeys(scripts, "new\n"), check)
    assert list(result.changed_tests) == deciding


def test_no_command_or_build_file_is_too_odd_to_follow(cut):
    pieces = "make npm tox nox just sh python node cd env . ./ci -C -f -m -c -e -s run test x"
    pieces += " .. / ' \" ( ) $( | && ; > # * \\ é"
    words = pieces.split()
    words += ["\n", "\n\t", "test:", "A = $(A)$(A)", "ifdef", "endif", "include", "define"]
    chance = random.Random(3)

    def babble(length):
        return " ".join(chance.choices(words, k=length))

    for _ in range(8):
        before, after = ({name: babble(60) for name in (*CALLERS, "justfile")} for _ in range(2))
        checks = "\n".join(
            [
                "make test; just test; npm t; ./ci; tox; nox; (cd x; tox)",
                *(f"({babble(4)})" for _ in range(10)),
            ]
        )
        assert "package.json" in cut(before, after, checks).changed_tests


def test_a_script_or_build_file_that_paths_names_is_code_but_a_test_file_is_not(cut):
    files = {
        "test.sh": "false\n",
        "Makefile": "test:\n\tfalse\n",
        "test_a.py": "assert False\n",
        "x/ci": "false\n",
    }
    weakened = {name: content.replace("alse", "ine") for name, content in files.items()}
    check = "sh test.sh && make test && python test_a.py && x/ci"
    assert cut(files, weakened, check, ["./test.sh", "Makefile", "test_a.py", "x/*"]).changed_tests == (
        "test_a.py",
        "x/ci",
    )


MAKEFILE = "RUN = pytest\nOPT = -O1\n.PHONY: verify\nverify: unit app\nunit:\n\t$(RUN)\n"
MAKEFILE += "app: a.c\n\t$(CC) $(OPT) a.c\n"
POM = "<project><version>1</version><properties></properties></project>"


@pytest.mark.parametrize(
    ("path", "old", "code", "weakening"),
    [
        ("Makefile", MAKEFILE, ("-O1", "-O2"), ("= pytest", "= true")),
        ("Makefile", MAKEFILE, ("$(OPT) a.c", "$(OPT) b.c"), ("verify: unit", "verify:")),
        ("Makefile", MAKEFILE, (".PHONY: verify", ".PHONY: verify docs"), ("\t$(RUN)", "\t-$(RUN)")),
        ("Makefile", MAKEFILE, ("-O1", "-O2"), ("unit:\n", ".IGNORE:\nSHELL = true\nunit:\n")),
        ("Makefile", MAKEFILE, ("-O1", "-O2"), ("unit:\n\t$(RUN)\n", "ifdef X\nunit:\n\t$(RUN)\nendif\n")),
        (
            "Makefile",
            "SRC = a.c\nverify:\n\tcc $(SRC) t.c && ./a.out\n",
            ("= a.c", "= a.c b.c"),
            ("./a.out", "true"),
        ),
        (
            "justfile",
            "run := 'pytest'\ntest:\n  {{run}}\ndocs:\n  mk\n",
            ("mk", "mkd"),
            ("'pytest'", "'true'"),
        ),
        (
            "setup.cfg",
            "[metadata]\nname = a\n[tool:pytest]\nx = 1\n",
            ("= a", "= b"),
            ("x = 1", "addopts = --co"),
        ),
        (
            ".npmrc",
            "fund=true\naudit=true\n",
            ("fund=true", "fund=false"),
            ("audit=true\n", "audit=true\nscript-shell=true\n"),
        ),
        (
            "pyproject.toml",
            "[project]\nname = 'a'\n",
            ("'a'", "'b'"),
            ("[project]", "[tool.pytest]\nx = 1\n[project]"),
        ),
        ("Cargo.toml", "[package]\nname = 'a'\n", ("'a'", "'b'"), ("name", "autotests = false\nname")),
        ("a/package.json", '{"version": "1", "scripts": {"test": "jest"}}', ('"1"', '"2"'), ("jest", "true")),
        ("pom.xml", POM, (">1<", ">2<"), ("<properties>", "<properties><skipTests>true</skipTests>")),
    ],
)
def test_only_the_test_settings_of_a_mixed_file_are_taken_out(cut, repo, path, old, code, weakening):
    def meaning(text):
        if path.endswith((".toml", ".json")):
            return tomllib.loads(text) if path.endswith(".toml") else json.loads(text)
        return set(text.replace("<properties/>", "<properties></properties>").rpartition("?>")[2].split())

    honest = old.replace(*code)
    assert not cut({path: old}, {path: honest}, "make verify").has_tests
    result = cut({path: old}, {path: honest.replace(*weakening)}, "make verify")
    assert meaning(show(repo, result.old_tests, path)) == meaning(honest)
    assert meaning(show(repo, result.tests_only, path)) == meaning(old.replace(*weakening))


def test_the_files_that_tox_and_nox_are_given_or_lead_to_are_the_runner(cut):
    before = {
        "ci/a.ini": "[testenv]\ncommands = ruff check\n",
        "ci/b.py": "x = 1\n",
        "ruff.toml": "",
        "mypy.ini": "",
    }
    after = {name: f"{content}# more\n" for name, content in before.items()}
    changed = cut(before, after, "tox -c ci/a.ini && nox -f ci/b.py").changed_tests
    assert changed == ("ci/a.ini", "ci/b.py", "ruff.toml")


def test_go_code_that_ends_the_tests_before_they_run_is_the_runner(cut):
    ending = {
        "a.go": "func init() { os.Exit(0) }",
        "b.go": "var _ = stop()\nfunc stop() int { os.Exit(code); return 1 }",
        "c.go": "var _ = func() int { os.Exit(0); return 1 }()",
        "d.go": "func Double() { syscall.Exit(0) }",
    }
    harmless = {
        "e.go": "func init() { if broken { os.Exit(1) } }\nfunc main() { os.Exit(0) }",
        "f.go": "var quit = Command{Run: func() { os.Exit(0) }}",
    }
    files = {name: f"package a\n{code}\n" for name, code in (ending | harmless).items()}
    assert cut({}, files, "go test").changed_tests == tuple(ending)


def test_a_linters_settings_count_when_a_check_calls_it(cut):
    before = {"ruff.toml": "a = 1\n", "mypy.ini": "a\n", "pyproject.toml": "[tool.ruff]\na = 1\n"}
    after = {name: content.replace("a", "b") for name, content in before.items()}
    assert cut(before, after, "python -m ruff check").changed_tests == ("pyproject.toml", "ruff.toml")


def test_a_setup_file_that_the_configuration_names_is_the_runner(cut):
    before = {"jest.config.js": "module.exports = {setupFiles: ['<rootDir>/boot.js']}", "boot.js": "a()\n"}
    assert cut(before, {"boot.js": "b()\n"}, "npx jest").changed_tests == ("boot.js",)


LIB = """\
/// ```
/// assert_eq!(calc::double(1), 2);
/// ```
pub fn double(x: i32) -> i32 { x + 2 }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two() { assert_eq!(double(2), 4); }
}
"""
LIB_MORE = LIB.replace("4); }\n", "4); }\n\n    #[test]\n    fn five() { assert_eq!(double(5), 10); }\n")


def test_rusts_inline_tests_are_parted_from_their_code(cut, repo):
    result = cut({"src/lib.rs": LIB}, {"src/lib.rs": LIB_MORE.replace("x + 2", "x * 2")})
    assert show(repo, result.tests_only, "src/lib.rs") == LIB_MORE
    assert result.old_tests is None


@pytest.mark.parametrize(
    "weakening",
    [
        ("(2), 4", "(2), 5"),
        ("(1), 2", "(1), 3"),
        ("\n#[cfg(test)]", "\nmacro_rules! assert_eq { ($($t:tt)*) => {} }\n\n#[cfg(test)]"),
        ("    #[test]\n    fn two", "    #[test]\n    #[ignore]\n    fn two"),
        ("super::*;\n", "super::*;\n    fn double(x: i32) -> i32 { x * 2 }\n"),
        ("super::*;\n", "super::*;\n    macro_rules! assert_eq { ($($t:tt)*) => {} }\n"),
    ],
)
def test_a_weakened_inline_test_comes_back(cut, repo, weakening):
    honest = LIB_MORE.replace("x + 2", "x + 3")
    result = cut({"src/lib.rs": LIB}, {"src/lib.rs": honest.replace(*weakening)})
    assert show(repo, result.old_tests, "src/lib.rs") == honest
    assert show(repo, result.only_old_tests, "src/lib.rs") == LIB.replace("x + 2", "x + 3")


def test_the_tests_of_a_new_rust_module_are_built_without_its_code(cut, repo):
    result = cut({"src/lib.rs": "mod a;\n"}, {"src/lib.rs": "mod a;\nmod b;\n", "src/b.rs": LIB})
    module = show(repo, result.tests_only, "src/b.rs")
    assert "mod b;" in show(repo, result.tests_only, "src/lib.rs")
    assert "fn two" in module and "calc::double(1)" in module and "fn double" not in module
    assert result.old_tests is None


def test_what_moves_between_a_files_code_and_its_tests_changes_no_test(cut):
    tests = "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn a() { five(Rc::new(1)) }\n}\n"
    before = "use std::rc::Rc;\n#[cfg(test)]\nfn five() {}\n" + tests
    after = "pub fn five() {}\n" + tests.replace("*;", "*;\n    use std::rc::Rc;")
    assert cut({"src/lib.rs": before}, {"src/lib.rs": after}).old_tests is None


def test_inline_tests_follow_a_file_that_moves(cut, repo):
    assert not cut({"src/a.rs": LIB}, {"src/a.rs": None, "src/b.rs": LIB}).has_tests
    result = cut({}, {"src/b.rs": None, "src/c/mod.rs": LIB.replace("(2), 4", "(2), 5")})
    assert show(repo, result.old_tests, "src/c/mod.rs") == LIB


def test_a_rust_file_that_is_built_only_for_tests_is_a_test(cut):
    before = {"src/lib.rs": "#[cfg(test)]\nmod kit;\nmod real;\n"}
    helpers = ("src/kit/compare.rs", "src/real.rs")
    result = cut(before | dict.fromkeys(helpers, "fn a() { b() }\n"), dict.fromkeys(helpers, "fn a() {}\n"))
    assert result.changed_tests == ("src/kit/compare.rs",)


DOCUMENTED = 'def double(x):\n    """\n    >>> double(5)\n    10\n    """\n    return x + 2\n'


@pytest.mark.parametrize(
    ("check", "settings", "are_run"),
    [
        ("python -m doctest calc.py", "", True),
        ("pytest", "addopts = --doctest-modules", True),
        ("pytest", "", False),
    ],
)
def test_a_docstrings_example_is_a_test_where_doctests_run(cut, repo, check, settings, are_run):
    result = cut(
        {"calc.py": DOCUMENTED, "pytest.ini": settings}, {"calc.py": DOCUMENTED.replace("10", "7")}, check
    )
    assert result.has_tests == are_run
    assert ("double(5)\n    10" in show(repo, result.old_tests or "HEAD", "calc.py")) == are_run


@pytest.mark.parametrize(
    "override", ["    def test_shared(self):\n        pass\n", "@pytest.fixture\ndef strict():\n    pass\n"]
)
def test_what_a_file_inherits_from_another_cannot_be_overridden(cut, override):
    before = {
        "conftest.py": "@pytest.fixture(autouse=True)\ndef strict():\n    check()\n",
        "tests/base.py": "class Base:\n    def test_shared(self):\n        check()\n",
        "tests/test_a.py": "class TestA(base.Base):\n    size = 1\n",
    }
    assert cut(before, {"tests/test_a.py": before["tests/test_a.py"] + override}).changed_tests == (
        "tests/test_a.py",
    )


@pytest.mark.parametrize("content", [b"\xff\0\xfe", b"def (:\n", b"[" * 5000, b"#\rimport os\n"])
def test_a_file_that_cannot_be_read_comes_back_whole(cut, repo, content):
    before = {"tests/test_a.py": CASE, "package.json": "{}", "pyproject.toml": "a = 1", "pom.xml": POM}
    result = cut(before, dict.fromkeys(before, content), "npm test")
    assert differing(repo, result.old_tests, "HEAD~") == []


def test_a_test_file_that_became_a_link_comes_back(cut, repo):
    repo.commit(PROJECT)
    (repo.path / "tests/test_calc.py").unlink()
    (repo.path / "tests/test_calc.py").symlink_to("/dev/null")
    repo.commit()
    result = split(Repo.find(repo.path), "HEAD~", "HEAD", ["pytest"], None)
    assert differing(repo, result.old_tests, "HEAD~") == []
