from importlib import import_module

import click


@click.command()
@click.argument("which", type=click.Choice(["batch", "review"]), default="batch")
def demo(which: str) -> int:
    """See a batch or a review run, with no key and no network.

    The model is scripted. The client, git and every check are real.
    """
    code: int = import_module(f"launcher.rehearsal.{which}_demo").run()
    return code
