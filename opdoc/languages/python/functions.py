"""An op's Python function, with every name and type resolved."""

import keyword
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from opdoc.languages.python import syntax
from opdoc.model import Arg, Attr, Op
from opdoc.text import facts
from opdoc.text.identifiers import unique_names

# Modules that TensorFlow itself makes. Their functions take only keywords.
RAW_OPS, XLA_OPS, LOADED_LIBRARY = "tf.raw_ops", "gen_xla_ops", "library"
KEYWORDS = frozenset(keyword.kwlist)
_RESERVED_PARAMETERS = KEYWORDS | {"name", "_runtime"}
_RESERVED_FIELDS = KEYWORDS | {"tf", "list"}  # A field would hide these from the annotations after it.

# Where tf.raw_ops departs from the OpDef's names, other than for a keyword.
_REDUCTIONS = ("All", "Any", "EuclideanNorm", "Max", "Mean", "Min", "Prod", "Sum")
_RAW_OPS_NAMES = {
    **{(op, "reduction_indices"): "axis" for op in _REDUCTIONS},
    ("ExpandDims", "dim"): "axis",
    ("Select", "t"): "x",
    ("Select", "e"): "y",
    ("Split", "split_dim"): "axis",
    ("SplitV", "split_dim"): "axis",
    ("Squeeze", "squeeze_dims"): "axis",
    ("Where", "input"): "condition",
}
# Where it departs from their defaults.
_RAW_OPS_DEFAULTS = {("SdcaOptimizer", "adaptative"): True, ("SdcaOptimizerV2", "adaptive"): True}


@dataclass(frozen=True)
class Variable:
    """A parameter, or a field of the named tuple of outputs."""

    member: Arg | Attr
    name: str
    type: str
    default: str | None = None

    @property
    def declaration(self) -> str:
        return f"{self.name}: {self.type}" + (f" = {self.default}" if self.default else "")

    @property
    def hides_tuple_method(self) -> bool:
        return self.name in ("count", "index")


@dataclass(frozen=True)
class Function:
    op: Op
    name: str
    tuple_name: str  # Of the named tuple of outputs; empty unless there are several.
    module: str  # What an example calls the module that has it.
    libraries: tuple[Path, ...]  # What a custom op's function loads.

    @property
    def decorator_arguments(self) -> list[str]:
        """What `_runtime.op` is given, as source."""
        paths = ", ".join(syntax.string(str(path.absolute())) for path in self.libraries)
        outputs = [f"outputs={self.tuple_name}"] if self.tuple_name else []
        return [f'"{self.op.name}"', *outputs, *([f"libraries=[{paths}]"] if paths else [])]

    @property
    def call_arguments(self) -> list[str]:
        """The inputs, and then each attr's name and value, as source."""
        return [*(one.name for one in self.inputs), *(f'"{one.member.name}", {one.name}' for one in self.attrs)]

    @property
    def attrs_to_restate(self) -> dict[str, Any]:
        """What a call must pass to get the OpDef's defaults, where tf.raw_ops and this function have others."""
        return {attr.name: attr.default for attr in self.op.attrs if (self.op.name, attr.name) in _RAW_OPS_DEFAULTS}

    @cached_property
    def parameters(self) -> list[Variable]:
        members = [
            replace(member, default=_RAW_OPS_DEFAULTS[self.op.name, member.name])
            if isinstance(member, Attr) and (self.op.name, member.name) in _RAW_OPS_DEFAULTS
            else member
            for member in self.op.signature.parameters
        ]
        wanted = (_RAW_OPS_NAMES.get((self.op.name, member.name), member.name) for member in members)
        return [
            Variable(member, name, syntax.input_type(member))
            if isinstance(member, Arg)
            else Variable(member, name, syntax.attr_type(member), syntax.default(member))
            for member, name in zip(members, unique_names(wanted, _RESERVED_PARAMETERS), strict=True)
        ]

    @property
    def inputs(self) -> list[Variable]:
        return self.parameters[: len(self.op.inputs)]

    @property
    def attrs(self) -> list[Variable]:
        return self.parameters[len(self.op.inputs) :]

    @cached_property
    def outputs(self) -> list[Variable]:
        names = unique_names((arg.name.lstrip("_") for arg in self.op.outputs), _RESERVED_FIELDS)
        return [Variable(arg, name, syntax.output_type(arg)) for arg, name in zip(self.op.outputs, names, strict=True)]

    @property
    def returns(self) -> str:
        return self.tuple_name or (self.outputs[0].type if self.outputs else "tf.Operation | None")

    @property
    def declarations(self) -> list[str]:
        return [*(parameter.declaration for parameter in self.parameters), "name: str | None = None"]

    @property
    def fits_one_line(self) -> bool:
        return len(f"def {self.name}({', '.join(self.declarations)}) -> {self.returns}:") <= 88

    @property
    def removal_notice(self) -> str:
        """The notice as a string literal; empty unless the op is deprecated."""
        return syntax.string(facts.removal_notice(self.op)) if self.op.deprecation else ""

    @property
    def docstring(self) -> str:
        """`documentation` as source."""
        return syntax.docstring(self.documentation)

    @property
    def documentation(self) -> str:
        """In the Google style that TensorFlow's own docstrings have."""
        op = self.op
        arguments = [*map(self._entry, self.parameters), "    name: A name for the operation."]
        returned = list(map(self._entry, self.outputs)) or ["    The operation in a graph; None when run eagerly."]
        sections = (
            facts.tooltip(op) or f"The `{op.name}` op.",
            facts.removal_notice(op),
            op.description,
            "\n".join(["Args:", *arguments]),
            "\n".join(["Returns:", *returned]),
        )
        return "\n\n".join(filter(None, sections))

    def _entry(self, variable: Variable) -> str:
        return f"    {variable.name}: " + facts.documentation(self.op, variable.member).replace("\n", "\n        ")
