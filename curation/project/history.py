"""Segments and their revisions. Nothing is overwritten: an edit, an undo and a redo each append."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

import msgspec

from annotations.errors import ConflictError, EditError, InputError
from annotations.score import segment_to_score
from annotations.segment import Segment, Status, ids_of, segment_id, song_number_of
from annotations.song import Sheet, Song
from annotations.tally import tally_of
from annotations.tiers import text_of
from curation.project.database import Database, insert, to_json
from curation.project.queue import OPEN_SECONDS

MACHINE = "machine"
"""The author of drafts."""

LOCAL_AUTHOR = "you"
"""The person at this machine, where there are no accounts."""

Change = Mapping[str, Segment | None]
"""The new state of each segment, by id: None for one that is merged away. The first is the one to show."""

_decode = msgspec.json.Decoder(Segment).decode


class Rewrite(NamedTuple):
    """A change of a song's lyrics or hints."""

    song: int
    before: Sheet
    after: Sheet


@dataclass(frozen=True)
class Stored:
    segment: Segment
    revision: int


@dataclass(frozen=True)
class Revision(Stored):
    author: str
    time: float
    kind: str


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Stored:
        with self._database.reading() as connection:
            return _get(connection, name)

    def find(self, name: str) -> Stored | None:
        with self._database.reading() as connection:
            return _find(connection, name)

    def at(self, revision: int) -> Segment:
        with self._database.reading() as connection:
            return _decode(connection.execute("SELECT body FROM revisions WHERE id = ?", (revision,)).fetchone()[0])

    def of_song(self, song: int) -> list[Stored]:
        with self._database.reading() as connection:
            return list(map(_stored, connection.execute(f"{_CURRENT} WHERE song = ? ORDER BY start", (song,))))

    def neighbours(self, segment: Segment) -> tuple[Stored | None, Stored | None]:
        """The segments before and after this one."""
        song = song_number_of(segment.id)
        with self._database.reading() as connection:
            before = connection.execute(f"{_CURRENT} WHERE song = ? AND start + length = ?", (song, segment.start))
            after = connection.execute(f"{_CURRENT} WHERE song = ? AND start = ?", (song, segment.end))
            return next(map(_stored, before), None), next(map(_stored, after), None)

    def revisions(self, name: str) -> list[Revision]:
        """Every state that the segment has had, the oldest first."""
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT body, revisions.id, author, time, kind FROM revisions JOIN changes ON changes.id = change"
                " WHERE segment = ? AND body IS NOT NULL ORDER BY revisions.id",
                (name,),
            )
            return [Revision(_decode(body), *rest) for body, *rest in rows]

    def unused_ids(self, song: int) -> Iterator[str]:
        with self._database.reading() as connection:
            span = segment_id(song, 0), segment_id(song, 999_999)
            last = connection.execute(
                "SELECT max(segment) FROM revisions WHERE segment BETWEEN ? AND ?", span
            ).fetchone()
        return ids_of(song, int((last[0] or "0")[-6:]) + 1)

    def answered(self, intent: str) -> Stored | None:
        """If this intent was carried out before, its segment as it stands now."""
        with self._database.reading() as connection:
            return _answered(connection, intent)

    def size_of(self, intent: str) -> int:
        """How many segments an intent changed."""
        with self._database.reading() as connection:
            query = "SELECT count(*) FROM revisions JOIN changes ON changes.id = change WHERE intent = ?"
            return int(connection.execute(query, (intent,)).fetchone()[0])

    def revise(
        self, change: Change, *, based_on: Mapping[str, int], author: str, intent: str | None = None,
        rewrite: Rewrite | None = None,
    ) -> Stored:  # fmt: skip
        """Store the change, unless one of its segments has left its revision in `based_on`. A new one has none.

        Repeating an intent does nothing.
        """
        with self._database.writing() as connection:
            if intent and (answer := _answered(connection, intent)):
                return answer
            for name in change:
                require_revision(_revision(connection, name), based_on.get(name))
            if rewrite and not rewrite_sheet(connection, rewrite):
                raise ConflictError("the song's lyrics or hints were changed elsewhere, so your change was not made")
            return _shown(connection, append(connection, change, author, intent=intent, rewrite=rewrite))

    def redraft(self, segment: Segment, *, based_on: int) -> bool:
        """Store the machine's better draft. It is dropped if the segment has changed, or someone has it open."""
        with self._database.writing() as connection:
            viewers = "SELECT 1 FROM viewers WHERE segment = ? AND time > ?"
            is_open = connection.execute(viewers, (segment.id, time.time() - OPEN_SECONDS)).fetchone()
            if is_open or _revision(connection, segment.id) != based_on:
                return False
            append(connection, {segment.id: segment}, MACHINE)
            return True

    def revert(self, kind: Literal["undo", "redo"], *, author: str, intent: str | None = None) -> Stored:
        """Take back the author's last change, or last undo, unless another person has changed its segments since."""
        with self._database.writing() as connection:
            if intent and (answer := _answered(connection, intent)):
                return answer
            last = connection.execute(_LAST[kind], {"author": author}).fetchone()[0]
            if last is None:
                raise EditError(f"there is nothing to {kind}")
            rows = connection.execute("SELECT segment, id FROM revisions WHERE change = ? ORDER BY id", (last,))
            earlier = {name: _before(connection, name, revision, author) for name, revision in rows.fetchall()}
            (row,) = connection.execute("UPDATE changes SET reverted = 1 WHERE id = ? RETURNING sheets", (last,))
            if rewrite := msgspec.json.decode(row["sheets"] or "null", type=Rewrite | None):
                # Lyrics that have been changed again since stay as they are.
                rewrite = Rewrite(rewrite.song, rewrite.after, rewrite.before)
                rewrite_sheet(connection, rewrite)
            return _shown(connection, append(connection, earlier, author, intent=intent, kind=kind, rewrite=rewrite))


def require_revision(current: int | None, expected: int | None) -> None:
    if current != expected:
        raise ConflictError("this segment was changed elsewhere, so your change was not made")


def rewrite_sheet(connection: sqlite3.Connection, rewrite: Rewrite) -> bool:
    """Whether the song still had the earlier sheet, and so was changed."""
    row = connection.execute("SELECT body FROM songs WHERE number = ?", (rewrite.song,)).fetchone()
    song = msgspec.json.decode(row["body"], type=Song)
    if song.sheet == rewrite.before:
        body = to_json(msgspec.structs.replace(song, sheet=rewrite.after))
        connection.execute("UPDATE songs SET body = ? WHERE number = ?", (body, rewrite.song))
    return song.sheet == rewrite.before


def append(
    connection: sqlite3.Connection, change: Change, author: str, *, intent: str | None = None, kind: str = "edit",
    rewrite: Rewrite | None = None,
) -> int:  # fmt: skip
    """Record one change inside the caller's transaction, and return its number."""
    sheets = rewrite and to_json(rewrite)
    number = insert(connection, "changes", intent=intent, author=author, time=time.time(), kind=kind, sheets=sheets)
    for name, segment in change.items():
        revision = insert(connection, "revisions", change=number, segment=name, body=segment and to_json(segment))
        connection.execute("DELETE FROM segments WHERE id = ?", (name,))
        if segment is not None:
            insert(connection, "segments", revision=revision, author=author, **_summary(segment))
    return number


_CURRENT = "SELECT body, revision FROM segments JOIN revisions ON revisions.id = revision"
_LAST = {
    "undo": "SELECT max(id) FROM changes WHERE author = :author AND kind IN ('edit', 'redo') AND NOT reverted",
    "redo": "SELECT max(id) FROM changes WHERE author = :author AND kind = 'undo' AND NOT reverted"
    " AND id > (SELECT max(id) FROM changes WHERE author = :author AND kind = 'edit')",
}


def _summary(segment: Segment) -> dict[str, object]:
    sureness = [1.0 if phone.by_person else phone.confidence for phone in segment.phones]
    sureness += [1.0 if note.by_person else note.confidence for note in segment.notes]
    approver, reviewer, *_ = *(segment.approvers if segment.status is Status.APPROVED else ()), "", ""
    return {
        "id": segment.id,
        "song": song_number_of(segment.id),
        "start": segment.start,
        "length": segment.end - segment.start,
        "status": segment.status,
        "text": text_of(segment),
        "phones": " ".join(sorted({p.name for p in segment.phones})),
        "confidence": fmean(sureness or [0]),
        "untouched": segment.untouched,
        "approver": approver,
        "reviewer": reviewer,
        "tally": to_json(tally_of(segment_to_score(segment, 0))),
    }


def _stored(row: sqlite3.Row) -> Stored:
    return Stored(_decode(row["body"]), row["revision"])


def _find(connection: sqlite3.Connection, name: str) -> Stored | None:
    return next(map(_stored, connection.execute(f"{_CURRENT} WHERE segments.id = ?", (name,))), None)


def _get(connection: sqlite3.Connection, name: str) -> Stored:
    if (stored := _find(connection, name)) is None:
        raise InputError(f"the project has no segment {name}")
    return stored


def _revision(connection: sqlite3.Connection, name: str) -> int | None:
    row = connection.execute("SELECT revision FROM segments WHERE id = ?", (name,)).fetchone()
    return row["revision"] if row else None


def _shown(connection: sqlite3.Connection, change: int) -> Stored:
    first = "SELECT segment FROM revisions WHERE change = ? AND body IS NOT NULL ORDER BY id"
    return _get(connection, connection.execute(first, (change,)).fetchone()["segment"])


def _answered(connection: sqlite3.Connection, intent: str) -> Stored | None:
    row = connection.execute("SELECT id FROM changes WHERE intent = ?", (intent,)).fetchone()
    return _shown(connection, row["id"]) if row else None


def _before(connection: sqlite3.Connection, name: str, revision: int, author: str) -> Segment | None:
    other = connection.execute(
        "SELECT author FROM revisions JOIN changes ON changes.id = change"
        " WHERE segment = ? AND revisions.id > ? AND author NOT IN (?, ?)",
        (name, revision, author, MACHINE),
    ).fetchone()
    if other:
        raise ConflictError(f"{other['author']} has changed segment {name} since, so it was left as it is")
    earlier = "SELECT body FROM revisions WHERE segment = ? AND id < ? ORDER BY id DESC LIMIT 1"
    row = connection.execute(earlier, (name, revision)).fetchone()
    return _decode(row["body"]) if row and row["body"] else None
