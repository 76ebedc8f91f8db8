"""The methods of a class, as its reference page lists them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from opdoc.languages.java.classes import OpClass

_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class PageMethod:
    name: str
    result: str
    parameters: str = ""
    summary: str = ""
    modifier: str = ""  # With a space after it.
    generics: str = ""
    documented: Mapping[str, str] = field(default_factory=dict)  # What is said of its parameters.
    returns: str = ""


def factory_summary(op_class: OpClass) -> str:
    return f"Factory method to create a class wrapping a new {op_class.op.name} operation."


def page_methods(op_class: OpClass) -> list[PageMethod]:
    return sorted(_methods(op_class), key=lambda method: method.name)


def inherited_methods(runtime_package: str) -> dict[str, list[PageMethod]]:
    """What every op's class inherits, by the class that declares it."""
    return {
        f"{runtime_package}.op.PrimitiveOp": [
            PageMethod("equals", "boolean", "Object obj", modifier="final "),
            PageMethod("hashCode", "int", modifier="final "),
            PageMethod("op", "Operation", summary="Returns the underlying Operation"),
            PageMethod("toString", "String", modifier="final "),
        ],
        "java.lang.Object": [
            PageMethod("equals", "boolean", "Object arg0"),
            PageMethod("getClass", "Class<?>", modifier="final "),
            PageMethod("hashCode", "int"),
            PageMethod("notify", "void", modifier="final "),
            PageMethod("notifyAll", "void", modifier="final "),
            PageMethod("toString", "String"),
            PageMethod("wait", "void", "long arg0, int arg1", modifier="final "),
            PageMethod("wait", "void", "long arg0", modifier="final "),
            PageMethod("wait", "void", modifier="final "),
        ],
    }


def _methods(op_class: OpClass) -> Iterator[PageMethod]:
    for factory in op_class.factories:
        documented = {"scope": "current scope"}
        documented |= {each.name: _on_one_line(each.member.description) for each in factory.parameters}
        documented |= {"options": "carries optional attributes values" * bool(op_class.options)}
        yield PageMethod(
            "create",
            op_class.name + factory.type_arguments,
            ", ".join(["Scope scope", *op_class.parameter_declarations(factory)]),
            factory_summary(op_class),
            modifier="static ",
            generics=factory.generics.replace(" ", _NO_BREAK_SPACE).replace(f">{_NO_BREAK_SPACE}", "> "),
            documented={name: text for name, text in documented.items() if text},
            returns=f"a new instance of {op_class.name}",
        )
    for option in op_class.options:
        documented = {option.name: _on_one_line(option.member.description)} if option.member.description else {}
        result = f"{op_class.name}.Options"
        yield PageMethod(option.name, result, option.declaration, modifier="static ", documented=documented)
    for output in op_class.outputs:
        yield PageMethod(output.name, output.type, summary=_on_one_line(output.arg.description))
    if op_class.sole_output and op_class.sole_output.arg.is_list:
        yield PageMethod("iterator", f"Iterator<Operand<{op_class.sole_element}>>", summary="Iterates over the output.")
    elif op_class.sole_output:
        yield PageMethod("asOutput", f"Output<{op_class.sole_element}>", summary="Returns the only output.")


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
