"""Declaring an op's reference and the domain of its inputs, from which `--thorough` generates inputs."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from opdoc.cases.kit.accuracy import Accuracy, Scale
from opdoc.model import DType

Function = Callable[..., Any]


@dataclass(frozen=True)
class Spec:
    """Every function here is handed the entries of the domain that its parameters name."""

    op: str
    # By the name of an input or attr, by an input's position, or by a name of its own for other entries to use.
    domain: Mapping[str | int, Any]
    reference: Function | None = None
    name: str = ""  # Tells apart several specs of one op.
    accuracy: Accuracy = field(default_factory=Accuracy)
    # Each result depends only on the inputs at its own position, so one call can try every pair of special values.
    elementwise: bool = False
    # For an op whose outputs are not unique: turns `outputs` into what the reference gives, or else into truths.
    observe: Function | None = None
    claim: str = ""  # What `observe` shows, in words.
    build: Function | None = None  # Takes a Builder first, and returns the outputs, if the op needs others around it.
    is_round_trip: bool = False  # The reference only says that what went in comes out, which is a property.
    invalid: Sequence[Mapping[str | int, Any]] = ()  # Changes to the domain, each of which the op must refuse.
    sweep: Sequence[str] = ()  # The type attrs to try every dtype of, if not the op's main one.
    dtypes: Callable[[DType], bool] | Sequence[str] | None = None  # Those that the domain makes sense for.
    # Whether a zero must have the reference's sign, or at least the same sign on every device.
    signed_zeros: Literal["", "reference", "devices"] = ""
    needs: Literal["", "graph", "xla"] = ""  # As for a case.
    not_on: Mapping[str, str] = field(default_factory=dict)
    varies: Literal["", "device", "run"] = ""
    is_users: bool = False

    @property
    def id(self) -> str:
        return f"{self.op}/{self.name}"

    @property
    def evidence(self) -> str:
        if self.observe or (self.reference and self.is_round_trip):
            return "property"
        return "reference" if self.reference else ""

    def takes(self, dtype: DType) -> bool:
        if self.dtypes is None:
            return True
        return self.dtypes(dtype) if callable(self.dtypes) else dtype.name in self.dtypes


declared_specs: list[Spec] = []


def spec(
    *ops: str | Mapping[str, Function | None],
    domain: Mapping[Any, Any],
    accuracy: Accuracy | Scale = "element",
    **options: Any,
) -> None:
    """Declares a spec of each of `ops`. A table gives each op its own reference. `options` are Spec's fields."""
    if isinstance(accuracy, str):
        accuracy = Accuracy(accuracy)
    is_users = not sys._getframe(1).f_globals["__name__"].startswith("opdoc.cases.")
    shared = Spec("", domain, accuracy=accuracy, is_users=is_users, **options)
    for entry in ops:
        for op, reference in ({entry: shared.reference} if isinstance(entry, str) else entry).items():
            declared_specs.append(replace(shared, op=op, reference=reference))
