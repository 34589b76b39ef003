"""The commands that add songs, annotate them, and look after them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from annotations.errors import InputError
from app.cli.console import AsJson, finish, new_command, progress_bar, report
from app.cli.options import (
    LANGUAGE_HELP,
    USER_CACHE,
    Cache,
    Demucs,
    MfaModel,
    ProjectPath,
    SongName,
    WhichBackend,
    WhichLanguage,
    Whisper,
)
from curation.settings import SHORTEST_NOTE_RANGE, Backend, Models, Split

command = new_command()


@command.command()
def add(
    project: ProjectPath,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Audio files, or folders of them.")],
    lyrics: Annotated[Path | None, Option(help="By default the .txt, .lrc or .lab of the same name.")] = None,
    language: WhichLanguage = "hi",
    vocals: Annotated[bool, Option("--vocals", help="The audio is a cappella: do not separate it.")] = False,
    stem: Annotated[Path | None, Option(help="The song's vocal, separated elsewhere.")] = None,
    singer: Annotated[str, Option(help="Who sings.")] = "",
    source: Annotated[str, Option(help="Where the recording is from.")] = "",
    licence: Annotated[str, Option(help="Its licence.")] = "",
    whisper: Whisper = Models.whisper,
    as_json: AsJson = False,
) -> None:
    """Add songs to a project. Adding one again gives it a new stem or new lyrics, and keeps its corrections."""
    from curation.adding import Details, add_songs
    from curation.lyrics.language import load_language
    from curation.recordings import Recording, find_recordings

    recordings = find_recordings(paths)
    if lyrics is not None:
        if len(recordings) > 1:
            raise InputError(f"{lyrics}: --lyrics is for one song, and there are {len(recordings)}")
        recordings = [Recording(recordings[0].audio, lyrics)]
    details = Details(vocals, stem, singer, source, licence, models=Models(whisper))
    with progress_bar() as progress:
        outcome = add_songs(project, recordings, load_language(language), details, progress)
    finish(outcome, "added", as_json)


@command.command()
def annotate(
    project: ProjectPath,
    backend: WhichBackend = Backend.HYBRID,
    shortest_note: Annotated[
        float | None,
        Option(min=SHORTEST_NOTE_RANGE[0], max=SHORTEST_NOTE_RANGE[1], help="In seconds. The project remembers it."),
    ] = None,
    whisper: Whisper = Models.whisper,
    demucs: Demucs = Models.demucs,
    mfa_model: MfaModel = None,
    as_json: AsJson = False,
) -> None:
    """Separate, align, find notes and cut segments, wherever that is still to do."""
    from curation.project.folder import Project

    opened, models = Project(project), Models(whisper, demucs, mfa_model)
    with progress_bar() as progress:
        from curation import annotating

        outcome = annotating.annotate(
            opened, models=models, backend=backend, shortest_note=shortest_note, progress=progress
        )
    finish(outcome, "annotated", as_json)


@command.command()
def align(
    corpus: Annotated[Path, Argument(help="A folder of a cappella recordings, each with its lyrics beside it.")],
    language: Annotated[str, Argument(help=LANGUAGE_HELP)],
    out: Annotated[Path, Argument(help="The folder for the TextGrids.")],
    learn_from: Annotated[Path | None, Option(help="A folder of corrected TextGrids and their audio.")] = None,
    backend: WhichBackend = Backend.HYBRID,
    cache: Cache = USER_CACHE,
    head: Annotated[str | None, Option(help="Another head, such as a project's aligner/head.safetensors.")] = None,
    whisper: Whisper = Models.whisper,
    mfa_model: MfaModel = None,
    as_json: AsJson = False,
) -> None:
    """Align lyrics to recordings without a project."""
    from curation.lyrics.language import load_language

    spoken, models = load_language(language), Models(whisper=whisper, mfa=mfa_model, head=head)
    with progress_bar() as progress:
        from curation.aligning import align_folder

        outcome = align_folder(
            corpus, spoken, out, cache=cache, models=models, backend=backend, learn_from=learn_from, progress=progress
        )
    finish(outcome, "aligned", as_json)


@command.command()
def song(
    project: ProjectPath,
    name: SongName,
    singer: Annotated[str | None, Option(help="Who sings.")] = None,
    source: Annotated[str | None, Option(help="Where the recording is from.")] = None,
    licence: Annotated[str | None, Option(help="Its licence.")] = None,
    split: Annotated[Split | None, Option(help="Where exports put it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or set a song's singer, source, licence and split."""
    from curation.project.folder import Project

    songs, given = Project(project).songs, {"singer": singer, "source": source, "licence": licence}
    number = songs.named(name).song.number
    songs.describe(number, **{field: text for field, text in given.items() if text is not None})
    songs.set_splits({number: split} if split else {})
    record = songs.get(number)
    facts = {field: getattr(record.song, field) for field in given} | {"split": record.split or ""}
    report("\n".join(f"{field}: {text}" for field, text in facts.items()), facts, as_json)


@command.command()
def remove(project: ProjectPath, name: SongName) -> None:
    """Take a song out of a project's lists and exports. “restore” brings it back."""
    from curation.project.folder import Project

    songs = Project(project).songs
    songs.remove(songs.named(name).song.number)


@command.command()
def restore(project: ProjectPath, name: SongName) -> None:
    """Bring back a removed song, with its corrections."""
    from curation.project.folder import Project

    songs = Project(project).songs
    songs.restore(songs.named(name, removed=True).song.number)
