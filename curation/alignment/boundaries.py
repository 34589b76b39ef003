"""Placing the boundaries of a known phone sequence, by forward-backward with a model of each phone's length."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from annotations.ipa import Manner
from annotations.phones import PhoneTable, articulation

REACH = 30
"""How many frames a boundary may move from where the search put it."""

_PHONE_WEIGHT = 0.35
_BOUNDARY_WEIGHT = 1.5
_DURATION_WEIGHT = 1.0
_NEAR = 3.0
# The median length in frames of a sung phone, and the spread of its logarithm.
_LENGTHS = {
    Manner.VOWEL: (20, 1.0), Manner.STOP: (7, 0.55), Manner.AFFRICATE: (10, 0.45), Manner.FRICATIVE: (10, 0.5),
    Manner.NASAL: (8, 0.75), Manner.TAP: (4, 0.55), Manner.LATERAL: (8, 0.65), Manner.GLIDE: (8, 0.6),
}  # fmt: skip
_PAUSE_LENGTH = (40, 2.0)


def place_boundaries(
    names: Sequence[str], columns: Sequence[int], starts: Sequence[int], scores: NDArray, boundary: NDArray,
    table: PhoneTable,
) -> tuple[NDArray, NDArray]:  # fmt: skip
    """Each phone's start in fractional frames, and the probability that the true start is within 30 ms of it.

    `starts` are first guesses. The first phone starts at 0, and the last ends with `scores`.
    """
    frames = len(scores)
    totals = np.concatenate([np.zeros((1, scores.shape[1])), np.cumsum(scores, axis=0, dtype=np.float64)])
    inner = [np.arange(max(1, start - REACH), min(frames, start + REACH + 1)) for start in starts[1:]]
    places = [np.array([0]), *inner, np.array([frames])]
    entry = _BOUNDARY_WEIGHT * np.append(boundary, 0)

    def lattice(index: int) -> NDArray:
        """The score of phone `index` from each place of its start to each place of its end."""
        begin, end, total = places[index], places[index + 1], totals[:, columns[index]]
        lengths = end[None] - begin[:, None]
        sound = _PHONE_WEIGHT * (total[end][None] - total[begin][:, None]) + entry[end][None]
        return np.where(lengths > 0, sound + _length_score(names[index], np.maximum(lengths, 1), table), -1e9)

    forward = [np.zeros(1)]
    for index in range(len(names)):
        forward.append(_log_sum(forward[-1][:, None] + lattice(index), axis=0))
    times, confidence = np.zeros(len(names)), np.ones(len(names))
    backward = np.zeros(1)
    for index in range(len(names) - 1, 0, -1):
        backward = _log_sum(lattice(index) + backward[None], axis=1)
        posterior = np.exp(forward[index] + backward - forward[-1][0])
        edges, below = np.append(places[index] - 0.5, places[index][-1] + 0.5), np.append(0, np.cumsum(posterior))
        # Medians of boundaries that are ordered on every path are ordered too, and a frame apart.
        times[index] = np.interp(0.5, below, edges)
        confidence[index] = np.diff(np.interp(times[index] + np.array([-_NEAR, _NEAR]), edges, below))[0]
    return times, np.clip(confidence, 0, 1)


def _length_score(name: str, lengths: NDArray, table: PhoneTable) -> NDArray:
    median, spread = _LENGTHS[articulation(name, table).manner] if name in table else _PAUSE_LENGTH
    logs = np.log(lengths)
    return -_DURATION_WEIGHT * (((logs - np.log(median)) / spread) ** 2 / 2 + logs)


def _log_sum(values: NDArray, axis: int) -> NDArray:
    top = values.max(axis=axis, keepdims=True)
    return np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis)
