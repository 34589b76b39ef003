"""Reading from a path where and why the lyrics do not match the sound."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from annotations.tiers import Span
from annotations.units import samples_to_seconds
from curation.alignment.decoding import Heard
from curation.lyrics.lines import Line

_WORST_MISFIT = 3.0
_LONGEST_MISFIT = 8.0
"""Nats times seconds. A pause or a phone that goes on so long over other sound has swallowed words."""


def sung_lines(heard: Sequence[Heard]) -> list[list[Heard]]:
    """The phones of each line, each time that it is sung."""
    sung: list[list[Heard]] = []
    for step in heard:
        if step.node.opens and step.node.word == 0:
            sung.append([])
        if step.node.line >= 0:
            sung[-1].append(step)
    return sung


def fits(line: Sequence[Heard]) -> bool:
    return fmean(step.misfit for step in line) <= _WORST_MISFIT


def misfits(heard: Sequence[Heard], lines: Sequence[Line]) -> Iterator[Span[str]]:
    for steps in sung_lines(heard):
        if not fits(steps):
            number = lines[steps[0].node.line].number + 1
            yield Span(steps[0].start, steps[-1].end, f"line {number} does not sound like what is sung")
    for step in heard:
        if step.misfit > _WORST_MISFIT and step.misfit * samples_to_seconds(step.end - step.start) > _LONGEST_MISFIT:
            yield Span(step.start, step.end, "more is sung here than is written")


def unheard(heard: Sequence[Heard], lines: Sequence[Line]) -> Iterator[Span[str]]:
    """A line that is written twice need be heard only once."""
    sung, expected = sung_lines(heard), [line for line in lines if not line.optional]
    ends, last_end = {lines[steps[0].node.line].text: steps[-1].end for steps in sung}, None
    for was_sung, group in groupby(expected, key=lambda line: line.text in ends):
        missing = list(group)
        if was_sung:
            last_end = ends[missing[-1].text]
        else:
            first, last = missing[0].number + 1, missing[-1].number + 1
            which = f"line {first} was" if first == last else f"lines {first} to {last} were"
            # The doubt goes to the singing beside which the lines should have come.
            where = last_end - 1 if last_end else sung[0][0].start
            yield Span(where, where + 1, f"{which} not heard")
