"""The folders that `opdoc bindings` writes, used as a user would use them."""

import re
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest

from opdoc.languages.building import write_files
from opdoc.registry.installed import installed_tensorflow
from tests.awkward_ops import awkward_op_list
from tests.dotnet.support import ALL, COMPILED, EAGER_PRINTS, build_cleanly, program
from tests.support import AWKWARD, REPOSITORY, opdoc, require

pytestmark = pytest.mark.slow

SAMPLE_PRINTS = "[[201]]\n[[13, 24]]\n"
# Just enough of the runtime, in standard C++, for g++ to resolve the header's names, overloads and literals.
CPP_RUNTIME = """
template <class T> struct array {};
template <class T> struct Nullable {};
namespace System {
struct String {};
struct Single { static constexpr float NaN = 0, PositiveInfinity = 0, NegativeInfinity = 0; };
struct Int64 { static constexpr long long MinValue = 0; };
}
template <class Character> System::String* literal(const Character*);
struct Output; struct Operation; struct Tensor; struct Function; enum class DataType;
struct OperationDescription { template <class... T> OperationDescription* Set(T...); Operation* FinishOperation(); };
template <class... T> struct ValueTuple { ValueTuple(T...); };
struct EagerResults { Tensor* Output(int); array<Tensor*>* OutputList(int); };
struct EagerOperation { template <class... T> EagerOperation* Set(T...); EagerResults Execute(); };
struct Eager { static EagerOperation* NewOperation(System::String*); };
struct GraphBase { OperationDescription* NewOperation(System::String*, System::String*); };
"""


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


@pytest.mark.parametrize("file", ["Graph.h", "Ops.h"])
@pytest.mark.parametrize("ops", ["whole", "awkward"])
def test_the_header_is_sound_once_its_extensions_are_taken_out(request, ops, file):
    """This is not MSVC, and says nothing of the C++/CLI extensions themselves."""
    header = (request.getfixturevalue(ops) / "cpp" / file).read_text(encoding="utf-8")
    for pattern, standard in [
        (r"\[::System::Obsolete\((.*)\)\]\n", r"static_assert(sizeof(\1));\n"),
        (r'///.*|(L?"(?:[^"\\\n]|\\.)*")', lambda match: f"literal({match[1]})" if match[1] else match[0]),
        (r"->(?:Add|SetAttr|Optional)\w+", "->Set"),
        (r"__identifier\((\w+)\)", r"escaped_\1"),
        (r"#pragma .*|public ref | abstract sealed$", ""),
        (r"\^", "*"),
    ]:
        header = re.sub(pattern, standard, header, flags=re.M)
    command = [require(shutil.which("g++"), "g++"), "-std=c++20", "-fsyntax-only", "-Werror", "-Wcomment", "-xc++", "-"]
    done = subprocess.run(command, input=CPP_RUNTIME + header, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[:3000]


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
