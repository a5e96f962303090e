"""The checkout's code passes its tests; each worktree is then broken, and must fail them."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from launcher.repo.commits import Change, changes
from launcher.repo.git import Repo
from launcher.repo.snapshot import snapshot
from launcher.worktrees.pool import Pool
from tests.support import Checkout
from tests.worktrees.conftest import REF, listing, shell, write

FINDER = """import importlib.machinery, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.machinery.PathFinder.find_spec(name, [{folder!r}]) if name == "app" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def repo(repo):
    return Checkout(repo.path.rename(repo.path.with_name("my 项目")))


def install(venv, name, files, script=None):
    """Build a wheel and have a real installer put it into `venv`."""
    wheel, about = venv.parent.parent / f"{name}-1-py3-none-any.whl", f"{name}-1.dist-info"
    files = files | {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": f"[console_scripts]\n{script}\n" if script else "",
        f"{about}/RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    command = ["uv", "pip", "install", "-q", "--offline", "--no-cache", "--python", venv, wheel]
    subprocess.run(command, check=True)


def python_project(repo, venv, style="pth"):
    project = '[project]\nname = "app"\nversion = "1"\ndependencies = ["runner"]\n'
    repo.commit({"src/app/__init__.py": "GOOD = True\n", "pyproject.toml": project})
    subprocess.run(["uv", "venv", "-q", "--no-cache", "--python", sys.executable, venv], check=True)
    runner = "def main():\n    import app\n    print(app.GOOD)\n"
    install(venv, "runner", {"runner/__init__.py": runner}, "runner = runner:main")
    source = str(repo.path / "src")
    finder = {"app.pth": "import __editable___app_finder", "__editable___app_finder.py": FINDER}
    files = {
        "pth": {"app.pth": source},
        "finder": {name: text.format(folder=source) for name, text in finder.items()},
        "copy": {"app/__init__.py": "GOOD = True\n"},
    }
    install(venv, "app", files[style])
    if style == "copy":
        site = Checkout(next(venv.glob("lib/*/site-packages")))
        site.write(
            {"app-1.dist-info/direct_url.json": json.dumps({"url": repo.path.as_uri(), "dir_info": {}})}
        )
        site.write({"app-1.dist-info/RECORD": "app/__init__.py,,\n"})


def assert_runs_own_code(worktree, command):
    assert shell(worktree, command).stdout == "True\n"
    write(worktree, {"src/app/__init__.py": "GOOD = 'broken'\n"})
    assert shell(worktree, command).stdout == "broken\n"
    shutil.rmtree(worktree.path / "src/app")
    assert "No module named 'app'" in shell(worktree, command).stdout


@pytest.mark.parametrize("command", ["runner", "uv run runner"])
@pytest.mark.parametrize(
    ("where", "style"),
    [
        (".venv", "pth"),
        ("env-3", "finder"),
        ("tools/env", "pth"),
        ("../outside/env", "pth"),
        (".venv", "copy"),
    ],
)
def test_python_imports_the_worktrees_code(repo, lease, monkeypatch, where, style, command):
    venv = (repo.path / where).resolve()
    python_project(repo, venv, style)
    if where.startswith(".."):
        monkeypatch.setenv("VIRTUAL_ENV", str(venv))
        monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)
    assert_runs_own_code(lease(), command)


def test_a_linked_checkout_that_shares_the_main_ones_venv_imports_the_worktrees_code(repo, tmp_path):
    python_project(repo, repo.path / ".venv")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    (tmp_path / "linked/.venv").symlink_to(repo.path / ".venv")
    linked = Repo.find(tmp_path / "linked")
    worktree = Pool(linked).lease()
    worktree.reset(snapshot(linked).commit)
    assert_runs_own_code(worktree, "runner")


@pytest.mark.parametrize("name", ["_version", "version", "__version__"])
def test_what_installing_wrote_into_the_source_comes_along(repo, lease, name):
    repo.commit({".gitignore": f"{name}.py\n*.egg-info\n", "app/__init__.py": f"from .{name} import v"})
    repo.write({f"app/{name}.py": "v = 1", "app.egg-info/PKG-INFO": "Name: app\nVersion: 2\n"})
    code = "import app, importlib.metadata as m; print(app.v, m.version('app'))"
    assert shell(lease(), f'python -c "{code}"').stdout == "1 2\n"


def test_a_project_installed_without_a_venv_imports_the_worktrees_code(repo, lease, monkeypatch, home):
    repo.commit({"src/app/__init__.py": "GOOD = True\n"})
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin", prepend=os.pathsep)
    site = f".local/lib/python3.{sys.version_info.minor}/site-packages"
    script = f"#!{sys.base_prefix}/bin/python3\nimport app\nprint(app.GOOD)\n"
    Checkout(home).write({f"{site}/app.pth": str(repo.path / "src"), ".local/bin/runner": script})
    (home / ".local/bin/runner").chmod(0o755)
    assert_runs_own_code(lease(), "runner")


def test_search_paths_into_the_checkout_lead_to_the_worktree(repo, lease, monkeypatch):
    repo.commit({"src/app/__init__.py": "GOOD = True\n"})
    monkeypatch.setenv("PYTHONPATH", str(repo.path / "src"))
    assert_runs_own_code(lease(), "python -c 'import app; print(app.GOOD)'")


def test_a_worktree_follows_what_the_user_installs(repo, found, lease):
    worktree = lease()
    python_project(repo, repo.path / ".venv")
    worktree.reset(snapshot(found).commit)
    install(repo.path / ".venv", "later", {"later.py": "print('here')"})
    worktree.reset(snapshot(found).commit)
    assert shell(worktree, "python -m later").stdout == "here\n"
    worktree.reset(snapshot(found).commit, dependencies=False)
    assert not (worktree.path / ".venv").exists()


@pytest.mark.parametrize("sandboxed", [True, False])
def test_changes_to_dependencies_reach_neither_the_checkout_nor_the_next_user(repo, found, lease, sandboxed):
    python_project(repo, repo.path / ".venv")
    worktree = lease(pool=Pool(found, sandboxed=sandboxed))
    checkout, pristine = listing(repo.path), listing(worktree.path)
    for mess in (
        "echo x >> .venv/lib/*/site-packages/runner/__init__.py",
        "echo x >> .venv/bin/runner",
        "cd .venv/lib/*/site-packages && echo x > sitecustomize.py && chmod 500 .",
        "rm -r .venv/lib/*/site-packages/runner && rm .venv/.gitignore",
        "mv .venv/lib .venv/moved && ln -s moved .venv/lib",
    ):
        if sandboxed:
            shell(worktree, mess)
        else:
            subprocess.run(["bash", "-c", mess], cwd=worktree.path, check=True)
        saved = worktree.save(REF, "Edit")
        worktree.reset(saved.commit)
        assert (listing(repo.path), listing(worktree.path)) == (checkout, pristine)


def test_npm_workspaces_are_the_worktrees_even_when_a_third_party_package_loads_them(repo, lease, tmp_path):
    def package(name, **fields):
        return json.dumps({"name": name, "version": "1.0.0", **fields})

    runner = "#!/usr/bin/env node\nconsole.log(require(process.argv[2]))"
    Checkout(tmp_path / "runner").write({"package.json": package("runner", bin="cli.js"), "cli.js": runner})
    scripts = {"test": "node -p 'require(\"@my/lib\")' && runner @my/lib"}
    root = package("root", workspaces=["lib"], scripts=scripts, dependencies={"runner": "file:../runner"})
    lib = {"lib/package.json": package("@my/lib"), "lib/index.js": "module.exports = 'good'"}
    repo.commit({".gitignore": "node_modules/\n", "package.json": root, **lib})
    quietly = ["--offline", "--no-audit", "--no-update-notifier", "--silent"]
    subprocess.run(["npm", "install", "--install-links", *quietly], cwd=repo.path, check=True)
    repo.write({"node_modules/.cache/result": "of the checkout"})
    worktree = lease()
    write(worktree, {"lib/index.js": "module.exports = 'broken'"})
    assert shell(worktree, f"npm test {' '.join(quietly)}").stdout == "broken\nbroken\n"
    assert shell(worktree, "mkdir node_modules/.cache").returncode == 0
    assert shell(worktree, "echo >> node_modules/runner/cli.js").returncode != 0


def test_pnpms_layout_of_links_leads_to_the_worktree(repo, lease):
    store = "node_modules/.pnpm/tool@1/node_modules/tool"
    repo.commit({".gitignore": "node_modules\n", "lib/index.js": "", "app/index.js": ""})
    repo.write({f"{store}/index.js": "module.exports = require('lib')"})
    for link, target in {
        "app/node_modules/tool": store,
        "app/node_modules/lib": "lib",
        "node_modules/.pnpm/node_modules/lib": "lib",
    }.items():
        (repo.path / link).parent.mkdir(exist_ok=True)
        (repo.path / link).symlink_to(os.path.relpath(target, os.path.dirname(link)))
    worktree = lease()
    write(worktree, {"lib/index.js": "module.exports = 'mine'"})
    assert shell(worktree, "cd app; node -p \"require('lib') + require('tool')\"").stdout == "minemine\n"


def test_included_files_are_copied_kept_current_and_never_committed(repo, found, lease):
    repo.commit({".gitignore": ".env*\nlocal/\n", ".worktreeinclude": ".env.test\nlocal/*.ini\n"})
    repo.write({".env": "secret", ".env.test": "1", "local/a.ini": "a", "local/b": "b"})
    worktree = lease()
    tracked = {".gitignore", ".worktreeinclude", "README.md"}
    assert set(listing(worktree.path)) - tracked == {".env.test", "local", "local/a.ini"}
    write(worktree, {".gitignore": "", ".worktreeinclude": ".env\n", "local/a.ini": "edited"})
    saved = worktree.save(REF, "Edit")
    assert changes(found, "HEAD", saved.commit) == [
        Change("M", ".gitignore"),
        Change("M", ".worktreeinclude"),
    ]
    repo.write({".env.test": "2"})
    worktree.reset(saved.commit)
    assert shell(worktree, "cat .env* local/*").stdout == "2a"


def test_an_included_file_is_not_written_through_a_committed_link(repo, lease, tmp_path):
    repo.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n", "app/main": ""})
    repo.write({"app/.env": "secret"})
    worktree = lease()
    shutil.rmtree(worktree.path / "app")
    (worktree.path / "app").symlink_to(tmp_path)
    worktree.reset(worktree.save(REF, "Edit").commit)
    assert not (tmp_path / ".env").exists()


SETUP = (
    "mkdir -p build __pycache__; echo made >build/tool; echo x | tee src/x.o stray README.md __pycache__/a"
)


def set_up(worktree, command=SETUP):
    """What the scheduler does after each reset. Returns whether the command ran."""
    if needed := worktree.needs_setup(command):
        subprocess.run(["bash", "-c", command], cwd=worktree.path, check=True, capture_output=True)
        worktree.keep_setup(command)
    return needed


def test_setup_runs_again_only_when_its_products_may_be_wrong(repo, found, lease):
    repo.commit({".gitignore": "build/\n*.o\n__pycache__\n", "src/a": "a", "uv.lock": "1"})
    worktree = lease()
    assert set_up(worktree)
    assert worktree.save(REF, "Nothing").commit == repo.git("rev-parse", "HEAD")
    for edit, again in [
        ({"src/a": "b", "build/extra": "x", "__pycache__/a": "recompiled"}, False),
        ({"build/tool": "tampered"}, True),
        ({"uv.lock": "2"}, True),
        ({}, False),
    ]:
        write(worktree, edit)
        worktree.reset(worktree.save(REF, "Edit").commit)
        assert set_up(worktree) == again
        assert shell(worktree, "cat build/* src/x.o; git status --short").stdout == "made\nx\n"
    assert set_up(worktree, "true")
    assert not (worktree.path / "build").exists()


def test_setup_installs_over_copies_and_not_into_the_checkout(repo, found, lease):
    python_project(repo, repo.path / ".venv")
    before, worktree = listing(repo.path), lease()
    upgrade = "echo 'print(2)' >> .venv/lib/*/site-packages/runner/__init__.py"
    assert set_up(worktree, upgrade)
    worktree.reset(snapshot(found).commit)
    assert not set_up(worktree, upgrade)
    assert shell(worktree, "runner").stdout == "2\nTrue\n"
    assert listing(repo.path) == before
    shell(worktree, upgrade)
    worktree.reset(snapshot(found).commit)
    assert set_up(worktree, upgrade)


def test_undoing_setups_changes_deletes_nothing_behind_a_link(repo, lease, tmp_path):
    repo.commit({"data/sample": "tracked"})
    repo.commit({".gitignore": "data\n"})
    Checkout(tmp_path / "shared").write({"sample": "precious"})
    set_up(lease(), f"rm -r data && ln -s {tmp_path}/shared data")
    assert (tmp_path / "shared/sample").read_text() == "precious"
