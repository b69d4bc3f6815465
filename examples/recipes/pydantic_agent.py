import os
from typing import Any

from pydantic_ai import Agent, ModelMessage, ToolCallPart, ToolReturnPart

agent = Agent(f"openai-chat:{os.environ['MODEL']}", instructions="Help with orders.")


@agent.tool_plain
def lookup_order(order_id: str) -> str:
    """Find an order's status."""
    return f"Order {order_id} has shipped."


histories: dict[str, list[ModelMessage]] = {}


async def answer(request: dict[str, Any]) -> dict[str, Any]:
    session = request.get("session_id")
    result = await agent.run(request["input"], message_history=histories.get(session or ""))
    if session:
        histories[session] = result.all_messages()
    parts = [part for message in result.new_messages() for part in message.parts]
    results = {part.tool_call_id: part.content for part in parts if isinstance(part, ToolReturnPart)}
    return {
        "output": result.output,
        "tool_calls": [
            {"name": part.tool_name, "arguments": part.args, "result": results.get(part.tool_call_id)}
            for part in parts
            if isinstance(part, ToolCallPart)
        ],
        "usage": {"input_tokens": result.usage.input_tokens, "output_tokens": result.usage.output_tokens},
    }
