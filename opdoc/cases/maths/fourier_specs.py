"""Discrete Fourier transforms, on generated inputs."""

import numpy as np

from opdoc.cases.kit import Array, Dims, OneOf, Size, Tensor, spec


def _lengths(dims: tuple[int, ...]) -> OneOf:
    """The whole signal, less of it, or more, which is documented to pad it."""
    return OneOf(list(dims), [max(size - 1, 1) for size in dims], [(size + 1) // 2 for size in dims], _longer(dims))


def _longer(dims: tuple[int, ...]) -> list[int]:
    return [*dims[:-1], 2 * dims[-1] + 2]


def _signal_lengths(dims: tuple[int, ...]) -> OneOf:
    """Odd and even ones that have a spectrum of this shape, and ones that crop and pad it."""
    *outer, inner = dims
    cropped = [(size + 1) // 2 for size in dims]
    return OneOf([*outer, max(2 * inner - 2, 1)], [*outer, 2 * inner - 1], cropped, _longer(dims))


def _specs(rank: int, suffix: str) -> None:
    axes = tuple(range(-rank, 0))

    def transform(input: Array, op: str) -> Array:
        function = np.fft.ifftn if op.startswith("I") else np.fft.fftn
        return function(input, axes=axes) if input.size else input

    def of_real(input: Array, fft_length: list[int]) -> Array:
        return np.fft.rfftn(input, fft_length, axes)

    def to_real(input: Array, fft_length: list[int]) -> Array:
        return np.fft.irfftn(input, fft_length, axes)

    longest = {1: None, 2: 1031, 3: 12}[rank]
    signal = {"input": Tensor("batch dims"), "dims": Dims(rank, rank, Size(1, longest))}
    spec(
        f"FFT{suffix}",
        f"IFFT{suffix}",
        domain=signal | {"dims": Dims(rank, rank, Size(0, longest))},
        reference=transform,
        accuracy="largest",
    )
    spec(
        {f"RFFT{suffix}": of_real},
        domain=signal | {"fft_length": _lengths, "Tcomplex": lambda dtype: f"complex{dtype.bits * 2}"},
        accuracy="largest",
    )
    spec(
        {f"IRFFT{suffix}": to_real},
        domain=signal | {"fft_length": _signal_lengths, "Treal": lambda dtype: f"float{dtype.bits // 2}"},
        accuracy="largest",
    )


for rank, suffix in {1: "", 2: "2D", 3: "3D"}.items():
    _specs(rank, suffix)
