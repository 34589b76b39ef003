"""Mel spectrograms. The voice's own is BigVGAN v2's: 24 kHz, hop 256, 100 bands."""

from functools import cache

import numpy as np
import torch
from librosa.filters import mel as slaney_filters
from numpy.typing import NDArray
from torch import Tensor

from curation.sound.audio import Floats

MEL_RATE = 24_000
MEL_HOP = 256
MEL_WINDOW = 1024
MEL_BANDS = 100
MEL_FLOOR = 1e-5


@cache
def mel_bank(rate: int = MEL_RATE, window: int = MEL_WINDOW, bands: int = MEL_BANDS) -> Tensor:
    """Slaney's filters, shaped (bins, bands)."""
    return torch.from_numpy(slaney_filters(sr=rate, n_fft=window, n_mels=bands).T.copy())


def stft(samples: Tensor, window: int = MEL_WINDOW, hop: int = MEL_HOP) -> Tensor:
    """Shaped (samples // hop, bins). Frame i is centred on the middle of hop i."""
    margin = (window - hop) // 2
    padded = torch.nn.functional.pad(
        samples[None], (margin, margin), "reflect" if len(samples) > margin else "constant"
    )
    return torch.fft.rfft(padded[0].unfold(0, window, hop) * torch.hann_window(window))


def istft(spectrum: Tensor, window: int = MEL_WINDOW, hop: int = MEL_HOP) -> Tensor:
    """The inverse of `stft`."""
    # torch centres frame i on the start of hop i, so one frame is put in front and half a hop is cut.
    frames = torch.cat([torch.zeros_like(spectrum[:1]), spectrum]).T
    length = len(spectrum) * hop + hop // 2
    return torch.istft(frames, window, hop, window=torch.hann_window(window), length=length)[hop // 2 :]


def log_mel(samples: Floats) -> Tensor:
    """The natural log of the mel magnitudes of 24 kHz audio, shaped (frames, bands)."""
    return (stft(torch.from_numpy(samples)).abs() @ mel_bank()).clamp(min=MEL_FLOOR).log()


def mel_times(frames: int) -> NDArray:
    """The centre of each frame, in seconds."""
    return (np.arange(frames) + 0.5) * MEL_HOP / MEL_RATE
