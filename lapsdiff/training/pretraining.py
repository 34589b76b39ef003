"""The two small pre-trainings, after which JDCNet and the style encoder are frozen."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_RATE, log_mel
from curation.sound.models import best_device
from curation.sound.progress import Progress
from lapsdiff.inputs import stack
from lapsdiff.model.jdcnet import JDCNet
from lapsdiff.model.style import StyleEncoder

_SHIFTED_COPIES, _WIDEST_SHIFT = 2, 9


def pretrain_jdcnet(
    tracked: Iterable[tuple[Floats, Floats]], steps: int, seed: int, progress: Progress
) -> dict[str, Tensor]:
    """On 24 kHz sounds and the pitch of their mel frames. Each is also played higher and lower."""
    random, rows = np.random.default_rng(seed), []
    for sound, pitch in tracked:
        for shift in (0, *random.uniform(-_WIDEST_SHIFT, _WIDEST_SHIFT, _SHIFTED_COPIES)):
            speed = 2 ** (shift / 12)
            mel = log_mel(resample(sound, MEL_RATE * speed, MEL_RATE)) + random.uniform(-1, 1)
            frames = np.minimum(((np.arange(len(mel)) + 0.5) * speed).astype(int), len(pitch) - 1)
            rows.append((mel, torch.from_numpy(pitch[frames] + shift).float()))
    torch.manual_seed(seed)
    net = JDCNet()
    return _fitted("jdcnet", net, net.own_loss, rows, (32, 48), steps, random, progress)


def pretrain_style(mels: Sequence[Tensor], steps: int, seed: int, progress: Progress) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    net = StyleEncoder()
    return _fitted(
        "style", net, net.own_loss, [(mel,) for mel in mels], (24, 192), steps, np.random.default_rng(seed), progress
    )


def _fitted(
    name: str, net: nn.Module, loss_of: Callable[..., Tensor], rows: Sequence[Sequence[Tensor]], batch: tuple[int, int],
    steps: int, random: np.random.Generator, progress: Progress,
) -> dict[str, Tensor]:  # fmt: skip
    """Each step takes so many crops of so many frames."""
    device, (count, frames) = best_device(), batch
    optimiser = torch.optim.AdamW(net.to(device).parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=steps + 20, pct_start=0.15)
    for step in range(steps):
        crops = []
        for row in (rows[index] for index in random.integers(len(rows), size=count)):
            start = random.integers(max(1, len(row[0]) - frames))
            crops.append([each[start : start + frames] for each in (*row, torch.ones(len(row[0]), dtype=torch.bool))])
        optimiser.zero_grad()
        loss_of(*stack(crops, device)).backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        progress(0, f"pre-training {name}: step {step + 1} of {steps}")
    return net.state_dict(prefix=f"{name}.")
