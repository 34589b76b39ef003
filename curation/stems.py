"""A song's three sounds: its mix, its vocal, which may come from another separator, and its accompaniment."""

from dataclasses import replace as changed
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from annotations.errors import InputError
from annotations.units import samples_to_seconds
from curation.defects import find_defects
from curation.project.folder import Project
from curation.project.songs import Record, vocal_name
from curation.sound.audio import Floats, decode, read_span, window, write_audio
from curation.sound.files import digest_of
from curation.sound.matching import delay_of_part

Sound = Literal["vocal", "mix", "accompaniment"]


class Stem(NamedTuple):
    """A vocal on its mix's time axis. `origin` is a digest of its file, which was `delay` samples late."""

    samples: Floats
    origin: str
    delay: int

    def __str__(self) -> str:
        milliseconds = abs(1000 * samples_to_seconds(self.delay))
        shift = f"{milliseconds:.1f} ms {'late' if self.delay > 0 else 'early'}, which was put right"
        return f"the stem was {shift if self.delay else 'in time with the mix'}"


def read_stem(path: Path, mix: Floats) -> Stem:
    samples = decode(path)
    delay = delay_of_part(mix, samples)
    if delay is None:
        raise InputError(f"{path}: is not a part of this song's recording, or is more than a minute out of step")
    return Stem(np.concatenate(list(window([samples], delay, len(mix)))), digest_of(path)[:16], delay)


def replace_vocal(project: Project, record: Record, samples: Floats, origin: str) -> None:
    """The labels stay, and so does the earlier vocal's file."""
    audio = replace(record.audio, vocal=vocal_name(record.audio.digest, record.audio.lead, origin))
    write_audio(project.vocal_path(audio), samples)
    project.songs.set_audio(record.song.number, audio)
    if record.annotated:
        mark_defects(project, changed(record, audio=audio))


def bring_stem(project: Project, record: Record, path: Path) -> str:
    """What to tell the user."""
    stem = read_stem(path, read_span(project.mix_path(record)))
    replace_vocal(project, record, stem.samples, stem.origin)
    return f"{record.song.name}: has its vocal from {path.name}; {stem}"


def mark_defects(project: Project, record: Record) -> None:
    defects = find_defects(project.song(record).segments, project.vocal(record).meter)
    project.songs.set_defects(record.song.number, defects)


def sound_file(project: Project, record: Record, sound: Sound) -> Path:
    """Of the whole song."""
    if sound != "accompaniment":
        return project.mix_path(record) if sound == "mix" else project.vocal_path(record.audio)
    path = project.cache / "accompaniments" / f"{record.audio.vocal}.flac"
    if not path.exists():
        write_audio(path, read_sound(project, record, sound, 0, record.song.length))
    return path


def read_sound(project: Project, record: Record, sound: Sound, start: int, end: int) -> Floats:
    if sound == "vocal":
        return project.read_vocal(record, start, end)
    mix = read_span(project.mix_path(record), start, end)
    if sound == "mix":
        return mix
    # Separators turn their stems up or down, so as much of the vocal is taken out as the mix holds.
    vocal = project.read_vocal(record, start, end)
    return mix - vocal * (float(mix @ vocal) / (float(vocal @ vocal) + 1e-3))
