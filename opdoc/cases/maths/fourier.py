"""Discrete Fourier transforms."""

import numpy as np

from opdoc.cases.kit import Builder, case, wide

_SHAPES = {"": (4,), "2D": (2, 4), "3D": (2, 3, 4)}
_GPU_ONLY = "no kernel on this device"


def _by_rank(stem: str) -> dict[str, tuple[int, ...]]:
    return {stem + suffix: shape for suffix, shape in _SHAPES.items()}


@case(_by_rank("FFT"), dtype="complex64", sweep="Tcomplex")
def of_a_complex_signal(g: Builder, shape: tuple[int, ...]) -> None:
    x = g.sample(*shape)
    g.expect(g.op(x), np.fft.fftn(wide(x)))


@case(_by_rank("IFFT"), dtype="complex64", sweep="Tcomplex")
def of_a_spectrum(g: Builder, shape: tuple[int, ...]) -> None:
    x = g.sample(*shape)
    g.expect(g.op(x), np.fft.ifftn(wide(x)))


@case(_by_rank("RFFT"), dtype="float32", sweep="Treal")
def of_a_real_signal(g: Builder, shape: tuple[int, ...]) -> None:
    x = g.sample(*shape)
    g.expect(g.op(x, list(shape), Tcomplex=np.result_type(x, np.complex64)), np.fft.rfftn(wide(x)))


@case(_by_rank("IRFFT"), dtype="complex64", sweep="Tcomplex")
def back_to_a_real_signal(g: Builder, shape: tuple[int, ...]) -> None:
    # Only the spectrum of a real signal has a defined inverse.
    spectrum = g.array(np.fft.rfftn(wide(g.sample(*shape, dtype="float32"))))
    g.expect(g.op(spectrum, list(shape), Treal=spectrum.real.dtype), np.fft.irfftn(wide(spectrum)))


@case("FFT")
def each_row_of_odd_length(g: Builder) -> None:
    x = g.sample(2, 3, dtype="complex64")
    g.expect(g.FFT(x), np.fft.fft(wide(x)))


@case("RFFT")
def cropped_to_fft_length(g: Builder) -> None:
    x = g.sample(6)
    g.expect(g.RFFT(x, [4]), np.fft.rfft(wide(x), 4))


@case("RFFT", refused="must have length of at least")
def does_not_pad(g: Builder) -> None:
    g.fetch(g.RFFT(g.sample(3), [8]))


@case({"FFTND": "complex64", "IFFTND": "complex64", "IRFFTND": "complex64", "RFFTND": "float32"}, not_run=_GPU_ONLY)
def over_two_axes(g: Builder, dtype: str) -> None:
    g.op(g.placeholder(dtype, [4, 3 if g.op_name == "IRFFTND" else 4]), [4, 4], [0, 1])
