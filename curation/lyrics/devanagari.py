"""From a Hindi word in Devanagari to its readings, the likeliest first."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import combinations, islice

from annotations.formats.dictionary import Reading
from curation.lyrics.schwa import dropped_schwas, weak_schwas
from curation.lyrics.spelling import Sound, spell

MOST_READINGS = 6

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


@lru_cache(maxsize=20_000)
def read_devanagari(word: str) -> list[Reading]:
    """The spoken reading, then those in which a singer keeps or adds a schwa or changes a nukta.

    Empty if it is no word.
    """
    if word in _IRREGULAR:
        return [tuple(reading.split()) for reading in _IRREGULAR[word]]
    sounds = spell(word)
    if not sounds:
        return []
    dropped = dropped_schwas(sounds)
    # The last schwa is the one that singers bring back most.
    changes = sorted(dropped, reverse=True) + [i for i, sound in enumerate(sounds) if sound.name in _NUKTA_PAIRS]
    changes += [index for index in weak_schwas(sounds) if index not in dropped]
    choices = (set(chosen) for size in range(len(changes) + 1) for chosen in combinations(changes, size))
    first, *others = (pronounce(sounds, dropped, changed) for changed in islice(choices, MOST_READINGS))
    return list(dict.fromkeys([first, *_opened(sounds, dropped), *others]))[:MOST_READINGS]


def pronounce(sounds: Sequence[Sound], dropped: Collection[int], changed: Collection[int] = ()) -> Reading:
    """`changed` sounds do the opposite: a dropped schwa is sung, a kept one is not, a nukta comes or goes."""
    names: list[str] = []
    for i, sound in enumerate(sounds):
        if sound.inherent and (i in dropped) != (i in changed):
            # कहना, रह: a schwa before an h that closes its syllable is fronted.
            if names[-2:] == ["a", "h"] and len(names) <= 3:
                names[-2] = "ai"
            continue
        name = _NUKTA_PAIRS.get(sound.name, sound.name) if i in changed else sound.name
        # A doubled consonant is one long phone, aspirated if its second half is.
        if names and not sound.is_vowel and names[-1] in (name, name.removesuffix("h")) and name != "sh":
            names.pop()
        names.append(name)
    # रुचि, ऋतु: a word of more than one syllable does not end in a short i or u.
    if names[-1] in ("i", "u") and any(sound.is_vowel for sound in sounds[:-1]):
        names[-1] *= 2
    return tuple(names)


def _opened(sounds: Sequence[Sound], dropped: Collection[int]) -> list[Reading]:
    """उम्र as उमर: a singer may put a vowel into a last cluster that ends in a sonorant."""
    if len(sounds) < 4 or not sounds[-1].inherent or sounds[-2].name not in ("r", "l", "m", "n"):
        return []
    if sounds[-3].is_vowel or sounds[-3].from_nasal_mark or sounds[-3].name == sounds[-2].name:
        return []
    return [(*pronounce(sounds[:-2], dropped), "a", sounds[-2].name)]
