"""What every command shares: progress, figures, and a one-line cause in place of a traceback."""

import io
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from annotations.errors import StudioError, cause_of
from annotations.text import counted
from curation.sound.progress import Progress

if TYPE_CHECKING:
    from curation.recordings import Outcome

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_LOG_SECONDS = 10


def new_command() -> typer.Typer:
    return typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )


def run(command: typer.Typer) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        command()
    except (StudioError, OSError) as error:
        warn(f"error: {cause_of(error)}")
        sys.exit(1)


def warn(line: str) -> None:
    typer.echo(line, err=True)


def report(text: str, figures: object, as_json: bool) -> None:
    typer.echo(json.dumps(figures, ensure_ascii=False) if as_json else text)


def finish(outcome: "Outcome", verb: str, as_json: bool) -> None:
    """Report a batch, and fail if any song of it did."""
    for line in () if as_json else outcome.notices:
        typer.echo(line)
    if as_json or outcome.done or not outcome.failures:
        report(f"{verb} {counted(len(outcome.done), 'song')}", asdict(outcome), as_json)
    for line in outcome.failures:
        warn(f"error: {line}")
    if outcome.failures:
        raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line every ten seconds."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress
    from rich.console import Console

    doing = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn(), doing
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda share, text: bar.update(task, completed=share, description=text)


def _progress_lines() -> Progress:
    last = time.monotonic()

    def log(share: float, doing: str) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_SECONDS:
            last = time.monotonic()
            warn(f"{share:4.0%} {doing}")

    return log
