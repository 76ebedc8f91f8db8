import shutil

import pytest

from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.java.jdk import find_jdk
from tests.java.support import run_tool
from tests.support import opdoc, require_tool, run


@pytest.fixture(scope="session")
def sdk():
    return require_tool(find_sdk, "the .NET 10 SDK")


@pytest.fixture(scope="session")
def jdk():
    return require_tool(find_jdk, "JDK 22 or later")


@pytest.fixture(scope="session")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    opdoc("bindings", "--lang", "csharp,java", "--only", "MatMul", "--only", "Placeholder", "-o", folder)
    return folder


@pytest.fixture(scope="session")
def publish(sdk, projects):
    """Gives a function that publishes the C# sample, with these options, and returns the finished process."""
    return lambda *options: sdk.run("publish", "sample", "--disable-build-servers", *options, cwd=projects / "csharp")


@pytest.fixture(scope="session")
def programs(jdk, projects, publish, tmp_path_factory):
    """Gives a function that puts the samples, Sample.dll and sample.jar, in a folder. TensorFlow is not with them."""
    built = tmp_path_factory.mktemp("programs")
    done = publish("-o", built, "-warnaserror")
    assert done.returncode == 0, done.stdout
    run_tool(jdk.javac, projects / "java", "--release", "22", "-d", "classes", "sample/Sample.java")
    jar = jdk.javac.with_stem("jar")
    run(jar, "-c", "-f", built / "sample.jar", "-e", "Sample", "-C", projects / "java/classes", ".")
    return lambda folder: shutil.copytree(built, folder, dirs_exist_ok=True)
