import os
from typing import Any

from pydantic_ai import Agent, ModelMessage

agent = Agent(f"openai-chat:{os.environ['MODEL']}", instructions="Help with orders.")


@agent.tool_plain
def lookup_order(order_id: str) -> str:
    """Find an order's status."""
    return f"Order {order_id} has shipped."


histories: dict[str, list[ModelMessage]] = {}


async def answer(request: dict[str, Any]) -> str:
    history = histories.setdefault(request["session_id"], []) if "session_id" in request else []
    result = await agent.run(request["input"], message_history=history)
    history += result.new_messages()
    return result.output
