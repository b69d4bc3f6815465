"""Checks the packages that build.py made, with its arguments: check.py FOLDER linux_amd64=BINARY ..."""

import json
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from email import message_from_bytes
from pathlib import Path
from typing import Any

from packaging.version import Version

# What installers on each system ask for, written apart from the tags that the build gives.
PLATFORMS = {
    "linux_amd64": ("linux-x64", ["manylinux_2_17_x86_64", "musllinux_1_1_x86_64"]),
    "linux_arm64": ("linux-arm64", ["manylinux_2_17_aarch64", "musllinux_1_1_aarch64"]),
    "darwin_amd64": ("darwin-x64", ["macosx_12_0_x86_64"]),
    "darwin_arm64": ("darwin-arm64", ["macosx_14_0_arm64"]),
    "windows_amd64": ("win32-x64", ["win_amd64"]),
    "windows_arm64": ("win32-arm64", ["win_arm64"]),
}
PUBLINT = "publint@0.3.25"


def require(holds: object, problem: str) -> None:
    if not holds:
        raise SystemExit(f"check: {problem}")


def output(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def check_binary(target: str, binary: Path, version: str) -> None:
    system, processor = target.split("_")
    settings = output("go", "version", "-m", binary).split()
    for setting in ["CGO_ENABLED=0", f"GOOS={system}", f"GOARCH={processor}"]:
        require(setting in settings, f"{binary} was not built with {setting}")
    require(version.encode() in binary.read_bytes(), f"{binary} is not of version {version}")


def wheel_for(platform: str, folder: Path) -> Path:
    """The wheel that pip takes on that platform."""
    with tempfile.TemporaryDirectory() as scratch:
        where = ["--no-index", "--find-links", folder, "--platform", platform, "--only-binary", ":all:"]
        output(sys.executable, "-m", "pip", "download", "--pre", *where, "--dest", scratch, "ocena")
        return folder / next(Path(scratch).iterdir()).name


def check_wheel(path: Path, binary: Path, version: str) -> None:
    output(sys.executable, "-m", "twine", "check", "--strict", path)
    output(sys.executable, "-m", "check_wheel_contents", path)
    wanted = Version(version.replace(".dirty", "+dirty"))
    with zipfile.ZipFile(path) as wheel:
        program = wheel.getinfo(f"ocena-{wanted}.data/scripts/{binary.name}")
        require(program.external_attr >> 16 & 0o111 == 0o111, f"the binary in {path} is not executable")
        require(wheel.read(program) == binary.read_bytes(), f"{path} does not hold {binary}")
        stated = message_from_bytes(wheel.read(f"ocena-{wanted}.dist-info/METADATA"))["Version"]
        require(stated == str(wanted), f"{path} is of version {stated}")
        tags = message_from_bytes(wheel.read(f"ocena-{wanted}.dist-info/WHEEL")).get_all("Tag")
        named = [f"py3-none-{platform}" for platform in path.stem.rpartition("-")[2].split(".")]
        require(tags == named, f"{path} has the tags {tags}")


def check_npm(path: Path, program: Path, version: str) -> Any:
    """Returns the package's manifest."""
    output("npx", "--yes", PUBLINT, "run", "--strict", path)
    with tarfile.open(path) as package:
        files = {entry.name: package.extractfile(entry) for entry in package}
        contents = {name: file.read() for name, file in files.items() if file}
        manifest = json.loads(contents["package/package.json"])
        name = "package/" + manifest["bin"]["ocena"]
        require(package.getmember(name).mode & 0o111 == 0o111, f"{name} in {path} is not executable")
    require(contents[name] == program.read_bytes(), f"{path} does not hold {program}")
    require(manifest["version"] == version, f"{path} is of version {manifest['version']}")
    require("scripts" not in manifest, f"{path} runs a script when it is installed")
    return manifest


def main(folder_name: str, *pairs: str) -> None:
    here, folder = Path(__file__).parent, Path(folder_name)
    version = output(sys.executable, here / "version.py").strip()
    dependencies = {}
    for target, name in (pair.split("=", 1) for pair in pairs):
        binary = Path(name)
        node, platforms = PLATFORMS[target]
        check_binary(target, binary, version)
        for wheel in {wheel_for(platform, folder) for platform in platforms}:
            check_wheel(wheel, binary, version)
        manifest = check_npm(folder / f"ocena-{node}-{version}.tgz", binary, version)
        require(manifest["os"] + manifest["cpu"] == node.split("-"), f"ocena-{node} is for another platform")
        dependencies[manifest["name"]] = version
    launcher = check_npm(folder / f"ocena-{version}.tgz", here / "npm" / "ocena.cjs", version)
    require(launcher["optionalDependencies"] == dependencies, "the launcher does not depend on each platform's package")


if __name__ == "__main__":
    main(*sys.argv[1:])
