"""The folders that `opdoc bindings` writes, used as a user would use them."""

import re
import sys
import zipfile
from xml.etree import ElementTree

import pytest

from opdoc.languages.building import write_files
from opdoc.registry.installed import installed_tensorflow
from tests.awkward_ops import awkward_op_list
from tests.dotnet.standard_cpp import check_as_standard_cpp
from tests.dotnet.support import ALL, COMPILED, EAGER_PRINTS, build_cleanly, cpp_examples, program
from tests.support import AWKWARD, REPOSITORY, opdoc

pytestmark = pytest.mark.slow

SAMPLE_PRINTS = "[[201]]\n[[13, 24]]\n"


def generate(folder, *options, languages=ALL, **keywords):
    opdoc("bindings", "--lang", ",".join(languages), "-o", folder, *options, **keywords)
    return folder


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def run_sample(sdk, launch, folder):
    (project,) = folder.glob("sample/*proj")
    build_cleanly(sdk, project)
    return launch(folder / "sample/bin/Debug/net10.0/Sample.dll")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("mes données"), env={"PYTHONHASHSEED": "1"})


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The project's awkward ops and a seeded batch of made-up ones, in a namespace of keywords."""
    folder = tmp_path_factory.mktemp("awkward")
    written = AWKWARD.read_text(encoding="utf-8")
    made_up = re.split(r"(?m)^(?=op \{)", awkward_op_list(seed=3, count=400))[1:]
    fresh = [op for op in made_up if re.search(r'name: ".*?"', op)[0] not in written]
    assert len(fresh) > 350
    (folder / "ops.pbtxt").write_text(written + "".join(fresh), encoding="utf-8")
    return generate(folder, "--ops", folder / "ops.pbtxt", "--namespace", "Acme.class.End")


def test_output_is_repeatable_and_names_no_path(whole, tmp_path):
    again = contents(generate(tmp_path, env={"PYTHONHASHSEED": "2", "LC_ALL": "C"}))
    assert {name: (whole / name).read_bytes() for name in again} == again
    paths = [str(path).encode() for path in (tmp_path, REPOSITORY, sys.prefix, installed_tensorflow().folder)]
    assert not [name for name, data in again.items() if any(path + b"/" in data for path in paths)]


@pytest.mark.parametrize("name", ALL)
def test_one_project_is_at_the_top_and_names_files_that_exist(whole, name):
    (project,) = (whole / name).glob("*proj")
    items = [each for each in ElementTree.parse(project).iter() if each.tag.endswith(("Compile", "ProjectReference"))]
    named = [each.get("Include").replace("\\", "/") for each in items if each.get("Include")]
    assert len(named) == (2 if name == "cpp" else 3)
    assert all((whole / name / file).is_file() for file in named)


@pytest.mark.parametrize("name", COMPILED)
def test_it_builds_without_warnings_and_the_sample_runs(sdk, launch, whole, name):
    assert run_sample(sdk, launch, whole / name) == SAMPLE_PRINTS


def test_fsharp_interactive_runs_ops(sdk, launch, whole):
    build_cleanly(sdk, whole / "fsharp/OpDoc.TensorFlow.FSharp.fsproj")
    write_files(whole / "fsharp", {"Eager.fsx": program("Eager.fsx")})
    printed = launch("fsi", "--warnaserror", whole / "fsharp/Eager.fsx")
    assert printed.splitlines() == [EAGER_PRINTS, "[-2, -4] [2, 3, 4] [1, 2] []"]


@pytest.mark.parametrize("name", COMPILED)
def test_awkward_ops_compile_without_warnings(sdk, launch, awkward, name):
    assert run_sample(sdk, launch, awkward / name) == "[[13, 24]]\n"


def test_awkward_headers_and_the_sample_are_sound_as_standard_cpp(awkward):
    """This is not MSVC, and says nothing of the C++/CLI extensions themselves."""
    check_as_standard_cpp(awkward / "cpp", [])


def test_the_headers_and_every_example_are_sound_as_standard_cpp(whole, standard):
    check_as_standard_cpp(whole / "cpp", cpp_examples(standard("cpp")))


def test_the_check_finds_an_ambiguous_call(awkward):
    with pytest.raises(AssertionError, match="ambiguous"):
        check_as_standard_cpp(awkward / "cpp", ["void Run() { gcnew Tensor(5, DataType::Qint32); }"])


def test_a_package_is_all_that_a_program_needs(sdk, launch, tmp_path):
    folder = generate(tmp_path, "--only", "MatMul", "--only", "Placeholder", languages=["csharp"]) / "csharp"
    build_cleanly(sdk, folder / "OpDoc.TensorFlow.csproj", "pack")
    (package,) = folder.glob("bin/Release/*.nupkg")
    assert {"lib/net10.0/OpDoc.TensorFlow.Runtime.xml", "README.md"} <= set(zipfile.ZipFile(package).namelist())
    project = f"""<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit>
        <RestoreSources>{package.parent}</RestoreSources><RestorePackagesPath>../packages</RestorePackagesPath>
      </PropertyGroup>
      <ItemGroup><PackageReference Include="OpDoc.TensorFlow" Version="*" /></ItemGroup>
    </Project>"""
    source = (folder / "sample/Program.cs").read_bytes()
    write_files(tmp_path / "user", {"sample/Sample.csproj": project, "sample/Program.cs": source})
    assert run_sample(sdk, launch, tmp_path / "user") == SAMPLE_PRINTS
