"""Time in whole samples, and the names of notes."""

import math
import re

from annotations.errors import InputError

SAMPLE_RATE = 44_100
MIDI_RANGE = range(12, 128)
LONGEST_HOURS = 2
LONGEST_LINE_SECONDS = 600

_SHARPS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_NOTE_NAME = re.compile(r"([A-Ga-g])([#♯bB♭]?)(\d)")
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "b": -1, "B": -1, "♭": -1}


def seconds_to_samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def samples_to_seconds(samples: int) -> float:
    return samples / SAMPLE_RATE


def samples_to_clock(samples: int) -> str:
    """Such as ``1:05.3``."""
    minutes, tenths = divmod(round(10 * samples_to_seconds(samples)), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def clock_to_samples(text: str) -> int:
    """Read ``65.3`` or ``1:05.3``."""
    match = re.fullmatch(r"(?:(\d{1,3}):)?(\d{1,5}(?:[.,]\d+)?)", text.strip())
    if match is None:
        raise InputError(f"“{text.strip()}” is not a time; write one like 1:05.3 or 65.3")
    return seconds_to_samples(60 * int(match[1] or 0) + float(match[2].replace(",", ".")))


def midi_to_name(midi: int, *, both_spellings: bool = False) -> str:
    """60 is ``C4``. 61 is ``C#4``, or ``C#4/Db4`` with both spellings."""
    octave, degree = divmod(midi, 12)
    name = f"{_SHARPS[degree]}{octave - 1}"
    return f"{name}/{_SHARPS[degree + 1]}b{octave - 1}" if both_spellings and "#" in name else name


def read_duration(text: str, *, longest: float = LONGEST_LINE_SECONDS) -> int:
    """Seconds, as samples."""
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= longest:
        raise InputError(f"“{text[:30]}” is not a duration from 0 to {longest} s")
    return seconds_to_samples(seconds)


def read_note(name: str) -> int | None:
    """None for ``rest``."""
    return None if name.lower() == "rest" else name_to_midi(name)


def name_to_midi(name: str) -> int:
    """Read ``C#4``, ``C♯4``, ``Db4`` or ``C#4/Db4``."""
    match = _NOTE_NAME.fullmatch(name.split("/")[0].strip())
    if match is None:
        raise InputError(f"“{name}” is not a note; write one like C4, F#3 or Bb3")
    letter, accidental, octave = match.groups()
    midi = 12 * (int(octave) + 1) + _SHARPS.index(letter.upper()) + _ACCIDENTALS[accidental]
    if midi not in MIDI_RANGE:
        raise InputError(f"the note {name} is outside C0 to G9")
    return midi
