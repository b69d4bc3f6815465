"""A loop on Gemini's SDK. The tools have no spans."""

import os
from typing import Any

import scenario
from google import genai
from google.genai import types
from opentelemetry import trace
from opentelemetry.instrumentation.google_genai import GoogleGenAiSdkInstrumentor

RESULTS = {"lookup": "shipped", "refund": "card declined"}
tools = [types.Tool(function_declarations=[types.FunctionDeclaration(name=name) for name in RESULTS])]

if scenario.TRACED:
    if not scenario.BARE:
        os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "EVENT_ONLY"
    scenario.export_spans()
    scenario.export_logs()
    GoogleGenAiSdkInstrumentor().instrument()

client = genai.Client()
contents: list[Any] = [types.UserContent(scenario.QUESTION)]
with trace.get_tracer("shop").start_as_current_span("request"):
    while contents[-1].role != "model":
        response = client.models.generate_content(model="scripted", contents=contents, config={"tools": tools})
        contents.append(response.candidates[0].content)
        results = [
            types.Part.from_function_response(name=call.name, response={"output": RESULTS[call.name]})
            for call in response.function_calls or []
        ]
        if results:
            contents.append(types.UserContent(results))
scenario.save_messages("messages", [content.model_dump(mode="json", exclude_none=True) for content in contents])
