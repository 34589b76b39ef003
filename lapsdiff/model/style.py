"""The style encoder, and the poster's style loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from curation.sound.mel import MEL_BANDS
from lapsdiff.model.layers import ConvolutionStack

_WIDTH, _STYLE = 64, 32
_TEMPERATURE = 0.1


class StyleEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.frames = ConvolutionStack(MEL_BANDS, _WIDTH, _WIDTH, [1, 2, 4])
        self.out = nn.Linear(2 * _WIDTH, _STYLE)

    def forward(self, mel: Tensor, present: Tensor) -> Tensor:
        """e_s, of unit length, from the mean and the spread of what it hears in each frame."""
        heard, weights = self.frames((mel + 5) / 3, present), (present / present.sum(dim=1, keepdim=True))[..., None]
        mean = (heard * weights).sum(dim=1)
        spread = (((heard - mean[:, None]) ** 2 * weights).sum(dim=1) + 1e-4).sqrt()
        return functional.normalize(self.out(torch.cat([mean, spread], dim=1)), dim=1)

    def own_loss(self, mel: Tensor, present: Tensor) -> Tensor:
        """Each row's first two thirds must pick out its last two thirds from all the other rows'.

        On the style loss alone, the encoder would do best to give one vector for everything.
        """
        frames, lengths = torch.arange(mel.shape[1], device=mel.device), present.sum(dim=1, keepdim=True)
        early, late = self(mel, 3 * frames < 2 * lengths), self(mel, present & (frames >= lengths // 3))
        return functional.cross_entropy(early @ late.T / _TEMPERATURE, torch.arange(len(mel), device=mel.device))

    def style_loss(self, mel: Tensor, estimate: Tensor, present: Tensor) -> Tensor:
        """L_style = 1/N Σ ‖e_s(m_i) − e_s(m̂_i)‖²."""
        return ((self(mel, present) - self(estimate, present)) ** 2).sum(dim=1).mean()
