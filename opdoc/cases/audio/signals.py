"""WAV files, spectrograms and mel-frequency cepstra."""

import io
import wave
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide

STEREO = np.array([[0, 0.5], [-0.25, 0.125], [0.75, -1]])


def wav(samples: Array, rate: int) -> bytes:
    contents = io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setparams((samples.shape[1], 2, rate, len(samples), "NONE", ""))
        file.writeframes((samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16).tobytes())
    return contents.getvalue()


@case("DecodeWav")
def three_stereo_samples(g: Builder) -> None:
    g.expect(g.op(g.array(wav(STEREO, 8000), "string")), [STEREO, 8000])


@case("DecodeWav")
def first_channel_padded_with_silence(g: Builder) -> None:
    found = g.op(g.array(wav(STEREO, 8000), "string"), desired_channels=1, desired_samples=4)
    g.expect(found.audio, [*STEREO[:, :1], [0]])


@case("DecodeWav", refused="Expected RIFF")
def another_format(g: Builder) -> None:
    g.fetch(g.op(g.array("OggS and so on", "string")))


@case("EncodeWav")
def loud_samples_are_clipped(g: Builder) -> None:
    g.expect(g.op(g.array(2 * STEREO), 8000), wav(2 * STEREO, 8000))


def spectrogram(audio: Array, window_size: int, stride: int) -> Array:
    """A periodic Hann window, padded to a power of two."""
    frames = np.lib.stride_tricks.sliding_window_view(wide(audio).T, window_size, axis=1)[:, ::stride]
    return np.abs(np.fft.rfft(frames * np.hanning(window_size + 1)[:-1], 1 << (window_size - 1).bit_length()))


@case("AudioSpectrogram")
def overlapping_windows(g: Builder) -> None:
    audio = g.sample(8, 1, high=1)
    g.expect(g.op(audio, window_size=4, stride=2), spectrogram(audio, 4, 2))


@case("AudioSpectrogram")
def power_of_two_channels(g: Builder) -> None:
    audio = g.sample(9, 2, high=1)
    g.expect(g.op(audio, window_size=6, stride=3, magnitude_squared=True), spectrogram(audio, 6, 3) ** 2)


def mel(hertz: Any) -> Array:
    return np.asarray(1127 * np.log1p(hertz / 700))


@case("Mfcc")
def three_coefficients_of_four_bands(g: Builder) -> None:
    power, rate, low, high, bands = g.sample(1, 1, 17, low=0.25), 8000, 100, 3900, 4
    peaks, frequencies = np.linspace(mel(low), mel(high), bands + 2), mel(np.linspace(0, rate / 2, 17))
    triangles = np.array([np.interp(frequencies, peaks[band : band + 3], [0, 1, 0]) for band in range(bands)])
    cosines = np.sqrt(2 / bands) * np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, range(3)))
    found = g.op(
        power,
        rate,
        lower_frequency_limit=low,
        upper_frequency_limit=high,
        filterbank_channel_count=bands,
        dct_coefficient_count=3,
    )
    g.expect(found, np.log(np.sqrt(wide(power)) @ triangles.T) @ cosines)
