"""A recording of a voice, and what is slow to work out from it, cached by its content."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, clipped_at, decode, frame_levels
from curation.sound.files import cached, digest_of

if TYPE_CHECKING:
    from curation.alignment.encoder import Encoder, Features

# Raise a number when the code that makes that kind of file gives other values.
_PITCH, _FEATURES, _METER = "pitch-1", "features-1", "meter-1"

METER_HOP = SAMPLE_RATE // 100


class Meter(NamedTuple):
    """The `levels` in dB of every 10 ms, the samples at which a peak is `clipped`, and the `length` in samples."""

    levels: Floats
    clipped: NDArray
    length: int

    def between(self, start: int, end: int) -> Floats:
        return self.levels[-(-start // METER_HOP) : max(0, end) // METER_HOP]


class Vocal:
    """`digest` stands for the 44.1 kHz samples that `load` gives.

    They come from `source`, from its sample `lead` on.
    """

    def __init__(self, digest: str, load: Callable[[], Floats], cache: Path, source: Path, lead: int = 0) -> None:
        self._digest, self.load, self._cache, self._source, self._lead = digest, load, cache, source, lead

    @staticmethod
    def of_file(path: Path, cache: Path) -> "Vocal":
        return Vocal(digest_of(path), partial(decode, path), cache, path)

    @cached_property
    def samples(self) -> Floats:
        return self.load()

    @cached_property
    def pitch(self) -> Floats:
        def track() -> dict[str, NDArray]:
            from curation.sound.pitch import track_pitch

            return {"pitch": track_pitch(self.samples, SAMPLE_RATE)}

        with safe_open(self._cached(_PITCH, track), "np") as file:
            return file.get_tensor("pitch")

    @cached_property
    def meter(self) -> Meter:
        def measure() -> dict[str, NDArray]:
            levels, clipped = frame_levels(self.samples, METER_HOP), clipped_at(self._source) - self._lead
            return {"levels": levels, "clipped": clipped, "length": np.array(len(self.samples))}

        arrays = load_file(self._cached(_METER, measure))
        return Meter(arrays["levels"], arrays["clipped"], int(arrays["length"]))

    def features(self, encoder: "Encoder", start: int = 0, end: int | None = None) -> "Features":
        """Of all frames, or of those from `start` up to `end`, which are even."""
        from curation.alignment.encoder import Features

        def encode() -> dict[str, NDArray]:
            found = encoder(self.samples, SAMPLE_RATE, self.pitch)
            return {"context": found.context.numpy(), "spectrum": found.spectrum.numpy()}

        with safe_open(self._cached(_FEATURES, encode), "pt") as file:
            frames = file.get_slice("spectrum").get_shape()[0]
            end = frames if end is None else min(end, frames)
            return Features(file.get_slice("context")[start // 2 : end // 2], file.get_slice("spectrum")[start:end])

    def _cached(self, kind: str, make: Callable[[], dict[str, NDArray]]) -> Path:
        return cached(self._cache / kind / f"{self._digest}.safetensors", lambda path: save_file(make(), path))


def trim_cache(cache: Path) -> None:
    """Delete the oldest files beyond 2 GB."""
    files = [file for kind in (_PITCH, _FEATURES, _METER) for file in (cache / kind).glob("*.safetensors")]
    room = 2 * 2**30
    for file in sorted(files, key=lambda file: -file.stat().st_mtime):
        room -= file.stat().st_size
        if room < 0:
            file.unlink(missing_ok=True)
