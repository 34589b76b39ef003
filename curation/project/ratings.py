"""A blind listening test: its sounds, which are known only by random tokens, and each listener's ratings."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from pathlib import Path

from annotations.errors import InputError
from curation.project.folder import Project
from curation.sound.audio import Floats, write_audio

SCALE = {5: "Excellent", 4: "Good", 3: "Fair", 2: "Poor", 1: "Bad"}

_NEWEST = "test = (SELECT max(test) FROM stimuli)"


class Ratings:
    """Listeners are given the newest test. The ratings of earlier ones are kept."""

    def __init__(self, project: Project) -> None:
        self._database, self._folder = project.database, project.path / "listening"

    def new_test(self, sounds: Iterable[tuple[str, str, Floats]], rate: int) -> int:
        """From the name of each system and segment, and its sound. Returns how many there are."""
        rows = []
        for system, segment, sound in sounds:
            rows.append((secrets.token_hex(16), system, segment))
            write_audio(self._folder / f"{rows[-1][0]}.wav", sound, rate=rate)
        with self._database.writing() as connection:
            test = connection.execute("SELECT coalesce(max(test), 0) + 1 FROM stimuli").fetchone()[0]
            connection.executemany("INSERT INTO stimuli VALUES (?, ?, ?, ?)", [(*row, test) for row in rows])
        return len(rows)

    def left_for(self, listener: str) -> tuple[list[str], int]:
        """The tokens that they have not rated, in an order of their own, and how many the test has."""
        with self._database.reading() as connection:
            query = (
                f"SELECT token, token IN (SELECT token FROM ratings WHERE listener = ?) FROM stimuli WHERE {_NEWEST}"
            )
            rows = connection.execute(query, (listener,)).fetchall()
        left = (token for token, rated in rows if not rated)
        return sorted(left, key=lambda token: hashlib.sha256(f"{listener} {token}".encode()).digest()), len(rows)

    def sound(self, token: str) -> Path:
        with self._database.reading() as connection:
            if connection.execute("SELECT 1 FROM stimuli WHERE token = ?", (token,)).fetchone() is None:
                raise InputError("the listening test has no such sound")
        return self._folder / f"{token}.wav"

    def rate(self, listener: str, token: str, score: int) -> None:
        self.sound(token)
        if score not in SCALE:
            raise InputError("a rating is from 1 to 5")
        with self._database.writing() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?)", (listener, token, score, time.time())
            )

    def given(self) -> list[tuple[str, str, str, int]]:
        """The system, segment, listener and score of each rating in the newest test."""
        with self._database.reading() as connection:
            query = f"SELECT system, segment, listener, score FROM ratings JOIN stimuli USING (token) WHERE {_NEWEST}"
            return sorted(map(tuple, connection.execute(query)))
