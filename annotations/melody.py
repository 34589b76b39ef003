"""A tune to put new lyrics on: typed as notes or sargam, or read from a MIDI file."""

import re
from pathlib import Path
from typing import NamedTuple

import mido

from annotations.errors import InputError, cause_of
from annotations.tiers import Span
from annotations.units import LONGEST_LINE_SECONDS, MIDI_RANGE, name_to_midi, seconds_to_samples

Tune = list[list[Span[int]]]
"""For each syllable, its notes, which follow one another with no gap."""

_SARGAM = {
    spelling: step
    for step, spellings in enumerate(
        [
            "Sa S sa सा",
            "re r",
            "Re R रे",
            "ga g",
            "Ga G ग गा",
            "Ma M ma m म मा",
            "Ma# M# ma# m#",
            "Pa P pa प पा",
            "dha d",
            "Dha D ध धा",
            "ni n",
            "Ni N नि नी",
        ]
    )
    for spelling in spellings.split()
}
_ITEM = re.compile(r"([^*]+)(?:\*(\d{1,2}(?:\.\d{1,4})?|\.\d{1,4}))?")
_LARGEST_MIDI_MB = 2


class Pace(NamedTuple):
    """`tempo` is in beats a minute, and `tonic` is the MIDI number of Sa."""

    tempo: float = 100
    tonic: int = 48


def typed_tune(text: str, pace: Pace) -> Tune:
    """``C4 D4*2 E4~G4 _ Sa Re*.5``: an item is a syllable, ``~`` slurs, ``*`` gives beats, and ``_`` rests.

    ``-`` holds the last note for a beat more. Komal notes are in lower case; ``.Ni`` is below and ``Sa'`` above.
    """
    tune: Tune = []
    now, beat = 0, 60 / pace.tempo
    for item in text.replace("|", " ").replace(",", " ").split():
        notes: list[Span[int]] = []
        for piece in item.split("~"):
            if (match := _ITEM.fullmatch(piece)) is None or float(match[2] or 1) * beat < 0.03:
                raise InputError(f"“{item[:30]}” is not a note with its beats, such as C4 or Re*0.5")
            start, now = now, now + seconds_to_samples(float(match[2] or 1) * beat)
            if match[1] == "-" and (last := notes or (tune[-1] if tune else [])) and last[-1].end == start:
                last[-1] = last[-1]._replace(end=now)
            elif match[1] not in ("_", "-", "rest") or "~" in item:
                notes.append(Span(start, now, _pitch(match[1], pace.tonic)))
        tune += [notes] if notes else []
    return _within_limit(tune, "the notes")


def midi_tune(path: Path) -> Tune:
    """Of the channel with the most notes.

    Where the file has lyrics, a note without one is slurred to the one before.
    """
    if path.stat().st_size > _LARGEST_MIDI_MB * 2**20:
        raise InputError(f"{path}: larger than the limit of {_LARGEST_MIDI_MB} MB")
    try:
        messages = list(mido.MidiFile(path))
    except (
        OSError,
        EOFError,
        ValueError,
        KeyError,
        IndexError,
        TypeError,
        ZeroDivisionError,
        mido.KeySignatureError,
    ) as error:
        raise InputError(f"{path}: cannot be read as MIDI ({cause_of(error)})") from None
    channels: dict[int, list[Span[int]]] = {}
    sounding: dict[tuple[int, int], int] = {}
    seconds, lyrics = 0.0, set()
    for message in messages:
        now = seconds_to_samples(seconds := seconds + message.time)
        if message.type == "lyrics" and message.text.strip() not in ("", "-", "+", "~"):
            lyrics.add(now)
        if message.type in ("note_on", "note_off") and message.channel != 9 and message.note in MIDI_RANGE:
            if (start := sounding.pop((message.channel, message.note), now)) < now:
                channels.setdefault(message.channel, []).append(Span(start, now, message.note))
            if message.type == "note_on" and message.velocity:
                sounding[message.channel, message.note] = now
    fullest: list[Span[int]] = max(channels.values(), key=len, default=[])
    notes, tune = sorted(fullest), list[list[Span[int]]]()
    for note, after in zip(notes, [*notes[1:], None], strict=False):
        if after and after.start == note.start:
            raise InputError(f"{path}: has chords; keep only the sung line")
        note = note._replace(end=min(note.end, after.start) if after else note.end)
        if tune and lyrics and note.start not in lyrics:
            tune[-1][-1:] = [tune[-1][-1]._replace(end=note.start), note]
        else:
            tune.append([note])
    return _within_limit(tune, str(path))


def _pitch(name: str, tonic: int) -> int:
    step = _SARGAM.get(name.lstrip(".").rstrip("'’"))
    if step is None:
        return name_to_midi(name)
    midi = tonic + step + 12 * (len(name) - len(name.rstrip("'’"))) - 12 * (len(name) - len(name.lstrip(".")))
    if midi not in MIDI_RANGE:
        raise InputError(f"the note {name} is outside C0 to G9")
    return midi


def _within_limit(tune: Tune, source: str) -> Tune:
    if not tune or tune[-1][-1].end > seconds_to_samples(LONGEST_LINE_SECONDS):
        raise InputError(f"{source}: a tune has at least one note, and lasts at most {LONGEST_LINE_SECONDS} s")
    return tune
