"""WAV files, spectrograms and mel-frequency cepstra, on generated inputs."""

import io
import wave
from typing import Any

import numpy as np

from opdoc.cases.audio._signals import cepstra, spectrogram, wav
from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, array, spec

SOUND = {"c": Size(1, 9), "sample_rate": OneOf(8000, 44100, 1)}


def _decoded(samples: Array, sample_rate: int, desired_channels: int, desired_samples: int) -> tuple[Array, int]:
    audio = samples / 2**15
    if desired_channels >= 0:
        audio = np.take(audio, range(desired_channels), axis=1, mode="clip")
    if desired_samples >= 0:
        audio = np.pad(audio, [(0, desired_samples), (0, 0)])[:desired_samples]
    return audio, sample_rate


spec(
    "DecodeWav",
    domain=SOUND
    | {
        "samples": Tensor("n c", -(2**15), 2**15 - 1, dtype="int16"),
        "contents": lambda samples, sample_rate: array(wav(samples / 2**15, sample_rate), "string"),
        "desired_channels": OneOf(-1, 1, 6),
        "desired_samples": OneOf(-1, 1, 7),
    },
    reference=_decoded,
    accuracy="exact",
    invalid=[{"contents": array(wav(np.zeros((9, 2)), 8000)[:-7], "string")}],
)


def _read_back(outputs: list[Array]) -> tuple[Array, int]:
    with wave.open(io.BytesIO(outputs[0].item())) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        return samples.reshape(-1, file.getnchannels()), file.getframerate()


spec(
    "EncodeWav",
    domain=SOUND | {"audio": Tensor("n c", -1.25, 1.25, edges=[-1, 1])},
    observe=_read_back,
    reference=lambda audio, sample_rate: (
        Partial(np.nan_to_num(audio * 2**15).clip(-(2**15), 2**15 - 1), undefined=np.isnan(audio)),
        sample_rate,
    ),
    claim="the file holds the samples, clamped to 16 bits, and their rate",
    accuracy=Accuracy(steps=1),
    invalid=[{"sample_rate": 0}],
)


def _spectrogram(input: Array, window_size: int, stride: int, magnitude_squared: bool) -> Any:
    return spectrogram(input, window_size, stride) ** (1 + magnitude_squared)


spec(
    "AudioSpectrogram",
    domain={
        "c": Size(1, 5),
        "window_size": OneOf(4, 6, 2, 33),
        "stride": OneOf(2, 1, 3, 40),
        "input": lambda n, c, window_size: Tensor([n + window_size - 1, c], -1, 1, special="in range"),
    },
    reference=_spectrogram,
    accuracy="largest",
    invalid=[{"stride": 0}, {"window_size": 1}],
)
spec(
    "Mfcc",
    domain={
        "c": Size(high=5),
        "n": Size(high=131),
        "bins": OneOf(257, 129),
        "spectrogram": Tensor("c n bins", 0, 4, special="in range"),
        "sample_rate": OneOf(8000, 16000),
        "upper_frequency_limit": OneOf(4000.0, 3300.0),
        "lower_frequency_limit": OneOf(20.0, 300.0),
        "filterbank_channel_count": OneOf(40, 16),
        "dct_coefficient_count": OneOf(13, 1, 16),
    },
    reference=cepstra,
    accuracy="largest",
    invalid=[{"dct_coefficient_count": 41}, {"lower_frequency_limit": 5000.0}, {"sample_rate": 0}],
)
