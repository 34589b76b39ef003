"""From a word's phones to its syllables."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from annotations.ipa import Manner
from annotations.phones import PAUSES, PhoneTable, articulation
from annotations.segment import Note, Part, Phone, Syllable, Word
from annotations.tiers import spans_of_phones


def nucleus_index(phones: Sequence[Phone], end: int, table: PhoneTable) -> int:
    """The vowel, else a nasal, else the longest phone."""

    def rank(index: int) -> tuple[bool, bool, int]:
        manner = articulation(phones[index].name, table).manner
        return manner is Manner.VOWEL, manner is Manner.NASAL, spans[index].end - spans[index].start

    spans = spans_of_phones(phones, end)
    return max(range(len(phones)), key=rank)


def sustained_span(phones: Sequence[Phone], end: int, table: PhoneTable) -> tuple[int, int]:
    """Where a syllable holds its notes, and so may have slur points: the nucleus and the sonorants after it."""
    nucleus = nucleus_index(phones, end, table)
    closers = (phone.start for phone in phones[nucleus + 1 :] if not articulation(phone.name, table).is_sonorant)
    return phones[nucleus].start, next(closers, end)


def syllabify(word: Word | None, phones: Sequence[Phone], table: PhoneTable) -> list[Part]:
    """One syllable for each vowel, as yet with no pitch. Pauses among the phones stay between the syllables."""
    parts: list[Part] = []
    for is_pause, group in groupby(phones, key=lambda phone: phone.name in PAUSES):
        run = tuple(group)
        if is_pause:
            parts += run
            continue
        vowels = [i for i, phone in enumerate(run) if articulation(phone.name, table).is_vowel]
        onsets = [after - _onset_size(run[before + 1 : after], table) for before, after in pairwise(vowels)]
        for first, stop in pairwise([0, *onsets, len(run)]):
            parts.append(Syllable(run[first:stop], (Note(None),), word))
            word = None
    return parts


def _onset_size(cluster: Sequence[Phone], table: PhoneTable) -> int:
    """How many consonants between two vowels go with the second: one, or two of three as in in-dra."""
    if len(cluster) >= 3:
        before, last = (articulation(phone.name, table) for phone in cluster[-2:])
        if not before.is_sonorant and last.manner in (Manner.TAP, Manner.GLIDE, Manner.LATERAL):
            return 2
    return min(1, len(cluster))
