"""The form for one song: its lyrics and hints, the order in which it is sung, its sounds, and what is known of it."""

from pathlib import Path
from typing import get_args

import gradio as gr

from annotations.errors import ConflictError, InputError
from annotations.song import Sheet
from annotations.units import samples_to_clock
from app.access import require_owner
from app.pages.reading import reading_panel
from app.pages.widgets import Live, heading, note, player, shown_to_user, spot_link, table, user_of
from app.studio import Studio
from curation.project.folder import Project
from curation.project.songs import Record
from curation.settings import Split
from curation.sheets import hints_of, rewritten, sung_order
from curation.stems import Sound, bring_stem

_HINTS = "3@1:05 pins line 3 to that time. 2:10-2:30 is a stretch not to be used. Put spaces between hints."


def song_form(studio: Studio, live: Live) -> None:
    project = studio.project
    with gr.Row():
        with gr.Column(scale=2):
            which, loaded = gr.Dropdown(label="Song", value=None, choices=[]), gr.State()
            lyrics = gr.Textbox(
                label="Its lyrics", info="Only lines that you change are aligned again.", lines=6, max_lines=6
            )
            hints = gr.Textbox(label="Hints", info=_HINTS, max_length=10_000)
            with gr.Accordion("Singer, source, licence and split", open=False):
                facts = [gr.Textbox(label=label, max_length=1000) for label in ("Sung by", "Source", "Licence")]
                split = gr.Radio(
                    [str(each) for each in Split], label="Split", info="Unless you choose, its first export does."
                )
            with gr.Accordion("Another vocal stem", open=False):
                stem = gr.File(label="From another separator. The labels stay, and any delay is removed.", height=120)
            with gr.Row():
                keep, remove = (
                    gr.Button("Keep the changes", variant="primary"),
                    gr.Button("Remove the song", variant="stop"),
                )
            said = gr.HTML(js_on_load=None)
            with gr.Accordion("Removed songs", open=False), gr.Row(equal_height=True):
                removed, restore = (
                    gr.Dropdown(label="Removed", value=None, choices=[]),
                    gr.Button("Bring it back", scale=0),
                )
        with gr.Column(scale=3):
            shown = gr.HTML(note("Choose a song to see the order in which it is sung.", "empty"), js_on_load=None)
            with gr.Accordion("How its lyrics are read", open=False):
                reading_panel(studio, lyrics, which, lambda number: project.language(chosen(number)))
    live.choices(which, lambda: [(name, number) for number, name in project.songs.names()])
    live.choices(removed, lambda: [(each.song.name, each.song.number) for each in project.songs.all(removed=True)])

    def chosen(number: int | None) -> Record:
        if number is None:
            raise InputError("choose a song first")
        return project.songs.get(number)

    def load(number: int | None) -> list[object]:
        with shown_to_user():
            record = chosen(number)
        song, sheet = record.song, record.song.sheet
        return [
            sheet,
            sheet.lyrics,
            " ".join(hints_of(sheet)),
            song.singer,
            song.source,
            song.licence,
            record.split,
            None,
            _about(project, record),
        ]

    def store(
        number: int | None,
        before: Sheet,
        text: str,
        typed: str,
        singer: str,
        source: str,
        licence: str,
        where: str | None,
        vocal: str | None,
        request: gr.Request,
    ) -> list[object]:
        with shown_to_user():
            record, lines = chosen(number), ["Stored."]
            if text != before.lyrics or typed.split() != hints_of(before):
                from curation.revising import revise  # torch takes seconds to load.

                if record.song.sheet != before:
                    raise ConflictError(
                        "the song's lyrics or hints were changed elsewhere; copy your text, and choose the song again"
                    )
                sheet = rewritten(record.song, text, project.language(record), hints=typed.split())
                lines = [f"{str(revise(studio.drafter(), record, sheet, user_of(request).name)).capitalize()}."]
            project.songs.describe(
                record.song.number, singer=singer.strip(), source=source.strip(), licence=licence.strip()
            )
            project.songs.set_splits({record.song.number: where} if where else {})
            lines += [bring_stem(project, record, Path(vocal))] if vocal else []
        if project.needs_work(chosen(number)):
            studio.start("annotate")
        return [*load(number), note("\n".join(lines), "done")]

    def set_aside(number: int | None, request: gr.Request) -> tuple[None, str]:
        with shown_to_user():
            require_owner(user_of(request), "remove a song")
            project.songs.remove((song := chosen(number).song).number)
        return None, note(f"Removed {song.name}. It can be brought back under Removed songs.", "done")

    def bring_back(number: int | None) -> tuple[None, str]:
        with shown_to_user():
            return None, note(f"{project.songs.restore(chosen(number).song.number).song.name} is back.", "done")

    form = [loaded, lyrics, hints, *facts, split, stem]
    which.select(load, which, [*form, shown], show_progress="hidden")
    keep.click(store, [which, *form], [*form, shown, said], show_progress_on=shown)
    remove.click(set_aside, which, [which, said], show_progress="hidden")
    restore.click(bring_back, removed, [removed, said], show_progress="hidden")


def _about(project: Project, record: Record) -> str:
    song = project.song(record)
    if not song.segments:
        return note("This song is not annotated yet.", "empty")

    def when(start: int | None) -> str:
        holder = next((segment for segment in song.segments if start is not None and segment.end > start), None)
        return (
            spot_link(samples_to_clock(start), holder.id, start - holder.start)
            if holder and start is not None
            else "not sung"
        )

    rows = [(when(turn.start), turn.number or "–", turn.text) for turn in sung_order(song, project.language(record))]
    sounds = ["vocal"] if record.audio.a_cappella else get_args(Sound)
    players = (
        player(sound.capitalize(), f"/downloads/songs/{song.number}/{sound}?v={record.audio.vocal[-16:]}")
        for sound in sounds
    )
    return (
        heading("The order in which it is sung")
        + table(("Time", "Line", "Words"), rows)
        + f'<div class="sounds">{"".join(players)}</div>'
    )
