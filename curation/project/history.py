"""Segments and their revisions. Nothing is overwritten: an edit, an undo and a redo each append."""

import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec

from annotations.errors import ConflictError, EditError, InputError
from annotations.segment import Segment, Status
from annotations.tiers import text_of
from curation.project.database import Database

MACHINE = "machine"
"""The author of drafts."""

_decode = msgspec.json.Decoder(Segment).decode


@dataclass(frozen=True)
class Stored:
    segment: Segment
    revision: int
    song: int


@dataclass(frozen=True)
class Listed:
    """A segment as a list shows it, without its labels."""

    id: str
    song: int
    song_name: str
    length: int
    status: Status
    text: str


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, segment_id: str) -> Stored:
        with self._database.reading() as connection:
            return _get(connection, segment_id)

    def of_song(self, song: int) -> list[Stored]:
        with self._database.reading() as connection:
            rows = connection.execute(f"{_CURRENT} WHERE song = ? ORDER BY start", (song,)).fetchall()
        return [_stored(row) for row in rows]

    def listing(self) -> list[Listed]:
        """Every segment with singing in it, in song order."""
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT id, song, name, segments.length, status, text FROM segments JOIN songs ON number = song"
                " WHERE NOT removed AND (text != '' OR status != 'excluded') ORDER BY song, start"
            ).fetchall()
        return [Listed(row[0], row[1], row[2], row[3], Status(row[4]), row[5]) for row in rows]

    def answered(self, intent: str) -> Stored | None:
        """If this intent was carried out before, its segment as it stands now."""
        with self._database.reading() as connection:
            return _answered(connection, intent)

    def revise(self, segment: Segment, *, based_on: int, author: str, intent: str | None = None) -> Stored:
        """Store `segment`, unless it has changed since revision `based_on`. Repeating an intent does nothing."""
        with self._database.writing() as connection:
            if intent and (answer := _answered(connection, intent)):
                return answer
            current = _get(connection, segment.id)
            require_current(current, based_on)
            append(connection, current.song, [segment], author, intent=intent)
            return _get(connection, segment.id)

    def revert(self, kind: Literal["undo", "redo"], *, author: str, intent: str | None = None) -> Stored:
        """Take back the author's last change, or last undo, unless someone else has changed its segments since."""
        with self._database.writing() as connection:
            if intent and (answer := _answered(connection, intent)):
                return answer
            change = connection.execute(_LAST[kind], {"author": author}).fetchone()[0]
            if change is None:
                raise EditError(f"there is nothing to {kind}")
            rows = connection.execute("SELECT id, segment FROM revisions WHERE change = ?", (change,)).fetchall()
            earlier = [_before(connection, row["segment"], row["id"], author) for row in rows]
            connection.execute("UPDATE changes SET reverted = 1 WHERE id = ?", (change,))
            append(connection, _get(connection, earlier[0].id).song, earlier, author, intent=intent, kind=kind)
            return _get(connection, earlier[0].id)


def require_current(stored: Stored, revision: int) -> None:
    if stored.revision != revision:
        raise ConflictError("this segment was changed elsewhere, so your change was not made; it is shown as it is now")


def append(
    connection: sqlite3.Connection, song: int, segments: Sequence[Segment], author: str, *, intent: str | None = None,
    kind: str = "edit",
) -> None:  # fmt: skip
    """Record one change, with a revision of each segment, inside the caller's transaction."""
    change = connection.execute(
        "INSERT INTO changes (intent, author, time, kind) VALUES (?, ?, ?, ?)", (intent, author, time.time(), kind)
    ).lastrowid
    for segment in segments:
        revision = connection.execute(
            "INSERT INTO revisions (change, segment, body) VALUES (?, ?, ?)",
            (change, segment.id, msgspec.json.encode(segment).decode()),
        ).lastrowid
        connection.execute(
            "INSERT INTO segments (id, song, revision, start, length, status, text) VALUES (?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET (revision, start, length, status, text) ="
            " (excluded.revision, excluded.start, excluded.length, excluded.status, excluded.text)",
            (segment.id, song, revision, segment.start, segment.end - segment.start, segment.status, text_of(segment)),
        )


_CURRENT = "SELECT body, revision, song FROM segments JOIN revisions ON revisions.id = revision"
_LAST = {
    "undo": "SELECT max(id) FROM changes WHERE author = :author AND kind != 'undo' AND NOT reverted",
    "redo": "SELECT max(id) FROM changes WHERE author = :author AND kind = 'undo' AND NOT reverted"
    " AND id > (SELECT max(id) FROM changes WHERE author = :author AND kind = 'edit')",
}


def _stored(row: sqlite3.Row) -> Stored:
    return Stored(_decode(row["body"]), row["revision"], row["song"])


def _get(connection: sqlite3.Connection, segment_id: str) -> Stored:
    row = connection.execute(f"{_CURRENT} WHERE segments.id = ?", (segment_id,)).fetchone()
    if row is None:
        raise InputError(f"the project has no segment {segment_id}")
    return _stored(row)


def _answered(connection: sqlite3.Connection, intent: str) -> Stored | None:
    row = connection.execute(
        "SELECT segment FROM revisions JOIN changes ON changes.id = change WHERE intent = ?", (intent,)
    ).fetchone()
    return _get(connection, row["segment"]) if row else None


def _before(connection: sqlite3.Connection, segment_id: str, revision: int, author: str) -> Segment:
    other = connection.execute(
        "SELECT author FROM revisions JOIN changes ON changes.id = change"
        " WHERE segment = ? AND revisions.id > ? AND author != ?",
        (segment_id, revision, author),
    ).fetchone()
    if other:
        raise ConflictError(f"{other['author']} has changed segment {segment_id} since, so it was left as it is")
    row = connection.execute(
        "SELECT body FROM revisions WHERE segment = ? AND id < ? ORDER BY id DESC LIMIT 1", (segment_id, revision)
    ).fetchone()
    if row is None:
        raise EditError("a segment's first draft cannot be undone")
    return _decode(row["body"])
