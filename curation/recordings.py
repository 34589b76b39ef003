"""Finding recordings and their lyrics in the files and folders that a user names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from annotations.errors import InputError, cause_of
from curation.lyrics.lines import LYRICS_SUFFIXES
from curation.sound.audio import AUDIO_SUFFIXES
from curation.sound.progress import Progress, part_of

Item = TypeVar("Item")


@dataclass(frozen=True)
class Recording:
    """`lyrics_file` is None where no lyrics lie beside the audio."""

    audio: Path
    lyrics_file: Path | None

    def require_lyrics(self) -> Path:
        if not self.audio.exists():
            raise InputError(f"{self.audio}: no such file or folder")
        if self.lyrics_file is None:
            raise InputError(f"{self.audio}: no lyrics; put them in {self.audio.stem}.txt beside it")
        return self.lyrics_file


@dataclass
class Outcome:
    """What became of a batch of songs: the names of those that are `done`, and a line for each notice or failure."""

    done: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def attempt(
        self, items: Sequence[Item], name: Callable[[Item], str], work: Callable[[Item, Progress], None],
        progress: Progress,
    ) -> "Outcome":  # fmt: skip
        """Do the work for each item. One that fails is reported by name, and the others are finished."""
        for index, item in enumerate(items):
            step = part_of(progress, index / len(items), (index + 1) / len(items), name(item))
            try:
                work(item, step)
            except (InputError, OSError) as error:
                cause = cause_of(error)
                self.failures.append(cause if name(item) in cause else f"{name(item)}: {cause}")
        return self


def find_recordings(paths: Sequence[Path]) -> list[Recording]:
    """Each file named, and each audio file anywhere under each folder named."""
    lyrics_in: dict[Path, dict[str, Path]] = {}
    recordings = []
    for audio in (audio for path in paths for audio in _audio_under(path)):
        if audio.parent not in lyrics_in:
            lyrics_in[audio.parent] = {file.name.casefold(): file for file in sorted(audio.parent.glob("*"))}
        names = [audio.stem + suffix for suffix in LYRICS_SUFFIXES]
        exact = (audio.with_name(name) for name in names if audio.with_name(name).is_file())
        other_case = (lyrics_in[audio.parent].get(name.casefold()) for name in names)
        recordings.append(Recording(audio, next(exact, None) or next(filter(None, other_case), None)))
    return recordings


def files_under(folder: Path) -> list[Path]:
    """Names with a dot in front are left out: they are macOS's resource forks, unfinished exports and the like."""
    return sorted(
        f for f in folder.rglob("*") if not any(part.startswith(".") for part in f.parts[len(folder.parts) :])
    )


def audio_files(folder: Path) -> list[Path]:
    return [file for file in files_under(folder) if file.suffix.lower() in AUDIO_SUFFIXES]


def _audio_under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    files = audio_files(path)
    if not files:
        raise InputError(f"{path}: holds no audio files ({', '.join(AUDIO_SUFFIXES)})")
    yield from files
