"""Telling breaths from silence inside the pauses."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import binary_closing, find_objects, label, uniform_filter1d
from scipy.signal import butter, sosfilt

from annotations.phones import BREATH, SILENCE
from annotations.segment import Part, Phone, start_of
from annotations.tiers import tile
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, frame_levels
from curation.sound.pitch import pitch_at

_HOP = SAMPLE_RATE // 100
_BAND = butter(2, (800, 5000), "bandpass", fs=SAMPLE_RATE, output="sos").astype(np.float32)
# In frames of 10 ms.
_SHORTEST, _LONGEST, _SHORTEST_SILENCE, _RELEASE = 10, 120, 4, 4
_ABOVE_FLOOR_DB, _BELOW_VOICE_DB, _BELOW_PEAK_DB = 9, 48, 14


def mark_breaths(parts: Sequence[Part], samples: Floats, pitch: Floats) -> list[Part]:
    """A breath is a swell of unvoiced noise, of 0.1 to 1.2 s, that stands above the recording's floor.

    `samples` are those that the parts cover, and `pitch` is the whole song's curve.
    """
    origin = start_of(parts[0])
    level = uniform_filter1d(frame_levels(sosfilt(_BAND, samples), _HOP), 3)
    voiced = ~np.isnan(pitch_at(pitch, (origin + (np.arange(len(level)) + 0.5) * _HOP) / SAMPLE_RATE))
    audible = level[level > -95]  # Digital silence is no measure of the room.
    floor, voice = np.percentile(audible, [2, 95]) if len(audible) else (0, 0)
    threshold = max(floor + _ABOVE_FLOOR_DB, voice - _BELOW_VOICE_DB)
    marked: list[Part] = []
    for start, end, part in tile([start_of(part) for part in parts], origin + len(samples), parts):
        if not isinstance(part, Phone):
            marked.append(part)
            continue
        frames = slice(-((origin - start) // _HOP), (end - origin) // _HOP)
        pauses = [part]
        for first, last in _swells(np.where(voiced[frames], -np.inf, level[frames]), threshold):
            if first < _SHORTEST_SILENCE:
                pauses[-1] = Phone(BREATH, start, part.confidence)
            else:
                pauses.append(Phone(BREATH, origin + (frames.start + first) * _HOP))
            if frames.stop - (frames.start + last) >= _SHORTEST_SILENCE:
                pauses.append(Phone(SILENCE, origin + (frames.start + last) * _HOP))
        marked += pauses
    return marked


def _swells(level: Floats, threshold: float) -> list[tuple[int, int]]:
    """Runs of frames, at least `_SHORTEST_SILENCE` apart."""
    if len(level) < _SHORTEST + _RELEASE:
        return []
    loud = level > threshold
    loud |= binary_closing(loud, np.ones(_SHORTEST_SILENCE + 1))
    swells = []
    for (run,) in find_objects(label(loud)[0]):
        first = run.start
        if first < _RELEASE:
            # What falls steadily from the last phone is its release or its echo.
            held = np.where(np.isfinite(level), level, np.inf)[: run.stop]
            rising = np.flatnonzero(np.isfinite(held) & (level[: run.stop] > np.minimum.accumulate(held) + 3))
            first = int(held[: rising[0]].argmin()) if len(rising) else run.stop
        if run.stop - first >= _SHORTEST:
            body = first + np.flatnonzero(level[first : run.stop] >= level[first : run.stop].max() - _BELOW_PEAK_DB)
            if _SHORTEST <= len(body) <= _LONGEST:
                swells.append((int(body[0]), int(body[-1]) + 1))
    return swells
