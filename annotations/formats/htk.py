"""HTK labels, as NNSVS and vLabeler use them: ``start end phone``, in units of 100 ns."""

import re
from pathlib import Path

from annotations.errors import InputError
from annotations.labels import Labels, phone_name
from annotations.phones import BREATH, SILENCE
from annotations.segment import Segment
from annotations.text import numbered_lines
from annotations.tiers import Span, phone_tier
from annotations.units import SAMPLE_RATE, seconds_to_samples

_UNITS = 10_000_000
_LINE = re.compile(r"(\d{1,13}(?:\.\d+)?)\s+(\d{1,13}(?:\.\d+)?)\s+(\S+)(?:\s.*)?")
# In a label with its context, such as ``a^k-i+s=u…``, the phone lies between the minus and the plus.
_IN_CONTEXT = re.compile(r"[^-]*\^[^-]*-([^+]+)\+.*")
_PAUSES = {SILENCE: "pau", BREATH: "br"}


def is_htk(path: Path) -> bool:
    """MFA keeps lyrics under the same suffix."""
    return any(_LINE.fullmatch(line) for _, line in numbered_lines(path, limit_mb=50))


def read_htk(path: Path) -> Labels:
    rows = []
    for number, line in numbered_lines(path, limit_mb=50):
        if (match := _LINE.fullmatch(line)) is None or float(match[2]) < float(match[1]):
            raise InputError(f"{path}, line {number}: is not a start, a later end and a phone")
        rows.append((float(match[1]), float(match[2]), _IN_CONTEXT.sub(r"\1", match[3])))
    # Some editors write seconds. No recording is as short as 10 000 of HTK's units.
    unit = 1 if all(end < 10_000 for _, end, _ in rows) else _UNITS
    phones = [Span(seconds_to_samples(a / unit), seconds_to_samples(b / unit), phone_name(name)) for a, b, name in rows]
    return Labels(path.stem, str(path), phones)


def write_htk(path: Path, segment: Segment) -> None:
    """Times count from the segment's start."""

    def units(sample: int) -> int:
        return round((sample - segment.start) * _UNITS / SAMPLE_RATE)

    lines = (f"{units(a)} {units(b)} {_PAUSES.get(phone.name, phone.name)}\n" for a, b, phone in phone_tier(segment))
    path.write_text("".join(lines), encoding="utf-8", newline="\n")
