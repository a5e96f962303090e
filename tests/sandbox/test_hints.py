"""When the sandbox is the cause of a failure, the worker and the user learn how to open it."""

import json

import pytest

from launcher.rehearsal.script import bash
from tests.batch.scenario import cast, does, unit
from tests.sandbox.conftest import write


def test_each_cause_gets_its_line_and_an_ordinary_failure_gets_none(site, home, serve, monkeypatch):
    write(home / "data/set.csv", "")
    write(home / ".ssh/id_rsa", "")
    site.checkout.write({"config.local.yml": "", "_speedups.local.so": ""})
    monkeypatch.setenv("STRIPE_KEY", "hush")
    port = serve().server_port
    expected = {
        f"cat: {home}/data/set.csv: No such file or directory": 'readable = ["~/data/set.csv"]',
        "cat: config.local.yml: No such file or directory": "list it in .worktreeinclude",
        "ModuleNotFoundError: No module named 'app._speedups'": "Git ignores _speedups.local.so",
        "request to https://npm.example.org/x failed: EAI_AGAIN": 'hosts = ["npm.example.org"]',
        f"Error: connect ECONNREFUSED 127.0.0.1:{port}": f"local_ports = [{port}]",
        "touch: cannot touch '/usr/share/x': Read-only file system": 'writable = ["/usr/share"]',
        "KeyError: 'STRIPE_KEY'": "STRIPE_KEY looks like a secret",
    }
    innocent = [
        "cat: a.txt: No such file or directory",
        f"{home}/.ssh/id_rsa: not found",
        'Could not resolve "./a.ts"',
        "ModuleNotFoundError: No module named 'absent'",
        "FileNotFoundError: [Errno 2] No such file or directory: 'a.txt'",
    ]
    with site.shell() as shell:
        explain = shell.command("true").hints.about
        for output, line in expected.items():
            assert [line in hint for hint in explain(output)] == [True], output
        assert explain("\n".join(innocent)) == []


def test_a_worker_is_told_at_once(site, tmp_path):
    write(tmp_path / "shared/common.mk", "")
    with site.shell() as shell:
        site.work(shell, bash("cat ../shared/common.mk"))
    assert 'readable = [\\"../shared\\"]' in json.dumps(site.api.requests[-1].body)


@pytest.mark.parametrize("check", ["cat ../shared/name.mk && test -f a.txt", "test -f a.txt && make"])
def test_a_hidden_neighbour_is_named_before_paying_and_works_once_opened(scene, tmp_path, check):
    write(tmp_path / "shared/name.mk", "NAME = shared\n")
    scene.repo.commit({"Makefile": "include ../shared/name.mk\nall:\n\t@echo $(NAME)\n"})
    table = scene.run([unit("a", check=check)], code=None)
    assert 'readable = ["../shared"]' in table.row("a")["reason"]
    assert scene.api.requests == []
    scene.repo.commit({"launch.toml": '[sandbox]\nreadable = ["../shared"]\n'})
    scene.repo.launch("trust")
    assert scene.run([unit("a", check=check)])["status"] == "DONE"


def test_skipped_tests_point_to_the_ignored_files_and_a_new_dependency_to_what_is_missing(scene):
    scene.repo.commit({".gitignore": "*.mo\n", "locale/de.po": "", "package.json": "{}"})
    scene.repo.write({"locale/de.mo": ""})
    scene.api.script = cast(a=does("""touch a.txt; echo '{"dependencies": {"x": "1"}}' > package.json"""))
    table = scene.run([unit("a", check="test -f a.txt && echo '5 passed, 144 skipped in 0.1s'")])
    notes = " ".join(table.row("a")["notes"])
    assert "144 tests skipped" in notes and "(locale/de.mo), list that in .worktreeinclude" in notes
    assert 'setup = "npm install --ignore-scripts"' in notes and "registry.npmjs.org" in notes


def test_an_open_folder_is_found_by_the_same_relative_path_as_from_the_checkout(site, tmp_path):
    far = write(tmp_path.parent / f"{tmp_path.name}-libs/far/name", "far ")
    write(tmp_path / "near/name", "near")
    way = f"../../{tmp_path.name}-libs/far"
    assert (
        site.run("check", f"cat {way}/name ../near/name", readable=(str(far.parent), "../near")) == "far near"
    )
