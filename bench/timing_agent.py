"""An agent that times calls to a model, in turn direct and by way of OPENAI_BASE_URL, and answers with the medians."""

import json
import os
import statistics
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

CALLS = 300
PROMPT = "Refund double charges. " * 400


def timed(connection: HTTPConnection, path: str, stream: bool) -> int:
    """Return the nanoseconds to a stream's first byte, or else to the answer's last."""
    body = json.dumps({"model": "small", "stream": stream, "messages": [{"role": "user", "content": PROMPT}]}).encode()
    start = time.perf_counter_ns()
    connection.request("POST", path + "/chat/completions", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    response.read(1 if stream else None)
    took = time.perf_counter_ns() - start
    response.read()
    if response.status != 200:
        raise RuntimeError(f"HTTP {response.status}")
    return took


def answer(request: dict[str, str]) -> str:
    urls = {"direct": urlsplit(os.environ["DIRECT_URL"]), "observed": urlsplit(os.environ["OPENAI_BASE_URL"])}
    connections = {way: HTTPConnection(url.netloc) for way, url in urls.items()}
    times: dict[str, list[int]] = {way: [] for way in urls}
    for _ in range(CALLS):
        for way, url in urls.items():
            times[way].append(timed(connections[way], url.path, request["input"] == "stream"))
            time.sleep(0.002)  # or the reading of one call would be charged to the next
    return json.dumps({"calls": CALLS, **{way: statistics.median_low(took) for way, took in times.items()}})
