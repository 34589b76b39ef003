"""Means with their 95% intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """The `margin` of the interval is by Student's t, and NaN for a single value."""

    mean: float
    margin: float
    size: int

    @property
    def excludes_zero(self) -> bool:
        return abs(self.mean) > self.margin


def estimate(values: ArrayLike) -> Estimate:
    """Of the values that are not NaN."""
    known = np.asarray(values, dtype=float)[~np.isnan(values)]
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else math.nan, math.nan, len(known))
    margin = stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / math.sqrt(len(known))
    return Estimate(float(known.mean()), float(margin), len(known))


def opinion_scores(ratings: Iterable[tuple[str, str, str, int]]) -> dict[str, Estimate]:
    """Each system's MOS, from ratings of system, segment, listener and score.

    One listener's ratings are not independent, so the interval is over the listeners' own means.
    """
    scores: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for system, _, listener, score in ratings:
        scores[system][listener].append(score)
    return {system: estimate([fmean(own) for own in by_listener.values()]) for system, by_listener in scores.items()}
