"""Signatures and class pages, which need no JDK."""

from pathlib import Path

import pytest

from opdoc.languages.base import Context, Member
from opdoc.languages.java import Java
from opdoc.registry import Registry, installed_registry
from opdoc.registry.protos import message_class
from tests.support import opdoc

MAT_MUL = """\
public final class MatMul<T> extends PrimitiveOp implements Operand<T> {
  public static <T> MatMul<T> create(Scope scope, Operand<T> a, Operand<T> b, Options... options);
  public static Options transposeA(Boolean transposeA);
  public static Options transposeB(Boolean transposeB);
  public static Options gradA(Boolean gradA);
  public static Options gradB(Boolean gradB);
  public Output<T> product();
}"""
CLAMP = """
op {
  name: "Clamp"
  input_arg { name: "all_values" type_attr: "Tin" number_attr: "N" description: "What is\\nclamped." }
  output_arg { name: "clamped" type_attr: "out_type" }
  attr { name: "N" type: "int" has_minimum: true minimum: 1 }
  attr { name: "out_type" type: "type" default_value { type: DT_HALF } }
  attr { name: "Tin" type: "type" allowed_values { list { type: DT_FLOAT type: DT_INT8 } } }
  attr { name: "upper_bounds" type: "list(float)" default_value { list { } } }
  attr { name: "default" type: "int" }
}
"""
SHORT = "Scope scope, Iterable<Operand<T>> allValues, Long default_"
FACTORY = "Factory method to create a class wrapping a new Clamp operation."
CLAMP_METHODS = f"""\
Output<U>\tasOutput() Returns the only output.
Output<U>\tclamped()
static <T\xa0extends\xa0Number,\xa0U> Clamp<U>\tcreate({SHORT}, Class<U> outType, Options... options) {FACTORY}
static <T\xa0extends\xa0Number> Clamp<Half>\tcreate({SHORT}, Options... options) {FACTORY}
static Clamp.Options\tupperBounds(List<Float> upperBounds)
"""


def op(name):
    return installed_registry()[name]


def test_a_signature_is_the_outline_of_the_class(standard):
    assert standard.signature(op("MatMul")) == MAT_MUL


def test_a_page_lists_methods_by_name(tmp_path):
    (tmp_path / "ops.pbtxt").write_text(CLAMP)
    page = opdoc("show", "Clamp", "--lang", "java", "--page", "--ops", tmp_path / "ops.pbtxt").stdout
    assert page.startswith("Clamp\n\npublic final class Clamp\n\nNested Classes\n\nclass\n\nClamp.Options\n")
    assert f"Public Methods\n\n{CLAMP_METHODS}\nInherited Methods" in page
    assert "scope\tcurrent scope\nallValues\tWhat is clamped.\noptions\tcarries optional attributes values\n" in page


@pytest.mark.parametrize(
    ("name", "member", "expected"),
    [
        ("ConcatV2", "values", Member("values", "Iterable<Operand<T>>")),
        ("IdentityN", "input", Member("input", "Iterable<Operand<?>>")),
        ("ReadVariableOp", "resource", Member("resource", "Operand<?>")),
        ("EncodeJpeg", "image", Member("image", "Operand<UInt8>")),
        ("Cast", "DstT", Member("DstT", "Class<U>")),
        ("Case", "branches", Member("branches", "List<GraphFunction>")),
        ("Const", "value", Member("value", "Tensor<?>")),
    ],
)
def test_parameter_types(standard, name, member, expected):
    assert standard.parameters(op(name))[member] == expected


def test_a_list_output_has_a_list_accessor(standard):
    assert standard.outputs(op("Split")) == {"output": Member("output()", "List<Output<T>>")}


def test_only_real_numbers_extend_number(standard):
    bounded = {name for name in ("Floor", "Relu", "Sqrt", "Identity") if "Number" in standard.signature(op(name))}
    assert bounded == {"Floor"}  # The others allow a quantized type, a complex type, and any type.


def test_names_do_not_depend_on_the_selection():
    selected = Java(Context(installed_registry().select(["TPUReplicateMetadata"])))
    methods = selected.api.methods(selected.api.op_class(op("TPUReplicateMetadata")))
    assert list(map(str, methods)) == ["tpu.tpuReplicateMetadata", "tpuReplicateMetadata", "tPUReplicateMetadata"]


@pytest.mark.parametrize(
    ("name", "class_name", "methods"),
    [
        ("MatMul", "linalg.MatMul", "linalg.matMul matMul"),
        ("MatrixInverse", "linalg.Inv", "linalg.inv matrixInverse"),
        ("Inv", "core.Inv", "math.inv inv"),
        ("VariableV2", "core.Variable", "variable variableV2"),
        ("Variable", "core.VariableV1", "variableV1"),
        ("MaxPoolV2", "nn.MaxPool", "nn.maxPool maxPoolV2"),
        ("MaxPool", "core.MaxPool", "nn.maxPoolV1 maxPool"),
        ("RangeDataset", "data.RangeDataset", "data.rangeDataset rangeDataset"),
        ("MapDataset", "core.MapDataset", "data.mapDataset mapDataset"),
        ("Save", "core.Save", "train.saveV1 save"),
        ("Assert", "core.AssertThat", "assertThat assert_"),
    ],
)
def test_the_originals_names_come_first(standard, name, class_name, methods):
    op_class = standard.api.op_class(op(name))
    assert op_class.full_name == f"org.tensorflow.op.{class_name}"
    assert list(map(str, standard.api.methods(op_class))) == methods.split()


def test_a_custom_library_takes_no_name_of_the_standard_bindings():
    library = Path("libimage_ops.so")
    op_list = message_class("OpList")(op=[{"name": "ReduceAll"}])
    registry = Registry(op_list, libraries=[library], libraries_name=library.name, origins={"ReduceAll": library})
    api = Java(Context(registry)).api
    assert (api.facade, api.op_class(registry["ReduceAll"]).name) == ("CustomImageOps", "ReduceAll_")
    assert list(map(str, api.methods(api.op_class(op("Variable"))))) == ["variableV1"]


@pytest.mark.parametrize("package", ["com.class", "../x", "java.tf", "com..acme", "com.1st"])
def test_a_bad_package_is_refused(package, tmp_path):
    done = opdoc("bindings", "--lang", "java", "--package", package, "-o", tmp_path, status=2)
    assert "not a Java package" in done.stderr
