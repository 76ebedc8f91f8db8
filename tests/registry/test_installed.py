"""The registry of the installed TensorFlow: complete, true to its OpDefs, and the same however it was reached."""

import json
import os
import subprocess
import sys

import pytest

from opdoc.model import Arg, DType, FunctionName, Shape, TensorValue
from opdoc.registry import installed_registry
from opdoc.registry.installed import TensorFlow, installed_tensorflow
from opdoc.registry.kernels import Kernels, installed_kernels
from opdoc.registry.native_files import LIBRARY_NAMES
from opdoc.registry.protos import message_class
from tests.support import opdoc


def test_every_op_is_read_without_importing_tensorflow(tmp_path):
    script = (
        "import json, sys; from opdoc.registry import installed_registry;"
        "print(json.dumps([[op.name for op in installed_registry().values()], 'tensorflow' in sys.modules]))"
    )
    cold = os.environ | {"OPDOC_CACHE": str(tmp_path)}
    names, imported = json.loads(subprocess.check_output([sys.executable, "-c", script], env=cold))
    assert len(names) == 1626
    assert not imported
    assert {"MatMul", "XlaDot", "TPUReplicateMetadata"} <= set(names)
    assert not {"A", "None", "_Arg"} & set(names)


@pytest.mark.slow
def test_every_op_says_what_tensorflows_own_op_def_does():
    from tensorflow.python.framework import op_def_registry

    for op in installed_registry().values():
        theirs = op_def_registry.get(op.name)
        assert (op.is_stateful, op.deprecation is not None) == (theirs.is_stateful, theirs.HasField("deprecation"))
        if op.deprecation:
            assert op.deprecation.version == theirs.deprecation.version
            is_misprint = op.name in ("TensorArrayConcat", "TensorArrayScatter")
            assert (op.deprecation.explanation == theirs.deprecation.explanation) != is_misprint
        for args, their_args in ((op.inputs, theirs.input_arg), (op.outputs, theirs.output_arg)):
            assert list(map(_arg_fields, args)) == list(map(_arg_fields, their_args)), op.name
        for attr, their_attr in zip(op.attrs, theirs.attr, strict=True):
            assert (attr.name, attr.type) == (their_attr.name, their_attr.type)
            assert attr.minimum == (their_attr.minimum if their_attr.has_minimum else None)
            allowed = their_attr.allowed_values.list
            assert {getattr(item, "value", item) for item in attr.allowed} == {*allowed.type, *allowed.s}
            assert attr.is_optional == their_attr.HasField("default_value")
            if attr.is_optional:
                _assert_same_value(attr, their_attr.default_value)


def _arg_fields(arg):
    dtype = (arg.dtype.value if arg.dtype else 0) if isinstance(arg, Arg) else arg.type
    return arg.name, dtype, arg.type_attr, arg.type_list_attr, arg.number_attr, arg.is_ref


def _assert_same_value(attr, theirs):
    import tensorflow as tf
    from tensorflow.python.framework import op_def_library

    def native(value):
        match value:
            case tuple():
                return list(map(native, value))
            case DType():
                return value.value
            case Shape():
                return tf.TensorShape(value.dims and [None if size < 0 else size for size in value.dims])
        return value

    if isinstance(attr.default, TensorValue):
        array = tf.make_ndarray(theirs.tensor)
        assert (attr.default.shape, list(attr.default.elements)) == (array.shape, array.ravel().tolist())
    elif isinstance(attr.default, FunctionName):
        assert attr.default.name == theirs.func.name
    elif attr.default is DType.invalid:
        assert theirs.type == 0
    else:
        assert op_def_library.value_to_attr_value(native(attr.default), attr.type, attr.name) == theirs, attr.name


def test_prose_is_attached_to_ops_and_their_members():
    registry = installed_registry()
    assert sum(bool(op.summary) for op in registry.values()) > 1300
    assert "transposed" in registry["MatMul"].attrs_by_name["transpose_a"].description
    assert "dimension" in registry["ConcatV2"].inputs[1].description
    assert "LHS" in registry["XlaBroadcastHelper"].outputs[0].description
    for outside_raw_ops in ("XlaDot", "XlaSort", "TPUReplicateMetadata"):
        assert registry[outside_raw_ops].summary


def test_placeholders_and_the_generators_own_sentences_are_not_prose():
    for op in installed_registry().values():
        members = [member.description for member in (*op.inputs, *op.outputs, *op.attrs)]
        assert not any("TODO: add doc" in text for text in (op.summary, op.description, *members)), op.name
        assert not any("Must be one of the following types" in text[:40] for text in members), op.name
    assert installed_registry().op_def("BatchFFT").summary == ""


def test_kernels_differ_by_device_and_dtype():
    kernels = installed_kernels()
    assert kernels.supports("Cumsum", "cpu", {"T": DType.int8})
    assert not kernels.supports("Cumsum", "xla", {"T": DType.int8})
    assert kernels.supports("Cumsum", "xla", {"T": DType.int32})
    assert not kernels.supports("Round", "cpu", {"T": DType.complex64})


@pytest.mark.slow
def test_a_stale_damaged_or_unwritable_cache_changes_nothing(tmp_path):
    def snapshot(cache):
        opdoc("snapshot", "-o", tmp_path / "ops.binpb", env={"OPDOC_CACHE": str(cache)})
        return (tmp_path / "ops.binpb").read_bytes()

    expected = snapshot(tmp_path / "cache")
    (entry,) = (tmp_path / "cache").glob("ops-*")
    intact = entry.read_bytes()
    entry.write_bytes(intact.replace(b"MatMul", b"MatMal"))
    assert snapshot(tmp_path / "cache") == expected
    assert entry.read_bytes() == intact
    assert snapshot(entry / "under a file") == expected


def test_the_cache_key_changes_when_the_library_is_replaced(tmp_path):
    (tmp_path / "__init__.py").touch()
    library = tmp_path / LIBRARY_NAMES[0]
    keys = set()
    for content in (b"first", b"other", b"longer"):
        library.write_bytes(content)
        os.utime(library, (len(keys), len(keys)))
        keys.add(TensorFlow(tmp_path).key())
    assert len(keys) == 3


@pytest.fixture
def unopenable(tmp_path):
    """The installed TensorFlow with no headers or metadata, behind a library that cannot be opened."""
    real, folder = installed_tensorflow().folder, tmp_path / "tensorflow"
    folder.mkdir()
    for entry in real.iterdir():
        if entry.name != "include" and not entry.name.startswith("libtensorflow_cc"):
            (folder / entry.name).symlink_to(entry)
    (folder / "libtensorflow_cc.2.dylib").write_bytes(b"for another platform")
    (folder / "libtensorflow_cc.so.2").symlink_to(real / "libtensorflow_cc.so.2")
    tensorflow = TensorFlow(folder)
    vars(tensorflow)["native_libraries"] = [folder / "libtensorflow_cc.2.dylib"]
    return tensorflow


@pytest.mark.slow
def test_importing_stands_in_where_the_library_cannot_be_opened(unopenable, custom_op_library):
    def names(serialized):
        return {op.name for op in message_class("OpList").FromString(serialized).op if not op.name.startswith("_")}

    registry = installed_registry()
    assert unopenable.library.suffix == ".dylib"
    assert names(*unopenable.ask("ops")) == set(registry)
    assert unopenable.ask("versions") == [registry.tensorflow.encode(), b"%d" % registry.graph_version]
    assert names(*unopenable.ask("ops", [custom_op_library])) == {"AddScaled", "SplitSigns", "Demo>RepeatText"}
    graphs = [message_class("GraphDef")(node=[{"name": "n", "op": op}]).SerializeToString() for op in ("NoOp", "Abs")]
    assert list(map(bool, unopenable.judge(graphs, None, ())[0])) == [False, True]
    kernels = Kernels(message_class("KernelList").FromString(*unopenable.ask("kernels")))
    for device in ("cpu", "xla"):
        supported = [{op for op in registry if found.supports(op, device)} for found in (kernels, installed_kernels())]
        # The kernels that call back into Python come with the import.
        assert supported[0] - {"EagerPyFunc", "PyFunc", "PyFuncStateless"} == supported[1]


def test_a_tensorflow_that_cannot_be_loaded_at_all_is_named(tmp_path):
    (tmp_path / "tensorflow").mkdir()
    (tmp_path / "tensorflow/__init__.py").write_text("raise ImportError('DLL load failed')")
    done = opdoc("list", status=2, env={"PYTHONPATH": str(tmp_path), "OPDOC_CACHE": str(tmp_path / "cache")})
    assert "DLL load failed. Reinstall it, or pass --ops." in done.stderr
