"""A loop on OpenAI's SDK, whose instrumentation sends messages as logs. The tools have no spans."""

import os
from typing import Any

import scenario
from openai import OpenAI
from opentelemetry import trace
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

RESULTS = {"lookup": "shipped", "refund": "card declined"}
tools: Any = [{"type": "function", "function": {"name": name}} for name in RESULTS]

if scenario.TRACED:
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "false" if scenario.BARE else "true"
    scenario.export_spans()
    scenario.export_logs()
    OpenAIInstrumentor().instrument()

messages: list[Any] = [{"role": "user", "content": scenario.QUESTION}]
with trace.get_tracer("shop").start_as_current_span("request"):
    while messages[-1]["role"] != "assistant":
        message = OpenAI().chat.completions.create(model="scripted", messages=messages, tools=tools).choices[0].message
        messages.append(message.model_dump())
        for call in message.tool_calls or []:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": RESULTS[call.function.name]})
scenario.save_messages("messages", messages)
