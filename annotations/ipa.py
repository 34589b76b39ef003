"""Articulatory features of IPA phones, from the chart and its diacritics."""

import unicodedata
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from annotations.errors import InputError


class Manner(StrEnum):
    VOWEL = "vowel"
    STOP = "stop"
    AFFRICATE = "affricate"
    FRICATIVE = "fricative"
    NASAL = "nasal"
    TAP = "tap"
    LATERAL = "lateral"
    GLIDE = "glide"


PLACES = ("labial", "labiodental", "dental", "alveolar", "postalveolar", "retroflex", "palatal", "velar", "uvular",
          "glottal")  # fmt: skip

# A row of the consonant chart has a cell for each place: voiceless letters, a slash, voiced letters.
_CONSONANTS = {
    Manner.STOP:      "p/b  /   /   t/d  /    ʈ/ɖ c/ɟ k/ɡg q/ɢ ʔ/",
    Manner.FRICATIVE: "ɸ/β  f/v θ/ð sɬ/zɮ ʃɕ/ʒʑ ʂ/ʐ ç/ʝ xʍ/ɣ χ/ʁ hħ/ɦʕ",
    Manner.NASAL:     "/m   /ɱ  /   /n   /    /ɳ  /ɲ  /ŋ   /ɴ  /",
    Manner.TAP:       "/ʙ   /ⱱ  /   /ɾrɺ /    /ɽ  /   /    /ʀ  /",
    Manner.LATERAL:   "/    /   /   /lɫ  /    /ɭ  /ʎ  /ʟ   /   /",
    Manner.GLIDE:     "/w   /ʋ  /   /ɹ   /    /ɻ  /jɥ /ɰ   /   /",
}  # fmt: skip

# Height (0 open, 1 close), backness (0 front, 1 back) and rounding.
Quality = tuple[float, float, float]
_VOWELS: dict[str, Quality] = {
    "i": (1, 0, 0), "y": (1, 0.1, 1), "ɨ": (1, 0.5, 0), "ʉ": (1, 0.5, 1), "ɯ": (1, 0.8, 0.3), "u": (1, 1, 1),
    "ɪ": (0.85, 0.15, 0), "ʏ": (0.85, 0.2, 1), "ʊ": (0.85, 0.85, 0.8),
    "e": (0.65, 0, 0), "ø": (0.65, 0.1, 1), "ɘ": (0.65, 0.5, 0), "ɵ": (0.65, 0.5, 1), "ɤ": (0.65, 1, 0),
    "o": (0.65, 1, 1), "ə": (0.4, 0.55, 0), "ɚ": (0.5, 0.5, 0.4), "ɝ": (0.5, 0.5, 0.4),
    "ɛ": (0.4, 0, 0), "œ": (0.4, 0.1, 1), "ɜ": (0.4, 0.5, 0), "ɞ": (0.4, 0.5, 1), "ʌ": (0.3, 0.7, 0),
    "ɔ": (0.35, 1, 1), "æ": (0.15, 0.1, 0), "ɐ": (0.15, 0.5, 0), "a": (0, 0.5, 0), "ɶ": (0, 0.1, 1),
    "ɑ": (0, 0.7, 0), "ɒ": (0, 1, 1),
}  # fmt: skip

_RHOTIC = "ɹɻɚɝ˞"
_MARKS = ("MODIFIER LETTER", "COMBINING")


@dataclass(frozen=True)
class Articulation:
    """How a phone is made. A diphthong moves from `quality` to `final_quality`."""

    manner: Manner
    voiced: bool
    place: str | None = None
    quality: Quality | None = None
    final_quality: Quality | None = None
    aspirated: bool = False
    nasalised: bool = False
    palatalised: bool = False
    rhotic: bool = False
    long: bool = False

    @property
    def is_vowel(self) -> bool:
        return self.manner is Manner.VOWEL

    @property
    def is_sonorant(self) -> bool:
        return self.manner not in (Manner.STOP, Manner.AFFRICATE, Manner.FRICATIVE)


_LETTERS = {
    letter: Articulation(manner, bool(voiced), place)
    for manner, row in _CONSONANTS.items()
    for place, cell in zip(PLACES, row.split(), strict=True)
    for voiced, letters in enumerate(cell.split("/"))
    for letter in letters
} | {letter: Articulation(Manner.VOWEL, True, None, quality, quality) for letter, quality in _VOWELS.items()}

_LIGATURES = str.maketrans({"ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ", ":": "ː"})


@cache
def articulation_of(ipa: str) -> Articulation:
    """Read one phone, such as ``t͡ʃʰ``, ``ɑ̃ː`` or ``aɪ``. Marks of stress and tone are ignored."""
    spelled = unicodedata.normalize("NFD", ipa.translate(_LIGATURES)).replace("c\u0327", "ç")
    letters = [char for char in spelled if not unicodedata.name(char, "").startswith(_MARKS)]
    if not 1 <= len(letters) <= 3 or any(letter not in _LETTERS for letter in letters):
        raise InputError(f"“{ipa}” is not an IPA phone")
    first, last = _LETTERS[letters[0]], _LETTERS[letters[-1]]
    if first.manner is Manner.STOP and last.manner is Manner.FRICATIVE:
        first = replace(first, manner=Manner.AFFRICATE, place=last.place)
    elif first.is_vowel and last.is_vowel:
        first = replace(first, final_quality=last.quality)
    return replace(
        first,
        place="dental" if "\u032a" in spelled and first.place == "alveolar" else first.place,
        voiced=first.voiced and "\u0325" not in spelled,
        aspirated=any(mark in spelled for mark in "ʰʱ\u0324"),
        nasalised="\u0303" in spelled,
        palatalised="ʲ" in spelled or letters[-1] in "ɕʑ",
        rhotic=any(char in spelled for char in _RHOTIC),
        long="ː" in spelled,
    )


def is_ipa(text: str) -> bool:
    try:
        return bool(articulation_of(text))
    except InputError:
        return False


def feature_vector(phone: Articulation) -> list[float]:
    """Numbers that are close for phones that sound close, so a model can score a phone it never heard."""
    position = PLACES.index(phone.place) if phone.place else None
    # Neighbouring places sound alike, so each also lights up its neighbours.
    places = [0.0 if position is None else max(0.0, 1 - abs(position - i) / 2) for i in range(len(PLACES))]
    qualities = [
        2 * value - 1 if phone.is_vowel else 0.0
        for quality in (phone.quality, phone.final_quality)
        for value in quality or (0, 0, 0)
    ]
    flags = [
        *(phone.manner is manner for manner in Manner),
        phone.voiced,
        phone.is_sonorant,
        phone.manner in (Manner.STOP, Manner.AFFRICATE),
        phone.manner in (Manner.FRICATIVE, Manner.AFFRICATE),
        phone.aspirated and not phone.voiced,
        phone.aspirated and phone.voiced,
        phone.nasalised,
        phone.palatalised,
        phone.rhotic,
    ]
    return [*map(float, flags), *places, *qualities]


FEATURE_COUNT = len(feature_vector(_LETTERS["a"]))
