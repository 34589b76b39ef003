"""Placing the boundaries of a known phone sequence, by forward-backward with a model of each phone's length."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from annotations.phones import PhoneTable
from curation.alignment.transitions import PHONE_WEIGHT, length_score, transition_channels

# A boundary may move from its first guess as far as its neighbours' guesses, within these limits. In frames.
_LEAST_REACH, _MOST_REACH = 25, 120
_NEAR = 4.0
_TEMPERATURE = 1.5


def place_boundaries(
    names: Sequence[str], columns: Sequence[int], guesses: Sequence[int], scores: NDArray, transitions: NDArray,
    table: PhoneTable,
) -> tuple[NDArray, NDArray]:  # fmt: skip
    """Each phone's start in fractional frames, and the probability that the true start is within 40 ms of it.

    The first phone starts at 0 and the last ends with `scores`.
    """
    totals = PHONE_WEIGHT * np.vstack([np.zeros(scores.shape[1]), np.cumsum(scores, axis=0, dtype=np.float64)])
    edges = [*guesses, len(scores)]
    places = [np.array([0]), *(_places(edges, i) for i in range(1, len(names))), np.array([len(scores)])]
    entries = [
        transitions[place][:, transition_channels(left, right, table)].sum(axis=1)
        for place, (left, right) in zip(places[1:], pairwise(names), strict=False)
    ] + [np.zeros(1)]

    def lattice(index: int) -> NDArray:
        """The score of phone `index` from each place of its start to each place of its end."""
        begin, end, total = places[index], places[index + 1], totals[:, columns[index]]
        lengths = np.arange(end[0] - begin[-1], end[-1] - begin[0] + 1)
        by_length = np.where(lengths > 0, length_score(names[index], lengths, table), -1e9)
        sound = (total[end] + entries[index]) - total[begin][:, None]
        return (sound + by_length[end - begin[:, None] - lengths[0]]) / _TEMPERATURE

    forward = [np.zeros(1)]
    for index in range(len(names)):
        forward.append(_log_sum(forward[-1][:, None] + lattice(index), axis=0))
    times, confidence = np.zeros(len(names)), np.ones(len(names))
    backward = np.zeros(1)
    for index in range(len(names) - 1, 0, -1):
        backward = _log_sum(lattice(index) + backward, axis=1)
        posterior = np.exp(forward[index] + backward - forward[-1][0])
        steps, below = np.append(places[index] - 0.5, places[index][-1] + 0.5), np.append(0, np.cumsum(posterior))
        # Medians of boundaries that are ordered on every path are ordered too, and a frame apart.
        times[index] = np.interp(0.5, below, steps)
        confidence[index] = np.diff(np.interp(times[index] + np.array([-_NEAR, _NEAR]), steps, below))[0]
    return times, np.clip(confidence, 0, 1)


def _places(edges: Sequence[int], index: int) -> NDArray:
    before, guess, after = edges[index - 1 : index + 2]
    back, on = (min(max(distance, _LEAST_REACH), _MOST_REACH) for distance in (guess - before, after - guess))
    return np.arange(max(1, guess - back), min(edges[-1], guess + on + 1))


def _log_sum(values: NDArray, axis: int) -> NDArray:
    top = values.max(axis=axis, keepdims=True)
    return np.log(np.exp(np.maximum(values - top, -60), dtype=np.float32).sum(axis=axis)) + top.squeeze(axis)
