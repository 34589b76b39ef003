"""The songs of a project."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from annotations.errors import ConflictError, InputError
from annotations.segment import segment_id
from annotations.song import MOST_SONGS, Song
from annotations.tiers import Span
from curation.lyrics.language import Language
from curation.project.database import Database, insert, to_json
from curation.project.history import MACHINE, Rewrite, append, rewrite_sheet
from curation.project.languages import store_language


class Audio(Struct, frozen=True):
    """`digest` is the SHA-256 of the source file, in which the song starts at sample `lead`.

    `vocal` names its vocal.
    """

    digest: str
    suffix: str
    vocal: str
    lead: int = 0

    @property
    def a_cappella(self) -> bool:
        return self.vocal == vocal_name(self.digest, self.lead, "")


def vocal_name(digest: str, lead: int, origin: str) -> str:
    """`origin` is empty where the source is the voice alone, and else says how the voice was got from it."""
    return "-".join(str(part) for part in (digest, lead, origin) if part)


class Lacks(Struct, frozen=True, omit_defaults=True):
    """What an import left for ``annotate``: the `notes`, or the phones of `words` whose times are known."""

    notes: bool = False
    words: tuple[tuple[int, int, str], ...] = ()


@dataclass(frozen=True)
class Record:
    """A song without its segments, and how the project keeps it."""

    song: Song
    audio: Audio
    language: str
    split: str | None
    lacks: Lacks
    annotated: bool


@dataclass(frozen=True)
class Arrival:
    """A song to be stored. It keeps its number if that is not 0 and is free."""

    song: Song
    language: Language
    audio: Audio
    split: str | None = None
    lacks: Lacks = Lacks()  # noqa: RUF009


_SELECT = "SELECT *, EXISTS (SELECT 1 FROM segments WHERE song = number) AS annotated FROM songs"


class Songs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, removed: bool = False) -> list[Record]:
        with self._database.reading() as connection:
            return list(map(_record, connection.execute(f"{_SELECT} WHERE removed = ? ORDER BY number", (removed,))))

    def get(self, number: int) -> Record:
        with self._database.reading() as connection:
            return _get(connection, number)

    def names(self) -> list[tuple[int, str]]:
        with self._database.reading() as connection:
            return list(map(tuple, connection.execute("SELECT number, name FROM songs WHERE NOT removed")))

    def named(self, name: str, *, removed: bool = False) -> Record:
        for record in reversed(self.all(removed=removed)):
            if record.song.name.casefold() == name.casefold():
                return record
        raise InputError(f"{self._database.path.parent}: has no {'removed ' * removed}song named “{name}”")

    def add(self, arrivals: Sequence[Arrival], author: str = MACHINE) -> list[Record]:
        """Store all of the songs or none, each under a name that no other has."""
        with self._database.writing() as connection:
            taken = _names(connection)
            numbers = {row[0] for row in connection.execute("SELECT number FROM songs")}
            wanted = {arrival.song.number for arrival in arrivals}
            free = (number for number in range(1, MOST_SONGS + 1) if number not in numbers and number not in wanted)
            records = []
            for arrival in arrivals:
                number = arrival.song.number if arrival.song.number not in {0, *numbers} else next(free, 0)
                if not number:
                    raise InputError(f"a project holds at most {MOST_SONGS} songs")
                numbers.add(number)
                song = replace(arrival.song, number=number, name=_free_name(arrival.song.name, taken))
                insert(
                    connection, "songs", number=number, name=song.name, body=to_json(replace(song, segments=())),
                    language=store_language(connection, arrival.language), digest=arrival.audio.digest,
                    audio=to_json(arrival.audio), lacks=to_json(arrival.lacks), split=arrival.split,
                )  # fmt: skip
                segments = [replace(each, id=segment_id(number, int(each.id[4:]))) for each in song.segments]
                if segments:
                    append(connection, {segment.id: segment for segment in segments}, author, kind="import")
                records.append(_get(connection, number))
            return records

    def remove(self, number: int) -> None:
        """Take a song out of every list and export. Its audio and its history stay."""
        self._set(number, removed=True)

    def restore(self, number: int) -> Record:
        with self._database.writing() as connection:
            _describe(connection, number, name=_free_name(_get(connection, number).song.name, _names(connection)))
            connection.execute("UPDATE songs SET removed = 0 WHERE number = ?", (number,))
            return _get(connection, number)

    def store_draft(self, song: Song) -> None:
        """Store the machine's first segments.

        They are dropped if the song has got others, or other lyrics, meanwhile.
        """
        with self._database.writing() as connection:
            record = _get(connection, song.number)
            if not record.annotated and record.song.sheet == song.sheet:
                _describe(connection, song.number, tuning=song.tuning, tonic=song.tonic)
                connection.execute("UPDATE songs SET lacks = '{}' WHERE number = ?", (song.number,))
                append(connection, {segment.id: segment for segment in song.segments}, MACHINE)

    def describe(self, number: int, **facts: Any) -> None:
        """Change fields of the song, such as its singer or tonic."""
        with self._database.writing() as connection:
            _describe(connection, number, **facts)

    def rewrite(self, rewrite: Rewrite) -> None:
        """Change the lyrics or hints where no segment changes with them."""
        with self._database.writing() as connection:
            if not rewrite_sheet(connection, rewrite):
                raise ConflictError("the song's lyrics or hints were changed elsewhere, so your change was not made")

    def set_audio(self, number: int, audio: Audio) -> None:
        self._set(number, audio=to_json(audio))

    def set_lacks(self, number: int, lacks: Lacks) -> None:
        self._set(number, lacks=to_json(lacks))

    def set_splits(self, splits: dict[int, str]) -> None:
        with self._database.writing() as connection:
            connection.executemany("UPDATE songs SET split = ? WHERE number = ?", [(s, n) for n, s in splits.items()])

    def set_defects(self, number: int, defects: Iterable[Span[str]]) -> None:
        rows = [(number, *defect) for defect in defects]
        with self._database.writing() as connection:
            connection.execute("DELETE FROM defects WHERE song = ?", (number,))
            connection.executemany("INSERT INTO defects VALUES (?, ?, ?, ?)", rows)

    def _set(self, number: int, **column: object) -> None:
        ((name, value),) = column.items()
        with self._database.writing() as connection:
            connection.execute(f"UPDATE songs SET {name} = ? WHERE number = ?", (value, number))


def _get(connection: sqlite3.Connection, number: int) -> Record:
    row = connection.execute(f"{_SELECT} WHERE number = ?", (number,)).fetchone()
    if row is None:
        raise InputError(f"the project has no song {number}")
    return _record(row)


def _describe(connection: sqlite3.Connection, number: int, **facts: Any) -> None:
    song = replace(_get(connection, number).song, **facts)
    connection.execute("UPDATE songs SET name = ?, body = ? WHERE number = ?", (song.name, to_json(song), number))


def _names(connection: sqlite3.Connection) -> set[str]:
    return {row[0].casefold() for row in connection.execute("SELECT name FROM songs WHERE NOT removed")}


def _free_name(name: str, taken: set[str]) -> str:
    """It is added to `taken`."""
    free = next(each for n in count(1) if (each := name if n == 1 else f"{name} ({n})").casefold() not in taken)
    taken.add(free.casefold())
    return free


def _record(row: sqlite3.Row) -> Record:
    song, audio = msgspec.json.decode(row["body"], type=Song), msgspec.json.decode(row["audio"], type=Audio)
    lacks = msgspec.json.decode(row["lacks"], type=Lacks)
    return Record(song, audio, row["language"], row["split"], lacks, bool(row["annotated"]))
