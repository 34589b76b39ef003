"""A project: a folder that can be copied or zipped."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from annotations.errors import InputError
from annotations.phones import PhoneTable
from annotations.repeats import find_repeats
from annotations.segment import Segment, song_number_of
from annotations.song import Song
from curation.lyrics.language import Language
from curation.project.accounts import Accounts
from curation.project.database import Database
from curation.project.history import History, Stored
from curation.project.languages import Languages
from curation.project.overview import Overview
from curation.project.queue import Queue
from curation.project.songs import Audio, Record, Songs
from curation.settings import SHORTEST_NOTE, Format
from curation.sound.audio import Floats, read_span, stream, window, write_blocks
from curation.vocal import Vocal

_DATABASE = "project.sqlite"


class Project:
    """Opens the project at `path`. With `create`, a new or empty folder becomes one."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path.resolve()
        if not self.exists(path):
            if not create:
                raise InputError(f"{path}: not a project; start one with “lapsdiff add” or “lapsdiff app”")
            self.require_free(path)
            Database.create(self.path / _DATABASE)
        self.database = Database(self.path / _DATABASE)
        self.songs = Songs(self.database)
        self.languages = Languages(self.database)
        self.history = History(self.database)
        self.accounts = Accounts(self.database)
        self.queue = Queue(self.database)
        self.overview = Overview(self.database)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _DATABASE).is_file()

    @staticmethod
    def require_free(path: Path) -> None:
        if path.exists() and (path.is_file() or any(not entry.name.startswith(".") for entry in path.iterdir())):
            raise InputError(f"{path}: holds other files and is not a project; name a new or empty folder")

    @property
    def identity(self) -> str:
        """It tells this project's unsent edits from another's in a browser's storage."""
        return hashlib.sha256(f"{self.setting('id')}{self.path}".encode(errors="replace")).hexdigest()[:16]

    def source_path(self, audio: Audio) -> Path:
        return self.path / "sources" / f"{audio.digest}{audio.suffix}"

    def vocal_path(self, audio: Audio) -> Path:
        """Mono FLAC at 44.1 kHz. A mix has none until it is separated."""
        return self.path / "vocals" / f"{audio.vocal}.flac"

    def mix_path(self, record: Record) -> Path:
        """The source as mono FLAC, so that any stretch of it can be read at once."""
        path = self.cache / "mixes" / f"{record.audio.digest}-{record.audio.lead}.flac"
        if not path.exists():
            write_blocks(path, self.mix(record))
        return path

    def mix(self, record: Record, *, stereo: bool = False) -> Iterator[Floats]:
        """The source on the song's own time axis, a block at a time."""
        blocks = stream(self.source_path(record.audio), stereo=stereo)
        return window(blocks, record.audio.lead, record.song.length)

    def read_vocal(self, record: Record, start: int = 0, end: int | None = None) -> Floats:
        if not self.vocal_path(record.audio).exists():
            raise InputError(f"{record.song.name}: its vocal is not separated yet; annotate it first")
        return read_span(self.vocal_path(record.audio), start, end)

    def needs_work(self, record: Record) -> bool:
        """Whether ``annotate`` has something to do for it."""
        return not record.annotated or record.lacks.notes or not self.vocal_path(record.audio).exists()

    def vocal(self, record: Record) -> Vocal:
        audio = record.audio
        return Vocal(audio.vocal, partial(self.read_vocal, record), self.cache, self.source_path(audio), audio.lead)

    @property
    def cache(self) -> Path:
        """It can be deleted at any time."""
        return self.path / "cache"

    @property
    def head_path(self) -> Path:
        """The aligner's head, once it has learned from this project."""
        return self.path / "aligner" / "head.safetensors"

    def export_path(self, form: Format, *, audio: bool = True) -> Path:
        """Where the app exports to."""
        return self.path / "exports" / (form if audio else f"{form}-labels")

    def zips(self) -> list[Path]:
        return sorted((self.path / "exports").glob("[a-z]*.zip"))

    @property
    def runs(self) -> Path:
        """Where the app keeps the voices that it trains."""
        return self.path / "runs"

    @property
    def evaluation(self) -> Path:
        """Where the app keeps its last comparison of voices."""
        return self.path / "evaluation"

    def song(self, record: Record) -> Song:
        """The song with its segments."""
        return replace(
            record.song, segments=tuple(stored.segment for stored in self.history.of_song(record.song.number))
        )

    def phone_table(self, record: Record) -> PhoneTable:
        return self.languages.phone_table(record.language)

    def language(self, record: Record) -> Language:
        return self.languages.get(record.language).for_lyrics(record.song.sheet.lyrics)

    def untouched_repeats(self, segment: Segment) -> list[Stored]:
        """The drafts of the same song that sing one of this segment's lines."""
        others = (s for s in self.history.of_song(song_number_of(segment.id)) if s.segment.id != segment.id)
        return [other for other in others if other.segment.untouched and any(find_repeats(segment, other.segment))]

    @property
    def shortest_note(self) -> float:
        return float(self.setting("shortest_note") or SHORTEST_NOTE)

    @shortest_note.setter
    def shortest_note(self, seconds: float) -> None:
        self.set_setting("shortest_note", seconds)

    def setting(self, name: str) -> str | None:
        with self.database.reading() as connection:
            row = connection.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row["value"] if row else None

    def set_setting(self, name: str, value: object) -> None:
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, str(value)))
