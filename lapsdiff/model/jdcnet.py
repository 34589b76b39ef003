"""JDCNet (Kum and Nam, 2019) for our mel, and the poster's pitch loss.

As there, shared convolutions feed a recurrent classifier of pitch and a recurrent detector of voice, which are trained
jointly. Ours is small and convolves over time only, so it starts from how well each pitch's harmonics fit the frame.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from curation.sound.mel import MEL_BANDS
from lapsdiff.model.harmonics import harmonic_comb
from lapsdiff.model.layers import ConvolutionStack, masked_mean

_CLASSES = torch.arange(33 * 3, 93 * 3) / 3
"""MIDI, from A1 to A6 in thirds of a semitone."""

_WIDTH = 64


class _BothWays(nn.Module):
    """A bidirectional LSTM that reads each row back from its own end, not from the padding's."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ways = nn.ModuleList(nn.LSTM(_WIDTH, width, batch_first=True) for _ in range(2))

    def train(self, mode: bool = True) -> "_BothWays":
        """cuDNN passes gradients back only in training mode, and with no dropout the two modes are the same."""
        return super().train()

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        frames = torch.arange(hidden.shape[1], device=hidden.device)
        mirror = torch.where(present, present.sum(dim=1, keepdim=True) - 1 - frames, frames)[..., None]
        back = self.ways[1](hidden.take_along_dim(mirror, dim=1))[0].take_along_dim(mirror, dim=1)
        return torch.cat([self.ways[0](hidden)[0], back], dim=2)


class JDCNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fit = nn.Linear(MEL_BANDS, len(_CLASSES))
        self.fit.weight.data = functional.normalize(_ripple(harmonic_comb(_CLASSES)[None])[0], dim=1)
        self.shared = ConvolutionStack(2 * MEL_BANDS, _WIDTH, _WIDTH, [1, 2])
        self.classifier, self.classes = _BothWays(32), nn.Linear(64, len(_CLASSES) + 1)
        self.detector, self.voice = _BothWays(16), nn.Linear(32, 1)

    def forward(self, mel: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each class of pitch, and of the frame being voiced, from both branches."""
        ripple = _ripple(mel)
        shared = self.shared(torch.cat([(mel + 5) / 3, ripple], dim=2), present)
        classes, unvoiced = self.classes(self.classifier(shared, present)).split([len(_CLASSES), 1], dim=2)
        classes = classes + self.fit(ripple)
        return classes, (self.voice(self.detector(shared, present)) - unvoiced)[..., 0] + 0.1 * classes.logsumexp(dim=2)

    def own_loss(self, mel: Tensor, pitch: Tensor, present: Tensor) -> Tensor:
        classes, voicing = self(mel, present)
        blurred = (-(((_CLASSES.to(mel.device) - pitch.nan_to_num(60)[..., None]) * 3) ** 2) / 2).softmax(dim=2)
        misses = -(blurred * classes.log_softmax(dim=2)).sum(dim=2)
        detection = functional.binary_cross_entropy_with_logits(voicing, (~pitch.isnan()).float(), reduction="none")
        return masked_mean(misses, present & ~pitch.isnan()) + masked_mean(detection, present)

    def read(self, mel: Tensor, present: Tensor) -> Tensor:
        """MIDI, NaN where unvoiced: the mean of the classes within a semitone of the likeliest."""
        classes, voicing = self(mel, present)
        midi = _CLASSES.to(mel.device)
        near = (midi - midi[classes.argmax(dim=2, keepdim=True)]).abs() < 1.1
        return torch.where(voicing > 0, classes.masked_fill(~near, -math.inf).softmax(dim=2) @ midi, torch.nan)

    def pitch_loss(self, mel: Tensor, estimate: Tensor, present: Tensor) -> Tensor:
        """L_pitch = (1 − CCC) × MSE of log F0, where the real mel is voiced, averaged over the rows."""
        with torch.no_grad():
            classes, voicing = self(mel, present)
        f0_m, f0_hat, voiced = _log_f0(classes), _log_f0(self(estimate, present)[0]), present & (voicing > 0)
        squared = ((f0_m - f0_hat) ** 2 * voiced).sum(dim=1) / voiced.sum(dim=1).clamp(min=1)
        return ((1 - concordance(f0_m, f0_hat, voiced)) * squared).mean()


def concordance(x: Tensor, y: Tensor, counted: Tensor) -> Tensor:
    """CCC = 2 ρ σ_x σ_y / (σ_x² + σ_y² + (μ_x − μ_y)²) of each row. It is 0 for a flat row or an empty one."""
    weights = counted / counted.sum(dim=1, keepdim=True).clamp(min=1)
    mu_x, mu_y = ((values * weights).sum(dim=1, keepdim=True) for values in (x, y))
    covariance = ((x - mu_x) * (y - mu_y) * weights).sum(dim=1)
    variances = (((x - mu_x) ** 2 + (y - mu_y) ** 2) * weights).sum(dim=1)
    return 2 * covariance / (variances + (mu_x - mu_y)[:, 0] ** 2 + 1e-7)


def _log_f0(classes: Tensor) -> Tensor:
    """The mean over all classes, which unlike the likeliest has a gradient. It is the natural log of F0 / 440 Hz."""
    return classes.softmax(dim=2) @ ((_CLASSES.to(classes.device) - 69) * math.log(2) / 12)


def _ripple(mel: Tensor) -> Tensor:
    """Each band above the mean of those around it."""
    return mel - functional.avg_pool1d(mel, 9, stride=1, padding=4, count_include_pad=False)
