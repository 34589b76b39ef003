"""``lapsdiff``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from annotations.errors import InputError
from app.cli.console import AsJson, finish, new_command, progress_bar, report, run, warn
from curation.settings import SHORTEST_NOTE_RANGE, Backend, Format, Models

command = new_command()

ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="The project's folder.")]
Whisper = Annotated[str, Option(envvar="LAPSDIFF_WHISPER", help="whisper-base: its name on Hugging Face, or a folder.")]
Demucs = Annotated[str, Option(envvar="LAPSDIFF_DEMUCS", help="A Demucs model: its name on Hugging Face, or a folder.")]
MfaModel = Annotated[str | None, Option(help="An acoustic model for MFA. With none, MFA trains on the songs.")]
WhichBackend = Annotated[Backend, Option("--backend", help="The aligner.")]

_LANGUAGE = "hi, or a dictionary file with a word, a tab and IPA phones on each line."


@command.callback()
def studio() -> None:
    """From songs and their lyrics to a labelled singing dataset. Train a voice on it with lapsdiff-train."""


@command.command()
def app(
    project: ProjectPath = Path("studio"),
    host: Annotated[str, Option(help="An address of this machine's loopback.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
    demo: Annotated[bool, Option("--demo", help="If the project is new, start it with the demo song.")] = False,
    whisper: Whisper = Models.whisper,
    demucs: Demucs = Models.demucs,
    mfa_model: MfaModel = None,
) -> None:
    """Open the studio in a browser. A new project is created."""
    from app.server import serve

    serve(project, Models(whisper, demucs, mfa_model), host=host, port=port, demo=demo, announce=warn)


@command.command()
def add(
    project: ProjectPath,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Audio files, or folders of them.")],
    lyrics: Annotated[Path | None, Option(help="By default the .txt, .lrc or .lab of the same name.")] = None,
    language: Annotated[str, Option(help=_LANGUAGE)] = "hi",
    vocals: Annotated[bool, Option("--vocals", help="The audio is a cappella: do not separate it.")] = False,
    singer: Annotated[str, Option(help="Who sings.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add songs to a project."""
    from curation.adding import add_songs
    from curation.lyrics.language import load_language
    from curation.recordings import Recording, find_recordings

    recordings = find_recordings(paths)
    if lyrics is not None:
        if len(recordings) > 1:
            raise InputError(f"{lyrics}: --lyrics is for one song, and there are {len(recordings)}")
        recordings = [Recording(recordings[0].audio, lyrics)]
    with progress_bar() as progress:
        outcome = add_songs(
            project, recordings, load_language(language), vocals=vocals, singer=singer, progress=progress
        )
    finish(outcome, "added", as_json)


@command.command()
def remove(project: ProjectPath, name: Annotated[str, Argument(help="The song's name.")]) -> None:
    """Take a song out of a project. Adding it again with the same lyrics brings its corrections back."""
    from curation.project.folder import Project

    songs = Project(project).songs
    found = [record.song.number for record in songs.all() if record.song.name == name]
    if not found:
        raise InputError(f"{project}: has no song named “{name}”")
    songs.remove(found[0])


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
def export(
    project: ProjectPath,
    out: Annotated[Path, Argument(help="The folder to write.")],
    form: Annotated[Format, Option("--format")] = Format.OPENCPOP,
    drafts: Annotated[bool, Option("--drafts", help="Export the drafts too, not only what is approved.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a project's segments as a corpus."""
    from curation import exporting
    from curation.project.folder import Project

    with progress_bar() as progress:
        exported = exporting.export(Project(project), out, form=form, drafts=drafts, progress=progress)
    report(f"{out}: {exported}", asdict(exported), as_json)


@command.command()
def align(
    corpus: Annotated[Path, Argument(help="A folder of a cappella recordings, each with its lyrics beside it.")],
    language: Annotated[str, Argument(help=_LANGUAGE)],
    out: Annotated[Path, Argument(help="The folder for the TextGrids.")],
    learn_from: Annotated[Path | None, Option(help="A folder of corrected TextGrids and their audio.")] = None,
    backend: WhichBackend = Backend.HYBRID,
    cache: Annotated[Path | None, Option(envvar="LAPSDIFF_CACHE", help="By default the user's cache folder.")] = None,
    head: Annotated[str | None, Option(help="Another head, such as a project's aligner/head.safetensors.")] = None,
    whisper: Whisper = Models.whisper,
    mfa_model: MfaModel = None,
    as_json: AsJson = False,
) -> None:
    """Align lyrics to recordings without a project."""
    from platformdirs import user_cache_path

    from curation.lyrics.language import load_language

    spoken, models = load_language(language), Models(whisper=whisper, mfa=mfa_model, head=head)
    with progress_bar() as progress:
        from curation.aligning import align_folder

        outcome = align_folder(
            corpus, spoken, out, cache=cache or user_cache_path("lapsdiff"), models=models, backend=backend,
            learn_from=learn_from, progress=progress,
        )  # fmt: skip
    finish(outcome, "aligned", as_json)


@command.command()
def sing(
    scores: Annotated[Path, Argument(help="A list in Opencpop format.")],
    out: Annotated[Path, Argument(help="The folder for ID.wav of each line.")],
    voice: Annotated[Path, Option(help="A run of lapsdiff-train.")],
    seed: Annotated[int, Option(min=0, max=2**32)] = 0,
    predict_durations: Annotated[
        bool, Option("--predict-durations", help="Let the voice share each note's time among its phones.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Sing scores with a trained voice."""
    with progress_bar() as progress:
        from lapsdiff.run import Run
        from lapsdiff.voice import sing_list

        sung, notices = sing_list(
            scores, out, Run(voice), seed=seed, predict_durations=predict_durations, progress=progress
        )
    text = "\n".join([*notices, f"{out}: sang {len(sung)} line{'s' * (len(sung) != 1)}"])
    report(text, {"done": [score.id for score in sung], "notices": notices}, as_json)


def main() -> None:
    run(command)
