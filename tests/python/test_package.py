"""The standalone package that `opdoc bindings --lang python` writes."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from opdoc.languages.base import Context
from opdoc.languages.python import Python
from opdoc.registry import Source, installed_registry, load_registry
from tests.awkward_ops import awkward_op_list
from tests.support import AWKWARD, REPOSITORY, blocks, opdoc, run

pytestmark = pytest.mark.slow


def python(*arguments, folder, status=0, env=None):
    environment = {"PYTHONPATH": str(folder)} | (env or {})
    return run(sys.executable, *arguments, cwd=folder, env=environment, status=status).stdout


def package(folder, *options):
    opdoc("bindings", "--lang", "python", "-o", folder, *options)
    return folder / "python"


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The written awkward ops, and made-up ones."""
    folder = tmp_path_factory.mktemp("awkward")
    written = load_registry(Source(ops=str(AWKWARD)))
    made_up = re.sub(rf'"({"|".join(written)})"', r'"\g<1>Too"', awkward_op_list(seed=1, count=150))
    (folder / "ops.pbtxt").write_text(AWKWARD.read_text(encoding="utf-8") + made_up, encoding="utf-8")
    return package(folder, "--ops", folder / "ops.pbtxt")


def test_awkward_ops_can_be_called(awkward):
    called = python(Path(__file__).with_name("call_awkward_ops.py"), "../ops.pbtxt", folder=awkward)
    assert int(called) > 110


def test_awkward_ops_pass_mypy(awkward):
    python("-m", "mypy", "--strict", "--disable-error-code=import-untyped", "opdoc_ops", folder=awkward)


def test_the_whole_package_needs_no_opdoc_and_its_readme_runs(tmp_path):
    folder = package(tmp_path)
    (example,) = blocks(folder / "README.md", "python")
    program = f"import sys; sys.modules['opdoc'] = None\n{example}print(len(ops.__all__))"
    printed = python("-c", program, folder=folder).splitlines()
    assert "[[11.]]" in printed[0]
    assert int(printed[1]) > len(installed_registry())
    python("-m", "hatchling", "build", "-t", "wheel", folder=folder)
    assert "opdoc_ops/py.typed" in zipfile.ZipFile(next(folder.glob("dist/*.whl"))).namelist()


_OTHER_VERSION = """
op { name: "FromTheFuture" }
op { name: "Neg" input_arg { name: "x" type_attr: "T" } output_arg { name: "y" type_attr: "T" }
     attr { name: "T" type: "type" } attr { name: "twice" type: "bool" default_value { b: false } } }
op { name: "LeakyRelu" input_arg { name: "features" type_attr: "T" } output_arg { name: "y" type_attr: "T" }
     attr { name: "T" type: "type" } }
"""
_CALL_OTHER_VERSION = """
import opdoc_ops as ops, pytest, tensorflow as tf

for run in (lambda work: work(), lambda work: tf.function(work)()):
    assert run(lambda: ops.Neg(tf.constant(1))) == run(lambda: ops.Neg(1, twice=False)) == -1
    with pytest.raises(TypeError, match="Neg: argument 'twice': TensorFlow .* has no such attr"):
        run(lambda: ops.Neg(tf.constant(1), twice=True))
    assert run(lambda: ops.LeakyRelu(tf.constant(-5.0))) == run(lambda: ops.LeakyRelu(-5.0)) == -1
with tf.GradientTape() as tape:
    y = ops.LeakyRelu(x := tf.Variable(-1.0))
assert tape.gradient(y, x) == tf.constant(0.2)
with pytest.raises(tf.errors.NotFoundError, match="has no op FromTheFuture"):
    ops.FromTheFuture()
"""


def test_a_package_for_another_version_never_drops_an_attr_silently(tmp_path):
    (tmp_path / "ops.pbtxt").write_text(_OTHER_VERSION)
    (tmp_path / "call.py").write_text(_CALL_OTHER_VERSION)
    python(tmp_path / "call.py", folder=package(tmp_path, "--ops", tmp_path / "ops.pbtxt"))


_CALL_CUSTOM_OPS = """
import os, sys, demo_ops, pytest, tensorflow as tf
from opdoc import ops

with pytest.raises(tf.errors.NotFoundError, match="AddScaled is defined in libdemo_ops.so, which is not loaded"):
    demo_ops.AddScaled([1.0], [2.0])
os.environ["TENSORFLOW_OP_LIBRARY_PATH"] = sys.argv[1]
assert demo_ops.AddScaled([1.0], [2.0]) == [5.0]
assert tf.function(lambda: ops.Neg(demo_ops.SplitSigns([3, -1]).negative))() == [1]
assert demo_ops.Demo_RepeatText("ab", times=2) == "abab"
"""


def test_a_custom_op_package_loads_its_library_or_names_it(tmp_path, custom_op_library):
    library = Path(shutil.copy(custom_op_library, tmp_path))
    folder = package(tmp_path / "out", "--library", library)
    python("-c", "import demo_ops; assert demo_ops.AddScaled(1, 2, 3.0) == 7", folder=folder)
    library.unlink()
    python("-c", _CALL_CUSTOM_OPS, custom_op_library.parent, folder=folder)


def test_a_library_of_kernels_is_loaded_too(tmp_path, custom_op_library, kernel_library):
    folder = package(tmp_path, "--library", custom_op_library, "--library", kernel_library)
    printed = python("-c", "import custom_ops; assert custom_ops.AddScaled(1, 2) == 5", folder=folder)
    assert printed == "kernels\tloaded\n"


def test_generating_twice_gives_the_same_bytes(tmp_path):
    for seed in "12":
        opdoc("bindings", "--lang", "python", "--ops", AWKWARD, "-o", tmp_path / seed, env={"PYTHONHASHSEED": seed})
    first, second = ([file.read_bytes() for file in sorted((tmp_path / seed).rglob("*.py"))] for seed in "12")
    assert first and first == second


_TYPED_PROGRAM = """\
from opdoc import ops

ops.Conv2D([1.0], [1.0], [1, 1, 1, 1], "SAME")
ops.Conv2D([1.0], [1.0], [1, 1, 1, 1], "SIDEWAYS")
ops.Split(0, [1, 2])
ops.Unique([1]).indices
ops.BatchMatrixInverse([1.0])
ops.NoSuchOp()
"""


def test_mypy_sees_the_ops_in_the_wheel(tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, folder=REPOSITORY)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "program.py").write_text(_TYPED_PROGRAM)
    options = ["--strict", "--enable-error-code=deprecated", "program.py"]
    report = python("-m", "mypy", *options, folder=tmp_path, status=1, env={"PYTHONPATH": str(tmp_path / "site")})
    assert re.findall(r"(?m)^(\S+): error: .*\[([\w-]+)\]$", report) == [
        ("program.py:4", "arg-type"),
        ("program.py:5", "call-arg"),
        ("program.py:6", "attr-defined"),
        ("program.py:7", "deprecated"),
        ("program.py:8", "attr-defined"),
    ]


def test_the_manuals_examples_print_what_they_say(tmp_path):
    page = (REPOSITORY / "docs/python.md").read_text(encoding="utf-8")
    source = "\n".join(blocks("python.md", "python"))
    promised = re.findall(r"print\(.*  # (.*)", source)
    (tmp_path / "manual.py").write_text(source)
    assert promised
    assert python("manual.py", folder=tmp_path).splitlines() == promised
    shown = re.search(r"--lang python\n(def .*?)\n```", page, re.S)
    assert shown[1] == Python(Context(installed_registry())).signature(installed_registry()["TopKV2"])
