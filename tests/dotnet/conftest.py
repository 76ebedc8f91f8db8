from functools import cache

import pytest

from opdoc.languages import language
from opdoc.languages.base import Context
from opdoc.languages.building import write_files
from opdoc.languages.dotnet import testee
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow
from tests.support import require_tool, run


@pytest.fixture(scope="session")
def sdk():
    return require_tool(find_sdk, "the .NET 10 SDK")


@pytest.fixture(scope="session")
def standard():
    """Gives a language over the installed TensorFlow's ops."""
    return cache(lambda name: language(name, Context(installed_registry())))


@pytest.fixture(scope="session")
def launch(sdk):
    """Gives a function that runs an assembly on the installed TensorFlow and returns what it prints."""

    def launched(assembly, *arguments, status=0, **variables):
        variables = {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)} | variables
        environment = sdk.environment | variables
        return run(sdk.executable, assembly, *arguments, status=status, env=environment, timeout=300).stdout

    return launched


@pytest.fixture(scope="session")
def compile_program(sdk, tmp_path_factory):
    """Gives a function that compiles source against the bindings that conformance builds, and returns the assembly."""
    bindings = cache(testee.build_bindings)

    def build(target, source):
        sources = {f"Program.{target.extension}": source}
        built = testee.build_against(target, bindings(target), sources, "Program", is_program=True)
        folder = tmp_path_factory.mktemp(target.name)
        write_files(folder, {**bindings(target), **built})
        return folder / "Program.dll"

    return build
