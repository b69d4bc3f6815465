from typing import Any

from agents import Runner
from openai_agents import agent


async def answer(request: dict[str, Any]) -> dict[str, Any]:
    messages: list[Any] = [*request.get("messages", []), {"role": "user", "content": request["input"]}]
    result = await Runner.run(agent, messages)
    return {
        "output": result.final_output,
        "tool_calls": [item.to_input_item() for item in result.new_items],
        "model": result.last_agent.model,
        "usage": result.context_wrapper.usage,
    }
