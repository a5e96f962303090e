"""In the client's place: it speaks the stream and makes no request, so hundreds fit on one computer.

It writes its unit's file. While the file named in STAND_IN_HOLD exists it also calls a tool every five
seconds, and adds the time that each answer took to that file.
"""

import json
import os
import re
import sys
import time

SECONDS_A_CALL = 5


def say(**event: object) -> None:
    print(json.dumps(event), flush=True)


def hook(event: str, **fields: object) -> float:
    began = time.monotonic()
    given = {"hook_event_name": event, "transcript_path": "/", **fields}
    say(type="control_request", request_id="1", request={"subtype": "hook_callback", "input": given})
    if not sys.stdin.readline():
        sys.exit(1)
    return time.monotonic() - began


def call_a_tool() -> float:
    id, usage = os.urandom(8).hex(), {"input_tokens": 100, "output_tokens": 10}
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "true"}}
    message = {"id": id, "model": "claude-sonnet-5-6", "role": "assistant", "usage": usage, "content": [call]}
    say(type="stream_event", event={"type": "message_start", "message": message})
    say(type="assistant", message=message)
    say(
        type="stream_event",
        event={"type": "message_delta", "usage": usage, "delta": {"stop_reason": "tool_use"}},
    )
    waited = hook("PreToolUse", tool_name="Bash", tool_use_id=id)
    say(type="user", message={"role": "user", "content": [{"type": "tool_result", "content": "ok\n" * 300}]})
    return waited + hook("PostToolBatch", tool_calls=[{"tool_use_id": id}])


def work() -> None:
    sys.stdin.readline()
    unit = re.findall(r"# Unit `(\w+)`", sys.stdin.readline())[0]
    hook("UserPromptSubmit")
    with open(f"{unit}.txt", "w") as file:
        file.write("right\n")
    call_a_tool()
    hold = os.environ.get("STAND_IN_HOLD", "")
    while os.path.exists(hold):
        waits = os.open(hold, os.O_WRONLY | os.O_APPEND)
        os.write(waits, f"{time.time()} {unit} {call_a_tool()}\n".encode())
        os.close(waits)
        time.sleep(SECONDS_A_CALL)
    hook("Stop")
    say(type="result", result="Done.")


if __name__ == "__main__":
    if "--version" in sys.argv:
        print("9.0.0 (a stand-in)")
    elif sys.argv[1:] != ["auth", "status"]:
        work()
