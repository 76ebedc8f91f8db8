"""The compiled assemblies against the documented signatures, and the C++/CLI header against the C# assembly."""

import json
import re
import struct
from functools import cache
from xml.etree import ElementTree

import pytest

from opdoc.languages.building import write_files
from opdoc.languages.dotnet.language import GRAPH_MEMBERS
from opdoc.languages.dotnet.testee import build_bindings
from opdoc.registry import installed_registry
from tests.dotnet.support import COMPILED, program

pytestmark = pytest.mark.slow

CLR_NAMES = {"long long": "Int64", "long": "Int64", "int64": "Int64", "Long": "Int64", "float": "Single"}
CLR_NAMES |= {"float32": "Single", "bool": "Boolean", "string": "String", "[Function]": "Function"}
CPP_METHOD = re.compile(
    r"^(?:    \[::System::Obsolete\(L(.*)\)\]\n)?    (\w+)\^ (\w+)\((.*)\)\n    \{\n([^}]*)\}", re.M
)


@pytest.fixture(scope="module")
def built(sdk, standard, tmp_path_factory):
    @cache
    def folder(name):
        made = tmp_path_factory.mktemp(name)
        write_files(made, build_bindings(standard(name)))
        return made

    return folder


@pytest.fixture(scope="module")
def methods(built, standard, compile_program, launch):
    reader = compile_program(standard("csharp"), program("Metadata.cs"))

    def read(name, type_name="Graph"):
        assembly = standard(name).assembly if type_name in ("Graph", "Ops") else "OpDoc.TensorFlow.Runtime"
        listed = json.loads(launch(reader, built(name) / f"{assembly}.dll", f"OpDoc.TensorFlow.{type_name}"))
        return {method["name"]: method for method in listed}

    return read


def clr_type(text):
    if match := re.fullmatch(r"array<(.+)>\^|(.+)(?:\[\]|\(\))", text):
        return clr_type(match[1] or match[2]) + "[]"
    return f"Nullable<{text[:-1]}>" if text.endswith("?") else CLR_NAMES.get(text, text.removesuffix("^"))


def comparable(value):
    """A default from JSON, with floats as the 32 bits that they are."""
    return struct.pack("f", value) if isinstance(value, float) else value


def default_value(parameter):
    return comparable(float(parameter["value"]) if parameter["type"] == "Single" else parameter["value"])


def cpp_value(text):
    words = {"nullptr": None, "Nullable<DataType>()": None}
    words |= {"Single::PositiveInfinity": float("inf"), "Single::NegativeInfinity": float("-inf")}
    return comparable(words[text] if text in words else json.loads(text.removeprefix("L").removesuffix("f")))


@pytest.mark.parametrize("name", COMPILED)
def test_every_op_has_its_documented_signature(standard, methods, name):
    compiled = methods(name)
    assert compiled.keys() == installed_registry().keys()
    for op in installed_registry().values():
        *parameters, op_name = compiled[op.name]["parameters"]
        documented = standard(name).parameters(op)
        assert op_name["name"] == "opName"
        for member, parameter in zip(op.signature.parameters, parameters, strict=True):
            type_name = clr_type(documented[member.name].type)
            is_optional = member in op.signature.optional
            if name == "fsharp" and is_optional:
                type_name = f"FSharpOption<{type_name}>"
            elif is_optional:
                shown = member.default if member.type in ("int", "float", "bool") else None
                assert default_value(parameter) == comparable(shown)
            assert (parameter["name"], parameter["type"]) == (documented[member.name].name.strip("@[]`"), type_name)
            assert parameter["optional"] == (is_optional and name != "fsharp")
        assert bool(compiled[op.name]["obsolete"]) == bool(op.deprecation)
    assert "Use MatrixInverse instead" in compiled["BatchMatrixInverse"]["obsolete"]


def test_the_cpp_header_declares_what_the_csharp_assembly_has(standard, methods):
    compiled, setters = methods("csharp"), methods("csharp", "OperationDescription")
    header = dict(standard("cpp").project())["Graph.h"]
    counts = {name: [] for name in compiled}
    for obsolete, returns, name, declared, body in CPP_METHOD.findall(header):
        method, expected = compiled[name], compiled[name]["parameters"]
        pairs = [each.rsplit(" ", 1) for each in re.sub(r"__identifier\((\w+)\)", r"\1", declared).split(", ") if each]
        types = {parameter: clr_type(type_name) for type_name, parameter in pairs}
        assert list(types.items()) == [(each["name"], each["type"]) for each in expected[: len(types)]]
        assert (returns, json.loads(obsolete or "null")) == (method["returns"], method["obsolete"])
        counts[name].append(len(types))
        body = re.sub(r"__identifier\((\w+)\)", r"\1", body)
        if len(types) < len(expected):
            passed = re.fullmatch(rf"\s*return Graph::{name}\((.*)\);\s*", body)[1].split(", ")
            assert passed[: len(types)] == list(types)
            assert list(map(cpp_value, passed[len(types) :])) == list(map(default_value, expected[len(types) :]))
            continue
        calls = re.findall(r'->(Add\w+|SetAttr\w+|Optional\w+)\((?:"\w+", )?(\w+)', body)
        assert [parameter for _, parameter in calls] == list(types)[:-1]
        for setter, parameter in calls:
            assert setters[setter]["parameters"][not setter.startswith("Add")]["type"] == types[parameter]
    for name, method in compiled.items():
        required = sum(not parameter["optional"] for parameter in method["parameters"])
        assert sorted(counts[name]) == list(range(required, len(method["parameters"]) + 1)), name


@pytest.mark.parametrize("name", COMPILED)
def test_an_eager_method_takes_what_the_graphs_does(methods, name):
    eager, in_graph = methods(name, "Ops"), methods(name)
    ops = [op for op in installed_registry().values() if not any(arg.is_ref for arg in (*op.inputs, *op.outputs))]
    assert eager.keys() == {op.name for op in ops}
    for op in ops:
        wanted = [each | {"type": each["type"].replace("Output", "Tensor")} for each in in_graph[op.name]["parameters"]]
        assert eager[op.name]["parameters"] == wanted[:-1]
        returned = re.findall(r"Tensor(\[\])?", eager[op.name]["returns"])
        assert returned == ["[]" * arg.is_list for arg in op.outputs]


def test_the_eager_cpp_header_declares_what_the_csharp_assembly_has(standard, methods):
    header = re.sub(r"__identifier\((\w+)\)", r"\1", dict(standard("cpp").project())["Ops.h"])
    declared = {
        (
            returns.replace("array<Tensor^>^", "Tensor[]").replace("^", "").replace("void", "Void"),
            name,
            *((clr_type(each.rsplit(" ", 1)[0]), each.split()[-1]) for each in parameters.split(", ") if each),
        )
        for returns, name, parameters in re.findall(r"^    static (.+) (\w+)\((.*)\)$", header, re.M)
    }
    assert declared == {
        (method["returns"], name, *((each["type"], each["name"]) for each in method["parameters"][:count]))
        for name, method in methods("csharp", "Ops").items()
        for count in range(sum(not each["optional"] for each in method["parameters"]), len(method["parameters"]) + 1)
    }


def test_no_op_can_hide_a_member_of_the_graph(methods):
    assert {name.removeprefix("get_") for name in methods("csharp", "GraphBase")} <= GRAPH_MEMBERS


@pytest.mark.parametrize("name", COMPILED)
def test_an_ide_has_docs_for_every_method_and_parameter(standard, built, name):
    docs = ElementTree.parse(built(name) / f"{standard(name).assembly}.xml")
    members = {re.match(r"M:.*?Graph\.(\w+)\(|", each.get("name"))[1]: each for each in docs.iter("member")}
    for op in installed_registry().values():
        parts = [members[op.name].find("summary"), *members[op.name].findall("param"), members[op.name].find("returns")]
        assert len(parts) == len(op.signature.parameters) + 3
        assert all("".join(part.itertext()).strip() for part in parts)
    assert "'tag/image'" in "".join(members["ImageSummary"].itertext())
    assert not re.search(
        r"\\\\\(|```", "".join([*members["Abs"].itertext(), *members["TensorArrayConcatV3"].itertext()])
    )
