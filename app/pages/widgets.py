"""Pieces that several pages show. Everything that goes into HTML here is escaped."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import gradio as gr

from annotations.errors import StudioError, cause_of
from app.studio import Studio
from curation.project.jobs import State


@contextmanager
def shown_to_user() -> Iterator[None]:
    """Turn an error that the user can act on into a message on the page."""
    try:
        yield
    except (StudioError, OSError) as error:
        raise gr.Error(html.escape(cause_of(error)), title="Not done", print_exception=False) from None


def note(text: str, kind: str = "") -> str:
    return f'<p class="note {kind}">{html.escape(text)}</p>' if text else ""


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f'<div class="listing"><table>{line(header, "th")}{"".join(line(row, "td") for row in rows)}</table></div>'


def job_report(studio: Studio, kind: str) -> str:
    job = studio.jobs.current(kind)
    if job is None:
        return ""
    if job.active:
        return f'<progress value="{job.share:.3f}"></progress>{note(job.message or "starting")}'
    text = f"The last job {job.message}." if job.state is State.STOPPED else job.message
    return note(text, str(job.state))


def live(timer: gr.Timer, render: Callable[[], str], **options: object) -> gr.HTML:
    """HTML that keeps up with the project, and is sent again only when it has changed."""
    shown, last = gr.HTML(render, js_on_load=None, **options), gr.State("")

    def refresh(before: str) -> object:
        now = render()
        return gr.skip() if now == before else (now, now)

    timer.tick(refresh, last, [shown, last], show_progress="hidden", api_visibility="private", queue=False)
    return shown


def stop_button(studio: Studio, timer: gr.Timer, kind: str) -> None:
    button = gr.Button("Stop", variant="stop", visible=False, scale=0)
    button.click(lambda: studio.jobs.stop(kind))
    timer.tick(lambda: gr.update(visible=studio.is_busy(kind)), None, button, show_progress="hidden", queue=False)
