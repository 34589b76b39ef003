"""A segment and its labels.

Only the segment's edges, the phones' starts and the slur points carry a time, in 44.1 kHz samples from the start of
the song. Every other tier is read off those (`annotations.tiers`), so tiers cannot disagree::

    parts    | SP | Syllable               | AP | Syllable | SP |
    words         | दिल                    |    | से       |
    phones   | SP | d | i            | l   | AP | s | e    | SP |
    notes         | D4      | D#4          |    | F4       |
                            ^ a slur point
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import count

from msgspec import Struct

SEGMENT_ID = re.compile(r"(?!0000)[0-9]{10}")


class Status(StrEnum):
    DRAFT = "draft"
    APPROVED = "approved"
    FLAGGED = "flagged"
    EXCLUDED = "excluded"


class Phone(Struct, frozen=True, tag=True, omit_defaults=True):
    """It lasts until the next phone starts. `confidence` is the machine's, from 0 to 1, in that start.

    A `pinned` start was placed by a person, and no re-alignment moves it.
    """

    name: str
    start: int
    confidence: float = 1.0
    by_person: bool = False
    pinned: bool = False


class Note(Struct, frozen=True, omit_defaults=True):
    """`midi` is relative to the song's tuning, or None where nothing is voiced.

    A syllable's first note starts with the syllable; each further one starts at its `slur` point.
    """

    midi: int | None
    slur: int | None = None
    confidence: float = 1.0
    by_person: bool = False


class Word(Struct, frozen=True):
    """A word as sung. `line` is the key of its line in the song's lyrics, if it is written there."""

    text: str
    line: int | None = None


class Syllable(Struct, frozen=True, tag=True, omit_defaults=True):
    """`word` is the word that this syllable opens. With None, it continues the word before it."""

    phones: tuple[Phone, ...]
    notes: tuple[Note, ...]
    word: Word | None = None


Part = Syllable | Phone
"""A phone outside any syllable is a pause."""


class PitchFix(Struct, frozen=True):
    """A person's correction of the tracked pitch from `start` up to `end`: a shift, or None for unvoiced."""

    start: int
    end: int
    octaves: int | None


class Segment(Struct, frozen=True):
    """A stretch of a song, from `start` up to `end`. With no parts it is still unlabelled.

    `judged` says that a person gave it its status. `approvers` are who approved it last, and then who reviewed it.
    """

    id: str
    start: int
    end: int
    parts: tuple[Part, ...] = ()
    status: Status = Status.DRAFT
    comment: str = ""
    pitch_fixes: tuple[PitchFix, ...] = ()
    judged: bool = False
    approvers: tuple[str, ...] = ()

    @property
    def phones(self) -> list[Phone]:
        return [phone for part in self.parts for phone in phones_of(part)]

    @property
    def syllables(self) -> list[Syllable]:
        return [part for part in self.parts if isinstance(part, Syllable)]

    @property
    def notes(self) -> list[Note]:
        return [note for syllable in self.syllables for note in syllable.notes]

    @property
    def untouched(self) -> bool:
        """Whether this is a draft that is all the machine's, and so the machine's to improve."""
        return self.status is Status.DRAFT and not self.corrected

    @property
    def corrected(self) -> bool:
        labels: list[Phone | Note] = [*self.phones, *self.notes]
        return any(label.by_person for label in labels) or bool(self.pitch_fixes)


def phones_of(part: Part) -> tuple[Phone, ...]:
    return part.phones if isinstance(part, Syllable) else (part,)


def start_of(part: Part) -> int:
    return phones_of(part)[0].start


def segment_id(song_number: int, counter: int) -> str:
    return f"{song_number:04}{counter:06}"


def ids_of(song_number: int, first: int = 1) -> Iterator[str]:
    return (segment_id(song_number, counter) for counter in count(first))


def song_number_of(segment_id: str) -> int:
    return int(segment_id[:4])
