"""The ripple that a voice's harmonics leave in its log mel."""

import torch
from torch import Tensor

from curation.sound.mel import MEL_RATE, MEL_WINDOW, mel_bank


def harmonic_comb(pitch: Tensor) -> Tensor:
    """For each MIDI pitch, a value for each band; zeros where it is NaN."""
    bank = mel_bank().to(pitch.device)
    spacing = (440 * 2 ** ((pitch.nan_to_num(60).clamp(min=24) - 69) / 12) * MEL_WINDOW / MEL_RATE)[..., None]
    bins = torch.arange(len(bank), device=pitch.device)
    distance = bins - (bins / spacing).round().clamp(min=1) * spacing
    peaks = torch.exp(-(distance**2).clamp(max=30) / 1.3) * spacing / 2 + 0.03
    return (peaks @ (bank / bank.sum(dim=0))).float().log() * (~pitch.isnan())[..., None]
