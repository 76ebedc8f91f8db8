"""Bindings for a custom-op library, beside the standard ones."""

import shutil

import pytest

from opdoc.languages.building import write_files
from tests.dotnet.support import build_cleanly, program
from tests.support import opdoc

pytestmark = pytest.mark.slow

RESULT = '[-33] [11] "abab" [-5, -1]'
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <ProjectReference Include="../standard/csharp/OpDoc.TensorFlow.csproj" />
    <ProjectReference Include="../custom/csharp/Acme.Demo.DemoOps.csproj" />
  </ItemGroup>
</Project>"""


@pytest.fixture(scope="module")
def assembly(sdk, custom_op_library, tmp_path_factory):
    """A program that references both projects."""
    root = tmp_path_factory.mktemp("custom")
    opdoc("bindings", "--lang", "csharp", "--only", "Neg", "-o", root / "standard")
    custom = ["--library", custom_op_library, "--namespace", "Acme.Demo"]
    opdoc("bindings", "--lang", "csharp", *custom, "-o", root / "custom")
    write_files(root / "user", {"User.csproj": PROJECT, "Program.cs": program("Custom.cs")})
    build_cleanly(sdk, root / "user/User.csproj")
    return root / "user/bin/Debug/net10.0/User.dll"


def test_the_library_is_named_when_it_is_missing(launch, assembly):
    assert launch(assembly).startswith("NotFound: The op AddScaled comes from libdemo_ops.so, which is not loaded.")


def test_the_library_is_found_on_the_search_path(launch, assembly, custom_op_library):
    assert launch(assembly, TENSORFLOW_OP_LIBRARY_PATH=f"/nowhere:{custom_op_library.parent}") == RESULT


def test_the_library_is_found_beside_the_program(launch, assembly, custom_op_library, tmp_path):
    shutil.copytree(assembly.parent, tmp_path, dirs_exist_ok=True)
    shutil.copy(custom_op_library, tmp_path)
    assert launch(tmp_path / assembly.name) == RESULT


def test_the_program_may_load_the_library_itself(launch, assembly, custom_op_library):
    assert launch(assembly, custom_op_library) == RESULT


def test_a_damaged_library_is_an_exception(launch, assembly, tmp_path):
    (tmp_path / "libdemo_ops.so").write_text("not a library")
    assert "libdemo_ops.so' did not load" in launch(assembly, TENSORFLOW_OP_LIBRARY_PATH=str(tmp_path))
