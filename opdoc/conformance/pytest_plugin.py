"""Options for `pytest --pyargs opdoc.conformance.suite`. pytest loads this in every project, so it imports little."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opdoc", "op conformance (pytest --pyargs opdoc.conformance.suite)")
    group.addoption("--opdoc-device", default="cpu", metavar="D,D", help="devices, as for `opdoc conform`")
    group.addoption("--opdoc-dtypes", default="", metavar="all|T,T", help="dtypes to repeat cases for")
    group.addoption("--opdoc-thorough", action="store_true", help="test generated inputs too")
    group.addoption("--opdoc-seed", type=int, default=0, metavar="N", help="the seed of those inputs")
    group.addoption("--opdoc-tpu-python", type=Path, metavar="PATH", help="the interpreter that has tensorflow-tpu")
    for option, text in (
        ("--opdoc-cases", "a file or folder of your cases"),
        ("--opdoc-library", "a custom-op library, whose ops are then the ones tested"),
        ("--opdoc-known-faults", "your list of expected failures"),
    ):
        group.addoption(option, action="append", default=[], type=Path, metavar="PATH", help=text)
