"""The testee for Java: a host that calls compiled classes, one for each case and way of running it."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol, Self

from opdoc.errors import OpdocError
from opdoc.languages.base import Context
from opdoc.languages.building import (
    CompileError,
    Files,
    Launch,
    broken_bindings,
    cached_build,
    library_environment,
    testee_folder,
    write_files,
)
from opdoc.languages.java.jdk import MINIMUM_VERSION, find_jdk
from opdoc.model.program import Program

_HOST = "OpdocHost"
_DIAGNOSTIC = re.compile(r"^(.+\.java):\d+: (error: .*)$", re.M)
# These JVMs live for seconds, too briefly for the optimizing compiler or a concurrent collector to pay.
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


class JavaSource(Protocol):
    """What a build needs of `Java`, which imports this module."""

    context: Context

    def project(self) -> Iterator[tuple[str, str]]: ...
    def render(self, template: str, **variables: object) -> str: ...
    def frame(self, template: str, program: Program, **variables: object) -> str: ...
    def eager_frame(self, template: str, program: Program, **variables: object) -> str: ...
    def bindings_under_test(self) -> list[Self]: ...


def build_testee(language: JavaSource, programs: Sequence[Program]) -> Launch:
    java = str(find_jdk().java)
    try:
        jars = build_bindings(language)
    except CompileError as error:
        return broken_bindings(len(programs), error)

    numbers, sources = {}, {}
    for number, program in enumerate(programs):
        for name, source in _case_classes(language, number, program):
            numbers[f"{name}.java"], sources[f"{name}.java"] = number, source
    host = {f"{_HOST}.java": language.render(f"testee/{_HOST}.jinja")}
    errors: dict[int, str] = {}
    while sources:
        try:
            jars.append(compile_jar(host | sources, jars))
            break
        except CompileError as error:
            blamed = {file: message for file, message in error.by_file.items() if file in sources}
            for file, message in (blamed or dict.fromkeys(sources, str(error))).items():
                errors[numbers[file]] = message
                del sources[file]

    # TensorFlow expects the stack of an ordinary main thread, which is eight times Java's.
    options = [*_QUICK_START, "-Xss8m", "--enable-native-access=ALL-UNNAMED"]
    command = [java, *options, "-cp", class_path(testee_folder({}), jars), _HOST]
    return Launch(command, library_environment(language.context.registry), errors)


def _case_classes(language: JavaSource, number: int, program: Program) -> Iterator[tuple[str, str]]:
    yield (name := f"Case{number}"), language.frame("testee/case.jinja", program, class_name=name)
    if program.can_run_eagerly:
        yield (name := f"EagerCase{number}"), language.eager_frame("testee/eager-case.jinja", program, class_name=name)


def build_bindings(language: JavaSource) -> list[bytes]:
    """The jars of the projects that a user gets."""
    projects = (binding.project() for binding in language.bindings_under_test())
    return [
        compile_jar({name: text for name, text in files if name.startswith("src/main/java/")}) for files in projects
    ]


def compile_jar(sources: Mapping[str, str], jars: Sequence[bytes] = ()) -> bytes:
    """Compiles against `jars`, once for each distinct input. Raises CompileError if the source is at fault."""
    libraries = {f"{number}.jar": jar for number, jar in enumerate(jars)}
    files: Files = {**sources, **libraries, "sources.txt": "\n".join(sources)}
    return cached_build("java", find_jdk().version, files, lambda root: _compile(root, list(libraries)))


def class_path(folder: Path, jars: Sequence[bytes]) -> str:
    """Writes the jars into `folder`."""
    files = {f"{number}.jar": jar for number, jar in enumerate(jars)}
    write_files(folder, files)
    return os.pathsep.join(str(folder / name) for name in files)


def _compile(root: Path, jars: Sequence[str]) -> dict[str, Path]:
    jvm = [f"-J{option}" for option in (*_QUICK_START, "-Duser.language=en")]
    options = ["--release", str(MINIMUM_VERSION), "-encoding", "UTF-8", "-proc:none", "-Xmaxerrs", "100000"]
    paths = ["-cp", os.pathsep.join(jars) or "classes", "-d", "classes", "@sources.txt"]
    command = [str(find_jdk().javac), *jvm, *options, *paths]
    done = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", errors="replace")
    if errors := _DIAGNOSTIC.findall(done.stderr):
        raise CompileError({Path(path).name: message for path, message in reversed(errors)})
    if done.returncode:
        raise OpdocError(f"javac failed: {(done.stderr + done.stdout).strip()[:600]}. Check the JDK.")
    return {file.relative_to(root / "classes").as_posix(): file for file in (root / "classes").rglob("*.class")}
