"""The tiers of a segment, each a list of spans whose times are derived from the phones and slur points."""

from collections.abc import Sequence
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from annotations.segment import Note, Part, Phone, Segment, Syllable, Word, start_of

Label = TypeVar("Label")


class Span(NamedTuple, Generic[Label]):
    """From `start` up to `end`, in samples."""

    start: int
    end: int
    label: Label


def tile(starts: Sequence[int], end: int, labels: Sequence[Label]) -> list[Span[Label]]:
    """Spans that each end where the next starts."""
    return [Span(*span) for span in zip(starts, [*starts[1:], end], labels, strict=False)]


def part_tier(segment: Segment) -> list[Span[Part]]:
    return tile([start_of(part) for part in segment.parts], segment.end, segment.parts)


def phone_tier(segment: Segment) -> list[Span[Phone]]:
    return spans_of_phones(segment.phones, segment.end)


def spans_of_phones(phones: Sequence[Phone], end: int) -> list[Span[Phone]]:
    return tile([phone.start for phone in phones], end, phones)


def syllable_tier(segment: Segment) -> list[Span[Syllable]]:
    return [Span(start, end, part) for start, end, part in part_tier(segment) if isinstance(part, Syllable)]


def spans_of_notes(syllable: Syllable, end: int) -> list[Span[Note]]:
    starts = [start_of(syllable) if note.slur is None else note.slur for note in syllable.notes]
    return tile(starts, end, syllable.notes)


def note_tier(segment: Segment) -> list[Span[Note]]:
    return [span for _, end, syllable in syllable_tier(segment) for span in spans_of_notes(syllable, end)]


def word_tier(segment: Segment) -> list[Span[Word]]:
    """A word reaches over any pause between its own syllables."""
    words: list[Span[Word]] = []
    for start, end, syllable in syllable_tier(segment):
        if syllable.word is not None:
            words.append(Span(start, end, syllable.word))
        else:
            words[-1] = words[-1]._replace(end=end)
    return words


def line_tier(segment: Segment) -> list[Span[str]]:
    lines = [list(words) for _, words in groupby(word_tier(segment), key=lambda span: span.label.line)]
    return [Span(line[0].start, line[-1].end, " ".join(span.label.text for span in line)) for line in lines]


def text_of(segment: Segment) -> str:
    return " ".join(syllable.word.text for syllable in segment.syllables if syllable.word)
