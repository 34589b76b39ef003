"""From a word in Latin letters to the Devanagari spellings that it may stand for: each letter chooses what it adds."""

import unicodedata
from enum import StrEnum

import numpy as np

from curation.lyrics.chooser import Chooser, shipped
from curation.lyrics.vocabulary import frequency

_BEAM = 24
_LETTERS_BEFORE, _LETTERS_AFTER, _SIGNS_BEFORE = 4, 5, 5


class Habit(StrEnum):
    """Whose spelling a word is taken for. `RULE` is that of the words which training romanised itself."""

    TYPIST = "typist"
    ENGLISH = "english"
    RULE = "rule"


def spellings_of(word: str, habit: Habit) -> dict[str, float]:
    """Each with its probability. `word` is in the letters a to z. It is read from both ends, which err differently."""
    forward = _search(shipped("forward"), word, habit)
    backward = {text[::-1]: chance for text, chance in _search(shipped("backward"), word[::-1], habit).items()}
    floors = [min(found.values()) / 10 for found in (forward, backward)]
    return {
        unicodedata.normalize("NFC", text): (forward.get(text, floors[0]) * backward.get(text, floors[1])) ** 0.5
        for text in forward | backward
    }


def _search(chooser: Chooser, word: str, habit: Habit) -> dict[str, float]:
    beam = {"": 0.0}
    for index in range(len(word)):
        texts, cases = list(beam), [letter_clues(word, index, text, habit) for text in beam]
        totals = chooser.log_chances(cases) + np.array(list(beam.values()))[:, None]
        best = np.argpartition(-totals, _BEAM, axis=None)[:_BEAM]
        beam = {}
        for row, answer in zip(*np.unravel_index(best, totals.shape), strict=True):
            text = texts[row] + chooser.answers[answer]
            beam[text] = np.logaddexp(beam.get(text, -np.inf), totals[row, answer])
    return {text: float(np.exp(score)) for text, score in beam.items()}


def letter_clues(word: str, index: int, written: str, habit: Habit) -> list[str]:
    """`written` is the Devanagari of the letters before `index`."""
    letters = ("#" * _LETTERS_BEFORE + word + "#" * _LETTERS_AFTER)[index:][: _LETTERS_BEFORE + 1 + _LETTERS_AFTER]
    signs = ("#" * _SIGNS_BEFORE + written)[-_SIGNS_BEFORE:]
    pairs = (letters[_LETTERS_BEFORE + shift :][:2] for shift in (-1, 0))
    return [
        *(f"{place}{seen}" for place, seen in enumerate([*letters, *signs, *pairs])),
        habit,
        f"english {bool(frequency(word, 'en') or frequency(word[::-1], 'en'))}",
        f"left {min(len(word) - index, 9)}",
        f"ends {word[-1]}",
    ]
