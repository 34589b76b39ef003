"""Users' text files, whatever editor saved them."""

import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from annotations.errors import InputError

# Short texts cannot tell one legacy code page from another, so only Unicode is accepted.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_text(path: Path, *, limit_mb: int) -> str:
    """The file's text in composed form, with ``\\n`` ending its lines."""
    if path.stat().st_size > limit_mb * 2**20:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB")
    match = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError(f"{path}: not Unicode text; save it as UTF-8")
    return "\n".join(unicodedata.normalize("NFC", str(match)).splitlines())
