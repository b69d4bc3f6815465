"""Calls the user's function for ocena. The protocol is described in host.go.

It needs only the standard library, of Python 3.9 or later.
"""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import importlib
import importlib.util
import inspect
import json
import os
import socket
import sys
import threading
import traceback
import uuid
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Function = Callable[[Any], Any]
Headers = dict[str, str]


def load(file: str, name: str) -> Function:
    """Import a file or a dotted module as Python would from the project folder."""
    sys.path[:] = [os.getcwd(), *filter(None, sys.path)]
    module: Any = import_file(Path(file).absolute()) if file.endswith(".py") else importlib.import_module(file)
    function: Function = functools.reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{name} is a {type(function).__name__}, not a function")
    return function


def import_file(path: Path) -> Any:
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {path}")
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root))
    if root != path.parent:
        sys.path.append(str(path.parent))
        return importlib.import_module(".".join(path.with_suffix("").relative_to(root).parts))
    # By its path, since its name may be taken by a module that is already loaded.
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"cannot import {path}")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def plain(value: Any) -> Any:
    """Give json the plain form of a value that frameworks commonly return."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if isinstance(value, decimal.Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, (uuid.UUID, os.PathLike)):
        return str(value)
    raise TypeError(f"the reply holds a {type(value).__name__}, which has no JSON form")


@contextlib.contextmanager
def traced(headers: Headers | None) -> Iterator[None]:
    """Make the call a child of ocena's span, if the agent uses OpenTelemetry."""
    if not headers or "opentelemetry.context" not in sys.modules:
        yield
        return
    context = sys.modules["opentelemetry.context"]
    token = context.attach(importlib.import_module("opentelemetry.propagate").extract(headers))
    try:
        yield
    finally:
        context.detach(token)


class Runner:
    def __init__(self, connection: socket.socket, limit: int) -> None:
        self.connection = connection
        self.limit = limit
        self.sending = threading.Lock()
        # One loop for all calls: async clients cannot move between loops.
        self.loop = asyncio.new_event_loop()

    def send(self, number: int, kind: str, value: Any) -> None:
        text = json.dumps(value, default=plain, allow_nan=False, ensure_ascii=False)
        data = text.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its escape
        if len(data) > self.limit:
            kind, data = "large", b"null"
        with self.sending, contextlib.suppress(OSError):
            self.connection.sendall(f"{number} {kind} ".encode() + data + b"\n")

    def fail(self, number: int, error: BaseException) -> None:
        frames = error.__traceback__
        while frames and is_plumbing(frames.tb_frame.f_code.co_filename):
            frames = frames.tb_next
        detail = "".join(traceback.format_exception(type(error), error, frames)) if frames else ""
        summary = traceback.format_exception_only(type(error), error)
        message = next(line for line in summary if not line.startswith(" "))
        if isinstance(error, SyntaxError) and not frames:
            detail = "".join(summary)
        self.send(number, "error", {"message": message[:1000], "detail": detail[-20_000:]})

    def call(self, function: Function, number: int, headers: Headers | None, request: Any) -> None:
        try:
            with traced(headers):
                value = function(request)
            if inspect.isawaitable(value):
                asyncio.run_coroutine_threadsafe(self.finish(number, headers, value), self.loop)
            else:
                self.send(number, "ok", value)
        except BaseException as error:  # sys.exit() too must fail only this call
            self.fail(number, error)

    async def finish(self, number: int, headers: Headers | None, pending: Awaitable[Any]) -> None:
        try:
            with traced(headers):
                value = await pending
            self.send(number, "ok", value)
        except BaseException as error:
            self.fail(number, error)

    def serve(self, function: Function, *, serial: bool) -> None:
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        threads = ThreadPoolExecutor(max_workers=4096)
        # A lone call stays on the main thread, for code that works only there.
        inline = serial or inspect.iscoroutinefunction(function)
        self.send(0, "ok", None)
        with contextlib.suppress(ConnectionError):
            for line in self.connection.makefile("rb"):
                if inline:
                    self.call(function, *json.loads(line))
                else:
                    threads.submit(self.call, function, *json.loads(line))


def is_plumbing(filename: str) -> bool:
    return filename in ("<string>", importlib.__file__) or filename.startswith("<frozen importlib")


def main() -> None:
    plan = json.loads(os.environ.pop("OCENA_RUNNER"))
    connection = socket.create_connection(("127.0.0.1", plan["port"]))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(plan["token"].encode() + b"\n")
    runner = Runner(connection, plan["limit"])
    sys.argv = [plan["file"]]
    try:
        function = load(plan["file"], plan["function"])
    except BaseException as error:
        runner.fail(0, error)
        connection.recv(1)  # until ocena has read it and hung up
    else:
        runner.serve(function, serial=plan["serial"])
    # A normal exit would wait for threads that may never end.
    atexit._run_exitfuncs()
    os._exit(0)


if __name__ == "__main__":
    main()
