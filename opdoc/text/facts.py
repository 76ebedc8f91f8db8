"""What an OpDef says about an argument, in words that every language's docs share. All of it is Markdown."""

import re

from opdoc.model import Arg, Attr, AttrValue, DType, FunctionName, Op, Shape, TensorValue

_DTYPE_LIST = re.compile(r"(?:, (?:each )?one|^One) of (?:`(?:b?float|q?u?int|complex)\d+`(?:, |\.))+(?<=\.)")


def value_text(value: AttrValue | complex) -> str:
    """A value as plain text, in no particular language."""
    match value:
        case tuple():
            return f"[{', '.join(map(value_text, value))}]"
        case bytes():
            return '"' + repr(b"\"'" + value)[5:-1].replace("\\'", "'").replace('"', '\\"') + '"'
        case bool():
            return str(value).lower()
        case DType():
            return "none" if value is DType.invalid else value.name
        case Shape(dims=None):
            return "unknown shape"
        case Shape(dims=tuple(dims)):
            return f"[{', '.join('?' if size < 0 else str(size) for size in dims)}]"
        case TensorValue(shape=()):
            return f"{value_text(value.elements[0])} ({value.dtype.name})"
        case TensorValue():
            elements = ", ".join(map(value_text, value.elements))
            return f"[{elements}] ({value.dtype.name}, shape {value_text(Shape(value.shape))})"
        case FunctionName():
            return value.name or "none"
    return repr(value)


def code(text: str) -> str:
    """`text` as a Markdown code span, whatever backticks it holds."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def printable(text: str) -> str:
    """`text` with its control characters escaped, so that a file cannot send commands to the terminal."""
    return text.translate({code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))})


def arg_facts(op: Op, arg: Arg) -> str:
    """Such as "A list of at least 2 tensors of type `T`, one of `int32`, `int64`."."""
    noun = "reference" if arg.is_ref else "tensor"
    if arg.is_list:
        length = op.attrs_by_name[arg.number_attr or arg.type_list_attr].minimum or 0
        text = f"A list of {f'at least {length} ' if length > 1 else ''}{noun}s"
    else:
        text = f"A {noun}"
    if arg.dtype:
        return f"{text} of type `{arg.dtype.name}`."
    attr = op.attrs_by_name[arg.type_attr or arg.type_list_attr]
    text += f" of {'types' if attr.is_list else 'type'} `{attr.name}`"
    return f"{text}, {'each ' if attr.is_list else ''}one of {_choices(attr)}." if attr.allowed else f"{text}."


def attr_facts(attr: Attr) -> str:
    """The attr's allowed values, minimum and true default; empty if it has none of them."""
    sentences = []
    if attr.allowed:
        sentences.append(f"{'Each one' if attr.is_list else 'One'} of {_choices(attr)}.")
    if attr.minimum is not None and (attr.minimum > 0 or not attr.is_list):
        sentences.append(f"{'Length at' if attr.is_list else 'At'} least {attr.minimum}.")
    if attr.default is not None:
        sentences.append(f"Default: {code(value_text(attr.default))}.")
    return " ".join(sentences)


def documentation(op: Op, member: Arg | Attr) -> str:
    """An input's, output's or attr's prose, followed by its facts."""
    facts = arg_facts(op, member) if isinstance(member, Arg) else attr_facts(member)
    if (listed := _DTYPE_LIST.search(facts)) and _dtypes_in(listed[0]) == _dtypes_in(member.description):
        facts = facts.replace(listed[0], "." * listed[0].startswith(",")).strip()
    return "\n\n".join(filter(None, (member.description, facts))) or f"The `{member.name}` attr."


def tooltip(op: Op) -> str:
    """The summary that an IDE shows; empty if the op has no prose."""
    is_unfinished = op.generation_note and re.search(r"[\w`]$", op.summary)
    return f"{op.summary}{'.' if is_unfinished else ''} {op.generation_note}".strip()


def removal_notice(op: Op) -> str:
    """Plain text for a compiler warning or a notice; empty unless the op is deprecated."""
    if op.deprecation is None:
        return ""
    explanation = " ".join(op.deprecation.explanation.split()).rstrip(".")
    tense = "was removed" if op.is_removed else "will be removed"
    return f"{op.name} {tense} in GraphDef version {op.deprecation.version}." + (explanation and f" {explanation}.")


def _dtypes_in(text: str) -> set[str]:
    return DType.__members__.keys() & re.findall(r"\w+", text)


def _choices(attr: Attr) -> str:
    return ", ".join(code(value_text(choice)) for choice in attr.allowed)
