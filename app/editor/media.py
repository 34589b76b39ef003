"""Sound and pictures for the editor."""

import io

import numpy as np
import soundfile
from PIL import Image
from scipy.fft import rfft
from scipy.ndimage import convolve1d

from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, resample

_RATE, _WINDOW, _HOP, _BINS = 16_000, 112, 32, 160
_MOST_COLUMNS = 8000
_RANGE_DB = 58
_PULSE = 0.1, 0.25, 0.3, 0.25, 0.1


def wav_of(samples: Floats, rate: int, *, slow: bool = False) -> bytes:
    """With `slow`, at half the speed and the same pitch."""
    if slow:
        samples = half_speed(samples, rate)
    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), rate, subtype="PCM_16", format="wav")
    return file.getvalue()


def half_speed(samples: Floats, rate: int) -> Floats:
    """Overlap-add of pieces, each shifted to continue the wave of the last (WSOLA).

    A phase vocoder would smear the bursts and onsets that an annotator is listening for.
    """
    hop, slack = rate // 80, rate // 160
    padded = np.pad(samples, (hop + slack, 4 * hop))
    window = np.hanning(2 * hop + 1)[:-1].astype(np.float32)
    slowed = np.zeros(2 * len(samples) + 4 * hop, dtype=np.float32)
    position = slack
    for at in range(0, 2 * len(samples) + hop, hop):
        slowed[at : at + 2 * hop] += padded[position : position + 2 * hop] * window
        earliest = (at + hop) // 2
        match = np.correlate(padded[earliest : earliest + hop + 2 * slack], padded[position + hop : position + 2 * hop])
        position = earliest + int(match.argmax())
    return slowed[hop : hop + 2 * len(samples)]


def spectrogram_of(samples: Floats) -> bytes:
    """A grey JPEG up to 8 kHz, dark where it is loud. The window of 7 ms shows bursts and formants sharply."""
    sound = resample(samples, SAMPLE_RATE, _RATE)
    hop = max(_HOP, len(sound) // _MOST_COLUMNS)
    emphasised = np.pad(sound - 0.95 * np.append(np.float32(0), sound[:-1]), ((_WINDOW - hop + 1) // 2, _WINDOW))
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, _WINDOW)[::hop][: max(1, round(len(sound) / hop))]
    power = np.abs(rfft(frames * np.hanning(_WINDOW).astype(np.float32), 2 * _BINS)[:, :_BINS]) ** 2
    # Averaged over one glottal pulse, whose stripes would turn into moiré when the picture is scaled.
    level = 10 * np.log10(convolve1d(power, _PULSE, axis=0) + 1e-12)
    darkness = np.clip(1 + (level - max(level.max() - 4, -40)) / _RANGE_DB, 0, 1) ** 1.4
    file = io.BytesIO()
    Image.fromarray((255 * (1 - darkness.T[::-1])).astype(np.uint8)).save(file, "jpeg", quality=88)
    return file.getvalue()
