"""Which schwas speech drops.

Ohala's rule is one clue to a learned choice, which also sees the words inside a compound.
"""

from collections.abc import Collection, Sequence

from annotations.ipa import articulation_of
from annotations.phones import HINDI
from curation.lyrics.chooser import shipped
from curation.lyrics.spelling import Sound
from curation.lyrics.vocabulary import frequency

DROPPED, KEPT = "dropped", "kept"

_REACH = 6


def weak_schwas(sounds: Sequence[Sound]) -> list[int]:
    """Those that can go, from the right: a vowel comes earlier, and none follows at once."""
    first = next((index for index, sound in enumerate(sounds) if sound.is_vowel), 0)
    return [
        index
        for index in range(len(sounds) - 1, first, -1)
        if sounds[index].inherent and not any(sound.is_vowel for sound in sounds[index + 1 : index + 2])
    ]


def dropped_schwas(sounds: Sequence[Sound]) -> set[int]:
    dropped: set[int] = set()
    for index in weak_schwas(sounds):
        chooser = shipped("schwa")
        if chooser.answers[chooser.log_chances([schwa_clues(sounds, index, dropped)]).argmax()] == DROPPED:
            dropped.add(index)
    return dropped


def schwa_clues(sounds: Sequence[Sound], index: int, dropped: Collection[int]) -> list[str]:
    """`dropped` holds the schwas to the right of `index` that go."""
    clues = [f"rule {_ohala(sounds, index, dropped)}"]
    for offset in (*range(-_REACH, 0), *range(1, _REACH + 1)):
        name = kind = "#"
        if 0 <= index + offset < len(sounds):
            sound = sounds[index + offset]
            name = "gone" if offset > 0 and index + offset in dropped else "ə" if sound.inherent else sound.name
            kind = name if sound.inherent else "ṃ" if sound.from_nasal_mark else articulation_of(HINDI[name]).manner
        clues += [f"{offset} kind {kind}", f"{offset} is {name if abs(offset) < _REACH - 1 else ''}"]
    # The word's parts, if it were cut after this schwa or before its consonant.
    for place, cut in (("after", sounds[index].head), ("before", sounds[max(0, index - 2)].head)):
        for side, part in (("head", cut), ("tail", sounds[-1].head[len(cut) :])):
            clues.append(f"{place} {side} {min(len(part), 5)} {bool(frequency(part))}")
    return clues


def _ohala(sounds: Sequence[Sound], index: int, dropped: Collection[int]) -> bool:
    """A schwa goes at the end of a word, and between VC and CV."""
    before = [sound for sound in sounds[:index] if not sound.from_nasal_mark]
    after = [sound for later, sound in enumerate(sounds) if later > index and later not in dropped]
    single = before[-2].is_vowel
    if not after:
        return single or before[-1].name not in ("y", "r", "v") or before[-1].name == before[-2].name
    return single and len(after) > 1 and after[1].is_vowel and after[0].name != "y"
