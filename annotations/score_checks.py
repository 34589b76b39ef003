"""Faults of structure in a corpus's scores. They need no sound, and each is an error."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from annotations.ipa import articulation_of
from annotations.phones import PAUSES, PhoneTable
from annotations.score import Score, entry_tier, notes_of
from annotations.units import samples_to_seconds, seconds_to_samples

SHORTEST_PHONE = seconds_to_samples(0.005)
MOST_DISAGREEMENT = seconds_to_samples(0.02)


class Finding(NamedTuple):
    """`at` is in samples from the start of the `segment`, which is an id, or a file and line that has none."""

    severity: Literal["error", "warning"]
    segment: str
    at: int
    what: str

    def __str__(self) -> str:
        return f"{self.severity}: {self.segment} at {samples_to_seconds(self.at):.2f} s: {self.what}"


def score_errors(score: Score, table: PhoneTable) -> Iterator[Finding]:
    spans = entry_tier(score)

    def is_vowel(name: str) -> bool:
        return name in table and articulation_of(table[name]).is_vowel

    for before, (start, end, entry), after in zip(
        [None, *score.entries], spans, [*score.entries[1:], None], strict=False
    ):
        name, goes_on = entry.phone, entry.slur or (after is not None and after.slur)
        if name not in table and name not in PAUSES:
            yield Finding("error", score.id, start, f"unknown phone “{name}”")
        if name not in PAUSES and end - start < (1 if goes_on else SHORTEST_PHONE):
            yield Finding("error", score.id, start, f"“{name}” is impossibly short: {_ms(end - start)}")
        held = before is not None and (before.phone == name or (is_vowel(before.phone) and is_vowel(name)))
        if entry.slur and (name in PAUSES or not held):
            yield Finding("error", score.id, start, f"the slur on “{name}” has no vowel before it to go on from")
    for note in notes_of(score):
        (start, _, entry), end = spans[note.start], spans[note.stop - 1].end
        if abs(end - start - entry.note_length) > MOST_DISAGREEMENT:
            what = f"the durations disagree: the note lasts {_ms(entry.note_length)} and its phones {_ms(end - start)}"
            yield Finding("error", score.id, start, what)


def _ms(samples: int) -> str:
    return f"{1000 * samples_to_seconds(samples):.0f} ms"
