"""The scripted model, in OpenAI's two APIs, Anthropic's and Gemini's.

It says a few words and calls two tools at once, hands off if it can, and answers.
If it is offered a sub-agent, it asks that in the same step, and as the sub-agent it looks up another order.
Run as a program, it prints its address, and then the path of each call.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Call = tuple[str, str, Json]

HANDOFFS: dict[str, Json] = {
    "transfer_to_billing": {},
    "transfer_to_agent": {"agent_name": "billing"},
    "handoff_to_agent": {"agent_name": "billing", "message": "Over to you."},
}


def script(request: Json) -> tuple[int, str, list[Call]]:
    """Return the step's number, its words and its calls."""
    history = json.dumps([request.get(key) for key in ("messages", "input", "contents")])
    if "Handoff Message: Over to you." in history:  # in a swarm, the next agent starts afresh
        return 3, "Your card was declined.", []
    if "handoff_to_agent" in history and "call_handoff_0003" in history:  # and the first is asked once more
        return 4, "", []
    if "Refund order 7." not in history and "Is order 8 paid?" in history:
        if "invoiced" in history:
            return 6, "It is paid.", []
        return 5, "", [("call_lookup_0005", "lookup", {"order": "8"})]
    if "shipped" not in history:
        calls = [("call_lookup_0001", "lookup", {"order": "7"}), ("call_refund_0002", "refund", {"order": "7"})]
        if "ask_billing" in json.dumps(request.get("tools")):
            calls.append(("call_ask_0004", "ask_billing", {"input": "Is order 8 paid?"}))
        return 1, "Let me check.", calls
    for name, arguments in HANDOFFS.items():
        if name in json.dumps(request.get("tools")) and name not in history:
            return 2, "", [("call_handoff_0003", name, arguments)]
    return 3, "Your card was declined.", []


def halves(text: str) -> list[str]:
    return [text[:5], text[5:]] if len(text) > 5 else [text]


def chat(request: Json) -> tuple[Json, list[Json]]:
    """Return the whole response, and the same as events."""
    step, text, calls = script(request)
    head = {"id": f"chatcmpl-{step}", "created": 1, "model": "scripted"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    finish = "tool_calls" if calls else "stop"
    listed: list[Json] = [
        {"id": key, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for key, name, arguments in calls
    ]
    message = {"role": "assistant", "content": text or None, "tool_calls": listed or None}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    deltas: list[Json] = [{"role": "assistant"}, *({"content": half} for half in halves(text))]
    for index, call in enumerate(listed):
        opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        for half in halves(call["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    chunk = {**head, "object": "chat.completion.chunk"}
    events: list[Json] = [{**chunk, "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    events.append({**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    if (request.get("stream_options") or {}).get("include_usage"):
        events.append({**chunk, "choices": [], "usage": usage})
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, events


def responses(request: Json) -> tuple[Json, list[Json]]:
    step, text, calls = script(request)
    items: list[Json] = []
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        items.append({"type": "message", "id": f"msg_{step}", "role": "assistant", "content": content})
    for key, name, arguments in calls:
        call = {"call_id": key, "name": name, "arguments": json.dumps(arguments)}
        items.append({"type": "function_call", "id": f"fc_{key}", **call})
    items = [{**item, "status": "completed"} for item in items]
    usage = {
        "input_tokens": 10,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": 5,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 15,
    }
    head = {"id": f"resp_{step}", "object": "response", "created_at": 1, "model": "scripted"}
    head |= {"tools": request.get("tools", []), "tool_choice": "auto", "parallel_tool_calls": True}
    whole = {**head, "status": "completed", "output": items, "usage": usage}
    events: list[Json] = [{"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}]
    for index, item in enumerate(items):
        at = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "message":
            empty, kind, pieces = {**item, "content": []}, "output_text", halves(text)
            at |= {"content_index": 0, "logprobs": []}
        else:
            empty, kind, pieces = {**item, "arguments": ""}, "function_call_arguments", halves(item["arguments"])
        events.append({"type": "response.output_item.added", "output_index": index, "item": empty})
        events += [{"type": f"response.{kind}.delta", **at, "delta": piece} for piece in pieces]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": whole})
    return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def anthropic(request: Json) -> tuple[Json, list[Json]]:
    step, text, calls = script(request)
    blocks: list[Json] = [{"type": "text", "text": text}] if text else []
    blocks += [{"type": "tool_use", "id": key, "name": name, "input": arguments} for key, name, arguments in calls]
    head = {"id": f"msg_{step}", "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    opening = {**head, "content": [], "stop_reason": None, "usage": {"input_tokens": 10, "output_tokens": 1}}
    events: list[Json] = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty = {**block, "text": ""}
            deltas = [{"type": "text_delta", "text": half} for half in halves(text)]
        else:
            empty = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(block["input"]))]
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}}, {"type": "message_stop"}]
    return {**head, **stop, "content": blocks, "usage": {"input_tokens": 10, "output_tokens": 5}}, events


def gemini(request: Json) -> tuple[Json, list[Json]]:
    _, text, calls = script(request)
    called = [{"functionCall": {"name": name, "args": arguments}} for _, name, arguments in calls]

    def response(parts: list[Json], last: bool) -> Json:
        candidate: Json = {"content": {"role": "model", "parts": parts}}
        if not last:
            return {"candidates": [candidate], "modelVersion": "scripted"}
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
        return {"candidates": [{**candidate, "finishReason": "STOP"}], "usageMetadata": usage}

    chunks: list[list[Json]] = [[{"text": half}] for half in halves(text) if half]
    if called:
        chunks.append(called)
    events = [response(parts, parts is chunks[-1]) for parts in chunks]
    return response(([{"text": text}] if text else []) + called, True), events


APIS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": anthropic}


class Handler(BaseHTTPRequestHandler):
    def body(self) -> bytes:
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def do_POST(self) -> None:
        print(self.path, flush=True)
        self.answer(json.loads(self.body()))

    def answer(self, request: Json) -> None:
        path = self.path.partition("?")[0]
        api = gemini if "/models/" in path else APIS[path]
        whole, events = api(request)
        if not request.get("stream") and "stream" not in path:
            self.send("application/json", json.dumps(whole))
            return
        names = [f"event: {event['type']}\n" if api is anthropic else "" for event in events]
        text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        self.send("text/event-stream", text + ("data: [DONE]\n\n" if api is chat else ""))

    def send(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
