"""Summaries. Each kind comes from one op as a message, and from another as an event in a log."""

import io
import struct
import wave
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.helpers.datasets import elements, spec
from opdoc.cases.helpers.summaries import (
    AUDIO,
    FILE_VERSION,
    GRAPH,
    IMAGE,
    METADATA,
    SCALAR,
    STEP,
    SUMMARY,
    TAG,
    TENSOR,
    check_last_event,
    file_writer,
    histogram,
    values,
)
from opdoc.cases.helpers.wire import message
from opdoc.cases.kit import Array, Builder, case, close, wide
from opdoc.cases.references.records import fields
from opdoc.registry.protos import message_class

_LOGGED: dict[str, Any] = {"varies": "run"}  # Events carry the time.


def _check_summary(g: Builder, claim: str, holds: Callable[[bytes], Any], **arguments: Any) -> None:
    """Calls the op under test, with a writer if it takes one, and checks the Summary that it makes."""
    if not g.op_name.startswith("Write"):
        g.check(claim, lambda summary: holds(summary.item()), g.op(**arguments))
        return
    writer = file_writer(g)
    g.op(writer, 7, **arguments)
    closed = g.CloseSummaryWriter(writer)
    check_last_event(g, closed, f"at step 7 {claim}", lambda e: fields(e, STEP) == [7] and holds(*fields(e, SUMMARY)))


def _has_scalars(summary: bytes, **scalars: float) -> bool:
    found = list(zip(values(summary, TAG), values(summary, SCALAR), strict=True))
    return found == [(tag.encode(), value) for tag, value in scalars.items()]


@case("ScalarSummary", dtype="float32")
def two_tagged_values(g: Builder) -> None:
    arguments = {"tags": ["loss", "rate"], "values": g.array([3, 5])}
    _check_summary(g, "loss is 3 and rate is 5", lambda s: _has_scalars(s, loss=3, rate=5), **arguments)


@case("ScalarSummary", refused="not the same shape")
def more_values_than_tags(g: Builder) -> None:
    g.fetch(g.op(["loss"], g.sample(2)))


@case("WriteScalarSummary", dtype="float32", **_LOGGED)
def logs_a_value(g: Builder) -> None:
    _check_summary(g, "loss is 3", lambda summary: _has_scalars(summary, loss=3), tag="loss", value=g.array(3))


@case("HistogramSummary", dtype="float32")
@case("WriteHistogramSummary", dtype="float32", **_LOGGED)
def of_five_numbers(g: Builder) -> None:
    x = g.sample(5)
    moments = [wide(x).min(), wide(x).max(), 5, wide(x).sum(), (wide(x) ** 2).sum()]
    claim = "the histogram has the numbers' range, count and sums"
    _check_summary(g, claim, lambda summary: close(histogram(summary), moments), tag="weights", values=x)


@case("HistogramSummary", refused="Nan in summary histogram")
def with_a_nan(g: Builder) -> None:
    g.fetch(g.op("weights", g.array([1, np.nan])))


@case("ImageSummary", dtype="uint8", needs="graph")  # Eager execution cannot pass its tensor attr.
@case("WriteImageSummary", dtype="uint8", **_LOGGED)
def first_two_of_three_images(g: Builder) -> None:
    def holds(summary: bytes) -> bool:
        sizes = [struct.unpack(">2I", png[16:24]) for png in values(summary, IMAGE, 4) if png.startswith(b"\x89PNG")]
        return values(summary, TAG) == [b"digits/image/0", b"digits/image/1"] and sizes == [(2, 1)] * 2

    color = {"bad_color": [255]} if g.op_name.startswith("Write") else {}
    images = g.sample(3, 1, 2, 1, low=0)
    _check_summary(
        g, "there are two PNGs, 2 wide and 1 high", holds, tag="digits", tensor=images, max_images=2, **color
    )


@case("AudioSummaryV2")
@case("WriteAudioSummary", **_LOGGED)
def clip_of_four_frames(g: Builder) -> None:
    clip = g.array([[0, 0.5, -0.25, 0.125]])

    def holds(summary: bytes) -> bool:
        with wave.open(io.BytesIO(*values(summary, AUDIO, 4))) as wav:
            return wav.getframerate() == 8000 and close(np.frombuffer(wav.readframes(9), "<i2") / 2**15, clip[0])

    _check_summary(g, "there is a WAV of the samples at 8 kHz", holds, tag="tone", tensor=clip, sample_rate=8000.0)


def _has_tensor(summary: bytes, expected: Array) -> bool:
    tensor = message_class("TensorProto").FromString(*values(summary, TENSOR))
    shape = tuple(dim.size for dim in tensor.tensor_shape.dim)
    return (shape, tensor.tensor_content) == (expected.shape, expected.tobytes())


@case("TensorSummary", varies="run")  # It holds the node's name.
def of_a_matrix(g: Builder) -> None:
    x = g.sample(2, 3)
    _check_summary(g, "the summary holds the tensor", lambda summary: _has_tensor(summary, x), tensor=x)


@case({"TensorSummaryV2": "serialized_summary_metadata"})
@case({"WriteSummary": "summary_metadata"}, **_LOGGED)
def tensor_with_metadata(g: Builder, parameter: str) -> None:
    x, metadata = g.sample(2, 3), message({2: b"Weights"})

    def holds(summary: bytes) -> bool:
        return _has_tensor(summary, x) and values(summary, TAG) + values(summary, METADATA) == [b"weights", metadata]

    _check_summary(g, "the tag, tensor and metadata are there", holds, tag="weights", tensor=x, **{parameter: metadata})


@case("MergeSummary")
def of_two_scalars(g: Builder) -> None:
    parts = [g.ScalarSummary("loss", g.array(3)), g.ScalarSummary("rate", g.array(5))]
    _check_summary(g, "loss is 3 and rate is 5", lambda summary: _has_scalars(summary, loss=3, rate=5), inputs=parts)


@case("MergeSummary", refused="Duplicate tag loss")
def same_tag_twice(g: Builder) -> None:
    g.fetch(g.op([g.ScalarSummary("loss", g.array(3))] * 2))


@case("WriteRawProtoSummary", **_LOGGED)
def logs_a_ready_summary(g: Builder) -> None:
    ready = g.ScalarSummary("loss", g.array(3))
    _check_summary(g, "loss is 3", lambda summary: _has_scalars(summary, loss=3), tensor=ready)


@case("WriteGraphSummary", **_LOGGED)
def logs_a_graph(g: Builder) -> None:
    writer, graph = file_writer(g), message({1: message({1: b"start", 2: b"NoOp"})})
    g.op(writer, 7, graph)
    check_last_event(g, g.CloseSummaryWriter(writer), "it holds the graph", lambda e: fields(e, GRAPH) == [graph])


@case("ImportEvent", "FlushSummaryWriter", "CloseSummaryWriter", **_LOGGED)
def event_reaches_the_file(g: Builder) -> None:
    writer, event = file_writer(g), message({STEP: 7, SUMMARY: message({1: message({TAG: b"loss"})})})
    g.ImportEvent(writer, event)
    done = (g.FlushSummaryWriter if g.op_name == "FlushSummaryWriter" else g.CloseSummaryWriter)(writer)
    check_last_event(g, done, "the log ends with the event", lambda last: last == event)


@case("SummaryWriter", "CreateSummaryFileWriter", **_LOGGED)
def starts_a_log(g: Builder) -> None:
    closed = g.CloseSummaryWriter(file_writer(g))
    check_last_event(g, closed, "the log names its format", lambda e: fields(e, FILE_VERSION) == [b"brain.Event:2"])


@case("BoostedTreesMakeStatsSummary", not_run="no kernel on this device")
def of_one_feature(g: Builder) -> None:
    ids, statistic = g.placeholder("int32", [4], "ids"), g.placeholder("float32", [4, 1], "statistic")
    g.op(ids, statistic, statistic, [ids], max_splits=2, num_buckets=3)


@case("CreateSummaryDbWriter")
def logs_to_sqlite(g: Builder) -> None:
    writer = g.SummaryWriter(shared_name="writer")
    g.op(writer, "runs.db", "trees", "first", "user")
    g.WriteScalarSummary(writer, 7, "loss", g.array(3))
    g.CloseSummaryWriter(writer)
    rows = g.SqlDataset("sqlite", "runs.db", "SELECT run_name, tag_name FROM Runs, Tags", **spec("string", "string"))
    g.expect(elements(g, rows, "string", "string"), [["first"], ["loss"]])
