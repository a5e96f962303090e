"""The pure rules, driven by seeded random events. No git, no client and no ledger."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from launcher.batch import ladder, statuses
from launcher.batch.cannot import refusal_in
from launcher.batch.conflicts import survives
from launcher.batch.ladder import Judgement, Ladder
from launcher.batch.proof import Trial, Work, next_trial, objection, prove
from launcher.batch.statuses import CHANGED_EXPECTATION, OPEN, Findings
from launcher.errors import LaunchError
from launcher.execute.output import Count
from launcher.execute.results import Failed, Passed
from launcher.ledger.records import BatchRecord, Conflict, Status, UnitRecord, Verdict


class Interruption(Exception):
    """An outage or a stop, after which the batch is concluded; or a crash, after which it is not."""


def random_work(seeded, refactor=False):
    optional = [trial for trial in (Trial.TESTS_ONLY, Trial.OLD_TESTS) if seeded.random() < 0.4]
    if Trial.OLD_TESTS in optional and seeded.random() < 0.5:
        optional.append(Trial.ONLY_OLD_TESTS)
    trials = [Trial.BEFORE, Trial.AFTER, Trial.MERGED, *optional]
    return Work({trial: trial.name for trial in trials}, refactor=refactor)


def random_run(seeded, chance_to_pass):
    count = seeded.choice([None, None, Count(0, 0), *[Count(5, 0)] * 6, Count(6, 1)])
    return (
        Passed("check", count=count) if seeded.random() < chance_to_pass else Failed("check", 1, count=count)
    )


def holds_all_four_rules(work, runs):
    """The rules as the manual states them, written apart from the code under test."""
    passed = {trial for trial, run in runs.items() if isinstance(run, Passed)}
    failed = set(runs) - passed
    if not ({Trial.MERGED, Trial.AFTER} <= passed and Trial.BEFORE in runs):
        return False
    before, after = runs[Trial.BEFORE].count, runs[Trial.AFTER].count
    noticed = work.refactor or failed & {Trial.BEFORE, Trial.TESTS_ONLY}
    old_tests = Trial.OLD_TESTS not in work.commits or passed & {Trial.OLD_TESTS, Trial.ONLY_OLD_TESTS}
    ran = after.ran >= max(before.ran if before else 0, 1) if after else not before
    return bool(noticed and old_tests and ran)


def test_no_proof_holds_without_its_runs_whichever_are_missing():
    seeded, proved = random.Random(1), 0
    for _ in range(20_000):
        work = random_work(seeded, refactor=seeded.random() < 0.2)
        runs = {trial: random_run(seeded, 0.7) for trial in work.commits if seeded.random() < 0.9}
        if prove(work, runs).doubt is None:
            proved += 1
            assert holds_all_four_rules(work, runs), (work, runs)
    assert proved > 500


def test_the_runs_that_are_skipped_would_not_have_changed_the_proof():
    seeded = random.Random(2)
    for _ in range(5000):
        work = random_work(seeded, refactor=seeded.random() < 0.2)
        every_run = {trial: random_run(seeded, 0.7) for trial in work.commits}
        runs = {}
        while trial := next_trial(work, runs):
            runs[trial] = every_run[trial]
        assert prove(work, runs) == prove(work, every_run)


class Simulation:
    """A batch in which dice stand for workers, checks and git. The steps are the runner's."""

    def __init__(self, seed):
        self.seeded = seeded = random.Random(seed)
        self.ladder = Ladder(seeded.randrange(3), may_redo=seeded.random() < 0.7)
        self.batch = BatchRecord("b", "/", "base", "base", "v")
        self.units = {}
        for id in "abcde"[: seeded.randint(1, 5)]:
            after = [other for other in self.units if seeded.random() < 0.3]
            self.units[id] = UnitRecord("b", id, "worker", "Task.", "check", after=after)
        self.steps = Counter()
        """How many steps of each unit the result holds."""
        self.seen_accepted = Counter()
        """How many of them a lead had seen accepted when it last sent the unit back."""
        self.evidence = {}
        self.attempts = 0
        self.trouble = 0.1

    def settle(self):
        self.units = {id: statuses.reopened(unit, retry=True) for id, unit in self.units.items()}
        stop = None
        try:
            self.run_units()
            while not self.final_check():
                self.run_units()
        except Interruption:
            if self.seeded.random() < 0.5:
                return
            stop = "stopped"
        self.units = {id: statuses.stopped(unit, "stopped") for id, unit in self.units.items()}
        self.batch = statuses.concluded(self.batch, self.units.values(), stop=stop, red_checks=[])

    def save(self, unit):
        if unit.status is Status.FAILED:
            self.steps[unit.id] = min(self.steps[unit.id], unit.kept_steps)
        self.units[unit.id] = unit

    def maybe_interrupt(self):
        if self.seeded.random() < self.trouble:
            raise Interruption

    def run_units(self):
        for id, unit in self.units.items():
            needed = [] if self.steps[id] else [self.units[other] for other in unit.after]
            if unit.status is Status.WAITING and (held_up := statuses.held_up(unit, needed)):
                self.save(held_up)
            while self.units[id].status is Status.WAITING:
                self.attempt(id)

    def attempt(self, id):
        self.attempts += 1
        assert self.attempts < 1000, "the batch does not come to rest"
        self.save(replace(self.units[id], status=Status.RUNNING))
        self.maybe_interrupt()
        unit, judgement = self.units[id], self.judge(self.units[id])
        if judgement.verdict is not Verdict.ACCEPTED:
            self.save(self.ladder.rejected(unit, judgement))
        elif unit.conflicts < self.steps.total() - self.steps[id] and self.seeded.random() < 0.3:
            self.save(ladder.conflicted(unit, Conflict("base", "own", ["file"]), "tip", "both"))
        else:
            self.steps[id] += 1
            self.save(ladder.merged(unit, "commit", writes=True))

    def judge(self, unit):
        seeded = self.seeded
        if seeded.random() < self.trouble:
            return Judgement(Verdict.STOPPED, "a budget is spent")
        if seeded.random() < 0.2:
            bad = [Verdict.ERROR, Verdict.OUT_OF_SCOPE, Verdict.CANNOT, Verdict.REFUSED, Verdict.SUBMODULE]
            return Judgement(seeded.choice(bad + [Verdict.CONFLICT] * 20 if unit.conflict else bad))
        work, runs = random_work(seeded), {}
        while (trial := next_trial(work, runs)) and trial is not Trial.MERGED:
            self.maybe_interrupt()
            runs[trial] = random_run(seeded, 0.8 if trial is Trial.AFTER else 0.4)
        if isinstance(runs[Trial.AFTER], Failed):
            return Judgement(Verdict.CHECK_FAILED)
        if not unit.questioned and (found := objection(work, runs)):
            return ladder.objected(found)
        self.evidence[unit.id] = work, runs
        return Judgement(Verdict.ACCEPTED)

    def final_check(self):
        merged = [unit for unit in self.units.values() if unit.status is Status.MERGED]
        self.maybe_interrupt()
        if merged and self.seeded.random() < 0.3:
            self.save(ladder.blamed(self.seeded.choice(merged), Failed("check", 1)))
            return False
        for unit in merged:
            work, runs = self.evidence[unit.id]
            runs.pop(Trial.MERGED, None)
            while trial := next_trial(work, runs):
                self.maybe_interrupt()
                runs[trial] = random_run(self.seeded, 1 if trial is Trial.MERGED else 0.4)
            proof = prove(work, runs)
            if proof.doubt in CHANGED_EXPECTATION:
                assert unit.questioned
            lost = statuses.lost_dependency(unit, self.units)
            self.save(statuses.judged(unit, Findings(True, True, [proof], lost)))
        return True

    def send_back(self):
        unit = self.seeded.choice(list(self.units.values()))
        try:
            self.save(self.ladder.sent_back(unit, "Wrong.", self.steps[unit.id]))
        except LaunchError:
            return
        self.seen_accepted[unit.id] = self.steps[unit.id]
        assert self.units[unit.id].status is Status.WAITING

    def assert_sound(self):
        for id, unit in self.units.items():
            assert self.steps[id] >= self.seen_accepted[id], "accepted work was lost"
            if unit.status is Status.DONE:
                assert self.steps[id] and holds_all_four_rules(*self.evidence[id])
                assert not any(self.units[other].status in statuses.LOST for other in unit.after)


def test_under_random_events_done_is_proved_nothing_is_lost_and_every_batch_comes_to_rest():
    endings = Counter()
    for seed in range(1500):
        simulation = Simulation(seed)
        for _ in range(6):
            simulation.settle()
            simulation.assert_sound()
            if simulation.seeded.random() < 0.5:
                simulation.send_back()
        simulation.trouble = 0
        simulation.settle()
        simulation.assert_sound()
        found = {unit.status for unit in simulation.units.values()}
        assert found.isdisjoint(OPEN), seed
        assert (simulation.batch.status is Status.DONE) == (found == {Status.DONE}), seed
        endings[simulation.batch.status] += 1
    assert min(endings[status] for status in (Status.DONE, Status.FAILED, Status.UNVERIFIED)) > 10


@pytest.mark.parametrize(
    "report",
    [
        "CANNOT: no such module.",
        "**CANNOT:** no such module.",
        "**CANNOT**: no such module.",
        "`CANNOT:` no such module.",
        "## CANNOT\n\nno such module.",
        "CANNOT — no such module.",
        "CANNOT：no such module.",
        "Cannot: no such module.",
        "❌ CANNOT: no such module.",
        "Status: CANNOT - no such module.",
        "CANNOT do this: no such module.",
        "I looked everywhere.\n\nCANNOT: no such module.",
        "# Report\n**CANNOT:** no such module.",
        "I looked everywhere. CANNOT: no such module.",
        "```\nCANNOT: no such module.\n```",
    ],
)
def test_cannot_is_read_as_models_write_it(report):
    assert "no such module" in refusal_in(report)


@pytest.mark.parametrize(
    "report",
    [
        "",
        "Cannot reproduce the crash any more: it is fixed.",
        "Done. I saw no reason to say CANNOT: all is well.",
        "Done.\n- CANNOT: test on Windows",
        "Done.\n```\nCANNOT: open file\n```",
        "Done.\n> CANNOT: is what the old code printed",
        "Fixed.\nCANNOT: none",
        "CANNOT_CONNECT is now raised.",
    ],
)
def test_a_report_that_only_mentions_cannot_is_no_refusal(report):
    assert refusal_in(report) is None


def test_no_report_makes_the_search_for_cannot_fail():
    seeded = random.Random(3)
    pieces = ["CANNOT", "cannot", ":", "：", "*", "`", "```", "\n", " ", "#", "-", ". ", "x"]
    for _ in range(3000):
        report = "".join(seeded.choices(pieces, k=seeded.randrange(9)))
        assert refusal_in(report) is None or "cannot" in report.lower()
        assert refusal_in(f"CANNOT: x {report}")


def test_a_resolution_with_both_sides_survives_and_one_with_a_single_side_does_not():
    seeded = random.Random(4)
    for _ in range(1000):
        base = [f"old{number}" for number in range(4)]
        ours, theirs = seeded.sample(range(4), 2)

        def edited(words, at, name):
            return {at: seeded.choice([[], [name], [words[at], name]])}

        edits = edited(base, ours, "ours"), edited(base, theirs, "theirs")

        def text(changes, base=base):
            return ", ".join(word for at, old in enumerate(base) for word in changes.get(at, [old]))

        sides, both = [text(edit) for edit in edits], text(edits[0] | edits[1])
        assert survives(text({}), sides[0], sides[1], both), (sides, both)
        assert not survives(text({}), sides[0], sides[1], sides[1]), sides
