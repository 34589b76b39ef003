"""The sounds that a Devanagari word spells, before any schwa is dropped."""

import re
import unicodedata
from typing import NamedTuple

from annotations.ipa import Manner, articulation_of
from annotations.phones import HINDI, HINDI_VOWELS
from curation.lyrics.vocabulary import frequency

_NUKTA, _VIRAMA, _ANUSVARA, _CANDRABINDU, _VISARGA = "़्ंँः"


def _table(letters: str, names: str) -> dict[str, str]:
    return dict(zip(letters, names.split(), strict=True))


_CONSONANTS = _table(
    "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
    "k kh g gh ng ch chh j jh n T Th D Dh N t th d dh n p ph b bh m y r l l v sh sh s h",
)
_WITH_NUKTA = _table("कखगजझडढफ", "q x G z z R Rh f")
_SIGNS = _table("ािीुूेैोौॉॅॆॊृॄ", "aa i ii u uu e ai o au au ai e o ri ri")
_VOWELS = _table("अआइईउऊएऐओऔऑऍऎऒऋॠॲ", "a aa i ii u uu e ai o au au ai e o ri ri ai")
_AKSHARA = re.compile(
    f"(?:([{''.join(_CONSONANTS)}])({_NUKTA}?)([{''.join(_SIGNS)}{_VIRAMA}]?)|([{''.join(_VOWELS)}]))"
    f"([{_ANUSVARA}{_CANDRABINDU}]*)({_VISARGA}?)"
)
# Other ways to type the same sound: a letter put together from two, a colon for a visarga.
_RETYPED = {
    "ऽ": "",
    "ज्ञ": "ग्य",
    "ॅं": "ँ",
    "अा": "आ",
    "आे": "ओ",
    "आै": "औ",
    "अो": "ओ",
    "ाे": "ो",
    "ाै": "ौ",
    "एे": "ऐ",
    "ु:ख": "ुख",
}


class Sound(NamedTuple):
    """A phone as spelled. An `inherent` one is the schwa that a bare consonant brings.

    `head` is the word up to and including its letter.
    """

    name: str
    head: str
    inherent: bool = False
    from_nasal_mark: bool = False

    @property
    def is_vowel(self) -> bool:
        return self.name.rstrip("~") in HINDI_VOWELS


def spell(word: str) -> list[Sound]:
    """Empty if it is no Devanagari word."""
    word = unicodedata.normalize("NFD", word)
    for typed, meant in _RETYPED.items():
        word = word.replace(typed, meant)
    aksharas = list(_AKSHARA.finditer(word))
    if sum(len(akshara[0]) for akshara in aksharas) != len(word):
        return []
    sounds: list[Sound] = []
    for akshara, following in zip(aksharas, [*aksharas[1:], None], strict=False):
        _, _, sign, letter, nasal_mark, visarga = akshara.groups()
        head = word[: akshara.end()]
        if consonant := _consonant(akshara):
            sounds.append(Sound(consonant, head))
        if sign == _VIRAMA:
            continue
        vowel = _VOWELS.get(letter) or _SIGNS.get(sign, "a")
        if vowel == "ri":
            sounds.append(Sound("r", head))
            vowel = "i"
        nasal = _nasal_consonant(word, vowel, nasal_mark[0], _consonant(following)) if nasal_mark and following else ""
        sounds.append(Sound(vowel + "~" * bool(nasal_mark and not nasal), head, _bare(akshara)))
        if nasal:
            sounds.append(Sound(nasal, head, from_nasal_mark=True))
        # After a vowel sign at the end of a word, a visarga is a mistyped colon.
        if visarga and not following and vowel == "a":
            sounds.append(Sound("h", head))
    return sounds


def _bare(akshara: re.Match[str]) -> bool:
    return not any(akshara.groups()[2:])


def _consonant(akshara: re.Match[str]) -> str | None:
    letter, nukta = akshara[1], akshara[2]
    return _WITH_NUKTA[letter] if nukta and letter in _WITH_NUKTA else _CONSONANTS.get(letter)


def _nasal_consonant(word: str, vowel: str, mark: str, consonant: str | None) -> str:
    """A nasal mark is a consonant of the next one's place. Where it makes the vowel nasal instead, this is empty."""
    if consonant is None:
        return ""
    following = articulation_of(HINDI[consonant])
    voiced_closure = following.manner in (Manner.STOP, Manner.AFFRICATE) and following.voiced
    short = vowel in ("a", "i", "u") and following.manner is not Manner.TAP
    # Sanskrit's शांति and सारांश have a consonant. Hindi's own दांत has none, and is also written दाँत.
    learned = vowel == "aa" and consonant in ("t", "sh") and not frequency(word.replace(_ANUSVARA, _CANDRABINDU, 1))
    if not (voiced_closure or (mark == _ANUSVARA and (short or learned))):
        return ""
    return {"labial": "m", "labiodental": "m", "retroflex": "N", "velar": "ng"}.get(following.place or "", "n")
