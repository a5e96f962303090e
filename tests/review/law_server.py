"""An authority server that, like many real ones, puts JSON inside text and returns guides beside laws."""

import json
import os
import sys

RULE = "A deposit must be returned within 14 days."
ENTRIES = [
    {
        "doc": {"name": "Guide to the Leases Act"},
        "no": 15,
        "body": f"{RULE} No deduction is allowed.",
        "state": 1,
    },
    {"doc": {"name": "Leases Act"}, "no": 15, "body": RULE, "state": 1, "as_of": "2022"},
    {"doc": {"name": "Leases Act"}, "no": 16, "body": "Notice may be given by word of mouth.", "state": 9},
]


def answer(method, params):
    if method == "initialize":
        about = {
            "serverInfo": {"name": "law", "version": "1"},
            "capabilities": {"tools": {}, "resources": {}},
        }
        return {"result": about | {"protocolVersion": params["protocolVersion"]}}
    if method == "tools/list":
        name, more = ("find", {}) if (params or {}).get("cursor") else ("about", {"nextCursor": "2"})
        return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}}], **more}}
    if method == "resources/read":
        return {"result": {"contents": [{"uri": params["uri"], "text": RULE}]}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "No such method."}}
    if params["arguments"]["q"] == "crash":
        sys.exit(1)
    if params["arguments"]["q"].startswith("{"):  # the test says what to answer
        return {"result": {"content": []} | json.loads(params["arguments"]["q"])}
    found = f"Found 3:\n```json\n{json.dumps({'data': {'rows': ENTRIES}})}\n```"
    text = " ".join(sorted(os.environ)) if params["arguments"]["q"] == "environment" else found
    return {"result": {"content": [{"type": "text", "text": text}]}}


def respond(request):
    return json.dumps(
        {"jsonrpc": "2.0", "id": request["id"], **answer(request["method"], request.get("params"))}
    )


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(respond(request), flush=True)
