"""The Messages API on loopback, answered by a script."""

import json
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from uuid import uuid4

from launcher.client.options import Json
from launcher.rehearsal.script import Reply, Request, Script

DUMMY_KEY = "sk-ant-scripted-not-a-real-key"
_ERRORS = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


class ScriptedApi(ThreadingHTTPServer):
    """Serves while its `with` block runs, and keeps every request."""

    request_queue_size = 128

    def __init__(self, script: Script = lambda request: "Hello.") -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    @property
    def env(self) -> dict[str, str]:
        """With these and a scratch HOME, the client talks to this API and to nothing else."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def answer(self, request: Request) -> Reply:
        self.requests.append(request)
        try:
            reply = self.script(request)
        except Exception:
            # A 400 is the one answer that the client does not retry.
            return Reply(f"The script failed: {traceback.format_exc()}", status=400)
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedApi
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # a client may be stopped at any byte
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.startswith("/v1/messages/count_tokens"):
            return self._send(200, json.dumps({"input_tokens": len(raw) // 4}))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(json.loads(raw), headers, len(raw), time.time())
        reply = self.server.answer(request)
        time.sleep(reply.delay)
        if reply.status != 200:
            error = {"type": _ERRORS.get(reply.status, "api_error"), "message": reply.text}
            return self._send(reply.status, json.dumps({"type": "error", "error": error}), reply.headers)
        message = _message(request, reply)
        request.usage = message["usage"]
        if not request.body.get("stream"):
            return self._send(200, json.dumps(message))
        events = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(message))
        return self._send(200, "".join(events), {"Content-Type": "text/event-stream"})

    def _send(self, status: int, body: str, headers: Mapping[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Request-Id", f"req_{uuid4().hex}")
        self.end_headers()
        self.wfile.write(body.encode())


def _message(request: Request, reply: Reply) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call.name, "input": call.input}
        for call in reply.calls
    ]
    usage = {
        "input_tokens": request.size // 4,
        "output_tokens": len(json.dumps(content)) // 4 + 1,
        "cache_read_input_tokens": 0,
        "cache_creation_input_tokens": 0,
    }
    return {
        "type": "message",
        "id": f"msg_{uuid4().hex}",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": reply.stop_reason or ("tool_use" if reply.calls else "end_turn"),
        "stop_sequence": None,
        "usage": {**usage, **reply.usage},
    }


def _events(message: Json) -> Iterator[Json]:
    opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            arguments = json.dumps(block["input"])
            empty, delta = block | {"input": {}}, {"type": "input_json_delta", "partial_json": arguments}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}
