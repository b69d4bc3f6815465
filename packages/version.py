"""The version of this source, for the binary and for every package. Run as a program, it prints that."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def git(*args: str) -> str:
    """What git prints, or nothing if it has no answer or this is no clone."""
    if not (ROOT / ".git").exists():
        return ""
    return subprocess.run(["git", *args], cwd=ROOT, capture_output=True, text=True, check=False).stdout.strip()


def commit() -> str:
    return git("rev-parse", "HEAD")


def version() -> str:
    """A tag's own version, or else a snapshot's, which sorts after the last tag and after earlier snapshots."""
    if not commit():
        return "0.0.0-dev.0.dirty"
    # uv leaves .ok in its checkouts.
    dirty = git("status", "--porcelain", "--", ".", ":!.ok")
    tag = git("describe", "--tags", "--match", "v[0-9]*", "--exact-match")
    if tag and not dirty:
        return tag[1:]
    last = git("describe", "--tags", "--match", "v[0-9]*", "--abbrev=0")
    major, minor, patch = [*re.findall(r"\d+", last), "0", "0", "0"][:3]
    seconds = git("log", "-1", "--no-show-signature", "--format=%ct")
    return f"{major}.{minor}.{int(patch) + 1}-dev.{seconds}{'.dirty' if dirty else ''}"


def python_version() -> str:
    """The same, as PEP 440 spells it."""
    from packaging.version import Version  # which hatchling brings, and a plain Python lacks

    return str(Version(version().replace(".dirty", "+dirty")))


def link_flags() -> str:
    return f"-s -w -X main.release={version()} -X main.releaseCommit={commit()}"


if __name__ == "__main__":
    print(version())
