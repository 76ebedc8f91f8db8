"""Faults in the objects and signatures that a SavedModel wraps its graph in."""

from collections.abc import Iterator, Mapping

from opdoc.registry.protos import Message
from opdoc.text.facts import code
from opdoc.versions.nodes import ancestors, node_of
from opdoc.versions.reach import signatures, tensors_in
from opdoc.versions.rules import Effect, Problem

_REGISTERED_TYPE_SPEC = 12  # Its number in TypeSpecProto.


def object_problems(meta: Message, functions: Mapping[str, Message]) -> Iterator[Problem]:
    for text in dict.fromkeys(_object_faults(meta, functions)):
        yield Problem("objects", Effect.FAILS, "", text)
    for text in _unfed_placeholders(meta):
        yield Problem("signature", Effect.FAILS, "", text)
    saved = meta.object_graph_def.concrete_functions.values()
    parts = (
        part
        for one in saved
        for side in (one.canonicalized_input_signature, one.output_signature)
        for part in _parts(side)
    )
    specs = (part.type_spec_value for part in parts if part.type_spec_value.type_spec_class == _REGISTERED_TYPE_SPEC)
    for name in sorted({spec.type_spec_class_name for spec in specs}):
        if not name.startswith("tf."):
            text = f"it uses {code(name[:200])}, a Python type that must be registered where it is loaded"
            yield Problem("objects", Effect.UNJUDGED, "", text)


def _object_faults(meta: Message, functions: Mapping[str, Message]) -> Iterator[str]:
    objects, saved = meta.object_graph_def.nodes, meta.object_graph_def.concrete_functions
    named = [number for one in saved.values() for number in one.bound_inputs]
    for one in objects:
        named += (reference.node_id for reference in (*one.children, *one.dependencies))
        named += (
            number
            for slot in one.slot_variables
            for number in (slot.original_variable_node_id, slot.slot_variable_node_id)
        )
        if not one.WhichOneof("kind") and not one.registered_name:
            yield "one of its objects is of no known kind"
        if one.HasField("asset") and not 0 <= one.asset.asset_file_def_index < len(meta.asset_file_def):
            yield "one of its assets names no file"
        if one.HasField("variable") and not meta.saver_def.restore_op_name:
            yield "it has variables, and no node that restores them in a session"
    if absent := [number for number in named if not 0 <= number < len(objects)]:
        yield f"it refers to its object {absent[0]}, and has only {len(objects)}"
    for name in sorted(saved.keys() & functions.keys()):
        kinds = [part.WhichOneof("kind") for part in _parts(saved[name].canonicalized_input_signature)]
        given = kinds.count("tensor_spec_value") + len(saved[name].bound_inputs)
        takes = len(functions[name].signature.input_arg)
        # A composite, passed or captured, stands for any number of tensors.
        is_exact = not saved[name].bound_inputs and "type_spec_value" not in kinds and kinds[0]
        if is_exact and takes != given + kinds.count("bounded_tensor_spec_value"):
            yield f"its function {code(name[:200])} takes {takes} tensors, and would be given {given}"


def _unfed_placeholders(meta: Message) -> Iterator[str]:
    by_name = {node.name: node for node in meta.graph_def.node} if meta.signature_def else {}
    for name, signature in signatures(meta).items():
        fed, fetched = (
            [tensor for info in side.values() for tensor, _ in tensors_in(info)]
            for side in (signature.inputs, signature.outputs)
        )
        needed = ancestors(by_name, fetched, set(map(node_of, fed)))
        if unfed := sorted(node.name for node in needed.values() if node.op in ("Placeholder", "PlaceholderV2")):
            yield f"the signature {code(name[:200])} needs {code(unfed[0][:200])}, which is not among its inputs"


def _parts(value: Message) -> Iterator[Message]:
    """A StructuredValue, and all within it."""
    yield value
    within = [*value.list_value.values, *value.tuple_value.values, *value.dict_value.fields.values()]
    within += (pair.value for pair in value.named_tuple_value.values)
    within += [value.type_spec_value.type_state] * value.HasField("type_spec_value")
    for part in within:
        yield from _parts(part)
