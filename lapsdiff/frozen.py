"""What a run fixes before its main training: its encoders' reductions, its words' vectors, and its critics."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TypeVar

import torch
from torch import Tensor, nn

from annotations.phones import PAUSES
from annotations.score import Score, worded
from curation.sound.audio import Floats
from curation.sound.models import best_device
from lapsdiff.config import ARTICULATORY, Config, Preset
from lapsdiff.inputs import Entries, articulatory_vectors, entries_of
from lapsdiff.model.jdcnet import JDCNet
from lapsdiff.model.laps import REDUCED_WIDTH
from lapsdiff.model.style import StyleEncoder
from lapsdiff.pretrained import SoundEncoder, TextEncoder

Tensors = dict[str, Tensor]
Critic = TypeVar("Critic", JDCNet, StyleEncoder)

SOUND_SLOTS = ("music", "speech")


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def reduction_of(slot: str, vectors: Tensor) -> Tensors:
    """The mean of the vectors, and their principal axes, scaled so that what is kept has unit variance overall."""
    mean = vectors.mean(dim=0)
    variances, axes = torch.linalg.eigh((vectors - mean).T.double() @ (vectors - mean).double() / len(vectors))
    variances, axes = variances.flip(0)[:REDUCED_WIDTH].clamp(min=0), axes.flip(1)[:, :REDUCED_WIDTH]
    # An axis along which nothing varied would let through only what the voice has never met.
    axes = axes * (variances > 1e-6 * variances[0] + 1e-12) / (variances.mean() + 1e-9).sqrt()
    return {f"{slot}.mean": mean, f"{slot}.axes": nn.functional.pad(axes, (0, REDUCED_WIDTH - len(variances))).float()}


class Frozen:
    """A pretrained encoder is loaded only when `tensors` do not have what it would give."""

    def __init__(self, config: Config, tensors: Tensors) -> None:
        self.config, self.tensors = config, tensors
        encoders = config.settings.encoders
        self.text = cache(lambda slot: TextEncoder(getattr(encoders, slot), slot))
        self.sound = cache(lambda slot: SoundEncoder(getattr(encoders, slot), slot))

    @cached_property
    def jdcnet(self) -> JDCNet:
        return self._critic("jdcnet", JDCNet())

    @cached_property
    def style(self) -> StyleEncoder:
        return self._critic("style", StyleEncoder())

    def _critic(self, name: str, critic: Critic) -> Critic:
        critic.load_state_dict(under(f"{name}.", self.tensors))
        return critic.to(best_device()).eval().requires_grad_(False)

    def entries(self, score: Score) -> Entries:
        if not self.config.settings.preset.has(Preset.LANGUAGE):
            return entries_of(score, self.config, *torch.zeros(2, len(score.entries), 0))
        words = score.words or worded(score).words
        self.learn_words(words)
        vectors = torch.stack([self.tensors[f"word:{word}"] if word else torch.zeros(REDUCED_WIDTH) for word in words])
        if self.config.settings.encoders.phones == ARTICULATORY:
            return entries_of(score, self.config, vectors, articulatory_vectors(score, self.config.ipa))
        return entries_of(score, self.config, vectors, self.reduced("phones", self.phone_vectors(score)))

    def learn_words(self, words: Sequence[str]) -> None:
        if new := sorted({word for word in words if word and f"word:{word}" not in self.tensors}):
            vectors = self.reduced("words", self.text("words").alone(new))
            self.tensors.update({f"word:{word}": vector.clone() for word, vector in zip(new, vectors, strict=True)})

    def phone_vectors(self, score: Score) -> Tensor:
        """XPhoneBERT reads IPA with ▁ between words. A pause has that sign's vector, and a slur its phone's."""
        words, items, places = score.words or worded(score).words, list[str](), []
        for entry, word, before in zip(score.entries, words, ["", *words], strict=False):
            if (entry.phone in PAUSES or (before and word != before)) and items[-1:] != ["▁"]:
                items.append("▁")
            if entry.phone not in PAUSES and not (entry.slur and items):
                items.append(self.config.ipa.get(entry.phone, entry.phone))
            places.append(len(items) - 1)
        return self.text("phones").in_sequence(items)[places]

    def priors(self, sound: Floats, frames: int) -> Tensor:
        """e_mert beside e_vec, for each mel frame of 24 kHz sound."""
        return torch.cat([self.reduced(slot, self.sound(slot)(sound, frames)) for slot in SOUND_SLOTS], dim=1)

    def reduced(self, slot: str, vectors: Tensor) -> Tensor:
        return (vectors - self.tensors[f"{slot}.mean"]) @ self.tensors[f"{slot}.axes"]
