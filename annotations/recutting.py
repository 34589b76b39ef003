"""Edits that change where segments meet. The segments that come out cover just what those that went in did."""

from msgspec.structs import replace

from annotations.edits import CLEARANCE
from annotations.errors import EditError
from annotations.phones import SILENCE
from annotations.segment import Part, Phone, PitchFix, Segment, Status, Syllable, start_of
from annotations.tiers import part_tier, word_tier
from annotations.units import seconds_to_samples

SHORTEST_SEGMENT = seconds_to_samples(0.1)
LONGEST_MERGE_SECONDS = 60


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
    return Segment(first.id, first.start, second.end, parts, status, comment, first.pitch_fixes + second.pitch_fixes)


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
        return replace(
            piece, id=segment.id, parts=segment.parts and piece.parts, status=status, comment=segment.comment
        )

    return resized(first, first.start, to), resized(second, to, second.end)


def _joined(before: tuple[Part, ...], after: tuple[Part, ...]) -> tuple[Part, ...]:
    last, first = before[-1], after[0]
    same_pause = isinstance(last, Phone) and isinstance(first, Phone) and last.name == first.name
    return before + after[same_pause:]


def _piece(segment: Segment, start: int, end: int) -> Segment:
    parts = [part for first, last, part in part_tier(segment) if first < end and last > start]
    if parts and isinstance(parts[0], Phone) and start_of(parts[0]) < start:
        parts[0] = replace(parts[0], start=start)
    fixes = [PitchFix(max(fix.start, start), min(fix.end, end), fix.octaves) for fix in segment.pitch_fixes]
    silent = parts and not any(isinstance(part, Syllable) for part in parts)
    status = Status.EXCLUDED if silent else Status.DRAFT if segment.status is Status.APPROVED else segment.status
    return Segment(
        segment.id, start, end, tuple(parts), status, segment.comment, tuple(f for f in fixes if f.start < f.end)
    )
