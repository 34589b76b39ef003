"""Adding songs to a project."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from annotations.errors import InputError
from annotations.phones import HINDI
from annotations.song import Song
from curation.demo.song import DEMO_LYRICS, DEMO_NAME, DEMO_SINGER, demo_labels
from curation.lyrics.language import HINDI_LANGUAGE, Language
from curation.lyrics.lines import parse_lyrics, read_lyrics
from curation.project.folder import Project
from curation.project.songs import language_key
from curation.recordings import Outcome, Recording
from curation.sound.audio import AUDIO_SUFFIXES, decode, write_audio
from curation.sound.files import digest_of, replacing
from curation.sound.progress import Progress, silent


def add_songs(
    project_path: Path, recordings: Sequence[Recording], language: Language, *, vocals: bool = False, singer: str = "",
    progress: Progress = silent,
) -> Outcome:  # fmt: skip
    """`vocals` says that the recordings are a cappella. A new project is made only once a song is known to be good."""
    if not Project.exists(project_path):
        Project.require_free(project_path)
    outcome = Outcome()

    def add(recording: Recording, step: Progress) -> None:
        step(0, "reading")
        lyrics_file = recording.require_lyrics()
        lyrics = read_lyrics(lyrics_file)
        parse_lyrics(lyrics, language, source=str(lyrics_file))
        _add(project_path, recording.audio, lyrics, language, vocals, singer, outcome)

    return outcome.attempt(recordings, lambda recording: recording.audio.stem, add, progress)


def add_demo(project_path: Path) -> Outcome:
    from curation.demo.singer import Singer, sing_segment  # torch takes seconds to load.

    outcome = Outcome()
    with tempfile.TemporaryDirectory() as folder:
        audio = Path(folder) / f"{DEMO_NAME}.flac"
        write_audio(audio, sing_segment(demo_labels(), HINDI, Singer()))
        _add(project_path, audio, DEMO_LYRICS, HINDI_LANGUAGE, True, DEMO_SINGER, outcome)
    return outcome


def _add(
    project_path: Path, audio: Path, lyrics: str, language: Language, vocals: bool, singer: str, outcome: Outcome
) -> None:
    samples = decode(audio)
    digest = digest_of(audio)
    project = Project(project_path, create=True)
    twin = next((record for record in project.songs.all() if record.digest == digest), None)
    if twin and (twin.song.lyrics, twin.language) != (lyrics, language_key(language)):
        raise InputError(f"{audio}: is in the project as “{twin.song.name}” with other lyrics; remove that song first")
    if vocals and not project.vocal_path(digest).exists():
        write_audio(project.vocal_path(digest), samples)
    if twin:
        outcome.notices.append(f"{audio}: is in the project already, as “{twin.song.name}”")
        return
    suffix = audio.suffix.lower() if audio.suffix.lower() in AUDIO_SUFFIXES else ""
    with replacing(project.source_path(digest, suffix)) as temporary:
        shutil.copyfile(audio, temporary)
    # A name in some old encoding cannot be stored as it is.
    song = Song(0, audio.stem.encode(errors="replace").decode(), len(samples), lyrics, singer)
    outcome.done.append(project.songs.add(song, language, digest=digest, suffix=suffix).song.name)
