"""A person's edits. Each is a value that `apply` turns into a new segment, or refuses with the reason.

Phones and notes are numbered from 0, in the order of their tiers.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from annotations.checks import checked, slurs_fit
from annotations.errors import EditError
from annotations.phones import PAUSES, PhoneTable
from annotations.segment import Note, Part, Phone, Segment, Status, Syllable, Word, phones_of, start_of
from annotations.syllables import sustained_span, syllabify
from annotations.tiers import Span, note_tier, tile
from annotations.units import seconds_to_samples

CLEARANCE = seconds_to_samples(0.005)
"""How close an edit may bring two boundaries."""


class MoveBoundary(Struct, frozen=True, tag="move_boundary"):
    """Move the start of a phone."""

    phone: int
    to: int


class MoveSlur(Struct, frozen=True, tag="move_slur"):
    """Move the start of a slurred note."""

    note: int
    to: int


class RenamePhone(Struct, frozen=True, tag="rename_phone"):
    phone: int
    name: str


class SetNote(Struct, frozen=True, tag="set_note"):
    note: int
    midi: int | None


class SetStatus(Struct, frozen=True, tag="set_status"):
    status: Status


Edit = MoveBoundary | MoveSlur | RenamePhone | SetNote | SetStatus


def apply(edit: Edit, segment: Segment, table: PhoneTable) -> Segment:
    """The edited segment. Changing a label of an approved segment makes it a draft again."""
    if segment.status is Status.APPROVED:
        segment = replace(segment, status=Status.DRAFT)
    match edit:
        case MoveBoundary(index, to):
            _require_within(to, movable_range(segment, _phone(segment, index).start))
            segment = _change_phone(segment, index, start=to)
        case MoveSlur(index, to):
            slur = _note(segment, index).slur
            if slur is None:
                raise EditError("this note starts with its syllable; move the phone boundary instead")
            _require_within(to, movable_range(segment, slur))
            segment = _change_note(segment, index, slur=to)
        case RenamePhone(index, name):
            segment = _resyllabify(_change_phone(segment, index, name=name), table)
        case SetNote(index, midi):
            segment = _change_note(segment, index, midi=midi)
        case SetStatus(status):
            segment = replace(_adopt(segment) if status is Status.APPROVED else segment, status=status)
    return checked(segment, table)


def movable_range(segment: Segment, time: int) -> tuple[int, int]:
    """The earliest and latest sample to which the boundary or slur point at `time` may move."""
    if time == segment.start:
        return time, time
    slurs = [note.slur for syllable in segment.syllables for note in syllable.notes if note.slur is not None]
    times = sorted([*(phone.start for phone in segment.phones), *slurs, segment.end])
    before, after = times[bisect_left(times, time) - 1], times[bisect_right(times, time)]
    return min(time, before + CLEARANCE), max(time, after - CLEARANCE)


def _require_within(time: int, allowed: tuple[int, int]) -> None:
    if not allowed[0] <= time <= allowed[1]:
        raise EditError("a boundary cannot pass its neighbour, a slur point or the segment's edge")


def _phone(segment: Segment, index: int) -> Phone:
    if not 0 <= index < len(segment.phones):
        raise EditError(f"the segment has no phone {index}")
    return segment.phones[index]


def _note(segment: Segment, index: int) -> Note:
    notes = note_tier(segment)
    if not 0 <= index < len(notes):
        raise EditError(f"the segment has no note {index}")
    return notes[index].label


def _change_phone(segment: Segment, index: int, **changes: object) -> Segment:
    phones = segment.phones
    phones[index] = replace(_phone(segment, index), by_person=True, **changes)
    remaining = iter(phones)
    return _map_labels(segment, phone=lambda _: next(remaining))


def _change_note(segment: Segment, index: int, **changes: object) -> Segment:
    notes = [span.label for span in note_tier(segment)]
    notes[index] = replace(_note(segment, index), by_person=True, **changes)
    remaining = iter(notes)
    return _map_labels(segment, note=lambda _: next(remaining))


def _adopt(segment: Segment) -> Segment:
    """Make every label a person's."""
    return _map_labels(segment, lambda phone: replace(phone, by_person=True), lambda note: replace(note, by_person=True))


def _map_labels(
    segment: Segment,
    phone: Callable[[Phone], Phone] = lambda phone: phone,
    note: Callable[[Note], Note] = lambda note: note,
) -> Segment:
    parts = [
        replace(part, phones=tuple(map(phone, part.phones)), notes=tuple(map(note, part.notes)))
        if isinstance(part, Syllable)
        else phone(part)
        for part in segment.parts
    ]
    return replace(segment, parts=tuple(parts))


def _resyllabify(segment: Segment, table: PhoneTable) -> Segment:
    """Regroup each word's phones after one has changed its kind. The notes stay where they sounded."""
    words: list[tuple[Word | None, list[Phone]]] = [(None, [])]
    for part in segment.parts:
        if isinstance(part, Syllable) and part.word is not None:
            words.append((part.word, []))
        words[-1][1].extend(phones_of(part))
    if any(phone.name not in PAUSES for phone in words[0][1]):
        if len(words) == 1:
            raise EditError("this segment has no word that the phone could belong to")
        words[:2] = [(words[1][0], words[0][1] + words[1][1])]
    parts: list[Part] = [part for word, phones in words for part in syllabify(word, phones, table)]
    unchanged = {syllable.phones: syllable.notes for syllable in segment.syllables}
    notes = note_tier(segment)
    for index, (_, end, part) in enumerate(tile([start_of(part) for part in parts], segment.end, parts)):
        if isinstance(part, Syllable):
            kept = replace(part, notes=unchanged.get(part.phones, part.notes))
            fits = part.phones in unchanged and slurs_fit(kept, end, table)
            parts[index] = kept if fits else replace(part, notes=_notes_sounding(part, end, notes, table))
    return replace(segment, parts=tuple(parts))


def _notes_sounding(syllable: Syllable, end: int, notes: list[Span[Note]], table: PhoneTable) -> tuple[Note, ...]:
    first, last = sustained_span(syllable.phones, end, table)
    sounding = [span.label for span in notes if span.start < last and span.end > first] or [Note(None)]
    return (replace(sounding[0], slur=None), *(note for note in sounding[1:] if note.slur is not None))
