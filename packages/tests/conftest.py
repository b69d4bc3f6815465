"""Environments with the packages in OCENA_TEST_DIST installed, and no Go, key or registry."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UV = ROOT / ".cache/uv/bin/uv"

AGENT = """
import pathlib, sys, time

def answer(request):
    text = request["input"]
    with open("calls", "a") as calls:
        print(text, file=calls)
    if text == "crash":
        raise RuntimeError("the agent broke")
    while text == "wait" and not pathlib.Path("go-on").exists():
        time.sleep(0.02)
    return sys.prefix if text == "prefix" else text
"""


@dataclass
class Machine:
    """A project's folder, and the variables of a user who works in it."""

    folder: Path
    env: dict[str, str]

    def run(self, *command: object, code: int = 0) -> str:
        words = [str(word) for word in command]
        done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=1800)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def cases(self, *cases: dict[str, object]) -> None:
        self.write("evals/cases.jsonl", "".join(json.dumps(case) + "\n" for case in cases))

    def calls(self) -> list[str]:
        file = self.folder / "calls"
        return sorted(file.read_text().split()) if file.exists() else []

    def virtualenv(self) -> Path:
        self.run(sys.executable, "-m", "venv", "--without-pip", "elsewhere")
        return self.folder / "elsewhere"

    def pip(self, environment: Path, *args: object, code: int = 0) -> str:
        return self.run(sys.executable, "-m", "pip", "--python", environment / "bin/python", *args, code=code)


def case(name: str, says: str = "fine", **more: object) -> dict[str, object]:
    return {"id": name, "input": says, "must_include": ["fine"], **more}


def package(pattern: str) -> Path:
    (found,) = Path(os.environ["OCENA_TEST_DIST"]).resolve().glob(pattern)
    return found


def wheel() -> Path:
    return package(f"*{'manylinux' if sys.platform == 'linux' else 'macosx'}*{platform.machine()}.whl")


def npm_package() -> Path:
    return package(f"ocena-{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}-*.tgz")


def new_machine(folder: Path) -> Machine:
    tools = folder / "tools"
    tools.mkdir()
    for name in ["sh", "git", "node", "npm", "npx"]:
        found = shutil.which(name)
        assert found, f"{name} is not installed"
        (tools / name).symlink_to(found)
    (tools / "python3").symlink_to(Path(sys.executable).resolve())
    (folder / "project").mkdir()
    env = {"PATH": str(tools), "HOME": str(folder), "NO_COLOR": "1", "UV_NO_CONFIG": "1"}
    offline = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "npm_config_offline": "1", "npm_config_update_notifier": "false"}
    return Machine(folder / "project", {**env, **offline})


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return new_machine(tmp_path)


@pytest.fixture
def project(machine: Machine) -> Machine:
    machine.write("agent.py", AGENT)
    machine.write("evals/ocena.yaml", "agents:\n  main: {python: 'agent.py:answer'}\n")
    return machine


@pytest.fixture(scope="session")
def by_pip(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A virtualenv that has the wheel, and borrows pytest and xdist from this one."""
    machine = new_machine(tmp_path_factory.mktemp("pip"))
    environment = machine.virtualenv()
    machine.pip(environment, "install", wheel())
    (site,) = environment.glob("lib/*/site-packages")
    (site / "pytest.pth").write_text(sysconfig.get_path("purelib"))
    return environment
