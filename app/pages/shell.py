"""The page around the five steps, which always says what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from annotations.segment import Status
from annotations.text import counted
from app.editor.routes import STATIC
from app.pages.compare import compare_page
from app.pages.export import export_page
from app.pages.sing import sing_page
from app.pages.songs import songs_page
from app.pages.team import team_page
from app.pages.train import train_page
from app.pages.widgets import Live, note
from app.studio import Studio

_TITLE = "LAPS-Diff Studio"
_LINKS = '<script type="module" src="/pages/static/links.js"></script>'
_FONTS = ["system-ui", "Noto Sans", "Noto Sans Devanagari", "Nirmala UI", "sans-serif"]


def next_step(studio: Studio) -> tuple[str, str]:
    """The page to go to, and what to do there."""
    project = studio.project
    totals = project.overview.totals()
    approved, waiting = totals[Status.APPROVED][0], totals[Status.DRAFT][0] + totals[Status.FLAGGED][0]
    if not approved and not waiting:
        if studio.is_busy("annotate"):
            return "songs", "Wait for the first draft. Its segments will appear under Correct."
        if project.songs.names():
            return "songs", "Annotate your songs."
        return "songs", "Add a song and its lyrics, or try the demo song."
    if studio.is_busy("train"):
        return "train", "The voice is training. You can go on correcting meanwhile."
    exported = studio.has_corpus
    if waiting and not exported:
        done = " Then export, or export now what you have approved." if approved else ""
        return "correct", f"Listen, correct and approve: {counted(waiting, 'segment')} to go.{done}"
    if not exported:
        return "export", "Every segment is reviewed. Export the corpus."
    if not studio.voices():
        return "train", "The corpus is exported. Train a voice on it."
    return "sing", "Hear your voice sing." + (
        f" For a better one, correct the {waiting} segments left." if waiting else ""
    )


def mount_pages(api: FastAPI, studio: Studio, *, largest_upload: str) -> FastAPI:
    with gr.Blocks(title=_TITLE, analytics_enabled=False, fill_width=True) as blocks:
        live, pages = Live(studio), dict[str, gr.Tab]()

        @contextmanager
        def page(name: str, label: str, **options: object) -> Iterator[None]:
            live.page = name
            with gr.Tab(label, id=name, **(options or {"elem_classes": "page"})) as pages[name]:
                yield

        with gr.Row(elem_id="header"):
            gr.HTML(f"<h1>{_TITLE}</h1>", js_on_load=None, scale=0, min_width=190)
            live.html(lambda: note(next_step(studio)[1]), elem_id="next", scale=1)
            go = gr.Button("Go there", size="sm", scale=0, min_width=90)
        with gr.Tabs() as tabs:
            with page("songs", "1 Songs"):
                songs_page(studio, live)
            with page("correct", "2 Correct", elem_id="correct"):
                gr.HTML(
                    studio.project.identity,
                    html_template=(STATIC / "editor.html").read_text(encoding="utf-8"), apply_default_css=False,
                    js_on_load="import('/editor/static/main.js').then((editor) => editor.mount(element));",
                )  # fmt: skip
            with page("export", "3 Export"):
                export_page(studio, live)
            with page("train", "4 Train"):
                train_page(studio, live)
            with page("sing", "5 Sing"):
                sing_page(studio, pages["sing"])
            with page("compare", "Compare"):
                compare_page(studio, live)
            with page("team", "Team"):
                team_page(studio, live)
        go.click(lambda: gr.Tabs(selected=next_step(studio)[0]), None, tabs, show_progress="hidden")
        live.follow(blocks, pages)
    theme = gr.themes.Default(primary_hue="indigo", neutral_hue="slate", font=_FONTS, font_mono=["monospace"])
    theme.set(body_text_color_subdued="*neutral_500", checkbox_border_color_dark="*neutral_400")
    # Linked, because Gradio rewrites the selectors of styles that it is given.
    styles = "".join(f'<link rel="stylesheet" href="/{name}/static/{name}.css">' for name in ("pages", "editor"))
    api.mount("/pages/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return gr.mount_gradio_app(
        api,
        blocks,
        "/",
        theme=theme,
        head=styles + _LINKS,
        footer_links=[],
        max_file_size=largest_upload,
        ssr_mode=False,
        enable_monitoring=False,
    )
