"""Corpora that come as one zip file."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotations.errors import InputError, cause_of

MOST_FILES, MOST_GB = 100_000, 50
_MOST_SWELLING = 200
"""Sound and labels shrink far less than this."""


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The path itself, or a folder with the files of a zip.

    zipfile keeps each inside it, and within its stated size.
    """
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="lapsdiff-") as name:
        folder = Path(name) / path.name
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
                if len(archive.infolist()) > MOST_FILES or size > MOST_GB * 2**30:
                    raise InputError(f"{path}: holds more than the limit of {MOST_FILES} files or {MOST_GB} GB")
                if size > max(_MOST_SWELLING * path.stat().st_size, 2**26):
                    raise InputError(f"{path}: unpacks to more than the limit of {_MOST_SWELLING} times its size")
                if size > shutil.disk_usage(name).free:
                    raise InputError(f"{path}: there is no room to unpack its {size / 2**30:.1f} GB")
                folder.mkdir()
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, ValueError) as error:
            raise InputError(f"{path}: cannot be unpacked ({cause_of(error)})") from None
        yield folder
