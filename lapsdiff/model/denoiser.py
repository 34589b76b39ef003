"""DiffSinger's denoiser: a WaveNet that is not causal."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from curation.sound.mel import MEL_BANDS
from lapsdiff.model.layers import Convolution


class _Layer(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.step = nn.Linear(width, width)
        self.convolution = Convolution(width, 2 * width, dilation)
        self.out = nn.Linear(width, 2 * width)

    def forward(self, hidden: Tensor, e_t: Tensor, projected: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        gate, value = (self.convolution(hidden + self.step(e_t), present) + projected).chunk(2, dim=2)
        residual, skip = self.out(gate.sigmoid() * value.tanh()).chunk(2, dim=2)
        return (hidden + residual) / math.sqrt(2), skip


class Denoiser(nn.Module):
    def __init__(self, condition_width: int, width: int, layers: int) -> None:
        super().__init__()
        self.width = width
        self.enter = nn.Linear(MEL_BANDS, width)
        self.condition = nn.Linear(condition_width, width)
        self.projections = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(layers))
        self.step = nn.Sequential(nn.Linear(width, 2 * width), nn.Mish(), nn.Linear(2 * width, width))
        self.layers = nn.ModuleList(_Layer(width, 2 ** (index % 4)) for index in range(layers))
        self.gather = nn.Linear(width, width)
        self.leave = nn.Linear(width, MEL_BANDS)
        nn.init.zeros_(self.leave.weight)
        nn.init.zeros_(self.leave.bias)

    def project(self, condition: Tensor) -> list[Tensor]:
        """What each layer takes from the conditions. It is the same at every step, so it is worked out once."""
        condition = self.condition(condition)
        return [projection(condition) for projection in self.projections]

    def forward(self, noisy: Tensor, t: Tensor, conditions: list[Tensor], present: Tensor) -> Tensor:
        """`noisy` is (batch, frames, bands), and `t` is each row's diffusion step."""
        angles = t[:, None, None] * torch.exp(torch.linspace(0, -math.log(1000), self.width // 2, device=t.device))
        e_t = self.step(torch.cat([angles.sin(), angles.cos()], dim=2))
        hidden, skips = self.enter(noisy), torch.zeros(())
        for layer, projected in zip(self.layers, conditions, strict=True):
            hidden, skip = layer(hidden, e_t, projected, present)
            skips = skips + skip
        return self.leave(functional.gelu(self.gather(skips / math.sqrt(len(self.layers))))).float()
