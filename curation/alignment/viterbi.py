"""The best path through a graph, in time and memory that grow only with the length of the sound.

Tokens are passed along the edges. A token remembers only the nodes that it entered, as a chain of records, and records
that no live token leads back to are swept away when their table is full.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from curation.alignment.graph import Graph, Node

_MOST_ACTIVE = 3000
"""States kept from one frame to the next. A few lines have fewer than this, so their search is exact."""


class Favour(NamedTuple):
    """From frame `start` up to `end`, a path gains `gain` a frame for being in `line`."""

    start: int
    end: int
    line: int
    gain: float


def best_path(
    graph: Graph, scores: NDArray, entry_scores: NDArray, favours: Sequence[Favour] = ()
) -> list[tuple[Node, int]]:
    """Each node that is passed, with its first frame. Empty if the sound is too short for any path.

    `scores` is (frames, columns). `entry_scores` is added for entering a node at each frame.
    """
    favoured, gains = np.zeros(len(scores), np.int64), np.zeros(len(scores))
    for start, end, line, gain in favours:
        favoured[max(0, start) : max(0, end)], gains[max(0, start) : max(0, end)] = line, gain
    records = _search(
        graph.entered_node, graph.column, graph.first_edge, graph.edge_target, graph.edge_cost, graph.final_cost,
        graph.hub, np.ascontiguousarray(scores, np.float32), np.ascontiguousarray(entry_scores, np.float32),
        graph.line, favoured, gains,
    )  # fmt: skip
    return [(graph.nodes[node], frame) for node, frame, _ in records.tolist()]


@njit(cache=True, nogil=True)
def _search(
    entered_node: NDArray, column: NDArray, first_edge: NDArray, edge_target: NDArray, edge_cost: NDArray,
    final_cost: NDArray, hub: int, scores: NDArray, entry_scores: NDArray, line: NDArray, favoured: NDArray,
    gains: NDArray,
) -> NDArray:  # fmt: skip
    states = len(column)
    active, score, record = np.zeros(states, np.int64), np.zeros(states), np.full(states, -1)
    reached, best, history = np.zeros(states, np.int64), np.full(states, -np.inf), np.zeros(states, np.int64)
    records = np.zeros((4 * states + 100_000, 3), np.int64)  # Node, first frame, the record before.
    live, used = 1, 0
    for frame in range(len(scores)):
        count = 0
        for token in range(live):
            state = active[token]
            for edge in range(first_edge[state], first_edge[state + 1]):
                target, value = edge_target[edge], score[token] - edge_cost[edge]
                if best[target] == -np.inf:
                    reached[count] = target
                    count += 1
                if value > best[target]:
                    best[target], history[target] = value, record[token]
        for token in range(count):
            state = reached[token]
            score[token] = best[state] + scores[frame, column[state]]
            if entered_node[state] >= 0:
                score[token] += entry_scores[frame]
            if line[state] == favoured[frame]:
                score[token] += gains[frame]
            best[state] = -np.inf
        floor = _floor(score[:count])
        live = 0
        for token in range(count):
            state = reached[token]
            # The hub is never pruned, so a path that has lost its way can always find the next line.
            if score[token] >= floor or state == hub or state == hub - 1:
                active[live], score[live], record[live] = state, score[token], history[state]
                if entered_node[state] >= 0:
                    records[used, 0], records[used, 1], records[used, 2] = entered_node[state], frame, history[state]
                    record[live] = used
                    used += 1
                live += 1
        if used + states > len(records):
            used = _sweep(records, used, record[:live])
            if 2 * (used + states) > len(records):
                records = np.concatenate((records, records))
    winner, top = -1, -np.inf
    for token in range(live):
        if score[token] - final_cost[active[token]] > top:
            winner, top = token, score[token] - final_cost[active[token]]
    return records[: _sweep(records, used, record[winner : winner + 1]) if winner >= 0 else 0]


@njit(cache=True)
def _floor(score: NDArray) -> float:
    """A score that about `_MOST_ACTIVE` tokens reach, read from a histogram of their distance to the best."""
    if len(score) <= _MOST_ACTIVE:
        return -np.inf
    top, width = score.max(), 4.0
    counts = np.zeros(1024, np.int64)
    for value in score:
        counts[min(int((top - value) / width), len(counts) - 1)] += 1
    kept = 0
    for index in range(len(counts) - 1):
        kept += counts[index]
        if kept >= _MOST_ACTIVE:
            break
    return top - width * (index + 1)


@njit(cache=True)
def _sweep(records: NDArray, used: int, roots: NDArray) -> int:
    """Move the records that `roots` lead back to to the front, in order, and count them. `roots` is updated."""
    moved_to = np.full(used + 1, -1)  # The last slot stays -1, so "no record" maps to itself.
    for root in roots:
        while root >= 0 and moved_to[root] < 0:
            moved_to[root] = 0
            root = records[root, 2]
    kept = 0
    for index in range(used):
        if moved_to[index] >= 0:
            moved_to[index] = kept
            records[kept, 0], records[kept, 1] = records[index, 0], records[index, 1]
            records[kept, 2] = moved_to[records[index, 2]]
            kept += 1
    for index in range(len(roots)):
        roots[index] = moved_to[roots[index]]
    return kept
