"""Opencpop's list form, ``id|text|phones|notes|note_durations|phone_durations|slurs``, and our side file."""

import math
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import msgspec
from msgspec import Struct

from annotations.errors import InputError
from annotations.score import Entry, Score, segment_to_score
from annotations.segment import PitchFix, Segment
from annotations.song import Song
from annotations.text import read_text
from annotations.tiers import syllable_tier, word_tier
from annotations.units import midi_to_name, name_to_midi, samples_to_seconds, seconds_to_samples

SPLITS = ("train", "valid", "test")
SIDE_FILE = "segments.json"
LONGEST_LINE_SECONDS = 600


class SegmentFacts(Struct, frozen=True):
    """What a line cannot say. A word or syllable is given by its first item in the line, and the one after its last."""

    song: str
    singer: str
    start: int
    tuning: float
    status: str
    words: list[tuple[int, int]]
    syllables: list[tuple[int, int]]
    pitch_fixes: tuple[PitchFix, ...]


class SideFile(Struct, frozen=True):
    """`phones` is the phone table, and `segments` is keyed by id."""

    phones: dict[str, str] = {}
    segments: dict[str, SegmentFacts] = {}
    version: int = 1


def facts_of(segment: Segment, song: Song) -> SegmentFacts:
    lengths = (entry.length for entry in segment_to_score(segment, song.tuning).entries)
    item_at = {time: index for index, time in enumerate(accumulate(lengths, initial=segment.start))}
    words = [(item_at[start], item_at[end]) for start, end, _ in word_tier(segment)]
    syllables = [(item_at[start], item_at[end]) for start, end, _ in syllable_tier(segment)]
    return SegmentFacts(
        song.name, song.singer, segment.start, song.tuning, segment.status, words, syllables, segment.pitch_fixes
    )


def write_scores(path: Path, scores: Iterable[Score]) -> None:
    path.write_text("".join(f"{score_to_line(score)}\n" for score in scores), encoding="utf-8", newline="\n")


def read_scores(path: Path) -> list[Score]:
    """The lines of a list, each with its song's tuning if a side file lies beside the list."""
    facts = read_side_file(path.parent).segments
    scores: dict[str, Score] = {}
    for number, line in enumerate(read_text(path, limit_mb=200).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            score = line_to_score(line)
            if score.id in scores:
                raise InputError(f"the id {score.id} is used twice")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        scores[score.id] = msgspec.structs.replace(score, tuning=facts[score.id].tuning) if score.id in facts else score
    return list(scores.values())


def write_side_file(folder: Path, side_file: SideFile) -> None:
    (folder / SIDE_FILE).write_bytes(msgspec.json.encode(side_file) + b"\n")


def read_side_file(folder: Path) -> SideFile:
    """A plain Opencpop folder has none, and gives an empty one."""
    path = folder / SIDE_FILE
    try:
        return msgspec.json.decode(read_text(path, limit_mb=200), type=SideFile) if path.exists() else SideFile()
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None


def score_to_line(score: Score) -> str:
    columns = zip(*map(_entry_to_items, score.entries), strict=True)
    return "|".join([score.id, " ".join(score.text.replace("|", " ").split()), *map(" ".join, columns)])


def line_to_score(line: str) -> Score:
    fields = [field.strip() for field in line.split("|")]
    if len(fields) != 7:
        raise InputError(f"{len(fields)} fields, where id|text|phones|notes|note_durations|phone_durations|slurs has 7")
    name, text, *rest = fields
    if not name or name.startswith(".") or not all(char.isalnum() or char in "_-.# " for char in name):
        raise InputError(f"the id “{name}” cannot be the name of a file")
    columns = [field.split() for field in rest]
    if len({len(column) for column in columns}) > 1 or not columns[0]:
        raise InputError(f"the last five fields need one item a phone, and have {[len(c) for c in columns]}")
    score = Score(name, text, tuple(_items_to_entry(*items) for items in zip(*columns, strict=True)))
    if not 0 < score.length <= seconds_to_samples(LONGEST_LINE_SECONDS):
        raise InputError(f"a line must last more than 0 and at most {LONGEST_LINE_SECONDS} s")
    return score


def _entry_to_items(entry: Entry) -> tuple[str, ...]:
    note = "rest" if entry.midi is None else midi_to_name(entry.midi, both_spellings=True)
    # Eight decimals keep the sum of a thousand durations within a quarter of a sample.
    lengths = (f"{samples_to_seconds(length):.8f}" for length in (entry.note_length, entry.length))
    return entry.phone, note, *lengths, str(int(entry.slur))


def _items_to_entry(phone: str, note: str, note_duration: str, duration: str, slur: str) -> Entry:
    if slur not in ("0", "1"):
        raise InputError(f"a slur is 0 or 1, not “{slur}”")
    midi = None if note.lower() == "rest" else name_to_midi(note)
    return Entry(phone, _length(duration), midi, _length(note_duration), slur == "1")


def _length(text: str) -> int:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= LONGEST_LINE_SECONDS:
        raise InputError(f"“{text}” is not a duration from 0 to {LONGEST_LINE_SECONDS} s")
    return seconds_to_samples(seconds)
