from pathlib import Path

import click

from launcher.terminal import plain, say


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Sign nothing; say whether the signature still holds.")
@click.option("--name", help="Sign as this. Default: your name in git, or else that of your account.")
def sign(folder: Path, check: bool, name: str | None) -> int:
    """Put your name to the review in DIR, once you have read its report.

    Every quote is verified again first. Any later change to the work, the materials or the report voids
    the signature. Exits 1 if the review cannot be signed or, with --check, has no signature that holds.
    """
    from launcher.review import signing
    from launcher.review.folder import Folder

    try:
        with Folder(folder).locked() as review:
            signature = signing.check(review) if check else signing.sign(review, name)
    except signing.Refused as refused:
        heading = "No signature holds" if check else "Not signed"
        say("\n  ".join([f"{heading} for {folder}:", *refused.args]))
        return 1
    signer = signature.signer
    click.echo(plain(f"Signed by {signer}, {signer.time}."))
    if signature.outcome == "incomplete":
        say("The review is incomplete, and the report says so.")
    return 0
