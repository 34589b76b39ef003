"""The invariants of the song model. Checking never repairs."""

from collections.abc import Iterator
from itertools import pairwise

from annotations.errors import EditError
from annotations.phones import PAUSES, PhoneTable, articulation
from annotations.segment import Phone, Segment, Status, Syllable
from annotations.song import Song
from annotations.syllables import sustained_span
from annotations.tiers import phone_tier, syllable_tier
from annotations.units import MIDI_RANGE, samples_to_seconds


def checked(segment: Segment, table: PhoneTable) -> Segment:
    """The segment itself, or an `EditError` with its first fault."""
    for fault in segment_faults(segment, table):
        raise EditError(fault)
    return segment


def song_faults(song: Song, table: PhoneTable) -> Iterator[str]:
    if not song.segments:
        return
    ends = [0, *(segment.end for segment in song.segments)]
    if [*(segment.start for segment in song.segments), song.length] != ends:
        yield "the segments do not tile the song"
    if len({segment.id for segment in song.segments}) < len(song.segments):
        yield "two segments have the same id"
    for segment in song.segments:
        yield from (f"segment {segment.id}: {fault}" for fault in segment_faults(segment, table))


def segment_faults(segment: Segment, table: PhoneTable) -> Iterator[str]:
    if segment.end <= segment.start:
        yield "the segment has no length"
    if segment.status is Status.APPROVED and not segment.syllables:
        yield "a segment with no sung phones cannot be approved"
    if any(not segment.start <= fix.start < fix.end <= segment.end for fix in segment.pitch_fixes):
        yield "a correction of the pitch must cover a stretch of the segment"
    if any(not syllable.phones or not syllable.notes for syllable in segment.syllables):
        yield "a syllable needs a phone and a note"
    elif segment.parts:
        # The rules of a syllable can only be read from sound phones.
        yield from list(_phone_faults(segment, table)) or _syllable_faults(segment, table)


def _phone_faults(segment: Segment, table: PhoneTable) -> Iterator[str]:
    if segment.phones[0].start != segment.start:
        yield "the first phone does not start with the segment"
    for start, end, phone in phone_tier(segment):
        if end <= start:
            yield f"“{phone.name}” {_at(start)} has no length"
    for part in segment.parts:
        if isinstance(part, Phone) and part.name not in PAUSES:
            yield f"“{part.name}” {_at(part.start)} is outside any syllable"
    for syllable in segment.syllables:
        for phone in syllable.phones:
            if phone.name not in table:
                yield f"“{phone.name}” {_at(phone.start)} is not in this song's phone table"


def _syllable_faults(segment: Segment, table: PhoneTable) -> Iterator[str]:
    if segment.syllables and segment.syllables[0].word is None:
        yield "the first syllable belongs to no word"
    for start, end, syllable in syllable_tier(segment):
        if sum(articulation(phone.name, table).is_vowel for phone in syllable.phones) > 1:
            yield f"the syllable {_at(start)} has more than one vowel"
        if any(note.midi is not None and note.midi not in MIDI_RANGE for note in syllable.notes):
            yield f"a note of the syllable {_at(start)} is outside C0 to G9"
        if not slurs_fit(syllable, end, table):
            yield f"a slur of the syllable {_at(start)} is not inside its vowel or a sonorant after it"


def slurs_fit(syllable: Syllable, end: int, table: PhoneTable) -> bool:
    """Every note but the first has a slur point, in order, strictly inside a phone that can hold a note."""
    slurs = [note.slur for note in syllable.notes[1:] if note.slur is not None]
    if syllable.notes[0].slur is not None or len(slurs) != len(syllable.notes) - 1:
        return False
    if not slurs:
        return True
    first, last = sustained_span(syllable.phones, end, table)
    on_boundary = any(phone.start in slurs for phone in syllable.phones)
    return not on_boundary and all(a < b for a, b in pairwise([first, *slurs, last]))


def _at(sample: int) -> str:
    return f"at {samples_to_seconds(sample):.3f} s"
