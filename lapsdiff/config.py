"""What a run is: its model's size and its training settings."""

from enum import StrEnum

from msgspec import Struct

RUN_FORMAT = 1


class Preset(StrEnum):
    DIFFSINGER = "diffsinger"


class Size(StrEnum):
    SMALL = "small"
    FULL = "full"


class Shape(Struct, frozen=True):
    """The widths and depths of the model's parts, and how it is trained. `crop` is in mel frames."""

    encoder_width: int
    encoder_layers: int
    decoder_width: int
    decoder_layers: int
    denoiser_width: int
    denoiser_layers: int
    batch: int
    crop: int
    learning_rate: float
    default_steps: int


SHAPES = {
    Size.SMALL: Shape(96, 2, 160, 6, 112, 5, batch=12, crop=128, learning_rate=2e-3, default_steps=10_000),
    Size.FULL: Shape(256, 4, 256, 10, 256, 20, batch=32, crop=384, learning_rate=6e-4, default_steps=60_000),
}


class Config(Struct, frozen=True):
    """`phones` are those the voice was trained on, and `ipa` is the corpus's phone table. `corpus` is a digest."""

    preset: Preset
    size: Size
    shape: Shape
    seed: int
    phones: list[str]
    ipa: dict[str, str]
    corpus: str
    format: int = RUN_FORMAT
