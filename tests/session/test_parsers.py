"""Seeded properties of what the launcher parses for a session: its stream, and its arguments."""

import json
import random

from launcher.client.passthrough import read_passthrough
from launcher.client.stream import Ending, Outcome, Spent, Stream


def turn(seeded):
    """The lines of a turn, and its true input and output tokens, some of which only the totals show."""
    inputs, outputs, events = seeded.choice([0, 700]), seeded.choice([0, 30]), []
    for number in range(seeded.randrange(1, 5)):
        sent, received = seeded.randrange(1, 9000), seeded.randrange(2, 900)
        inputs, outputs = inputs + sent, outputs + received
        start = {"id": f"m{number}", "model": "m", "usage": {"input_tokens": sent, "output_tokens": 1}}
        end = {"type": "message_delta", "delta": {}, "usage": {"output_tokens": received}}
        if seeded.random() < 0.7:
            events.append({"type": "stream_event", "event": {"type": "message_start", "message": start}})
            events += [{"type": "assistant", "message": start}, {"type": "stream_event", "event": end}]
        else:
            whole = start | {"usage": {"input_tokens": sent, "output_tokens": received}}
            events += [{"type": "assistant", "message": whole}] * 2
    totals = {"m": {"inputTokens": inputs, "outputTokens": outputs}}
    events.append({"type": "result", "uuid": "u", "result": "Done.", "model_usage_since_last_result": totals})
    return [json.dumps(event).encode() for event in events], (inputs, outputs)


def test_every_token_of_a_turn_is_counted_once_whatever_noise_is_on_the_stream():
    seeded = random.Random(1)
    for _ in range(300):
        lines, expected = turn(seeded)
        for noise in (b"warning: \xff", b"7", b'{"type": "new"}', lines[-1][: seeded.randrange(40)]):
            lines.insert(seeded.randrange(len(lines)), noise)
        stream = Stream()
        *spent, ending = (event for line in lines for event in stream.read(line))
        final = {each.usage.id: each.usage for each in spent if isinstance(each, Spent)}.values()
        assert (sum(u.input_tokens for u in final), sum(u.output_tokens for u in final)) == expected
        assert ending == Ending(Outcome.FINISHED, "Done.")


def test_arguments_that_are_not_merged_pass_through_whole_and_in_order():
    seeded = random.Random(2)
    others = [["--continue"], ["--allowedTools", "Bash(git *)", "Edit"], ["--name=a=b"], ["-r", "中 文"]]
    for _ in range(300):
        kept = seeded.choices(others, k=seeded.randrange(4))
        names = [f"V{number}" for number in range(seeded.randrange(3))]
        pieces = list(kept)
        for name in names:
            value = json.dumps({"env": {name: "x=y"}})
            spelling = seeded.choice([["--settings", value], [f"--settings={value}"]])
            pieces.insert(seeded.randrange(len(pieces) + 1), spelling)
        given = read_passthrough([word for piece in pieces for word in piece])
        assert list(given.options.args) == [word for piece in kept for word in piece]
        assert given.options.settings.get("env", {}) == dict.fromkeys(names, "x=y")
