import asyncio
import os
from typing import Any

import scenario
from google.adk.agents import Agent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.runners import InMemoryRunner
from google.genai import types


def lookup(order: str) -> dict[str, str]:
    """Find an order."""
    return {"status": "shipped"}


def refund(order: str) -> str:
    """Refund an order."""
    raise ValueError("card declined")


def tell_the_model(tool: Any, args: Any, tool_context: Any, error: Exception) -> dict[str, str]:
    return {"error": str(error)}


agent = Agent(
    name="support",
    model="gemini-scripted",
    tools=[lookup, refund],
    on_tool_error_callback=tell_the_model,
    sub_agents=[Agent(name="billing", model="gemini-scripted")],
)


def dump(event: Any) -> Any:
    """As the ADK's own server does."""
    return event.model_dump(mode="json", by_alias=True, exclude_none=True)


async def run(mode: StreamingMode) -> tuple[list[Any], list[Any]]:
    """Return the events as they came, and as the session keeps them."""
    runner = InMemoryRunner(agent, app_name="shop")
    session = await runner.session_service.create_session(app_name="shop", user_id="u")
    ids = {"user_id": "u", "session_id": session.id}
    question = types.UserContent(scenario.QUESTION)
    stream = runner.run_async(**ids, new_message=question, run_config=RunConfig(streaming_mode=mode))
    events = [event async for event in stream]
    kept = await runner.session_service.get_session(app_name="shop", **ids)
    return events, kept.events


async def main() -> None:
    if scenario.TRACED:
        if not scenario.BARE:
            os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_AND_EVENT"
        scenario.export_spans()
        scenario.export_logs()
        await run(StreamingMode.NONE)
        return
    events, kept = await run(StreamingMode.NONE)
    scenario.save_messages("messages", map(dump, kept))
    scenario.save_messages("messages-contents", [event.content.model_dump(mode="json") for event in kept])
    scenario.save_stream("stream", map(dump, events))
    events, _ = await run(StreamingMode.SSE)
    scenario.save_stream("stream-partial", map(dump, events))


asyncio.run(main())
