"""`launch trust`"""

import click

from launcher.terminal import plain


@click.command()
def trust() -> None:
    """Let launch.toml's setup, notify, cluster, [sandbox] and [authorities] take effect, as they are now.

    They run commands outside the sandbox or widen it, so any change to them needs this again.
    """
    import tomli_w

    from launcher.repo.git import GitError, Repo
    from launcher.rules.loading import read_config, working_tree
    from launcher.rules.trust import grant, needing_trust

    try:
        tree = working_tree(Repo.find())
    except GitError:  # a review can run outside any repository
        tree = working_tree(None)
    config = read_config(tree)
    grant(tree.root, config)
    if settings := needing_trust(config):
        click.echo(plain(f"Trusted in {tree.root}:\n\n{tomli_w.dumps(settings)}"), nl=False)
    else:
        click.echo("launch.toml has no setting that needs trust.")
