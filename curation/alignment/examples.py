"""Sound whose phone times are known, and the random crops of it that a head learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from annotations.phones import PhoneTable
from annotations.tiers import Span
from curation.alignment.encoder import FRAME, Features
from curation.alignment.head import PAUSE, columns_of
from curation.alignment.transitions import TRANSITION_CHANNELS, length_score, transition_channels

UNKNOWN = -100
CROP = 160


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
        columns, nearness = np.full(frames, UNKNOWN), np.zeros(frames, dtype=np.float32)
        column_of = columns_of(self.table)
        for start, end, name in self.phones:
            columns[round(start / FRAME) : round(end / FRAME)] = column_of.get(name, PAUSE)
            for edge in (start / FRAME, end / FRAME) if name in column_of else ():
                near = np.arange(max(0, round(edge) - 4), min(frames, round(edge) + 5))
                nearness[near] = np.maximum(nearness[near], _bell(near - edge))
        return columns, nearness


class Crop(NamedTuple):
    """`columns` index the shared inventory, and `absent` marks the phones of it that this language lacks."""

    context: Tensor
    spectrum: Tensor
    columns: Tensor
    nearness: Tensor
    absent: Tensor


class Boundary(NamedTuple):
    """Where one boundary of a crop could lie between its two neighbours (`prior`), and where it does (`truth`)."""

    left: int
    right: int
    channels: NDArray
    prior: NDArray
    truth: NDArray


def draw_crop(example: Example, inventory: dict[str, int], random: np.random.Generator) -> tuple[Crop, list[Boundary]]:
    """`inventory` gives the shared column of each IPA phone."""
    columns, nearness = example.targets
    middle = random.choice(np.flatnonzero(columns != UNKNOWN))
    start = 2 * int(np.clip(middle - CROP // 2, 0, max(0, len(columns) - CROP)) // 2)
    features, columns = example.features.crop(start, start + CROP), columns[start : start + CROP]
    shared = np.array([PAUSE, *(inventory[ipa] for ipa in example.table.values())])
    absent = np.ones(len(inventory) + 1, dtype=bool)
    absent[shared] = False
    short = CROP - len(features)
    columns = np.where(columns == UNKNOWN, UNKNOWN, shared[np.maximum(columns, 0)])
    crop = Crop(
        functional.pad(features.context, (0, 0, 0, short // 2)),
        functional.pad(features.spectrum, (0, 0, 0, short)),
        torch.from_numpy(np.pad(columns, (0, short), constant_values=UNKNOWN)),
        torch.from_numpy(np.pad(nearness[start : start + CROP], (0, short))),
        torch.from_numpy(absent),
    )
    inside = (start + 3) * FRAME, (start + len(features) - 3) * FRAME
    pairs = [(a, b) for a, b in pairwise(example.phones) if inside[0] < b.start < inside[1] and a.end == b.start]
    table = example.table
    return crop, [_boundary(a, b, start, table, inventory) for a, b in pairs if a.label in table or b.label in table]


def _boundary(left: Span[str], right: Span[str], start: int, table: PhoneTable, inventory: dict[str, int]) -> Boundary:
    frames = start + np.arange(CROP)
    before, after = frames - left.start / FRAME, right.end / FRAME - frames
    truth = _bell(frames - right.start / FRAME)
    possible = ((before > 0) & (after > 0)) | (truth == truth.max())
    prior = np.where(possible, length_score(left.label, before, table) + length_score(right.label, after, table), -1e4)
    channels = np.zeros(TRANSITION_CHANNELS)
    channels[transition_channels(left.label, right.label, table)] = 1
    first, second = (inventory[table[span.label]] if span.label in table else PAUSE for span in (left, right))
    return Boundary(first, second, channels, prior, truth * possible / (truth * possible).sum())


def _bell(distance: NDArray) -> NDArray:
    """People place a boundary to about a frame."""
    return np.exp(-np.minimum(distance**2, 100) / 2)
