"""Taking a segment apart into phones that know their word, and putting it together again."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotations.checks import slurs_fit
from annotations.phones import PAUSES, PhoneTable
from annotations.segment import Note, Part, Phone, Segment, Syllable, Word, phones_of, start_of
from annotations.syllables import sustained_span, syllabify
from annotations.tiers import Span, note_tier, tile


class Sung(NamedTuple):
    """A phone, and the number of its word among the segment's. For a pause that is the word before it, or -1."""

    phone: Phone
    word: int


def take_apart(parts: Sequence[Part]) -> tuple[list[Sung], list[Word]]:
    phones: list[Sung] = []
    words: list[Word] = []
    for part in parts:
        if isinstance(part, Syllable) and part.word is not None:
            words.append(part.word)
        phones += [Sung(phone, len(words) - 1) for phone in phones_of(part)]
    return phones, words


def put_together(segment: Segment, phones: Iterable[Sung], words: Sequence[Word], table: PhoneTable) -> Segment:
    """The segment with these phones. A word left with no phone is gone, and the notes stay where they sounded."""
    groups: list[tuple[int, list[Phone]]] = [(-1, [])]
    for phone, word in phones:
        if phone.name not in PAUSES and word != groups[-1][0]:
            groups.append((word, []))
        groups[-1][1].append(phone)
    parts = [part for word, group in groups for part in syllabify(words[word] if word >= 0 else None, group, table)]
    notes = note_tier(segment)
    spans = tile([start_of(part) for part in parts], segment.end, parts)
    return replace(segment, parts=tuple(_with_notes(part, end, notes, table) for _, end, part in spans))


def _with_notes(part: Part, end: int, notes: Sequence[Span[Note]], table: PhoneTable) -> Part:
    if isinstance(part, Phone):
        return part
    first, last = sustained_span(part.phones, end, table)
    # A note goes to the syllable that holds its middle, or its slur point.
    own = [n for n in notes if start_of(part) <= (n.start + n.end) // 2 < end or first < (n.label.slur or 0) < last]
    if not own or (own[0].label.slur or 0) > first:
        until = own[0].start if own else last
        overlap = {note: min(note.end, until) - max(note.start, first) for note in notes}
        own[:0] = sorted((note for note in notes if overlap[note] > 0), key=overlap.__getitem__)[-1:]
    kept = [replace(span.label, slur=None) for span in own[:1]]
    for start, _, note in own[1:]:
        longer = [*kept, replace(note, slur=start)]
        # Two syllables on one pitch that become one have one note.
        is_new = note.slur is not None or note.midi != kept[-1].midi
        if is_new and slurs_fit(replace(part, notes=tuple(longer)), end, table):
            kept = longer
    return replace(part, notes=tuple(kept) or part.notes)
