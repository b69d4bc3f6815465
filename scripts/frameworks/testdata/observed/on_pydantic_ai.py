import os
from typing import Any

import shop
from pydantic_ai import Agent

accounts = Agent(os.environ["MODEL"], instructions="Know the invoices.", tools=[shop.lookup])
agent = Agent(os.environ["MODEL"], instructions="Help.", tools=[shop.lookup, shop.refund])


@agent.tool_plain
async def ask_billing(input: str) -> str:
    """Ask about an invoice."""
    return (await accounts.run(input)).output


async def answer(request: dict[str, Any]) -> str:
    if not request["context"]["stream"]:
        return (await agent.run(request["input"])).output
    async with agent.run_stream_events(request["input"]) as stream:
        events: list[Any] = [event async for event in stream]
    return str(events[-1].result.output)
