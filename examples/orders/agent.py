"""A shop's assistant: a loop of calls to any OpenAI-compatible model, with two tools. It returns only text."""

import json
import os
import urllib.request
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

PROMPTS = {
    "tracking": "You tell customers where their orders are.\nLook an order up before you answer.",
    "cancellations": "You cancel orders.\nLook an order up first.\nNever cancel an order that has shipped.",
}
ORDERS = {"41822": "shipped", "50713": "not yet packed"}
MOST_STEPS = 6


def lookup_order(order_id: str) -> str:
    """Find an order's status."""
    return ORDERS.get(order_id, "unknown")


def cancel_order(order_id: str) -> str:
    """Cancel an order and refund it."""
    return "cancelled" if order_id in ORDERS else "unknown"


TOOLS: dict[str, Callable[..., str]] = {"lookup_order": lookup_order, "cancel_order": cancel_order}
PARAMETERS = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}


def ask_model(messages: list[Json]) -> Json:
    tools = [
        {"type": "function", "function": {"name": name, "description": tool.__doc__, "parameters": PARAMETERS}}
        for name, tool in TOOLS.items()
    ]
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps({"model": os.environ["MODEL"], "messages": messages, "tools": tools}).encode(),
        {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]},
    )
    with urllib.request.urlopen(request, timeout=60) as response:
        message: Json = json.load(response)["choices"][0]["message"]
    return message


def answer(request: Json) -> str:
    prompt = PROMPTS[request["context"]["desk"]]
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": request["input"]}]
    for _ in range(MOST_STEPS):
        message = ask_model(messages)
        if not message.get("tool_calls"):
            return str(message["content"])
        messages.append(message)
        for call in message["tool_calls"]:
            result = TOOLS[call["function"]["name"]](**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    raise RuntimeError(f"the model gave no answer in {MOST_STEPS} steps")
