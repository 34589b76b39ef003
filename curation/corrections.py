"""Carrying out what a person asks of a segment, as one change that can be undone."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from annotations.checks import checked
from annotations.edits import Edit, SetStatus, apply
from annotations.errors import EditError
from annotations.recutting import merge_segments, move_edge, split_segment
from annotations.segment import Segment, Status, song_number_of
from annotations.song import Pin, Sheet
from annotations.units import SAMPLE_RATE
from curation.project.folder import Project
from curation.project.history import Stored, require_revision
from curation.requests import Listening

if TYPE_CHECKING:
    from collections.abc import Callable

    from curation.drafting import Drafter


class SplitSegment(Struct, frozen=True, tag="split_segment"):
    at: int


class MergeWithNext(Struct, frozen=True, tag="merge_with_next"):
    pass


class MoveEdge(Struct, frozen=True, tag="move_edge"):
    """Trim or extend the segment's start, or its end. Its neighbour gives or takes the difference."""

    to: int
    end: bool


class Restore(Struct, frozen=True, tag="restore"):
    revision: int


class PinLine(Struct, frozen=True, tag="pin_line"):
    """Say that the line with this key starts here, and have the drafts around it aligned again."""

    line: int
    at: int


class LeaveOut(Struct, frozen=True, tag="leave_out"):
    """Mark a stretch, such as a duet partner's, as not to be used."""

    start: int
    end: int


class Undo(Struct, frozen=True, tag="undo"):
    """Of the author's last change, whichever segment it was in."""


class Redo(Struct, frozen=True, tag="redo"):
    pass


class Intent(Struct, frozen=True):
    """`id` makes a retry harmless. `revision` is the one of `segment` that the person was looking at."""

    id: Annotated[str, Meta(min_length=1, max_length=64)]
    segment: str
    revision: int
    action: Edit | Listening | SplitSegment | MergeWithNext | MoveEdge | Restore | PinLine | LeaveOut | Undo | Redo


def carry_out(project: Project, intent: Intent, author: str, drafter: "Callable[[], Drafter]") -> Stored:
    """The segment to show afterwards. `drafter` is called only for actions that need the aligner."""
    history, action = project.history, intent.action
    if isinstance(action, Undo | Redo):
        return history.revert("undo" if isinstance(action, Undo) else "redo", author=author, intent=intent.id)
    stored = history.find(intent.segment)
    if answer := history.answered(intent.id):
        return answer
    require_revision(stored.revision if stored else None, intent.revision)
    assert stored is not None
    segment, record = stored.segment, project.songs.get(song_number_of(intent.segment))
    if isinstance(action, PinLine | LeaveOut):
        from curation.revising import revise  # torch takes seconds to load.

        revise(drafter(), record, _hinted(record.song.sheet, segment, action), author, intent=intent.id)
        at = action.at if isinstance(action, PinLine) else action.start
        return next(each for each in history.of_song(record.song.number) if each.segment.end > at)
    table = project.phone_table(record)
    read = [stored]
    gone: list[str] = []
    match action:
        case SplitSegment(at):
            changed = list(split_segment(segment, at, next(history.unused_ids(record.song.number))))
        case MergeWithNext():
            read.append(_neighbour(project, segment, after=True))
            changed, gone = [merge_segments(segment, read[1].segment)], [read[1].segment.id]
        case MoveEdge(to, end):
            read.append(_neighbour(project, segment, after=end))
            other = read[1].segment
            changed = list(move_edge(segment, other, to) if end else move_edge(other, segment, to)[::-1])
        case Restore(revision):
            changed = [_restored(project, segment, revision)]
        case _ if isinstance(action, Listening):
            from curation.relistening import relisten  # torch takes seconds to load.

            others, changed = relisten(drafter(), record, segment, action)
            read += others
        case SetStatus(Status.APPROVED):
            earlier = segment.approvers if segment.status is Status.APPROVED else ()
            changed = [replace(apply(action, segment, table), approvers=tuple(dict.fromkeys([*earlier, author])))]
        case _:
            changed = [apply(action, segment, table)]
    change = {new.id: checked(new, table) for new in changed} | dict.fromkeys(gone)
    based_on = {old.segment.id: old.revision for old in read}
    return history.revise(change, based_on=based_on, author=author, intent=intent.id)


def _hinted(sheet: Sheet, segment: Segment, action: PinLine | LeaveOut) -> Sheet:
    match action:
        case PinLine(line, at) if segment.start <= at < segment.end and line in sheet.line_keys:
            others = (pin for pin in sheet.pins if abs(pin.at - at) > SAMPLE_RATE)
            return replace(sheet, pins=(*others, Pin(line, at)))
        case LeaveOut(start, end) if segment.start <= start < end <= segment.end:
            return replace(sheet, unused=(*sheet.unused, (start, end)))
    raise EditError("a hint is about a line of the lyrics and a time inside this segment")


def _neighbour(project: Project, segment: Segment, *, after: bool) -> Stored:
    neighbour = project.history.neighbours(segment)[after]
    if neighbour is None:
        raise EditError(
            f"the song {'ends' if after else 'starts'} here; to leave a part out, split it off and exclude it"
        )
    return neighbour


def _restored(project: Project, segment: Segment, revision: int) -> Segment:
    for old in project.history.revisions(segment.id):
        if old.revision == revision:
            if (old.segment.start, old.segment.end) != (segment.start, segment.end):
                raise EditError("the segment was cut differently then; undo the split, merge or trim first")
            return old.segment
    raise EditError(f"the segment has no revision {revision}")
