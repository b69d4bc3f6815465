"""Puts the binary in the wheel: the one that OCENA_BINARY names, for OCENA_TARGET, or else one compiled here."""

import os
import platform
import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so one file serves glibc and musl. Go itself needs macOS 12.
TAGS = {
    "linux_amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux_arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin_amd64": "macosx_12_0_x86_64",
    "darwin_arm64": "macosx_12_0_arm64",
    "windows_amd64": "win_amd64",
    "windows_arm64": "win_arm64",
}

NO_GO = """
ocena is compiled when it is installed from source, and there is no `go` on the PATH. Either:
  - install Go 1.21 or later (https://go.dev/dl/), and try again; or
  - install a wheel, which needs no Go. Someone who has Go makes one with `pip wheel .` in a clone,
    or those for all systems with scripts/release.sh.
"""


def host_target() -> str:
    machine = platform.machine().lower()
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    return f"{platform.system().lower()}_{processor}"


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]  # older hatchlings take other arguments
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        target = os.environ.get("OCENA_TARGET") or host_target()
        if target not in TAGS:
            raise SystemExit(f"ocena has no wheel for {target}; in a clone, try: go install ./cmd/ocena")
        binary = Path(self.scratch.name, "ocena.exe" if target.startswith("windows") else "ocena")
        if "OCENA_BINARY" in os.environ:
            shutil.copyfile(os.environ["OCENA_BINARY"], binary)
        else:
            self.compile(target, binary)
        binary.chmod(0o755)
        build_data["shared_scripts"] = {str(binary): binary.name}
        build_data["tag"] = f"py3-none-{TAGS[target]}"
        build_data["pure_python"] = False
        notices = Path(self.root).glob("internal/**/*.LICENSE")
        build_data["extra_metadata"] = {str(notice): notice.name for notice in notices}

    def compile(self, target: str, binary: Path) -> None:
        go = shutil.which("go")
        if go is None:
            raise SystemExit(NO_GO)
        flags = runpy.run_path(str(Path(__file__).with_name("version.py")))["link_flags"]()
        system, processor = target.split("_")
        command = [go, "build", "-trimpath", "-buildvcs=false", "-ldflags", flags, "-o", str(binary), "./cmd/ocena"]
        environment = {**os.environ, "CGO_ENABLED": "0", "GOOS": system, "GOARCH": processor, "GOWORK": "off"}
        if subprocess.run(command, cwd=self.root, env=environment, check=False).returncode != 0:
            raise SystemExit("Go could not compile ocena; its reason is above")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
