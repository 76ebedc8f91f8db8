"""CSV, raw bytes, serialized tensors and other protocol buffers."""

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Builder, case
from opdoc.cases.parsing._messages import tensor_proto


@case("DecodeCSV")
def quotes_and_a_default(g: Builder) -> None:
    records = g.array(['1,"oak, red",2.5', "2,elm,"], "string")
    defaults = [g.constant([], "int32"), g.constant([], "string"), g.constant([-1], "float32")]
    g.expect(g.DecodeCSV(records, defaults), [[1, 2], ["oak, red", "elm"], [2.5, -1]])


@case("DecodeCSV")
def chosen_columns_of_another_dialect(g: Builder) -> None:
    attrs = {"field_delim": ";", "use_quote_delim": False, "na_value": "NA", "select_cols": [0, 2]}
    columns = g.DecodeCSV(g.array(['"a";x;NA', "b;y;4"], "string"), [[""], [-1]], **attrs)
    g.expect(columns, [['"a"', "b"], [-1, 4]])


@case("DecodeCSV", refused="Expect 2 fields but have 3")
def too_many_fields(g: Builder) -> None:
    g.fetch(g.DecodeCSV(g.array(["1,2,3"], "string"), [[0], [0]]))


@case("DecodeRaw", dtype="int16", sweep="out_type")
def little_endian(g: Builder) -> None:
    rows = g.sample(2, 2)
    g.expect(g.DecodeRaw(g.array([row.tobytes() for row in rows], "string"), out_type=g.type), rows)


@case("DecodeRaw")
def big_endian(g: Builder) -> None:
    g.expect(g.DecodeRaw(g.array(b"\x01\x02\x00\x03", "string"), out_type="int16", little_endian=False), [0x0102, 3])


@case("DecodeRaw", refused="all be the same size")
def lengths_differ(g: Builder) -> None:
    g.fetch(g.DecodeRaw(g.array(["ab", "c"], "string"), out_type="uint8"))


@case("DecodePaddedRaw", dtype="uint8", sweep="out_type")
def cut_or_filled_with_zeros(g: Builder) -> None:
    long, short = g.sample(3, low=1), g.sample(1, low=1)
    output = g.op(g.array([long.tobytes(), short.tobytes()], "string"), 2 * long.itemsize, out_type=g.type)
    g.expect(output, [long[:2], [short[0], 0]])


@case("SerializeTensor", dtype="int16")
def as_a_tensor_proto(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.SerializeTensor(x), tensor_proto(x, g.type))


@case("ParseTensor", dtype="int16", sweep="out_type")
def from_a_tensor_proto(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.ParseTensor(g.array(tensor_proto(x, g.type), "string"), out_type=g.type), x)


@case("ParseTensor", refused="Type mismatch")
def does_not_convert(g: Builder) -> None:
    g.fetch(g.ParseTensor(g.array(tensor_proto(g.sample(2), g.type), "string"), out_type="int32"))


_DIM_TYPE = "tensorflow.TensorShapeProto.Dim"  # These ops know the message types that are linked into TensorFlow.
_DIM = {"message_type": _DIM_TYPE, "field_names": ["size", "name"]}


def _dims() -> list[bytes]:
    return [serialized(_DIM_TYPE, size=300, name="rows"), serialized(_DIM_TYPE, size=4)]


@case("DecodeProtoV2")
def second_message_lacks_a_field(g: Builder) -> None:
    outputs = g.DecodeProtoV2(g.array(_dims(), "string"), output_types=["int64", "string"], **_DIM)
    g.expect(outputs, ([[1, 1], [1, 0]], [[[300], [4]], [["rows"], [""]]]))


@case("DecodeProtoV2")
def from_text(g: Builder) -> None:
    text = g.array(['size: 3 name: "rows"'], "string")
    outputs = g.DecodeProtoV2(text, output_types=["int64", "string"], message_format="text", **_DIM)
    g.expect(outputs, ([[1, 1]], [[[3]], [["rows"]]]))


@case("EncodeProto")
def sizes_say_which_fields_are_set(g: Builder) -> None:
    values = [g.array([[300], [4]], "int64"), g.array([["rows"], ["unused"]], "string")]
    g.expect(g.EncodeProto(g.array([[1, 1], [1, 0]], "int32"), values, **_DIM), _dims())
