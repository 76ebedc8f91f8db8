"""The Java bindings beside a C program that makes the same calls, and how long they take to compile."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.eager import eager_rows
from benchmarks.harness import HERE, OPDOC, Row, beside_c, best_time, run
from opdoc.languages.base import Context
from opdoc.languages.java import Java
from opdoc.languages.java.jdk import find_jdk
from opdoc.languages.java.testee import build_bindings, class_path, compile_jar
from opdoc.registry import installed_registry


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        yield from _calls(Path(temporary))
        times = [_compile_time(Path(temporary, "all")), _compile_time(Path(temporary, "one"), "--only", "NoOp")]
        yield Row("Java: `javac`, every op", times[0], "one op", times[1])


def _calls(folder: Path) -> Iterator[Row]:
    jars = build_bindings(Java(Context(installed_registry())))
    jars.append(compile_jar({"Jobs.java": (HERE / "java.java").read_text()}, jars))
    ours = (find_jdk().java, "--enable-native-access=ALL-UNNAMED", "-cp", class_path(folder, jars), "Jobs")
    yield from beside_c(Java.title, ours, folder, run_rounds=15, node_limit=1.2)
    yield from eager_rows(Java.title, ours, folder, rounds=40)


def _compile_time(folder: Path, *selection: str) -> float:
    run(*OPDOC, "bindings", "--lang", "java", *selection, "-o", folder)
    sources = sorted(file.relative_to(folder) for file in folder.glob("java/src/**/*.java"))
    return best_time(lambda: run(find_jdk().javac, "-d", "classes", *sources, cwd=folder), repeats=2)
