"""Tools that write into their own installed package, as `vitest --typecheck` does."""

from tests.batch.scenario import does, unit

WRITE = "echo new > node_modules/tool/cache"


def test_a_check_that_writes_into_a_package_gets_a_copy_before_a_worker_is_paid(scene):
    scene.repo.commit({".gitignore": "node_modules\n"})
    scene.repo.write({"node_modules/tool/cache": "old"})
    scene.api.script = does(f"{WRITE} && touch a.txt")

    row = scene.run([unit("a", check=f"{WRITE} && test -f a.txt")]).row("a")

    assert (row["status"], row["attempts"], row["notes"]) == ("DONE", 1, [])
    assert (scene.repo.path / "node_modules/tool/cache").read_text() == "old"
