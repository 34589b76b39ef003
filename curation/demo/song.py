"""The demo song: two dohas of Kabir (15th century, public domain), set to a tune in raga Bhupali."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from annotations.phones import BREATH, HINDI, SILENCE, PhoneTable, articulation
from annotations.segment import Note, Part, Phone, Segment, Syllable, Word, segment_id
from annotations.syllables import syllabify
from annotations.units import name_to_midi, seconds_to_samples
from curation.composing import consonant_seconds
from curation.lyrics.language import HINDI_LANGUAGE
from curation.lyrics.lines import parse_lyrics

DEMO_NAME = "Kabir demo"
DEMO_SINGER = "synthetic voice"
DEMO_LYRICS = """\
बुरा जो देखन मैं चला, बुरा न मिलिया कोय।
जो दिल खोजा आपना, मुझसे बुरा न कोय॥
काल करे सो आज कर, आज करे सो अब।
पल में परलय होएगी, बहुरि करेगा कब॥"""

# An item for each syllable: its notes, joined by ~ where they are slurred, each with * and its beats if not 1.
_TUNE = (
    "C3 D3 E3 E3 G3 E3 D3 E3~G3*2 G3 A3 G3 E3 D3 E3 D3~C3*2",
    "E3 G3 A3 A3 C4*2 A3~G3*2 G3 E3 G3 E3 D3 D3~C3*2",
    "G3*2 G3 A3 C4 C4*2 D4~C4 A3*2 C4 A3 G3 A3~G3*2",
    "E3 G3 A3 G3 E3 D3 E3~G3*2 E3 D3 E3 D3 C3 D3 D3~C3*2",
)
_BEAT_SECONDS = 0.37

Melody = Sequence[tuple[int, float]]
"""The notes of one syllable, each a MIDI number and its seconds."""


def demo_labels() -> Segment:
    """The true labels of the whole demo, as one segment."""
    parts: list[Part] = []
    now = 0
    for line, tune in zip(parse_lyrics(DEMO_LYRICS, HINDI_LANGUAGE, source=DEMO_NAME), _TUNE, strict=True):
        parts += [Phone(SILENCE, now), Phone(BREATH, now + seconds_to_samples(0.45))]
        parts.append(Phone(SILENCE, now + seconds_to_samples(0.75)))
        now += seconds_to_samples(0.85)
        melodies = map(_melody, tune.split())
        for word in line.words:
            syllables, now = set_word(Word(word.text, line.number), word.readings[0], melodies, now, HINDI)
            parts += syllables
    return Segment(segment_id(1, 1), 0, now + seconds_to_samples(0.5), (*parts, Phone(SILENCE, now)))


def set_word(
    word: Word, reading: Sequence[str], melodies: Iterator[Melody], now: int, table: PhoneTable, *, drawl: float = 1.0
) -> tuple[list[Part], int]:
    """The word sung from `now` on the next melodies, and where it ends. `drawl` lengthens its consonants."""
    sung: list[Part] = []
    for syllable in syllabify(word, [Phone(name, 0) for name in reading], table):
        assert isinstance(syllable, Syllable)
        melody = next(melodies)
        sounds = [articulation(phone.name, table) for phone in syllable.phones]
        lengths = [0.0 if sound.is_vowel else drawl * consonant_seconds(sound) for sound in sounds]
        held = lengths.index(min(lengths))
        lengths[held] = max(sum(seconds for _, seconds in melody) - sum(lengths), 0.06 * len(melody))
        starts = [now + seconds_to_samples(sum(lengths[:i])) for i in range(len(lengths) + 1)]
        notes, share = [], 0.0
        for midi, seconds in melody:
            notes.append(Note(midi, starts[held] + seconds_to_samples(share * lengths[held]) if share else None))
            share += seconds / sum(length for _, length in melody)
        phones = [Phone(phone.name, start) for phone, start in zip(syllable.phones, starts, strict=False)]
        sung.append(replace(syllable, phones=tuple(phones), notes=tuple(notes)))
        now = starts[-1]
    return sung, now


def _melody(item: str) -> Melody:
    notes = [note.partition("*") for note in item.split("~")]
    return [(name_to_midi(name), float(beats or 1) * _BEAT_SECONDS) for name, _, beats in notes]
