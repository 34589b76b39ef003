"""Notes, from the pitch curve and the syllables together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from annotations.phones import PhoneTable
from annotations.segment import Note, Part, Syllable, start_of
from annotations.syllables import sustained_span
from annotations.tiers import tile
from annotations.units import MIDI_RANGE, SAMPLE_RATE
from curation.settings import SHORTEST_NOTE
from curation.sound.audio import Floats
from curation.sound.pitch import PITCH_PERIOD, bridged

_FRAME = PITCH_PERIOD * SAMPLE_RATE
_VIBRATO_FRAMES = 11  # One cycle at 5.7 Hz.
_STEADY_SLOPE = 5.0  # Semitones a second at which a frame counts half.
_SCOOP_SECONDS = 0.1
_SLUR_COST = 0.28  # For each frame of the shortest note.
_GLIDE_SEMITONES = 0.4
_OUTSIDE_SCALE_COST = 0.5
_UNUSED_COST = 0.3
_FRAMES_AN_OBSERVATION = 10  # Frames of one note say the same thing.
_FLAT = 0.06  # Semitones by which a short note tends to fall short.
_FARTHEST = 1.2
# The major scale from each pitch class. Six of the ten thaats are among its modes.
_DIATONIC = np.array([np.roll([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], key) for key in range(12)])


@dataclass(frozen=True)
class Melody:
    """`tuning` is in cents above A440, and `tonic` is a pitch class."""

    parts: list[Part]
    tuning: float
    tonic: int | None


def find_notes(
    parts: Sequence[Part],
    end: int,
    curve: Floats,
    table: PhoneTable,
    *,
    shortest: float = SHORTEST_NOTE,
    tuning: float | None = None,
) -> Melody:
    """Give each syllable its notes. `curve` is the whole song's pitch, and the last part lasts until `end`.

    With no `tuning` given, it is estimated from these parts.
    """
    spans = [span for span in tile([start_of(part) for part in parts], end, parts) if isinstance(span.label, Syllable)]
    held = {
        syllable: _frames(*sustained_span(syllable.phones, stop, table), len(curve))
        for _, stop, syllable in spans
        if isinstance(syllable, Syllable)
    }
    centre, steadiness = np.full(len(curve), np.nan), np.zeros(len(curve))
    for frames in held.values():
        centre[frames], steadiness[frames] = _without_vibrato(curve[frames], shortest)
    tuning = _tuning(centre, steadiness) if tuning is None else tuning
    curve, centre = curve - tuning / 100, centre - tuning / 100
    sung = steadiness > 0
    scale = np.bincount(np.rint(centre[sung]).astype(int) % 12, steadiness[sung], minlength=12)
    rarity = _rarity(scale)
    noted = [
        replace(part, notes=_notes(part, held[part], curve, centre, steadiness, rarity, shortest))
        if isinstance(part, Syllable)
        else part
        for part in parts
    ]
    # Sa and its fifth are the notes that a raga rests on.
    return Melody(noted, tuning, int((scale + 0.7 * np.roll(scale, -7)).argmax()) if sung.any() else None)


def _frames(start: int, end: int, count: int) -> slice:
    """The frames centred strictly between two samples."""
    return slice(min(count, int(start // _FRAME) + 1), min(count, int(np.ceil(end / _FRAME))))


def _without_vibrato(curve: Floats, shortest: float) -> tuple[NDArray, NDArray]:
    """The centre that the pitch swings around, and how far each frame speaks for a note, from 0 to 1."""
    voiced = ~np.isnan(curve)
    if voiced.sum() < 2:
        return curve, voiced.astype(float)
    line, window = bridged(curve), min(_VIBRATO_FRAMES, int(1.5 * shortest / PITCH_PERIOD) | 1)
    # The median keeps a step sharp; the mean takes out what the median leaves of a vibrato.
    middle, mean = median_filter(line, window, mode="reflect"), uniform_filter1d(line, window)
    slope = np.minimum(np.abs(np.gradient(middle)), np.abs(np.gradient(mean))) / PITCH_PERIOD
    settled = np.clip((np.arange(len(curve)) + 1) * PITCH_PERIOD / _SCOOP_SECONDS, 0, 1) ** 2
    return middle, voiced * settled / (1 + (slope / _STEADY_SLOPE) ** 2)


def _tuning(centre: NDArray, steadiness: NDArray) -> float:
    """The circular mean of the steady pitch's distance from the semitones, drawn towards A440 where it is unclear."""
    sung = steadiness > 0
    pull = np.sum(steadiness[sung] * np.exp(2j * np.pi * centre[sung]))
    cents = np.angle(pull) * 100 / (2 * np.pi)
    evidence = np.abs(pull) ** 2 / (_FRAMES_AN_OBSERVATION * steadiness.sum() + 1e-9)
    return round(float(cents * evidence**2 / (evidence**2 + 9)), 1)


def _rarity(use: NDArray) -> NDArray:
    """The cost of each pitch class, which sends a pitch between two notes to the one that fits the song.

    It stays under a semitone's, so a note that is clearly sung outside the scale is kept.
    """
    fits = _DIATONIC @ use
    chances = np.exp((fits - fits.max()) / _FRAMES_AN_OBSERVATION)
    outside = 1 - chances @ _DIATONIC / chances.sum()
    unused = np.log(1.1 / ((use + 1) / (use.max() + 1) + 0.1)) / np.log(11)
    return _OUTSIDE_SCALE_COST * outside + _UNUSED_COST * unused


def _notes(
    syllable: Syllable, frames: slice, curve: Floats, centre: NDArray, steadiness: NDArray, rarity: NDArray,
    shortest: float,
) -> tuple[Note, ...]:  # fmt: skip
    weight = steadiness[frames]
    if not weight.any():
        return (Note(None, confidence=0.5),)
    sung = np.nan_to_num(centre[frames], nan=float(np.nanmedian(curve[frames])))
    low, high = np.clip([np.floor(sung.min()), np.ceil(sung.max())], MIDI_RANGE[0], MIDI_RANGE[-1])
    candidates = np.arange(low, high + 1).astype(int)
    distance = np.abs(sung[:, None] + _FLAT - candidates)
    cost = weight[:, None] * (np.minimum(distance, _FARTHEST) + rarity[candidates % 12])
    steps = _without_glides(_cheapest_steps(cost, max(2, round(shortest / PITCH_PERIOD))), sung)
    boundaries = {phone.start for phone in syllable.phones}
    notes = []
    for first, last, choice in steps:
        slur = round((frames.start + first - 0.5) * _FRAME) if first else None
        fit = np.average(np.exp(-((distance[first:last, choice] / 0.5) ** 2)), weights=weight[first:last] + 1e-6)
        support = 1 - np.exp(-weight[first:last].sum() / 1.5)
        slur = slur + 1 if slur is not None and slur in boundaries else slur
        notes.append(Note(int(candidates[choice]), slur, round(float(fit * support), 3)))
    return tuple(notes)


def _without_glides(steps: list[tuple[int, int, int]], sung: NDArray) -> list[tuple[int, int, int]]:
    """A step that the pitch only passes through, on its way between two others, is shared out between those."""
    kept = steps[:1]
    for (_, _, before), (first, last, choice), after in zip(steps, steps[1:], [*steps[2:], None], strict=False):
        direction, quarter = np.sign(choice - before), (last - first) // 4
        travelled = direction * (sung[last - 1 - quarter] - sung[first + quarter])
        if after and np.sign(after[2] - choice) == direction and travelled > _GLIDE_SEMITONES:
            continue
        middle = (kept[-1][1] + first) // 2
        kept[-1:] = [(kept[-1][0], middle, kept[-1][2]), (middle, last, choice)]
    return kept


def _cheapest_steps(cost: NDArray, shortest: int) -> list[tuple[int, int, int]]:
    """Cut the frames into runs of at least `shortest`, each on one candidate: (first, last, candidate)."""
    frames = len(cost)
    totals = np.vstack([np.zeros(cost.shape[1]), cost.cumsum(axis=0)])
    # For each candidate, the cheapest frame so far at which its run could have begun.
    opening, opened_at = np.zeros(cost.shape[1]), np.zeros(cost.shape[1], dtype=int)
    best, last_run = np.zeros(frames + 1), {}
    for end in range(min(shortest, frames), frames + 1):
        if (begin := end - shortest) >= shortest:
            later = best[begin] + _SLUR_COST * shortest - totals[begin]
            opened_at, opening = np.where(later < opening, begin, opened_at), np.minimum(later, opening)
        choice = int((opening + totals[end]).argmin())
        best[end], last_run[end] = opening[choice] + totals[end, choice], (int(opened_at[choice]), end, choice)
    steps = [last_run[frames]]
    while steps[-1][0]:
        steps.append(last_run[steps[-1][0]])
    return steps[::-1]
