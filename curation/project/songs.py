"""The songs of a project, and their languages."""

import hashlib
import sqlite3
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import msgspec

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.phones import PhoneTable
from annotations.song import MOST_SONGS, Song
from curation.lyrics.language import Language
from curation.project.database import Database
from curation.project.history import MACHINE, append


@dataclass(frozen=True)
class Record:
    """A song without its segments, and how the project keeps it. `digest` is the SHA-256 of its audio file."""

    song: Song
    digest: str
    suffix: str
    language: str
    split: str | None
    annotated: bool


_SELECT = "SELECT *, EXISTS (SELECT 1 FROM segments WHERE song = number) AS annotated FROM songs"


class Songs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Record]:
        with self._database.reading() as connection:
            return [_record(row) for row in connection.execute(f"{_SELECT} WHERE NOT removed ORDER BY number")]

    def get(self, number: int) -> Record:
        with self._database.reading() as connection:
            row = connection.execute(f"{_SELECT} WHERE number = ?", (number,)).fetchone()
        if row is None:
            raise InputError(f"the project has no song {number}")
        return _record(row)

    def add(self, song: Song, language: Language, *, digest: str, suffix: str) -> Record:
        """Store the song under the next number, and a name that no other has.

        A removed song with the same audio, lyrics and language comes back instead, with its corrections.
        """
        with self._database.writing() as connection:
            key = _store_language(connection, language)
            taken = {row[0].casefold() for row in connection.execute("SELECT name FROM songs WHERE NOT removed")}
            names = (song.name if n == 1 else f"{song.name} ({n})" for n in count(1))
            name = next(name for name in names if name.casefold() not in taken)
            row = connection.execute(
                "UPDATE songs SET removed = 0, name = ? WHERE digest = ? AND lyrics = ? AND language = ?"
                " RETURNING number",
                (name, digest, song.lyrics, key),
            ).fetchall() or connection.execute(
                "INSERT INTO songs (name, length, lyrics, singer, language, digest, suffix)"
                " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING number",
                (name, song.length, song.lyrics, song.singer, key, digest, suffix),
            ).fetchall()  # fmt: skip
            if row[0]["number"] > MOST_SONGS:
                raise InputError(f"a project holds at most {MOST_SONGS} songs")
        return self.get(row[0]["number"])

    def remove(self, number: int) -> None:
        """Take a song out of every list and export. Its audio and its history stay."""
        with self._database.writing() as connection:
            connection.execute("UPDATE songs SET removed = 1 WHERE number = ?", (number,))

    def store_draft(self, song: Song) -> None:
        """Store the machine's first segments. They are dropped if the song has got others in the meantime."""
        with self._database.writing() as connection:
            if connection.execute("SELECT 1 FROM segments WHERE song = ?", (song.number,)).fetchone() is None:
                connection.execute(
                    "UPDATE songs SET tuning = ?, tonic = ? WHERE number = ?", (song.tuning, song.tonic, song.number)
                )
                append(connection, {segment.id: segment for segment in song.segments}, MACHINE)

    def set_tonic(self, number: int, tonic: int) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE songs SET tonic = ? WHERE number = ?", (tonic % 12, number))

    def set_splits(self, splits: dict[int, str]) -> None:
        with self._database.writing() as connection:
            connection.executemany("UPDATE songs SET split = ? WHERE number = ?", [(s, n) for n, s in splits.items()])

    def phone_table(self, record: Record) -> PhoneTable:
        with self._database.reading() as connection:
            row = connection.execute("SELECT phones FROM languages WHERE digest = ?", (record.language,)).fetchone()
        return msgspec.json.decode(row["phones"], type=dict[str, str])

    def language(self, record: Record) -> Language:
        with self._database.reading() as connection:
            row = connection.execute("SELECT * FROM languages WHERE digest = ?", (record.language,)).fetchone()
            chosen = connection.execute(
                "SELECT word, phones FROM pronunciations WHERE language = ?", (record.language,)
            )
            own = {word: tuple(phones.split()) for word, phones in chosen}
        return Language(row["name"], self.phone_table(record), _dictionary(row["dictionary"]), own)

    def remember(self, record: Record, word: str, reading: Reading) -> None:
        """From now on the word is drafted with this reading, in every song of that language."""
        with self._database.writing() as connection:
            row = record.language, word, " ".join(reading)
            connection.execute("INSERT OR REPLACE INTO pronunciations VALUES (?, ?, ?)", row)


@lru_cache(maxsize=2)
def _dictionary(stored: str) -> dict[str, list[Reading]] | None:
    return msgspec.json.decode(stored, type=dict[str, list[Reading]] | None)


def language_key(language: Language) -> str:
    return hashlib.sha256(msgspec.json.encode([language.phones, language.dictionary])).hexdigest()


def _store_language(connection: sqlite3.Connection, language: Language) -> str:
    key = language_key(language)
    phones, dictionary = (msgspec.json.encode(part).decode() for part in (language.phones, language.dictionary))
    connection.execute("INSERT OR IGNORE INTO languages VALUES (?, ?, ?, ?)", (key, language.name, phones, dictionary))
    return key


def _record(row: sqlite3.Row) -> Record:
    song = Song(*(row[field] for field in ("number", "name", "length", "lyrics", "singer", "tuning", "tonic")))
    return Record(song, row["digest"], row["suffix"], row["language"], row["split"], bool(row["annotated"]))
