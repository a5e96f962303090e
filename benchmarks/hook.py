"""The pre-commit hook doing its real check, beside hook managers that run `true`."""

from collections.abc import Iterator

from benchmarks.peers import installed
from benchmarks.report import Line, Row, compare
from benchmarks.stage import LAUNCH, Stage, medians, staged

_HOOK = ".git/hooks/pre-commit"
_PROTOCOL = "protocol/dispatch.md"
_LEFTHOOK = "pre-commit: {commands: {nothing: {run: 'true'}}}"
_PRE_COMMIT = "repos: [{repo: local, hooks: [{id: nothing, name: nothing, entry: 'true', language: system}]}]"


def measure(large: bool) -> Iterator[Line]:
    # The native binary, without the shell and Node wrappers that its own hook goes through.
    (native,) = installed("lefthook").glob("node_modules/lefthook-*/bin/lefthook")
    lefthook = [str(native), "run", "pre-commit", "--no-auto-install"]
    pre_commit = installed("pre-commit") / "bin/pre-commit"
    for files in (500, 50_000)[: 1 + large]:
        with staged(files) as stage:
            stage.run(LAUNCH, "init")
            stage.write("repo/lefthook.yml", _LEFTHOOK)
            _stage(stage, ".pre-commit-config.yaml", _PRE_COMMIT)
            stage.run("git", "commit", "--message", "Add rules")

            _stage(stage, "notes.txt", "No rule.\n")
            ours, peer = medians(
                lambda: stage.run(_HOOK).seconds,
                lambda: stage.run(*lefthook, says="1 passed").seconds,
                rounds=30,
            )
            yield compare(f"A commit that touches no rules, {files:,} files; lefthook", ours, peer, 1 / 2)

            _stage(stage, _PROTOCOL, (stage.repo / _PROTOCOL).read_text() + "\nOne more rule.\n")
            ours, peer = medians(
                lambda: stage.run(_HOOK, says="both receive").seconds,
                lambda: stage.run(pre_commit, "run", says="Passed").seconds,
                rounds=10,
            )
            yield compare(f"A protocol edit, {files:,} files; pre-commit", ours, peer, 1)


def _stage(stage: Stage, name: str, text: str) -> None:
    stage.write(f"repo/{name}", text)
    stage.run("git", "add", "--all")


ROW = Row("The hook", measure, "Peer")
