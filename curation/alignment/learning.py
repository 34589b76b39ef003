"""Teaching a head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from curation.alignment.encoder import SPECTRUM_BANDS
from curation.alignment.examples import UNKNOWN, Boundary, Crop, Example, draw_crop
from curation.alignment.head import PAUSE, Head, describe, floored
from curation.alignment.transitions import PHONE_WEIGHT
from curation.sound.progress import Progress, silent

_BATCH = 16


def teach(
    head: Head, examples: Sequence[Example], *, steps: int, rate: float, seed: int = 0, progress: Progress = silent
) -> None:
    """Train `head` in place on random crops. Each frame chooses among the phones of its own language."""
    random = np.random.default_rng(seed)
    device = head.context.weight.device
    ipas = sorted({ipa for example in examples for ipa in example.table.values()})
    inventory, described = {ipa: column for column, ipa in enumerate(ipas, start=PAUSE + 1)}, describe(ipas).to(device)
    shares = np.array([example.weight * (example.targets[0] != UNKNOWN).sum() for example in examples])
    optimiser = torch.optim.AdamW(head.parameters(), rate, weight_decay=0.05, fused=device.type != "mps")
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps + 1, pct_start=0.1)
    for step in range(steps):
        chosen = random.choice(len(examples), _BATCH, p=shares / shares.sum())
        crops, boundaries = zip(*(draw_crop(examples[index], inventory, random) for index in chosen), strict=True)
        batch = Crop(*(torch.stack(field).to(device) for field in zip(*crops, strict=True)))
        phones, boundary, transitions = head(*_disturb(batch.context, batch.spectrum, random), described)
        phones, known = phones.masked_fill(batch.absent[:, None], -1e4), batch.columns != UNKNOWN
        loss = functional.cross_entropy(phones[known], batch.columns[known])
        loss = loss + 2 * functional.binary_cross_entropy_with_logits(boundary[known], batch.nearness[known])
        if any(boundaries):
            loss = loss + _placement_loss(phones, transitions, boundaries)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        progress((step + 1) / steps, "learning")


def _placement_loss(phones: Tensor, transitions: Tensor, boundaries: Sequence[Sequence[Boundary]]) -> Tensor:
    """The decoder's own score, as a choice among the frames between a boundary's neighbours (a pseudo-likelihood)."""
    rows = torch.tensor([row for row, found in enumerate(boundaries) for _ in found], device=phones.device)
    fields = zip(*(boundary for found in boundaries for boundary in found), strict=True)
    left, right, channels, prior, truth = (torch.tensor(np.array(f, np.float32), device=phones.device) for f in fields)
    scores = floored(phones.log_softmax(dim=2))
    lead = scores[rows, :, left.long()] - scores[rows, :, right.long()]
    sound = PHONE_WEIGHT * (lead.cumsum(dim=1) - lead) + (transitions[rows] @ channels[..., None])[..., 0]
    return functional.cross_entropy(sound + prior, truth)


def _disturb(context: Tensor, spectrum: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Drop some of the encoder's channels and colour the spectrum, as another voice and room would."""
    kept = (random.random((len(context), 1, context.shape[2]), dtype=np.float32) > 0.25) / np.float32(0.75)
    knots = torch.from_numpy(random.normal(0, 0.1, (len(spectrum), 1, 6))).float()
    colour = functional.interpolate(knots, SPECTRUM_BANDS, mode="linear", align_corners=True)
    colour = functional.pad(colour, (0, spectrum.shape[2] - SPECTRUM_BANDS))
    return context * torch.from_numpy(kept).to(context.device), spectrum + colour.to(spectrum.device)
