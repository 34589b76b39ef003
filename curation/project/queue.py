"""Who has which segment open, and handing each annotator one that nobody else has."""

import sqlite3
import time

from curation.project.database import Database
from curation.project.overview import Filter, matching

OPEN_SECONDS = 30


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep_open(self, name: str, author: str) -> None:
        """An editor says this every few seconds. It keeps the machine off the segment too."""
        with self._database.reading() as connection:
            query = "SELECT 1 FROM viewers WHERE author = ? AND segment = ? AND time > ?"
            fresh = connection.execute(query, (author, name, time.time() - OPEN_SECONDS / 2)).fetchone()
        if not fresh:
            with self._database.writing() as connection:
                _open(connection, name, author)

    def others(self, author: str) -> dict[str, str]:
        """Who else has a segment open, by its id."""
        with self._database.reading() as connection:
            return _others(connection, author)

    def hand_out(self, wanted: Filter, author: str, *, after: str = "") -> str | None:
        """The next segment that needs work and that nobody else has open, going round to the start.

        It becomes theirs.
        """
        with self._database.reading() as connection:
            rows = matching(connection, "id, status IN ('draft', 'flagged') OR :reviewer != ''", wanted).fetchall()
        place = next((index for index, (name, _) in enumerate(rows) if name == after), -1)
        candidates = [name for name, unfinished in rows[place + 1 :] + rows[: max(0, place)] if unfinished]
        with self._database.writing() as connection:
            taken = _others(connection, author)
            if name := next((name for name in candidates if name not in taken), None):
                _open(connection, name, author)
            return name


def _open(connection: sqlite3.Connection, name: str, author: str) -> None:
    connection.execute("INSERT OR REPLACE INTO viewers VALUES (?, ?, ?)", (author, name, time.time()))


def _others(connection: sqlite3.Connection, author: str) -> dict[str, str]:
    query = "SELECT segment, group_concat(author, ', ') FROM viewers WHERE author != ? AND time > ? GROUP BY segment"
    return dict(map(tuple, connection.execute(query, (author, time.time() - OPEN_SECONDS))))
