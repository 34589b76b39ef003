"""Reading, resampling and writing audio."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from annotations.errors import InputError
from annotations.units import SAMPLE_RATE
from curation.sound.files import replacing

Floats = NDArray[np.float32]

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".aac", ".aiff", ".aif", ".mp4", ".webm", ".mkv")
LONGEST_HOURS = 2
# Playlists are left out: they make FFmpeg open the files and addresses that they name.
_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,aac,aiff,matroska"


def decode(path: Path, *, rate: int = SAMPLE_RATE, stereo: bool = False) -> Floats:
    """The sound of a file, shaped (samples,), or (samples, 2) if `stereo`."""
    blocks, length = [], 0
    try:
        for block in _blocks(path, rate):
            length += len(block)
            _require_short(path, length / rate)
            if not stereo:
                block = block.mean(axis=1)
            elif block.shape[1] != 2:
                block = block.mean(axis=1, keepdims=True).repeat(2, axis=1)
            blocks.append(block)
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot be read as audio ({error.strerror})") from None
    if length < rate // 10:
        raise InputError(f"{path}: holds less than 0.1 s of sound")
    samples = np.concatenate(blocks)
    if not np.isfinite(samples).all():
        raise InputError(f"{path}: holds samples that are not numbers")
    return samples


def _blocks(path: Path, rate: int) -> Iterator[Floats]:
    options = {"format_whitelist": _CONTAINERS}
    with path.open("rb") as file, av.open(file, "r", container_options=options) as container:
        if not container.streams.audio:
            raise InputError(f"{path}: has no sound track")
        _require_short(path, (container.duration or 0) / av.time_base)
        resampler = av.AudioResampler(format="fltp", rate=rate, frame_size=rate)
        for frame in chain(container.decode(audio=0), [None]):
            for block in resampler.resample(frame):
                yield np.asarray(block.to_ndarray().T, dtype=np.float32)


def _require_short(path: Path, seconds: float) -> None:
    if seconds > LONGEST_HOURS * 3600:
        raise InputError(f"{path}: longer than the limit of {LONGEST_HOURS} hours")


def resample(samples: Floats, rate: float, new_rate: float) -> Floats:
    return soxr.resample(samples, rate, new_rate)


def write_audio(path: Path, samples: Floats, *, rate: int = SAMPLE_RATE) -> None:
    """Write 16 bits, in the format that the suffix names. Sound that would clip is turned down."""
    peak = max(1.0, float(samples.max(initial=0)), -float(samples.min(initial=0)))
    with replacing(path) as temporary, temporary.open("wb") as file:
        soundfile.write(file, samples / peak, rate, subtype="PCM_16", format=path.suffix[1:])


def read_span(path: Path, start: int = 0, end: int | None = None) -> Floats:
    """Samples from `start` up to `end` of a file that `write_audio` wrote."""
    with path.open("rb") as file:
        return soundfile.read(file, start=start, stop=end, dtype="float32")[0]


def frame_levels(samples: Floats, hop: int) -> Floats:
    """The level in dB of each `hop` samples."""
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    return 10 * np.log10(np.einsum("ij,ij->i", frames, frames) / hop + 1e-10)
