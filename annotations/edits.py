"""A person's edits of one segment. Each is a value that `apply` turns into a new segment, or refuses with the reason.

Phones and notes are numbered from 0, in the order of their tiers. Times are samples from the start of the song.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from annotations.checks import checked
from annotations.errors import EditError
from annotations.phones import PAUSES, PhoneTable
from annotations.regrouping import Sung, put_together, take_apart
from annotations.segment import Note, Phone, PitchFix, Segment, Status, Syllable, phones_of
from annotations.tiers import phone_tier, spans_of_notes, syllable_tier
from annotations.units import seconds_to_samples

CLEARANCE = seconds_to_samples(0.005)
"""How close an edit may bring two boundaries."""


class MoveBoundary(Struct, frozen=True, tag="move_boundary"):
    """Move the start of a phone."""

    phone: int
    to: int


class RenamePhone(Struct, frozen=True, tag="rename_phone"):
    phone: int
    name: str


class SplitPhone(Struct, frozen=True, tag="split_phone"):
    """Make two of the phone that sounds at a time."""

    at: int


class InsertPhone(Struct, frozen=True, tag="insert_phone"):
    """Put one phone, silence or breath in place of whatever a stretch holds."""

    start: int
    end: int
    name: str


class MergePhones(Struct, frozen=True, tag="merge_phones"):
    """Delete a phone. The one before it takes its time, or the one after if it is the first."""

    phone: int


class SetNote(Struct, frozen=True, tag="set_note"):
    note: int
    midi: int | None


class AddSlur(Struct, frozen=True, tag="add_slur"):
    """Start a further note. With no `midi` it has the pitch of the note that it cuts."""

    at: int
    midi: int | None = None


class MoveSlur(Struct, frozen=True, tag="move_slur"):
    """Move the start of a slurred note."""

    note: int
    to: int


class RemoveSlur(Struct, frozen=True, tag="remove_slur"):
    """Remove one of a syllable's notes. Its neighbour takes its time."""

    note: int


class FixPitch(Struct, frozen=True, tag="fix_pitch"):
    """Shift the tracked pitch by an octave, mark it unvoiced (None), or take back the corrections there (0)."""

    start: int
    end: int
    octaves: Literal[-1, 0, 1] | None


class SetStatus(Struct, frozen=True, tag="set_status"):
    status: Status
    comment: Annotated[str, Meta(max_length=1000)] = ""


Edit = (
    MoveBoundary | RenamePhone | SplitPhone | InsertPhone | MergePhones | SetNote | AddSlur | MoveSlur | RemoveSlur
    | FixPitch | SetStatus
)  # fmt: skip


def apply(edit: Edit, segment: Segment, table: PhoneTable) -> Segment:
    return checked(_edited(edit, reopened(segment), table), table)


def reopened(segment: Segment) -> Segment:
    """Changing an approved segment makes it a draft again."""
    return replace(segment, status=Status.DRAFT) if segment.status is Status.APPROVED else segment


def movable_range(segment: Segment, time: int) -> tuple[int, int]:
    """The earliest and latest sample to which the boundary or slur point at `time` may move."""
    if time == segment.start:
        return time, time
    times = _times(segment)
    before, after = times[bisect_left(times, time) - 1], times[bisect_right(times, time)]
    return min(time, before + CLEARANCE), max(time, after - CLEARANCE)


def with_labels(segment: Segment, phones: Iterable[Phone], notes: Iterable[Note]) -> Segment:
    """The same words and syllables, with as many other phones and notes."""
    phone, note = iter(phones).__next__, iter(notes).__next__
    parts = [
        replace(part, phones=tuple(phone() for _ in phones_of(part)), notes=tuple(note() for _ in part.notes))
        if isinstance(part, Syllable)
        else phone()
        for part in segment.parts
    ]
    return replace(segment, parts=tuple(parts))


def require_index(index: int, count: int, kind: str) -> None:
    if not 0 <= index < count:
        raise EditError(f"the segment has no {kind} {index}")


def _edited(edit: Edit, segment: Segment, table: PhoneTable) -> Segment:
    phones, notes = segment.phones, segment.notes
    if isinstance(edit, MoveBoundary | RenamePhone | MergePhones):
        require_index(edit.phone, len(phones), "phone")
    if isinstance(edit, SetNote | MoveSlur | RemoveSlur):
        require_index(edit.note, len(notes), "note")
    match edit:
        case MoveBoundary(index, to):
            _require_movable(segment, phones[index].start, to)
            phones[index] = replace(phones[index], start=to, by_person=True, pinned=True)
        case RenamePhone(index, name):
            start, end, _ = phone_tier(segment)[index]
            return _overwrite(segment, start, end, name, table)
        case SplitPhone(at):
            if at in (phone.start for phone in phones) or not phones or not segment.start < at < segment.end:
                raise EditError("put the cursor inside the phone that is to be split")
            _, end, phone = next(span for span in phone_tier(segment) if span.end > at)
            return _overwrite(segment, at, end, phone.name, table, snap=False)
        case InsertPhone(start, end, name):
            return _overwrite(segment, start, end, name, table)
        case MergePhones(index):
            return _merge(segment, index, table)
        case SetNote(index, midi):
            notes[index] = replace(notes[index], midi=midi, by_person=True)
        case AddSlur(at, midi):
            return _add_slur(segment, at, midi)
        case MoveSlur(index, to):
            if (slur := notes[index].slur) is None:
                raise EditError("this note starts with its syllable; move the phone boundary instead")
            _require_movable(segment, slur, to)
            notes[index] = replace(notes[index], slur=to, by_person=True)
        case RemoveSlur(index):
            return _remove_note(segment, index)
        case FixPitch(start, end, 0):
            kept = (fix for fix in segment.pitch_fixes if fix.end <= start or fix.start >= end)
            return replace(segment, pitch_fixes=tuple(kept))
        case FixPitch(start, end, octaves):
            return replace(segment, pitch_fixes=(*segment.pitch_fixes, PitchFix(start, end, octaves)))
        case SetStatus(status, comment):
            segment = replace(segment, status=status, comment=comment, judged=True)
            if status is Status.APPROVED:
                phones = [replace(phone, by_person=True) for phone in phones]
                notes = [replace(note, by_person=True) for note in notes]
    return with_labels(segment, phones, notes)


def _times(segment: Segment) -> list[int]:
    slurs = [note.slur for note in segment.notes if note.slur is not None]
    return sorted([*(phone.start for phone in segment.phones), *slurs, segment.end])


def _require_movable(segment: Segment, time: int, to: int) -> None:
    earliest, latest = movable_range(segment, time)
    if not earliest <= to <= latest:
        raise EditError("a boundary cannot pass its neighbour, a slur point or the segment's edge")


def _overwrite(segment: Segment, start: int, end: int, name: str, table: PhoneTable, *, snap: bool = True) -> Segment:
    if not segment.parts:
        raise EditError("this segment has no labels yet; type its words first")
    times = _times(segment)
    nearest = [min(times, key=lambda time: abs(time - edge)) for edge in (start, end)]
    if snap:
        start, end = (
            near if abs(near - edge) < CLEARANCE else edge for near, edge in zip(nearest, (start, end), strict=True)
        )
    if not segment.start <= start < end <= segment.end:
        raise EditError("choose a stretch inside the segment")
    phones, words = take_apart(segment.parts)
    spans = list(zip(phone_tier(segment), phones, strict=True))
    # The new phone joins the word that it overlaps most, or else the nearest; between equals, the later one.
    overlaps = [(min(b, end) - max(a, start), word) for (a, b, phone), (_, word) in spans if phone.name not in PAUSES]
    if not overlaps and name not in PAUSES:
        raise EditError("this segment has no word that the phone could belong to; type its words first")
    kept = next((phone for phone, _ in phones if phone.start == start), Phone(name, start, pinned=True))
    new = [Sung(replace(kept, name=name, by_person=True), max(overlaps, default=(0, -1))[1])]
    new += [Sung(Phone(phone.name, end, 1.0, True, True), word) for (a, b, phone), (_, word) in spans if a < end < b]
    before, after = [s for s in phones if s.phone.start < start], [s for s in phones if s.phone.start >= end]
    return put_together(segment, before + new + after, words, table)


def _merge(segment: Segment, index: int, table: PhoneTable) -> Segment:
    phones, words = take_apart(segment.parts)
    if len(phones) == 1:
        raise EditError("a segment's only phone cannot be deleted")
    gone = phones.pop(index).phone
    heir = max(0, index - 1)
    phone, word = phones[heir]
    phones[heir] = Sung(replace(phone, start=min(phone.start, gone.start), by_person=True), word)
    # Two pauses of a kind that now touch are one.
    if index and index < len(phones) and phone.name in PAUSES and phones[index].phone.name == phone.name:
        del phones[index]
    return put_together(segment, phones, words, table)


def _add_slur(segment: Segment, at: int, midi: int | None) -> Segment:
    for _, end, syllable in syllable_tier(segment):
        for index, (start, stop, note) in enumerate(spans_of_notes(syllable, end), start=1):
            if start + CLEARANCE <= at <= stop - CLEARANCE:
                added = Note(note.midi if midi is None else midi, at, by_person=True)
                return _with_notes(segment, syllable, [*syllable.notes[:index], added, *syllable.notes[index:]])
    raise EditError("put the cursor inside the vowel that is to get another note")


def _remove_note(segment: Segment, index: int) -> Segment:
    syllable, own = [(syllable, own) for syllable in segment.syllables for own in range(len(syllable.notes))][index]
    if len(syllable.notes) == 1:
        raise EditError("a syllable keeps at least one note")
    notes = [note for i, note in enumerate(syllable.notes) if i != own]
    return _with_notes(segment, syllable, [replace(notes[0], slur=None, by_person=True), *notes[1:]])


def _with_notes(segment: Segment, syllable: Syllable, notes: list[Note]) -> Segment:
    parts = (replace(syllable, notes=tuple(notes)) if part is syllable else part for part in segment.parts)
    return replace(segment, parts=tuple(parts))
