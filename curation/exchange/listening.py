"""Doubts from listening to a segment's sound. Each is a warning."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, label

from annotations.phones import PAUSES, PhoneTable, articulation
from annotations.score import Score, entry_tier, notes_of
from annotations.score_checks import Finding
from annotations.units import SAMPLE_RATE, midi_to_name
from curation.defects import clipping
from curation.sound.audio import Floats
from curation.sound.pitch import pitch_at
from curation.vocal import METER_HOP, Meter

# In frames of 10 ms.
_FEWEST_PITCHED, _LONG_IN_REST, _LONG_IN_VOWEL, _RELEASE = 8, 15, 10, 5
_FAR_SEMITONES = 1.5
_SUNG_BELOW_DB, _SILENT_BELOW_DB = 18, 35


def sound_warnings(score: Score, table: PhoneTable, start: int, meter: Meter, curve: Floats) -> Iterator[Finding]:
    """The score begins at sample `start` of the sound that `meter` and the pitch `curve` are of."""
    levels, first = meter.between(start, start + score.length), -(-start // METER_HOP)
    pitch = pitch_at(curve, (first + np.arange(len(levels)) + 0.5) * METER_HOP / SAMPLE_RATE) - score.tuning / 100
    spans = entry_tier(score)
    frames = [slice(a // METER_HOP, b // METER_HOP) for a, b, _ in spans]
    loud = max(float(np.percentile(levels, 90)), -45) if len(levels) else 0
    vowels = [entry.phone in table and articulation(entry.phone, table).is_vowel for entry in score.entries]

    def warning(frame: int, what: str) -> Finding:
        return Finding("warning", score.id, frame * METER_HOP, what)

    for note in notes_of(score):
        held = [own for own, is_vowel in zip(frames[note], vowels[note], strict=True) if is_vowel]
        sung = np.concatenate([[], *(pitch[own] for own in held)])
        midi, sung = score.entries[note.start].midi, sung[~np.isnan(sung)]
        if midi is None or len(sung) < _FEWEST_PITCHED or np.mean(np.abs(sung - midi) < 1) > 0.25:
            continue
        off, name = float(np.median(sung)) - midi, midi_to_name(midi)
        if abs(off) > 10 and abs(off - 12 * round(off / 12)) <= _FAR_SEMITONES:
            yield warning(held[0].start, f"octave error: {name} is sung an octave {'higher' if off > 0 else 'lower'}")
        elif abs(off) > _FAR_SEMITONES:
            yield warning(held[0].start, f"the note {name} is far from the sung pitch, by {off:+.1f} semitones")
    for own, is_vowel, entry in zip(frames, vowels, score.entries, strict=True):
        if entry.phone in PAUSES:
            own = slice(own.start + _RELEASE, own.stop)
            for run in _runs(~np.isnan(pitch[own]) & (levels[own] > loud - _SUNG_BELOW_DB), _LONG_IN_REST):
                yield warning(own.start + run.start, f"singing inside a rest, for {10 * (run.stop - run.start)} ms")
        elif is_vowel:
            for run in _runs(levels[own] < loud - _SILENT_BELOW_DB, _LONG_IN_VOWEL):
                what = f"silence inside the vowel “{entry.phone}”, for {10 * (run.stop - run.start)} ms"
                yield warning(own.start + run.start, what)
    for at, until, _ in clipping(meter, start, start + score.length):
        yield Finding("warning", score.id, at - start, f"clipping, up to {(until - start) / SAMPLE_RATE:.2f} s")


def _runs(frames: NDArray, shortest: int) -> list[slice]:
    if np.count_nonzero(frames) < shortest:
        return []
    return [run for (run,) in find_objects(label(frames)[0]) if run.stop - run.start >= shortest]
