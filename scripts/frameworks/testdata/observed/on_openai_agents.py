import os
from typing import Any

import shop
from agents import Agent, Runner, function_tool

model = os.environ["MODEL"]
lookup = function_tool(shop.lookup)
accounts = Agent("accounts", instructions="Know the invoices.", model=model, tools=[lookup])
tools = [lookup, function_tool(shop.refund), accounts.as_tool("ask_billing", "Ask about an invoice.")]
agent = Agent("support", instructions="Help.", model=model, tools=tools, handoffs=[Agent("billing", model=model)])


async def answer(request: dict[str, Any]) -> str:
    if not request["context"]["stream"]:
        return str((await Runner.run(agent, request["input"])).final_output)
    result = Runner.run_streamed(agent, request["input"])
    async for _ in result.stream_events():
        pass
    return str(result.final_output)
