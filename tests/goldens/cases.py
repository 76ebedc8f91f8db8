"""The programs whose examples are checked in. The ops are made up, so nothing here is ever run."""

import numpy as np

from opdoc.cases.kit import case
from opdoc.model import DType


@case("Lab>Audio>Stretch")
def of_complex_numbers(g):
    g.fetch(g.op(g.array([[1 + 2j, -0.5j]], "complex128"), window='it\'s "hann"'))


@case("Reserved")
def with_keywords_for_names(g):
    fed = g.array([[1.5, np.nan], [-np.inf, 0]], "float32")
    outputs = g.op(fed, [1, 2], -(2**31), 2**40, True, type=DType.bfloat16, template=False, **{"None": -1})
    g.fetch(outputs[0], outputs.to_string)


@case("Crowded", needs="graph")
def after_another_node(g):
    first = g.op(b"\xff\x00 not text", "Größe", ["a", "b"], options=1)
    g.fetch(g.op("x", "y", "z", options=2, opName="theirs", maxLen=3, after=[first]))


@case("EveryAttr", not_run="the op is made up")
def with_a_function(g):
    body = g.function("stretch", lambda f, x: f.call("Lab>Audio>Stretch", x), x=("float64", [None, 2]))
    handles = [g.placeholder("resource", [], name) for name in ("left", "right")]
    g.op(
        g.placeholder("float32"),
        handles,
        types=[DType.int8, DType.float8_e5m2],
        body=body,
        gap=0.1,
        loose=[2, None],
        seed_value=g.array([1, 2, 3], "float16"),
        labels=["c"],
        frames=[[1], []],
    )
