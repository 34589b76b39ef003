"""Aligning lyrics to a recording: the one entry that projects and ``align`` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotations.errors import InputError
from annotations.phones import SILENCE, PhoneTable
from annotations.segment import Part, Phone, Word
from annotations.song import Pin
from annotations.syllables import syllabify
from annotations.tiers import Span
from annotations.units import samples_to_seconds
from curation.alignment.decoding import Heard, decode, decode_between
from curation.alignment.doubts import fits, misfits, sung_lines, unheard
from curation.alignment.encoder import FRAME
from curation.alignment.graph import UNWRITTEN, Node, free_graph, strict_graph
from curation.alignment.head import Evidence
from curation.alignment.viterbi import Favour
from curation.lyrics.lines import Line

_LRC_GAIN, _PIN_GAIN = 0.5, 30.0
_HINT_FRAMES = range(30, 90)
"""After a hint's time, when its line is taken to be under way."""


@dataclass(frozen=True)
class Alignment:
    """`parts` tile what was aligned, with silence standing in for the `unwritten` singing.

    `doubts` say where and why the lyrics do not match the sound.
    """

    parts: list[Part]
    unwritten: list[Span[str]]
    doubts: list[Span[str]]


def align(
    evidence: Evidence, lines: Sequence[Line], table: PhoneTable, length: int, pins: Sequence[Pin] = ()
) -> Alignment:
    """A whole recording of `length` samples."""
    evidence = evidence.crop(0, length // FRAME)
    heard = _free_path(evidence, lines, table, Span(0, len(evidence) * FRAME, range(len(lines))), pins)
    if sung_lines(heard):
        return _alignment(heard, lines, table, [*misfits(heard, lines), *unheard(heard, lines)])
    # A draft of the written words is still a better start for correcting than nothing.
    why = "other words are sung" if any(map(_is_unwritten, heard)) else "no singing was heard"
    heard = decode(strict_graph(lines, table), evidence, table)
    if not heard:
        raise InputError("the lyrics do not match: they have more phones than fit into the recording")
    return _alignment(heard, lines, table, [Span(0, length, why)])


def align_stretch(
    evidence: Evidence, lines: Sequence[Line], table: PhoneTable, stretch: Span[range], pins: Sequence[Pin] = ()
) -> Alignment:
    """Part of a song, labelled with the lines that are written between its neighbours. Any other may be found too."""
    heard = _free_path(evidence, lines, table, stretch, pins)
    if not heard:
        return Alignment([Phone(SILENCE, stretch.start)], [], [])
    return _alignment(heard, lines, table, list(misfits(heard, lines)))


def _free_path(
    evidence: Evidence, lines: Sequence[Line], table: PhoneTable, stretch: Span[range], pins: Sequence[Pin]
) -> list[Heard]:
    """Where lines are missing and unwritten singing lies in their place, they are put there if they fit at all."""
    graph, favours = free_graph(lines, table), _favours(lines, pins)
    heard = _without_false_repeats(decode_between(graph, evidence, table, *stretch[:2], favours=favours), pins)
    sung = [Span(steps[0].start, steps[-1].end, steps[0].node.line) for steps in sung_lines(heard)]
    found = {line for _, _, line in sung}
    marks = [Span(0, stretch.start, stretch.label.start - 1), *sung, Span(stretch.end, 0, stretch.label.stop)]
    for (_, start, before), (end, _, after) in pairwise(marks):
        missed = range(before + 1, after)
        if missed and found.isdisjoint(missed) and any(_is_unwritten(s) for s in heard if start <= s.start < end):
            tried = decode_between(strict_graph(lines[before + 1 : after], table), evidence, table, start, end)
            if sung_lines(tried) and all(map(fits, sung_lines(tried))):
                moved = [
                    _in_line(step, step.node.line + missed.start) if step.node.line >= 0 else step for step in tried
                ]
                heard = [*(s for s in heard if s.start < start), *moved, *(s for s in heard if s.start >= end)]
    return heard


def _without_false_repeats(heard: list[Heard], pins: Sequence[Pin]) -> list[Heard]:
    """Singing that was taken for a line which is heard well elsewhere, and does not sound like it, is unwritten."""
    sung = sung_lines(heard)
    well_heard = {steps[0].node.line for steps in sung if fits(steps)}
    for steps in (steps for steps in sung if steps[0].node.line in well_heard and not fits(steps)):
        start, end = steps[0].start, steps[-1].end
        if not any(start <= pin.at + _HINT_FRAMES.stop * FRAME and pin.at < end for pin in pins):
            unwritten = Heard(Node(UNWRITTEN), start, end, 0.0, 0.0)
            heard = [*(step for step in heard if step.start < start), unwritten, *(s for s in heard if s.start >= end)]
    return heard


def _in_line(step: Heard, line: int) -> Heard:
    return step._replace(node=step.node._replace(line=line))


def _favours(lines: Sequence[Line], pins: Sequence[Pin]) -> list[Favour]:
    """An LRC file may be of another cut of the song, so its times only tip the balance. A pin outweighs the sound."""
    index_of = {line.key: index for index, line in enumerate(lines)}
    hints = [(time, index, _LRC_GAIN) for index, line in enumerate(lines) for time in line.times]
    hints += [(pin.at, index_of[pin.line], _PIN_GAIN) for pin in pins if pin.line in index_of]
    return [
        Favour(at // FRAME + _HINT_FRAMES.start, at // FRAME + _HINT_FRAMES.stop, line, gain)
        for at, line, gain in hints
    ]


def _alignment(heard: Sequence[Heard], lines: Sequence[Line], table: PhoneTable, doubts: list[Span[str]]) -> Alignment:
    unwritten = [Span(s.start, s.end, "singing that is not in the lyrics") for s in heard if _is_unwritten(s)]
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
        word = Word(lines[node.line].words[node.word].text, lines[node.line].key) if node.opens else None
        parts += syllabify(word, phones, table)
    return parts
