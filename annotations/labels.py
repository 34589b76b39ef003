"""Labels as other programs keep them: tiers side by side, which may disagree. Every format is read into these."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotations.phones import BREATH, PAUSES, SILENCE
from annotations.segment import Word
from annotations.song import Tier
from annotations.tiers import Span

_PAUSE_LABELS = dict.fromkeys(
    ["", "sp", "sil", "pau", "spn", "<eps>", "silence", "<sp>", "<sil>"], SILENCE
) | dict.fromkeys(["ap", "br", "<ap>"], BREATH)


def phone_name(label: str) -> str:
    """The label itself, or our name for the pause that it stands for."""
    return _PAUSE_LABELS.get(label.lower(), label)


@dataclass
class Labels:
    """Times are samples of the audio file called `name`. `source` says in an error where they were read.

    Pauses are only among the `phones`. With no `notes`, the format has none. A `clip` is one segment, with its `text`.
    """

    name: str
    source: str
    phones: Sequence[Span[str]]
    notes: Sequence[Span[int | None]] | None = None
    syllables: Sequence[Span[str]] = ()
    words: Sequence[Span[Word]] = ()
    segments: Sequence[Span[str]] = ()
    clip: bool = False
    text: str = ""
    other_tiers: list[Tier] = field(default_factory=list)

    @property
    def has_phones(self) -> bool:
        return any(name not in PAUSES for _, _, name in self.phones)

    @property
    def sung_end(self) -> int:
        sung = [span for span in self.phones if span.label not in PAUSES]
        return max((tier[-1].end for tier in (sung, self.words) if tier), default=0)

    @property
    def end(self) -> int:
        return max((tier[-1].end for tier in (self.phones, self.words) if tier), default=0)
