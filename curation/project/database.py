"""The project's SQLite database: its schema, its format version and its transactions."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from annotations.errors import InputError
from curation.sound.files import replacing

FORMAT_VERSION = 1

_SCHEMA = f"""
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = WAL;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('id', hex(randomblob(16)));
CREATE TABLE languages (digest TEXT PRIMARY KEY, name TEXT NOT NULL, phones TEXT NOT NULL, dictionary TEXT NOT NULL);
CREATE TABLE pronunciations (
    language TEXT NOT NULL REFERENCES languages,
    word TEXT NOT NULL,
    phones TEXT NOT NULL,
    PRIMARY KEY (language, word)
);
CREATE TABLE songs (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    body TEXT NOT NULL, -- The song without its segments.
    language TEXT NOT NULL REFERENCES languages,
    digest TEXT NOT NULL,
    audio TEXT NOT NULL,
    lacks TEXT NOT NULL,
    split TEXT,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE defects (
    song INTEGER NOT NULL REFERENCES songs,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX defects_by_song ON defects (song, start);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    intent TEXT UNIQUE,
    author TEXT NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('edit', 'undo', 'redo', 'import')),
    reverted INTEGER NOT NULL DEFAULT 0,
    sheets TEXT -- Where it changed a song's lyrics or hints: the song, and its sheet before and after.
);
CREATE INDEX changes_by_author ON changes (author, kind, id);
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL REFERENCES changes,
    segment TEXT NOT NULL,
    body TEXT -- NULL where the change merged the segment away.
);
CREATE INDEX revisions_by_segment ON revisions (segment, id);
CREATE INDEX revisions_by_change ON revisions (change);
-- Each segment's newest revision, with what lists of segments show.
CREATE TABLE segments (
    id TEXT PRIMARY KEY,
    song INTEGER NOT NULL REFERENCES songs,
    revision INTEGER NOT NULL REFERENCES revisions,
    start INTEGER NOT NULL,
    length INTEGER NOT NULL,
    status TEXT NOT NULL,
    text TEXT NOT NULL,
    phones TEXT NOT NULL,
    confidence REAL NOT NULL,
    untouched INTEGER NOT NULL,
    author TEXT NOT NULL,
    approver TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    tally TEXT NOT NULL
);
CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, password TEXT NOT NULL);
CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    time REAL NOT NULL
);
CREATE TABLE stimuli (token TEXT PRIMARY KEY, system TEXT NOT NULL, segment TEXT NOT NULL, test INTEGER NOT NULL);
CREATE TABLE ratings (
    listener TEXT NOT NULL,
    token TEXT NOT NULL REFERENCES stimuli,
    score INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (listener, token)
);
CREATE TABLE viewers (author TEXT PRIMARY KEY, segment TEXT NOT NULL, time REAL NOT NULL);
CREATE INDEX segments_by_song ON segments (song, start);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    options TEXT NOT NULL,
    state TEXT NOT NULL,
    share REAL NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    stopping INTEGER NOT NULL DEFAULT 0,
    time REAL NOT NULL
);
"""


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def insert(connection: sqlite3.Connection, table: str, **row: object) -> int:
    """The new row's id."""
    names, marks = ", ".join(row), ", ".join("?" * len(row))
    return connection.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", list(row.values())).lastrowid or 0


class Database:
    """Each transaction has a connection to itself, so threads and processes share nothing but the file.

    Connections are kept for the next, because closing the last one makes SQLite copy its log back and sync twice.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        # Threads wait here in turn. In SQLite they would poll, for up to 100 ms at a time.
        self._writer = threading.Lock()
        weakref.finalize(self, _close, self._idle)
        with self.reading() as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise InputError(f"{path}: has format {version}, from a newer LAPS-Diff Studio; upgrade to open it")
        if version < 1:
            raise InputError(f"{path}: is not a project's database")

    @staticmethod
    def create(path: Path) -> None:
        with replacing(path) as temporary, closing(sqlite3.connect(temporary)) as connection:
            connection.executescript(_SCHEMA)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._writer, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._connection()
            with ExitStack() as on_failure:
                on_failure.callback(connection.close)
                connection.execute(begin)
                yield connection
                connection.execute("COMMIT")
                on_failure.pop_all()
            self._idle.append(connection)
        except sqlite3.OperationalError as error:  # A full disk, or a lock that is never let go.
            raise OSError(None, str(error), str(self.path)) from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: {error}") from error

    def _connection(self) -> sqlite3.Connection:
        with suppress(IndexError):
            return self._idle.pop()
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        return connection


def _close(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()
