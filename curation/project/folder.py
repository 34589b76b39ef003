"""A project: a folder that can be copied or zipped."""

from pathlib import Path

from msgspec.structs import replace

from annotations.edits import Edit, apply
from annotations.errors import InputError
from annotations.song import Song
from curation.project.database import Database
from curation.project.history import History, Stored, require_current
from curation.project.songs import Record, Songs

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
        self.history = History(self.database)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _DATABASE).is_file()

    @staticmethod
    def require_free(path: Path) -> None:
        if path.exists() and (path.is_file() or any(not entry.name.startswith(".") for entry in path.iterdir())):
            raise InputError(f"{path}: holds other files and is not a project; name a new or empty folder")

    def source_path(self, digest: str, suffix: str) -> Path:
        return self.path / "sources" / f"{digest}{suffix}"

    def vocal_path(self, digest: str) -> Path:
        """Mono FLAC at 44.1 kHz. A mix has none until it is separated."""
        return self.path / "vocals" / f"{digest}.flac"

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    @property
    def corpus(self) -> Path:
        """Where the app exports to."""
        return self.path / "corpus"

    @property
    def runs(self) -> Path:
        """Where the app keeps the voices that it trains."""
        return self.path / "runs"

    def song(self, record: Record) -> Song:
        """The song with its segments."""
        return replace(record.song, segments=tuple(stored.segment for stored in self.history.of_song(record.song.number)))

    def edit(self, segment_id: str, edit: Edit, *, based_on: int, author: str, intent: str | None = None) -> Stored:
        """Apply and store a person's edit of revision `based_on`. Repeating an `intent` does nothing."""
        stored = self.history.get(segment_id)
        if intent and (answer := self.history.answered(intent)):
            return answer
        require_current(stored, based_on)
        table = self.songs.phone_table(self.songs.get(stored.song))
        return self.history.revise(apply(edit, stored.segment, table), based_on=based_on, author=author, intent=intent)
