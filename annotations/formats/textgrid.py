"""TextGrids as labels: our own tiers, MFA's two, and Opencpop's seven."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from annotations.assembling import within
from annotations.errors import InputError
from annotations.formats.praat import read_grid, write_grid
from annotations.labels import Labels, phone_name
from annotations.phones import PAUSES
from annotations.score import entry_tier, segment_to_score
from annotations.segment import Segment, Syllable, Word
from annotations.song import Tier
from annotations.tiers import (
    Span,
    line_tier,
    note_tier,
    part_tier,
    phone_tier,
    spans_of_notes,
    syllable_tier,
    text_of,
    word_tier,
)
from annotations.units import midi_to_name, read_note, samples_to_seconds, seconds_to_samples

TIERS: Mapping[str, Callable[[Segment], list[Span[str]]]] = {
    "lines": line_tier,
    "words": lambda segment: [Span(a, b, word.text) for a, b, word in word_tier(segment)],
    "syllables": lambda segment: [
        Span(a, b, " ".join(phone.name for phone in syllable.phones)) for a, b, syllable in syllable_tier(segment)
    ],
    "phones": lambda segment: [Span(a, b, phone.name) for a, b, phone in phone_tier(segment)],
    "notes": lambda segment: [
        Span(a, b, midi_to_name(note.midi)) for a, b, note in note_tier(segment) if note.midi is not None
    ],
    "segments": lambda segment: [Span(segment.start, segment.end, segment.id)],
}
OPENCPOP_TIERS = {
    "句子": "segments", "汉字": "words", "音节": "syllables", "音高": "notes",
    "音长": "lengths", "音素": "phones", "连音": "slurs",
}  # fmt: skip

_ROLES = OPENCPOP_TIERS | {spelling: name for name in TIERS for spelling in (name, name[:-1])} | {"phonemes": "phones"}
_HELD = "_"


def read_tiers(path: Path) -> dict[str, list[Span[str]]]:
    """The interval tiers that we know, by our name for each, with their empty intervals."""
    return _sorted_out(path)[0]


def read_textgrid(path: Path) -> Labels:
    tiers, others = _sorted_out(path)
    phones: list[Span[str]] = []
    slurred = {start for start, _, label in tiers.get("slurs", []) if label == "1"}
    for start, end, label in tiers.get("phones", []):
        if phones and start in slurred and label == phones[-1].label:
            phones[-1] = phones[-1]._replace(end=end)
        else:
            phones.append(Span(start, end, phone_name(label)))
    lines = [Span(a, b, key) for key, (a, b, _) in enumerate(_sung(tiers.get("lines", [])))]
    words = [
        Span(a, b, Word(text, next((key for _, _, key in within(lines, (a + b) // 2, b)), None)))
        for a, b, text in _sung(tiers.get("words", []))
    ]
    if not words and all(name in PAUSES for _, _, name in phones):
        raise InputError(f"{path}: has no labels in a tier named “phones” or “words”")
    notes = []
    for start, end, label in tiers.get("notes", []):
        try:
            notes.append(Span(start, end, read_note(label) if phone_name(label) not in PAUSES else None))
        except InputError as error:
            raise InputError(f"{path}, at {samples_to_seconds(start):.3f} s: {error}") from None
    return Labels(
        path.stem, str(path), phones, notes if any(midi for _, _, midi in notes) else None,
        _sung(tiers.get("syllables", [])), words, _sung(tiers.get("segments", [])), other_tiers=others,
    )  # fmt: skip


def write_textgrid(
    path: Path,
    segments: Sequence[Segment],
    length: int,
    *,
    tiers: Sequence[str] = (*TIERS,),
    others: Sequence[Tier] = (),
) -> None:
    """For a song of `length` samples. Outside `segments` our tiers are empty."""
    ours = [_tier(name, (span for segment in segments for span in TIERS[name](segment))) for name in tiers]
    write_grid(path, [*ours, *others], samples_to_seconds(length))


def write_opencpop_textgrid(
    path: Path, segments: Sequence[Segment], length: int, *, others: Sequence[Tier] = ()
) -> None:
    rows = [row for segment in segments for row in _opencpop_rows(segment)]
    ours = [_tier(name, (span for own, span in rows if own == role)) for name, role in OPENCPOP_TIERS.items()]
    write_grid(path, [*ours, *others], samples_to_seconds(length))


def _opencpop_rows(segment: Segment) -> Iterable[tuple[str, Span[str]]]:
    yield "segments", Span(segment.start, segment.end, text_of(segment))
    for start, end, entry in entry_tier(segment_to_score(segment, 0), segment.start):
        yield from (("phones", Span(start, end, entry.phone)), ("slurs", Span(start, end, str(int(entry.slur)))))
    for start, end, part in part_tier(segment):
        notes = (
            [Span(a, b, note.midi) for a, b, note in spans_of_notes(part, end)] if isinstance(part, Syllable) else []
        )
        for a, b, midi in notes or [Span(start, end, None)]:
            if not isinstance(part, Syllable):
                word = syllable = part.name
            else:
                word = part.word.text if part.word and a == start else _HELD
                syllable = "".join(phone.name for phone in part.phones) if a == start else _HELD
            texts = word, syllable, "rest" if midi is None else midi_to_name(midi), f"{samples_to_seconds(b - a):.5f}"
            yield from zip(
                ("words", "syllables", "notes", "lengths"), (Span(a, b, text) for text in texts), strict=True
            )


def _tier(name: str, spans: Iterable[Span[str]]) -> Tier:
    return Tier(name, tuple((samples_to_seconds(a), samples_to_seconds(b), label) for a, b, label in spans))


def _sorted_out(path: Path) -> tuple[dict[str, list[Span[str]]], list[Tier]]:
    """Case does not matter in a tier's name, and nor does MFA's ``SPEAKER - `` before it."""
    known: dict[str, list[Span[str]]] = {}
    others = []
    for tier in read_grid(path):
        role = _ROLES.get(tier.name.rpartition(" - ")[2].strip().lower())
        if role is None or tier.points:
            others.append(tier)
        elif role in known:
            raise InputError(f"{path}: has two tiers of {role}; keep those of one singer")
        else:
            known[role] = [
                Span(seconds_to_samples(a), seconds_to_samples(b), " ".join(text.split())) for a, b, text in tier.marks
            ]
    return known, others


def _sung(tier: Sequence[Span[str]]) -> list[Span[str]]:
    return [
        span
        for span in tier
        if span.label != _HELD and span.label not in ("", "sil", "sp", "spn", "<eps>", "silence", *PAUSES)
    ]
