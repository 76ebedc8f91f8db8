import pytest

from opdoc.languages.base import Context
from opdoc.languages.java import Java, testee
from opdoc.languages.java.jdk import find_jdk
from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow
from tests.java.support import program
from tests.support import observations, require_tool, run


@pytest.fixture(scope="session")
def jdk():
    return require_tool(find_jdk, "JDK 22 or later")


@pytest.fixture(scope="session")
def standard():
    return Java(Context(installed_registry()))


@pytest.fixture(scope="session")
def bindings(jdk, standard):
    """The jars that conformance builds."""
    return testee.build_bindings(standard)


@pytest.fixture(scope="session")
def launch(jdk, tmp_path_factory):
    """Gives a function that runs a JVM on the installed TensorFlow, and returns the finished process."""

    def launched(*arguments, status=0, **variables):
        environment = {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)} | variables
        command = [jdk.java, "--enable-native-access=ALL-UNNAMED", "-Dstdout.encoding=UTF-8", *arguments]
        return run(*command, status=status, cwd=tmp_path_factory.mktemp("jvm"), env=environment, timeout=300)

    return launched


@pytest.fixture(scope="session")
def observe(bindings, launch, tmp_path_factory):
    """Gives a function that runs one of programs/, and returns what it saw by name."""

    def observed(name, *arguments, jars=bindings, options=(), **variables):
        compiled = testee.compile_jar({file: program(file) for file in (f"{name}.java", "Seen.java")}, jars)
        class_path = testee.class_path(tmp_path_factory.mktemp("jars"), [*jars, compiled])
        return observations(launch(*options, "-cp", class_path, name, *arguments, **variables).stdout)

    return observed
