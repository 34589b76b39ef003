"""Users' text files, whatever editor saved them."""

import re
import unicodedata
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from annotations.errors import InputError

# Short texts cannot tell one legacy code page from another, so there is only Windows's Western one, which Praat uses
# too.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path, *, limit_mb: int) -> str:
    """The file's text in composed form, with ``\\n`` ending its lines."""
    with path.open("rb") as file:
        return read_stream(file, str(path), limit_mb=limit_mb)


def read_stream(file: BinaryIO, source: str, *, limit_mb: int) -> str:
    if len(data := file.read(limit_mb * 2**20 + 1)) > limit_mb * 2**20:
        raise InputError(f"{source}: larger than the limit of {limit_mb} MB")
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError(f"{source}: not Unicode text; save it as UTF-8")
    return "\n".join(unicodedata.normalize("NFC", str(match)).splitlines())


def numbered_lines(path: Path, *, limit_mb: int) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, and numbered from 1."""
    lines = enumerate(read_text(path, limit_mb=limit_mb).split("\n"), start=1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def items_of(line: str) -> list[str]:
    """The words of a line that was typed with spaces or tabs, or saved from a spreadsheet."""
    return re.findall(r'[^\s,;"]+', line)
