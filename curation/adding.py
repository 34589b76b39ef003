"""Adding songs to a project."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from annotations.errors import InputError
from annotations.phones import HINDI
from annotations.song import Sheet, Song
from annotations.units import SAMPLE_RATE
from curation.demo.song import DEMO_LYRICS, DEMO_NAME, DEMO_SINGER, demo_labels
from curation.lyrics.language import HINDI_LANGUAGE, Language
from curation.lyrics.lines import parse_lyrics, read_lyrics
from curation.lyrics.sheet import read_sheet
from curation.project.folder import Project
from curation.project.history import LOCAL_AUTHOR
from curation.project.languages import language_key
from curation.project.songs import Arrival, Audio, Record, vocal_name
from curation.recordings import Outcome, Recording
from curation.settings import Models
from curation.sheets import rewritten
from curation.sound.audio import AUDIO_SUFFIXES, Floats, decode, write_audio
from curation.sound.files import digest_of, replacing
from curation.sound.matching import compare, fingerprint
from curation.sound.progress import Progress, silent
from curation.stems import bring_stem, read_stem, replace_vocal

SEPARATED = "demucs"

_CODEC_PADDING = SAMPLE_RATE // 5
# A mix and its own vocal stem are less alike than this.
_SAME_AUDIO = 0.85


@dataclass(frozen=True)
class Details:
    """What is said of every song of a batch. `vocals`: it is a cappella. `stem`: its vocal, separated elsewhere."""

    vocals: bool = False
    stem: Path | None = None
    singer: str = ""
    source: str = ""
    licence: str = ""
    author: str = LOCAL_AUTHOR
    models: Models = field(default_factory=Models)


def add_songs(
    project_path: Path, recordings: Sequence[Recording], language: Language, details: Details,
    progress: Progress = silent,
) -> Outcome:  # fmt: skip
    """A new project is made only once a song is known to be good.

    A song that is there already gets any new stem, and under its own name any new lyrics.
    """
    if details.stem and (details.vocals or len(recordings) > 1):
        raise InputError(f"{details.stem}: a stem is the vocal of one mix, so give one song that is not a cappella")
    if Project.exists(project_path):
        language = Project(project_path).languages.with_chosen(language)
    else:
        Project.require_free(project_path)
    batch = _Batch(project_path, language, details)
    return batch.outcome.attempt(recordings, lambda recording: recording.audio.stem, batch.add, progress)


def add_demo(project_path: Path) -> Outcome:
    from curation.demo.singer import Singer, sing_segment  # torch takes seconds to load.

    with tempfile.TemporaryDirectory() as folder:
        audio, lyrics = Path(folder) / f"{DEMO_NAME}.flac", Path(folder) / "lyrics"
        write_audio(audio, sing_segment(demo_labels(), HINDI, Singer()))
        lyrics.write_text(DEMO_LYRICS, encoding="utf-8")
        details = Details(vocals=True, singer=DEMO_SINGER, source="Kabir, sung by a synthesiser", licence="CC0")
        return add_songs(project_path, [Recording(audio, lyrics)], HINDI_LANGUAGE, details)


def audio_of(path: Path, *, lead: int = 0, origin: str = "") -> Audio:
    digest = digest_of(path)
    suffix = path.suffix.lower() if path.suffix.lower() in AUDIO_SUFFIXES else ""
    return Audio(digest, suffix, vocal_name(digest, lead, origin), lead)


def keep_source(project: Project, path: Path, audio: Audio) -> None:
    """Copy the file into the project as it is."""
    with replacing(project.source_path(audio)) as temporary:
        shutil.copyfile(path, temporary)


def name_of(path: Path) -> str:
    # A name in some old encoding cannot be stored as it is.
    return path.stem.encode(errors="replace").decode()


class _Batch:
    def __init__(self, project_path: Path, language: Language, details: Details) -> None:
        self.path, self.language, self.details = project_path, language, details
        self.outcome = Outcome()
        self.fingerprint_of = cache(lambda path: fingerprint(decode(path)))

    def add(self, recording: Recording, progress: Progress) -> None:
        progress(0, "reading")
        lyrics = None if self.details.stem and not recording.lyrics_file else self._lyrics(recording)
        samples = decode(recording.audio)
        if Project.exists(self.path) and (twin := self._twin(Project(self.path), recording.audio, samples)):
            self._again(Project(self.path), twin, recording.audio, lyrics)
        else:
            self._new(recording.audio, samples, lyrics or self._lyrics(recording))

    def _lyrics(self, recording: Recording) -> str:
        path = recording.require_lyrics()
        lyrics = read_lyrics(path)
        parse_lyrics(lyrics, self.language, source=str(path))
        return lyrics

    def _new(self, path: Path, samples: Floats, lyrics: str) -> None:
        details = self.details
        stem = read_stem(details.stem, samples) if details.stem else None
        project = Project(self.path, create=True)
        audio = audio_of(path, origin=stem.origin if stem else "" if details.vocals else SEPARATED)
        keep_source(project, path, audio)
        if stem or details.vocals:
            write_audio(project.vocal_path(audio), stem.samples if stem else samples)
        song = Song(0, name_of(path), len(samples), Sheet(lyrics), details.singer, details.source, details.licence)
        name = project.songs.add([Arrival(song, self.language, audio)])[0].song.name
        self.outcome.done.append(name)
        aside = [f"“{piece}”" for row in read_sheet(lyrics) for piece, why in row.aside if why != "LRC tag"]
        if aside := list(dict.fromkeys(aside)):
            more = f" and {len(aside) - 8} more" if len(aside) > 8 else ""
            self.outcome.notices.append(f"{name}: set aside as not sung: {', '.join(aside[:8])}{more}")
        if stem:
            self.outcome.notices.append(f"{name}: {stem}")

    def _twin(self, project: Project, path: Path, samples: Floats) -> Record | None:
        """The song with this very file, removed or not, or else with the same sound in another file."""
        present, digest, key = project.songs.all(), digest_of(path), language_key(self.language)
        for record in present:
            if record.audio.digest == digest:
                return record
        for record in reversed(project.songs.all(removed=True)):
            if (record.audio.digest, record.language) == (digest, key):
                record = project.songs.restore(record.song.number)
                self.outcome.done.append(record.song.name)
                return record
        as_long = [record for record in present if abs(record.song.length - len(samples)) < _CODEC_PADDING]
        ours = fingerprint(samples) if as_long else b""
        theirs = ((record, self.fingerprint_of(project.source_path(record.audio))) for record in as_long)
        return next((record for record, other in theirs if compare(ours, other).likeness > _SAME_AUDIO), None)

    def _again(self, project: Project, twin: Record, path: Path, lyrics: str | None) -> None:
        name, notices = twin.song.name, self.outcome.notices
        other_lyrics = lyrics not in (None, twin.song.sheet.lyrics)
        if not self.details.stem and twin.language != language_key(self.language):
            raise InputError(f"{path}: is in the project already, as “{name}” in another language; remove that first")
        if other_lyrics and name_of(path) != name:
            raise InputError(f"{path}: is in the project already, as “{name}” with other lyrics")
        if self.details.stem:
            notices.append(bring_stem(project, twin, self.details.stem))
        elif self.details.vocals and not project.vocal_path(twin.audio).exists():
            replace_vocal(project, twin, decode(project.source_path(twin.audio)), "")
        if lyrics and other_lyrics:
            from curation.drafting import Drafter  # torch takes seconds to load.
            from curation.revising import revise

            record = project.songs.get(twin.song.number)
            sheet = rewritten(record.song, lyrics, project.language(record))
            notices.append(
                f"{name}: {revise(Drafter(project, self.details.models), record, sheet, self.details.author)}"
            )
        elif not self.details.stem and name not in self.outcome.done[-1:]:
            notices.append(f"{path}: is in the project already, as “{name}”")
