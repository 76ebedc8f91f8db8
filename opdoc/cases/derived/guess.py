"""One guess at a call of an op: a choice for each of its inputs and attrs, and for the ops that supply them."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from opdoc.cases.derived.formats import Sample, mentions_format, sample_for, schemas_for
from opdoc.cases.derived.handles import any_makers, encoder_of, own_makers, type_links
from opdoc.cases.derived.values import LAYOUTS, Layout, attr_guesses, input_guesses
from opdoc.cases.derived.words import is_plural, op_words, words
from opdoc.cases.kit import Builder, NotApplicable, array
from opdoc.model import Arg, Attr, AttrKind, DType, Op
from opdoc.model.devices import BASELINE
from opdoc.model.program import Node, Output
from opdoc.registry import Registry
from opdoc.registry.kernels import Kernels

Key = tuple[str, str]  # An op, and one of its inputs or attrs. The layout of its inputs has the empty name.
Types = dict[str, DType]  # By attr.

DIGITS = string.digits + string.ascii_lowercase
_PREFERRED = (DType.float32, DType.int64, DType.int32, DType.float64, DType.string, DType.int16, DType.uint8)
_MOST_DTYPES = 8
_COMMAND = re.compile(r"(^|_)(command|cmd)($|_(name|line|str))")
_SERIALIZED = re.compile(r"(^|_)(model|flatbuffer|proto)$")
_FILE_NAME = re.compile(r"(^|_)(file_?(name|path)?|path)s?$")
_SHARING = ("container", "shared_name", "use_node_name_sharing")
LEFT_OUT = object()  # The first option for an optional attr.


@dataclass(frozen=True)
class File:
    sample: Sample
    shape: tuple[int, ...]  # Of the tensor that names it.


@dataclass(frozen=True)
class Choice:
    op: str  # The op that takes it.
    name: str
    options: Sequence[Any]
    pick: int
    is_tensor: bool

    @property
    def key(self) -> Key:
        return self.op, self.name

    @property
    def value(self) -> Any:
        return self.options[self.pick]

    @property
    def is_optional(self) -> bool:
        return self.options[0] is LEFT_OUT

    @cached_property
    def shapes(self) -> list[tuple[int, ...]]:
        return [getattr(option, "shape", ()) if self.is_tensor else () for option in self.options]


@dataclass
class Guess:
    """Writes the case. Its Nth choice takes the option that `picks[N]` says; past those, `hints`, or the first."""

    op: Op
    siblings: Registry
    kernels: Kernels
    picks: tuple[int, ...] = ()
    hints: Mapping[Key, int] = field(default_factory=dict)
    is_swept: bool = False  # `T` must be the builder's dtype.
    # To question a shape function: the inputs are placeholders, and nothing but these ranks is known of them.
    only_ranks: Mapping[Key, int] | None = None
    choices: list[Choice] = field(default_factory=list)  # Those met while the case was last written.

    def __call__(self, g: Builder) -> None:
        self.choices = []
        node = self._call(g, self.op, {})
        g.fetch(*(output for output in node.outputs if not output.dtype.is_handle))

    def dtypes(
        self, op: Op, attr: Attr, settled: Types, suits: Callable[[Types], bool] = lambda types: True
    ) -> list[DType]:
        """Those that the attr allows, and that a CPU kernel takes together with `settled` if any does."""
        is_key = "key" in words(attr.name.removeprefix("T"))
        ranked = (attr.default, *[DType.int64] * is_key, *_PREFERRED, *attr.allowed, *self._registered(op, attr))
        allowed: list[DType] = [
            dtype
            for dtype in dict.fromkeys(dtype for dtype in ranked if isinstance(dtype, DType))
            if dtype is not DType.invalid and (dtype in attr.allowed or not attr.allowed)
        ]
        runs = [dtype for dtype in allowed if self._runs(op, settled | {attr.name: dtype})] or allowed
        return [dtype for dtype in runs if suits(settled | {attr.name: dtype})] or runs

    def _registered(self, op: Op, attr: Attr) -> list[DType]:
        kernels = self.kernels.of(op.name, BASELINE.name)
        return sorted({dtype for kernel in kernels for dtype in kernel.get(attr.name, ())}, key=lambda each: each.value)

    def _runs(self, op: Op, types: Types) -> bool:
        limited = (
            op.attrs_by_name[name].allowed and dtype not in op.attrs_by_name[name].allowed
            for name, dtype in types.items()
        )
        return not any(limited) and self.kernels.supports(op.name, BASELINE.name, types)

    def _choose(self, op: Op, name: str, options: Sequence[Any], *, is_tensor: bool = False) -> Any:
        options, position = options[: len(DIGITS)], len(self.choices)
        pick = self.picks[position] if position < len(self.picks) else self.hints.get((op.name, name), 0)
        self.choices.append(Choice(op.name, name, options, pick % len(options), is_tensor))
        return self.choices[-1].value

    def _call(self, g: Builder, op: Op, types: Types, suits: Callable[[Types], bool] = lambda types: True) -> Node:
        """`types` are the type attrs that are settled already, and `suits` says whether the caller can use others."""
        layout = self._choose(op, "", LAYOUTS)
        if op is self.op and (swept := swept_attr(op)):
            # Even a sweep chooses it, so that its other picks are in the same places.
            options = [g.type] if self.is_swept else self.dtypes(op, swept, {})[:_MOST_DTYPES]
            types[swept.name] = self._choose(op, swept.name, options)
        # Handles come next, since what they hold settles dtypes.
        given = {
            arg.name: self._handle(g, op, arg, arg.dtype, types)
            for arg in op.inputs
            if arg.dtype and arg.dtype.is_handle
        }
        values: dict[str, Any] = {}
        for attr in _type_attrs(op):
            if attr.name not in types:
                types[attr.name] = self._choose(op, attr.name, self.dtypes(op, attr, types, suits)[:_MOST_DTYPES])
            values[attr.name] = [types[attr.name]] * max(attr.minimum or 0, 1) if attr.is_list else types[attr.name]
        for attr in op.signature.inferred:
            if attr.kind is AttrKind.INT:
                lengths = dict.fromkeys(max(length, attr.minimum or 0) for length in (1, 2, 0))
                values[attr.name] = self._choose(op, attr.name, list(lengths))
        inputs = []
        for arg in op.inputs:
            dtypes = values[arg.type_list_attr] if arg.type_list_attr else [arg.dtype or values[arg.type_attr]]
            tensor = given[arg.name] if arg.name in given else self._input(g, op, arg, dtypes[0], layout)
            inputs.append([tensor] * values.get(arg.number_attr, len(dtypes)) if arg.is_list else tensor)
        # By position, since a parameter may have a name that `call` keeps for itself.
        required = [self._required(op, attr, values) for attr in op.signature.required]
        written = [node for node in g.nodes.values() if node.op.name == "WriteFile"]
        g.call(op.name, *inputs, *required, after=written, **self._optional(op, values))
        return next(reversed(g.nodes.values()))

    def _required(self, op: Op, attr: Attr, values: Mapping[str, Any]) -> Any:
        if attr.kind is AttrKind.FUNC:
            raise NotApplicable(f"no case yet, and the function {attr.name} cannot be guessed")
        if attr.name in values:
            return values[attr.name]
        schemas = schemas_for(op.name, attr.name) if attr.type == "string" else []
        return self._choose(op, attr.name, [*schemas, *attr_guesses(attr)])

    def _optional(self, op: Op, values: Mapping[str, Any]) -> dict[str, Any]:
        passed = {}
        for attr in op.signature.optional:
            if attr.name in values:
                passed[attr.name] = LEFT_OUT if values[attr.name] is attr.default else values[attr.name]
            elif attr.kind not in (AttrKind.FUNC, AttrKind.TYPE) and attr.name not in (*_SHARING, "after"):
                passed[attr.name] = self._choose(op, attr.name, [LEFT_OUT, *attr_guesses(attr)])
        return {name: value for name, value in passed.items() if value is not LEFT_OUT}

    def _input(self, g: Builder, op: Op, arg: Arg, dtype: DType, layout: Layout) -> Any:
        if dtype.is_handle:
            return self._handle(g, op, arg, dtype, {})
        if dtype in (DType.uint8, DType.string) and _SERIALIZED.search(arg.name):
            raise NotApplicable(f"no case yet, and {arg.name} is in a format that cannot be guessed")
        plain = input_guesses(arg, dtype, layout)
        value = self._choose(
            op, arg.name, self._texts(op, arg, plain) if dtype is DType.string else plain, is_tensor=True
        )
        if isinstance(value, Op):
            value = self._call(g, value, {}).outputs[0]
        elif isinstance(value, File):
            g.WriteFile(value.sample.file_name, array(value.sample.content, dtype))
            value = array(np.full(value.shape, value.sample.file_name), dtype)
        if arg.is_ref:
            return g.Assign(g.VariableV2(getattr(value, "shape", ()), dtype), value)
        if self.only_ranks is not None and op is self.op:
            rank = self.only_ranks.get((op.name, arg.name))
            return g.placeholder(dtype, None if rank is None else [None] * rank, arg.name)
        return value

    def _texts(self, op: Op, arg: Arg, plain: Sequence[Any]) -> list[Any]:
        """A string may also be a file's name or its content, which is likeliest for the first that an op takes."""
        sample = sample_for(op.name)
        file = File(sample, (1,) if is_plural(arg.name) else ())
        if _FILE_NAME.search(arg.name.lower()):
            return [file, *plain]
        if arg is not op.inputs[0]:
            return [*(array(schema, "string") for schema in schemas_for(op.name, arg.name)), *plain, file]
        encoder = encoder_of(op, self._usable)
        contents: list[Any] = [encoder] if encoder else []
        if mentions_format(op.name):
            contents += [array(sample.content, "string"), array([sample.content], "string")]
        if {"decode", "parse"} & set(op_words(op.name)):
            return [*contents, *plain, file]
        if {"read", "readable", "reader"} & set(op_words(op.name)) and mentions_format(op.name):
            return [file, *contents, *plain]
        return [*plain, file, *contents]

    @cached_property
    def _usable(self) -> list[Op]:
        """The siblings that a guess may call."""
        return [op for op in self.siblings.values() if self._runs(op, {}) and not command_in(op)]

    def _handle(self, g: Builder, op: Op, arg: Arg, dtype: DType, types: Types) -> Output:
        """Adds to `types` those that the handle settles."""
        makers: list[Op | str] = [*own_makers(op, arg, dtype, self._usable)]
        if not makers and dtype is DType.resource:
            makers = ["table"] if "table" in arg.name else ["variable", "table"]
        if not makers or isinstance(makers[0], str):
            makers += any_makers(dtype, self._usable)[:3]
        if not makers:
            raise NotApplicable(f"no case yet, and no op of the library makes the {dtype.name} {arg.name}")
        maker = self._choose(op, arg.name, makers)
        if maker == "variable":
            held = next((attr for attr in _type_attrs(op) if attr.name in ("T", "dtype") and not attr.is_list), None)
            own = types.setdefault(held.name, self.dtypes(op, held, types)[0]) if held else DType.float32
            return g.variable(input_guesses(Arg("value"), own, (3,))[0])
        links = type_links(op, g.ops["HashTableV2"] if maker == "table" else maker)
        made = {theirs: types[ours] for ours, theirs in links.items() if ours in types}

        def linked(theirs: Types) -> Types:
            return {ours: theirs[name] for ours, name in links.items() if name in theirs}

        if maker == "table":
            handle = self._standard_table(g, made, lambda theirs: self._runs(op, types | linked(theirs)))
        else:
            node = self._call(g, maker, made, lambda theirs: self._runs(op, types | linked(theirs)))
            handle = next(output for output in node.outputs if output.dtype is dtype)
        types |= linked(made)
        return handle

    def _standard_table(self, g: Builder, made: Types, suits: Callable[[Types], bool]) -> Output:
        """A vocabulary, unless the op's kernels want other dtypes. Fills in `made`."""
        pairs = [{"key_dtype": DType.string, "value_dtype": DType.int64}]
        pairs += [{"key_dtype": key, "value_dtype": value} for key in _PREFERRED for value in _PREFERRED]
        usable = (pair for pair in pairs if pair | made == pair and self._runs(g.ops["HashTableV2"], pair))
        made |= next((pair for pair in usable if suits(pair)), pairs[0])
        key, value = made["key_dtype"], made["value_dtype"]
        table: Output = g.HashTableV2(key, value, shared_name=f"table_{len(g.nodes)}")
        entries = (["Hello", "a", "tree"] if dtype is DType.string else [0, 1, 2] for dtype in (key, value))
        g.LookupTableImportV2(table, *map(array, entries, (key, value)))
        return table


def swept_attr(op: Op) -> Attr | None:
    """The one that `--dtypes` varies."""
    return next((attr for attr in op.attrs if (attr.name, attr.type) == ("T", "type")), None)


def _type_attrs(op: Op) -> list[Attr]:
    """All but the lists that may be left out."""
    return [
        attr for attr in op.attrs if attr.kind is AttrKind.TYPE and not (attr.is_list and attr in op.signature.optional)
    ]


def command_in(op: Op) -> str:
    """The name of a string that the op might hand to a shell."""
    texts = [arg.name for arg in op.inputs if arg.dtype is DType.string]
    texts += [attr.name for attr in op.attrs if attr.kind is AttrKind.STRING]
    return next((name for name in texts if _COMMAND.search(name.lower())), "")
