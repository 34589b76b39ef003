"""Reading, resampling and writing audio."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from annotations.errors import InputError
from annotations.units import LONGEST_HOURS, SAMPLE_RATE
from curation.sound.files import replacing

Floats = NDArray[np.float32]

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".aac", ".aiff", ".aif", ".mp4", ".webm", ".mkv")
# Playlists are left out: they make FFmpeg open the files and addresses that they name.
_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,aac,aiff,matroska"
_BLOCK = 2**18


def decode(path: Path, *, rate: int = SAMPLE_RATE) -> Floats:
    """The sound of a file, in mono."""
    return np.concatenate(list(stream(path, rate=rate)))


def stream(path: Path, *, rate: int = SAMPLE_RATE, stereo: bool = False) -> Iterator[Floats]:
    """About a second at a time, shaped (samples,), or (samples, 2) if `stereo`."""
    for block, _ in _blocks(path, rate):
        if not stereo:
            yield block.mean(axis=0)
        else:
            yield block.T if len(block) == 2 else block.mean(axis=0)[:, None].repeat(2, axis=1)


def window(blocks: Iterable[Floats], start: int, length: int) -> Iterator[Floats]:
    """`length` samples from `start` on, with silence wherever that lies outside the blocks."""
    now = 0
    for block in blocks:
        if now == 0 and start < 0:
            yield np.zeros_like(block, shape=(min(-start, length), *block.shape[1:]))
        yield block[max(0, start - now) : max(0, start + length - now)]
        now += len(block)
    yield np.zeros_like(block, shape=(max(0, start + length - max(now, start)), *block.shape[1:]))


def clipped_at(path: Path) -> NDArray:
    """The 44.1 kHz samples at which a peak is cut flat, or stays at full scale.

    Resampling would round such peaks off.
    """
    found, now = [], 0.0
    for block, rate in _blocks(path, None):
        size = np.abs(block)
        if (peak := size.max()) > 0.2:
            top = (size >= 0.999) | ((size > 0.99 * peak) & (np.diff(block, append=np.float32(0)) == 0))
            runs = (top[:, :-2] & top[:, 1:-1] & top[:, 2:]).any(axis=0)
            found.append(now + np.flatnonzero(runs[1:] & ~runs[:-1]) / rate)
        now += block.shape[1] / rate
    return (np.concatenate([[], *found]) * SAMPLE_RATE).astype(np.int64)


def _blocks(path: Path, rate: int | None) -> Iterator[tuple[Floats, int]]:
    """Each shaped (channels, samples), with its rate. With no `rate`, it is the file's own."""
    options, seconds = {"format_whitelist": _CONTAINERS}, 0.0
    try:
        with path.open("rb") as file, av.open(file, "r", container_options=options) as container:
            if not container.streams.audio:
                raise InputError(f"{path}: has no sound track")
            _require_short(path, (container.duration or 0) / av.time_base)
            resampler = av.AudioResampler(format="fltp", rate=rate, frame_size=rate or SAMPLE_RATE)
            for frame in chain(container.decode(audio=0), [None]):
                for resampled in resampler.resample(frame):
                    block = np.asarray(resampled.to_ndarray(), dtype=np.float32)
                    seconds += block.shape[1] / resampled.rate
                    _require_short(path, seconds)
                    if not np.isfinite(block).all():
                        raise InputError(f"{path}: holds samples that are not numbers")
                    yield block, resampled.rate
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot be read as audio ({error.strerror})") from None
    if seconds < 0.1:
        raise InputError(f"{path}: holds less than 0.1 s of sound")


def _require_short(path: Path, seconds: float) -> None:
    if seconds > LONGEST_HOURS * 3600:
        raise InputError(f"{path}: longer than the limit of {LONGEST_HOURS} hours")


def resample(samples: Floats, rate: float, new_rate: float) -> Floats:
    return soxr.resample(samples, rate, new_rate)


def write_audio(path: Path, samples: Floats, *, rate: int = SAMPLE_RATE) -> None:
    """Write 16 bits, in the format that the suffix names. Sound that would clip is turned down."""
    _write(path, (samples[at : at + _BLOCK] for at in range(0, len(samples), _BLOCK)), peak_of(samples), rate)


def write_blocks(path: Path, blocks: Iterable[Floats]) -> None:
    """As `write_audio`, with only a block in memory. They wait on disk until the highest peak is known."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=path.parent) as waiting:
        peak = 0.0
        for block in blocks:
            waiting.write(block.astype(np.float32).tobytes())
            peak = max(peak, peak_of(block))
        waiting.seek(0)
        chunks = iter(lambda: waiting.read(4 * _BLOCK), b"")
        _write(path, (np.frombuffer(chunk, np.float32) for chunk in chunks), peak, SAMPLE_RATE)


def _write(path: Path, blocks: Iterable[Floats], peak: float, rate: int) -> None:
    # Scaled here, because libsndfile reads by 32768 and writes by 32767, so a file would change on each round.
    scale = np.float32(32768 / max(1.0, peak))
    with replacing(path) as temporary, temporary.open("wb", buffering=0) as file:
        try:
            with soundfile.SoundFile(
                file.fileno(), "w", rate, 1, "PCM_16", format=path.suffix[1:], closefd=False
            ) as out:
                for block in blocks:
                    out.write(np.rint(block * scale).clip(-32768, 32767).astype(np.int16))
        except (soundfile.SoundFileError, AssertionError) as error:  # It asserts that all was written.
            raise OSError(None, "could not be written; the disk may be full", str(path)) from error


def peak_of(samples: Floats) -> float:
    return max(float(samples.max(initial=0)), -float(samples.min(initial=0)))


def read_span(path: Path, start: int = 0, end: int | None = None) -> Floats:
    """Samples from `start` up to `end` of a file that `write_audio` wrote."""
    with path.open("rb") as file:
        return soundfile.read(file, start=start, stop=end, dtype="float32")[0]


def frame_levels(samples: Floats, hop: int) -> Floats:
    """The level in dB of each `hop` samples."""
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    return 10 * np.log10(np.einsum("ij,ij->i", frames, frames) / hop + 1e-10)
