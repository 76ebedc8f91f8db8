"""The .NET bindings beside a C program that makes the same calls, and how long each language takes to compile."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import OPDOC, Row, best_time, run
from opdoc.conformance.testees.building import write_files
from opdoc.conformance.testees.dotnet import build_against, build_bindings
from opdoc.conformance.testees.dotnet_sdk import find_sdk
from opdoc.languages.base import Context
from opdoc.languages.dotnet import CSharp, FSharp, VisualBasic
from opdoc.registry import installed_registry
from opdoc.registry.installed import installed_tensorflow

HERE = Path(__file__).parent
# The title, the arguments that floor.c and dotnet.cs share, and the target.
JOBS = [
    ("C#: add a node", ("node", 20_000, 15), 1.5),
    ("C#: a small Run", ("run", 10_000, 10), 1.5),
    ("C#: a 100 MB tensor in and out", ("tensor", 3, 3), None),
]


def build_floor(folder: Path) -> Path:
    home = installed_tensorflow().folder
    libraries = sorted(home.glob("libtensorflow_*.so.2"))
    run("cc", "-O2", f"-I{home}/include", HERE / "floor.c", *libraries, f"-Wl,-rpath,{home}", "-o", folder / "floor")
    return folder / "floor"


def least(*command: object) -> float:
    environment = os.environ | {"TENSORFLOW_LIBRARY": str(installed_tensorflow().library)}
    return min(map(float, run(*command, env=environment).split()))


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        yield from _calls(Path(temporary))
        yield from _compiles(Path(temporary))


def _calls(folder: Path) -> Iterator[Row]:
    csharp = CSharp(Context(installed_registry()))
    bindings = build_bindings(csharp)
    built = build_against(csharp, bindings, {"Jobs.cs": (HERE / "dotnet.cs").read_text()}, "Jobs", is_program=True)
    write_files(folder, {**bindings, **built})
    ours, floor = (find_sdk().executable, folder / "Jobs.dll"), build_floor(folder)
    for title, arguments, limit in JOBS:
        pairs = [(least(*ours, *arguments), least(floor, *arguments)) for _ in range(3)]
        yield Row(title, min(pair[0] for pair in pairs), "C", min(pair[1] for pair in pairs), limit)
    # A third copy would make this 1.5.
    yield Row("C#: memory for that tensor", least(*ours, "memory", 1, 1), "one copy each way", 200, 1.1, "MB")


def _compiles(folder: Path) -> Iterator[Row]:
    for target in (CSharp, VisualBasic, FSharp):
        times = []
        for name, selection in (("all", []), ("one", ["--only", "NoOp"])):
            run(*OPDOC, "bindings", "--lang", target.name, *selection, "-o", folder / name)
            times.append(best_time(lambda source=folder / name / target.name: _compile(source), repeats=2))
        yield Row(f"{target.title}: `dotnet build`, every op", times[0], "one op", times[1])


def _compile(source: Path) -> None:
    with tempfile.TemporaryDirectory() as clean:
        shutil.copytree(source, clean, dirs_exist_ok=True)
        run(find_sdk().executable, "build", "--disable-build-servers", cwd=clean)
