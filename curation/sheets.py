"""Changing a song's lyrics and hints, and reading from its segments the order in which its lines were sung."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from annotations.errors import InputError
from annotations.repeats import lines_sung
from annotations.segment import Status
from annotations.song import Pin, Sheet, Song
from annotations.units import clock_to_samples, samples_to_clock
from curation.lyrics.language import Language, fold
from curation.lyrics.lines import Line, parse_lyrics, read_lines


class Turn(NamedTuple):
    """A line as it was sung from `start`, or with None never sung. `number` counts from 1, if it is written."""

    start: int | None
    number: int | None
    text: str

    def __str__(self) -> str:
        return (
            f"{'not sung' if self.start is None else samples_to_clock(self.start)}\t{self.number or '–'}\t{self.text}"
        )


def lines_of(sheet: Sheet, language: Language) -> list[Line]:
    return read_lines(sheet.lyrics, language, source="the lyrics", keys=sheet.keys)


def rewritten(song: Song, lyrics: str, language: Language, *, hints: Sequence[str] | None = None) -> Sheet:
    """The song's sheet with these lyrics and `hints`.

    A hint that it has stays with its line; a new one counts the new lines.
    """
    known = dict(zip(hints_of(song.sheet), [*song.sheet.pins, *song.sheet.unused], strict=True))
    kept = [known[hint] for hint in (known if hints is None else hints) if hint in known]
    sheet = song.sheet if lyrics == song.sheet.lyrics else _with_lyrics(song.sheet, lyrics, language)
    keys = {str(line.number + 1): line.key for line in lines_of(sheet, language)}
    given = [*kept, *(_read_hint(hint, keys, song.length) for hint in hints or () if hint not in known)]
    pins = tuple(each for each in given if isinstance(each, Pin) and each.line in sheet.line_keys)
    return replace(sheet, pins=pins, unused=tuple(each for each in given if not isinstance(each, Pin)))


def _with_lyrics(sheet: Sheet, lyrics: str, language: Language) -> Sheet:
    """A line that has the words of an old one keeps its key, and so its pins and its labels."""
    old, new = lines_of(sheet, language), parse_lyrics(lyrics, language, source="the lyrics")
    before, after = ([fold(line.text) for line in lines] for lines in (old, new))
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    kept = {new[b + i].number: old[a + i].key for a, b, size in blocks for i in range(size)}
    moved, used = defaultdict(list), set(kept.values())
    for line in (line for line in old if line.key not in used):
        moved[fold(line.text)].append(line.key)
    for line in (line for line in new if line.number not in kept and moved[fold(line.text)]):
        kept[line.number] = moved[fold(line.text)].pop(0)
    fresh = count(max(sheet.line_keys, default=0) + 1)
    keys = tuple(
        key if (key := kept.get(number)) is not None else next(fresh) for number in range(len(lyrics.splitlines()))
    )
    return Sheet(lyrics, keys)


def _read_hint(hint: str, keys: Mapping[str, int | None], length: int) -> Pin | tuple[int, int]:
    """``LINE@TIME`` pins a line, and ``START-END`` is a stretch not to be used."""
    parts = [part.strip() for part in re.split("[@–-]", hint)]
    if len(parts) != 2:
        raise InputError(f"“{hint}” is not a hint; write 3@1:05 to pin line 3, or 2:10-2:30 to leave that out")
    times = [clock_to_samples(part) for part in parts["@" in hint :]]
    if times[0] >= length or times != sorted(set(times)):
        raise InputError(f"“{hint}” is not within the song, which lasts {samples_to_clock(length)}")
    if "@" not in hint:
        return times[0], times[1]
    if (key := keys.get(parts[0])) is None:
        raise InputError(f"“{hint}”: line {parts[0]} of the lyrics has no words")
    return Pin(key, times[0])


def hints_of(sheet: Sheet) -> list[str]:
    pins = (f"{sheet.line_keys.index(pin.line) + 1}@{samples_to_clock(pin.at)}" for pin in sheet.pins)
    return [*pins, *(f"{samples_to_clock(start)}-{samples_to_clock(end)}" for start, end in sheet.unused)]


def sung_order(song: Song, language: Language) -> list[Turn]:
    """Every line as often as it was sung, with the singing that has no words yet, and then the lines never sung."""
    lines = lines_of(song.sheet, language)
    numbers = {line.key: line.number + 1 for line in lines}
    turns = []
    for words in lines_sung(song.segments):
        text = " ".join(word.text for _, _, word in words)
        turns.append(Turn(words[0].start, numbers.get(words[0].label.line), text))
    unwritten = (segment for segment in song.segments if not segment.parts and segment.status is not Status.EXCLUDED)
    turns += [Turn(segment.start, None, "(singing that is not in the lyrics)") for segment in unwritten]
    heard = {turn.number for turn in turns} | {fold(turn.text) for turn in turns}
    unsung = [line for line in lines if not line.optional and heard.isdisjoint([line.number + 1, fold(line.text)])]
    return sorted(turns, key=lambda turn: turn.start or 0) + [Turn(None, line.number + 1, line.text) for line in unsung]
