"""`launch check`"""

import click

from launcher.errors import LaunchError
from launcher.terminal import plain, say


@click.command()
@click.option("--staged", is_flag=True, help="Check what the next commit would hold.")
@click.option("--rev", metavar="REV", help="Check a commit.")
def check(staged: bool, rev: str | None) -> None:
    """Check that the protocol reaches both the coordinator and the manager.

    Reads the working tree, unless told otherwise.
    """
    from launcher.guard.check import check_tree
    from launcher.guard.notes import role_notes
    from launcher.repo.git import Repo
    from launcher.repo.trees import StoredTree, commit_id, staged_paths
    from launcher.rules.loading import working_tree

    if staged and rev is not None:
        raise click.UsageError("Give --staged or --rev, not both.")
    repo = Repo.find()
    if rev is None:
        rules = check_tree(repo, StoredTree.index(repo) if staged else working_tree(repo), before="HEAD")
    elif (commit := commit_id(repo, rev)) and (tree := StoredTree.revision(repo, commit)):
        rules = check_tree(repo, tree, before=f"{commit}^")
    else:
        raise LaunchError(f"`{rev}` names no commit of this repository.")

    for note in role_notes(rules, only=staged_paths(repo) if staged else None):
        say(f"warning: {note}")
    source = rules.protocol.path if rules.own else "the packaged protocol"
    click.echo(plain(f"coordinator and manager both receive {source}, version {rules.protocol.version}"))
