"""Values sent with a request reach a program that was compiled once, bit for bit, in every language."""

from dataclasses import replace

import numpy as np
import pytest

from opdoc.cases.kit import Case
from opdoc.cases.kit.arrays import array, as_dtype, numpy_dtype
from opdoc.conformance.limits import Limits
from opdoc.conformance.protocol import Call
from opdoc.conformance.replies import encode_tensor
from opdoc.conformance.runner import RUNNABLE_LANGUAGES
from opdoc.conformance.testees import Request
from opdoc.conformance.testees.python import PythonTestee
from opdoc.languages.base import Context
from opdoc.model import DType
from opdoc.model.devices import DEVICES
from opdoc.registry import installed_registry
from tests.conformance.support import compiled_testee

DTYPES = [dtype for dtype in DType if dtype.value and not dtype.is_handle]
SHAPES = [(), (1,), (2, 3), (0,), (2, 0, 3), (2, 1, 2)]


def built(op, name, write):
    return Case(op, name, write).build(installed_registry()).program


def identity(dtype):
    program = built("Identity", dtype.name, lambda g: g.fetch(g.op(array(b"" if dtype is DType.string else 1, dtype))))
    return program.with_open_inputs(any_shape=True)


IDENTITY = {dtype: identity(dtype) for dtype in DTYPES}
CLOSED = built("Sub", "closed", lambda g: g.fetch(g.op(g.array([5, 7]), g.array([1, 2]))))
OPEN = replace(CLOSED.with_open_inputs(any_shape=True), name="open")
HALF_OPEN = replace(CLOSED, name="half_open", inputs=(CLOSED.inputs[0], OPEN.inputs[1]))


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.slow) for name in RUNNABLE_LANGUAGES])
def testee(request, tmp_path_factory):
    if request.param == "python":
        made = PythonTestee(Context(installed_registry()), tmp_path_factory.mktemp("python"), Limits(workers=1))
    else:
        made = compiled_testee(request.param, [*IDENTITY.values(), OPEN, HALF_OPEN])
    with made:
        yield made


def outputs(testee, program, **feeds):
    reply = testee.ask(Request(program, feeds=feeds))
    assert getattr(reply, "outputs", None), reply
    return reply.outputs


def assert_comes_back(testee, sent):
    (returned,) = outputs(testee, IDENTITY[as_dtype(sent.dtype)], input=sent)
    assert (as_dtype(returned.dtype), returned.shape) == (as_dtype(sent.dtype), sent.shape)
    assert returned.tolist() == sent.tolist() if sent.dtype == object else returned.tobytes() == sent.tobytes()


def noise(dtype, shape):
    """Any bits that the dtype can hold, so NaNs with payloads too."""
    random, size = np.random.default_rng(0), int(np.prod(shape))
    if dtype is DType.string:
        return array([random.bytes(length % 4) for length in range(size)], dtype).reshape(shape)
    bits = 1 if dtype is DType.bool else {"2": 2, "4": 4}.get(dtype.name.lstrip("uintfloa").partition("_")[0], 8)
    data = random.integers(2**bits, size=size * numpy_dtype(dtype).itemsize, dtype=np.uint8)
    return data.view(numpy_dtype(dtype)).reshape(shape)


def test_every_dtype_comes_back_in_every_shape(testee):
    for dtype in DTYPES:
        for shape in SHAPES:
            assert_comes_back(testee, noise(dtype, shape))


def test_awkward_values_come_back(testee):
    assert_comes_back(testee, array([b"", b" :,\n", b"\xff\0", "é😀", b""], "string"))
    for special in (0.0, -0.0, np.nan, -np.inf, 1e-45):
        assert_comes_back(testee, array(special, "float32"))
    assert_comes_back(testee, np.arange(6).reshape(2, 3).T)


@pytest.mark.parametrize("dtype", [DType.float64, DType.string], ids=lambda dtype: dtype.name)
def test_a_million_elements_come_back(testee, dtype):
    sent = np.resize(noise(dtype, (997,)), (1000, 1000))
    assert_comes_back(testee, sent)


def test_feeds_go_by_name_and_mix_with_values_in_the_source(testee):
    x, y = np.float32([[10], [20]]), np.float32([1, 3])
    assert outputs(testee, OPEN, y=y, x=x)[0].tolist() == [[9, 7], [19, 17]]
    assert outputs(testee, HALF_OPEN, y=y)[0].tolist() == [4, 4]


def test_a_refused_feed_is_an_error_and_the_testee_goes_on(testee):
    reply = testee.ask(Request(OPEN, feeds={"x": np.float32([1, 2]), "y": np.float32([1, 2, 3])}))
    assert reply.error.code == 3 and "Incompatible shapes" in reply.error.message
    assert outputs(testee, HALF_OPEN, y=array(1, "float32"))[0].tolist() == [4, 6]


@pytest.mark.slow
def test_python_takes_feeds_eagerly_and_under_xla(tmp_path):
    with PythonTestee(Context(installed_registry()), tmp_path, Limits(workers=1)) as testee:
        feeds = {"y": np.float32([1, 3])}
        assert testee.ask(Request(HALF_OPEN, feeds=feeds)).eager.outputs[0].tolist() == [4, 4]
        assert testee.ask(Request(HALF_OPEN, DEVICES["xla"], feeds)).outputs[0].tolist() == [4, 4]


@pytest.mark.parametrize("feeds", [{}, {"y": np.int32([1])}, {"x": np.float32([1]), "y": np.float32([1])}])
def test_feeds_must_fit_the_open_inputs(feeds):
    with pytest.raises(ValueError, match=r"half_open takes the feeds \[y \(float32\)\]"):
        Request(HALF_OPEN, feeds=feeds).encoded_feeds()


def test_the_line_is_as_the_protocol_shows_it():
    feeds = {"x": np.float32([1, 2]), "words": array([["a", ""]], "string"), "flag": np.array(True)}
    line = Call(12, {name: encode_tensor(values) for name, values in feeds.items()}).line()
    assert line == Call.__doc__.strip().splitlines()[-1].strip()
