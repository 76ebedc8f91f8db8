"""Fourier transforms. Each is linear, so its gradient is its adjoint."""

from opdoc.gradients.common import fitted, joined, like, shape, where
from opdoc.gradients.declare import rules
from opdoc.gradients.symbols import Tensor, call, ops


def _declare(rank: int, suffix: str) -> None:
    def count(x: Tensor) -> Tensor:
        return like(ops.Prod(shape(x)[-rank:], 0), x)

    def of_forward(grad: Tensor) -> Tensor:
        return call(f"IFFT{suffix}", grad) * count(grad)

    def of_real(x: Tensor, fft_length: Tensor, grad: Tensor) -> Tensor:
        whole_spectrum = fitted(grad, joined(shape(grad)[:-rank], fft_length))
        return fitted(like(of_forward(whole_spectrum), x), shape(x))

    def of_inverse_real(x: Tensor, fft_length: Tensor, grad: Tensor) -> Tensor:
        """Each frequency stands for its mirror image too, unless it is its own."""
        spectrum = call(f"RFFT{suffix}", grad / count(grad), fft_length, Tcomplex=x.dtype)
        is_own_mirror = ops.Equal(2 * ops.Range(0, shape(spectrum)[-1], 1) % ops.Maximum(fft_length[-1], 1), 0)
        return fitted(where(is_own_mirror, spectrum, 2 * spectrum), shape(x))

    rules(
        {
            f"FFT{suffix}": of_forward,
            f"IFFT{suffix}": lambda grad: call(f"FFT{suffix}", grad) / count(grad),
            f"RFFT{suffix}": of_real,
            f"IRFFT{suffix}": of_inverse_real,
        }
    )


_declare(1, "")
_declare(2, "2D")
_declare(3, "3D")
