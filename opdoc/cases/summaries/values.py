"""Summaries. Each kind comes from one op as a message, and from another as an event in a log."""

import io
import wave
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.helpers import pictures
from opdoc.cases.helpers.datasets import elements, spec
from opdoc.cases.helpers.messages import parsed, serialized
from opdoc.cases.helpers.summaries import check_last_event, check_summary, file_writer, histogram_totals, tags
from opdoc.cases.kit import Array, Builder, case, close, wide
from opdoc.registry.protos import Message

_LOGGED: dict[str, Any] = {"varies": "run"}  # Events carry the time.


def _call_and_check(g: Builder, claim: str, holds: Callable[[Message], Any], **arguments: Any) -> None:
    """Calls the op under test, with a writer if it takes one, and checks the Summary that it makes."""
    if not g.op_name.startswith("Write"):
        check_summary(g, g.op(**arguments), claim, holds)
        return
    writer = file_writer(g)
    g.op(writer, 7, **arguments)
    closed = g.CloseSummaryWriter(writer)
    check_last_event(g, closed, f"at step 7 {claim}", lambda event: event.step == 7 and holds(event.summary))


def _has_scalars(summary: Message, **scalars: float) -> bool:
    return [(value.tag, value.simple_value) for value in summary.value] == list(scalars.items())


@case("ScalarSummary", dtype="float32")
def two_tagged_values(g: Builder) -> None:
    arguments = {"tags": ["loss", "rate"], "values": g.array([3, 5])}
    _call_and_check(g, "loss is 3 and rate is 5", lambda s: _has_scalars(s, loss=3, rate=5), **arguments)


@case("ScalarSummary", refused="not the same shape")
def more_values_than_tags(g: Builder) -> None:
    g.fetch(g.op(["loss"], g.sample(2)))


@case("WriteScalarSummary", dtype="float32", **_LOGGED)
def logs_a_value(g: Builder) -> None:
    _call_and_check(g, "loss is 3", lambda summary: _has_scalars(summary, loss=3), tag="loss", value=g.array(3))


@case("HistogramSummary", dtype="float32")
@case("WriteHistogramSummary", dtype="float32", **_LOGGED)
def of_five_numbers(g: Builder) -> None:
    x = g.sample(5)
    totals = [wide(x).min(), wide(x).max(), 5, wide(x).sum(), (wide(x) ** 2).sum()]
    claim = "the histogram has the numbers' range, count and sums"
    _call_and_check(g, claim, lambda summary: close(histogram_totals(summary), [totals]), tag="weights", values=x)


@case("HistogramSummary", refused="Nan in summary histogram")
def with_a_nan(g: Builder) -> None:
    g.fetch(g.op("weights", g.array([1, np.nan])))


@case("ImageSummary", dtype="uint8", needs="graph")  # Eager execution cannot pass its tensor attr.
@case("WriteImageSummary", dtype="uint8", **_LOGGED)
def first_two_of_three_images(g: Builder) -> None:
    def holds(summary: Message) -> bool:
        shapes = [pictures.png_pixels(value.image.encoded_image_string).shape for value in summary.value]
        return tags(summary) == ["digits/image/0", "digits/image/1"] and shapes == [(1, 2, 1)] * 2

    color = {"bad_color": [255]} if g.op_name.startswith("Write") else {}
    images = g.sample(3, 1, 2, 1, low=0)
    _call_and_check(
        g, "there are two PNGs, 2 wide and 1 high", holds, tag="digits", tensor=images, max_images=2, **color
    )


@case("AudioSummaryV2")
@case("WriteAudioSummary", **_LOGGED)
def clip_of_four_frames(g: Builder) -> None:
    clip = g.array([[0, 0.5, -0.25, 0.125]])

    def holds(summary: Message) -> bool:
        (value,) = summary.value
        with wave.open(io.BytesIO(value.audio.encoded_audio_string)) as wav:
            return wav.getframerate() == 8000 and close(np.frombuffer(wav.readframes(9), "<i2") / 2**15, clip[0])

    _call_and_check(g, "there is a WAV of the samples at 8 kHz", holds, tag="tone", tensor=clip, sample_rate=8000.0)


@case("AudioSummaryV2")
@case("WriteAudioSummary", **_LOGGED)
def first_two_of_three_clips(g: Builder) -> None:
    arguments = {"tag": "tone", "tensor": g.sample(3, 2, low=-1, high=1), "sample_rate": 8000.0, "max_outputs": 2}
    _call_and_check(
        g, "there are two clips", lambda found: tags(found) == ["tone/audio/0", "tone/audio/1"], **arguments
    )


@case("ImageSummary", needs="graph")
def nan_takes_the_bad_color(g: Builder) -> None:
    def holds(summary: Message) -> bool:
        return list(pictures.png_pixels(summary.value[0].image.encoded_image_string).flat) == [0, 77, 255]

    image, grey = g.array([[[[0], [np.nan], [1]]]]), g.array([77], "uint8")
    _call_and_check(g, "the middle pixel is 77", holds, tag="digits", tensor=image, bad_color=grey)


def _has_tensor(summary: Message, expected: Array) -> bool:
    (tensor,) = (value.tensor for value in summary.value)
    shape = tuple(dim.size for dim in tensor.tensor_shape.dim)
    return (shape, tensor.tensor_content) == (expected.shape, expected.tobytes())


@case("TensorSummary", varies="run")  # It holds the node's name.
def of_a_matrix(g: Builder) -> None:
    x = g.sample(2, 3)
    _call_and_check(g, "the summary holds the tensor", lambda summary: _has_tensor(summary, x), tensor=x)


@case({"TensorSummaryV2": "serialized_summary_metadata"})
@case({"WriteSummary": "summary_metadata"}, **_LOGGED)
def tensor_with_metadata(g: Builder, parameter: str) -> None:
    x, metadata = g.sample(2, 3), serialized("tensorflow.SummaryMetadata", display_name="Weights")

    def holds(summary: Message) -> bool:
        labels = [(value.tag, value.metadata.SerializeToString()) for value in summary.value]
        return _has_tensor(summary, x) and labels == [("weights", metadata)]

    _call_and_check(
        g, "the tag, tensor and metadata are there", holds, tag="weights", tensor=x, **{parameter: metadata}
    )


@case("MergeSummary")
def of_two_scalars(g: Builder) -> None:
    parts = [g.ScalarSummary("loss", g.array(3)), g.ScalarSummary("rate", g.array(5))]
    _call_and_check(g, "loss is 3 and rate is 5", lambda summary: _has_scalars(summary, loss=3, rate=5), inputs=parts)


@case("MergeSummary", refused="Duplicate tag loss")
def same_tag_twice(g: Builder) -> None:
    g.fetch(g.op([g.ScalarSummary("loss", g.array(3))] * 2))


@case("WriteRawProtoSummary", **_LOGGED)
def logs_a_ready_summary(g: Builder) -> None:
    ready = g.ScalarSummary("loss", g.array(3))
    _call_and_check(g, "loss is 3", lambda summary: _has_scalars(summary, loss=3), tensor=ready)


@case("WriteGraphSummary", **_LOGGED)
def logs_a_graph(g: Builder) -> None:
    writer, graph = file_writer(g), serialized("tensorflow.GraphDef", 'node { name: "start" op: "NoOp" }')
    g.op(writer, 7, graph)
    check_last_event(g, g.CloseSummaryWriter(writer), "it holds the graph", lambda event: event.graph_def == graph)


@case("ImportEvent", "FlushSummaryWriter", "CloseSummaryWriter", **_LOGGED)
def event_reaches_the_file(g: Builder) -> None:
    writer, event = file_writer(g), serialized("tensorflow.Event", 'step: 7 summary { value { tag: "loss" } }')
    g.ImportEvent(writer, event)
    done = (g.FlushSummaryWriter if g.op_name == "FlushSummaryWriter" else g.CloseSummaryWriter)(writer)
    check_last_event(g, done, "the log ends with the event", lambda last: last == parsed("tensorflow.Event", event))


@case("SummaryWriter", "CreateSummaryFileWriter", **_LOGGED)
def starts_a_log(g: Builder) -> None:
    closed = g.CloseSummaryWriter(file_writer(g))
    check_last_event(g, closed, "the log names its format", lambda event: event.file_version == "brain.Event:2")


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
