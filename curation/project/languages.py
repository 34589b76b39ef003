"""The languages of a project's songs, and its own pronunciations in each. A language is known by its `key`."""

import hashlib
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import msgspec

from annotations.formats.dictionary import Reading
from annotations.phones import PhoneTable
from curation.lyrics.language import HINDI_LANGUAGE, Language, fold
from curation.project.database import Database, to_json


class Languages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def phone_table(self, key: str) -> PhoneTable:
        with self._database.reading() as connection:
            row = connection.execute("SELECT phones FROM languages WHERE digest = ?", (key,)).fetchone()
        return msgspec.json.decode(row["phones"], type=dict[str, str])

    def get(self, key: str) -> Language:
        with self._database.reading() as connection:
            row = connection.execute("SELECT * FROM languages WHERE digest = ?", (key,)).fetchone()
        return Language(row["name"], self.phone_table(key), _dictionary(row["dictionary"]), self.chosen(key))

    def with_chosen(self, language: Language) -> Language:
        return replace(language, chosen=self.chosen(language_key(language)))

    def others(self) -> list[tuple[str, str]]:
        """The name and key of each language but Hindi."""
        with self._database.reading() as connection:
            query = "SELECT name, digest FROM languages WHERE digest != ? ORDER BY name"
            return list(map(tuple, connection.execute(query, (language_key(HINDI_LANGUAGE),))))

    def chosen(self, key: str) -> dict[str, Reading]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT word, phones FROM pronunciations WHERE language = ?", (key,))
            return {word: tuple(phones.split()) for word, phones in rows}

    def choose(self, language: Language, readings: Mapping[str, Reading | None]) -> None:
        """From now on each word is drafted with this reading, in every song of the language. None takes one back."""
        with self._database.writing() as connection:
            key = store_language(connection, language)
            for word, reading in readings.items():
                connection.execute("DELETE FROM pronunciations WHERE language = ? AND word = ?", (key, fold(word)))
                if reading:
                    connection.execute(
                        "INSERT INTO pronunciations VALUES (?, ?, ?)", (key, fold(word), " ".join(reading))
                    )


def language_key(language: Language) -> str:
    return hashlib.sha256(msgspec.json.encode([language.phones, language.dictionary])).hexdigest()


def store_language(connection: sqlite3.Connection, language: Language) -> str:
    row = language_key(language), language.name, to_json(language.phones), to_json(language.dictionary)
    connection.execute("INSERT OR IGNORE INTO languages VALUES (?, ?, ?, ?)", row)
    return row[0]


@lru_cache(maxsize=2)
def _dictionary(stored: str) -> dict[str, list[Reading]] | None:
    return msgspec.json.decode(stored, type=dict[str, list[Reading]] | None)
