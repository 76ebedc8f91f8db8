"""The faults that only source in Java can show, ruled out on the real TensorFlow."""

import pytest

from opdoc.languages.java.testee import CompileError, compile_jar
from opdoc.registry.protos import message_class
from tests.binding_faults import printed_by, raw_ops_node

pytestmark = pytest.mark.slow

EXPECTED = printed_by("java")


@pytest.fixture(scope="module")
def seen(observe):
    return observe("Faults")


@pytest.mark.parametrize("kind", EXPECTED)
def test_fault_is_absent(seen, kind):
    assert seen[kind] == EXPECTED[kind]


def test_chained_options_give_pythons_node(seen):
    node = message_class("NodeDef").FromString(bytes.fromhex(seen["chained options"]))
    assert node == raw_ops_node("TPUReplicateMetadata")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("tf.split(tf.constant(0), tf.constant(1), 2L)", "tf.split(tf.constant(0), tf.constant(1))"),
        ("tf.addV2(tf.constant(1), tf.constant(1))", "tf.addV2(tf.constant(1), tf.constant(1f))"),
        ("tf.floor(tf.constant(1f))", 'tf.floor(tf.constant("1"))'),
    ],
)
def test_the_compiler_refuses_a_missing_attr_or_a_wrong_type(bindings, right, wrong):
    template = "class %s { Object call(org.tensorflow.op.Ops tf) { return %s; } }"
    with pytest.raises(CompileError) as refusal:
        compile_jar({"Right.java": template % ("Right", right), "Wrong.java": template % ("Wrong", wrong)}, bindings)
    assert refusal.value.by_file.keys() == {"Wrong.java"}
