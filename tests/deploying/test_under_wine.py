"""opdoc and both runtimes on TensorFlow's Windows wheel, under Wine.

OPDOC_TEST_WINDOWS is a conda environment for win-64 with Python, opdoc's dependencies, .NET and a JDK.
"""

import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from opdoc.conformance.results import read_results
from opdoc.registry import installed_registry
from tests.deploying.support import LANGUAGES, PRODUCTS
from tests.support import REPOSITORY, opdoc, require

pytestmark = [pytest.mark.slow, pytest.mark.linux]

LIBRARY = "Lib/site-packages/tensorflow/python/_pywrap_tensorflow_common.dll"
# Those that use files, or that fare differently on Windows. All the ops would take Wine several minutes.
OPS = ["MatMul", "*Summary*", "MatchingFiles*", "ReadFile", "Save*", "Restore*", "MergeV2*", "*RecordDataset*"]
OPS += ["CacheDataset*", "CheckPinned", "EncodeJpeg", "Requant*PerChannel", "CollectiveInitializeCommunicator"]


def on_z(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def windows():
    require(shutil.which("wine"), "Wine")
    return Path(require(os.environ.get("OPDOC_TEST_WINDOWS"), "OPDOC_TEST_WINDOWS"))


@pytest.fixture(scope="module")
def wine(windows):
    """Gives a function that runs a Windows program, and returns all that it prints."""
    environment = {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(windows.with_name("wine")),
        "WINEDEBUG": "-all",
        # Microsoft's C runtime in place of Wine's, and no debugger to wait on a crash.
        "WINEDLLOVERRIDES": "mshtml=;ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b;winedbg.exe=d",
    }

    # Its services start once, and stay.
    silent = {
        "env": environment,
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    Path(environment["WINEPREFIX"]).mkdir(exist_ok=True)
    is_ours = subprocess.call(["wineserver", "--persistent"], **silent) == 0
    subprocess.check_call(["wineboot"], **silent)

    def started(*command, succeeds=True, **variables):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process, lines = subprocess.Popen(["wine", *command], env=environment | variables, **streams), []
        # Python under Wine cannot write to a file, and Wine's desktop may hold a pipe open after the program ends.
        reader = threading.Thread(target=lambda: [lines.append(line) for line in process.stdout], daemon=True)
        reader.start()
        status = process.wait(1500)
        reader.join(3)
        said = b"".join(lines).decode(errors="replace")
        assert (status == 0) == succeeds, said[-4000:]
        return said

    yield started
    if is_ours:
        subprocess.call(["wineserver", "--kill"], **silent)


@pytest.fixture(scope="module")
def windows_opdoc(windows, wine, tmp_path_factory):
    variables = {
        "WINEPATH": on_z(windows),
        "PYTHONPATH": on_z(REPOSITORY),
        "OPDOC_CACHE": on_z(tmp_path_factory.mktemp("cache")),
    }
    return lambda *arguments: wine(windows / "python.exe", "-P", "-m", "opdoc", *arguments, **variables)


@pytest.fixture
def start(windows, wine):
    """Gives a function that runs a sample, with no Python on its PATH."""

    def started(language, folder, **options):
        command = {
            "csharp": [windows / "dotnet/dotnet.exe", on_z(folder / "Sample.dll")],
            "java": [windows / "Library/lib/jvm/bin/java.exe", "-jar", on_z(folder / "sample.jar")],
        }[language]
        return wine(*command, **options)

    return started


def test_build_makes_the_site_the_bindings_and_the_results(windows_opdoc, tmp_path):
    only, out = [word for pattern in OPS for word in ("--only", pattern)], tmp_path / "my wörk"
    windows_opdoc("build", *only, "-j", "1", "-o", on_z(out))
    ops = set(installed_registry().select(OPS))
    assert {page.stem for page in out.glob("site/ops/*.html")} == {*ops, "index"}
    rows = read_results(out / "conformance.json").rows
    assert {row.op for row in rows} == ops
    assert {"MatMul", "MatchingFiles", "WriteScalarSummary", "SaveV2"} <= {row.op for row in rows if row.is_executed}
    faults = {row.op: row.reason for row in rows if row.status == "known-fault"}
    assert "SIGSEGV" in faults["CollectiveInitializeCommunicator"] and "On Windows" in faults["EncodeJpeg"]
    opdoc("bindings", *only, "-o", tmp_path / "linux")
    for file in (file for file in (tmp_path / "linux").rglob("[!.]*") if file.is_file()):
        assert (out / "bindings" / file.relative_to(tmp_path / "linux")).read_bytes() == file.read_bytes(), file


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_program_runs_on_the_library_that_opdoc_names(language, windows_opdoc, programs, start, tmp_path):
    library = windows_opdoc("library-path").splitlines()[-1]
    assert PRODUCTS[language] in start(language, programs(tmp_path), TENSORFLOW_LIBRARY=library)


@pytest.mark.parametrize("language", LANGUAGES)
def test_pythons_dlls_are_found_from_a_virtual_environment(language, windows, programs, start, tmp_path):
    library = tmp_path / "venv" / LIBRARY
    library.parent.mkdir(parents=True)
    library.symlink_to(windows / LIBRARY)
    said = start(language, programs(tmp_path / "app"), succeeds=False, TENSORFLOW_LIBRARY=on_z(library))
    assert "python3.dll" in said and "--copy-to" in said
    (tmp_path / "venv/pyvenv.cfg").write_text(f"home = {on_z(windows)}\r\nversion = 3.11\r\n")
    assert PRODUCTS[language] in start(language, tmp_path / "app", TENSORFLOW_LIBRARY=on_z(library))


def test_a_copy_beside_the_program_needs_no_variable(windows_opdoc, programs, start, tmp_path):
    windows_opdoc("library-path", "--copy-to", on_z(programs(tmp_path / "app")))
    for language in LANGUAGES:
        assert PRODUCTS[language] in start(language, tmp_path / "app")
    shutil.rmtree(tmp_path / "app")
