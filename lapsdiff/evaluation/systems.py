"""What is compared: the recordings, and each system's sound for each of them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from annotations.errors import InputError
from annotations.formats.opencpop import lists_in, read_scores
from annotations.formats.side_file import read_side_file
from annotations.phones import PhoneTable
from annotations.score import Score
from annotations.units import SAMPLE_RATE, samples_to_seconds
from curation.sound.audio import AUDIO_SUFFIXES, Floats, decode, resample
from curation.sound.mel import MEL_RATE
from curation.sound.vocoder import vocode
from lapsdiff.evaluation.metrics import Sound
from lapsdiff.run import Run
from lapsdiff.voice import Voice

RECORDING, VOCODER = "recording", "vocoder"

_MOST_DIFFERENCE = 0.1
"""The share of a recording's length by which a system's file may be longer or shorter."""


@dataclass(frozen=True)
class Item:
    """One recording. It has a `score` if the reference is a corpus."""

    name: str
    path: Path
    score: Score | None = None
    table: PhoneTable = field(default_factory=dict)


@dataclass(frozen=True)
class System:
    """`sing` gives the sound for an item, whose recording it is handed, and the seconds that a voice took over it."""

    name: str
    sing: Callable[[Item, Sound], tuple[Floats, float | None]]
    about: str


def reference_items(path: Path) -> list[Item]:
    """A corpus's test split, or every audio file in a folder."""
    if not (lists := lists_in(path)):
        if not (files := _audio_in(path)):
            raise InputError(f"{path}: is neither a corpus nor a folder of recordings")
        return [Item(name, file) for name, file in files.items()]
    if not (scores := read_scores(lists["test"]) if "test" in lists else []):
        raise InputError(
            f"{path}: its test split is empty; put a song there with “lapsdiff song --split test”, and export"
        )
    folder = lists["test"].parent
    table, files = read_side_file(folder).phones, _complete(folder / "wavs", [score.id for score in scores])
    return [Item(score.id, files[score.id], score, table) for score in scores]


def systems_at(paths: Sequence[Path], items: Sequence[Item]) -> list[System]:
    """The two ceilings, then each run or folder, named by its folder, or by its path where that would be ambiguous."""
    names = [RECORDING, VOCODER, *(path.resolve().name for path in paths)]
    systems = [
        System(RECORDING, lambda _, recording: (recording.samples, None), "the recording itself"),
        System(VOCODER, _through_vocoder, "the recording's own mel and pitch through the training-free vocoder"),
    ]
    for path in paths:
        name = path.resolve().name if names.count(path.resolve().name) == 1 else str(path.resolve())
        if any(system.name == name for system in systems):
            raise InputError(f"{path}: is named twice")
        systems.append(_Trained(Run(path), items).system(name) if Run(path).started else _folder(name, path, items))
    return systems


def fitted(samples: Floats, length: int) -> Floats:
    """Cut, or padded with silence."""
    return np.pad(samples[:length], (0, max(0, length - len(samples))))


def _through_vocoder(_: Item, recording: Sound) -> tuple[Floats, None]:
    return resample(vocode(recording.mel, recording.pitch), MEL_RATE, SAMPLE_RATE), None


class _Trained:
    def __init__(self, run: Run, items: Sequence[Item]) -> None:
        if items[0].score is None:
            raise InputError(f"{run.path}: a run needs scores to sing, so the reference must be a corpus")
        self.run = run

    @cached_property
    def voice(self) -> Voice:
        return Voice.load(self.run)

    def system(self, name: str) -> System:
        settings, checks = self.run.read_config().settings, self.run.read_checks()
        about = (
            f"{settings.preset}, size {settings.size}, {checks[-1].step if checks else 0} steps, seed {settings.seed}"
        )
        return System(
            name,
            self.sing,
            f"{about}, F0 from the {settings.f0}; encoders: {', '.join(settings.used_encoders) or 'none'}",
        )

    def sing(self, item: Item, _: Sound) -> tuple[Floats, float]:
        assert item.score is not None
        score = self.voice.in_own_phones(item.score, item.table)
        self.voice.frozen.entries(score)  # Loading the encoder of words is not singing.
        began = time.perf_counter()
        return self.voice.sing(score), time.perf_counter() - began


def _folder(name: str, path: Path, items: Sequence[Item]) -> System:
    files = _complete(path, [item.name for item in items])

    def read(item: Item, recording: Sound) -> tuple[Floats, None]:
        sound, wanted = decode(files[item.name]), len(recording.samples)
        if abs(len(sound) - wanted) > max(_MOST_DIFFERENCE * wanted, SAMPLE_RATE):
            lengths = map(samples_to_seconds, (len(sound), wanted))
            raise InputError(
                "{}: lasts {:.2f} s and the recording {:.2f} s, so their frames cannot be compared".format(
                    files[item.name], *lengths
                )
            )
        return sound, None

    return System(name, read, "a folder of sound files")


def _audio_in(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    files = (
        file for file in folder.iterdir() if file.suffix.lower() in AUDIO_SUFFIXES and not file.name.startswith(".")
    )
    return {file.stem: file for file in sorted(files)}


def _complete(folder: Path, names: Sequence[str]) -> dict[str, Path]:
    files = _audio_in(folder)
    if missing := [name for name in names if name not in files]:
        raise InputError(
            f"{folder}: has no {missing[0]}.wav" + f", and lacks {len(missing) - 1} more" * (len(missing) > 1)
        )
    return files
