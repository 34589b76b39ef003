"""The text forms of a Praat TextGrid: long, short and chronological.

Praat reads only the quoted strings, the numbers and the ``<flags>`` of such a file, and so does this.
"""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from annotations.errors import InputError
from annotations.song import Tier
from annotations.text import read_text

_TOKEN = re.compile(r'"((?:[^"]|"")*+)("?)|![^\n]*|([-+\d<]\S*)|\S+')
_CLASSES = {"IntervalTier": False, "TextTier": True}


def read_grid(path: Path) -> list[Tier]:
    with path.open("rb") as file:
        if file.read(12) == b"ooBinaryFile":
            raise InputError(f"{path}: is a binary TextGrid; in Praat, save it as a text file")
    reader = _Reader(path, read_text(path, limit_mb=50))
    kind = reader.string("“File type”")
    if kind == "Praat chronological TextGrid text file":
        return _chronological(reader)
    if not kind.startswith("ooTextFile") or reader.string("“Object class”") != "TextGrid":
        raise InputError(f"{path}: is not a TextGrid")
    reader.times()
    return [_tier(reader) for _ in range(reader.count("the number of tiers") if reader.exists() else 0)]


def write_grid(path: Path, tiers: Sequence[Tier], end: float) -> None:
    """The long form, in UTF-8. Gaps between intervals are filled with empty ones."""
    span = f"xmin = 0\nxmax = {end!r}"
    lines = [
        'File type = "ooTextFile"\nObject class = "TextGrid"\n',
        span,
        f"tiers? <exists>\nsize = {len(tiers)}\nitem []:",
    ]
    for number, tier in enumerate(tiers, start=1):
        kind, items = ("TextTier", "points") if tier.points else ("IntervalTier", "intervals")
        marks = tier.marks if tier.points else list(_filled(tier, end))
        head = f'class = "{kind}"\nname = {_quoted(tier.name)}\n{span}\n{items}: size = {len(marks)}'
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in head.split("\n"))]
        for index, (start, stop, text) in enumerate(marks, start=1):
            fields = [f"number = {start!r}"] if tier.points else [f"xmin = {start!r}", f"xmax = {stop!r}"]
            fields.append(f"{'mark' if tier.points else 'text'} = {_quoted(text)}")
            lines += [f"        {items} [{index}]:", *(" " * 12 + field for field in fields)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def _filled(tier: Tier, end: float) -> Iterator[tuple[float, float, str]]:
    now = 0.0
    for start, stop, text in tier.marks:
        if text and (start := max(start, now)) < (stop := min(stop, end)):
            yield from [(now, start, "")] * (start > now)
            yield start, stop, text
            now = stop
    yield from [(now, end, "")] * (end > now)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text, self._at = path, text, 0
        self._tokens = (token for token in _TOKEN.finditer(text) if token[1] is not None or token[3])
        self._next = next(self._tokens, None)

    @property
    def done(self) -> bool:
        return self._next is None

    def fail(self, cause: str) -> InputError:
        return InputError(f"{self._path}, line {self._text.count(chr(10), 0, self._at) + 1}: {cause}")

    def string(self, what: str) -> str:
        token = self._take(what)
        if not token[2]:
            raise self.fail(f"{what} must be text in quotes" if token[3] else "a quote is not closed")
        return token[1].replace('""', '"')

    def number(self, what: str) -> float:
        token = self._take(what)
        try:
            value = float(token[3] or "nan")
        except ValueError:
            value = math.nan
        if not abs(value) < 1e9:
            raise self.fail(f"{what} must be a number, not {token[0][:30]}")
        return value

    def count(self, what: str) -> int:
        if (value := self.number(what)) < 0 or value % 1:
            raise self.fail(f"{what} must be a whole number")
        return int(value)

    def times(self) -> tuple[float, float]:
        start, end = self.number("a start time"), self.number("an end time")
        if end < start:
            raise self.fail(f"the end {end} is before the start {start}")
        return start, end

    def exists(self) -> bool:
        if (flag := self._take("<exists>")[0]) not in ("<exists>", "<absent>"):
            raise self.fail(f"<exists> is missing before {flag[:30]}")
        return flag == "<exists>"

    def heading(self) -> Tier:
        """The tier as it is with no marks of its own: one of intervals then has an empty one."""
        if (kind := self.string("a tier's class")) not in _CLASSES:
            raise self.fail(f"“{kind[:30]}” is not a class of tier; the tier before may have the wrong size")
        name = self.string("a tier's name")
        return Tier(name, ((*self.times(), ""),)[_CLASSES[kind] :], _CLASSES[kind])

    def mark(self, points: bool) -> tuple[float, float, str]:
        start, end = (time := self.number("a point's time"), time) if points else self.times()
        return start, end, self.string("a label")

    def _take(self, what: str) -> re.Match[str]:
        if (token := self._next) is None:
            self._at = len(self._text)
            raise self.fail(f"the file ends where {what} should come")
        self._at, self._next = token.start(), next(self._tokens, None)
        return token


def _tier(reader: _Reader) -> Tier:
    empty = reader.heading()
    return _marked(empty, [reader.mark(empty.points) for _ in range(reader.count("a tier's size"))])


def _chronological(reader: _Reader) -> list[Tier]:
    reader.times()
    headings = [reader.heading() for _ in range(reader.count("the number of tiers"))]
    marks: list[list[tuple[float, float, str]]] = [[] for _ in headings]
    while not reader.done:
        if not 1 <= (number := reader.count("a tier's number")) <= len(headings):
            raise reader.fail(f"there is no tier {number}")
        marks[number - 1].append(reader.mark(headings[number - 1].points))
    return list(map(_marked, headings, marks))


def _marked(empty: Tier, marks: list[tuple[float, float, str]]) -> Tier:
    return Tier(empty.name, tuple(sorted(marks, key=lambda mark: mark[:2])) or empty.marks, empty.points)
