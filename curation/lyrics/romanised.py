"""Hindi and English words in Latin letters, as the Devanagari words that they may be."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from curation.lyrics.devanagari import read_devanagari
from curation.lyrics.transliteration import Habit, spellings_of
from curation.lyrics.vocabulary import frequency

_MOST_SPELLINGS = 3
_UNLISTED = 1e-8
"""The frequency of a word that is in no list."""
_FREQUENCY_WEIGHT = 0.75
_COMMON_ENGLISH = 1e-5
_LEAST_SHARE = 0.05

# Signs that only ITRANS has: a dotted nasal or flap, and a capital inside a word.
_ITRANS = re.compile(r"[aeiouAIU]\.(?:[nN](?![aeiou])|D)|[a-z][AIUTDNM](?![A-Z])|R\^i|RRi|~[nN]")


@lru_cache(maxsize=20_000)
def to_devanagari(word: str) -> list[str]:
    """The likeliest first. Empty unless it is a number up to 100 or a word of Latin letters."""
    if word.isdecimal():
        return _common().get(str(int(word)), [])
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", word)).lower()
    if not re.fullmatch("[a-z]+", plain):
        return []
    # A letter is typed many times over where it is held: pyaaaar, hooo.
    plain = re.sub(r"(.)\1\1+", r"\1\1", plain)
    english = _ranked(plain, Habit.ENGLISH)[:1] if frequency(plain, "en") > _COMMON_ENGLISH else []
    if plain in _common():
        return list(dict.fromkeys(_common()[plain] + english))
    hindi = _ranked(plain, Habit.TYPIST)
    is_hindi = hindi and frequency(hindi[0]) * 100 > frequency(plain, "en")
    return list(dict.fromkeys(hindi[:1] + english + hindi[1:] if is_hindi else english + hindi))[:_MOST_SPELLINGS]


def is_itrans(lyrics: str) -> bool:
    words = [word for word in lyrics.split() if word.isascii()]
    return sum(bool(_ITRANS.search(word)) for word in words) > len(words) / 10


def from_itrans(word: str) -> list[str]:
    from indic_transliteration.sanscript import DEVANAGARI, ITRANS, transliterate

    if not re.fullmatch(r"[A-Za-z~^]+(\.[nND][A-Za-z~^]*)*", word):
        return []
    # Hindi's writers leave out the last schwa, which ITRANS takes for a virama.
    return [transliterate(word, ITRANS, DEVANAGARI).removesuffix("्")]


def _ranked(word: str, habit: Habit) -> list[str]:
    """One spelling for each of the likeliest readings. Spellings that read alike add up, and common words gain."""
    by_reading: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for spelling, chance in spellings_of(word, habit).items():
        if readings := read_devanagari(spelling):
            weight = 0 if habit is Habit.ENGLISH else _FREQUENCY_WEIGHT
            by_reading[readings[0]][spelling] = chance * (frequency(spelling) + _UNLISTED) ** weight
    ranked = sorted(((sum(own.values()), max(own, key=own.__getitem__)) for own in by_reading.values()), reverse=True)
    return [spelling for score, spelling in ranked if score > _LEAST_SHARE * ranked[0][0]]


@cache
def _common() -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for line in Path(__file__).with_name("common.txt").read_text(encoding="utf-8").splitlines():
        for entry in filter(None, line.partition("#")[0].split(",")):
            devanagari, *written = unicodedata.normalize("NFC", entry).split()
            for each in written:
                spellings[each].append(devanagari)
    return dict(spellings)
