"""Cutting a labelled song into segments of about 5 to 15 s, in its pauses."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from annotations.phones import SILENCE
from annotations.segment import Part, Phone, Segment, Status, Syllable, start_of
from annotations.tiers import Span, tile
from annotations.units import samples_to_seconds, seconds_to_samples

SHORTEST_SECONDS, LONGEST_SECONDS = 5, 15

_MARGIN = seconds_to_samples(0.6)
_LONG_PAUSE = seconds_to_samples(2.5)
_CUT_WITHOUT_PAUSE_COST = 60.0
_SEARCH_SECONDS = 60


def cut_segments(
    parts: Sequence[Part], length: int, ids: Iterator[str], unwritten: Sequence[Span[str]] = (),
    doubts: Sequence[Span[str]] = (),
) -> tuple[Segment, ...]:  # fmt: skip
    """Segments that tile the parts, which last until sample `length`.

    A long pause is a segment of its own, excluded; if it holds `unwritten` singing it is unlabelled and flagged.
    A segment that one of the `doubts` touches is flagged with its reason.
    """
    origin, pauses = start_of(parts[0]), _between_words(parts, length)
    edges, costs = {origin, length}, {}
    for start, end, inside in pauses:
        sung_here = [span for span in unwritten if span.start < end and span.end > start]
        if sung_here or end - start > _LONG_PAUSE:
            first, last = (sung_here[0].start, sung_here[-1].end) if sung_here else (end, start)
            edges |= {min(start + _MARGIN, max(start, first))} if start > origin else set()
            edges |= {max(end - _MARGIN, min(end, last))} if end < length else set()
        elif start > origin and end < length:
            silences = [span for span in inside if span.label.name == SILENCE]
            longest = max(silences, key=lambda span: span.end - span.start, default=Span(start, start, None))
            quiet = samples_to_seconds(end - start)
            costs[(longest.start + longest.end) // 2] = 0.6 / (quiet + 0.02) - 1 if quiet else _CUT_WITHOUT_PAUSE_COST
    cuts = [origin]
    for start, end in pairwise(sorted(edges)):
        cuts += _best_cuts(start, end, {time: cost for time, cost in costs.items() if start < time < end})
    return tuple(
        segment_of(next(ids), parts_within(parts, start, end), end, [*unwritten, *doubts])
        for start, end in pairwise(cuts)
    )


def parts_within(parts: Sequence[Part], start: int, end: int) -> list[Part]:
    """Both times lie in a pause or between two parts."""
    first, *rest = parts[bisect_right(parts, start, key=start_of) - 1 : bisect_left(parts, end, key=start_of)]
    return [Phone(first.name, start, by_person=first.by_person) if isinstance(first, Phone) else first, *rest]


def _between_words(parts: Sequence[Part], length: int) -> list[Span[list[Span[Phone]]]]:
    """What lies before each word and after the last: its pauses, which may be none."""
    gaps: list[Span[list[Span[Phone]]]] = []
    waiting: list[Span[Phone]] = []
    for start, end, part in tile([start_of(part) for part in parts], length, parts):
        if isinstance(part, Phone):
            waiting.append(Span(start, end, part))
            continue
        if part.word is not None:
            gaps.append(Span(waiting[0].start if waiting else start, start, waiting))
        waiting = []
    return [*gaps, Span(waiting[0].start if waiting else length, length, waiting)]


def _best_cuts(start: int, end: int, costs: dict[int, float]) -> list[int]:
    """The cheapest cuts after `start`, ending with `end`."""
    times = [start, *sorted(costs), end]
    best: list[tuple[float, int]] = [(0.0, 0)]
    for index, time in enumerate(times[1:], start=1):
        earliest = min(index - 1, bisect_left(times, time - seconds_to_samples(_SEARCH_SECONDS)))
        cost, before = min((best[i][0] + _length_cost(time - times[i]), i) for i in range(earliest, index))
        best.append((cost + costs.get(time, 0.0), before))
    cuts, index = [], len(times) - 1
    while index:
        cuts.append(times[index])
        index = best[index][1]
    return cuts[::-1]


def _length_cost(length: int) -> float:
    seconds = samples_to_seconds(length)
    outside = max(SHORTEST_SECONDS - seconds, seconds - LONGEST_SECONDS, 0)
    return ((seconds - 9) / 4) ** 2 + 4 * outside + 2 * outside**2


def segment_of(name: str, inside: Sequence[Part], end: int, doubts: Sequence[Span[str]] = ()) -> Segment:
    """With the status that the machine gives it."""
    start = start_of(inside[0])
    comment = "; ".join(dict.fromkeys(why for first, last, why in doubts if first < end and last > start))
    if any(isinstance(part, Syllable) for part in inside):
        return Segment(name, start, end, tuple(inside), Status.FLAGGED if comment else Status.DRAFT, comment)
    if comment:
        return Segment(name, start, end, (), Status.FLAGGED, comment)
    return Segment(name, start, end, tuple(inside), Status.EXCLUDED, "nothing is sung here")
