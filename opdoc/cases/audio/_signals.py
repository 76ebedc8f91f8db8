"""WAV files, spectrograms and mel-frequency cepstra, without TensorFlow."""

import io
import wave
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, wide


def wav(samples: Array, rate: int) -> bytes:
    contents = io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setparams((samples.shape[1], 2, rate, len(samples), "NONE", ""))
        file.writeframes((samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16).tobytes())
    return contents.getvalue()


def spectrogram(audio: Array, window_size: int, stride: int) -> Array:
    """A periodic Hann window, padded to a power of two."""
    frames = wide(audio).T[:, np.arange(0, len(audio) - window_size + 1, stride)[:, None] + np.arange(window_size)]
    return np.abs(np.fft.rfft(frames * np.hanning(window_size + 1)[:-1], 1 << (window_size - 1).bit_length()))


def _mel(hertz: Any) -> Array:
    return np.asarray(1127 * np.log1p(hertz / 700))


def cepstra(
    spectrogram: Array,
    sample_rate: int,
    lower_frequency_limit: float,
    upper_frequency_limit: float,
    filterbank_channel_count: int,
    dct_coefficient_count: int,
) -> Array:
    """As in HTK, the bin that holds the lower limit is left out."""
    bands, hertz = filterbank_channel_count, np.linspace(0, sample_rate / 2, spectrogram.shape[-1])
    peaks = np.linspace(_mel(lower_frequency_limit), _mel(upper_frequency_limit), bands + 2)
    triangles = np.array([np.interp(_mel(hertz), peaks[band : band + 3], [0, 1, 0]) for band in range(bands)])
    energies = np.sqrt(wide(spectrogram)) @ (triangles * (hertz - hertz[1] / 2 > lower_frequency_limit)).T
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, range(dct_coefficient_count)))
    return np.asarray(np.log(np.maximum(energies, 1e-12)) @ cosines * np.sqrt(2 / bands))
