"""Prose and public names from the wheel's generated `gen_*.py` wrappers, read as text and never imported."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opdoc.model import Op
from opdoc.registry.protos import Message

_PLACEHOLDER = "TODO: add doc."
_DEFINITION = re.compile(r'\ndef (\w+)\(([^\n]*)\n  r"""')
_OP_OF_FUNCTION = re.compile(r'tf_export\("raw_ops\.(\w+)"\)\(_ops\.to_raw_op\((\w+)\)\)')
_SENTENCE_ENDING = re.compile(r" ?[a-z].*?(?:\.(?=\s|$)|(?=\n\n)|$)", re.DOTALL)
_EXPORT = re.compile(r"^@tf_export\((.*)\)$", re.MULTILINE)

# The sentences that TensorFlow's generator puts before an argument's own prose. The OpDef has these facts.
_QUOTED = r"`[^`]*`"
_TYPE_SENTENCES = re.compile(
    rf"""(?:A|An)\ (?:optional\ |mutable\ |list\ |function\ |tuple\ |(?=`))(?:{_QUOTED}|[^.`])*?\.(?:\s+|$)
    (?:(?:Must\ be\ one\ of\ the\ following\ types:|(?:Must\ have|Has)\ the\ same\ type\ as|Defaults\ to)
       (?:{_QUOTED}|[^.`])*\.(?:\s+|$))*""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Wrapper:
    op: str
    docstring: str
    python_names: tuple[str, ...]  # Where TensorFlow 2 exports the wrapper itself, such as "tf.math.tan".


def read_wrappers(tensorflow_folder: Path) -> Iterator[Wrapper]:
    for package in sorted(tensorflow_folder.iterdir()):
        if package.name != "include":  # Thousands of headers and no wrappers.
            for file in sorted(package.glob("**/gen_*.py")):
                yield from _wrappers_in(file.read_text(encoding="utf-8"))


def _wrappers_in(source: str) -> Iterator[Wrapper]:
    op_of_function = {function: op for op, function in _OP_OF_FUNCTION.findall(source)}
    for definition in _DEFINITION.finditer(source):
        if definition[1] in op_of_function:
            docstring = source[definition.end() : source.index('"""\n', definition.end())]
            decorators = source[source.rfind("\n\n", 0, definition.start() + 1) : definition.start()]
            exports = [export.partition("v1=")[0] for export in _EXPORT.findall(decorators)]
            names = tuple(f"tf.{name}" for export in exports for name in re.findall(r"'([\w.]+)'", export))
            yield Wrapper(op_of_function[definition[1]], docstring, names)


def attach_prose(op_def: Message, op: Op, docstring: str) -> None:
    """Fills in the prose that `op_def`, which `op` was read from, lacks."""
    body, _, rest = docstring.rpartition("\n  Args:\n")
    arguments, _, returns = rest.partition("\n  Returns:\n")
    summary, _, description = body.partition("\n")
    description = textwrap.dedent(description).strip("\n").rstrip()
    # ApiDefs sometimes break the first sentence between the summary and the description.
    ending = _SENTENCE_ENDING.match(description)
    if ending and not summary.rstrip().endswith((".", ":")):
        summary = " ".join([summary, *ending[0].split()]).replace(" .", ".")
        description = description[ending.end() :].lstrip()
    if not op_def.summary and summary.strip() != _PLACEHOLDER:
        op_def.summary, op_def.description = summary.strip(), description

    # The wrapper renames some parameters but keeps their order, and ends with its own `name`.
    members = {member.name: member for member in (*op_def.input_arg, *op_def.attr)}
    entries = _entries(arguments)[:-1]
    if len(entries) == len(op.signature.parameters):
        for parameter, entry in zip(op.signature.parameters, entries, strict=True):
            _describe(members[parameter.name], entry)
    outputs = _entries(returns) if len(op.outputs) > 1 else [textwrap.dedent(returns)]
    if len(outputs) == len(op.outputs):
        for output, entry in zip(op_def.output_arg, outputs, strict=True):
            _describe(output, entry)


def _entries(section: str) -> list[str]:
    """The text of each `name: text` entry, without the indentation of its further lines."""
    entries = re.split(r"(?m)^    \w+: ", section)[1:]
    return [re.sub(r"(?m)^ {1,6}", "", entry) for entry in entries]


def _describe(member: Message, entry: str) -> None:
    boilerplate = _TYPE_SENTENCES.match(entry)
    prose = entry[boilerplate.end() if boilerplate else 0 :].strip()
    if not member.description and prose != _PLACEHOLDER:
        member.description = prose
