"""A run folder: everything that is needed to sing, and to go on training."""

from pathlib import Path

import msgspec
from msgspec import Struct

from annotations.errors import InputError
from curation.sound.files import replacing
from lapsdiff.config import RUN_FORMAT, Config


class Check(Struct, frozen=True):
    """The `training` loss and the mel error on the `validation` songs, if there are any, after so many `seconds`."""

    step: int
    training: float
    validation: float | None
    seconds: float

    def __str__(self) -> str:
        validation = "" if self.validation is None else f", mel error {self.validation:.3f} on the validation songs"
        return f"{self.step} steps, loss {self.training:.3f}{validation}"


class _Versioned(Struct):
    format: int


class Run:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.voice = path / "voice.safetensors"
        self.checkpoint = path / "checkpoint.safetensors"
        self.frozen = path / "frozen.safetensors"
        self.sample = path / "sample.wav"
        self.board = path / "tensorboard"
        self.features = path / "features"
        self.lock = path / ".lock"
        self._config = path / "config.json"
        self._checks = path / "losses.json"

    @property
    def started(self) -> bool:
        return self._config.is_file()

    def read_config(self) -> Config:
        if not self.started:
            raise InputError(f"{self.path}: not a run; make one with lapsdiff-train")
        text = self._config.read_bytes()
        try:
            if (version := msgspec.json.decode(text, type=_Versioned).format) > RUN_FORMAT:
                raise InputError(f"{self.path}: has format {version}, from a newer LAPS-Diff Studio; upgrade to use it")
            return msgspec.json.decode(text, type=Config)
        except msgspec.DecodeError as error:
            raise InputError(f"{self._config}: {error}") from None

    def write_config(self, config: Config) -> None:
        _write_json(self._config, config)

    def read_checks(self) -> list[Check]:
        return msgspec.json.decode(self._checks.read_bytes(), type=list[Check]) if self._checks.exists() else []

    def write_checks(self, checks: list[Check]) -> None:
        _write_json(self._checks, checks)


def runs_in(folder: Path) -> list[Run]:
    """The runs named ``voice-001`` and so on, the oldest first."""
    return [run for run in map(Run, sorted(folder.glob("voice-[0-9][0-9][0-9]"))) if run.started]


def _write_json(path: Path, value: object) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(value)))
