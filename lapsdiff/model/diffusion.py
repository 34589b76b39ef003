"""Shallow diffusion: the auxiliary mel is noised to step K, and denoised from there."""

from collections.abc import Callable

import torch
from torch import Tensor

T, K = 100, 60
SAMPLING_STEPS = 6

_ALPHA_BAR = torch.cumprod(1 - torch.linspace(1e-4, 0.06, T), dim=0)
# M_t / √ᾱ_t is the clean mel plus noise of this size. All that follows works on that rescaled M_t.
_SIGMA = ((1 - _ALPHA_BAR) / _ALPHA_BAR).sqrt()
_AUXILIARY_ERROR = 0.3
"""About how far a normalised mel lies from the auxiliary one."""

Network = Callable[[Tensor, Tensor], Tensor]
"""From a scaled noisy mel and the step t to a correction of unit size."""


def estimate_clean(network: Network, noisy: Tensor, t: Tensor, auxiliary: Tensor) -> tuple[Tensor, Tensor]:
    """The estimate of M_0, and the error that is to be expected of it.

    The best linear estimate is built in, as in Karras et al. (2022), so the network learns only what that misses and a
    short training does no harm. The poster's ε̂ is (noisy − estimate) / σ_t.
    """
    sigma = _SIGMA.to(t.device)[t][:, None, None]
    spread = (sigma**2 + _AUXILIARY_ERROR**2).sqrt()
    expected_error = sigma * _AUXILIARY_ERROR / spread
    linear = auxiliary + (noisy - auxiliary) * (_AUXILIARY_ERROR / spread) ** 2
    return linear + expected_error * network((noisy - auxiliary) / spread, t), expected_error


def denoising_error(network: Network, mel: Tensor, auxiliary: Tensor) -> Tensor:
    """The squared error of each band of each frame at a random step, scaled to be about 1 at every step."""
    t = torch.randint(K, (len(mel),), device=mel.device)
    noisy = mel + _SIGMA.to(mel.device)[t][:, None, None] * torch.randn_like(mel)
    estimate, expected_error = estimate_clean(network, noisy, t, auxiliary)
    return ((estimate - mel) / expected_error) ** 2


def sample(network: Network, auxiliary: Tensor, noise: Tensor, *, steps: int = SAMPLING_STEPS) -> Tensor:
    """DDIM's deterministic steps from K down to 0, closer together as the noise falls."""
    schedule = ((K - 1) * torch.linspace(1, 0, steps + 1)[:-1] ** 1.5).round().long().tolist()
    noisy = auxiliary + float(_SIGMA[schedule[0]]) * noise
    for t, sigma_next in zip(schedule, [*_SIGMA[schedule[1:]].tolist(), 0.0], strict=True):
        estimate, _ = estimate_clean(network, noisy, torch.full((len(noisy),), t, device=noisy.device), auxiliary)
        noisy = estimate + (noisy - estimate) * (sigma_next / float(_SIGMA[t]))
    return noisy
