"""Whether two sounds are one recording, and by how much one is delayed."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from annotations.errors import InputError
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, frame_levels, resample

SAME_RECORDING = 0.6
"""The likeness of fingerprints from which two sounds are copies. Other takes of one song stay far below it."""

_SLOWER, _WINDOW, _HOP, _LAG = 7, 256, 32, 4
_BAND_EDGES = np.geomspace(8, 120, 9).astype(int)
_LARGEST = 2**22
_EXCERPT, _FARTHEST = 20 * SAMPLE_RATE, 60 * SAMPLE_RATE
_CLEAR_PEAK = 12


class Match(NamedTuple):
    """The second sound is `delay` samples later than the first. `likeness` is 1 for the same sound and 0 for none."""

    delay: int
    likeness: float


def fingerprint(samples: Floats) -> bytes:
    """For every 5 ms, whether each of eight bands is rising or falling. The sound cannot be got back from it."""
    sound = np.pad(resample(samples, _SLOWER, 1), _WINDOW)
    frames = np.lib.stride_tricks.sliding_window_view(sound, _WINDOW)[::_HOP]
    taper = np.hanning(_WINDOW).astype(np.float32)
    powers = (np.abs(fft.rfft(frames[at : at + 8192] * taper)) ** 2 for at in range(0, len(frames), 8192))
    bands = np.concatenate([np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1] for power in powers])
    # A codec changes what is quiet, so that is drowned in a floor.
    levels = 10 * np.log10(bands + 1e-3 * np.percentile(bands.sum(axis=1), 99) + 1e-12)
    change = levels[_LAG:] - levels[:-_LAG]
    return zlib.compress(np.packbits(np.hstack([change > 0.7, change < -0.7])).tobytes())


def compare(first: bytes, second: bytes) -> Match:
    """Of two fingerprints. What the second has before and after the first does not count against it."""
    ours, theirs = _signs(first), _signs(second)
    size = fft.next_fast_len(len(ours) + len(theirs), real=True)
    spectrum = sum(fft.rfft(a, size).conj() * fft.rfft(b, size) for a, b in zip(ours.T, theirs.T, strict=True))
    overlap = fft.irfft(spectrum, size)
    best = int(overlap.argmax())
    before, peak, after = overlap[best - 1], overlap[best], overlap[(best + 1) % size]
    lag = best if best < len(theirs) else best - size
    shared = np.count_nonzero(ours) * np.count_nonzero(theirs[max(0, lag) : max(0, lag + len(ours))])
    between = (after - before) / (2 * (2 * peak - before - after) + 1e-9)
    return Match(round((lag + between) * _HOP * _SLOWER), float(peak / (shared**0.5 + 1e-9)))


def delay_of_part(whole: Floats, part: Floats) -> int | None:
    """How many samples later `part`, such as a vocal stem, is than it lies in `whole`. None if it is not in there."""
    start = _EXCERPT * int(np.argmax(frame_levels(np.pad(part, (0, -len(part) % _EXCERPT)), _EXCERPT)))
    origin = max(0, start - _FARTHEST)
    excerpt, around = part[start : start + _EXCERPT], whole[origin : start + _EXCERPT + _FARTHEST]
    size = fft.next_fast_len(len(excerpt) + len(around), real=True)
    spectrum = fft.rfft(excerpt, size).conj() * fft.rfft(around, size)
    # With every frequency at much the same weight, a held note does not match itself a period later.
    overlap = np.abs(fft.irfft(spectrum / (np.abs(spectrum) + 0.01 * np.abs(spectrum).mean() + 1e-12), size))
    best = int(overlap.argmax())
    if overlap[best] <= _CLEAR_PEAK * np.percentile(overlap, 99):
        return None
    return start - origin - (best if best < len(around) else best - size)


def _signs(packed: bytes) -> NDArray:
    try:
        bits = np.unpackbits(np.frombuffer(zlib.decompressobj().decompress(packed, _LARGEST), np.uint8))
        rising, falling = np.hsplit(bits.reshape(len(bits) // 16 or 1, 16), 2)
    except (zlib.error, ValueError):
        raise InputError("a fingerprint is damaged") from None
    return rising.astype(np.float32) - falling
