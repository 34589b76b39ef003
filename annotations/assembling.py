"""From tiers that may disagree to syllables and pauses that cannot. Where they differ, the phones win."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from annotations.errors import InputError
from annotations.labels import Labels
from annotations.phones import PAUSES, SILENCE, PhoneTable
from annotations.segment import Note, Part, Phone, Syllable, Word, start_of
from annotations.syllables import sustained_span, syllabify
from annotations.tiers import Label, Span, tile
from annotations.units import samples_to_seconds, seconds_to_samples

NO_NOTE_YET = Note(None, confidence=0)

_ROUNDING = seconds_to_samples(0.001)
_SLOPPY = seconds_to_samples(0.02)


def assemble(labels: Labels, end: int, table: PhoneTable, *, start: int = 0) -> tuple[list[Part], list[str]]:
    """Parts that tile `start` up to `end`, all of them a person's, and a line for each label that had to move."""
    phones = _phones(labels, start, end)
    sung = [phone for phone in phones if phone.name not in PAUSES]
    if not sung:
        return list(phones), []
    moves, notices = _moves(labels, sung), []
    for kind, tier in (("syllable", labels.syllables), ("word", labels.words)):
        for start, _, label in tier:
            if abs(moves[start] - start) > _ROUNDING:
                text = label.text if isinstance(label, Word) else label
                notices.append(f"the {kind} “{text}” at {_at(start)} moved to its phone at {_at(moves[start])}")
    words: dict[int, Word] = {}
    for start, _, word in labels.words:
        if earlier := words.get(moves[start]):
            notices.append(f"the word “{earlier.text}” at {_at(start)} has no phones, and was left out")
        words[moves[start]] = word
    cuts = {*words, *(moves[span.start] for span in labels.syllables)}
    edges = [0, *(index for index, phone in enumerate(phones) if index and phone.start in cuts), len(phones)]
    parts = [part for a, b in pairwise(edges) for part in syllabify(words.get(phones[a].start), phones[a:b], table)]
    first_word = min(words, default=end)
    parts = [_named(part) if isinstance(part, Syllable) and start_of(part) < first_word else part for part in parts]
    if labels.notes is None:
        return [replace(part, notes=(NO_NOTE_YET,)) if isinstance(part, Syllable) else part for part in parts], notices
    notes = [Span(moves.get(start, start), moves.get(stop, stop), midi) for start, stop, midi in labels.notes]
    return _with_notes(parts, end, notes, table, notices), notices


def within(tier: Sequence[Span[Label]], start: int, end: int) -> Sequence[Span[Label]]:
    """The spans of an ordered tier that overlap a stretch."""
    return tier[
        bisect_right(tier, start, key=lambda span: span.end) : bisect_left(tier, end, key=lambda span: span.start)
    ]


def _phones(labels: Labels, now: int, end: int) -> list[Phone]:
    """Gaps become silence."""
    phones: list[Phone] = []
    for start, stop, name in labels.phones:
        if start < now - _ROUNDING or (min(stop, end) <= max(start, now) and name not in PAUSES):
            cause = "starts before the one before it ends" if start < now - _ROUNDING else "has no length"
            cause = "starts before the audio does" if start < 0 else cause
            if name not in PAUSES or phones:
                raise InputError(f"{labels.source}: the phone “{name}” at {_at(start)} {cause}")
        if start > now + _ROUNDING * bool(phones) and now < end:
            phones += _silence(phones, now) if name != SILENCE else []
            now = start if name != SILENCE else now
        if now < min(stop, end):
            phones.append(Phone(name, now, by_person=True))
            now = stop
    return phones + (_silence(phones, now) if now < end - _ROUNDING or not phones else [])


def _silence(before: Sequence[Phone], at: int) -> list[Phone]:
    return [] if before and before[-1].name == SILENCE else [Phone(SILENCE, at, by_person=True)]


def _moves(labels: Labels, sung: Sequence[Phone]) -> dict[int, int]:
    """For each start of a syllable or word, the start of the phone that it opens."""
    starts, moves = [phone.start for phone in sung], {}
    # A syllable that lists its phones is matched by those, however far they were moved.
    if [name for span in labels.syllables for name in span.label.split()] == [phone.name for phone in sung]:
        index = 0
        for start, _, names in labels.syllables:
            moves[start] = starts[index]
            index += len(names.split())
    for start, _, _ in (*labels.syllables, *labels.words):
        after = bisect_left(starts, start)
        moves.setdefault(start, min(starts[max(0, after - 1) : after + 1], key=lambda time: abs(time - start)))
    return moves


def _named(syllable: Syllable) -> Syllable:
    return replace(syllable, word=Word("".join(phone.name for phone in syllable.phones)))


def _with_notes(
    parts: Sequence[Part], end: int, notes: Sequence[Span[int | None]], table: PhoneTable, notices: list[str]
) -> list[Part]:
    """A syllable has the notes that sound while it is held, but for one that only spills over from a neighbour."""
    spans = tile([start_of(part) for part in parts], end, parts)
    held = [Span(*sustained_span(p.phones, stop, table), p) for _, stop, p in spans if isinstance(p, Syllable)]
    own: dict[Syllable, list[Span[int | None]]] = {syllable: [] for _, _, syllable in held}
    for note in notes:
        overlaps = {s: min(note.end, b) - max(note.start, a) for a, b, s in within(held, note.start, note.end)}
        most = max(overlaps.values(), default=0)
        for syllable, overlap in overlaps.items():
            if overlap >= min(_SLOPPY, most if note.label is not None else note.end - note.start) and overlap > 0:
                own[syllable].append(note)
        if note.label is not None and not most:
            notices.append(f"the note at {_at(note.start)} lies on no vowel, and was left out")
    return [
        replace(part, notes=tuple(_notes(part, own[part]))) if isinstance(part, Syllable) else part for part in parts
    ]


def _notes(syllable: Syllable, spans: Sequence[Span[int | None]]) -> Iterator[Note]:
    yield Note(spans[0].label if spans else None, by_person=True)
    boundaries = {phone.start for phone in syllable.phones}
    yield from (Note(midi, start + (start in boundaries), by_person=True) for start, _, midi in spans[1:])


def _at(sample: int) -> str:
    return f"{samples_to_seconds(sample):.3f} s"
