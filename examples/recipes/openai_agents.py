import os
from typing import Any

from agents import Agent, Runner, function_tool, set_default_openai_api, set_tracing_disabled

set_default_openai_api("chat_completions")  # for servers without the Responses API
set_tracing_disabled(True)  # or test runs are uploaded to OpenAI


@function_tool
def lookup_order(order_id: str) -> str:
    """Find an order's status."""
    return f"Order {order_id} has shipped."


agent = Agent("support", instructions="Help with orders.", model=os.environ["MODEL"], tools=[lookup_order])


async def answer(request: dict[str, Any]) -> str:
    messages: list[Any] = [*request.get("messages", []), {"role": "user", "content": request["input"]}]
    return str((await Runner.run(agent, messages)).final_output)


async def report(request: dict[str, Any]) -> dict[str, Any]:
    messages: list[Any] = [*request.get("messages", []), {"role": "user", "content": request["input"]}]
    result = await Runner.run(agent, messages)
    return {
        "output": result.final_output,
        "tool_calls": [item.to_input_item() for item in result.new_items],
        "model": result.last_agent.model,
        "usage": result.context_wrapper.usage,
    }
