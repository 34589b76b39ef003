"""Compare: the poster's table and plots for the project's voices, and its listening test."""

import math

import gradio as gr

from annotations.errors import InputError
from app.access import require_owner
from app.pages.widgets import Live, heading, link, note, shown_to_user, table, user_of
from app.studio import Studio
from curation.project.accounts import User
from curation.project.folder import Project
from curation.project.ratings import Ratings
from curation.settings import Role
from lapsdiff.evaluation.estimates import opinion_scores

_FILES = {
    "report.html": "The report",
    "results.md": "Markdown",
    "results.csv": "CSV",
    "results.tex": "LaTeX",
    "pitch.png": "F0 figure",
}


def compare_page(studio: Studio, live: Live) -> None:
    with gr.Row():
        with gr.Column(scale=1, min_width=280):
            voices = gr.CheckboxGroup(
                [], label="Voices", info="They sing the test split of the last export. The first is the baseline."
            )
            folders = gr.Textbox(
                label="Other systems",
                info="On each line, a run or a folder of ID.wav on the server.",
                lines=2,
                max_length=5000,
            )
            measure = gr.Button("Measure", variant="primary")
            live.job("evaluate")
            segments = gr.Number(5, label="Segments to listen to", precision=0, minimum=1, maximum=100)
            listen = gr.Button("Make a listening test")
            live.job("listening")
            live.html_for(lambda user: _opinions(studio.project, user))
        with gr.Column(scale=3):
            live.html(lambda: _report(studio.project))
    live.choices(voices, lambda: [run.path.name for run in studio.voices()[::-1]])

    def systems(names: list[str], others: str, request: gr.Request) -> list[str]:
        with shown_to_user():
            if paths := [line.strip() for line in others.splitlines() if line.strip()]:
                require_owner(user_of(request), "name a path on the server")
            studio.require_corpus()
            if not (paths := [str(run.path) for run in studio.voices()[::-1] if run.path.name in names] + paths):
                raise InputError("choose a voice first")
        return paths

    def evaluate(names: list[str], others: str, request: gr.Request) -> None:
        studio.start("evaluate", systems=systems(names, others, request))

    def make_test(names: list[str], others: str, count: int | None, request: gr.Request) -> None:
        with shown_to_user():
            require_owner(user_of(request), "make a listening test")
        studio.start("listening", systems=systems(names, others, request), segments=count or 1)

    measure.click(evaluate, [voices, folders])
    listen.click(make_test, [voices, folders, segments])


def _report(project: Project) -> str:
    if not (report := project.evaluation / "report.html").exists():
        return note("Choose voices and press Measure, for the poster's table and plots.", "empty")
    links = " · ".join(link(label, f"/downloads/evaluation/{name}", download=True) for name, label in _FILES.items())
    address = f"/downloads/evaluation/report.html?at={report.stat().st_mtime_ns}"
    return f'<p class="note">Download: {links}</p><iframe class="report" title="The report" src="{address}"></iframe>'


def _opinions(project: Project, user: User) -> str:
    """Only an owner sees the result, since the others may still be listening."""
    ratings = Ratings(project)
    if not ratings.left_for(user.name)[1]:
        return ""
    scores = opinion_scores(ratings.given()) if user.role is Role.OWNER else {}
    rows = [
        (name, f"{mean:.2f}" + f" ± {margin:.2f}" * (not math.isnan(margin)), size)
        for name, (mean, margin, size) in scores.items()
    ]
    results = table(("System", "MOS, 95%", "Listeners"), rows) if rows else ""
    return heading("Listening test") + f'<p class="note">{link("Take the test", "/listen")}</p>{results}'
