"""Small graphs as text."""

FLOAT = "type: DT_FLOAT"


def node(op, inputs=0, name="n", **attrs):
    """`inputs` are names, or how many times it takes `x`."""
    entries = "".join(f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())
    return (
        f'node {{ name: "{name}" op: "{op}" input: {["x"] * inputs if isinstance(inputs, int) else inputs} {entries} }}'
    )


def call(callee, name="n", **attrs):
    return node("PartitionedCall", 0, name, f=f'func {{ name: "{callee}" }}', Tin="list {}", Tout="list {}", **attrs)


def function(name, nodes="", more="", takes="", gives=""):
    args = f'input_arg {{ name: "x" type: {takes} }}' * bool(
        takes
    ) + f'output_arg {{ name: "y" type: {gives} }}' * bool(gives)
    body = nodes.replace("node {", "node_def {")
    return f'function {{ signature {{ name: "{name}" {args} }} {body} {more} }}'


def library(*functions):
    return f"library {{ {' '.join(functions)} }}"
