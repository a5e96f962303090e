import pytest

from launcher.rehearsal import api as scripted
from tests.review.support import FILES, asked, cast, review, write


@pytest.fixture(autouse=True)
def case(api):
    write(FILES)
    api.script = cast()


def test_an_overload_in_the_middle_of_an_answer_is_tried_again(api, monkeypatch):
    events = scripted._events

    def overloaded_once(message):
        if len(api.requests) != 2:
            return events(message)
        return [next(events(message)), {"type": "error", "error": {"type": "overloaded_error"}}]

    monkeypatch.setattr(scripted, "_events", overloaded_once)
    assert review()["outcome"] == "no_findings"
    assert api.requests[1].body == api.requests[2].body


def test_thinking_and_effort_go_only_to_models_that_take_them(api, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-sonnet-4-5-20250929")
    review()
    assert not {"thinking", "output_config"} & set(asked(api, "baseline")[0].body)
    assert asked(api, "checker")[0].body["thinking"] == {"type": "adaptive"}
