"""Turns editable installs from the user's working tree to the commit under test.

Python imports this as it starts, once the installs have added their paths.
"""

import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path

TREE = Path(os.environ["OCENA_WORKING_TREE"]).resolve()
CHECKOUT = Path(os.environ["OCENA_CHECKOUT"]).resolve()
PREFIXES = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]


def moved(name: str) -> str:
    path = Path(name).resolve()
    if not path.is_relative_to(TREE) or path.is_relative_to(CHECKOUT):
        return name
    # An interpreter that is kept in the tree needs its own packages.
    if any(path.is_relative_to(prefix) and TREE in prefix.parents for prefix in PREFIXES):
        return name
    return str(CHECKOUT / path.relative_to(TREE))


def main() -> None:
    sys.path[:] = [moved(path) for path in sys.path]
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            for package, path in getattr(finder, "MAPPING", {}).items():
                finder.MAPPING[package] = moved(path)
            for paths in getattr(finder, "NAMESPACES", {}).values():
                paths[:] = [moved(path) for path in paths]

    # pip may change the checkout's copy of an environment, but never the user's own.
    os.environ["PIP_DRY_RUN"] = "0" if PREFIXES[0].is_relative_to(CHECKOUT) else "1"

    others = [path for path in sys.path if Path(path) != Path(__file__).parent]
    hidden = importlib.machinery.PathFinder.find_spec(__name__, others)
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


main()
