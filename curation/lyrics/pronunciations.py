"""A project's own list of pronunciations, as a person reads and types it."""

from collections.abc import Mapping
from dataclasses import replace

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from curation.lyrics.language import Language, fold
from curation.lyrics.lines import LYRICS_LIMIT_MB, words_of


def typed_reading(text: str, language: Language) -> Reading:
    """From phones between spaces, or from other words that sound the same, such as the Devanagari."""
    names = tuple(text.split())
    if names and all(name in language.phones for name in names):
        return names
    words = words_of(text, replace(language, chosen={}))
    if not words or not all(word.readings for word in words) or (text.isascii() and len(names) > 1):
        wrong = next((name for name in names if name not in language.phones), "")
        raise InputError(f"“{wrong}” is not a phone or a known word; the phones are {' '.join(language.phones)}")
    return tuple(name for word in words for name in word.readings[0])


def read_list(text: str, language: Language) -> dict[str, Reading]:
    """Each line is a word, and then its reading after a space, a tab or ``=``."""
    if len(text.encode()) > LYRICS_LIMIT_MB * 2**20:
        raise InputError(f"the list of pronunciations is larger than the limit of {LYRICS_LIMIT_MB} MB")
    chosen = {}
    for number, line in enumerate(text.splitlines(), start=1):
        match line.replace("=", " ").split(maxsplit=1):
            case [word]:
                raise InputError(f"line {number}: “{word}” has no reading after it")
            case [word, reading]:
                try:
                    chosen[fold(word)] = typed_reading(reading, language)
                except InputError as error:
                    raise InputError(f"line {number}: {error}") from None
    return chosen


def write_list(chosen: Mapping[str, Reading]) -> str:
    return "".join(f"{word}\t{' '.join(reading)}\n" for word, reading in sorted(chosen.items()))
