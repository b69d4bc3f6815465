import asyncio
import os
from typing import Any

import scenario
from strands import Agent, tool
from strands.models.openai import OpenAIModel


@tool
def lookup(order: str) -> str:
    """Find an order."""
    return "shipped"


@tool
def refund(order: str) -> str:
    """Refund an order."""
    raise ValueError("card declined")


def new_agent(name: str = "support") -> Agent:
    return Agent(name=name, model=OpenAIModel(model_id="scripted"), tools=[lookup, refund], callback_handler=None)


async def main() -> None:
    if scenario.TRACED:
        if scenario.BARE:
            os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_unredacted_attributes="
        scenario.export_spans()
        await new_agent().invoke_async(scenario.QUESTION)
        return
    agent = new_agent()
    events: list[Any] = []
    async for event in agent.stream_async(scenario.QUESTION):
        # The events that hold the agent itself have no JSON form.
        if "result" in event:
            events.append({"result": event["result"].to_dict()})
        elif "agent" not in event:
            events.append(event)
    scenario.save_stream("stream", events)
    scenario.save_messages("messages", agent.messages)


if __name__ == "__main__":
    asyncio.run(main())
