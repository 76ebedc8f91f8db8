"""Whether a SavedModel's folder has the variables and assets that its graph needs."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from google.protobuf.message import DecodeError

from opdoc.registry.probe import Checkpoint
from opdoc.registry.protos import Message, message_class
from opdoc.text.facts import code
from opdoc.versions.models import Model
from opdoc.versions.nodes import ancestors, node_of
from opdoc.versions.objects import object_problems
from opdoc.versions.reach import Reaches
from opdoc.versions.rules import Effect, Problem, dtype_name

_PREFIX = "variables/variables"
_DEBUG_INFO = "debug/saved_model_debug_info.pb"
_VARIABLE_OPS = ("VarHandleOp", "VariableV2", "Variable")
_MAX_PROBLEMS = 5


def checkpoint_to_read(model: Model) -> Path | None:
    if model.folder and any(map(_restores, model.metas)) and os.path.isfile(model.folder / f"{_PREFIX}.index"):
        return model.folder.absolute() / _PREFIX
    return None


def file_problems(folder: Path | None, meta: Message, reaches: Reaches, checkpoint: Checkpoint | None) -> list[Problem]:
    """`checkpoint` is what TensorFlow read at `checkpoint_to_read`."""
    if meta is None:
        return []
    found = [
        Problem("missing-function", Effect.FAILS, "", f"it lacks its saved function {code(name[:200])}")
        for name in sorted(_saved_functions(meta) - reaches.functions.keys())
    ]
    found += object_problems(meta, reaches.functions)
    for saver in sorted({saved.registered_saver for saved in meta.object_graph_def.nodes} - {""}):
        text = f"it is restored by {code(saver[:200])}, Python code that must be registered where it is loaded"
        found.append(Problem("variables", Effect.UNJUDGED, "", text))
    if folder is None:
        text = "a MetaGraphDef does not say where its variables are, so they were not read"
        return found + [Problem("variables", Effect.NOTE, "", text)] * _restores(meta)
    for name in sorted(set(_assets(meta))):
        if not os.path.exists(folder / "assets" / name):
            found.append(Problem("assets", Effect.FAILS, "", f"{code('assets/' + name[:200])} is missing"))
    if not _is_readable(folder / _DEBUG_INFO):
        found.append(Problem("objects", Effect.FAILS, "", f"`{_DEBUG_INFO}` is damaged. Delete it"))
    faults = list(dict.fromkeys(_variable_faults(meta, reaches, checkpoint))) if _restores(meta) else []
    if len(faults) > _MAX_PROBLEMS:
        faults[_MAX_PROBLEMS:] = [f"and there are {len(faults) - _MAX_PROBLEMS:,} more faults in its variables"]
    return found + [Problem("variables", Effect.FAILS, "", text) for text in faults]


def _is_readable(debug_info: Path) -> bool:
    """True also if there is none."""
    try:
        message_class("GraphDebugInfo").FromString(debug_info.read_bytes() if os.path.isfile(debug_info) else b"")
    except (DecodeError, OSError):
        return False
    return True


def _restores(meta: Message) -> bool:
    return bool(meta.saver_def.restore_op_name or meta.object_graph_def.nodes)


def _saved_functions(meta: Message) -> set[str]:
    names = set(meta.object_graph_def.concrete_functions)
    for saved in meta.object_graph_def.nodes:
        names.update(saved.function.concrete_functions, [saved.bare_concrete_function.concrete_function_name])
    return names - {""}


def _assets(meta: Message) -> Iterator[str]:
    yield from (asset.filename for asset in meta.asset_file_def)
    if not meta.asset_file_def and "saved_model_assets" in meta.collection_def:
        for packed in meta.collection_def["saved_model_assets"].any_list.value:
            yield _parsed("AssetFileDef", packed.value).filename


def _variable_faults(meta: Message, reaches: Reaches, checkpoint: Checkpoint | None) -> Iterator[str]:
    if checkpoint is None:
        yield f"`{_PREFIX}.index` is missing, so its variables cannot be restored"
        return
    error, tensors, objects = checkpoint
    if error:
        yield f"its variables cannot be read: {' '.join(error.split())[:400]}"
        return
    variables = list(_variables(meta, objects))
    for name, dtype in (
        *_restored(meta, reaches),
        *((name, dtype) for name, dtype, _ in variables if dtype and name in tensors),
    ):
        if name not in tensors:
            yield f"its variables lack {code(name[:200])}"
        elif tensors[name][0] != dtype:
            yield f"{code(name[:200])} is stored as `{dtype_name(tensors[name][0])}`, not `{dtype_name(dtype)}`"
    for name, _, shape in variables:
        if name in tensors and not shape.unknown_rank:
            stored, wanted = tensors[name][1], [dim.size for dim in shape.dim]
            if len(stored) != len(wanted) or any(b not in (a, -1) for a, b in zip(stored, wanted, strict=True)):
                yield f"{code(name[:200])} is stored with the shape `{stored}`, not `{wanted}`"


def _restored(meta: Message, reaches: Reaches) -> Iterator[tuple[str, int]]:
    """The name and dtype of each tensor that the graph reads from its checkpoint."""
    top = ancestors({node.name: node for node in meta.graph_def.node}, [meta.saver_def.restore_op_name])
    bodies: list[Mapping[str, Message]] = [top]
    for name, _ in sorted(reaches.calls(top.values())):
        bodies.append({node.name: node for node in reaches.functions[name].node_def})
    for body in bodies:
        for node in body.values():
            if node.op == "RestoreV2" and len(node.input) > 1 and "dtypes" in node.attr:
                source = body.get(node_of(node.input[1]))
                if source is not None and "value" in source.attr:
                    names = (name.decode(errors="replace") for name in source.attr["value"].tensor.string_val)
                    yield from zip(names, node.attr["dtypes"].list.type, strict=False)


def _variables(meta: Message, objects: bytes) -> Iterator[tuple[str, int, Message]]:
    """Each variable's name in the checkpoint, and its dtype and shape in the model."""
    saved, stored = meta.object_graph_def.nodes, _parsed("TrackableObjectGraph", objects).nodes
    if not saved:
        nodes = (node for node in meta.graph_def.node if node.op in _VARIABLE_OPS and "shape" in node.attr)
        # In a graph of the first generation, no dimensions may also mean an unknown shape.
        # Its saver says which dtype is stored, and may cast it.
        yield from ((node.name, 0, node.attr["shape"].shape) for node in nodes if node.attr["shape"].shape.dim)
    # The two trees of objects are matched by the names of their branches.
    pending, seen = [(0, 0)], set()
    while pending:
        ours, theirs = pending.pop()
        if ours not in seen and 0 <= ours < len(saved) and 0 <= theirs < len(stored):
            seen.add(ours)
            if saved[ours].HasField("variable"):
                values = (one for one in stored[theirs].attributes if one.name == "VARIABLE_VALUE")
                yield from (
                    (one.checkpoint_key, saved[ours].variable.dtype, saved[ours].variable.shape) for one in values
                )
            children = {child.local_name: child.node_id for child in stored[theirs].children}
            pending += (
                (one.node_id, children[one.local_name]) for one in saved[ours].children if one.local_name in children
            )


def _parsed(kind: str, data: bytes) -> Message:
    try:
        return message_class(kind).FromString(data)
    except DecodeError:
        return message_class(kind)()
