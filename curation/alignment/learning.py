"""Teaching a head from sound whose phone times are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from annotations.phones import PhoneTable
from annotations.tiers import Span
from annotations.units import SAMPLE_RATE
from curation.alignment.encoder import FRAME_RATE, Features
from curation.alignment.head import PAUSE, Head, columns_of, describe
from curation.sound.progress import Progress, silent

_CROP, _BATCH = 160, 16
_UNKNOWN = -100


@dataclass(frozen=True)
class Example:
    """`phones` are names from `table`, or pauses, timed in samples. Frames that they leave out teach nothing.

    `weight` is how often a second of it is drawn, relative to other examples.
    """

    features: Features
    phones: Sequence[Span[str]]
    table: PhoneTable
    weight: float = 1.0

    @cached_property
    def targets(self) -> tuple[NDArray, NDArray]:
        """For each frame, its column in the table and how near it starts to a boundary."""
        frames = len(self.features)
        columns, nearness = np.full(frames, _UNKNOWN), np.zeros(frames, dtype=np.float32)
        column_of = columns_of(self.table)
        for start, end, name in self.phones:
            first, last = start * FRAME_RATE / SAMPLE_RATE, end * FRAME_RATE / SAMPLE_RATE
            columns[round(first) : round(last)] = column_of.get(name, PAUSE)
            for edge in (first, last) if name in column_of else ():
                near = np.arange(max(0, round(edge) - 4), min(frames, round(edge) + 5))
                nearness[near] = np.maximum(nearness[near], np.exp(-((near - edge) ** 2) / 2))
        return columns, nearness


def teach(
    head: Head, examples: Sequence[Example], *, steps: int, rate: float, seed: int = 0, progress: Progress = silent
) -> None:
    """Train `head` in place on random crops. Each frame chooses among the phones of its own language."""
    random = np.random.default_rng(seed)
    device = head.context.weight.device
    inventory = sorted({ipa for example in examples for ipa in example.table.values()})
    described = describe(inventory).to(device)
    shares = np.array([example.weight * (example.targets[0] != _UNKNOWN).sum() for example in examples])
    optimiser = torch.optim.AdamW(head.parameters(), rate, weight_decay=0.05, fused=device.type != "mps")
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps + 1, pct_start=0.1)
    for step in range(steps):
        chosen = random.choice(len(examples), _BATCH, p=shares / shares.sum())
        crops = [_crop(examples[index], inventory, random) for index in chosen]
        context, spectrum, columns, nearness, absent = (torch.stack(part).to(device) for part in zip(*crops, strict=True))
        phones, boundary = head(*_disturb(context.float(), spectrum.float(), random), described)
        known = columns != _UNKNOWN
        loss = functional.cross_entropy(phones.masked_fill(absent[:, None], -1e4)[known], columns[known])
        loss = loss + 3 * functional.binary_cross_entropy_with_logits(boundary[known], nearness[known])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        progress((step + 1) / steps, f"learning, loss {loss.item():.2f}")


def _crop(example: Example, inventory: list[str], random: np.random.Generator) -> tuple[Tensor, ...]:
    columns, nearness = example.targets
    middle = random.choice(np.flatnonzero(columns != _UNKNOWN))
    start = 2 * int(np.clip(middle - _CROP // 2, 0, max(0, len(columns) - _CROP)) // 2)
    features, columns = example.features.crop(start, start + _CROP), columns[start : start + _CROP]
    shared = np.array([PAUSE, *(1 + inventory.index(ipa) for ipa in example.table.values())])
    absent = np.ones(len(inventory) + 1, dtype=bool)
    absent[shared] = False
    short = _CROP - len(features)
    columns = np.where(columns == _UNKNOWN, _UNKNOWN, shared[np.maximum(columns, 0)])
    return (
        functional.pad(features.context, (0, 0, 0, short // 2)),
        functional.pad(features.spectrum, (0, 0, 0, short)),
        torch.from_numpy(np.pad(columns, (0, short), constant_values=_UNKNOWN)),
        torch.from_numpy(np.pad(nearness[start : start + _CROP], (0, short))),
        torch.from_numpy(absent),
    )


def _disturb(context: Tensor, spectrum: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Drop some of the encoder's channels and colour the spectrum, as another voice and room would."""
    kept = (random.random((len(context), 1, context.shape[2]), dtype=np.float32) > 0.2) / np.float32(0.8)
    knots = torch.from_numpy(random.normal(0, 0.1, (len(spectrum), 1, 6))).float()
    colour = functional.interpolate(knots, spectrum.shape[2], mode="linear", align_corners=True)
    return context * torch.from_numpy(kept).to(context), spectrum + colour.to(spectrum)
