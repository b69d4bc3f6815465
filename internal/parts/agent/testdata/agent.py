import asyncio
import dataclasses
import decimal
import os
import subprocess
import sys
import threading
import time

print('0 ok null\n1 ok "printed while loading"')
codes = {}
crowd = threading.Barrier(8)
arrived = []


def refund():
    raise ValueError("no such order")


def noisy():
    print('1 ok "printed"', end="")
    os.write(1, b'\xff1 ok "written"\n' * 10000)
    subprocess.run(["echo", '1 ok "from a child"'], check=True)
    return sys.stdin.read() + "quiet"


def deep():
    value = []
    for _ in range(300):
        value = [value]
    return {"output": "deep", "state": value}


def crash():
    print("last words", file=sys.stderr)
    os._exit(0)


def meet():
    crowd.wait()
    return "met"


@dataclasses.dataclass
class Reply:
    output: str
    state: dict


acts = {
    "tools": lambda: {
        "output": "done",
        "tool_calls": [{"name": "lookup", "arguments": {"id": 7}, "result": "found"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 2},
    },
    "empty": lambda: "",
    "null": lambda: None,
    "malformed": lambda: {"output": ["not", "text"]},
    "deep": deep,
    "huge": lambda: "x" * (17 << 20),
    "fail": refund,
    "hang": lambda: time.sleep(3600),
    "noisy": noisy,
    "crash": crash,
    "exit": lambda: sys.exit(0),
    "meet": meet,
    "pid": lambda: str(os.getpid()),
    "rich": lambda: Reply("rich", {"total": decimal.Decimal("40.50"), "tags": {"a"}}),
    "nan": lambda: {"output": "nan", "state": float("nan")},
    "environment": lambda: f"{os.environ.get('FLAVOUR')} {os.environ.get('OCENA_RUNNER')}",
    "prefix": lambda: sys.prefix,
    "thread": lambda: threading.current_thread().name,
}


def answer(request):
    text = request["input"]
    if text.startswith("my code is "):
        codes[request["session_id"]] = text.split()[-1]
    if text == "which code?":
        return codes[request["session_id"]]
    return acts[text]() if text in acts else text


async def answer_async(request):
    if request["input"] == "hang":
        await asyncio.sleep(3600)
    if request["input"] == "meet":
        arrived.append(request)
        while len(arrived) < 8:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        return "met"
    return answer(request)
