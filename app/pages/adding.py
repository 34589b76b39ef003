"""The form that adds recordings and their lyrics."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import gradio as gr

from annotations.errors import InputError
from app.pages.reading import reading_panel
from app.pages.widgets import note, shown_to_user, user_of
from app.studio import Studio
from curation.adding import Details, add_demo, add_songs
from curation.lyrics.language import load_language
from curation.lyrics.lines import LYRICS_SUFFIXES, read_lyrics
from curation.recordings import Outcome, Recording, find_recordings
from curation.settings import SHORTEST_NOTE_RANGE, Backend

_BACKENDS = [("Built in", Backend.HYBRID.value), ("Montreal Forced Aligner", Backend.MFA.value)]


def adding_form(studio: Studio, listing: Callable[[], None]) -> None:
    """`listing` builds the list of songs that stands beside it."""
    project = studio.project
    with gr.Row():
        with gr.Column(scale=2):
            files = gr.File(
                label="Audio files, and any lyrics files of the same names", file_count="multiple", height=170
            )
            lyrics = gr.Textbox(
                label="Lyrics",
                placeholder="For one song, paste them here, in Devanagari or romanised.",
                lines=5,
                max_lines=5,
            )
            vocals = gr.Checkbox(label="The audio is the voice alone, so do not separate it")
            with gr.Accordion("Singer, language and aligner", open=False):
                singer = gr.Textbox(label="Singer", max_length=200)
                stem = gr.File(label="For one song: its vocal, if you have separated it elsewhere", height=120)
                dictionary = gr.File(
                    label="For a language other than Hindi: its dictionary (word, tab, IPA phones)", height=120
                )
                backend = gr.Radio(_BACKENDS, value=Backend.HYBRID.value, label="Aligner")
                shortest = gr.Slider(
                    *SHORTEST_NOTE_RANGE,
                    value=lambda: project.shortest_note,
                    step=0.01,
                    label="Shortest note, in seconds",
                    info="A shorter turn of pitch is an ornament. Annotate applies it to untouched drafts.",
                )
            with gr.Row():
                add = gr.Button("Add and annotate", variant="primary")
                demo = gr.Button("Try the synthetic demo")
            said = gr.HTML(js_on_load=None)
        with gr.Column(scale=3):
            reading_panel(
                studio, lyrics, dictionary, lambda words: project.languages.with_chosen(load_language(words or "hi"))
            )
            listing()
            with gr.Row():
                again = gr.Button("Annotate what is left", scale=0, min_width=220)

    def annotate(aligner: str, shortest_note: float) -> None:
        studio.start("annotate", backend=aligner, shortest_note=shortest_note)

    def show_lyrics(uploads: list[str] | None) -> object:
        """One song's lyrics file goes into the box, where its reading can be seen."""
        texts = [Path(upload) for upload in uploads or [] if Path(upload).suffix.lower() in LYRICS_SUFFIXES]
        with shown_to_user():
            return read_lyrics(texts[0]) if len(texts) == 1 and len(uploads or []) <= 2 else gr.skip()

    def add_uploads(
        uploads: list[str] | None,
        typed: str,
        a_cappella: bool,
        who: str,
        vocal: str | None,
        words: str | None,
        aligner: str,
        shortest_note: float,
        request: gr.Request,
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> tuple[object, object, object, str]:
        details = Details(
            a_cappella, Path(vocal) if vocal else None, who.strip(), author=user_of(request).name, models=studio.models
        )
        with shown_to_user(), tempfile.TemporaryDirectory() as name:
            recordings = _recordings(side_by_side(uploads or [], Path(name)), typed, Path(name))
            outcome = add_songs(project.path, recordings, load_language(words or "hi"), details, progress)
        if outcome.done:
            annotate(aligner, shortest_note)
        report = _report(outcome, str(Path(name) / "_")[:-1])
        # What could not be added stays in the form, to be mended.
        return (gr.skip(), gr.skip(), gr.skip(), report) if outcome.failures else (None, "", None, report)

    def add_the_demo() -> str:
        with shown_to_user():
            outcome = add_demo(project.path)
        studio.start("annotate")
        return _report(outcome, "") if outcome.done else note("The demo song is in the project already.")

    files.upload(show_lyrics, files, lyrics, show_progress="hidden")
    inputs = [files, lyrics, vocals, singer, stem, dictionary, backend, shortest]
    add.click(add_uploads, inputs, [files, lyrics, stem, said], show_progress_on=files)
    demo.click(add_the_demo, None, said)
    again.click(annotate, [backend, shortest])


def side_by_side(uploads: list[str], folder: Path) -> list[Path]:
    """Gradio keeps each upload in a folder of its own; here they lie together, as they did for the user."""
    for name, count in Counter(Path(upload).name.casefold() for upload in uploads).items():
        if count > 1:
            raise InputError(f"two files are named {name}; add them one at a time")
    return [Path(shutil.copy(upload, folder)) for upload in uploads]


def _recordings(files: list[Path], typed: str, folder: Path) -> list[Recording]:
    texts = [file for file in files if file.suffix.lower() in LYRICS_SUFFIXES]
    recordings = find_recordings([file for file in files if file not in texts])
    if not recordings:
        raise InputError("choose an audio file first")
    if typed.strip():
        if len(recordings) > 1:
            raise InputError("pasted lyrics are for one song; for several, add a lyrics file of the same name for each")
        texts = [folder / "pasted lyrics"]
        texts[0].write_text(typed, encoding="utf-8")
    return [Recording(recordings[0].audio, texts[0])] if len(recordings) == len(texts) == 1 else recordings


def _report(outcome: Outcome, folder: str) -> str:
    added = note(f"Added {', '.join(outcome.done)}." if outcome.done else "", "done")
    lines = [(line, "") for line in outcome.notices] + [(line, "failed") for line in outcome.failures]
    return added + "".join(note(line.replace(folder, ""), kind) for line, kind in lines)
