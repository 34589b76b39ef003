"""The pitch of a voice, by SwiftF0."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from swift_f0 import SwiftF0

from annotations.segment import PitchFix
from annotations.units import samples_to_seconds
from curation.sound.audio import Floats

PITCH_PERIOD = 0.016
"""Seconds between the frames of a pitch curve. The first is centred on 0."""


@cache
def _tracker() -> SwiftF0:
    # A spinning pool would take the cores from torch between calls.
    return SwiftF0(spin=False)


def track_pitch(samples: Floats, rate: int) -> Floats:
    """A pitch curve: MIDI numbers at A440, NaN where nothing is voiced."""
    # SwiftF0 takes quiet sound for unvoiced, so every recording reaches it at one level.
    result = _tracker().detect(samples * (0.9 / max(float(np.abs(samples).max()), 0.01)), rate)
    return repair_octaves(np.where(result.confidence >= 0.5, hz_to_midi(result.pitch_hz), np.nan).astype(np.float32))


def pitch_at(curve: Floats, seconds: NDArray) -> Floats:
    """The curve at other times, NaN where the nearest frame is."""
    position = seconds / PITCH_PERIOD
    nearest = curve[np.clip(np.rint(position).astype(int), 0, len(curve) - 1)]
    between = np.interp(position, np.arange(len(curve)), curve)
    return np.where(np.isnan(between), nearest, between).astype(np.float32)


def corrected(curve: Floats, seconds: NDArray, fixes: Sequence[PitchFix]) -> Floats:
    """The curve, whose frames lie at `seconds` in the song, with a person's corrections."""
    curve = curve.copy()
    for fix in fixes:
        inside = (seconds >= samples_to_seconds(fix.start)) & (seconds < samples_to_seconds(fix.end))
        curve[inside] += np.nan if fix.octaves is None else 12 * fix.octaves
    return curve


def repair_octaves(curve: Floats) -> Floats:
    """Bring back any stretch of under 0.2 s that the tracker put an octave from its surroundings."""
    voiced = ~np.isnan(curve)
    curve = curve.copy()
    distance = curve[voiced] - median_filter(curve[voiced], round(0.4 / PITCH_PERIOD) | 1, mode="reflect")
    octaves = np.rint(distance / 12)
    curve[voiced] -= np.where(np.abs(distance - 12 * octaves) < 2.5, 12 * octaves, 0)
    return curve


def bridged(curve: Floats, *, otherwise: float = 60.0) -> Floats:
    """The curve with straight lines across its gaps; `otherwise` throughout if it is all gap."""
    known = np.flatnonzero(~np.isnan(curve))
    if not len(known):
        return np.full_like(curve, otherwise)
    return np.interp(np.arange(len(curve)), known, curve[known]).astype(np.float32)


def hz_to_midi(hz: NDArray) -> NDArray:
    return 69 + 12 * np.log2(hz / 440)


def midi_to_hz(midi: NDArray) -> NDArray:
    return 440 * 2 ** ((midi - 69) / 12)
