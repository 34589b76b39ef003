"""Time in whole samples, and the names of notes."""

import re

from annotations.errors import InputError

SAMPLE_RATE = 44_100
MIDI_RANGE = range(12, 128)

_SHARPS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_NOTE_NAME = re.compile(r"([A-Ga-g])([#♯b♭]?)(\d)")
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}


def seconds_to_samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def samples_to_seconds(samples: int) -> float:
    return samples / SAMPLE_RATE


def midi_to_name(midi: int, *, both_spellings: bool = False) -> str:
    """60 is ``C4``. 61 is ``C#4``, or ``C#4/Db4`` with both spellings."""
    octave, degree = divmod(midi, 12)
    name = f"{_SHARPS[degree]}{octave - 1}"
    return f"{name}/{_SHARPS[degree + 1]}b{octave - 1}" if both_spellings and "#" in name else name


def name_to_midi(name: str) -> int:
    """Read ``C#4``, ``C♯4``, ``Db4`` or ``C#4/Db4``."""
    match = _NOTE_NAME.fullmatch(name.split("/")[0].strip())
    if match is None:
        raise InputError(f"“{name}” is not a note; write one like C4, F#3 or Bb3")
    letter, accidental, octave = match.groups()
    return 12 * (int(octave) + 1) + _SHARPS.index(letter.upper()) + _ACCIDENTALS[accidental]
