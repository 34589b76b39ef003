"""Lines that are sung more than once."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from annotations.checks import slurs_fit
from annotations.formats.dictionary import Reading
from annotations.phones import PhoneTable
from annotations.segment import Segment, Syllable, Word
from annotations.syllables import sustained_span
from annotations.tiers import Span, syllable_tier, word_tier

_FEWEST_WORDS = 2


class Repeat(NamedTuple):
    """`size` words from word `source` of one segment are sung again from word `target` of another."""

    source: int
    target: int
    size: int


def find_repeats(source: Segment, target: Segment) -> Iterator[Repeat]:
    """Each whole line of `target` that has the words of a line of `source`."""
    lines = {texts: first for first, texts in _lines(source) if len(texts) >= _FEWEST_WORDS}
    return (Repeat(lines[texts], first, len(texts)) for first, texts in _lines(target) if texts in lines)


def lines_sung(segments: Iterable[Segment]) -> Iterator[list[Span[Word]]]:
    """The words of each line, also across segments. A line that is sung twice running is two."""
    for _, group in groupby((span for each in segments for span in word_tier(each)), key=lambda span: span.label.line):
        words = list(group)
        texts = [word.text for _, _, word in words]
        size = next((n for n in range(2, len(texts)) if texts == texts[:n] * (len(texts) // n)), len(texts))
        yield from (words[first : first + size] for first in range(0, len(words), size))


def syllables_by_word(segment: Segment) -> list[list[Span[Syllable]]]:
    words: list[list[Span[Syllable]]] = []
    for span in syllable_tier(segment):
        if span.label.word is not None:
            words.append([])
        words[-1].append(span)
    return words


def reading_of(word: list[Span[Syllable]]) -> Reading:
    return tuple(phone.name for span in word for phone in span.label.phones)


def with_notes_of(source: Segment, target: Segment, repeat: Repeat, table: PhoneTable) -> Segment:
    """`target` with the notes of the repeated words, each slur as far into its vowel as it is in `source`."""
    theirs, ours = syllables_by_word(source)[repeat.source :], syllables_by_word(target)[repeat.target :]
    copies = {
        span.label: _copied(model, span, table)
        for their_word, our_word in zip(theirs[: repeat.size], ours, strict=False)
        if len(their_word) == len(our_word)
        for model, span in zip(their_word, our_word, strict=True)
    }
    return replace(target, parts=tuple(copies.get(p, p) if isinstance(p, Syllable) else p for p in target.parts))


def _copied(model: Span[Syllable], span: Span[Syllable], table: PhoneTable) -> Syllable:
    (a, b), (c, d) = (sustained_span(syllable.phones, end, table) for _, end, syllable in (model, span))
    notes = [
        replace(note, slur=note.slur and c + (note.slur - a) * (d - c) // (b - a), by_person=True)
        for note in model.label.notes
    ]
    copy = replace(span.label, notes=tuple(notes))
    return copy if slurs_fit(copy, span.end, table) else span.label


def _lines(segment: Segment) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The number of each line's first word, and its words."""
    first = 0
    for words in lines_sung([segment]):
        yield first, tuple(word.text for _, _, word in words)
        first += len(words)
