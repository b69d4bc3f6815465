"""The flags of `pytest --ocena`. pytest loads this on every run, so the work is in another module."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ocena")
    group.addoption("--ocena", action="store_true", help="also run the cases in evals/, each as a test")
    group.addoption("--ocena-args", default="", metavar="FLAGS", help="flags for `ocena run`, as in '--set smoke'")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("ocena"):
        from .pytest_suite import Suite

        config.addinivalue_line("markers", "ocena: a case in evals/, or the gate")
        config.pluginmanager.register(Suite(config), "ocena-suite")
