"""Fitting the head to one singer and language: from people's corrections, and from its own alignments."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from annotations.formats.dictionary import Reading
from annotations.phones import SILENCE, PhoneTable
from annotations.segment import Part, phones_of
from annotations.tiers import Span, spans_of_phones
from annotations.units import samples_to_seconds, seconds_to_samples
from curation.alignment.decoding import Heard, decode_between, misfit_of
from curation.alignment.encoder import FRAME, Features
from curation.alignment.examples import Example
from curation.alignment.graph import strict_graph
from curation.alignment.head import Evidence, Head, columns_of
from curation.alignment.learning import teach
from curation.lyrics.lines import Line, WrittenWord
from curation.sound.progress import Progress, silent

MOST_MINUTES = 30
"""Learning holds at most this much sound in memory."""

HELD_ASIDE_EVERY = 5

_FEWEST_SECONDS_UNLABELLED = 120
_FAMILIAR = 0.35
_RATE = 8e-4
_TOLERANCES = seconds_to_samples(0.02), seconds_to_samples(0.05)


@dataclass(frozen=True)
class Verdict:
    """The share of held-aside boundaries that are over 20 ms off, before and after learning."""

    kept: bool
    before: float
    after: float

    def __str__(self) -> str:
        return f"{self.before:.0%} → {self.after:.0%} of held-aside boundaries over 20 ms off"


def learn(
    base: Head, rival: Head, lessons: Sequence[Example], held_aside: Sequence[Example], progress: Progress = silent
) -> tuple[Head, Verdict]:
    """A copy of `base` taught with the lessons, and whether it does no worse than `rival` on what was held aside."""
    head = taught(base, lessons, progress)
    before, after = _miss_rates(rival, held_aside), _miss_rates(head, held_aside)
    return head, Verdict(sum(after) <= sum(before), before[0], after[0])


def taught(base: Head, lessons: Sequence[Example], progress: Progress = silent, *, own: Sequence[Example] = ()) -> Head:
    """A copy of `base` taught with people's lessons and, for as much of the time, with its `own` alignments."""
    head, seconds = copy.deepcopy(base), _seconds(lessons)
    mixed = [*lessons, *(replace(example, weight=seconds / _seconds(own)) for example in own)]
    teach(head, mixed, steps=int(np.clip(13 * seconds**0.5, 40, 500)), rate=_RATE, progress=progress)
    return head


def self_taught(base: Head, own: Sequence[Example], progress: Progress = silent) -> Head | None:
    """A copy of `base` taught with its own alignments. None where they are too few, or the sound is familiar to it."""
    seconds = _seconds(own)
    if seconds < _FEWEST_SECONDS_UNLABELLED or _strangeness(base, own[:: 1 + len(own) // 12]) < _FAMILIAR:
        return None
    head = copy.deepcopy(base)
    teach(head, own, steps=int(min(seconds / 5, 200)), rate=_RATE, progress=progress)
    return head


def from_parts(features: Features, parts: Sequence[Part], end: int, table: PhoneTable, *, first: int = 0) -> Example:
    """`features` begin at frame `first` of the song, and the parts last until sample `end`."""
    phones = spans_of_phones([phone for part in parts for phone in phones_of(part)], end)
    return Example(features, [Span(a - first * FRAME, b - first * FRAME, phone.name) for a, b, phone in phones], table)


def phones_within_words(evidence: Evidence, words: Sequence[Span[list[Reading]]], table: PhoneTable) -> list[Span[str]]:
    """Phone times from word times alone. A span with no readings is a pause."""
    phones = []
    for start, end, readings in words:
        if not readings:
            phones.append(Span(start, end, SILENCE))
            continue
        graph = strict_graph([Line(0, (WrittenWord("", tuple(readings)),))], table, pause_outside=False)
        phones += _spans(decode_between(graph, evidence, table, start, end))
    return phones


def _spans(heard: Sequence[Heard]) -> list[Span[str]]:
    return [Span(step.start, step.end, step.node.name) for step in heard]


def _miss_rates(head: Head, examples: Sequence[Example]) -> list[float]:
    """For each tolerance, the share of phones whose start the head puts further than that from the example's."""
    errors: list[float] = []
    for example in examples:
        table, first, last = example.table, example.phones[0].start, example.phones[-1].end
        sung = [span for span in example.phones if span.label in table]
        # A phone after a pause starts a word, which lets the decoder find that pause.
        cuts = [0, *(i for i in range(1, len(sung)) if sung[i].start > sung[i - 1].end), len(sung)]
        words = [WrittenWord("", (tuple(span.label for span in sung[a:b]),)) for a, b in pairwise(cuts)]
        graph = strict_graph([Line(0, tuple(words))], table, pause_inside=False)
        heard = _spans(decode_between(graph, head.listen(example.features, table), table, first, last))
        starts: list[float] = [span.start for span in heard if span.label in table] or [np.inf] * len(sung)
        errors += [abs(start - span.start) for start, span in zip(starts, sung, strict=True)]
    return [float(np.mean(np.array(errors) > tolerance)) for tolerance in _TOLERANCES]


def _seconds(examples: Sequence[Example]) -> float:
    return samples_to_seconds(sum(end - start for example in examples for start, end, _ in example.phones))


def _strangeness(head: Head, examples: Sequence[Example]) -> float:
    """The mean misfit of the phones."""
    misfits = []
    for example in examples:
        scores, column_of = head.listen(example.features, example.table).phones, columns_of(example.table)
        spans = [(round(a / FRAME), round(b / FRAME), name) for a, b, name in example.phones if name in column_of]
        misfits += [misfit_of(scores[a:b], column_of[name]) for a, b, name in spans if a < min(b, len(scores))]
    return float(np.mean(misfits))
