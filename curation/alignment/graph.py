"""The graph of every way in which the lyrics may be sung.

Each line is a chain of words, each word a fan of readings, with optional pauses between. A line leads to the next for
free, or through the hub to any line at a cost: that is how lines are skipped and repeated::

    start ─ line 1 ─ line 2 ─ line 3 ─ end
       ╲      ╲╱       ╲╱       ╲╱     ╱
        ──────────── hub ─────────────
                     ╲╱
             unwritten singing

Costs are in nats, on the scale of one frame's log-probability.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.formats.dictionary import Reading
from annotations.phones import SILENCE, PhoneTable, articulation
from curation.alignment.head import PAUSE, columns_of
from curation.lyrics.lines import Line

UNWRITTEN = "?"
"""The name of singing that is not in the lyrics. Its column comes after the phones'."""

_READING_COST = 10.0
_PAUSE_COST = 4.0
_PAUSE_IN_WORD_COST = 40.0
_JUMP_COST = 25.0
_UNWRITTEN_COST = 20.0
_CONSONANT_FRAME_COST = 0.25
_HURRY_COST = 8.0
_VOWEL_FRAMES, _CONSONANT_FRAMES = 10, 4
_SHORTEST_PAUSE, _SHORTEST_PAUSE_IN_WORD, _SHORTEST_UNWRITTEN = 4, 12, 40

Exits = list[tuple[int, float]]
"""States from which the next node may be entered, each with the cost."""


class Node(NamedTuple):
    """One phone or pause. `line` and `word` are indices, -1 between words; `opens` marks a word's first phone."""

    name: str
    line: int = -1
    word: int = -1
    opens: bool = False


@dataclass(frozen=True)
class Graph:
    """A node is a run of states, one for each of its first few frames. Edges are sorted by their source.

    `line` is, for each state, the line that is being sung or is about to be, or -1.
    """

    nodes: list[Node]
    entered_node: NDArray
    column: NDArray
    line: NDArray
    first_edge: NDArray
    edge_target: NDArray
    edge_cost: NDArray
    final_cost: NDArray
    hub: int


class _Builder:
    def __init__(self, table: PhoneTable, *, pause_inside: bool = True) -> None:
        self.table, self.pause_inside = table, pause_inside
        self.column_of = {**columns_of(table), SILENCE: PAUSE, UNWRITTEN: len(table) + 1}
        self.nodes: list[Node] = []
        self.entered_node, self.column, self.line = [-1], [PAUSE], [-1]  # State 0 is where every path starts.
        self.edges: list[tuple[int, int, float]] = []

    def add(self, node: Node, exits: Exits, *, frames: int, cost: float = 0.0) -> int:
        """The last state of a new node, entered from `exits`. It has two or more, so that staying is not entering."""
        first = len(self.column)
        last = first + frames - 1
        self.entered_node += [len(self.nodes)] + [-1] * (frames - 1)
        self.column += [self.column_of[node.name]] * frames
        self.line += [-1] * frames
        self.nodes.append(node)
        self.edges += [(state, first, exit_cost + cost) for state, exit_cost in exits]
        self.edges += [(state, state + 1, 0.0) for state in range(first, last)]
        held = node.name not in self.table or articulation(node.name, self.table).is_vowel
        self.edges.append((last, last, 0.0 if held else _CONSONANT_FRAME_COST))
        return last

    def add_phone(self, node: Node, exits: Exits) -> int:
        """A phone can be hurried through in two frames, at a cost that falls as it nears its usual length."""
        usual = _VOWEL_FRAMES if articulation(node.name, self.table).is_vowel else _CONSONANT_FRAMES
        last = self.add(node, exits, frames=usual)
        self.edges += [(last - usual + n - 1, last, _HURRY_COST * math.log(usual / n)) for n in range(2, usual)]
        return last

    def with_pause(self, exits: Exits, cost: float = _PAUSE_COST) -> Exits:
        return [*exits, (self.add(Node(SILENCE), exits, frames=_SHORTEST_PAUSE, cost=cost), 0.0)]

    def add_line(self, index: int, line: Line, exits: Exits) -> Exits:
        for number, word in enumerate(line.words):
            entries = self.with_pause(exits) if number else exits
            exits = []
            for rank, reading in enumerate(word.readings):
                ranked = [(state, cost + _READING_COST * rank**0.5) for state, cost in entries]
                exits += self.add_reading(index, number, reading, ranked)
        return exits

    def add_reading(self, line: int, word: int, reading: Reading, exits: Exits) -> Exits:
        for position, name in enumerate(reading):
            exits = [(self.add_phone(Node(name, line, word, position == 0), exits), 0.0)]
            if self.pause_inside and articulation(name, self.table).is_vowel:
                # A singer may breathe in the middle of a vowel and take it up again.
                pause = self.add(
                    Node(SILENCE, line, word), exits, frames=_SHORTEST_PAUSE_IN_WORD, cost=_PAUSE_IN_WORD_COST
                )
                exits.append((self.add(Node(name, line, word), [(pause, 0.0)], frames=_SHORTEST_PAUSE_IN_WORD), 0.0))
                if position < len(reading) - 1:
                    exits.append((pause, 0.0))
        return exits

    def finish(self, finals: Exits, hub: int) -> Graph:
        edges = np.array(self.edges)
        edges = edges[np.argsort(edges[:, 0], kind="stable")]
        first_edge = np.searchsorted(edges[:, 0], np.arange(len(self.column) + 1))
        final_cost = np.full(len(self.column), np.inf)
        for state, cost in finals:
            final_cost[state] = min(cost, final_cost[state])
        states = np.array(self.entered_node), np.array(self.column), np.array(self.line)
        return Graph(self.nodes, *states, first_edge, edges[:, 1].astype(np.int64), edges[:, 2].copy(), final_cost, hub)


def chain_graph(names: Sequence[str], table: PhoneTable) -> Graph:
    """Just these phones and pauses."""
    builder = _Builder(table)
    state = 0
    for name in names:
        state = builder.add(Node(name), [(state, 0.0)], frames=2)
    return builder.finish([(state, 0.0)], hub=-1)


def strict_graph(
    lines: Sequence[Line], table: PhoneTable, *, pause_inside: bool = True, pause_outside: bool = True
) -> Graph:
    """Every line once, in the written order. Pauses may be ruled out inside words, and outside lines."""
    builder = _Builder(table, pause_inside=pause_inside)
    exits = [(0, 0.0)]
    for index, line in enumerate(lines):
        if not line.optional:
            exits = builder.add_line(index, line, builder.with_pause(exits, 0.0) if pause_outside else exits)
    return builder.finish(builder.with_pause(exits, 0.0) if pause_outside else exits, hub=-1)


def free_graph(lines: Sequence[Line], table: PhoneTable) -> Graph:
    """Lines may be skipped or repeated, with unwritten singing between them."""
    builder = _Builder(table)
    exits = [(0, 0.0)]
    hub = builder.add(Node(SILENCE), exits, frames=2, cost=_JUMP_COST)
    unwritten = builder.add(Node(UNWRITTEN), [(hub, 0.0)], frames=_SHORTEST_UNWRITTEN, cost=_UNWRITTEN_COST)
    builder.edges.append((unwritten, hub - 1, 0.0))
    for index, line in enumerate(lines):
        first, entries = len(builder.line), [(s, cost + _JUMP_COST * line.optional) for s, cost in [*exits, (hub, 0.0)]]
        ends = builder.add_line(index, line, builder.with_pause(entries, 0.0))
        builder.line[first:] = [index] * (len(builder.line) - first)
        builder.edges += [(state, hub - 1, cost + _JUMP_COST) for state, cost in ends]
        exits = exits + ends if line.optional else ends
    return builder.finish([*builder.with_pause(exits, 0.0), (hub, 0.0), (unwritten, 0.0)], hub)
