"""Specs that each disagree with a sound op on one kind of input, as they would with a kernel that had such a fault."""

import numpy as np

from opdoc.cases.kit import Accuracy, Dims, Partial, Refused, Tensor, axis, spec


def neg(name, reference, **options):
    domain = {"x": Tensor()} | options.pop("domain", {})
    spec("Neg", name=name, domain=domain, reference=reference, **{"dtypes": ["float32"], **options})


def refusing_nan(x):
    if np.isnan(x).any():
        raise Refused
    return -x


def off_at(position):
    return lambda x: -x + (np.arange(x.size) == position % max(x.size, 1)).reshape(x.shape) * (x.size > 1000)


neg("sound", lambda x: -x, elementwise=True, accuracy="exact", signed_zeros="reference")
neg("infinity", lambda x: np.where(x == np.inf, 0, -x), elementwise=True)
neg("two", lambda x: np.where(np.isinf(x), 0, -x), elementwise=True)
neg("listed", lambda x: np.where(x == np.inf, 0, -x), elementwise=True)
neg("zero", lambda x: 0 - x, elementwise=True, signed_zeros="reference")
neg("tiny", lambda x: np.where((abs(x) < 1e-15) & (abs(x) > 1e-30), 0, -x), elementwise=True)
neg("lowest", lambda x: np.where(x == -128, 127, -x), elementwise=True, dtypes=["int8"])
neg("empty", lambda x: -x if x.size else np.zeros(1))
neg("rank", lambda x: -x + (x.ndim > 5))
neg("tail", off_at(-1))
neg("percent", lambda x: -1.01 * x, dtypes=["float16"])
neg("loose", lambda x: -1.01 * x, domain={"x": Tensor(special="none")}, accuracy=Accuracy(at_least=0.02))
neg("undefined", lambda x: Partial(np.where(x < 0, 0, -x), undefined=x < 0))
neg("unchecked", None)
neg("refusal", refusing_nan)
neg("accepts", lambda x: -x, invalid=[{"x": Tensor("2")}])
neg("misspelt", lambda x: -x, domain={"axes": 1})
neg("mistake", lambda x: x.no_such_method())


def cumsum_but_for_one_combination(x, axis, exclusive, reverse):
    flip = (lambda values: np.flip(values, axis)) if reverse and not exclusive else lambda values: values
    return flip(np.cumsum(flip(x), axis)) - exclusive * x


spec(
    "Cumsum",
    name="combination",
    domain={"x": Tensor(special="none"), "dims": Dims(min_rank=1), "axis": lambda dims: axis(len(dims))},
    reference=cumsum_but_for_one_combination,
    accuracy="largest",
    dtypes=["float64"],
)
