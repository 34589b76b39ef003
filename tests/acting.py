"""Making a change as the editor does, and projects to make it in."""

import shutil
import uuid

import av
import numpy as np

from annotations.song import Song
from curation.corrections import Intent, carry_out
from curation.drafting import Drafter
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.backup import back_up
from curation.project.folder import Project
from curation.project.songs import Arrival, Audio
from curation.settings import Models
from curation.sound.audio import write_audio


def do(project, name, action, author="you"):
    intent = Intent(uuid.uuid4().hex, name, project.history.get(name).revision, action)
    return carry_out(project, intent, author, lambda: Drafter(project, Models())).segment


def copy_of(project, path):
    back_up(project, path)
    shutil.copytree(project.cache, path / "cache")
    return Project(path)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def store(project, segments, sound, *, name="tiny", language=HINDI_LANGUAGE):
    """A song with these labels, as if it had been annotated."""
    digest = uuid.uuid4().hex
    audio = Audio(digest, ".flac", digest)
    for path in (project.vocal_path(audio), project.source_path(audio)):
        write_audio(path, sound)
    return project.songs.add([Arrival(Song(0, name, len(sound), segments=tuple(segments)), language, audio)])[0]


def encode(path, sound, codec, rate=44_100, layout="mono"):
    with (
        path.open("wb") as file,
        av.open(file, "w", format={".m4a": "ipod"}.get(path.suffix, path.suffix[1:].lower())) as container,
    ):
        stream = container.add_stream(codec, rate, layout=layout, options={"strict": "-2"})
        for piece in np.array_split(sound, 100):
            frame = av.AudioFrame.from_ndarray(piece[None], "fltp", "mono")
            frame.rate = 44_100
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
