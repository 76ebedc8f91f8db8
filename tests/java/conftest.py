import os
import subprocess

import pytest

from opdoc.conformance.testees import java
from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.languages.java import Java
from opdoc.languages.java.jdk import find_jdk
from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow
from tests.java.support import program
from tests.support import require


@pytest.fixture(scope="session")
def jdk():
    try:
        return find_jdk()
    except OpdocError:
        return require(None, "JDK 22 or later")


@pytest.fixture(scope="session")
def standard():
    return Java(Context(installed_registry()))


@pytest.fixture(scope="session")
def bindings(jdk, standard):
    """The jars that conformance builds."""
    return java.build_bindings(standard)


@pytest.fixture(scope="session")
def launch(jdk, tmp_path_factory):
    """Gives a function that runs a JVM on the installed TensorFlow, and returns the finished process."""

    def run(*arguments, status=0, **variables):
        environment = os.environ | {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)} | variables
        done = subprocess.run(
            [jdk.java, "--enable-native-access=ALL-UNNAMED", "-Dstdout.encoding=UTF-8", *map(str, arguments)],
            cwd=tmp_path_factory.mktemp("jvm"),
            env=environment,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done

    return run


@pytest.fixture(scope="session")
def observe(bindings, launch, tmp_path_factory):
    """Gives a function that runs one of programs/, and returns what it saw by name."""

    def run(name, *arguments, jars=bindings, options=(), **variables):
        compiled = java.compile_jar({file: program(file) for file in (f"{name}.java", "Seen.java")}, jars)
        class_path = java.class_path(tmp_path_factory.mktemp("jars"), [*jars, compiled])
        lines = launch(*options, "-cp", class_path, name, *arguments, **variables).stdout.splitlines()
        return dict(line.split("\t", 1) for line in lines if "\t" in line)

    return run
