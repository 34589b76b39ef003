"""From lyrics as written to lines of words, each with its readings."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.text import read_text
from curation.lyrics.language import Language

LYRICS_SUFFIXES = (".txt", ".lrc", ".lab")
LYRICS_LIMIT_MB = 1
LONGEST_WORD = 100

# LRC tags and section labels in square brackets, word times in angle brackets, and verse numbers between dandas.
_NOT_SUNG = re.compile(r"\[[^\[\]]*\]|<[\d:.]+>|[।॥|]\s*\d+\s*[।॥|]")


@dataclass(frozen=True)
class WrittenWord:
    text: str
    readings: tuple[Reading, ...]


@dataclass(frozen=True)
class Line:
    """`number` counts every line of the lyrics, from 0."""

    number: int
    words: tuple[WrittenWord, ...]


def read_lyrics(path: Path) -> str:
    return read_text(path, limit_mb=LYRICS_LIMIT_MB)


def parse_lyrics(lyrics: str, language: Language, *, source: str) -> list[Line]:
    """The lines that have words. `source` names the lyrics in an error."""
    if len(lyrics.encode()) > LYRICS_LIMIT_MB * 2**20:
        raise InputError(f"{source}: larger than the limit of {LYRICS_LIMIT_MB} MB")
    lines, unknown = [], dict[str, int]()
    for number, text in enumerate(unicodedata.normalize("NFC", lyrics).splitlines()):
        words = [word for token in _NOT_SUNG.sub(" ", text).split() for word in _words_of(token, language)]
        for word in words:
            if not word.readings:
                unknown.setdefault(word.text, number + 1)
        if words:
            lines.append(Line(number, tuple(words)))
    if unknown:
        listed = ", ".join(f"“{word[:40]}” (line {number})" for word, number in list(unknown.items())[:5])
        more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
        cure = "write Hindi in Devanagari" if language.dictionary is None else f"not in {language.name}"
        raise InputError(f"{source}: unknown word {listed}{more}; {cure}")
    if not lines:
        raise InputError(f"{source}: the lyrics are empty")
    return lines


def _words_of(token: str, language: Language) -> list[WrittenWord]:
    """A token is one word if the language knows it whole; else punctuation, and then hyphens, cut it."""
    token = "".join(char for char in token if unicodedata.category(char) != "Cf")
    if len(token) > LONGEST_WORD:
        return [WrittenWord(token, ())]
    if readings := language.readings(token):
        return [WrittenWord(token, tuple(readings))]
    for joiners in ("-'’", "'’", ""):
        runs = groupby(token, key=lambda char: char in joiners or unicodedata.category(char)[0] in "LMN")
        pieces = [piece for inside, run in runs if inside and (piece := "".join(run).strip(joiners + "ऽ"))]
        words = [WrittenWord(piece, tuple(language.readings(piece))) for piece in pieces]
        if all(word.readings for word in words):
            return words
    return words
