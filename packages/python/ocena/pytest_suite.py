"""Shows one `ocena run` as tests. The binary names them and decides each outcome."""

from __future__ import annotations

import json
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import find_binary

INTERRUPTED = 130


class Suite:
    """The plugin. Under xdist the workers collect, the controller makes the run, and the workers read its results."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.exit_code: int | None = None
        self.collected: list[Result] = []
        self.results: dict[str, dict[str, Any]] = {}
        self.worker: dict[str, str] = getattr(config, "workerinput", {})
        scratch = tempfile.TemporaryDirectory(prefix="ocena-pytest-")
        config.add_cleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.shared = Path(self.worker.get("ocena_folder", self.scratch))

    def command(self, *flags: str) -> list[str]:
        own = shlex.split(self.config.getoption("ocena_args"))
        return [find_binary(), "-C", str(self.config.invocation_params.dir), "run", *own, *flags]

    def plan(self) -> list[dict[str, str]]:
        file = self.scratch / "planned.json"
        command = self.command("--dry-run", "--tests", str(file))
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if done.returncode != 0 or not file.exists():
            raise pytest.Collector.CollectError(done.stderr.strip() or "ocena listed no tests")
        tests: list[dict[str, str]] = json.loads(file.read_bytes())
        return tests

    def result(self, item: Result) -> dict[str, Any]:
        file = self.shared / "results.json"
        if not self.results and file.exists():
            self.results = {test["name"]: test for test in json.loads(file.read_bytes() or "[]")}
        return self.results.get(item.test, {})

    def run(self, selection: Path) -> None:
        """Runs what pytest_collection_finish has written, unless nothing of ours is selected."""
        if self.exit_code is not None or self.config.option.setuponly or not selection.exists():
            return
        flags = ["--ids", str(selection)] if json.loads(selection.read_bytes()) else []
        print(flush=True)
        self.exit_code = run_to_its_end(self.command("--tests", str(self.shared / "results.json"), *flags))
        if self.exit_code == INTERRUPTED:
            raise KeyboardInterrupt

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Iterator[None]:
        collector = Cases.from_parent(session, name="ocena", nodeid="ocena", suite=self)
        self.collected = [item for item in session.genitems(collector) if isinstance(item, Result)]
        items.extend(self.collected)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Writes the ids to run. An empty list stands for all, as when only a gate is selected."""
        selected = [item for item in session.items if isinstance(item, Result)]
        if selected:
            ids = {item.case for item in selected if item.case}
            whole = ids == {item.case for item in self.collected if item.case}
            file = self.shared / f"{self.worker.get('workerid', 'selection')}.json"
            file.write_text(json.dumps([] if whole else sorted(ids)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        # Here, and not in the first test, the run has the terminal and no test's time limit.
        broken = session.testsfailed and not self.config.option.continue_on_collection_errors
        if not (self.worker or broken or self.config.option.collectonly):
            self.run(self.shared / "selection.json")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["ocena_folder"] = str(self.shared)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        self.run(self.shared / f"{node.workerinput['workerid']}.json")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if isinstance(item, Result) and call.when == "call":
            report.duration = self.result(item).get("seconds", 0.0)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # The gate counts even if its own test was deselected.
        if self.exit_code and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.exit_code:
            terminalreporter.write_line(f"ocena ended with exit code {self.exit_code}, so pytest fails", red=True)


def run_to_its_end(command: list[str]) -> int:
    """Passes signals on and waits, so that ocena saves its run and stops its agents."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:

        def pass_on(number: int, _: object) -> None:
            if os.name != "nt":  # there Ctrl-C reaches ocena by itself
                process.send_signal(number)

        before = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            return process.wait()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


class Cases(pytest.Collector):
    def __init__(self, *, suite: Suite, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.suite = suite

    def collect(self) -> list[Result]:
        return [self.item(test["name"], test.get("case", "")) for test in self.suite.plan()]

    def item(self, test: str, case: str) -> Result:
        # In a node id these mean parameters and nesting, and --last-failed would not find the test again.
        name = test.replace("[", "(").replace("]", ")").replace("::", ":")
        return Result.from_parent(self, name=name, test=test, case=case, suite=self.suite)


class Result(pytest.Item):
    """A case, or, where case is empty, a gate."""

    def __init__(self, *, suite: Suite, test: str, case: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.suite = suite
        self.test = test
        self.case = case
        self.add_marker("ocena")

    def runtest(self) -> None:
        result = self.suite.result(self)
        outcome = result.get("outcome")
        if outcome == "skip":
            raise pytest.skip.Exception(result["message"], _use_item_location=True)
        if outcome != "pass":
            pytest.fail(result.get("message", "ocena gave no result; its reason is above"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
