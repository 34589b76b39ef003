"""Putting lyrics on a tune, for a voice to sing.

Each vowel starts with its note, and its consonants come before that.
"""

from msgspec.structs import replace

from annotations.checks import checked
from annotations.errors import InputError
from annotations.ipa import Articulation, Manner
from annotations.melody import Tune
from annotations.phones import SILENCE, PhoneTable, articulation
from annotations.segment import Note, Part, Phone, Segment, Syllable, Word
from annotations.syllables import nucleus_index, syllabify
from annotations.units import seconds_to_samples
from curation.lyrics.language import Language
from curation.lyrics.lines import parse_lyrics

LEAD_IN = seconds_to_samples(0.5)
"""The silence before the tune's own time 0, in which its first consonants fit, and after its end."""

_CONSONANT_SECONDS = {Manner.TAP: 0.04, Manner.GLIDE: 0.065, Manner.LATERAL: 0.07, Manner.NASAL: 0.08}
_SHORTEST_REST = seconds_to_samples(0.06)


def consonant_seconds(sound: Articulation) -> float:
    return _CONSONANT_SECONDS.get(sound.manner, 0.07 if sound.voiced else 0.095) + 0.045 * sound.aspirated


def compose(lyrics: str, tune: Tune, language: Language) -> Segment:
    syllables, table = syllables_of(lyrics, language), language.phones
    if len(syllables) != len(tune):
        listed = " ".join("".join(phone.name for phone in syllable.phones) for syllable in syllables[:40])
        raise InputError(
            f"the lyrics have {len(syllables)} syllables ({listed}) and the tune has {len(tune)}; "
            "slur notes with ~, or give the MIDI file a lyric on each syllable's first note"
        )
    parts: list[Part] = [Phone(SILENCE, 0)]
    onsets = [_lengths(syllable, table)[0] for syllable in syllables]
    room = LEAD_IN + tune[0][0].start
    starts = _before(onsets[0], room, min(1, 0.9 * room / (sum(onsets[0]) or 1)))
    for syllable, notes, next_notes, next_onset in zip(
        syllables, tune, [*tune[1:], None], [*onsets[1:], []], strict=True
    ):
        vowel, last, end = (LEAD_IN + time for time in (notes[0].start, notes[-1].start, notes[-1].end))
        next_vowel = LEAD_IN + next_notes[0].start if next_notes else end + LEAD_IN
        coda = _lengths(syllable, table)[1]
        rests = next_vowel - sum(next_onset) - end >= _SHORTEST_REST
        # The consonants take at most half of the last note that they cut into.
        squeeze = min(1, ((end if rests else next_vowel) - last) / 2 / (sum(coda) + sum(next_onset) * (not rests) or 1))
        next_starts = _before(next_onset, next_vowel, 1 if rests else squeeze)
        times = [*starts, vowel, *_before(coda, end if rests else [*next_starts, next_vowel][0], squeeze)]
        phones = tuple(Phone(phone.name, time) for phone, time in zip(syllable.phones, times, strict=True))
        sung = tuple(Note(midi, LEAD_IN + start if index else None) for index, (start, _, midi) in enumerate(notes))
        parts += [replace(syllable, phones=phones, notes=sung), *[Phone(SILENCE, end)] * rests]
        starts = next_starts
    return checked(Segment("new", 0, next_vowel, tuple(parts)), table)


def syllables_of(lyrics: str, language: Language) -> list[Syllable]:
    """In each word's first reading, and with no times yet."""
    words = (
        (line, word)
        for line in parse_lyrics(lyrics, language, source="the lyrics")
        if not line.optional
        for word in line.words
    )
    parts = (
        syllabify(Word(w.text, line.key), [Phone(name, 0) for name in w.readings[0]], language.phones)
        for line, w in words
    )
    return [part for own in parts for part in own if isinstance(part, Syllable)]


def _lengths(syllable: Syllable, table: PhoneTable) -> tuple[list[int], list[int]]:
    """Of the consonants before the nucleus, and of those after it."""
    lengths = [seconds_to_samples(consonant_seconds(articulation(phone.name, table))) for phone in syllable.phones]
    nucleus = nucleus_index(syllable.phones, 1, table)
    return lengths[:nucleus], lengths[nucleus + 1 :]


def _before(lengths: list[int], end: int, squeeze: float) -> list[int]:
    """The starts of phones that last until `end`."""
    return [end - round(squeeze * sum(lengths[index:])) for index in range(len(lengths))]
