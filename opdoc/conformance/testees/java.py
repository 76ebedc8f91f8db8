"""The testee for Java: a host that calls one compiled class for each case."""

import atexit
import hashlib
import io
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opdoc.cache import cached
from opdoc.conformance.testees import Launch
from opdoc.conformance.testees.dotnet_sdk import CompileError, write_files
from opdoc.errors import OpdocError
from opdoc.languages.base import Language
from opdoc.languages.java import Java
from opdoc.languages.java.jdk import MINIMUM_VERSION, find_jdk
from opdoc.model.program import Program
from opdoc.registry import installed_registry

_HOST = "OpdocHost"
_DIAGNOSTIC = re.compile(r"^(.+\.java):\d+: (error: .*)$", re.M)
# These JVMs live for seconds, too briefly for the optimizing compiler or a concurrent collector to pay.
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def check_toolchain() -> None:
    find_jdk()


def prepare(language: Language, programs: Mapping[str, Program]) -> Launch:
    assert isinstance(language, Java)
    java = str(find_jdk().java)
    try:
        jars = build_bindings(language)
    except CompileError as error:
        # No case will be requested, so the command need only be harmless.
        return Launch([java], broken=dict.fromkeys(programs, f"in the bindings, {error}"))

    cases = {f"Case{number}.java": case for number, case in enumerate(programs)}
    sources = {
        file: language.frame("testee/case.jinja", programs[case], class_name=file.removesuffix(".java"))
        for file, case in cases.items()
    }
    host = {f"{_HOST}.java": language.render(f"testee/{_HOST}.jinja")}
    broken: dict[str, str] = {}
    while sources:
        try:
            jars.append(compile_jar(host | sources, jars))
            break
        except CompileError as error:
            blamed = {file: message for file, message in error.by_file.items() if file in sources}
            for file, message in (blamed or dict.fromkeys(sources, str(error))).items():
                broken[cases[file]] = message
                del sources[file]

    folder = Path(tempfile.mkdtemp(prefix="opdoc-testee-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_files(folder, {"cases.txt": "\n".join(programs)})
    libraries = os.pathsep.join(str(library.absolute().parent) for library in language.context.registry.libraries)
    # TensorFlow expects the stack of an ordinary main thread, which is eight times Java's.
    options = [*_QUICK_START, "-Xss8m", "--enable-native-access=ALL-UNNAMED", "-cp", class_path(folder, jars)]
    return Launch([java, *options, _HOST, str(folder / "cases.txt")], {"TENSORFLOW_OP_LIBRARY_PATH": libraries}, broken)


def build_bindings(language: Java) -> list[bytes]:
    """The jars of the projects that a user gets. They have every op, so that any selection can share them."""
    contexts = [replace(language.context, registry=language.context.registry.whole)]
    if language.libraries:
        contexts.append(replace(language.context, registry=installed_registry(), package=None))
    projects = (Java(context).project() for context in contexts)
    return [compile_jar({name: text for name, text in files if name.startswith("src/")}) for files in projects]


def compile_jar(sources: Mapping[str, str], jars: Sequence[bytes] = ()) -> bytes:
    """Compiles against `jars`, once for each distinct input. Raises CompileError if the source is at fault."""
    digest = hashlib.sha256(find_jdk().version.encode())
    for part in (*jars, *(f"{name}\0{text}".encode() for name, text in sources.items())):
        digest.update(hashlib.sha256(part).digest())
    return cached(f"java-{digest.hexdigest()[:24]}", lambda: _compile(sources, jars))


def class_path(folder: Path, jars: Sequence[bytes]) -> str:
    """Writes the jars into `folder`."""
    files = {f"{number}.jar": jar for number, jar in enumerate(jars)}
    write_files(folder, files)
    return os.pathsep.join(str(folder / name) for name in files)


def _compile(sources: Mapping[str, str], jars: Sequence[bytes]) -> bytes:
    with tempfile.TemporaryDirectory(prefix="opdoc-java-") as temporary:
        root = Path(temporary)
        write_files(root, {**sources, "sources.txt": "\n".join(sources)})
        jvm = [f"-J{option}" for option in (*_QUICK_START, "-Duser.language=en")]
        options = ["--release", str(MINIMUM_VERSION), "-encoding", "UTF-8", "-proc:none", "-Xmaxerrs", "100000"]
        paths = ["-cp", class_path(root, jars) or "classes", "-d", "classes", "@sources.txt"]
        command = [str(find_jdk().javac), *jvm, *options, *paths]
        done = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", errors="replace")
        if errors := _DIAGNOSTIC.findall(done.stderr):
            raise CompileError({Path(path).name: message for path, message in reversed(errors)})
        if done.returncode:
            raise OpdocError(f"javac failed: {(done.stderr + done.stdout).strip()[:600]}. Check the JDK.")
        jar = io.BytesIO()
        with zipfile.ZipFile(jar, "w") as archive:
            for file in sorted((root / "classes").rglob("*.class")):
                # An entry with no date keeps the jar the same, and so the key of what is compiled against it.
                archive.writestr(zipfile.ZipInfo(file.relative_to(root / "classes").as_posix()), file.read_bytes())
        return jar.getvalue()
