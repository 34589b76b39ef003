"""Aligning lyrics to a recording: the one entry that projects and ``align`` share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from annotations.errors import InputError
from annotations.phones import SILENCE, PhoneTable
from annotations.segment import Part, Phone, Word
from annotations.syllables import syllabify
from annotations.tiers import Span
from annotations.units import samples_to_seconds
from curation.alignment.decoding import Heard, decode
from curation.alignment.encoder import FRAME
from curation.alignment.graph import UNWRITTEN, free_graph, strict_graph
from curation.alignment.head import Evidence
from curation.lyrics.lines import Line

_WORST_MISFIT = 3.0
_LONGEST_MISFIT = 8.0
"""Nats times seconds: a pause or a phone that goes on this long over other sound has swallowed words."""


@dataclass(frozen=True)
class Alignment:
    """`parts` tile the recording from 0, with silence standing in for the `unwritten` singing.

    `doubts` say where and why the lyrics do not match the sound.
    """

    parts: list[Part]
    unwritten: list[Span[str]]
    doubts: list[Span[str]]


def align(evidence: Evidence, lines: Sequence[Line], table: PhoneTable, length: int) -> Alignment:
    """`length` is the recording's, in samples."""
    evidence = evidence.crop(0, length // FRAME)
    heard = decode(free_graph(lines, table), evidence, table)
    doubts = list(_doubts(heard, lines))
    if not any(step.node.opens for step in heard):
        # A draft of the written words is still a better start for correcting than nothing.
        heard = decode(strict_graph(lines, table), evidence, table)
        if not heard:
            raise InputError("the lyrics do not match: they have more phones than fit into the recording")
        doubts = [Span(0, heard[-1].end, "none of the lines was heard")]
    unwritten = [
        Span(step.start, step.end, "singing that is not in the lyrics") for step in heard if _is_unwritten(step)
    ]
    return Alignment(_parts(heard, lines, table), unwritten, doubts)


def mismatch_line(name: str, alignment: Alignment) -> str | None:
    """What to tell the user if the lyrics do not match."""
    found = [
        f"{why} (at {samples_to_seconds(at):.1f} s)" for at, _, why in sorted(alignment.unwritten + alignment.doubts)
    ]
    more = f"; and {len(found) - 4} more" if len(found) > 4 else ""
    return f"{name}: the lyrics do not match: {'; '.join(found[:4])}{more}" if found else None


def _is_unwritten(step: Heard) -> bool:
    return step.node.name == UNWRITTEN


def _sung_words(heard: Sequence[Heard]) -> list[list[Heard]]:
    """The steps of each word, with the pauses after it. The first group is what comes before any word."""
    words: list[list[Heard]] = [[]]
    for step in heard:
        if step.node.opens:
            words.append([])
        words[-1].append(step)
    return words


def _parts(heard: Sequence[Heard], lines: Sequence[Line], table: PhoneTable) -> list[Part]:
    parts: list[Part] = []
    for steps in filter(None, _sung_words(heard)):
        phones: list[Phone] = []
        for step in steps:
            name = SILENCE if _is_unwritten(step) else step.node.name
            if not (name == SILENCE and phones and phones[-1].name == SILENCE):
                phones.append(Phone(name, step.start, step.confidence))
        node = steps[0].node
        word = Word(lines[node.line].words[node.word].text, lines[node.line].number) if node.opens else None
        parts += syllabify(word, phones, table)
    return parts


def _doubts(heard: Sequence[Heard], lines: Sequence[Line]) -> Iterator[Span[str]]:
    sung: list[list[Heard]] = []
    for step in heard:
        if step.node.opens and step.node.word == 0:
            sung.append([])
        if step.node.line >= 0:
            sung[-1].append(step)
    for steps in sung:
        if np.mean([step.misfit for step in steps]) > _WORST_MISFIT:
            yield Span(
                steps[0].start, steps[-1].end, f"line {lines[steps[0].node.line].number + 1} fits the sound badly"
            )
    for step in heard:
        too_long = step.misfit * samples_to_seconds(step.end - step.start) > _LONGEST_MISFIT
        if too_long and step.misfit > _WORST_MISFIT:
            yield Span(step.start, step.end, "more is sung here than is written")
    ends = {steps[0].node.line: steps[-1].end for steps in sung}
    for was_sung, group in groupby(range(len(lines)), key=ends.__contains__):
        missing = list(group)
        if ends and not was_sung:
            numbers = [lines[index].number + 1 for index in missing]
            which = f"line {numbers[0]} was" if len(numbers) == 1 else f"lines {numbers[0]} to {numbers[-1]} were"
            where = ends[missing[0] - 1] - 1 if missing[0] else sung[0][0].start
            yield Span(where, where + 1, f"{which} not heard")
