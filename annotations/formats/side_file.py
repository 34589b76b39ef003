"""``segments.json``: what the formats of clips cannot say. Training, scoring and import use it where it is there."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from annotations.errors import InputError
from annotations.labels import Labels
from annotations.score import Score, worded
from annotations.segment import PitchFix, Segment, Word
from annotations.song import Song
from annotations.text import read_text
from annotations.tiers import Span, syllable_tier, word_tier
from annotations.units import LONGEST_HOURS, SAMPLE_RATE

SIDE_FILE = "segments.json"
SIDE_FORMAT = 1

Time = Annotated[int, Meta(ge=0, le=LONGEST_HOURS * 3600 * SAMPLE_RATE)]


class SongFacts(Struct, frozen=True):
    """`song` has no lyrics and no segments. A `fingerprint` is of the source, which was a mix unless `a_cappella`."""

    song: Song
    split: str
    a_cappella: bool = True
    fingerprint: bytes = b""


class SegmentFacts(Struct, frozen=True):
    """`start` is in the song.

    `words` and `syllables` start and end so many samples after it; a word has its line's key.
    """

    start: Time
    words: list[tuple[Time, Time, str, int | None]]
    syllables: list[tuple[Time, Time]]
    pitch_fixes: tuple[PitchFix, ...] = ()


class SideFile(Struct, frozen=True):
    """`phones` is the phone table. `songs` are keyed by their four digits, and `segments` by id."""

    phones: dict[str, str] = {}
    songs: dict[str, SongFacts] = {}
    segments: dict[str, SegmentFacts] = {}
    version: int = SIDE_FORMAT

    def completed(self, score: Score) -> Score:
        """With its words, and its song's tuning."""
        song, facts = self.song_of(score.id), self.segments.get(score.id)
        words = [Span(start, end, text) for start, end, text, _ in facts.words] if facts else []
        return worded(msgspec.structs.replace(score, tuning=song.tuning if song else 0), words)

    def song_of(self, name: str) -> Song | None:
        return self.songs[name[:4]].song if name in self.segments and name[:4] in self.songs else None


def facts_of(segment: Segment) -> SegmentFacts:
    origin = segment.start
    words = [(start - origin, end - origin, word.text, word.line) for start, end, word in word_tier(segment)]
    syllables = [(start - origin, end - origin) for start, end, _ in syllable_tier(segment)]
    return SegmentFacts(origin, words, syllables, segment.pitch_fixes)


def with_facts(clip: Labels, facts: SegmentFacts) -> Labels:
    """The clip with its words and syllables. A text that has been changed in the list since is kept."""
    texts = [text for _, _, text, _ in facts.words]
    if (
        clip.text
        and "".join(clip.text.split()) != "".join(texts)
        and len(texts := clip.text.split()) != len(facts.words)
    ):
        return clip
    words = [Span(start, end, Word(text, line)) for (start, end, _, line), text in zip(facts.words, texts, strict=True)]
    return replace(clip, words=words, syllables=[Span(start, end, "") for start, end in facts.syllables])


def write_side_file(folder: Path, side_file: SideFile) -> None:
    (folder / SIDE_FILE).write_bytes(msgspec.json.encode(side_file) + b"\n")


def read_side_file(folder: Path) -> SideFile:
    """A folder that another program wrote has none, and gives an empty one."""
    path = folder / SIDE_FILE
    try:
        side_file = msgspec.json.decode(read_text(path, limit_mb=200), type=SideFile) if path.exists() else SideFile()
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    if side_file.version > SIDE_FORMAT:
        raise InputError(f"{path}: has format {side_file.version}, from a newer LAPS-Diff Studio; upgrade to read it")
    return side_file
