"""Makes up legal OpDefs whose names, defaults and prose are awkward for at least one language."""

import random

OP_NAMES = """
    Abstract Array Assert Attrs Boolean Byte Case Class Close Const Constant Create DataType Deprecated Dim Dispose
    Double End Equals Error Exception Finalize Float For Function GetHashCode GetType Gradients Graph Half HashCode If
    Import Index Integer Item Iterable Iterator Lambda List Long Math Me Module New NewOperation None Nothing Number
    Object Op Operand Operands Operation Ops Optional Options Output Override PrimitiveOp Record Scope Search Select
    Session Shape Single String Sub System T Tensor TensorFlow ToString True Type U UInt8 Void Wait While WithName Zeros
    RGBToXY RgbToXy RGBTOXY A_B A>B Acme>Resample Acme>Deep>Op Acme_Resample Trailing_ Two__Scores X2D
""".split()  # noqa: SIM905
ARG_NAMES = """
    abstract and args as as_output assert async await base begin bool boolean break byte case catch char checked class
    clone const create def default del delegate dim do done double each elif end enum equals event exception expect
    false final finalize float for from fun function gcnew get_class global goto graph handles hash_code if import in
    index inline int interface internal is iterator java lambda let lock long match me member mod module name namespace
    native new next not nothing notify null nullptr object of op op_builder op_name open operation operator option
    options opts or org out output outputs override parameters params pass property raise record ref reference result
    return scope sealed select self shape single static step string struct super switch template tf tf_event then this
    throw to to_string true try type typeof use val value var void wait when while with yield
    a_b a__b a_b_ ab x x_ x_1 x1 x__1
""".split()  # noqa: SIM905
# Only an attr's name may have capitals.
ATTR_NAMES = [*ARG_NAMES, *"T U N K k aB A_b opName OpName None True Options Scope DataType Shape String".split()]  # noqa: SIM905

DTYPES = [
    f"DT_{name}"
    for name in "FLOAT DOUBLE INT32 INT64 UINT8 INT8 UINT64 BOOL STRING HALF BFLOAT16 COMPLEX64 QINT8 VARIANT".split()  # noqa: SIM905
]
STRINGS = [b"", b"a b", b"\n", b"\r\n\t", b'"', b"'", b"\\", b"\\u000a", b"\xff\x00", b"*/", b"*)", b"{0}", b"%s $x"]
STRINGS += [text.encode() for text in ("Größe", "形状", "\u2028", "\u201cquoted\u201d", "😀", '"""', "??/")]
VALUES = {
    "int": [f"i: {number}" for number in (0, 1, -1, 2**31, -(2**31) - 1, 2**63 - 1, -(2**63))],
    "float": [f"f: {text}" for text in ("0", "-0.0", "0.1", "1e-45", "1e20", "3.4028234e38", "inf", "-inf", "nan")],
    "bool": ["b: true", "b: false"],
    "shape": ["shape { }", "shape { unknown_rank: true }", "shape { dim { size: -1 } dim { size: 0 } }"],
    "tensor": [
        "tensor { dtype: DT_INT32 tensor_shape { } int_val: 7 }",
        "tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: nan float_val: -inf }",
        'tensor { dtype: DT_STRING tensor_shape { } string_val: "\\377*/" }',
    ],
    "func": ["func { }", 'func { name: "some_function" }'],
}
PROSE = [
    "Plain words.",
    "Closes comments: */ and *) and --> and ]]> and ''' and \"\"\".",
    "Opens them: /* and (* and <!-- and <![CDATA[.",
    "While a < b && b > c, see `List<T>`, `*/`, &amp; and &nosuch;.",
    "@param x, {@code y}, {@link Nothing} and\n@deprecated at the start of a line.",
    "Reads C:\\users\\new\\x and \\N{DASH} and \\u002a\\u002f.",
    "{{ 7 * 7 }} {% raw %} ${HOME} %(name)s {0}",
    "<script>document.title = 'ran'</script> <b>bold <img src=x onerror=alert(1)>",
    '[bad](javascript:void(0)) [good](https://example.com/a?b=1&c="2") <https://example.com/*/x>',
    "$$y = \\frac{1}{1 + e^{-x}}$$ and \\\\(x_i < \\alpha\\\\) and $5.",
    "    ```python\n    a fence that is never closed */",
    "```\n@decorated\n* star\n/ slash \\\n```",
    "# Heading\n\n* one\n  * nested\n* two\n\n1. first\n\n> quoted",
    "| a | b |\n| - | - |\n| `x < y` | **z** |",
    "Größe, 形状, 😀, \u2028 and \u0085 and \u202e, a bell \a and a form feed \f.",
    "Windows line ends\r\nand a lone\rreturn.",
    "Ends with a backslash \\",
    ":ref:`role` and .. directive:: and ``double`` and trailing_",
]


def awkward_op_list(seed: int, count: int) -> str:
    """A text OpList of `count` ops, the same for the same seed."""
    rng = random.Random(seed)
    names = rng.sample(OP_NAMES, min(count, len(OP_NAMES)))
    names += [f"{rng.choice(OP_NAMES)}{number}" for number in range(len(names), count)]
    return "".join(_OpWriter(rng).write(name, names) for name in names)


def _quoted(text: str | bytes) -> str:
    data = text.encode() if isinstance(text, str) else text
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in data) + '"'


class _OpWriter:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.taken: set[str] = set()
        self.attrs: list[str] = []
        # The attrs that arguments name, by role, so that arguments can share them.
        self.shared: dict[str, list[str]] = {"type": [], "list(type)": [], "int": []}

    def write(self, name: str, all_names: list[str]) -> str:
        rng = self.rng
        fields = [f"input_arg {{ {self._arg()} }}" for _ in range(rng.randrange(5))]
        fields += [f"output_arg {{ {self._arg()} }}" for _ in range(rng.choice([0, 1, 1, 2, 3]))]
        for _ in range(rng.randrange(6)):
            self._attr(rng.choice([*VALUES, "string", "type"]), is_list=rng.random() < 0.3)
        rng.shuffle(self.attrs)
        fields += [*self.attrs, self._prose("summary", 1), self._prose("description", 4)]
        if rng.random() < 0.15:
            explanation = rng.choice([f"Use {rng.choice(all_names)} instead.", *PROSE])
            fields.append(f"deprecation {{ version: {rng.choice([1, 10**6])} explanation: {_quoted(explanation)} }}")
        if rng.random() < 0.2:
            fields.append("is_stateful: true")
        return "op {\n" + "".join(f"  {field}\n" for field in (f'name: "{name}"', *fields) if field) + "}\n"

    def _name(self, pool: list[str]) -> str:
        # Half the time, a name that some casing or escaping rule would confuse with one already here.
        folded = {name.replace("_", "").lower() for name in self.taken}
        free = [name for name in pool if name not in self.taken]
        twins = [name for name in free if name.replace("_", "").lower() in folded]
        name = self.rng.choice(twins if twins and self.rng.random() < 0.5 else free)
        self.taken.add(name)
        return name

    def _prose(self, field: str, most: int) -> str:
        paragraphs = self.rng.sample(PROSE, self.rng.randint(0, most))
        return f"{field}: " + _quoted("\n\n".join(paragraphs)) if paragraphs else ""

    def _arg(self) -> str:
        rng = self.rng
        parts = [f'name: "{self._name(ARG_NAMES)}"']
        form = rng.random()
        if form < 0.15:
            parts.append(f'type_list_attr: "{self._shared("list(type)")}"')
        else:
            parts.append(f"type: {rng.choice(DTYPES)}" if form < 0.5 else f'type_attr: "{self._shared("type")}"')
            if rng.random() < 0.25:
                parts.append(f'number_attr: "{self._shared("int")}"')
        if rng.random() < 0.05:
            parts.append("is_ref: true")
        return " ".join([*parts, self._prose("description", 1)])

    def _shared(self, role: str) -> str:
        known = self.shared[role]
        if not known or self.rng.random() < 0.5:
            known.append(self._length() if role == "int" else self._attr("type", is_list=role != "type"))
        return self.rng.choice(known)

    def _length(self) -> str:
        default = self.rng.choice(["", "default_value { i: 2 }"])
        return self._add_attr("int", f"has_minimum: true minimum: {self.rng.randrange(3)} {default}")

    def _attr(self, kind: str, *, is_list: bool) -> str:
        rng = self.rng
        enumerable = {"string": [f"s: {_quoted(s)}" for s in STRINGS], "type": [f"type: {d}" for d in DTYPES]}
        values = (VALUES | enumerable)[kind]
        parts = []
        if kind in enumerable and rng.random() < 0.5:
            values = rng.sample(values, rng.randint(1, 4))
            parts.append(f"allowed_values {{ list {{ {' '.join(values)} }} }}")
        if rng.random() < 0.6:
            items = " ".join(rng.choices(values, k=rng.randrange(3) if is_list else 1))
            parts.append(f"default_value {{ list {{ {items} }} }}" if is_list else f"default_value {{ {items} }}")
        return self._add_attr(f"list({kind})" if is_list else kind, " ".join(parts))

    def _add_attr(self, type_name: str, rest: str) -> str:
        name = self._name(ATTR_NAMES)
        self.attrs.append(f'attr {{ name: "{name}" type: "{type_name}" {rest} {self._prose("description", 1)} }}')
        return name
