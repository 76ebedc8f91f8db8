"""Example and SequenceExample messages, on generated inputs.

Each message holds the same values under several keys, which are parsed as a sparse, a dense and a ragged feature.
"""

import itertools
from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import parsed
from opdoc.cases.kit import Array, Builder, Indices, OneOf, Size, Tensor, array, spec
from opdoc.cases.parsing._messages import example, feature, sequence_example
from opdoc.cases.references.ragged import ROW_LENGTHS, Rows, left_aligned, places, ragged, rows_of, splits_of

NONE = array([], "string")
ROWS = ROW_LENGTHS | {
    "n": Size(high=150),
    "kind": OneOf("float32", "int64", "string"),
    "items": lambda kind: Tensor("total", dtype=kind),
    "default": lambda kind: Tensor("2", dtype=kind),
    "omits_empty": OneOf(True, False),
    "split_type": OneOf("int64", "int32"),
}
ONE_ROW = ROWS | {"n": 1, "k": Size(high=3000), "lengths": lambda k: np.array([k])}


def _rows(items: Array, lengths: Array) -> Rows:
    return rows_of(items, splits_of(lengths))


def _features(row: Any, kind: str, omits_empty: bool) -> dict[str, Any]:
    """A row that is too short has no "pair"."""
    whole = dict.fromkeys(["sparse", "padded", "ragged"] if row or not omits_empty else [], feature(row, kind))
    return whole | ({"pair": feature(row[:2], kind)} if len(row) > 1 else {})


def _examples(items: Array, lengths: Array, kind: str, omits_empty: bool) -> Array:
    return array([example(_features(row, kind, omits_empty)) for row in _rows(items, lengths)], "string")


def _pairs(rows: Rows, default: Array) -> Array:
    return np.array([row[:2] if len(row) > 1 else default for row in rows], default.dtype).reshape(-1, 2)


def _padded(items: Array, lengths: Array, padding: Any) -> Array:
    table = np.broadcast_to(padding, (len(lengths), lengths.max(initial=0), *items.shape[1:])).copy()
    table[tuple(places(lengths).T)] = items
    return table


def _parse(g: Builder, examples: Array, default: Array, kind: str, split_type: str) -> Any:
    dense = {"dense_keys": ["pair", "padded"], "dense_defaults": [default, default[:1]], "dense_shapes": [[2], [None]]}
    arguments = {"sparse_keys": ["sparse"], "sparse_types": [kind], **dense}
    if g.op_name == "ParseSingleExample":
        return g.op(examples.reshape(()), num_sparse=1, **arguments)
    if g.op_name == "ParseExample":
        return g.op(examples, NONE, **arguments)
    ragged_feature = {"ragged_keys": ["ragged"], "ragged_value_types": [kind], "ragged_split_types": [split_type]}
    return g.op(examples, NONE, num_sparse=1, **arguments, **ragged_feature)


def _parsed(items: Array, lengths: Array, default: Array, kind: str, op: str) -> tuple[Array, ...]:
    rows = _rows(items, lengths)
    (indices, values, shape), dense = (
        left_aligned(rows, kind),
        (_pairs(rows, default), _padded(items, lengths, default[:1])),
    )
    if op == "ParseSingleExample":
        return indices[:, 1:], values, shape[1:], *(table[0] for table in dense)
    return indices, values, shape, *dense, *(ragged(rows, kind) if op.endswith("V2") else ())


EXAMPLES = {"examples": _examples}
PARSING: dict[str, Any] = {
    "build": _parse,
    "reference": _parsed,
    "accuracy": "exact",
    "invalid": [
        {"examples": array([b"\x0a\x7f"], "string")},
        {"examples": lambda: array([example({"pair": feature([1.0, 2.0, 3.0])})], "string"), "kind": "float32"},
        {"examples": lambda: array([example({"sparse": feature([b"oak"])})], "string"), "kind": "float32"},
    ],
}
spec("ParseExample", "ParseExampleV2", domain=ROWS | EXAMPLES, **PARSING)
spec("ParseSingleExample", domain=ONE_ROW | EXAMPLES, **PARSING)


def _sequences(rows: Rows, steps: Array) -> list[Rows]:
    return [rows[start:end] for start, end in itertools.pairwise(splits_of(steps))]


def _sequence_examples(
    items: Array, lengths: Array, steps: Array, default: Array, kind: str, omits_empty: bool
) -> Array:
    """Each row is a step. The first is the context too."""

    def message(rows: Rows) -> bytes:
        lists = {name: [feature(row, kind) for row in rows] for name in ("sparse", "ragged")}
        lists["pair"] = [feature(pair, kind) for pair in _pairs(rows, default).tolist()]
        return sequence_example(_features(rows[0] if rows else [], kind, omits_empty), lists if rows else {})

    return array(list(map(message, _sequences(_rows(items, lengths), steps))), "string")


def _parse_sequences(g: Builder, examples: Array, default: Array, kind: str, split_type: str) -> Any:
    arguments: dict[str, Any] = {"context_dense_defaults": [default], "feature_list_dense_types": [kind]}
    counts = {"Ncontext_sparse": 1, "Nfeature_list_sparse": 1, "Nfeature_list_dense": 1}
    ragged_features: dict[str, Any] = {}
    for part in ("context", "feature_list"):
        arguments |= {f"{part}_sparse_keys": ["sparse"], f"{part}_sparse_types": [kind]}
        arguments |= {f"{part}_dense_keys": ["pair"], f"{part}_dense_shapes": [[2]]}
        ragged_features |= {f"{part}_ragged_keys": ["ragged"], f"{part}_ragged_value_types": [kind]}
        ragged_features |= {f"{part}_ragged_split_types": [split_type]}
    arguments["feature_list_dense_missing_assumed_empty"] = [True] if g.op_name.endswith("V2") else ["pair"]
    if g.op_name == "ParseSingleSequenceExample":
        return g.op(examples.reshape(()), debug_name="", **arguments)
    return g.op(
        examples,
        NONE,
        **arguments,
        **counts,
        **(ragged_features if g.op_name.endswith("V2") else {"Ncontext_dense": 1}),
    )


def _parsed_sequences(
    items: Array, lengths: Array, steps: Array, default: Array, kind: str, op: str
) -> tuple[Any, ...]:
    rows = _rows(items, lengths)
    firsts = [sequence[0] if sequence else [] for sequence in _sequences(rows, steps)]
    context, pairs = left_aligned(firsts, kind), _pairs(firsts, default)
    step_of, columns = places(lengths).T
    indices = np.column_stack([places(steps)[step_of], columns])
    shape = np.array([len(steps), steps.max(initial=0), lengths.max(initial=0)])
    lists = _padded(_pairs(rows, default), steps, array(b"" if kind == "string" else 0, kind))
    if op == "ParseSingleSequenceExample":
        return (
            context.indices[:, 1:],
            context.values,
            context.shape[1:],
            pairs[0],
            indices[:, 1:],
            items,
            shape[1:],
            lists[0],
        )
    if op == "ParseSequenceExample":
        return *context, pairs, indices, items, shape, lists, steps
    ragged_lists = items, splits_of(steps), splits_of(lengths)
    return *context, pairs, *ragged(firsts, kind), indices, items, shape, lists, steps, *ragged_lists


SEQUENCES = ROWS | {"m": Size(high=40), "n": lambda steps: int(steps.sum()), "examples": _sequence_examples}
for names, steps in (
    (("ParseSequenceExample", "ParseSequenceExampleV2"), Indices("m", limit=4)),
    (("ParseSingleSequenceExample",), lambda m: np.array([m])),
):
    spec(
        *names,
        domain=SEQUENCES | {"steps": steps},
        build=_parse_sequences,
        reference=_parsed_sequences,
        accuracy="exact",
        invalid=[{"examples": array([b"\x0a\x7f"], "string")}],
    )


def _as_json(examples: Array) -> Array:
    from google.protobuf import json_format

    return array([json_format.MessageToJson(parsed("tensorflow.Example", each)) for each in examples], "string")


def _canonical(examples: Array) -> Array:
    return array(
        [parsed("tensorflow.Example", each).SerializeToString(deterministic=True) for each in examples], "string"
    )


spec(
    "DecodeJSONExample",
    domain=ROWS | EXAMPLES | {"n": Size(high=23), "json_examples": _as_json},
    observe=lambda outputs: _canonical(outputs[0]),
    reference=lambda examples: examples,
    claim="each message parses to the example that its text stood for",
    invalid=[{"json_examples": array([text], "string")} for text in ("{", '{"no_such_field": 1}')],
)
