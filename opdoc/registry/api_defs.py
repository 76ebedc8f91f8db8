"""Prose from ApiDef files, the form in which TensorFlow's source keeps it."""

import re
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.text_encoding import CEscape

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, decode, read_bytes
from opdoc.registry.catalog import Registry
from opdoc.registry.files import MessageFile, field_pattern, kind_of_text, parse_text, with_plain_newlines
from opdoc.registry.protos import Message, message_class

MAX_API_DEF_BYTES = 16 * MEGABYTE

_SUFFIXES = (".pbtxt", ".txtpb", ".textproto")
# A line whose first "<<" outside strings and comments is followed by a last word.
_BLOCK_START = re.compile(r"""((?:[^"'#<]|<(?!<)|"(?:[^"\\]|\\.)*+")*+)<<(\w++)[ \t]*+(?:#.*)?""")

# An ApiDef's lists of members, and an OpDef's.
_MEMBER_FIELDS = {"in_arg": "input_arg", "out_arg": "output_arg", "attr": "attr"}


def with_api_defs(registry: Registry, folder: Path) -> Registry:
    """`registry` with the prose of the ApiDef files in `folder`, which wins over the OpDefs' own."""
    described = registry.editable_copy()
    found = [(file, api_def) for file in map(_read, _files(folder)) for api_def in _api_defs(file)]
    # Where files describe the same op, a later one wins, but the one that is named after the op comes last.
    found.sort(key=lambda entry: entry[0].path.stem.removeprefix("api_def_") == entry[1].graph_op_name)
    for file, api_def in found:
        name = api_def.graph_op_name
        if name in described and (missing := next(_merge(api_def, described.op_def(name)), None)):
            field, member = missing
            place = file.place(field_pattern(name, "graph_op_name"), field_pattern(member))
            raise OpdocError(f"{place}: op {name!r} has no {field} {member[:80]!r}. Use the name in its OpDef.")
    if not any(api_def.graph_op_name in described for _, api_def in found):
        raise OpdocError(f"{folder}: no ApiDef here describes one of the ops. Check the path, and graph_op_name.")
    return described


def _api_defs(file: MessageFile) -> Iterator[Message]:
    seen = set()
    for api_def in file.message.op:
        name = api_def.graph_op_name
        if not name:
            raise OpdocError(f"{file.path}: an op has no graph_op_name. Add it.")
        if name in seen:
            mention = field_pattern(name, "graph_op_name")
            raise OpdocError(f"{file.place(mention, mention)}: duplicate op {name[:80]!r} in one file. Keep one.")
        seen.add(name)
        yield api_def


def with_prose_of(registry: Registry, donor: Registry) -> Registry:
    """`registry` with `donor`'s prose, for the ops and members that the two have in common."""
    described = registry.editable_copy()
    described.prose_from = donor.prose_from
    for name in described.keys() & donor.keys():
        source = donor.op_def(name)
        api_def = message_class("ApiDef")(summary=source.summary, description=source.description)
        for field, members in _MEMBER_FIELDS.items():
            for member in getattr(source, members):
                getattr(api_def, field).add(name=member.name, description=member.description)
        list(_merge(api_def, described.op_def(name)))
    return described


def _merge(api_def: Message, op_def: Message) -> Iterator[tuple[str, str]]:
    """Copies the prose over, and yields the field and name of each member that `op_def` does not have."""
    op_def.summary = api_def.summary or op_def.summary
    parts = (api_def.description_prefix, api_def.description or op_def.description, api_def.description_suffix)
    op_def.description = "\n".join(filter(None, parts))
    for field, members in _MEMBER_FIELDS.items():
        by_name = {member.name: member for member in getattr(op_def, members)}
        for entry in getattr(api_def, field):
            if entry.name not in by_name:
                yield field, entry.name
            elif entry.description:
                # A leading "=" tells TensorFlow's Python generator to leave out its own sentence about the type.
                by_name[entry.name].description = re.sub(r"\A= +", "", entry.description)


def _files(folder: Path) -> list[Path]:
    try:
        files = sorted(folder.iterdir()) if folder.is_dir() else None
    except OSError as error:
        raise OpdocError(f"{folder}: {error.strerror}. Give a folder of ApiDef files.") from None
    if files is None:
        return [folder]
    files = [file for file in files if file.suffix in _SUFFIXES and not file.name.startswith(".")]
    if not files:
        raise OpdocError(f"{folder}: no .pbtxt file is in this folder. Give a folder of ApiDef files.")
    return files


def _read(path: Path) -> MessageFile:
    text = decode(with_plain_newlines(read_bytes(path, "an ApiDef file", MAX_API_DEF_BYTES)), path)
    if "\0" in text or ("graph_op_name" not in text and kind_of_text(text)):
        raise OpdocError(f"{path}: not an ApiDef file in text form: no op has a graph_op_name. Move it elsewhere.")
    text = quote_blocks(text, path)
    message = parse_text(text, "ApiDefs", path, "an ApiDef file")
    if not message.op:
        raise OpdocError(f"{path}: no op is described here. Add one, or remove the file.")
    return MessageFile(path, text.encode(), message, is_text=True)


def quote_blocks(text: str, path: Path) -> str:
    """`text` with each `field: <<END` block as a quoted string. Every line keeps its number."""
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        if "<<" in lines[start] and (opening := _BLOCK_START.fullmatch(lines[start])):
            # What follows the closing word, such as a brace or a comment, is protobuf text again.
            closing = re.compile(rf"{opening[2]}[ \t]*(?=$|[#}},;>\]])")
            end = next((index for index in range(start + 1, len(lines)) if closing.match(lines[index])), None)
            if end is None:
                raise OpdocError(
                    f"{path}:{start + 1}: the <<{opening[2][:40]} block is never closed."
                    " Put that word at the start of a line after it."
                )
            quoted = CEscape("\n".join(lines[start + 1 : end]).encode(), False)
            lines[start:end] = [f'{opening[1]}"{quoted}"', *[""] * (end - start - 1)]
            lines[end] = lines[end].removeprefix(opening[2])
            start = end
        start += 1
    return "\n".join(lines)
