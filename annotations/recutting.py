"""Edits that change where segments meet. The segments that come out cover just what those that went in did."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from annotations.edits import CLEARANCE
from annotations.errors import EditError
from annotations.phones import SILENCE
from annotations.segment import Part, Phone, PitchFix, Segment, Status, Syllable, start_of
from annotations.tiers import part_tier, word_tier
from annotations.units import seconds_to_samples

SHORTEST_SEGMENT = seconds_to_samples(0.1)
LONGEST_MERGE_SECONDS = 60
UNUSED = "not to be used"


def split_segment(segment: Segment, at: int, new_id: str) -> tuple[Segment, Segment]:
    """Cut in a pause or between two words. The second piece gets `new_id`."""
    edges = (edge for start, end, _ in part_tier(segment) for edge in (start, end))
    at = next((edge for edge in edges if abs(edge - at) < CLEARANCE), at)
    if not segment.start + SHORTEST_SEGMENT <= at <= segment.end - SHORTEST_SEGMENT:
        raise EditError("a segment must last at least 0.1 s")
    for start, end, word in word_tier(segment):
        if start < at < end:
            raise EditError(f"the cut would fall inside “{word.text}”; put it in a pause or between two words")
    return _piece(segment, segment.start, at), replace(_piece(segment, at, segment.end), id=new_id)


def merge_segments(first: Segment, second: Segment) -> Segment:
    if second.end - first.start > seconds_to_samples(LONGEST_MERGE_SECONDS):
        raise EditError(f"together they would last more than {LONGEST_MERGE_SECONDS} s")
    if (not first.parts and second.syllables) or (not second.parts and first.syllables):
        raise EditError("one of the two has no labels yet; type its words first")
    sung = [segment for segment in (first, second) if segment.syllables or not segment.parts] or [first]
    statuses = {segment.status for segment in sung}
    status = Status.FLAGGED if Status.FLAGGED in statuses else Status.DRAFT
    parts = _joined(first.parts, second.parts) if first.parts and second.parts else ()
    comment = "; ".join(dict.fromkeys(segment.comment for segment in sung if segment.comment))
    status = Status.EXCLUDED if statuses == {Status.EXCLUDED} else status
    fixes = first.pitch_fixes + second.pitch_fixes
    return Segment(first.id, first.start, second.end, parts, status, comment, fixes, first.judged or second.judged)


def edge_range(first: Segment, second: Segment) -> tuple[int, int]:
    """Where the edge between two neighbours may lie: anywhere between the words of each."""
    earliest = max([first.start + SHORTEST_SEGMENT, *(span.end for span in word_tier(first))])
    latest = min([second.end - SHORTEST_SEGMENT, *(span.start for span in word_tier(second))])
    return min(earliest, first.end), max(latest, first.end)


def move_edge(first: Segment, second: Segment, to: int) -> tuple[Segment, Segment]:
    earliest, latest = edge_range(first, second)
    if not earliest <= to <= latest:
        raise EditError("a segment's edge stays in the pause between two words")
    parts = _joined(first.parts or (Phone(SILENCE, first.start),), second.parts or (Phone(SILENCE, second.start),))
    whole = Segment("", first.start, second.end, parts, pitch_fixes=first.pitch_fixes + second.pitch_fixes)

    def resized(segment: Segment, start: int, end: int) -> Segment:
        piece = _piece(whole, start, end)
        status = Status.DRAFT if segment.status is Status.APPROVED else segment.status
        parts = segment.parts and piece.parts
        return replace(segment, start=start, end=end, parts=parts, status=status, pitch_fixes=piece.pitch_fixes)

    return resized(first, first.start, to), resized(second, to, second.end)


def with_unused(segment: Segment, stretches: Iterable[tuple[int, int]], new_ids: Iterator[str]) -> list[Segment]:
    """The segment in pieces, of which those with any word in one of the stretches are excluded."""
    pieces = [segment]
    for start, end in stretches:
        pieces = [piece for whole in pieces for piece in _with_unused(whole, start, end, new_ids)]
    return pieces


def _with_unused(segment: Segment, start: int, end: int, new_ids: Iterator[str]) -> Iterator[Segment]:
    if end <= segment.start or start >= segment.end or (segment.status is Status.EXCLUDED and segment.judged):
        yield segment
        return
    cut = [span for span in word_tier(segment) if span.start < end and span.end > start]
    start, end = (min(start, cut[0].start), max(end, cut[-1].end)) if cut else (start, end)
    rest: list[Segment] = []
    if max(start, segment.start) + SHORTEST_SEGMENT <= end <= segment.end - SHORTEST_SEGMENT:
        segment, *rest = split_segment(segment, end, next(new_ids))
    if segment.start + SHORTEST_SEGMENT <= start <= segment.end - SHORTEST_SEGMENT:
        before, segment = split_segment(segment, start, next(new_ids))
        yield before
    yield from (replace(segment, status=Status.EXCLUDED, comment=UNUSED, judged=True), *rest)


def fixes_within(fixes: Iterable[PitchFix], start: int, end: int) -> tuple[PitchFix, ...]:
    cut = (PitchFix(max(fix.start, start), min(fix.end, end), fix.octaves) for fix in fixes)
    return tuple(fix for fix in cut if fix.start < fix.end)


def _joined(before: tuple[Part, ...], after: tuple[Part, ...]) -> tuple[Part, ...]:
    last, first = before[-1], after[0]
    same_pause = isinstance(last, Phone) and isinstance(first, Phone) and last.name == first.name
    return before + after[same_pause:]


def _piece(segment: Segment, start: int, end: int) -> Segment:
    parts = [part for first, last, part in part_tier(segment) if first < end and last > start]
    if parts and isinstance(parts[0], Phone) and start_of(parts[0]) < start:
        parts[0] = replace(parts[0], start=start)
    silent = parts and not any(isinstance(part, Syllable) for part in parts)
    status = Status.EXCLUDED if silent else Status.DRAFT if segment.status is Status.APPROVED else segment.status
    fixes = fixes_within(segment.pitch_fixes, start, end)
    return replace(segment, start=start, end=end, parts=tuple(parts), status=status, pitch_fixes=fixes)
