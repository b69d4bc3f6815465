"""Wraps binaries as wheels and npm packages: build.py FOLDER linux_amd64=BINARY ..."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION: str = runpy.run_path(str(HERE / "version.py"))["version"]()
NODE_PLATFORMS = {
    f"{system}_{processor}": (node_system, node_processor)
    for system, node_system in {"linux": "linux", "darwin": "darwin", "windows": "win32"}.items()
    for processor, node_processor in {"amd64": "x64", "arm64": "arm64"}.items()
}


def build_wheel(target: str, binary: Path, out: Path) -> None:
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(out)]
    environment = {**os.environ, "OCENA_TARGET": target, "OCENA_BINARY": str(binary)}
    subprocess.run(command, cwd=ROOT, env=environment, check=True)


def npm_name(target: str) -> str:
    return "-".join(["ocena", *NODE_PLATFORMS[target]])


def pack(name: str, program: Path, program_name: str, fields: dict[str, Any], out: Path) -> None:
    manifest = {
        "name": name,
        "version": VERSION,
        "description": "Test an AI agent, and learn which cases got worse and why",
        "bin": {"ocena": f"bin/{program_name}"},
        **fields,
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "bin").mkdir()
        shutil.copyfile(program, folder / "bin" / program_name)
        (folder / "bin" / program_name).chmod(0o755)
        for notice in [ROOT / "README.md", *ROOT.glob("LICENSE*"), *ROOT.glob("internal/**/*.LICENSE")]:
            shutil.copy(notice, folder)
        (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        subprocess.run(["npm", "pack", "--silent", "--pack-destination", str(out)], cwd=folder, check=True)


def build_npm(target: str, binary: Path, out: Path) -> None:
    """A platform's package is complete, so that it can be installed from a file with no registry."""
    system, processor = NODE_PLATFORMS[target]
    fields = {"os": [system], "cpu": [processor], "preferUnplugged": True}
    pack(npm_name(target), binary, "ocena.exe" if system == "win32" else "ocena", fields, out)


def build_launcher(targets: list[str], out: Path) -> None:
    """In a registry, this package picks the platform's."""
    fields = {
        "type": "commonjs",
        "engines": {"node": ">=18"},
        "optionalDependencies": {npm_name(target): VERSION for target in targets},
    }
    pack("ocena", HERE / "npm" / "ocena.cjs", "ocena.cjs", fields, out)


def main(folder: str, *pairs: str) -> None:
    out = Path(folder).resolve()
    out.mkdir(parents=True, exist_ok=True)
    binaries = dict(pair.split("=", 1) for pair in pairs)
    for target, binary in binaries.items():
        build_wheel(target, Path(binary).resolve(), out)
        build_npm(target, Path(binary), out)
    build_launcher(list(binaries), out)


if __name__ == "__main__":
    main(*sys.argv[1:])
