"""From a Hindi word in Devanagari to its readings, the likeliest first."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import combinations, islice

from annotations.formats.dictionary import Reading
from annotations.ipa import Manner, articulation_of
from annotations.phones import HINDI, HINDI_VOWELS

MOST_READINGS = 6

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
# Writers leave the nukta out, and singers use either sound.
_NUKTA_PAIRS = {"q": "k", "x": "kh", "G": "g", "z": "j", "f": "ph", "j": "z", "ph": "f"}
_IRREGULAR = {
    "यह": ("y e", "y e h", "y a h"),
    "वह": ("v o", "v o h", "v a h"),
    "ॐ": ("o m",),
    "बहुत": ("b a h u t", "b au h o t"),
    "दुःख": ("d u kh", "d u kh a"),
    "छः": ("chh e", "chh a h"),
    "हम्म": ("h a m", "h m", "m"),
}
_AKSHARA = re.compile(
    f"(?:([{''.join(_CONSONANTS)}])({_NUKTA}?)([{''.join(_SIGNS)}{_VIRAMA}]?)|([{''.join(_VOWELS)}]))"
    f"([{_ANUSVARA}{_CANDRABINDU}]*)({_VISARGA}?)"
)


@dataclass
class _Sound:
    """A phone as spelled. An `inherent` one is the schwa that a bare consonant brings."""

    name: str
    inherent: bool = False
    from_nasal_mark: bool = False

    @property
    def is_vowel(self) -> bool:
        return self.name.rstrip("~") in HINDI_VOWELS


def read_devanagari(word: str) -> list[Reading]:
    """The spoken reading, then those in which a singer keeps a schwa or changes a nukta. Empty if it is no word."""
    word = unicodedata.normalize("NFD", word).replace("ऽ", "")
    if word in _IRREGULAR:
        return [tuple(reading.split()) for reading in _IRREGULAR[word]]
    if "-ए-" in word:
        return _izafat(*word.split("-ए-", 1))
    sounds = _spell(word)
    if not sounds:
        return []
    dropped = _dropped_schwas(sounds)
    # The last schwa is the one that singers bring back most.
    changes = sorted(dropped, reverse=True) + [i for i, sound in enumerate(sounds) if sound.name in _NUKTA_PAIRS]
    changes += [i for i, sound in enumerate(sounds) if sound.inherent and i not in dropped and _weak(sounds, i)]
    choices = (set(chosen) for size in range(len(changes) + 1) for chosen in combinations(changes, size))
    readings = (_pronounce(sounds, dropped, changed) for changed in islice(choices, MOST_READINGS))
    return list(dict.fromkeys(readings))


def _izafat(head: str, tail: str) -> list[Reading]:
    return [(*first, "e", *second) for first in read_devanagari(head)[:1] for second in read_devanagari(tail)]


def _spell(word: str) -> list[_Sound]:
    word = word.replace("ज्ञ", "ग्य")
    aksharas = list(_AKSHARA.finditer(word))
    if sum(len(akshara[0]) for akshara in aksharas) != len(word):
        return []
    sounds: list[_Sound] = []
    for akshara, following in zip(aksharas, [*aksharas[1:], None], strict=False):
        _, _, sign, letter, nasal_mark, visarga = akshara.groups()
        if consonant := _consonant(akshara):
            sounds.append(_Sound(consonant))
        if sign == _VIRAMA:
            continue
        vowel = _VOWELS.get(letter) or _SIGNS.get(sign, "a")
        if vowel == "ri":
            sounds.append(_Sound("r"))
            vowel = "i"
        sounds.append(_Sound(vowel, inherent=not (letter or sign or nasal_mark or visarga)))
        if nasal_mark:
            _add_nasal(sounds, nasal_mark[0], _consonant(following) if following else None)
        # After a vowel sign at the end of a word, a visarga is a mistyped colon.
        if visarga and not following and vowel == "a":
            sounds.append(_Sound("h"))
    return sounds


def _consonant(akshara: re.Match[str]) -> str | None:
    letter, nukta = akshara[1], akshara[2]
    return _WITH_NUKTA[letter] if nukta and letter in _WITH_NUKTA else _CONSONANTS.get(letter)


def _add_nasal(sounds: list[_Sound], mark: str, consonant: str | None) -> None:
    """A nasal mark is a consonant of the next one's place, or else it makes the vowel nasal."""
    vowel = sounds[-1]
    if consonant is None:
        vowel.name += "~"
        return
    following = articulation_of(HINDI[consonant])
    is_closure = following.manner in (Manner.STOP, Manner.AFFRICATE)
    after_short_vowel = mark == _ANUSVARA and vowel.name in ("a", "i", "u") and following.manner is not Manner.TAP
    if after_short_vowel or (is_closure and following.voiced and (mark == _ANUSVARA or vowel.name != "a")):
        by_place = {"labial": "m", "labiodental": "m", "retroflex": "N", "velar": "ng"}
        sounds.append(_Sound(by_place.get(following.place or "", "n"), from_nasal_mark=True))
    else:
        vowel.name += "~"


def _weak(sounds: list[_Sound], index: int) -> bool:
    """Whether a vowel comes earlier, and none follows at once: only then can a schwa go."""
    return any(s.is_vowel for s in sounds[:index]) and not any(s.is_vowel for s in sounds[index + 1 : index + 2])


def _dropped_schwas(sounds: list[_Sound]) -> set[int]:
    """Ohala's rule: from the right, a schwa goes at the end of a word and between VC and CV."""
    dropped: set[int] = set()
    for i in reversed(range(len(sounds))):
        if not sounds[i].inherent or not _weak(sounds, i):
            continue
        before = [sound for sound in sounds[:i] if not sound.from_nasal_mark]
        after = [sound for j, sound in enumerate(sounds) if j > i and j not in dropped]
        single = before[-2].is_vowel
        if not after:
            drops = single or before[-1].name not in ("y", "r", "v") or before[-1].name == before[-2].name
        else:
            before_glide = after[0].name == "y"
            drops = single and len(after) > 1 and after[1].is_vowel and not before_glide
        if drops:
            dropped.add(i)
    return dropped


def _pronounce(sounds: list[_Sound], dropped: set[int], changed: set[int]) -> Reading:
    names: list[str] = []
    for i, sound in enumerate(sounds):
        if sound.inherent and (i in dropped) != (i in changed):
            # कहना, रह: a schwa before an h that closes its syllable is fronted.
            if names[-2:] == ["a", "h"]:
                names[-2] = "ai"
            continue
        name = _NUKTA_PAIRS.get(sound.name, sound.name) if i in changed else sound.name
        # A doubled consonant is one long phone, aspirated if its second half is.
        if names and not sound.is_vowel and names[-1] in (name, name.removesuffix("h")) and name != "sh":
            names.pop()
        names.append(name)
    return tuple(names)
