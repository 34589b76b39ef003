"""A score: what a voice is trained on and asked to sing."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from annotations.phones import PAUSES
from annotations.segment import Phone, Segment
from annotations.tiers import Span, part_tier, spans_of_notes, spans_of_phones, text_of, tile, word_tier

HAN = "\u3400-\u9fff"


class Entry(Struct, frozen=True):
    """A phone, or the piece of it that one note covers. Lengths are in samples; `midi` is None in a rest."""

    phone: str
    length: int
    midi: int | None
    note_length: int
    slur: bool = False


class Score(Struct, frozen=True):
    """`tuning` is in cents above A440. `words` has the word of each entry, empty in a pause, where that is known."""

    id: str
    text: str
    entries: tuple[Entry, ...]
    tuning: float = 0.0
    words: tuple[str, ...] = ()

    @property
    def length(self) -> int:
        return sum(entry.length for entry in self.entries)


def renamed(score: Score, names: Mapping[str, str]) -> Score:
    return replace(score, entries=tuple(replace(e, phone=names.get(e.phone, e.phone)) for e in score.entries))


def entry_tier(score: Score, start: int = 0) -> list[Span[Entry]]:
    *starts, end = accumulate((entry.length for entry in score.entries), initial=start)
    return tile(starts, end, score.entries)


def worded(score: Score, words: Sequence[Span[str]] = ()) -> Score:
    """The score with `words`, timed from its start. With none, its text is spread evenly over its syllables."""
    spans = entry_tier(score)
    if not words:
        firsts = (spans[note.start] for note in notes_of(score))
        starts = [start for start, _, entry in firsts if not entry.slur and entry.phone not in PAUSES]
        texts = split_text(score.text) or [""]
        words = [Span(start, start, texts[index * len(texts) // len(starts)]) for index, start in enumerate(starts)]
    starts, texts = [word.start for word in words], ["", *(word.label for word in words)]
    own = (texts[bisect_right(starts, (a + b) // 2)] if entry.phone not in PAUSES else "" for a, b, entry in spans)
    return replace(score, words=tuple(own))


def split_text(text: str) -> list[str]:
    """Each Chinese character is a word."""
    return [word for word in re.findall(f"[{HAN}]|[^\\s{HAN}]+", text) if word not in PAUSES]


def score_to_sing(segment: Segment, tuning: float) -> Score:
    words = [Span(start - segment.start, end - segment.start, word.text) for start, end, word in word_tier(segment)]
    return worded(segment_to_score(segment, tuning), words)


def transposed(score: Score, semitones: int) -> Score:
    return replace(score, entries=tuple(replace(e, midi=e.midi and e.midi + semitones) for e in score.entries))


def notes_of(score: Score) -> Iterator[slice]:
    """The entries of each note: they share its pitch and length, and their own lengths add up to it."""
    first, filled = 0, 0
    for index, (entry, after) in enumerate(zip(score.entries, [*score.entries[1:], None], strict=False)):
        filled += entry.length
        same = after and (after.midi, after.note_length) == (entry.midi, entry.note_length) and not after.slur
        if (
            not after
            or not same
            or {entry.phone, after.phone} & {*PAUSES}
            or filled + after.length / 2 > entry.note_length
        ):
            yield slice(first, index + 1)
            first, filled = index + 1, 0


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
    # Chinese is written without spaces.
    return Score(segment.id, re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", text_of(segment)), tuple(entries), tuning)
