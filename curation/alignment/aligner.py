"""Aligning lyrics to a recording: the one entry that projects and ``align`` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotations.errors import InputError
from annotations.phones import SILENCE, PhoneTable
from annotations.segment import Part, Phone, Word
from annotations.syllables import syllabify
from annotations.tiers import Span
from annotations.units import samples_to_seconds
from curation.alignment.decoding import Heard, decode, decode_between
from curation.alignment.doubts import doubts_of, fits, sung_lines
from curation.alignment.encoder import FRAME
from curation.alignment.graph import UNWRITTEN, free_graph, strict_graph
from curation.alignment.head import Evidence
from curation.lyrics.lines import Line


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
    heard = _with_missed_lines(decode(free_graph(lines, table), evidence, table), evidence, lines, table)
    if sung_lines(heard):
        doubts = list(doubts_of(heard, lines))
    else:
        # A draft of the written words is still a better start for correcting than nothing.
        why = "other words are sung" if any(map(_is_unwritten, heard)) else "no singing was heard"
        heard = decode(strict_graph(lines, table), evidence, table)
        if not heard:
            raise InputError("the lyrics do not match: they have more phones than fit into the recording")
        doubts = [Span(0, length, why)]
    unwritten = [Span(s.start, s.end, "singing that is not in the lyrics") for s in heard if _is_unwritten(s)]
    return Alignment(_parts(heard, lines, table), unwritten, doubts)


def _with_missed_lines(heard: list[Heard], evidence: Evidence, lines: Sequence[Line], table: PhoneTable) -> list[Heard]:
    """Where lines are missing and unwritten singing lies in their place, put them there if they fit at all."""
    sung = sung_lines(heard)
    found = {steps[0].node.line for steps in sung}
    marks = [
        (-1, 0, 0),
        *((s[0].node.line, s[0].start, s[-1].end) for s in sung),
        (len(lines), len(evidence) * FRAME, 0),
    ]
    for (before, _, start), (after, end, _) in pairwise(marks):
        missed = range(before + 1, after)
        if (
            not missed
            or found.intersection(missed)
            or not any(_is_unwritten(s) for s in heard if start <= s.start < end)
        ):
            continue
        graph = strict_graph(lines[missed.start : missed.stop], table)
        tried = decode_between(graph, evidence, table, start, end)
        if tried and all(map(fits, sung_lines(tried))):
            moved = [
                s._replace(node=s.node._replace(line=s.node.line + missed.start)) if s.node.line >= 0 else s
                for s in tried
            ]
            heard = [*(s for s in heard if s.start < start), *moved, *(s for s in heard if s.start >= end)]
    return heard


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
