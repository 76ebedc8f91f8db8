"""Loading custom-op libraries, good and bad."""

import shutil
import subprocess

import pytest

from opdoc.errors import OpdocError
from opdoc.model import DType
from opdoc.registry import Source, load_registry, probing
from opdoc.registry.kernels import installed_kernels, kernels_for
from opdoc.registry.symbols import foreign_need
from tests.support import DATA, opdoc, require

pytestmark = pytest.mark.slow


def test_only_the_librarys_ops_are_listed(custom_op_library):
    listed = opdoc("list", "--library", custom_op_library.name, cwd=custom_op_library.parent).stdout
    assert listed.split() == ["AddScaled", "Demo>RepeatText", "SplitSigns"]


def test_ops_come_with_their_prose_library_and_kernels(custom_op_library):
    registry = load_registry(Source(libraries=(custom_op_library.parent, custom_op_library)))
    assert registry.libraries == (custom_op_library,) == (registry.origins["SplitSigns"],)
    assert registry["AddScaled"].attrs_by_name["scale"].description == "The factor for `y`."
    assert kernels_for(registry).supports("AddScaled", "cpu", {"T": DType.int32})
    assert not kernels_for(registry).supports("AddScaled", "cpu", {"T": DType.float64})
    assert not installed_kernels().supports("AddScaled", "cpu")


def test_a_library_can_be_compared_with_its_snapshot(custom_op_library):
    assert "the same 3 ops" in opdoc("diff", DATA / "snapshot-format-1.pbtxt", custom_op_library).stdout


@pytest.fixture
def compiled(tmp_path):
    def compiled(on_load, declarations=""):
        headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        source = f"{headers}{declarations}\n__attribute__((constructor)) static void start(void) {{ {on_load}; }}"
        library = tmp_path / "ma bibliothèque.so"
        command = [require(shutil.which("gcc"), "gcc"), "-shared", "-fPIC", "-xc", "-", "-o", library]
        subprocess.run(command, input=source.encode(), check=True)
        return library

    return compiled


BAD_LIBRARIES = {
    "segfault": ("*(volatile int*)0 = 1", "", "it crashed while loading (Segmentation fault)"),
    "abort": ('fputs("no licence", stderr); abort()', "", "it crashed while loading (Aborted): no licence"),
    "exit": ("exit(0)", "", "it ended the process while loading (exit status 0)"),
    "no ops": ('puts("hello"); fflush(stdout)', "", "no public op is registered"),
    "other TensorFlow": ("_ZN10tensorflow3OldEv()", "void _ZN10tensorflow3OldEv(void);", "it seems built for another"),
    "not linked": (
        "_ZN7testing4Test5SetUpEv()",
        "void _ZN7testing4Test5SetUpEv(void);",
        "it needs testing::Test::SetUp,",
    ),
}


@pytest.mark.parametrize("fault", BAD_LIBRARIES)
def test_a_bad_library_is_named(compiled, fault):
    on_load, declarations, message = BAD_LIBRARIES[fault]
    library = compiled(on_load, declarations)
    assert f"{library}: {message}" in opdoc("list", "--library", library, status=2).stderr


@pytest.mark.parametrize("fault", ["segfault", "not linked"])
def test_a_bad_library_in_a_folder_is_named_and_left_out(compiled, custom_op_library, tmp_path, fault):
    on_load, declarations, message = BAD_LIBRARIES[fault]
    library = compiled(on_load, declarations)
    assert message in opdoc("list", "--library", tmp_path, status=2).stderr
    shutil.copy(custom_op_library, tmp_path / "z.so")
    done = opdoc("list", "--library", tmp_path)
    assert (len(done.stdout.split()), f"left out {library}: {message}" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("/lib/libstdc++.so.6: version `GLIBCXX_3.4.99' not found (required by x.so)", "C++ runtime lacks"),
        ("libtensorflow_io.so: cannot open shared object file", "it needs libtensorflow_io.so"),
        ("undefined symbol: PyList_New", "a Python extension"),
        ("undefined symbol: deflate", "it needs deflate,"),
        ("undefined symbol: _ZNK4absl12lts_202308026Status8ToStringEv", None),
        ("undefined symbol: _ZTIN10tensorflow8OpKernelE", None),
        ("libtensorflow_framework.so.1: cannot open shared object file", None),
    ],
)
def test_what_tensorflow_never_had_is_not_blamed_on_it(cause, words):
    assert words in foreign_need(cause) if words else not foreign_need(cause)


def test_a_missing_file_or_one_of_another_kind_is_named(tmp_path, custom_op_library):
    assert "absent.so: No such file" in opdoc("list", "--library", tmp_path / "absent.so", status=2).stderr
    done = opdoc("list", "--library", custom_op_library, "--library", DATA / "graph.pbtxt", status=2)
    assert "graph.pbtxt: TensorFlow cannot load it as an op library (invalid ELF header)" in done.stderr


def test_two_copies_of_a_library_are_refused(tmp_path, custom_op_library):
    twin = shutil.copy(custom_op_library, tmp_path / "twin.so")
    done = opdoc("list", "--library", custom_op_library, "--library", twin, status=2)
    assert "twin.so: it adds no op, and repeats a kernel of AddScaled" in done.stderr


def test_a_library_that_hangs_is_given_up_on(compiled, monkeypatch):
    monkeypatch.setattr(probing, "TIMEOUT", 5)
    with pytest.raises(OpdocError, match="did not finish loading in 5 seconds"):
        load_registry(Source(libraries=(compiled("pause()"),)))


def test_a_rebuilt_library_is_not_served_from_the_cache(compiled, custom_op_library):
    library = compiled("")
    opdoc("list", "--library", library, status=2)
    shutil.copyfile(custom_op_library, library)
    assert "AddScaled" in opdoc("list", "--library", library).stdout
