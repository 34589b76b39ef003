"""Shallow diffusion: the auxiliary mel is noised to step K, and denoised from there."""

from collections.abc import Callable

import torch
from torch import Tensor

T, K = 100, 60

_ALPHA = 1 - torch.linspace(1e-4, 0.06, T)
_ALPHA_BAR = _ALPHA.cumprod(dim=0)
# M_t / √ᾱ_t is the clean mel plus noise of this size. Our network works on that rescaled M_t.
_SIGMA = ((1 - _ALPHA_BAR) / _ALPHA_BAR).sqrt()
_AUXILIARY_ERROR = 0.3
"""About how far a normalised mel lies from the auxiliary one."""

Network = Callable[[Tensor, Tensor], Tensor]
"""From a scaled noisy mel and the step t to a correction of unit size."""

Noise = Callable[[], Tensor]
"""Each call draws z, shaped like the mel."""


def estimate_clean(network: Network, noisy: Tensor, t: Tensor, auxiliary: Tensor) -> tuple[Tensor, Tensor]:
    """The estimate of M_0, and the error that is to be expected of it.

    The best linear estimate is built in, as in Karras et al. (2022), so the network learns only what that misses and a
    short training does no harm.
    """
    sigma = _SIGMA.to(t.device)[t][:, None, None]
    spread = (sigma**2 + _AUXILIARY_ERROR**2).sqrt()
    expected_error = sigma * _AUXILIARY_ERROR / spread
    linear = auxiliary + (noisy - auxiliary) * (_AUXILIARY_ERROR / spread) ** 2
    return linear + expected_error * network((noisy - auxiliary) / spread, t), expected_error


def denoise(network: Network, mel: Tensor, auxiliary: Tensor) -> tuple[Tensor, Tensor]:
    """For training: the estimate of M_0 from a random step, and its squared error, scaled to be about 1."""
    t = torch.randint(K, (len(mel),), device=mel.device)
    noisy = mel + _SIGMA.to(mel.device)[t][:, None, None] * torch.randn_like(mel)
    estimate, expected_error = estimate_clean(network, noisy, t, auxiliary)
    return estimate, ((estimate - mel) / expected_error) ** 2


def sample_ddim(network: Network, auxiliary: Tensor, noise: Noise, steps: int) -> Tensor:
    """Deterministic steps from K down to 0, closer together as the noise falls."""
    schedule = ((K - 1) * torch.linspace(1, 0, steps + 1)[:-1] ** 1.5).round().long().tolist()
    noisy = auxiliary + float(_SIGMA[schedule[0]]) * noise()
    for t, sigma_next in zip(schedule, [*_SIGMA[schedule[1:]].tolist(), 0.0], strict=True):
        estimate, _ = estimate_clean(network, noisy, torch.full((len(noisy),), t, device=noisy.device), auxiliary)
        noisy = estimate + (noisy - estimate) * (sigma_next / float(_SIGMA[t]))
    return noisy


def sample_ddpm(epsilon: Network, auxiliary: Tensor, noise: Noise) -> Tensor:
    """The poster's K steps: M_{t−1} = (M_t − (1 − α_t) / √(1 − ᾱ_t) · ε̂) / √α_t + σ_t z.

    The poster prints α_t under the root, and z inside the bracket; this is the standard step.
    """
    m_t = noised(auxiliary, torch.full((len(auxiliary),), K - 1), noise())
    for t in reversed(range(K)):
        alpha, alpha_bar = float(_ALPHA[t]), float(_ALPHA_BAR[t])
        epsilon_hat = epsilon(m_t, torch.full((len(m_t),), t, device=m_t.device))
        m_t = (m_t - (1 - alpha) / (1 - alpha_bar) ** 0.5 * epsilon_hat) / alpha**0.5
        if t:
            m_t = m_t + ((1 - alpha) * (1 - float(_ALPHA_BAR[t - 1])) / (1 - alpha_bar)) ** 0.5 * noise()
    return m_t


def noised(mel: Tensor, t: Tensor, epsilon: Tensor) -> Tensor:
    """M_t = √ᾱ_t M_0 + √(1 − ᾱ_t) ε."""
    alpha_bar = _ALPHA_BAR[t.cpu()].to(mel.device)[:, None, None]
    return alpha_bar.sqrt() * mel + (1 - alpha_bar).sqrt() * epsilon


def as_epsilon(network: Network, auxiliary: Tensor) -> Network:
    """The poster's ε̂_θ(M_t, t), from our network's estimate of M_0."""

    def epsilon(m_t: Tensor, t: Tensor) -> Tensor:
        noisy, sigma = m_t / _ALPHA_BAR.to(t.device)[t].sqrt()[:, None, None], _SIGMA.to(t.device)[t][:, None, None]
        return (noisy - estimate_clean(network, noisy, t, auxiliary)[0]) / sigma

    return epsilon
