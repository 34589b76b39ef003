"""A score: what a voice is trained on and asked to sing."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from annotations.segment import Phone, Segment
from annotations.tiers import part_tier, spans_of_notes, spans_of_phones, text_of


class Entry(Struct, frozen=True):
    """A phone, or the piece of it that one note covers. Lengths are in samples; `midi` is None in a rest."""

    phone: str
    length: int
    midi: int | None
    note_length: int
    slur: bool = False


class Score(Struct, frozen=True):
    """`tuning` is in cents above A440."""

    id: str
    text: str
    entries: tuple[Entry, ...]
    tuning: float = 0.0

    @property
    def length(self) -> int:
        return sum(entry.length for entry in self.entries)


def renamed(score: Score, names: Mapping[str, str]) -> Score:
    return replace(score, entries=tuple(replace(e, phone=names.get(e.phone, e.phone)) for e in score.entries))


def segment_to_score(segment: Segment, tuning: float) -> Score:
    """A slurred note repeats the phone in which it begins; a coda carries the note that is sounding."""
    entries = []
    for start, end, part in part_tier(segment):
        if isinstance(part, Phone):
            entries.append(Entry(part.name, end - start, None, end - start))
            continue
        for note_start, note_end, note in spans_of_notes(part, end):
            for phone_start, phone_end, phone in spans_of_phones(part.phones, end):
                shared = min(phone_end, note_end) - max(phone_start, note_start)
                if shared > 0:
                    entries.append(
                        Entry(phone.name, shared, note.midi, note_end - note_start, phone_start < note_start)
                    )
    return Score(segment.id, text_of(segment), tuple(entries), tuning)
