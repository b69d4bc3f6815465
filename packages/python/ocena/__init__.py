"""The ocena binary, and a pytest plugin that runs it."""

import os


def find_binary() -> str:
    """The path of the binary that was installed with this package."""
    # Imported here, since pytest imports this package on every run.
    from importlib.metadata import distributions

    name = "ocena.exe" if os.name == "nt" else "ocena"
    site = os.path.dirname(os.path.dirname(__file__))
    installed = [file for package in distributions(name="ocena") for file in package.files or []]
    recorded = [str(file.locate()) for file in installed if file.name == name]
    # `pip install --target` puts the binary beside the package, and records another place.
    for path in [os.path.join(site, "bin", name), *recorded]:
        if os.path.isfile(path):
            return os.path.normpath(path)
    raise FileNotFoundError(f"the ocena package in {site} has lost its binary; install it again")
