"""A matter of real size, and a scripted reader that does the same reading however its work is shared out."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from launcher.client.command import TOOL_PREFIX
from launcher.rehearsal.script import Call, Reply, Request

T = TypeVar("T")
Json = dict[str, Any]

_FILES_IN_A_READ = 5
_ITEMS_IN_A_HANDOFF = 20
_CONCLUSIONS = 3
_WRONG_EVERY = 12
_WORDS = (
    "the supplier shall deliver goods within thirty days after written notice unless buyer waives any claim "
    "for loss arising under this agreement and each party must keep records of payments made to its carrier"
)


@dataclass
class Matter:
    """An opinion with one claim about every second contract. Its last claims are conclusions."""

    claims: int
    wrong: set[int] = field(init=False)
    """The lots whose fee the opinion misstates."""

    def __post_init__(self) -> None:
        self.wrong = set(self.lots[::_WRONG_EVERY])

    @property
    def lots(self) -> range:
        return range(0, 2 * self.claims, 2)

    def contracts(self) -> dict[str, str]:
        """About 7 kB each."""
        rng, words = random.Random(14), _WORDS.split()
        contracts = {}
        for lot in range(2 * self.claims):
            clauses = [f"{n}. {' '.join(rng.choices(words, k=28)).capitalize()}." for n in range(1, 40)]
            clauses.insert(rng.randrange(len(clauses)), _term(lot))
            contracts[_name(lot)] = "\n\n".join(clauses)
        return contracts

    def opinion(self) -> str:
        return "\n\n".join(" ".join(map(self.sentence, lots)) for lots in _groups(self.lots, 5)) + "\n"

    def sentence(self, lot: int) -> str:
        fee = _fee(lot) + (100 if lot in self.wrong else 0)
        return f"Under the contract for lot {lot}, the client owes its supplier {fee:,} dollars in each year."


class Reader:
    """The baseline reads every file, the checker each claim's file, and the adversary all the others.

    A session that has only a share still reads the whole opinion and all the baseline's notes.
    """

    def __init__(self, matter: Matter, seconds: float) -> None:
        self._matter = matter
        self._seconds = seconds
        self._sessions: dict[tuple[str, str], Iterator[list[Call]]] = {}

    def __call__(self, request: Request) -> Reply:
        if "<summary>" in request.prompts[-1]:  # the client compacts a long session
            return Reply("<summary>I am part of the way through.</summary>", delay=self._seconds)
        role = re.findall(r"You are the (\w+)\.", request.system)[0]
        whole = TOOL_PREFIX + "read_handoff" not in request.tools  # release 0.1.0, with a session a role
        brief = "" if whole else request.prompts[0]
        if (role, brief) not in self._sessions:
            self._sessions[role, brief] = getattr(_Session(self._matter, brief), role)()
        calls = next(self._sessions[role, brief], [])
        return Reply("" if calls else "Done.", tuple(calls), delay=self._seconds)


@dataclass(frozen=True)
class _Session:
    """Each role yields the tool calls of one answer after another."""

    matter: Matter
    brief: str
    """Empty for a session that has the whole matter."""

    def baseline(self) -> Iterator[list[Call]]:
        lots = self._files(range(2 * self.matter.claims))
        if not lots:
            yield [self._handoff("baseline")]
            yield [self._hand_over(last=True)]
        for group in _groups(lots, _ITEMS_IN_A_HANDOFF):
            yield from _reads(group)
            yield [self._hand_over(last=group[-1] == lots[-1], notes=list(map(_note, group)))]

    def checker(self) -> Iterator[list[Call]]:
        lots = [lot for lot in self.matter.lots if not self.brief or self.matter.sentence(lot) in self._share]
        yield [self._work(), self._handoff("baseline")]
        for group in _groups(lots, _ITEMS_IN_A_HANDOFF):
            yield from _reads(group)
            yield [self._hand_over(last=group[-1] == lots[-1], claims=list(map(self._claim, group)))]

    def adversary(self) -> Iterator[list[Call]]:
        supported = [f"c{lot}" for lot in self.matter.lots if lot not in self.matter.wrong]
        ids = re.findall(r"(?m)^\[(\S+)\] supported", self.brief) if self.brief else supported
        wants_all_claims = not self.brief or "as a whole" in self.brief
        yield [
            self._work(),
            self._handoff("baseline"),
            *([self._handoff("claims")] if wants_all_claims else []),
        ]
        yield from _reads(self._files([lot + 1 for lot in self.matter.lots]))
        for group in _groups(ids, _ITEMS_IN_A_HANDOFF):
            yield [_call("search", query=f"lot {id.partition('c')[2]} is") for id in group]
            answers = [{"claim": id, "tried": "Searched for an amendment."} for id in group]
            yield [self._hand_over(last=group[-1] == ids[-1], answers=answers)]
        if not ids:
            yield [self._hand_over(last=True)]

    def signer(self) -> Iterator[list[Call]]:
        yield [self._work(), self._handoff("findings" if self.brief else "claims")]
        ratings = [
            {"finding": id, "severity": "material", "wording": f"The client owes {_fee(int(lot)):,} dollars."}
            for id, lot in re.findall(r"(?m)^\[(\S*?c(\d+)\S*)\] contradicted", self.brief)
        ]
        items = {"ratings": ratings} if ratings else {}
        yield [self._hand_over(last=True, summary="Several fees are misstated.", **items)]

    @property
    def _share(self) -> str:
        return self.brief.partition("The review of the last draft")[0]

    def _files(self, all_lots: Sequence[int]) -> list[int]:
        return [lot for lot in all_lots if not self.brief or f"- {_name(lot)}" in self.brief]

    def _claim(self, lot: int) -> Json:
        status = "contradicted" if lot in self.matter.wrong else "supported"
        claim = {"id": f"c{lot}", "quote": self.matter.sentence(lot), "status": status}
        conclusion = {"conclusion": True} if self.brief and lot in self.matter.lots[-_CONCLUSIONS:] else {}
        return claim | {"reason": _term(lot), "evidence": _evidence(lot)} | conclusion

    def _work(self) -> Call:
        return _call("read_work") if self.brief else _call("read_paper", paper="work")

    def _handoff(self, name: str) -> Call:
        return _call("read_handoff", handoff=name) if self.brief else _call("read_paper", paper=name)

    def _hand_over(self, last: bool, **items: object) -> Call:
        return _call("hand_over", **items, last=last) if self.brief else _call("hand_over", **items)


def _reads(lots: Sequence[int]) -> Iterator[list[Call]]:
    for group in _groups(lots, _FILES_IN_A_READ):
        yield [_call("read", sources=list(map(_name, group)))]


def _call(tool: str, **arguments: object) -> Call:
    return Call(TOOL_PREFIX + tool, arguments)


def _note(lot: int) -> Json:
    return {"id": f"n{lot}", "kind": "fact", "statement": _term(lot), "evidence": _evidence(lot)}


def _evidence(lot: int) -> list[Json]:
    return [{"source": _name(lot), "quote": _term(lot)}]


def _term(lot: int) -> str:
    return f"The yearly fee for lot {lot} is {_fee(lot):,} dollars."


def _fee(lot: int) -> int:
    return 1000 + 37 * lot


def _name(lot: int) -> str:
    return f"contract-{lot:03}.txt"


def _groups(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
