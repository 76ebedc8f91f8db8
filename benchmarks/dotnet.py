"""The .NET bindings beside a C program that makes the same calls, and how long each language takes to compile."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.eager import eager_rows
from benchmarks.harness import HERE, OPDOC, Row, beside_c, best_time, least, run
from opdoc.languages.base import Context
from opdoc.languages.building import write_files
from opdoc.languages.dotnet import CSharp, FSharp, VisualBasic
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.languages.dotnet.testee import build_against, build_bindings
from opdoc.registry import installed_registry


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        yield from _calls(Path(temporary))
        yield from _compiles(Path(temporary))


def _calls(folder: Path) -> Iterator[Row]:
    csharp = CSharp(Context(installed_registry()))
    bindings = build_bindings(csharp)
    built = build_against(csharp, bindings, {"Jobs.cs": (HERE / "dotnet.cs").read_text()}, "Jobs", is_program=True)
    write_files(folder, {**bindings, **built})
    program = find_sdk().executable, folder / "Jobs.dll"
    yield from beside_c(csharp.title, program, folder, run_rounds=10)
    yield from eager_rows(csharp.title, program, folder, rounds=25)
    for job, kind in (("dropped", "results not disposed"), ("scalar", "as `x + 1`")):
        ours, plain = (least(*program, each, 100_000, 10) for each in (job, "AddV2"))
        yield Row(f"{csharp.title}, eager call: AddV2, {kind}", ours, "two tensors, disposed", plain)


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
