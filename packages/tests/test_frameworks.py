"""pytest and Vitest show one run, and are green only if its gate holds and nothing went unmeasured."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import ROOT, Machine, case
from test_install import ctrl_c, stopped, terminate

MIXED = [
    case("good"),
    case("bad *é [1]", "wrong"),
    case("broken", "crash"),
    case("known", "flawed", known_failure="not yet"),
]


@pytest.fixture
def user(project: Machine, by_pip: Path) -> Machine:
    project.env["PATH"] += f":{by_pip / 'bin'}"
    return project


def outcomes(user: Machine, *command: object, code: int) -> dict[str, str]:
    user.run(*command, code=code)
    found = {}
    for test in ElementTree.parse(user.folder / "report.xml").iter("testcase"):
        marks = [mark.tag for mark in test if mark.tag in ("failure", "error", "skipped")]
        found[test.attrib["name"].replace("[1]", "(1)")] = marks[0] if marks else "pass"
    return found


def by_pytest(user: Machine, *flags: str, code: int) -> dict[str, str]:
    return outcomes(user, "python", "-m", "pytest", "--ocena", "--junit-xml=report.xml", *flags, code=code)


def by_vitest(user: Machine, *flags: str, code: int) -> dict[str, str]:
    recipes = ROOT / "examples/recipes"
    shutil.copy(recipes / "ocena.spec.ts", user.folder)
    if not (user.folder / "node_modules").exists():
        (user.folder / "node_modules").mkdir()
        (user.folder / "node_modules/vitest").symlink_to(recipes / "node_modules/vitest")
    vitest = ["node", "node_modules/vitest/vitest.mjs", "run", "--reporter=junit", "--outputFile=report.xml"]
    found = outcomes(user, *vitest, *flags, code=code)
    found.pop("ocena.spec.ts", None)
    return found


def lower_a_score(user: Machine) -> None:
    user.cases(case("good", scores={"quality": {"jq": "0.2"}}))
    user.write("evals/ocena.yaml", "agents: {main: {python: 'agent.py:answer'}}\ngate: {min_scores: {quality: 0.9}}")


@pytest.mark.parametrize(("run", "flags"), [(by_pytest, []), (by_pytest, ["-n2"]), (by_vitest, [])])
def test_each_case_is_a_test_of_one_run(user, run, flags) -> None:
    user.cases(*MIXED)
    wanted = {"good": "pass", "bad *é (1)": "failure", "broken": "failure", "known": "skipped", "the gate": "failure"}
    assert run(user, *flags, code=1) == wanted
    assert user.calls() == ["crash", "fine", "flawed", "wrong"]


@pytest.mark.parametrize(("run", "select"), [(by_pytest, "-k"), (by_vitest, "-t")])
def test_a_low_score_fails_though_every_case_passes(user, run, select) -> None:
    lower_a_score(user)
    assert run(user, code=1) == {"good": "pass", "the gate": "failure"}
    assert run(user, select, "good", code=1)["good"] == "pass"


@pytest.mark.parametrize("run", [by_pytest, by_vitest])
def test_an_excused_failure_is_skipped(user, run) -> None:
    user.cases(case("good"), case("bad", "wrong"))
    user.run("ocena", "accept")
    assert run(user, code=0) == {"good": "pass", "bad": "skipped", "the gate": "pass"}


def test_a_gate_that_holds_allows_failures_but_no_error(user: Machine) -> None:
    user.cases(case("good"), case("bad", "wrong"), case("broken", "crash"))
    found = by_pytest(user, "--ocena-args=--min-pass-rate 30", code=1)
    assert found == {"good": "pass", "bad": "skipped", "broken": "failure", "the gate": "pass"}


def test_only_selected_cases_are_run(user: Machine) -> None:
    user.cases(*MIXED)
    user.write("test_own.py", "def test_own(): pass")
    assert by_pytest(user, "-k", "own and not known", code=0) == {"test_own": "pass"}
    assert "ocena::broken" in user.run("python", "-m", "pytest", "--ocena", "--collect-only", "-q")
    assert user.calls() == []
    assert by_pytest(user, "-k", "good", code=0) == {"good": "pass"}
    assert user.calls() == ["fine"]
    assert json.loads(user.run("ocena", "show", "--json"))["label"] == "picked"
    assert list(by_pytest(user, "-x", "-m", "ocena", code=1).values()) == ["pass", "failure"]
    assert by_pytest(user, "--last-failed", code=1) == {"bad *é (1)": "failure"}


def test_it_is_silent_without_the_flag(user: Machine) -> None:
    user.write("evals/ocena.yaml", "not: [valid")
    user.write("test_own.py", "import sys\ndef test_own(): assert 'ocena.pytest_suite' not in sys.modules")
    assert "ocena" not in user.run("python", "-m", "pytest", "-q")


def test_what_cannot_run_is_not_green(user: Machine) -> None:
    user.write("test_own.py", "def test_own(): pass")
    assert "there are no cases" in user.run("python", "-m", "pytest", "--ocena", code=2)
    user.cases(case("good"))
    assert by_pytest(user, "--ocena-args=--dry-run", code=1)["good"] == "failure"
    user.write("agent.py", "import no_such_module")
    assert by_pytest(user, code=1) == {"test_own": "pass", "good": "failure", "the gate": "failure"}
    user.write("evals/ocena.yaml", "agnets: {}")
    assert "agnets" in user.run("python", "-m", "pytest", "--ocena", "-n1", code=1)
    by_vitest(user, code=1)


@pytest.mark.parametrize("stop", [ctrl_c, terminate])
def test_a_signal_leaves_a_run_to_resume(user, stop) -> None:
    user.cases(case("slow", "wait"))
    code, shown = stopped(user, ["python", "-m", "pytest", "--ocena"], stop)
    assert code == pytest.ExitCode.INTERRUPTED, shown
    assert "--resume" in shown
