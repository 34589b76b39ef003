"""Lists and totals of a project's segments, read without loading their labels."""

import sqlite3
import zlib
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from annotations.segment import Status
from annotations.song import MOST_SONGS
from annotations.tally import Tally
from annotations.units import samples_to_seconds
from curation.project.database import Database

Order = Literal["song", "doubt", "recent"]


class Filter(Struct, frozen=True):
    """What is left empty lets every segment through. `reviewer` keeps what that person could still review."""

    order: Order = "song"
    status: Status | None = None
    untouched: bool = False
    song: Annotated[int, Meta(ge=0, le=MOST_SONGS)] | None = None
    author: str = ""
    phone: str = ""
    word: str = ""
    reviewer: str = ""


@dataclass(frozen=True)
class Listed:
    """`author` made the last change, and `defects` are those of its sound."""

    id: str
    song: int
    song_name: str
    revision: int
    start: int
    length: int
    status: str
    text: str
    phones: str
    confidence: float
    author: str
    reviewer: str
    defects: str


_ORDERS = {"song": "song, start", "doubt": "confidence, id", "recent": "revision DESC"}
# A stretch with no singing in it is not work.
_SUNG = "FROM segments JOIN songs ON number = song WHERE NOT removed AND (text != '' OR status != 'excluded')"


_LISTED = (
    "id, song, name, revision, start, length, status, text, phones, confidence, author, reviewer,"
    " (SELECT coalesce(group_concat(DISTINCT why), '') FROM defects WHERE defects.song = segments.song"
    " AND defects.start < segments.start + length AND end > segments.start)"
)


def matching(
    connection: sqlite3.Connection, columns: str, wanted: Filter, limit: int = -1, offset: int = 0
) -> sqlite3.Cursor:
    return connection.execute(
        f"SELECT {columns} {_SUNG} AND (:status IS NULL OR status = :status) AND (:song IS NULL OR song = :song)"
        " AND (NOT :untouched OR untouched) AND :author IN ('', author, approver)"
        " AND (:reviewer = '' OR (reviewer = '' AND approver != :reviewer))"
        " AND (:phone = '' OR instr(' ' || phones || ' ', ' ' || :phone || ' '))"
        " AND (:word = '' OR instr(' ' || text || ' ', ' ' || :word || ' '))"
        f" ORDER BY {_ORDERS[wanted.order]} LIMIT :limit OFFSET :offset",
        msgspec.structs.asdict(wanted) | {"limit": limit, "offset": offset},
    )


class Overview:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self, wanted: Filter | None = None, *, limit: int = -1, offset: int = 0) -> list[Listed]:
        with self._database.reading() as connection:
            return [Listed(*row) for row in matching(connection, _LISTED, wanted or Filter(), limit, offset)]

    def ids(self, wanted: Filter) -> list[str]:
        with self._database.reading() as connection:
            return [name for (name,) in matching(connection, "id", wanted)]

    def by_annotator(self) -> list[tuple[str, int, float, int, int]]:
        """Each name, its approved segments and minutes, how many of those were reviewed, and its own reviews."""
        with self._database.reading() as connection:
            rows = connection.execute(
                f"SELECT approver, reviewer, count(*), sum(length) {_SUNG} GROUP BY 1, 2"
            ).fetchall()
        return [
            (
                name,
                sum(count for approver, _, count, _ in rows if approver == name),
                samples_to_seconds(sum(length for approver, _, _, length in rows if approver == name)) / 60,
                sum(count for approver, reviewer, count, _ in rows if approver == name and reviewer),
                sum(count for _, reviewer, count, _ in rows if reviewer == name),
            )
            for name in sorted({name for row in rows for name in row[:2] if name})
        ]

    def tallies(self, status: Status) -> dict[str, Tally]:
        """Of the sung segments with a status, by id."""
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT id, tally {_SUNG} AND status = ? AND text != ''", (status,))
            return {name: msgspec.json.decode(tally, type=Tally) for name, tally in rows}

    def strip(self, song: int) -> list[tuple[str, int, int, str]]:
        """The id, start, end and status of every segment of a song."""
        with self._database.reading() as connection:
            query = "SELECT id, start, start + length, status FROM segments WHERE song = ? ORDER BY start"
            return [tuple(row) for row in connection.execute(query, (song,))]

    def defects(self, song: int, start: int, end: int) -> list[str]:
        with self._database.reading() as connection:
            query = "SELECT DISTINCT why FROM defects WHERE song = ? AND start < ? AND end > ? ORDER BY why"
            return [row["why"] for row in connection.execute(query, (song, end, start))]

    def totals(self) -> dict[Status, tuple[int, float]]:
        """For each status, the number of segments and their minutes."""
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT status, count(*), sum(length) {_SUNG} GROUP BY status")
            found = {status: (count, samples_to_seconds(length) / 60) for status, count, length in rows}
        return {status: found.get(status, (0, 0.0)) for status in Status}

    def counts_by_song(self) -> dict[int, dict[str, int]]:
        """For each song, how many segments have each status."""
        counts: dict[int, dict[str, int]] = {}
        with self._database.reading() as connection:
            for song, status, count in connection.execute(f"SELECT song, status, count(*) {_SUNG} GROUP BY 1, 2"):
                counts.setdefault(song, {})[status] = count
        return counts

    def latest(self) -> str:
        """A stamp that changes whenever a list of segments or the state of the aligner would."""
        with self._database.reading() as connection:
            stamps = connection.execute(
                "SELECT (SELECT max(id) FROM revisions),"
                " (SELECT group_concat(removed || coalesce(split, '')) FROM songs),"
                " (SELECT id || state FROM jobs WHERE kind = 'learn' ORDER BY id DESC)"
            )
            return f"{zlib.crc32(repr(tuple(stamps.fetchone())).encode()):x}"

    def authors(self) -> list[str]:
        with self._database.reading() as connection:
            return [
                row[0]
                for row in connection.execute(
                    "SELECT author FROM segments UNION SELECT approver FROM segments WHERE approver != ''"
                )
            ]
