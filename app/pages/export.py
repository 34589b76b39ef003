"""Export: write the corpus into the project's folder."""

import gradio as gr

from app.pages.widgets import job_report, live, note, stop_button, table
from app.studio import Studio
from curation.settings import Format

_FORMATS = [("Opencpop corpus, for training", Format.OPENCPOP.value), ("TextGrids, for Praat", Format.TEXTGRID.value)]


def export_page(studio: Studio, timer: gr.Timer) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            form = gr.Radio(_FORMATS, value=Format.OPENCPOP.value, label="Format")
            drafts = gr.Checkbox(label="Include the drafts", info="Otherwise only approved segments are exported.")
            with gr.Row():
                start = gr.Button("Export", variant="primary")
                stop_button(studio, timer, "export")
        with gr.Column(scale=3):
            live(timer, lambda: _totals(studio))
            live(timer, lambda: job_report(studio, "export"))
    start.click(lambda chosen, with_drafts: studio.start("export", format=chosen, drafts=with_drafts), [form, drafts])


def _totals(studio: Studio) -> str:
    totals = studio.project.overview.totals()
    rows = [(status.capitalize(), count, f"{minutes:.1f}") for status, (count, minutes) in totals.items() if count]
    return (
        table(("Status", "Segments", "Minutes"), rows)
        if rows
        else note("Nothing to export yet. Add a song first.", "empty")
    )
