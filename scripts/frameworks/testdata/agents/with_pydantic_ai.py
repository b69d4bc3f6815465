import asyncio
import json
from typing import Any

import scenario
from pydantic_ai import Agent, InstrumentationSettings
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from pydantic_core import to_jsonable_python

agent = Agent("openai-chat:scripted")


@agent.tool_plain
def lookup(order: str) -> str:
    return "shipped"


@agent.tool_plain
def refund(order: str) -> str:
    raise ToolFailed("card declined")


async def save_ui(name: str, kind: Any, request: dict[str, Any], messages: list[Any]) -> None:
    adapter = kind(agent, kind.build_run_input(json.dumps(request).encode()))
    scenario.save_encoded(f"stream-{name}", [text async for text in adapter.encode_stream(adapter.run_stream())])
    dumped = [message.model_dump(mode="json", by_alias=True) for message in kind.dump_messages(messages)]
    scenario.save_messages(f"messages-{name}", dumped)


async def main() -> None:
    if scenario.TRACED:
        scenario.export_spans()
        Agent.instrument_all(InstrumentationSettings(include_content=not scenario.BARE))
        await agent.run(scenario.QUESTION)
        return
    result = await agent.run(scenario.QUESTION)
    scenario.save_messages("messages", json.loads(result.all_messages_json()))
    async with agent.run_stream_events(scenario.QUESTION) as stream:
        events = [event async for event in stream]
    events[-1] = {"event_kind": events[-1].event_kind, "result": {"output": events[-1].result.output}}
    scenario.save_stream("stream", to_jsonable_python(events))

    asked = {"id": "1", "role": "user", "content": scenario.QUESTION}
    run = {"threadId": "t", "runId": "r", "state": {}, "tools": [], "context": [], "forwardedProps": {}}
    await save_ui("ag-ui", AGUIAdapter, {**run, "messages": [asked]}, result.all_messages())
    typed = {"id": "1", "role": "user", "parts": [{"type": "text", "text": scenario.QUESTION}]}
    chat = {"trigger": "submit-message", "id": "t", "messages": [typed]}
    await save_ui("vercel", VercelAIAdapter, chat, result.all_messages())


asyncio.run(main())
