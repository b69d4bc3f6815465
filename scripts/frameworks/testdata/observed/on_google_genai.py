import os
from typing import Any

import shop
from google import genai
from google.genai import types

client = genai.Client()
model = os.environ["MODEL"]


def ask_billing(input: str) -> str:
    """Ask about an invoice."""
    config = types.GenerateContentConfig(system_instruction="Know the invoices.", tools=[shop.lookup])
    return client.chats.create(model=model, config=config).send_message(input).text or ""


def answer(request: dict[str, Any]) -> str:
    config = types.GenerateContentConfig(system_instruction="Help.", tools=[shop.lookup, shop.refund, ask_billing])
    chat = client.chats.create(model=model, config=config)
    if not request["context"]["stream"]:
        return chat.send_message(request["input"]).text or ""
    return "".join(chunk.text or "" for chunk in chat.send_message_stream(request["input"]))
