"""Layers over sequences shaped (batch, time, width). Padding, marked by `present`, never reaches a real frame."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from curation.sound.layers import neighbours


class Convolution(nn.Module):
    """Three taps, `dilation` apart."""

    def __init__(self, width: int, out_width: int, dilation: int = 1) -> None:
        super().__init__()
        self.dilation = dilation
        self.mix = nn.Linear(3 * width, out_width)

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        return self.mix(neighbours(hidden * present[..., None], self.dilation))


class ConvolutionStack(nn.Module):
    """Residual convolutions with the given dilations, then a linear output."""

    def __init__(self, in_width: int, width: int, out_width: int, dilations: list[int]) -> None:
        super().__init__()
        self.enter = nn.Linear(in_width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in dilations)
        self.layers = nn.ModuleList(Convolution(width, width, dilation) for dilation in dilations)
        self.leave = nn.Sequential(nn.LayerNorm(width), nn.GELU(), nn.Linear(width, out_width))

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        hidden = self.enter(inputs)
        for norm, layer in zip(self.norms, self.layers, strict=True):
            branch = layer(functional.gelu(norm(hidden)), present)
            # Whole channels are dropped: drawing a mask for every frame would cost as much as the layer.
            hidden = hidden + branch * functional.dropout(torch.ones_like(branch[:, :1]), 0.1, self.training)
        return self.leave(hidden).float()


def masked_mean(values: Tensor, counted: Tensor) -> Tensor:
    """Over the counted frames, and over the last axis if there is a further one."""
    per_frame = values.mean(dim=2) if values.ndim == 3 else values
    return (per_frame * counted).sum() / counted.sum().clamp(min=1)
