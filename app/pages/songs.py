"""Songs: add recordings and their lyrics, and watch them being annotated."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import gradio as gr

from annotations.errors import InputError
from annotations.segment import Status
from annotations.units import samples_to_seconds
from app.pages.widgets import job_report, live, note, shown_to_user, stop_button, table
from app.studio import Studio
from curation.adding import add_demo, add_songs
from curation.lyrics.language import load_language
from curation.lyrics.lines import LYRICS_SUFFIXES
from curation.recordings import Outcome, Recording, find_recordings
from curation.settings import SHORTEST_NOTE_RANGE, Backend

_BACKENDS = [("Built in", Backend.HYBRID.value), ("Montreal Forced Aligner", Backend.MFA.value)]


def songs_page(studio: Studio, timer: gr.Timer, tab: gr.Tab) -> None:
    project = studio.project
    with gr.Row():
        with gr.Column(scale=2):
            files = gr.File(
                label="Audio files, and any lyrics files of the same names", file_count="multiple", height=150
            )
            lyrics = gr.Textbox(
                label="Lyrics", placeholder="For one song, paste them here in Devanagari.", lines=4, max_lines=4
            )
            vocals = gr.Checkbox(label="The audio is the voice alone, so do not separate it")
            with gr.Accordion("Singer, language and aligner", open=False):
                singer = gr.Textbox(label="Singer", max_length=200)
                dictionary = gr.File(
                    label="For a language other than Hindi: its dictionary (word, tab, IPA phones)", height=120
                )
                backend = gr.Radio(_BACKENDS, value=Backend.HYBRID.value, label="Aligner")
                shortest = gr.Slider(
                    *SHORTEST_NOTE_RANGE, value=lambda: project.shortest_note, step=0.01,
                    label="Shortest note, in seconds",
                    info="A shorter turn of pitch is an ornament. Annotate applies it to untouched drafts.",
                )  # fmt: skip
            with gr.Row():
                add = gr.Button("Add and annotate", variant="primary")
                demo = gr.Button("Try the synthetic demo song")
            said = gr.HTML(js_on_load=None)
        with gr.Column(scale=3):
            live(timer, lambda: _songs(studio))
            live(timer, lambda: job_report(studio, "annotate"))
            with gr.Row():
                again = gr.Button("Annotate what is left", scale=0, min_width=220)
                stop_button(studio, timer, "annotate")
            with gr.Accordion("Remove a song", open=False) as removing, gr.Row(equal_height=True):
                which = gr.Dropdown(
                    label="Song", info="Adding it again with the same lyrics brings its corrections back."
                )
                remove = gr.Button("Remove", variant="stop", scale=0)

    def annotate(aligner: str, shortest_note: float) -> None:
        studio.start("annotate", backend=aligner, shortest_note=shortest_note)

    def add_uploads(
        uploads: list[str] | None, typed: str, a_cappella: bool, who: str, words: str | None, aligner: str,
        shortest_note: float, progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> tuple[object, object, str]:  # fmt: skip
        with shown_to_user(), tempfile.TemporaryDirectory() as name:
            recordings = _gathered([Path(upload) for upload in uploads or []], typed, Path(name))
            outcome = add_songs(
                project.path, recordings, load_language(words or "hi"), vocals=a_cappella, singer=who.strip(),
                progress=progress,
            )  # fmt: skip
        if outcome.done:
            annotate(aligner, shortest_note)
        report = _report(outcome, str(Path(name) / "_")[:-1])
        # What could not be added stays in the form, to be mended.
        return (gr.skip(), gr.skip(), report) if outcome.failures else (None, "", report)

    def add_the_demo() -> str:
        with shown_to_user():
            outcome = add_demo(project.path)
        studio.start("annotate")
        return _report(outcome, "") if outcome.done else note("The demo song is in the project already.")

    def choices() -> object:
        return gr.update(choices=[(record.song.name, record.song.number) for record in project.songs.all()], value=None)

    def remove_song(number: int | None) -> object:
        if number is not None:
            project.songs.remove(number)
        return choices()

    add.click(
        add_uploads,
        [files, lyrics, vocals, singer, dictionary, backend, shortest],
        [files, lyrics, said],
        show_progress_on=files,
    )
    demo.click(add_the_demo, None, said)
    again.click(annotate, [backend, shortest])
    gr.on([tab.select, removing.expand, said.change], choices, None, which, show_progress="hidden")
    remove.click(remove_song, which, which)


def _gathered(uploads: list[Path], typed: str, folder: Path) -> list[Recording]:
    """Gradio keeps each upload in a folder of its own; here they lie side by side, as they did for the user."""
    for name, count in Counter(upload.name.casefold() for upload in uploads).items():
        if count > 1:
            raise InputError(f"two files are named {name}; add them one at a time")
    copies = [Path(shutil.copy(upload, folder)) for upload in uploads]
    texts = [copy for copy in copies if copy.suffix.lower() in LYRICS_SUFFIXES]
    recordings = find_recordings([copy for copy in copies if copy not in texts])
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


def _songs(studio: Studio) -> str:
    counts = studio.project.overview.counts_by_song()
    rows = []
    for record in studio.project.songs.all():
        song, own = record.song, counts.get(record.song.number, {})
        minutes, seconds = divmod(round(samples_to_seconds(song.length)), 60)
        progress = f"{own.get(Status.APPROVED, 0)} of {sum(own.values())}" if record.annotated else "not annotated yet"
        rows.append((song.name, song.singer, f"{minutes}:{seconds:02}", progress, own.get(Status.FLAGGED) or ""))
    if not rows:
        return note("No songs yet. Add a recording with its lyrics, or try the demo song.", "empty")
    return table(("Song", "Singer", "Length", "Segments approved", "Flagged"), rows)
