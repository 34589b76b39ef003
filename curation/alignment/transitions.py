"""What is known of a boundary before listening: which kinds of phone meet there, and how long such phones last."""

import numpy as np
from numpy.typing import NDArray

from annotations.ipa import Manner
from annotations.phones import PhoneTable, articulation

PHONE_WEIGHT = 0.15
"""How much a frame's phone scores count in placing a boundary. Neighbouring frames say much the same thing."""

_KINDS = [None, *Manner]
TRANSITION_CHANNELS = 2 + 2 * len(_KINDS)

# The median length in frames of a sung phone, and the spread of its logarithm. None is a pause.
_LENGTHS = {
    Manner.VOWEL: (20, 0.9), Manner.STOP: (7, 0.55), Manner.AFFRICATE: (10, 0.45), Manner.FRICATIVE: (10, 0.5),
    Manner.NASAL: (8, 0.75), Manner.TAP: (4, 0.55), Manner.LATERAL: (8, 0.65), Manner.GLIDE: (8, 0.6), None: (40, 2.0),
}  # fmt: skip


def transition_channels(left: str, right: str, table: PhoneTable) -> list[int]:
    """The head's outputs that add up to the score of this boundary.

    A phone that is sung twice has one of its own, since only a new note or a dip in level marks the second.
    """
    if left == right:
        return [0]
    return [1, 2 + _KINDS.index(_manner(left, table)), 2 + len(_KINDS) + _KINDS.index(_manner(right, table))]


def length_score(name: str, frames: NDArray, table: PhoneTable) -> NDArray:
    """The log-normal log-density of a length, up to a constant."""
    median, spread = _LENGTHS[_manner(name, table)]
    logs = np.log(np.maximum(frames, 0.5))
    return -(((logs - np.log(median)) / spread) ** 2 / 2 + logs)


def _manner(name: str, table: PhoneTable) -> Manner | None:
    return articulation(name, table).manner if name in table else None
