"""A language is data: a phone table, and a way from words to phones."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading, read_dictionary
from annotations.phones import HINDI, PhoneTable
from curation.lyrics.devanagari import read_devanagari


@dataclass(frozen=True)
class Language:
    """Words are looked up in `dictionary`. With none, they are read as Hindi. A `chosen` reading overrides both."""

    name: str
    phones: PhoneTable
    dictionary: Mapping[str, list[Reading]] | None = None
    chosen: Mapping[str, Reading] = field(default_factory=dict)

    def readings(self, word: str) -> list[Reading]:
        """The likeliest first. Empty if the word is unknown."""
        return [self.chosen[word]] if word in self.chosen else self.all_readings(word)

    def all_readings(self, word: str) -> list[Reading]:
        return read_devanagari(word) if self.dictionary is None else self.dictionary.get(_fold(word), [])


HINDI_LANGUAGE = Language("hi", HINDI)


def load_language(name: str) -> Language:
    """``hi``, or the path of a dictionary."""
    if name.lower() == HINDI_LANGUAGE.name:
        return HINDI_LANGUAGE
    path = Path(name)
    if not path.is_file():
        raise InputError(f"{name}: no such dictionary; a language is “hi” or a file of words and their IPA phones")
    dictionary: dict[str, list[Reading]] = {}
    for word, readings in read_dictionary(path).items():
        dictionary[_fold(word)] = list(dict.fromkeys([*dictionary.get(_fold(word), []), *readings]))
    phones = sorted({phone for readings in dictionary.values() for reading in readings for phone in reading})
    return Language(path.name, {phone: phone for phone in phones}, dictionary)


def _fold(word: str) -> str:
    # Turkish İ folds to an i with a second dot.
    return unicodedata.normalize("NFC", word).casefold().replace("i\u0307", "i").replace("’", "'")
