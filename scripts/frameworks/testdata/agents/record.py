"""Run one framework's scenario against the scripted model, and save what it emits.

Usage: record.py FOLDER COMMAND...

With the argument "messages", the command writes its messages and streams into
FOLDER. With "spans", and with "bare" for spans that record no content, what it
exports over OTLP is saved there too.
"""

import base64
import json
import os
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

import model
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

SIGNALS = {"/v1/traces": ExportTraceServiceRequest, "/v1/logs": ExportLogsServiceRequest}
exports: list[Any] = []


def as_otlp_json(value: Any, binary_ids: bool) -> Any:
    """Write ids in hex, and drop what describes this machine."""
    if isinstance(value, list):
        kept = [item for item in value if not (isinstance(item, dict) and item.get("key") == "exception.stacktrace")]
        return [as_otlp_json(item, binary_ids) for item in kept]
    if not isinstance(value, dict):
        return value
    result = {key: as_otlp_json(inner, binary_ids) for key, inner in value.items() if key != "resource"}
    for key in ("traceId", "spanId", "parentSpanId"):
        if binary_ids and key in result:
            result[key] = base64.b64decode(result[key]).hex()
    return result


class Handler(model.Handler):
    def do_POST(self) -> None:
        body = self.body()
        if self.path not in SIGNALS:
            self.answer(json.loads(body))
        elif self.headers["Content-Type"] == "application/json":
            exports.append(as_otlp_json(json.loads(body), binary_ids=False))
            self.send("application/json", "{}")
        else:
            export = MessageToDict(SIGNALS[self.path].FromString(body), use_integers_for_enums=True)
            exports.append(as_otlp_json(export, binary_ids=True))
            self.send("application/x-protobuf", "")


def main(folder: Path, command: list[str]) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    # Nothing else is inherited, so that no real key or tracing service is in reach.
    env = {
        "PATH": os.environ["PATH"],
        "OPENAI_BASE_URL": address + "/v1",
        "OPENAI_API_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": address,
        "GOOGLE_API_KEY": "made-up",
        "OTEL_EXPORTER_OTLP_ENDPOINT": address,
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    folder.mkdir(parents=True, exist_ok=True)
    for route in ("messages", "spans", "bare"):
        subprocess.run([*command, route], cwd=folder, env=env, check=True, timeout=300)
        if exports:
            lines = [json.dumps(export, separators=(",", ":")) + "\n" for export in exports]
            (folder / f"{route}.jsonl").write_text("".join(lines))
        exports.clear()


main(Path(sys.argv[1]), sys.argv[2:])
