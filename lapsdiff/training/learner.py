"""The steps of training.

Each depends only on the seed and its number, so a resumed run ends as an unbroken one would.
"""

import copy
import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from annotations.errors import ModelError
from curation.sound.models import best_device, half_precision
from lapsdiff.config import Preset
from lapsdiff.frozen import Frozen, Tensors, under
from lapsdiff.inputs import Entries, Frames, stack
from lapsdiff.model.laps import LapsDiff, Truth
from lapsdiff.training.features import Clip
from lapsdiff.training.team import Team

_WARM_UP_STEPS, _STEADY_STEPS = 60, 2000
_BATCHES_A_BUCKET = 4


class Learner:
    """`state` is a checkpoint, or just the weights to start from, or empty."""

    def __init__(self, frozen: Frozen, clips: Sequence[Clip], state: Tensors, team: Team) -> None:
        self.settings, self.team, self.device = frozen.config.settings, team, best_device()
        self.clips = sorted(clips, key=lambda clip: len(clip.entries.phone))
        preset = self.settings.preset
        self.jdcnet = frozen.jdcnet if preset.has(Preset.PITCH) else None
        self.style = frozen.style if preset.has(Preset.STYLE) else None
        torch.manual_seed(self.settings.seed)
        self.model = LapsDiff(frozen.config)
        self.model.mel_mean.copy_(
            torch.stack([clip.truth.mel.sum(dim=0) for clip in clips]).sum(dim=0) / sum(map(len, clips))
        )
        self.model.load_state_dict(under("model.", state) or self.model.state_dict())
        self.average = copy.deepcopy(self.model.to(self.device)).eval().requires_grad_(False)
        self.optimiser = torch.optim.AdamW(self.model.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
        self.step, self.whole = int(state.get("step", 0)), True
        if self.step:
            self.average.load_state_dict(under("average.", state))
            saved = self.optimiser.state_dict()
            saved["state"] = {
                index: under(f"optimiser.{index}.", state) for index in saved["param_groups"][0]["params"]
            }
            self.optimiser.load_state_dict(saved)

    def state(self) -> Tensors:
        saved = self.optimiser.state_dict()["state"]
        moments = {f"optimiser.{index}.{name}": value for index in saved for name, value in saved[index].items()}
        weights = self.model.state_dict(prefix="model.") | self.average.state_dict(prefix="average.")
        return weights | moments | {"step": torch.tensor(self.step)}

    def learn(self, stop: bool) -> tuple[dict[str, float], bool]:
        """One step's losses, and whether any process wants to `stop` after it."""
        random = np.random.default_rng([self.settings.seed, self.step, self.team.rank])
        torch.manual_seed(random.integers(2**62))
        losses = self.losses(*self.batch(random))
        self.optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        shared = torch.tensor([float(stop), *(loss.item() for loss in losses.values())], device=self.device)
        self.team.average([shared, *(weight.grad for weight in self.model.parameters() if weight.grad is not None)])
        if not (shared.sum() + torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)).isfinite():
            raise ModelError(f"the loss is not finite at step {self.step}; the last good voice is kept")
        self.step, self.whole = self.step + 1, False
        pace = min(self.step / _WARM_UP_STEPS, 1, math.sqrt(_STEADY_STEPS / self.step))
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * pace
        self.optimiser.step()
        with torch.no_grad():
            for averaged, weight in zip(self.average.parameters(), self.model.parameters(), strict=True):
                averaged.lerp_(weight, max(0.001, 9 / (self.step + 8)))
        self.whole = True
        return dict(zip(losses, shared[1:].tolist(), strict=True)), bool(shared[0])

    def batch(self, random: np.random.Generator) -> tuple[Entries, Frames, Truth]:
        """Crops of one length, from clips of about one length, so that little of either is padding."""
        size, crop, lengths = self.settings.batch, self.settings.crop, np.array([len(clip) for clip in self.clips])
        buckets = np.array_split(np.arange(len(lengths)), max(1, len(lengths) // (_BATCHES_A_BUCKET * size)))
        bucket = buckets[random.choice(len(buckets), p=[lengths[each].sum() / lengths.sum() for each in buckets])]
        clips = [self.clips[index] for index in random.choice(bucket, size, p=lengths[bucket] / lengths[bucket].sum())]
        # Crops may hang over a clip's ends, so that its first and last frames are drawn as often as the others.
        starts = [random.integers(-crop // 2, max(1, len(clip) - crop // 2)) for clip in clips]
        rows = [
            [each[max(0, at) : at + crop] for each in (*clip.frames, *clip.truth)]
            for clip, at in zip(clips, starts, strict=True)
        ]
        *frames, mel, pitch, priors = stack(rows, self.device)
        return (
            Entries(*stack([clip.entries for clip in clips], self.device)),
            Frames(*frames),
            Truth(mel, pitch, priors.float()),
        )

    def losses(self, entries: Entries, frames: Frames, truth: Truth) -> dict[str, Tensor]:
        with half_precision(self.device, self.settings.precision):
            losses, estimate = self.model.losses(entries, frames, truth)
        # Both of the poster's losses act on the denoiser's estimate of the clean mel, through a frozen critic.
        if self.style:
            losses["style"] = self.settings.style_weight * self.style.style_loss(truth.mel, estimate, frames.present)
        if self.jdcnet:
            losses["pitch"] = self.settings.pitch_weight * self.jdcnet.pitch_loss(truth.mel, estimate, frames.present)
        return losses
