"""From the head's evidence and a graph of the lyrics to timed phones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.phones import SILENCE, PhoneTable
from annotations.units import SAMPLE_RATE
from curation.alignment.boundaries import place_boundaries
from curation.alignment.encoder import FRAME_RATE
from curation.alignment.graph import UNWRITTEN, Graph, Node
from curation.alignment.head import PAUSE, Evidence, columns_of
from curation.alignment.viterbi import best_path

FRAME = SAMPLE_RATE // FRAME_RATE
"""Samples in a frame."""

_FLOOR = -7.0
_ENTRY_WEIGHT = 2.5
_ENTRY_BONUS = 2.0
_UNWRITTEN_FRAME_COST = 3.0


class Heard(NamedTuple):
    """A node of the path from `start` up to `end`, in samples.

    `misfit` is how much better, in nats a frame, the best phone fits that sound than this one.
    """

    node: Node
    start: int
    end: int
    confidence: float
    misfit: float


def decode(graph: Graph, evidence: Evidence, table: PhoneTable) -> list[Heard]:
    """The best path, tiling the evidence. Empty if the sound is too short for the graph."""
    scores = _scores(evidence)
    path = best_path(graph, scores, _ENTRY_WEIGHT * evidence.boundary + _ENTRY_BONUS)
    path = [step for i, step in enumerate(path) if not (i and step[0].name == path[i - 1][0].name == SILENCE)]
    if not path:
        return []
    nodes, guesses = zip(*path, strict=True)
    column_of = {**columns_of(table), SILENCE: PAUSE, UNWRITTEN: -1}
    names = [node.name for node in nodes]
    columns = [column_of[name] for name in names]
    times, confidence = place_boundaries(names, columns, guesses, scores, evidence.boundary, table)
    edges = np.append(times, len(evidence))
    best = scores.max(axis=1)
    heard = []
    for node, column, start, end, sure in zip(nodes, columns, edges, edges[1:], confidence, strict=False):
        frames = slice(round(start), max(round(end), round(start) + 1))
        misfit = float(np.mean(best[frames] - scores[frames, column]))
        heard.append(Heard(node, round(start * FRAME), round(end * FRAME), round(float(sure), 3), misfit))
    return heard


def _scores(evidence: Evidence) -> NDArray:
    """The phones' scores, softly floored so that no one frame decides, and a last column for unwritten singing."""
    unwritten = evidence.phones[:, PAUSE + 1 :].max(axis=1, keepdims=True) - _UNWRITTEN_FRAME_COST
    return np.logaddexp(np.concatenate([evidence.phones, unwritten], axis=1), np.float32(_FLOOR))
