"""Re-aligning part of a segment, around whatever a person has fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from annotations.errors import EditError
from annotations.phones import BREATH, PAUSES, SILENCE, PhoneTable
from annotations.regrouping import Sung, put_together, take_apart
from annotations.segment import Phone, Segment, Word
from curation.alignment.decoding import Heard, decode_between
from curation.alignment.graph import Graph, chain_graph, strict_graph
from curation.alignment.head import Evidence
from curation.lyrics.lines import Line, WrittenWord


@dataclass(frozen=True)
class Hearing:
    """The evidence for a stretch of a song that begins at frame `first`."""

    evidence: Evidence
    first: int
    table: PhoneTable

    def decode(self, graph: Graph, start: int, end: int) -> list[Heard]:
        return decode_between(graph, self.evidence, self.table, start, end, origin=self.first)


def realign_phones(segment: Segment, first: int, last: int, hearing: Hearing) -> Segment:
    """Place the boundaries between the phones from `first` up to `last` afresh. Pinned ones stay."""
    phones, words = take_apart(segment.parts)
    starts = [*(phone.start for phone, _ in phones), segment.end]
    anchors = [first, *(index for index in range(first + 1, last) if phones[index].phone.pinned), last]
    for begin, end in pairwise(anchors):
        names = [SILENCE if phone.name == BREATH else phone.name for phone, _ in phones[begin:end]]
        # The head knows only one kind of pause, so the boundary between a breath and a silence stays too.
        runs = [begin, *(begin + i for i in range(1, len(names)) if names[i] == names[i - 1] == SILENCE), end]
        for a, b in pairwise(runs):
            heard = hearing.decode(chain_graph(names[a - begin : b - begin], hearing.table), starts[a], starts[b])
            for index, step in enumerate(heard[1:], start=a + 1):
                phone, word = phones[index]
                phones[index] = Sung(replace(phone, start=step.start, confidence=step.confidence), word)
    return put_together(segment, phones, words, hearing.table)


def replace_words(segment: Segment, first: int, last: int, new: Sequence[WrittenWord], hearing: Hearing) -> Segment:
    """Align `new` in place of the words from `first` up to `last` and the silence beside them.

    With every word replaced, or none there, the whole segment is aligned.
    """
    phones, words = take_apart(segment.parts)
    own = [index for index, (phone, word) in enumerate(phones) if first <= word < last and phone.name not in PAUSES]
    begin, end = (0, len(phones)) if last - first == len(words) else (own[0], own[-1] + 1)
    if begin and phones[begin - 1].phone.name == SILENCE and not phones[begin].phone.pinned:
        begin -= 1
    if end < len(phones) and phones[end].phone.name == SILENCE and not phones[end].phone.pinned:
        end += 1
    starts = [*(phone.start for phone, _ in phones), segment.end]
    start = starts[begin] if phones else segment.start
    heard = hearing.decode(strict_graph([Line(0, tuple(new))], hearing.table), start, starts[end])
    if not heard:
        raise EditError("these words have more phones than fit into that stretch")
    aligned = [Sung(Phone(step.node.name, step.start, step.confidence), len(words) + step.node.word) for step in heard]
    if phones:
        aligned[0] = aligned[0]._replace(phone=replace(aligned[0].phone, pinned=phones[begin].phone.pinned))
    lines = [word.line for word in words[first:last]] or [None]
    words += [Word(word.text, lines[min(index, len(lines) - 1)]) for index, word in enumerate(new)]
    replaced = put_together(segment, phones[:begin] + aligned + phones[end:], words, hearing.table)
    if begin == 0 and end == len(phones):
        return replaced
    # The new phones may call for other edges with their neighbours.
    return realign_phones(replaced, max(0, begin - 1), min(len(replaced.phones), begin + len(aligned) + 1), hearing)
