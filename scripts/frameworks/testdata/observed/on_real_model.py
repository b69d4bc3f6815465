"""Answers with the tokens that Pydantic AI counted, to be set beside ocena's count, and then the model's words."""

import os
from typing import Any

from pydantic_ai import Agent

agent = Agent(instructions="Be brief.", model_settings={"temperature": 0.5})


async def answer(request: dict[str, Any]) -> str:
    model = request["context"]["api"] + ":" + os.environ["MODEL"]
    if request["context"]["stream"]:
        async with agent.run_stream_events(request["input"], model=model) as stream:
            events: list[Any] = [event async for event in stream]
        result = events[-1].result
    else:
        result = await agent.run(request["input"], model=model)
    return f"{result.usage.total_tokens} {result.output}"
