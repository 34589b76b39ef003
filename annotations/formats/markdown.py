"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence


def plain(text: object) -> str:
    return re.sub(r"[\\|<>\[\]*`~]|&(?=#?\w+;)|(?<!\w)_", r"\\\g<0>", " ".join(str(text).split()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head, *body = (f"| {' | '.join(map(plain, cells))} |\n" for cells in (header, *rows))
    return head + "|---" * len(header) + "|\n" + "".join(body)
