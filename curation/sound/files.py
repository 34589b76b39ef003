"""Files: written so that a crash never leaves half of one, and known by their content."""

import base64
import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name beside `path`, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """`path`, which `make` is asked to write if it is not there."""
    if not path.exists():
        with replacing(path) as temporary:
            make(temporary)
    return path


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def data_url(kind: str, data: bytes) -> str:
    """A file inside a page."""
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
