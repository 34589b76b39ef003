"""What a run is: the settings that a person may choose, and what training adds from the corpus."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from annotations.errors import InputError
from annotations.text import read_text

RUN_FORMAT = 1
ARTICULATORY = "articulatory"
"""In the slot of the phone encoder: features from the IPA chart, and no pretrained model."""

RESEMBLYZER = "resemblyzer"
SPEAKER_MODEL = "microsoft/wavlm-base-plus-sv"

Count = Annotated[int, Meta(ge=1, le=10**8)]
Layers = Annotated[int, Meta(ge=1, le=64)]
Width = Annotated[int, Meta(ge=8, le=2048, multiple_of=2)]
Weight = Annotated[float, Meta(ge=0, le=1000)]


class Preset(StrEnum):
    DIFFSINGER = "diffsinger"
    LANGUAGE = "ablation-language"
    PRIORS = "ablation-priors"
    PITCH = "ablation-pitch"
    STYLE = "ablation-style"
    LAPS = "laps"

    def has(self, addition: "Preset") -> bool:
        """Whether it has the addition that one of the ablations has alone."""
        return self in (addition, Preset.LAPS)


class Size(StrEnum):
    SMALL = "small"
    FULL = "full"


class EncoderSet(StrEnum):
    OPEN = "open"
    PAPER = "paper"


class Encoders(Struct, frozen=True, forbid_unknown_fields=True):
    """Each is a name on Hugging Face or a folder."""

    words: str
    phones: str
    music: str
    speech: str


class Shape(Struct, frozen=True, forbid_unknown_fields=True):
    encoder_width: Width
    encoder_layers: Layers
    decoder_width: Width
    decoder_layers: Layers
    denoiser_width: Width
    denoiser_layers: Layers


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """`crop` is in mel frames. `f0` says where the vocoder's pitch comes from: the score, or the generated mel.

    `temperature` scales the noise that sampling starts from.
    """

    size: Size
    shape: Shape
    encoders: Encoders
    batch: Annotated[int, Meta(ge=1, le=1024)]
    crop: Annotated[int, Meta(ge=16, le=4096)]
    learning_rate: Annotated[float, Meta(gt=0, le=1)]
    default_steps: Count
    check_steps: Count
    pretraining_steps: Count
    preset: Preset = Preset.LAPS
    f0: Literal["score", "mel"] = "score"
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    style_weight: Weight = 0.5
    pitch_weight: Weight = 100.0
    sampler: Literal["ddim", "ddpm"] = "ddim"
    sampling_steps: Annotated[int, Meta(ge=1, le=60)] = 4
    temperature: Annotated[float, Meta(ge=0, le=1)] = 0.1

    @property
    def used_encoders(self) -> list[str]:
        encoders, has = self.encoders, self.preset.has
        return [encoders.words, encoders.phones] * has(Preset.LANGUAGE) + [encoders.music, encoders.speech] * has(
            Preset.PRIORS
        )


@dataclass(frozen=True)
class Judges:
    """The models of evaluation, each a name or a folder. With no `speaker`, the first that can be had is taken."""

    speaker: str | None = None
    audiobox: str = "facebook/audiobox-aesthetics"


class Config(Struct, frozen=True):
    """`phones` are those the voice was trained on, and `ipa` is the corpus's phone table. `corpus` is a digest.

    `parent` is the run that it was fine-tuned from.
    """

    settings: Settings
    phones: list[str]
    ipa: dict[str, str]
    corpus: str
    parent: str | None = None
    format: int = RUN_FORMAT


ENCODERS = {
    EncoderSet.OPEN: Encoders(
        "FacebookAI/xlm-roberta-base", ARTICULATORY, "facebook/wav2vec2-base-960h", "openai/whisper-base"
    ),
    EncoderSet.PAPER: Encoders(
        "ai4bharat/indic-bert", "vinai/xphonebert-base", "m-a-p/MERT-v1-95M", "ai4bharat/indicwav2vec-hindi"
    ),
}
SIZES = {
    Size.SMALL: Settings(
        Size.SMALL, Shape(96, 2, 160, 6, 112, 5), ENCODERS[EncoderSet.OPEN], 12, 128, 2e-3, 10_000, 250, 400
    ),
    Size.FULL: Settings(
        Size.FULL, Shape(256, 4, 256, 10, 256, 20), ENCODERS[EncoderSet.OPEN], 32, 384, 6e-4, 60_000, 1000, 2000
    ),
}

Choices = dict[str, Any]
"""Settings that a person has named, by their dotted names, such as ``shape.decoder_width``."""


def read_choices(file: Path | None, assignments: Sequence[str] = ()) -> Choices:
    """From a TOML file, and then from ``name=value`` for each assignment."""
    try:
        choices = dict(flattened(tomllib.loads(read_text(file, limit_mb=1)))) if file else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file}: {error}") from None
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"“{assignment}” is not a setting; write one like learning_rate=0.001")
        choices[name.strip()] = value.strip()
    return choices


def chosen(base: Settings, choices: Choices) -> Settings:
    """`base` with the choices. ``encoders`` may name a whole set."""
    values = msgspec.to_builtins(base)
    try:
        for name, value in sorted(choices.items()):
            group, _, field = name.rpartition(".")
            if name == "encoders":
                value = msgspec.to_builtins(ENCODERS[msgspec.convert(value, EncoderSet)])
            if group and not isinstance(values.get(group), dict):
                raise InputError(f"there is no setting “{name}”")
            (values[group] if group else values)[field] = value
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"the settings: {error}") from None


def differences(old: Settings, new: Settings) -> list[str]:
    """Each setting that differs, with its old value."""
    before, after = (dict(flattened(msgspec.to_builtins(each))) for each in (old, new))
    return [f"{name} = {value}" for name, value in before.items() if after[name] != value]


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
