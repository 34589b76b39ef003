"""Pieces that several pages show. Everything that goes into HTML here is escaped."""

import html
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import gradio as gr

from annotations.errors import StudioError, cause_of
from app.studio import Studio
from curation.project.accounts import User
from curation.project.jobs import State

_MOST_ROWS = 200


class Markup(str):
    """HTML that is safe to show as it is."""


@contextmanager
def shown_to_user() -> Iterator[None]:
    """Turn an error that the user can act on into a message on the page."""
    try:
        yield
    except (StudioError, OSError) as error:
        raise gr.Error(html.escape(cause_of(error)), title="Not done", print_exception=False) from None


def user_of(request: gr.Request) -> User:
    return request.request.state.user


def note(text: str, kind: str = "") -> str:
    return f'<p class="note {kind}">{html.escape(text)}</p>' if text else ""


def heading(text: str) -> str:
    return f'<h2 class="heading">{html.escape(text)}</h2>'


def link(text: str, address: str, *, download: bool = False) -> Markup:
    return Markup(f'<a href="{html.escape(address)}"{" download" * download}>{html.escape(text)}</a>')


def spot_link(text: str, segment: str, at: int = 0) -> Markup:
    """It opens the editor so many samples into a segment."""
    return Markup(f'<a href="#" data-segment="{html.escape(segment)}" data-at="{at}">{html.escape(text)}</a>')


def figure(title: str, markup: str) -> str:
    return f'<figure class="sound"><figcaption>{html.escape(title)}</figcaption>{markup}</figure>'


def player(title: str, address: str) -> str:
    return figure(title, f'<audio controls preload="none" src="{html.escape(address)}"></audio>')


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        texts = (cell if isinstance(cell, Markup) else html.escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>" if cells else ""

    rows = list(rows)
    body = line(header, "th") + "".join(line(row, "td") for row in rows[:_MOST_ROWS])
    return f'<div class="listing"><table>{body}</table></div>' + note(
        f"and {len(rows) - _MOST_ROWS} more" * (len(rows) > _MOST_ROWS)
    )


class Live:
    """The parts of the pages that keep up with the project. One request a second renews those of the open page."""

    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        self.page: str | None = None
        """The page that is being built. With None, a part is on every page."""
        self._parts: list[tuple[str | None, gr.Component, Callable[[User], object]]] = []

    def html(self, render: Callable[[], str], **options: object) -> None:
        self.html_for(lambda _: render(), **options)

    def html_for(self, render: Callable[[User], str], **options: object) -> None:
        self._parts.append((self.page, gr.HTML(js_on_load=None, **options), render))

    def choices(self, component: gr.Component, listed: Callable[[], Sequence[object]]) -> None:
        self._parts.append((self.page, component, lambda _: gr.update(choices=listed())))

    def job(self, kind: str) -> None:
        """Its progress with a button to stop it, or how it ended."""
        self.html(lambda: self._report(kind))
        button = gr.Button("Stop", variant="stop", visible=False, size="sm")
        self._parts.append((self.page, button, lambda _: gr.update(visible=self.studio.is_busy(kind))))

        def stop(request: gr.Request) -> None:
            with shown_to_user():
                self.studio.stop(kind, user_of(request))

        button.click(stop)

    def follow(self, blocks: gr.Blocks, tabs: dict[str, gr.Tab]) -> None:
        """Call it once the pages are built. A part is sent again only when it has changed."""
        page, last = gr.State(next(iter(tabs))), gr.State({})

        def renew(shown: str, before: dict[int, int], request: gr.Request) -> list[object]:
            updates = []
            for index, (own, _, render) in enumerate(self._parts):
                now = render(user_of(request)) if own in (None, shown) else None
                changed = now is not None and before.get(index) != hash(str(now))
                updates.append(now if changed else gr.skip())
                before[index] = hash(str(now)) if changed else before.get(index, 0)
            return [before, *updates]

        outputs, quiet = (
            [last, *(component for _, component, _ in self._parts)],
            {"show_progress": "hidden", "queue": False},
        )
        gr.on([blocks.load, gr.Timer(1).tick], renew, [page, last], outputs, **quiet)
        for name, tab in tabs.items():
            tab.select(lambda name=name: name, None, page, **quiet).then(renew, [page, last], outputs, **quiet)

    def _report(self, kind: str) -> str:
        job = self.studio.jobs.current(kind)
        if job is None:
            return ""
        if job.active:
            return f'<progress value="{job.share:.3f}"></progress>{note(job.message or "starting")}'
        cut_short = job.state in (State.STOPPED, State.INTERRUPTED)
        return note(f"The last job {job.message}." if cut_short else job.message, str(job.state))
