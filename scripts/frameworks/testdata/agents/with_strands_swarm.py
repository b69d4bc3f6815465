"""Strands hands off only in a swarm, whose agents share no list of messages."""

import asyncio
import os
from typing import Any

import scenario
from strands.multiagent import Swarm
from with_strands import new_agent


def as_json(event: dict[str, Any]) -> dict[str, Any]:
    return {key: value.to_dict() if hasattr(value, "to_dict") else value for key, value in event.items()}


async def main() -> None:
    if scenario.BARE:
        os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_unredacted_attributes="
    if scenario.TRACED:
        scenario.export_spans()
    events: list[Any] = []
    async for event in Swarm([new_agent(), new_agent("billing")]).stream_async(scenario.QUESTION):
        if "event" not in event:
            events.append(as_json(event))
        elif "agent" not in event["event"]:  # those have no JSON form
            events.append({**event, "event": as_json(event["event"])})
    if not scenario.TRACED:
        scenario.save_stream("stream", events)


asyncio.run(main())
