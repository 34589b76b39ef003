"""How long work reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share that is done, from 0 to 1, and what is being worked on."""


def silent(share: float, doing: str) -> None:
    """Progress that nobody watches."""


def part_of(progress: Progress, start: float, stop: float, subject: str = "") -> Progress:
    """Progress of a step that takes the whole from `start` to `stop`."""
    return lambda share, doing: progress(start + share * (stop - start), f"{subject}: {doing}" if subject else doing)
