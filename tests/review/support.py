"""A small case, the items that an honest model hands over for it, and two ways to play a role."""

import asyncio
import json
import re
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from launcher import cli
from launcher.rehearsal.script import call, steps
from launcher.review.authorities.statutes import Statutes
from launcher.review.case import Case
from launcher.review.folder import Folder
from launcher.review.opening import open_review
from launcher.review.publishing import publish
from launcher.review.records import Options, Part
from launcher.review.report.model import build_report
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.signer import Signer
from launcher.rules import load_rules
from tests.support import Checkout, launch

RENT, TERM = "The monthly rent comes to 4,800 dollars.", "The tenancy lasts five years in all."
FILES = {
    "memo.md": f"{RENT} {TERM}\n",
    "sources/lease.txt": "The tenant shall pay 4,800 each month.\n\nThe term is five years.\n",
    "sources/letter.txt": "The landlord waives the rent for the first year.\n",
}
PAYS = {"source": "lease.txt", "quote": "shall pay 4,800 each month"}
LASTS = {"source": "lease.txt", "quote": "The term is five years."}
WAIVES = {"source": "letter.txt", "quote": "waives the rent for the first year"}
NOTE = {"id": "n", "kind": "fact", "statement": "Rent is due monthly.", "evidence": [PAYS]}


def claim(id="rent", quote=RENT, status="supported", evidence=(PAYS,), **more):
    return {"id": id, "quote": quote, "status": status, "reason": "So.", "evidence": list(evidence), **more}


def challenge(id="waiver", **more):
    parts = {
        "what": "The first year is free.",
        "evidence": [WAIVES],
        "why": "Less is owed.",
        "fix": "Say so.",
    }
    return {"id": id, **parts, **more}


CLAIMS = [claim(), claim("term", TERM, evidence=[LASTS])]
ANSWERS = [{"claim": each["id"], "tried": "Read the letter."} for each in CLAIMS]


def rating(finding, severity="material", wording="Say this instead."):
    return {"finding": finding, "severity": severity, "wording": wording}


def use(tool, **arguments):
    return call(f"mcp__launch__{tool}", **arguments)


def hand_over(**items):
    return use("hand_over", **items)


READ = use("read", sources=["lease.txt", "letter.txt"])
HONEST = {
    "baseline": steps(READ, hand_over(notes=[NOTE]), "Done."),
    "checker": steps(hand_over(claims=CLAIMS), "Done."),
    "adversary": steps(READ, hand_over(answers=ANSWERS), "Done."),
    "signer": steps(hand_over(summary="It holds."), "Done."),
}


def role_of(request):
    return re.search(r"You are the (\w+)\.", request.system)[1]


def cast(**scripts):
    return lambda request: (HONEST | scripts)[role_of(request)](request)


def sessions(*scripts):
    """Plays a role's first session with the first script, its second with the second, and so on."""
    begun = []

    def script(request):
        if request.step == 0:
            begun.append(request)
        return scripts[min(len(begun), len(scripts)) - 1](request)

    return script


def asked(api, role):
    return [request for request in api.requests if role_of(request) == role]


def sent(api, role):
    """All that reached the API for this role."""
    return json.dumps([(each.body, each.headers) for each in asked(api, role)], ensure_ascii=False)


def write(files):
    Checkout(Path.cwd()).write(files)


def review(*flags, work="memo.md", materials="sources", engine="api", code=0):
    """The report. The API engine runs in this process, which spares each test the import of its SDK."""
    arguments = ["review", work, "--materials", materials, "--engine", engine, "--json", *map(str, flags)]
    if engine == "client":
        return json.loads(launch(*arguments, code=code).stdout)
    result = CliRunner().invoke(cli.launch, arguments, standalone_mode=False, catch_exceptions=False)
    assert result.return_value == code, result.output
    return json.loads(result.stdout)


class Table:
    """A review of the files in the current folder, whose roles the test plays through their real tools."""

    def __init__(self, files=None, work="memo.md", authorities=None, fresh=True, **options):
        write(FILES | (files or {}))
        self.case = Case.open(
            Path(work), Path("sources"), authorities and Path(authorities), Options(**options)
        )
        self.folder = Folder(Path("out"))
        self.folder.path.mkdir(exist_ok=True)
        self.review = open_review(self.case, self.folder, load_rules(None), fresh=fresh).review
        self.authorities = Statutes(self.case.statutes, self.case.options.as_of) if authorities else None

    def seat(self, kind):
        """One part, which is given all that its role has still to do."""
        shares = kind.share_out(self.case, self.review)
        part = Part(across=kind in (Adversary, Signer), finished=True)
        for share in shares:
            part.excerpts += share.excerpts
            part.passages += share.passages
            part.items += share.items
        self.review.stages[kind.role].add([part])
        return Seat(kind(self.case, self.review, part, self.authorities, lambda: None))

    def publish(self):
        self.finish()
        return publish(self.folder, self.case, self.review).report

    def finish(self):
        if not self.review.stages["baseline"].parts:
            self.seat(Baseline).use("read", sources=list(self.case.blind.names))
        for stage in self.review.stages.values():
            stage.finished = True
        self.folder.save(self.review)
        return build_report(self.case, self.review)


@dataclass
class Seat:
    stage: object

    def use(self, name, **arguments):
        tool = next(tool for tool in self.stage.tools if tool.name == name)
        return asyncio.run(tool.call(arguments)).text

    def hand_over(self, **items):
        return self.use("hand_over", **items)
