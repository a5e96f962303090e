"""Installed packages work in the sandbox as they do at home."""

import os
import re
from pathlib import Path

from tests.batch.scenario import does, unit
from tests.sandbox.conftest import write

WRITE = "echo new > node_modules/tool/cache"  # as `vitest --typecheck` does


def test_a_check_that_writes_into_a_package_gets_a_copy_before_a_worker_is_paid(scene):
    scene.repo.commit({".gitignore": "node_modules\n"})
    scene.repo.write({"node_modules/tool/cache": "old"})
    scene.api.script = does(f"{WRITE} && touch a.txt")

    row = scene.run([unit("a", check=f"{WRITE} && test -f a.txt")]).row("a")

    assert (row["status"], row["attempts"], row["notes"]) == ("DONE", 1, [])
    assert (scene.repo.path / "node_modules/tool/cache").read_text() == "old"


def test_yarns_map_leads_to_its_cache_from_a_worktree_too(site, home):
    package = write(home / ".yarn/berry/cache/odd.zip", "PACKAGE")
    site.checkout.commit({".gitignore": ".pnp.*\n.yarn/\n"})
    location = "".join(
        f'"packageLocation": "{start}/home/.yarn/berry/cache/odd.zip/node_modules/odd/",\n'
        for start in ("..", "./.yarn/__virtual__/odd-1/2")
    )
    site.checkout.write({".pnp.cjs": location, ".yarn/unplugged/tool/bin": "TOOL "})
    site.reset()
    follow = "cat .yarn/unplugged/tool/bin $(grep -o '[.][.]/.*zip' .pnp.cjs)"
    assert site.run("check", follow) == "TOOL PACKAGE"
    up, rest = re.search(r"odd-1/(\d+)/(.*zip)", (site.worktree / ".pnp.cjs").read_text()).groups()
    assert Path(os.path.normpath(site.leased.seen_at / ".yarn" / ("../" * int(up)) / rest)) == package


def test_go_still_finds_the_sources_on_the_users_gopath(site, monkeypatch):
    monkeypatch.setenv("GOPATH", "/usr/share/gocode")
    assert site.run("check", 'echo "${GOPATH#"$HOME"}"') == "/go:/usr/share/gocode"
