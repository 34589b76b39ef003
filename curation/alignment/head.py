"""The small network that we train: from features to a score for each phone, and for "a boundary is here"."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from annotations.errors import ModelError, cause_of
from annotations.ipa import FEATURE_COUNT, articulation_of, feature_vector
from annotations.phones import PhoneTable
from curation.alignment.encoder import CONTEXT_WIDTH, SPECTRUM_WIDTH, Features
from curation.alignment.transitions import TRANSITION_CHANNELS
from curation.sound.files import replacing
from curation.sound.layers import neighbours
from curation.sound.models import best_device

SHIPPED_HEAD = Path(__file__).with_name("head.safetensors")
PAUSE = 0
"""The column of pauses among the scores. The phones of the table follow in its order."""

_WIDTH, _EMBEDDING = 160, 64
_OUTPUTS = [_EMBEDDING, 1, TRANSITION_CHANNELS]
_FLOOR = -7.0
_DILATIONS = (1, 2, 4, 8, 1, 2)
_CHUNK, _MARGIN = 6000, 2 * sum(_DILATIONS)


def columns_of(table: PhoneTable) -> dict[str, int]:
    return {name: column for column, name in enumerate(table, start=PAUSE + 1)}


def describe(inventory: Sequence[str]) -> Tensor:
    """The articulatory features of a pause and then of each IPA phone."""
    rows = [[0.0, *feature_vector(articulation_of(ipa))] for ipa in inventory]
    return torch.tensor([[1.0] + [0.0] * FEATURE_COUNT, *rows])


def floored(log_probabilities: Tensor) -> Tensor:
    """Kept softly above a floor, so that no one frame decides."""
    return _FLOOR + functional.softplus(log_probabilities - _FLOOR)


@dataclass(frozen=True)
class Evidence:
    """A row for each frame: the floored log-probability of each column's phone, the logit of a `boundary` at the
    frame's start, and the `transitions` that say where a boundary of a known kind lies.
    """

    phones: NDArray
    boundary: NDArray
    transitions: NDArray

    def __len__(self) -> int:
        return len(self.boundary)

    def crop(self, start: int, end: int) -> "Evidence":
        return Evidence(self.phones[start:end], self.boundary[start:end], self.transitions[start:end])


class _Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(_WIDTH)
        self.mix = nn.Linear(3 * _WIDTH, _WIDTH)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + self.mix(neighbours(functional.gelu(self.norm(hidden)), self.dilation))


class Head(nn.Module):
    """A phone's score is the product of a frame's vector with a vector made from its articulatory features."""

    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Linear(CONTEXT_WIDTH, _WIDTH)
        self.spectrum = nn.Linear(3 * SPECTRUM_WIDTH, _WIDTH)
        self.blocks = nn.Sequential(*map(_Block, _DILATIONS))
        self.out = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, sum(_OUTPUTS)))
        self.phone = nn.Linear(FEATURE_COUNT + 1, _EMBEDDING)
        self.phone_detail = nn.Sequential(nn.Linear(FEATURE_COUNT + 1, 96), nn.GELU(), nn.Linear(96, _EMBEDDING))

    def forward(self, context: Tensor, spectrum: Tensor, described: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For a batch, the logits of the phones, of a boundary, and of each transition channel."""
        hidden = self.context(context).repeat_interleave(2, dim=1) + self.spectrum(neighbours(3 * spectrum, 1))
        frames, boundary, transitions = self.out(self.blocks(hidden)).split(_OUTPUTS, dim=2)
        phones = self.phone(described) + self.phone_detail(described)
        return frames @ phones.T, boundary[..., 0], transitions

    @torch.no_grad()
    def listen(self, features: Features, table: PhoneTable) -> Evidence:
        device = self.context.weight.device
        described = describe(list(table.values())).to(device)
        chunks = []
        for start in range(0, len(features), _CHUNK):
            first = max(0, start - _MARGIN)
            chunk = features.crop(first, start + _CHUNK + _MARGIN)
            inputs = (tensor[None].to(device, torch.float) for tensor in (chunk.context, chunk.spectrum))
            chunks.append([logits[0, start - first :][:_CHUNK].cpu() for logits in self(*inputs, described)])
        phones, boundary, transitions = map(torch.cat, zip(*chunks, strict=True))
        return Evidence(floored(phones.log_softmax(dim=1)).numpy(), boundary.numpy(), transitions.numpy())

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            save_file({name: weight.half().cpu() for name, weight in self.state_dict().items()}, temporary)


def load_head(path: Path = SHIPPED_HEAD) -> Head:
    head = Head()
    try:
        head.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError, OSError) as error:
        raise ModelError(f"{path}: not a head of the aligner ({cause_of(error)})") from error
    return head.to(best_device()).eval()
