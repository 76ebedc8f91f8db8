"""What the installed TensorFlow says of a model's structure and files. It imports them in a child process."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from opdoc.registry import Registry
from opdoc.registry.bundled import release_registry, releases
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.probe import Judgement
from opdoc.registry.probing import CrashOnInput
from opdoc.registry.protos import Message
from opdoc.registry.sources import installed_registry
from opdoc.text.facts import code
from opdoc.versions import importable, saved_files
from opdoc.versions.models import Model
from opdoc.versions.rules import Effect, Problem, node_problems, op_problems, read_op_if_possible
from opdoc.versions.uses import Graph

Part = tuple[int, str | None]  # The index of a graph, and the name of one of its functions or None for its top level.


class Structure:
    """TensorFlow starts at once, and works while the caller does. `loaded` are libraries that it is to load."""

    def __init__(self, model: Model, loaded: Registry | None) -> None:
        self._model = model
        self._libraries: Sequence[Path] = loaded.libraries if loaded else ()
        registries = (installed_registry(), loaded) if loaded else (installed_registry(),)
        self._op_defs = {op.name: op for registry in registries for op in registry.op_list.op}
        self._first_try = self._start({})

    def problems(self, graphs: Sequence[Graph], others: Sequence[Registry]) -> Iterator[Problem]:
        """`others` define ops that the installed TensorFlow may lack, or have in another form."""
        refusals, answer = self._first_try
        stand_ins: dict[str, Message] = {}
        for graph in graphs:
            for op in graph.uses:
                if op not in stand_ins and (kinds := _misfits(graph, op, self._op_defs.get(op), installed_registry())):
                    stand_ins[op] = _fitting_op_def(graphs, op, others)
                    if stand_ins[op] is not None and "unknown-dtype" in kinds:
                        stand_ins[op] = None
                        text = "the installed TensorFlow lacks its dtype, and so cannot judge the graph around it"
                        yield Problem("structure", Effect.UNJUDGED, op, text)
        if stand_ins:
            refusals, answer = self._start(stand_ins)
        try:
            parts, (messages, checkpoint) = answer.result()
        except CrashOnInput as crash:
            yield Problem("structure", Effect.FAILS, "", f"TensorFlow cannot read it: {crash}")
            return
        refusals = refusals | dict(zip(parts, messages, strict=True))
        for index, graph in enumerate(graphs):
            refused = sorted(name for name in graph.reaches.loaded_functions if refusals.get((index, name)))
            # The graph's own refusal would repeat that of a function.
            culprits = {f"the function {code(name[:200])}": refusals[index, name] for name in refused}
            for what, message in (culprits or {"the graph": refusals.get((index, None), "")}).items():
                if message:
                    yield Problem("structure", Effect.FAILS, "", f"TensorFlow refuses {what}: {_plain(message)}")
        if self._model.folder and not any("serve" in meta.meta_info_def.tags for meta in self._model.metas):
            yield Problem("signature", Effect.NOTE, "", "it lacks the tag `serve`, which TensorFlow Serving asks for")
        for meta, graph in zip(self._model.metas, graphs, strict=True):
            yield from _template_problems(graph)
            yield from saved_files.file_problems(self._model.folder, meta, graph.reaches, checkpoint)

    def _start(self, stand_ins: Mapping[str, Message]) -> tuple[dict[Part, str], Future[tuple[list[Part], Judgement]]]:
        """A part is left out if it may meet an op whose stand-in is None. That op is a finding already."""
        unfit = {op for op, op_def in stand_ins.items() if op_def is None}
        stand_ins = {op: op_def for op, op_def in stand_ins.items() if op not in unfit}
        parts: dict[Part, bytes] = {}
        refusals: dict[Part, str] = {}
        for index, meta in enumerate(self._model.metas):
            graph = self._model.graph_def(meta)
            if not unfit:  # Importing it looks into the functions that it calls.
                parts[index, None] = importable.top_level(graph, meta, stand_ins)
            declared = {function.signature.name: function.signature for function in graph.library.function} | stand_ins
            op_defs = ChainMap(declared, self._op_defs)
            for function in graph.library.function:
                part = index, function.signature.name
                if not _is_template(function) and unfit.isdisjoint(node.op for node in function.node_def):
                    try:
                        parts[part] = importable.function_body(function, graph.versions.producer, op_defs, declared)
                    except LookupError as error:
                        refusals[part] = str(error)
        checkpoint = saved_files.checkpoint_to_read(self._model)

        def ask() -> tuple[list[Part], Judgement]:
            return list(parts), installed_tensorflow().judge(list(parts.values()), checkpoint, self._libraries)

        pool = ThreadPoolExecutor(1)
        answer = pool.submit(ask)
        pool.shutdown(wait=False)
        return refusals, answer


def _misfits(graph: Graph, name: str, op_def: Message, registry: Registry) -> set[str]:
    """The kinds of failure that the graph's nodes of one op would meet with this OpDef."""
    uses = [use for use in graph.uses.get(name, ()) if use.reach.is_loaded]
    if op_def is None:
        return {"unknown-op" for _ in uses}
    if not uses or not (op := read_op_if_possible(op_def)):
        return set()
    problems = [problem for use in uses for problem in node_problems(use, op, None, registry.dtypes)]
    problems += op_problems(op, None, graph.versions.producer)
    return {problem.kind for problem in problems if problem.effect is Effect.FAILS} - {"deprecated-op"}


def _fitting_op_def(graphs: Sequence[Graph], name: str, others: Sequence[Registry]) -> Message:
    for registry in (*others, *map(release_registry, reversed(releases()))):
        op_def = next((op for op in registry.op_list.op if op.name == name), None)
        if not any(_misfits(graph, name, op_def, registry) for graph in graphs):
            return op_def
    return None


def _is_template(function: Message) -> bool:
    """Whether a caller's attrs must be filled in before the body is a graph."""
    args = (*function.signature.input_arg, *function.signature.output_arg)
    return any(arg.type_attr or arg.number_attr or arg.type_list_attr for arg in args) or any(
        value.placeholder for node in function.node_def if function.signature.attr for value in node.attr.values()
    )


def _template_problems(graph: Graph) -> Iterator[Problem]:
    for name in sorted(graph.reaches.loaded_functions):
        if _is_template(graph.reaches.functions[name]):
            text = f"the function {code(name[:200])} takes attrs from its callers, so TensorFlow was not asked about it"
            yield Problem("structure", Effect.UNJUDGED, "", text)


def _plain(message: str) -> str:
    message = re.sub(r"\{\{(?:function_)?node (\S+?)\}\}", r"\1", message.replace(importable.STAND_IN, ""))
    message = " ".join(re.sub(r"(?s); (NodeDef|Op<).*| = \w+\[.*\]\(.*?\)(?=')", "", message).split()).rstrip(".")
    return message if len(message) <= 400 else f"{message[:397]}..."
