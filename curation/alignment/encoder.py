"""What the head listens to: two layers of Whisper's frozen encoder, a fine spectrum, and how the pitch moves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from annotations.errors import ModelError
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, frame_levels, resample
from curation.sound.pitch import bridged, pitch_at
from curation.sound.whisper import WHISPER_HOP, WHISPER_RATE, Whisper, log_power

FRAME = SAMPLE_RATE // 100
"""Samples in a frame of 10 ms."""

CONTEXT_WIDTH = 1024
SPECTRUM_BANDS = 64
SPECTRUM_WIDTH = SPECTRUM_BANDS + 4

_RATE, _HOP = WHISPER_RATE, WHISPER_HOP
_LAYERS = (3, 6)
# In frames. Whisper was trained on 30 s; the head is trained on these shorter windows, which cost a third less.
_WINDOW, _MARGIN = 1200, 60


@dataclass(frozen=True)
class Features:
    """Half floats: `spectrum` is (frames, 68), the last four from the pitch; `context` is (frames / 2, 1024)."""

    context: Tensor
    spectrum: Tensor

    def __len__(self) -> int:
        return len(self.spectrum)

    def crop(self, start: int, end: int) -> "Features":
        """`start` and `end` are even frames."""
        return Features(self.context[start // 2 : end // 2], self.spectrum[start:end])


class Encoder:
    """`source` is ``openai/whisper-base`` or a folder with that model. It is loaded when first needed."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _whisper(self) -> Whisper:
        whisper = Whisper(self.source, "--whisper")
        if whisper.width * len(_LAYERS) != CONTEXT_WIDTH:
            raise ModelError(f"{self.source} is not openai/whisper-base, which the aligner was trained on")
        return whisper

    @torch.no_grad()
    def __call__(self, samples: Floats, rate: int, pitch: Floats) -> Features:
        sound = resample(samples, rate, _RATE)
        sound = np.pad(sound, (0, -len(sound) % (2 * _HOP)))
        loud = float(np.percentile(frame_levels(sound, _HOP), 97))
        levelled = torch.from_numpy(sound) * 10 ** ((-18 - max(loud, -65)) / 20)
        frames = len(sound) // _HOP
        context = torch.empty(frames // 2, CONTEXT_WIDTH, dtype=torch.half)
        spectrum = torch.empty(frames, SPECTRUM_BANDS, dtype=torch.half)
        step = 2 * -(-frames // (2 * -(-frames // _WINDOW)))
        for start in range(0, frames, step):
            first, end = max(0, start - _MARGIN), min(frames, start + step)
            window = levelled[first * _HOP : (end + _MARGIN) * _HOP]
            heard = Features(self._whisper(window, _LAYERS), log_power(window, 320, SPECTRUM_BANDS))
            kept = heard.crop(start - first, end - first)
            context[start // 2 : end // 2], spectrum[start:end] = kept.context, kept.spectrum
        return Features(context, torch.cat([spectrum, _pitch_motion(pitch, frames)], dim=1))


def _pitch_motion(pitch: Floats, frames: int) -> Tensor:
    """Whether each frame is voiced, and how far the pitch moves across it at three scales."""
    curve = pitch_at(pitch, (np.arange(frames) + 0.5) * _HOP / _RATE)
    line = bridged(curve)
    padded = {lag: np.pad(line, lag, mode="edge") for lag in (1, 3, 8)}
    moves = [np.log1p(np.minimum(np.abs(p[2 * lag :] - p[: -2 * lag]), 5) * 3 / lag**0.5) for lag, p in padded.items()]
    return torch.from_numpy(np.stack([0.5 * ~np.isnan(curve), *moves], axis=1)).half()
