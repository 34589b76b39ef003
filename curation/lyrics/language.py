"""A language is data: a phone table, and a way from words to phones."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading, read_dictionary
from annotations.phones import HINDI, PhoneTable
from curation.lyrics.devanagari import MOST_READINGS, read_devanagari
from curation.lyrics.romanised import from_itrans, is_itrans, to_devanagari

_IZAFAT = re.compile("-(?:ए|e)-", re.IGNORECASE)


@dataclass(frozen=True)
class Language:
    """Words are looked up in `dictionary`. With none, they are read as Hindi. A `chosen` reading overrides both.

    Both mappings are keyed by `fold`. With `itrans`, Latin letters are ITRANS and not a free spelling.
    """

    name: str
    phones: PhoneTable
    dictionary: Mapping[str, list[Reading]] | None = None
    chosen: Mapping[str, Reading] = field(default_factory=dict)
    itrans: bool = False

    def for_lyrics(self, lyrics: str) -> "Language":
        return replace(self, itrans=True) if self.dictionary is None and is_itrans(lyrics) else self

    def readings(self, word: str) -> list[Reading]:
        """The likeliest first. Empty if the word is unknown."""
        return [self.chosen[fold(word)]] if fold(word) in self.chosen else self.all_readings(word)

    def all_readings(self, word: str) -> list[Reading]:
        if self.dictionary is not None:
            return self.dictionary.get(fold(word), [])
        if len(joined := _IZAFAT.split(word, maxsplit=1)) > 1:
            return [(*head, "e", *tail) for head in self.readings(joined[0])[:1] for tail in self.readings(joined[1])]
        each = [read_devanagari(spelling) for spelling in self.spellings(word) or [word]]
        firsts, others = (
            [reading for readings in each for reading in readings[part]] for part in (slice(1), slice(1, None))
        )
        return list(dict.fromkeys(firsts + others))[:MOST_READINGS]

    def spellings(self, word: str) -> list[str]:
        """The Devanagari words that one in Latin letters or digits may be, the likeliest first."""
        if self.dictionary is not None:
            return []
        if len(joined := _IZAFAT.split(word)) > 1:
            return ["-ए-".join(next(iter(self.spellings(part)), part) for part in joined)] if word.isascii() else []
        return from_itrans(word) if self.itrans and not word.isdecimal() else to_devanagari(word)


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
        dictionary[fold(word)] = list(dict.fromkeys([*dictionary.get(fold(word), []), *readings]))
    phones = sorted({phone for readings in dictionary.values() for reading in readings for phone in reading})
    return Language(path.name, {phone: phone for phone in phones}, dictionary)


def fold(word: str) -> str:
    # Turkish İ folds to an i with a second dot.
    return unicodedata.normalize("NFC", word).casefold().replace("i\u0307", "i").replace("’", "'")
