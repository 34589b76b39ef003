"""From lyrics as written to lines of words, each with its readings."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.text import read_text
from curation.lyrics.language import Language
from curation.lyrics.sheet import read_sheet

LYRICS_SUFFIXES = (".txt", ".lrc", ".lab")
LYRICS_LIMIT_MB = 1
LONGEST_WORD = 100


@dataclass(frozen=True)
class WrittenWord:
    text: str
    readings: tuple[Reading, ...]


@dataclass(frozen=True)
class Line:
    """`number` counts every line of the lyrics, from 0, and `key` is what the song's words know it by.

    `times` are where an LRC file says that it starts. An `optional` line looks like a title, and is not missed.
    """

    number: int
    words: tuple[WrittenWord, ...]
    key: int | None = None
    times: tuple[int, ...] = ()
    optional: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def read_lyrics(path: Path) -> str:
    return read_text(path, limit_mb=LYRICS_LIMIT_MB)


def parse_lyrics(lyrics: str, language: Language, *, source: str, keys: Sequence[int] = ()) -> list[Line]:
    """The lines that have words, all of them known. `source` names the lyrics in an error."""
    lines = read_lines(lyrics, language, source=source, keys=keys)
    unknown: dict[str, int] = {}
    for line in lines:
        unknown |= {w.text: line.number + 1 for w in line.words if not w.readings and w.text not in unknown}
    if unknown:
        listed = ", ".join(f"“{word[:40]}” (line {number})" for word, number in list(unknown.items())[:5])
        more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
        cure = "write it in Devanagari or Latin letters" if language.dictionary is None else f"not in {language.name}"
        raise InputError(f"{source}: unknown word {listed}{more}; {cure}")
    if all(line.optional for line in lines):
        raise InputError(f"{source}: the lyrics are empty")
    return lines


def read_lines(lyrics: str, language: Language, *, source: str, keys: Sequence[int] = ()) -> list[Line]:
    """An unknown word has no readings. With no `keys`, each line's key is its number."""
    if len(lyrics.encode()) > LYRICS_LIMIT_MB * 2**20:
        raise InputError(f"{source}: larger than the limit of {LYRICS_LIMIT_MB} MB")
    language, lines = language.for_lyrics(lyrics), []
    for number, row in enumerate(read_sheet(lyrics)):
        words = words_of(row.sung, language)
        if words and not (row.doubtful and not all(word.readings for word in words)):
            lines.append(Line(number, words, keys[number] if keys else number, row.times, row.doubtful))
    return lines


def readings_of(label: str, language: Language, source: str) -> list[Reading]:
    """Of a label in a tier of words, which may hold several."""
    words = words_of(label, language)
    if not words or not all(word.readings for word in words):
        raise InputError(f"{source}: unknown word “{label[:40]}”; give its language's dictionary with --language")
    return [(*first, *(name for word in words[1:] for name in word.readings[0])) for first in words[0].readings]


def words_of(text: str, language: Language) -> tuple[WrittenWord, ...]:
    return tuple(word for token in text.split() for word in _words_in(token, language))


def _words_in(token: str, language: Language) -> list[WrittenWord]:
    """A token is one word if the language knows it whole; else punctuation, and then hyphens, cut it."""
    token = "".join(char for char in token if unicodedata.category(char) != "Cf" and char != "\ufe0f")
    if len(token) > LONGEST_WORD:
        return [WrittenWord(token, ())]
    if (language.dictionary is not None or token == token.strip("'’ऽ")) and (readings := language.readings(token)):
        return [WrittenWord(token, tuple(readings))]
    for joiners in ("-'’" + ".~^" * language.itrans, "'’" + ".~^" * language.itrans, ""):
        runs = groupby(token, key=lambda char: char in joiners or unicodedata.category(char)[0] in "LMN")
        pieces = [piece for inside, run in runs if inside and (piece := "".join(run).strip(joiners + "ऽ"))]
        words = [WrittenWord(piece, tuple(language.readings(piece))) for piece in pieces]
        if all(word.readings for word in words):
            return words
    return words
