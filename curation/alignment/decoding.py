"""From the head's evidence and a graph of the lyrics to timed phones."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.phones import SILENCE, PhoneTable, articulation
from curation.alignment.boundaries import place_boundaries
from curation.alignment.encoder import FRAME
from curation.alignment.graph import UNWRITTEN, Graph, Node
from curation.alignment.head import PAUSE, Evidence, columns_of
from curation.alignment.viterbi import Favour, best_path

_ENTRY_WEIGHT = 1.5
_ENTRY_BONUS = 2.0
_UNWRITTEN_FRAME_COST = 0.25
# The share of its whole class that a phone is given, and a cost for each of its frames.
_VOWELS, _CONSONANTS = (1.0, 0.5), (0.02, 0.0)


class Heard(NamedTuple):
    """A node of the path from `start` up to `end`, in samples."""

    node: Node
    start: int
    end: int
    confidence: float
    misfit: float


def decode(graph: Graph, evidence: Evidence, table: PhoneTable, favours: Sequence[Favour] = ()) -> list[Heard]:
    """The best path, tiling the evidence. Empty if the sound is too short for the graph."""
    if not len(evidence):
        return []
    scores = _scores(evidence)
    path = best_path(graph, _forgiving(scores, table), _ENTRY_WEIGHT * evidence.boundary + _ENTRY_BONUS, favours)
    path = [step for i, step in enumerate(path) if not (i and step[0].name == path[i - 1][0].name == SILENCE)]
    if not path:
        return []
    nodes, guesses = zip(*path, strict=True)
    column_of = {**columns_of(table), SILENCE: PAUSE, UNWRITTEN: -1}
    names = [node.name for node in nodes]
    columns = [column_of[name] for name in names]
    times, confidence = place_boundaries(names, columns, guesses, scores, evidence.transitions, table)
    edges = np.append(times, len(evidence))
    heard = []
    for node, column, start, end, sure in zip(nodes, columns, edges, edges[1:], confidence, strict=False):
        misfit = misfit_of(scores[round(start) : max(round(end), round(start) + 1)], column)
        heard.append(Heard(node, round(start * FRAME), round(end * FRAME), round(float(sure), 3), misfit))
    return heard


def decode_between(
    graph: Graph, evidence: Evidence, table: PhoneTable, start: int, end: int, *, origin: int = 0,
    favours: Sequence[Favour] = (),
) -> list[Heard]:  # fmt: skip
    """The path through the song's samples from `start` up to `end`. The evidence begins at its frame `origin`."""
    first = round(start / FRAME)
    favours = [favour._replace(start=favour.start - first, end=favour.end - first) for favour in favours]
    heard = decode(graph, evidence.crop(first - origin, round(end / FRAME) - origin), table, favours)
    edges = [start, *(first * FRAME + step.start for step in heard[1:]), end]
    return [step._replace(start=a, end=b) for step, (a, b) in zip(heard, pairwise(edges), strict=False)]


def misfit_of(scores: NDArray, column: int) -> float:
    """How much better, in nats a frame, the best phone fits these frames than the one in `column`."""
    return float(np.mean(scores.max(axis=1) - scores[:, column]))


def _forgiving(scores: NDArray, table: PhoneTable) -> NDArray:
    """For the search, a phone shares in the score of its whole class.

    Singers bend vowels, and over a long note a small preference for another vowel would outweigh every consonant.
    """
    is_vowel = np.array([articulation(name, table).is_vowel for name in table])
    scores = scores.copy()
    for members, (share, cost) in ((is_vowel, _VOWELS), (~is_vowel, _CONSONANTS)):
        columns = PAUSE + 1 + np.flatnonzero(members)
        own = np.exp(scores[:, columns])
        scores[:, columns] = np.log(own + share * own.sum(axis=1, keepdims=True)) - cost
    return scores


def _scores(evidence: Evidence) -> NDArray:
    """The phones' scores, and a last column for unwritten singing."""
    unwritten = evidence.phones[:, PAUSE + 1 :].max(axis=1, keepdims=True) - _UNWRITTEN_FRAME_COST
    return np.hstack([evidence.phones, unwritten])
