"""Converting between floats and quantized tensors that carry their range, and from one range to another."""

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.quantization import Ranged, check_decodes_to, decode

VALUES = [-3, -0.8, 0.3, 1.7, 9]


@case("QuantizeV2", dtype="quint8")
def spread_over_the_range(g: Builder) -> None:
    if g.dtype.itemsize == 4:
        g.skip("float32 has too few digits to tell 32-bit codes apart")
    x, limits = g.array(VALUES, "float32"), np.iinfo(g.dtype)
    codes = np.round((wide(x).clip(-1, 6) + 1) / 7 * (2**limits.bits - 1)) + limits.min
    g.expect(g.op(x, -1, 6, T=g.type), [codes, -1, 6])


@case("QuantizeV2")
def scaled_for_each_column(g: Builder) -> None:
    x, steps = g.array([[1.25, -3], [-0.75, 100]]), np.array([0.5, 0.25])
    attrs = {"mode": "SCALED", "round_mode": "HALF_TO_EVEN", "narrow_range": True, "axis": 1}
    found = g.op(x, g.array(-127 * steps), g.array(127 * steps), T="qint8", **attrs)
    g.expect(found, [np.round(x / steps).clip(-127, 127), -127 * steps, 127 * steps])


@case("QuantizeV2", refused="must be larger than")
def with_the_range_reversed(g: Builder) -> None:
    g.fetch(g.op(g.sample(2), 6, -1, T="quint8"))


@case("Dequantize", dtype="quint8")
def from_the_whole_range(g: Builder) -> None:
    limits = np.iinfo(g.dtype)
    codes = g.array([limits.min, limits.min + 3, limits.max // 2, limits.max])
    g.expect(g.op(codes, g.array(-1, "float32"), g.array(6, "float32")), decode(codes, -1, 6))


@case("Dequantize", not_on={"xla": "XLA has only the MIN_COMBINED mode"})
def scaled_for_each_row(g: Builder) -> None:
    codes, steps = g.sample(2, 3, high=127, dtype="qint8"), np.array([0.5, 0.25])
    found = g.op(codes, g.array(-127 * steps), g.array(127 * steps), mode="SCALED", narrow_range=True, axis=0)
    g.expect(found, wide(codes) * steps[:, None])


@case("XlaDequantize", needs="xla")
def four_bytes_from_each_word(g: Builder) -> None:
    codes = np.array([[0, 10, 100, 255], [64, 32, 16, 8]], np.uint8)
    words = g.array(codes.view(">u4"), "uint32")
    found = g.op(words, min_range=0, max_range=127.5, mode="MIN_COMBINED", transpose_output=False)
    g.expect(found, decode(codes, 0, 127.5))


def accumulated(g: Builder) -> Ranged:
    """32-bit codes for `VALUES`, in a range far wider than they need."""
    return Ranged(g.array(np.round(np.multiply(VALUES, 2**31 / 256)), "qint32"), -256, 256)


@case("RequantizationRange")
def that_the_values_occupy(g: Builder) -> None:
    x = accumulated(g)
    g.expect(g.op(x.codes, *x.range), [min(VALUES), max(VALUES)])


@case("Requantize")
def to_eight_bits(g: Builder) -> None:
    x = accumulated(g)
    g.expect(
        g.op(x.codes, *x.range, -2, 5.96875, out_type="quint8"), [np.round((x.real + 2) * 32).clip(0, 255), -2, 5.96875]
    )


@case("QuantizeDownAndShrinkRange")
def to_the_range_in_use(g: Builder) -> None:
    x = accumulated(g)
    found = g.op(x.codes, *x.range, out_type="quint8")
    g.expect(found[1:], [min(VALUES), max(VALUES)])
    check_decodes_to(g, found, x.real, within=0.025)


def two_channels(g: Builder) -> tuple[Array, Array, Array]:
    """32-bit codes, the largest magnitude of each channel, and what the codes stand for."""
    real, reach = np.array([[[[1.5, -3], [0.25, 5]]]]), np.array([16, 64])
    return g.array(real / reach * 2**31, "qint32"), g.array(reach), real


@case("RequantizationRangePerChannel")
def symmetric_over_all_channels(g: Builder) -> None:
    codes, reach, real = two_channels(g)
    g.expect(g.op(codes, -reach, reach, clip_value_max=100), [-abs(real).max(), abs(real).max()])


@case("RequantizePerChannel")
def to_one_shared_range(g: Builder) -> None:
    codes, reach, real = two_channels(g)
    g.expect(g.op(codes, -reach, reach, -8, 8, out_type="qint8"), [np.round(real * 127 / 8), -8, 8])


@case("CustomAggregator")
def passes_through_and_finds_the_range(g: Builder) -> None:
    if len(g.ops[g.op_name].outputs) == 1:
        g.skip("in this TensorFlow the op does not return its statistics")
    x = g.sample(2, 3)
    g.expect(g.op(x, id="layer", calibration_method=1)[:3], [x, x.min(), x.max()])


# The kernel fills the file only as it is destroyed, too late to check. Eagerly, that would be during another case.
@case("CalibrationStatisticsSaver", needs="graph")
def takes_a_range_and_a_histogram(g: Builder) -> None:
    statistics = [g.array(-1.5), g.array(4), g.array([], "int64")]
    g.op(statistics, ids=["layer"], calibration_methods=[1], output_file_path="statistics.pb")
