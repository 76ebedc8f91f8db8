"""An op, as its OpDef describes it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from opdoc.model.dtypes import DType
from opdoc.model.values import AttrValue


class AttrKind(StrEnum):
    STRING = "string"
    INT = "int"
    FLOAT = "float"
    BOOL = "bool"
    TYPE = "type"
    SHAPE = "shape"
    TENSOR = "tensor"
    FUNC = "func"


@dataclass(frozen=True)
class Attr:
    name: str
    kind: AttrKind
    is_list: bool = False
    # None if there is none; a tuple for a list. A float is the shortest decimal that gives the same float32.
    default: AttrValue | None = None
    allowed: tuple[DType | bytes, ...] = ()  # Empty if anything is allowed.
    minimum: int | None = None  # Of the value of an int, or of the length of a list.
    description: str = ""

    @property
    def is_optional(self) -> bool:
        return self.default is not None

    @property
    def type(self) -> str:
        """As an OpDef spells it: `int`, `list(shape)`."""
        return f"list({self.kind})" if self.is_list else str(self.kind)


@dataclass(frozen=True)
class Arg:
    """An input or an output. Exactly one of `dtype`, `type_attr` and `type_list_attr` is set."""

    name: str
    dtype: DType | None = None
    type_attr: str = ""
    type_list_attr: str = ""
    number_attr: str = ""
    is_ref: bool = False
    description: str = ""

    @property
    def is_list(self) -> bool:
        return bool(self.number_attr or self.type_list_attr)

    @property
    def attr_names(self) -> tuple[str, ...]:
        """The attrs that give this argument's type and length."""
        return tuple(name for name in (self.type_attr, self.type_list_attr, self.number_attr) if name)


@dataclass(frozen=True)
class Deprecation:
    version: int  # The first GraphDef version that refuses the op.
    explanation: str
    replacement: str | None  # The registered op that the explanation points to.
    is_removed: bool  # Whether the registry's TensorFlow has reached `version`.


@dataclass(frozen=True)
class Signature:
    """What a caller passes, in the order that every language shares."""

    inputs: tuple[Arg, ...]
    required: tuple[Attr, ...]
    optional: tuple[Attr, ...]
    inferred: tuple[Attr, ...]  # Determined by an input, and so not parameters.

    @property
    def parameters(self) -> tuple[Arg | Attr, ...]:
        return (*self.inputs, *self.required, *self.optional)


@dataclass(frozen=True)
class Op:
    """`summary`, `generation_note` and every `description` are Markdown, and empty where there is no prose."""

    name: str
    inputs: tuple[Arg, ...] = ()
    outputs: tuple[Arg, ...] = ()
    attrs: tuple[Attr, ...] = ()
    summary: str = ""
    description: str = ""
    deprecation: Deprecation | None = None
    is_stateful: bool = False
    has_own_summary: bool = False  # TensorFlow has no prose for the op, and `summary` is opdoc's.
    generation_note: str = ""  # Which of the op's generations TensorFlow uses today, if it has several.

    @property
    def is_removed(self) -> bool:
        return self.deprecation is not None and self.deprecation.is_removed

    @cached_property
    def attrs_by_name(self) -> dict[str, Attr]:
        return {attr.name: attr for attr in self.attrs}

    @cached_property
    def signature(self) -> Signature:
        inferred = {name for arg in self.inputs for name in arg.attr_names}
        passed = [attr for attr in self.attrs if attr.name not in inferred]
        return Signature(
            inputs=self.inputs,
            required=tuple(attr for attr in passed if not attr.is_optional),
            optional=tuple(attr for attr in passed if attr.is_optional),
            inferred=tuple(attr for attr in self.attrs if attr.name in inferred),
        )
