"""Songs: bring recordings in, watch them being annotated, and look after each."""

import gradio as gr

from annotations.segment import Status
from annotations.units import samples_to_clock
from app.pages.adding import adding_form
from app.pages.importing import importing_form
from app.pages.pronunciations import pronunciations_form
from app.pages.song import song_form
from app.pages.widgets import Live, note, table
from app.studio import Studio


def songs_page(studio: Studio, live: Live) -> None:
    def listing() -> None:
        live.html(lambda: _songs(studio))
        live.job("annotate")

    with gr.Tabs(elem_classes="inner"):
        with gr.Tab("Add"):
            adding_form(studio, listing)
        with gr.Tab("Import labels"):
            importing_form(studio, live)
        with gr.Tab("Edit a song"):
            song_form(studio, live)
        with gr.Tab("Pronunciations") as tab:
            pronunciations_form(studio, live, tab)


def _songs(studio: Studio) -> str:
    counts, rows = studio.project.overview.counts_by_song(), []
    for record in reversed(studio.project.songs.all()):
        song, own = record.song, counts.get(record.song.number, {})
        progress = f"{own.get(Status.APPROVED, 0)} of {sum(own.values())}" if record.annotated else "not annotated yet"
        rows.append(
            (song.name, song.singer, samples_to_clock(song.length)[:-2], progress, own.get(Status.FLAGGED) or "")
        )
    if not rows:
        return note("No songs yet. Add a recording with its lyrics, or try the demo song.", "empty")
    return table(("Song", "Singer", "Length", "Segments approved", "Flagged"), rows)
