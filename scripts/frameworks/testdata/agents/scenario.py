"""What the frameworks' scripts share."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

QUESTION = "Refund order 7."
TRACED = sys.argv[-1] != "messages"
BARE = sys.argv[-1] == "bare"

if BARE:
    os.environ["OPENINFERENCE_HIDE_INPUTS"] = "true"
    os.environ["OPENINFERENCE_HIDE_OUTPUTS"] = "true"


def export_spans() -> TracerProvider:
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return provider


def export_logs() -> None:
    from opentelemetry._logs import set_logger_provider
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import BatchLogRecordProcessor

    provider = LoggerProvider()
    provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
    set_logger_provider(provider)


def save_messages(name: str, messages: Iterable[Any]) -> None:
    lines = ",\n".join(json.dumps(message) for message in messages)
    Path(name + ".json").write_text(f"[{lines}]\n")


def save_stream(name: str, events: Iterable[Any]) -> None:
    save_encoded(name, [f"data: {json.dumps(event)}\n\n" for event in events])


def save_encoded(name: str, events: list[str]) -> None:
    Path(name + ".sse").write_text("".join(events))
