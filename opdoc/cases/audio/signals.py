"""WAV files, spectrograms and mel-frequency cepstra."""

import numpy as np

from opdoc.cases.audio._signals import cepstra, spectrogram, wav
from opdoc.cases.kit import Builder, case

STEREO = np.array([[0, 0.5], [-0.25, 0.125], [0.75, -1]])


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


@case("AudioSpectrogram")
def overlapping_windows(g: Builder) -> None:
    audio = g.sample(8, 1, high=1)
    g.expect(g.op(audio, window_size=4, stride=2), spectrogram(audio, 4, 2))


@case("AudioSpectrogram")
def power_of_two_channels(g: Builder) -> None:
    audio = g.sample(9, 2, high=1)
    g.expect(g.op(audio, window_size=6, stride=3, magnitude_squared=True), spectrogram(audio, 6, 3) ** 2)


@case("Mfcc")
def three_coefficients_of_four_bands(g: Builder) -> None:
    power, rate, low, high, bands = g.sample(1, 1, 17, low=0.25), 8000, 100, 3900, 4
    found = g.op(
        power,
        rate,
        lower_frequency_limit=low,
        upper_frequency_limit=high,
        filterbank_channel_count=bands,
        dct_coefficient_count=3,
    )
    g.expect(found, cepstra(power, rate, low, high, bands, 3))
