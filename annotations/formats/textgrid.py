"""Praat TextGrids."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from praatio import textgrid
from praatio.utilities import textgrid_io
from praatio.utilities.constants import Interval
from praatio.utilities.errors import PraatioException

from annotations.errors import InputError, cause_of
from annotations.segment import Segment
from annotations.text import read_text
from annotations.tiers import Span, line_tier, note_tier, phone_tier, syllable_tier, word_tier
from annotations.units import midi_to_name, samples_to_seconds, seconds_to_samples

TIERS: Mapping[str, Callable[[Segment], list[Span[str]]]] = {
    "lines": line_tier,
    "words": lambda segment: [Span(a, b, word.text) for a, b, word in word_tier(segment)],
    "syllables": lambda segment: [
        Span(a, b, " ".join(phone.name for phone in syllable.phones)) for a, b, syllable in syllable_tier(segment)
    ],
    "phones": lambda segment: [Span(a, b, phone.name) for a, b, phone in phone_tier(segment)],
    "notes": lambda segment: [
        Span(a, b, midi_to_name(note.midi)) for a, b, note in note_tier(segment) if note.midi is not None
    ],
    "segments": lambda segment: [Span(segment.start, segment.end, segment.id)],
}


def read_tiers(path: Path) -> dict[str, list[Span[str]]]:
    """The interval tiers, with their empty intervals, by name in lower case and without MFA's ``SPEAKER - ``."""
    try:
        grid = textgrid_io.parseTextgridStr(read_text(path, limit_mb=50) + "\n", includeEmptyIntervals=True)
        return {
            tier["name"].rpartition(" - ")[2].strip().lower(): [
                Span(seconds_to_samples(float(a)), seconds_to_samples(float(b)), label.strip())
                for a, b, label in tier["entries"]
            ]
            for tier in grid["tiers"]
            if tier["class"] == "IntervalTier"
        }
    except (PraatioException, ValueError, IndexError, KeyError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: cannot be read as a TextGrid ({cause_of(error)})") from None


def write_textgrid(path: Path, segments: Sequence[Segment], length: int, *, tiers: Sequence[str] = (*TIERS,)) -> None:
    """Write Praat's long text form for a song of `length` samples. Outside `segments` every tier is empty."""
    grid = textgrid.Textgrid()
    for name in tiers:
        spans = [span for segment in segments for span in TIERS[name](segment)]
        intervals = [Interval(samples_to_seconds(a), samples_to_seconds(b), label) for a, b, label in spans]
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, samples_to_seconds(length)))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
