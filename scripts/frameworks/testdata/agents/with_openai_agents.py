import asyncio
from typing import Any

import scenario
from agents import Agent, Runner, function_tool, set_trace_processors
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

set_trace_processors([])  # or runs are uploaded to OpenAI


@function_tool
def lookup(order: str) -> str:
    return "shipped"


@function_tool(failure_error_function=lambda _, error: str(error))
def refund(order: str) -> str:
    raise ValueError("card declined")


agent = Agent("support", model="scripted", tools=[lookup, refund], handoffs=[Agent("billing", model="scripted")])


async def main() -> None:
    if scenario.TRACED:
        OpenAIAgentsInstrumentor().instrument(tracer_provider=scenario.export_spans())
        await Runner.run(agent, scenario.QUESTION)
        return
    scenario.save_messages("messages", (await Runner.run(agent, scenario.QUESTION)).to_input_list())
    events: list[Any] = []
    async for event in Runner.run_streamed(agent, scenario.QUESTION).stream_events():
        if event.type == "raw_response_event":
            events.append(event.data.model_dump(mode="json"))
        elif event.type == "run_item_stream_event" and event.name in ("tool_output", "handoff_occured"):
            events.append(event.item.to_input_item())
    scenario.save_stream("stream", events)


asyncio.run(main())
