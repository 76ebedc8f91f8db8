"""C++/CLI through its real compiler. Only Windows has that."""

import shutil
import sys

import pytest

from opdoc.registry.installed import installed_tensorflow
from tests.dotnet.support import cpp_examples
from tests.support import opdoc, require, run

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "win32", reason="needs MSVC")]


@pytest.fixture
def project(tmp_path):
    opdoc("bindings", "--lang", "cpp", "-o", tmp_path)
    return tmp_path / "cpp"


def msbuild(project):
    run(require(shutil.which("msbuild"), "MSBuild"), project, "-restore", "-p:Platform=x64", errors="replace")


def test_the_bindings_build(project):
    msbuild(*project.glob("*.vcxproj"))


def test_the_sample_runs(project):
    msbuild(project / "sample/host/Host.csproj")
    done = run(project / "sample/host/bin/Host.exe", env={"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)})
    assert done.stdout == "[[201]]\n[[13, 24]]\n"


def test_every_example_compiles(project, standard):
    examples = (text.replace("#include", "//") for text in cpp_examples(standard("cpp")))
    programs = (f"namespace program{number} {{\n{text}\n}}\n" for number, text in enumerate(examples))
    source = '#include "Graph.h"\n#include "Ops.h"\n' + "".join(programs)
    (project / "sample/Program.cpp").write_text(source, encoding="utf-8")
    msbuild(project / "sample/Sample.vcxproj")
