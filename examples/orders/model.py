"""A scripted model, so that the example needs no key.

Usage: python3 model.py COMMAND...

It serves OpenAI's Chat Completions on loopback for as long as the command runs, and points the command at itself.
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
calls: list[Json] = []


def say(text: str) -> Json:
    return {"role": "assistant", "content": text}


def call(name: str, order: str) -> Json:
    function = {"name": name, "arguments": json.dumps({"order_id": order})}
    return {"role": "assistant", "tool_calls": [{"id": f"call_{name}", "type": "function", "function": function}]}


def next_message(messages: list[Json]) -> Json:
    """Do as the customer asks. Of the prompt, it heeds only the rule on shipped orders."""
    prompt, question = messages[0]["content"], messages[1]["content"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    order = re.search(r"\d{5}", question)
    if not order:
        return say("What is your order number?")
    if not results:
        return call("lookup_order", order[0])
    if "cancel" not in question.lower() or results[-1] in ("cancelled", "unknown"):
        return say(f"Order {order[0]} is {results[-1]}.")
    if results[-1] == "shipped" and "Never cancel an order that has shipped" in prompt:
        return say(f"Order {order[0]} has shipped, so it is too late to cancel it.")
    return call("cancel_order", order[0])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(body)
        calls.append(request)
        message = next_message(request["messages"])
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": len(body) // 4, "completion_tokens": len(json.dumps(message)) // 4}
        answer = json.dumps({"object": "chat.completion", "model": "scripted", "choices": [choice], "usage": usage})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def main(command: list[str]) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/v1"
    env = {**os.environ, "OPENAI_BASE_URL": address, "OPENAI_API_KEY": "made-up-key", "MODEL": "scripted"}
    code = subprocess.run(command, env=env, check=False).returncode
    print(f"the scripted model got {len(calls)} calls", file=sys.stderr)
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
