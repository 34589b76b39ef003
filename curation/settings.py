"""The choices that the command line and the browser both offer. Importing this loads nothing heavy."""

from dataclasses import dataclass
from enum import StrEnum

SHORTEST_NOTE = 0.12
"""Seconds. A shorter turn of pitch on one vowel is an ornament, not a note."""

SHORTEST_NOTE_RANGE = 0.04, 0.5

DOUBTFUL_BOUNDARY, DOUBTFUL_NOTE = 0.85, 0.35
"""Below these confidences, the editor draws attention to a label."""


class Backend(StrEnum):
    HYBRID = "hybrid"
    MFA = "mfa"


class Format(StrEnum):
    OPENCPOP = "opencpop"
    TEXTGRID = "textgrid"
    OPENCPOP_TEXTGRID = "opencpop-textgrid"
    OPENVPI = "openvpi"
    HTK = "htk"
    MIDI = "midi"


class Role(StrEnum):
    OWNER = "owner"
    ANNOTATOR = "annotator"
    LISTENER = "listener"


class Split(StrEnum):
    TRAIN = "train"
    VALID = "valid"
    TEST = "test"


@dataclass(frozen=True)
class Models:
    """`whisper` and `demucs` are names on Hugging Face or folders.

    `mfa` is an acoustic model; with none, MFA trains its own. `head` is a file that ``align`` uses for the shipped one.
    """

    whisper: str = "openai/whisper-base"
    demucs: str = "adefossez/HTDemucs"
    mfa: str | None = None
    head: str | None = None
