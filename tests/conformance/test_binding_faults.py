"""The faults that can be written as a `Program`, ruled out in every compiled language on the real TensorFlow."""

from dataclasses import replace

import pytest
from google.protobuf import text_format

from opdoc.cases.kit import Builder
from opdoc.conformance.runner import RUNNABLE_LANGUAGES
from opdoc.conformance.testees import Request
from opdoc.model import DType
from opdoc.registry import installed_registry
from opdoc.registry.protos import message_class
from tests.binding_faults import BUILT, PLACEHOLDERS, RUN, Refused, arguments_of, raw_ops_node
from tests.conformance.support import compiled_testee

pytestmark = pytest.mark.slow


def program(name, write, is_run):
    g = Builder(installed_registry(), "", name, DType.float32)
    returned = write(g)
    g.fetch(returned if is_run else ())
    return replace(g.program(name, tuple(g.fetched)), is_run=is_run)


def call_of(op):
    def write(g):
        g.call(op, **arguments_of(op, {name: g.placeholder(dtype, name=name) for name, dtype in PLACEHOLDERS.items()}))

    return write


def two_unnamed_nodes(g):
    for _ in range(2):
        g.Placeholder(dtype="float32")


@pytest.fixture(scope="module", params=[name for name in RUNNABLE_LANGUAGES if name != "python"])
def replies(request):
    programs = [program(kind, write, is_run=True) for kind, (write, _) in RUN.items()]
    programs += [program(op, call_of(op), is_run=False) for op in BUILT]
    programs.append(program("default names", two_unnamed_nodes, is_run=False))
    with compiled_testee(request.param, programs) as testee:
        return {each.name: testee.ask(Request(each)) for each in programs}


def nodes(reply):
    assert getattr(reply, "graph", None), reply
    return message_class("GraphDef").FromString(reply.graph).node


@pytest.mark.parametrize("kind", RUN)
def test_a_program_gives_the_right_result(replies, kind):
    reply, (_, right) = replies[kind], RUN[kind]
    if isinstance(right, Refused):
        assert reply.error.code == right.code and right.message in reply.error.message
    else:
        assert [output.tolist() for output in getattr(reply, "outputs", ())] == right, reply


@pytest.mark.parametrize("op", BUILT)
def test_a_node_equals_pythons(replies, op):
    (node,) = (node for node in nodes(replies[op]) if node.op == op)
    assert node == raw_ops_node(op)
    for attr, text in BUILT[op].defaults.items():
        assert node.attr[attr] == text_format.Parse(text, message_class("AttrValue")())


def test_default_names_do_not_collide(replies):
    assert [node.name for node in nodes(replies["default names"])] == ["Placeholder", "Placeholder_1"]
