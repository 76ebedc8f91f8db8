"""Prose from the wheel's generated `gen_*.py` wrappers, read as text and never imported."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from opdoc.model import Op
from opdoc.registry.protos import Message

_PLACEHOLDER = "TODO: add doc."
_DEFINITION = re.compile(r'\ndef (\w+)\(([^\n]*)\n  r"""')
RAW_OP = re.compile(r'tf_export\("raw_ops\.(\w+)"\)\(_ops\.to_raw_op\((\w+)\)\)')

# The sentences that TensorFlow's generator puts before an argument's own prose. The OpDef has these facts.
_QUOTED = r"`[^`]*`"
_TYPE_SENTENCES = re.compile(
    rf"""(?:A|An)\ (?:optional\ |mutable\ |list\ |function\ |tuple\ |(?=`))(?:{_QUOTED}|[^.`])*?\.(?:\s+|$)
    (?:(?:Must\ be\ one\ of\ the\ following\ types:|(?:Must\ have|Has)\ the\ same\ type\ as|Defaults\ to)
       (?:{_QUOTED}|[^.`])*\.(?:\s+|$))*""",
    re.VERBOSE,
)
# Some authors wrote such a sentence by hand too, and its list has since gone out of date.
_STALE_TYPES = re.compile(r"\AA `?Tensor`?\.\s+Must be one of the following types:[^.]*\.\s*")


def read_docstrings(tensorflow_folder: Path) -> Iterator[tuple[str, str]]:
    """Each op's name, and the docstring of its wrapper."""
    for package in sorted(tensorflow_folder.iterdir()):
        if package.name != "include":  # Thousands of headers and no wrappers.
            for file in sorted(package.glob("**/gen_*.py")):
                yield from _docstrings_in(file.read_text(encoding="utf-8"))


def _docstrings_in(source: str) -> Iterator[tuple[str, str]]:
    op_of_function = {function: op for op, function in RAW_OP.findall(source)}
    for definition in _DEFINITION.finditer(source):
        if definition[1] in op_of_function:
            docstring = source[definition.end() : source.index('"""\n', definition.end())]
            yield op_of_function[definition[1]], docstring


def attach_prose(op_def: Message, op: Op, docstring: str) -> None:
    """Fills in the prose that `op_def`, which `op` was read from, lacks."""
    body, _, rest = docstring.rpartition("\n  Args:\n")
    arguments, _, returns = rest.partition("\n  Returns:\n")
    summary, _, description = body.partition("\n")
    if not op_def.summary and summary.strip() != _PLACEHOLDER:
        op_def.summary, op_def.description = summary.strip(), description

    # The wrapper renames some parameters but keeps their order, and ends with its own `name`.
    members = {member.name: member for member in (*op_def.input_arg, *op_def.attr)}
    entries = _entries(arguments)[:-1]
    if len(entries) == len(op.signature.parameters):
        for parameter, entry in zip(op.signature.parameters, entries, strict=True):
            _set_description(members[parameter.name], entry)
    outputs = _entries(returns) if len(op.outputs) > 1 else [textwrap.dedent(returns)]
    if len(outputs) == len(op.outputs):
        for output, entry in zip(op_def.output_arg, outputs, strict=True):
            _set_description(output, entry)


def _entries(section: str) -> list[str]:
    """The text of each `name: text` entry, without the indentation of its further lines."""
    entries = re.split(r"(?m)^    \w+: ", section)[1:]
    return [re.sub(r"(?m)^ {1,6}", "", entry) for entry in entries]


def _set_description(member: Message, entry: str) -> None:
    boilerplate = _TYPE_SENTENCES.match(entry)
    prose = _STALE_TYPES.sub("", entry[boilerplate.end() if boilerplate else 0 :].strip())
    if not member.description and prose != _PLACEHOLDER:
        member.description = prose
