"""Fitting the head to one singer and language: from people's corrections, and from its own alignments."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annotations.formats.dictionary import Reading
from annotations.phones import SILENCE, PhoneTable
from annotations.tiers import Span
from annotations.units import samples_to_seconds, seconds_to_samples
from curation.alignment.decoding import Heard, decode
from curation.alignment.encoder import FRAME, Features
from curation.alignment.examples import Example
from curation.alignment.graph import UNWRITTEN, free_graph, strict_graph
from curation.alignment.head import Evidence, Head
from curation.alignment.learning import teach
from curation.lyrics.lines import Line, WrittenWord
from curation.sound.progress import Progress, silent

MOST_MINUTES = 30
"""Learning holds at most this much sound in memory."""

_RATE = 6e-4
_TOLERANCES = seconds_to_samples(0.02), seconds_to_samples(0.05)


@dataclass(frozen=True)
class Verdict:
    """The share of held-aside boundaries that are over 20 ms off, before and after learning."""

    kept: bool
    before: float
    after: float


def learn(
    base: Head, rival: Head, lessons: Sequence[Example], held_aside: Sequence[Example], progress: Progress = silent
) -> tuple[Head, Verdict]:
    """A copy of `base` taught with the lessons, and whether it does no worse than `rival` on what was held aside."""
    head = taught(base, lessons, progress)
    before, after = _miss_rates(rival, held_aside), _miss_rates(head, held_aside)
    return head, Verdict(sum(after) <= sum(before), before[0], after[0])


def taught(base: Head, lessons: Sequence[Example], progress: Progress = silent, *, effort: float = 1.0) -> Head:
    head = copy.deepcopy(base)
    seconds = samples_to_seconds(sum(end - start for lesson in lessons for start, end, _ in lesson.phones))
    teach(head, lessons, steps=int(effort * np.clip(16 * seconds**0.5, 40, 500)), rate=_RATE, progress=progress)
    return head


def from_own_alignment(head: Head, features: Features, lines: Sequence[Line], table: PhoneTable) -> Example:
    """The head's own labels, less the unwritten singing."""
    heard = decode(free_graph(lines, table), head.listen(features, table), table)
    return Example(features, _spans([step for step in heard if step.node.name != UNWRITTEN]), table)


def phones_within_words(evidence: Evidence, words: Sequence[Span[list[Reading]]], table: PhoneTable) -> list[Span[str]]:
    """Phone times from word times alone. A span with no readings is a pause."""
    phones = []
    for start, end, readings in words:
        first, last = round(start / FRAME), min(round(end / FRAME), len(evidence))
        if first >= last:
            continue
        if not readings:
            phones.append(Span(first * FRAME, last * FRAME, SILENCE))
            continue
        graph = strict_graph([Line(0, (WrittenWord("", tuple(readings)),))], table, pause_outside=False)
        phones += _spans(decode(graph, evidence.crop(first, last), table), first * FRAME)
    return phones


def _spans(heard: Sequence[Heard], offset: int = 0) -> list[Span[str]]:
    return [Span(offset + step.start, offset + step.end, step.node.name) for step in heard]


def _miss_rates(head: Head, examples: Sequence[Example]) -> list[float]:
    """For each tolerance, the share of phones whose start the head puts further than that from the example's."""
    errors: list[float] = []
    for example in examples:
        table, first, last = example.table, example.phones[0].start // FRAME, example.phones[-1].end // FRAME
        sung = [span for span in example.phones if span.label in table]
        # A phone after a pause starts a word, which lets the decoder find that pause.
        cuts = [0, *(i for i in range(1, len(sung)) if sung[i].start > sung[i - 1].end), len(sung)]
        words = [WrittenWord("", (tuple(span.label for span in sung[a:b]),)) for a, b in pairwise(cuts)]
        graph = strict_graph([Line(0, tuple(words))], table, pause_inside=False)
        heard = _spans(decode(graph, head.listen(example.features, table).crop(first, last), table), first * FRAME)
        starts = [span.start for span in heard if span.label in table] or [np.inf] * len(sung)
        errors += [abs(start - span.start) for start, span in zip(starts, sung, strict=True)]
    return [float(np.mean(np.array(errors) > tolerance)) for tolerance in _TOLERANCES]
