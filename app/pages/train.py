"""Train: teach a voice the exported corpus."""

import gradio as gr

from annotations.errors import InputError
from app.pages.widgets import job_report, live, note, shown_to_user, stop_button, table
from app.studio import Studio
from curation.settings import Format
from lapsdiff.run import runs_in


def train_page(studio: Studio, timer: gr.Timer) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            minutes = gr.Number(
                15, label="Minutes to train", minimum=0.1, maximum=10_000,
                info="The model's size suits this machine. Training again on the same export goes on where it stopped.",
            )  # fmt: skip
            with gr.Row():
                start = gr.Button("Train", variant="primary")
                stop_button(studio, timer, "train")
        with gr.Column(scale=3):
            live(timer, lambda: _voices(studio))
            live(timer, lambda: job_report(studio, "train"))

    def train(how_long: float | None) -> None:
        with shown_to_user():
            if not how_long:
                raise InputError("say how many minutes to train")
            if not (studio.project.export_path(Format.OPENCPOP) / "segments").is_dir():
                raise InputError("export an Opencpop corpus first")
            if studio.is_busy("train") or studio.is_busy("export"):
                raise InputError("wait for the running export or training to end, or stop it")
        studio.start("train", minutes=how_long)

    start.click(train, minutes)


def _voices(studio: Studio) -> str:
    rows = [
        (run.path.name, run.read_config().size, checks[-1] if (checks := run.read_checks()) else "just begun")
        for run in runs_in(studio.project.runs)[::-1]
    ]
    return (
        table(("Voice", "Size", "Trained"), rows)
        if rows
        else note("No voice yet. Export a corpus, then train.", "empty")
    )
