"""What a corpus holds, counted so that the counts of its segments add up."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import median

from msgspec import Struct

from annotations.phones import PAUSES
from annotations.score import Score, notes_of
from annotations.units import midi_to_name, samples_to_seconds

RARE = 10
"""A phone that is sung less often than this is too rare for a voice to learn well."""


class Tally(Struct, frozen=True):
    """How often each phone and each pitch is sung, and each note length in hundredths of a second."""

    phones: dict[str, int]
    pitches: dict[int, int]
    note_lengths: dict[int, int]
    slurs: int
    segment_lengths: list[int]

    def rare(self) -> list[str]:
        return sorted((name for name, count in self.phones.items() if count < RARE), key=lambda n: (self.phones[n], n))

    def missing(self, table: Iterable[str]) -> list[str]:
        return [name for name in table if name not in self.phones]

    def facts(self, table: Iterable[str]) -> dict[str, str]:
        """As people read them."""
        facts = {}
        if seconds := [samples_to_seconds(length) for length in self.segment_lengths]:
            facts["Segments"] = (
                f"{len(seconds)} of {min(seconds):.1f} to {max(seconds):.1f} s, median {median(seconds):.1f} s"
            )
        if notes := sum(self.pitches.values()):
            pitches, lengths = (sorted(Counter(counts).elements()) for counts in (self.pitches, self.note_lengths))
            low, usual_low, usual_high, high = (
                midi_to_name(pitches[i]) for i in (0, notes // 20, -1 - notes // 20, -1)
            )
            facts["Pitch range"] = f"{low} to {high}; nine notes in ten lie from {usual_low} to {usual_high}"
            facts["Notes"] = (
                f"{notes} of {lengths[0] / 100} to {lengths[-1] / 100} s, median {median(lengths) / 100:.2f} s"
            )
            facts["Slurs"] = f"{self.slurs / notes:.1%} of the notes"
        facts["Phones"] = f"{sum(self.phones.values())} sung, of {len(self.phones)} kinds"
        facts[f"Rare phones (under {RARE})"] = (
            " ".join(f"{name} ({self.phones[name]})" for name in self.rare()) or "none"
        )
        facts["Missing phones"] = " ".join(self.missing(table)) or "none"
        return facts


def tally_of(score: Score) -> Tally:
    notes = [entry for note in notes_of(score) if (entry := score.entries[note.start]).midi is not None]
    return Tally(
        Counter(entry.phone for entry in score.entries if not entry.slur and entry.phone not in PAUSES),
        Counter(entry.midi for entry in notes if entry.midi is not None),
        Counter(round(100 * samples_to_seconds(entry.note_length)) for entry in notes),
        sum(entry.slur for entry in notes),
        [score.length],
    )


def total(tallies: Iterable[Tally]) -> Tally:
    phones, pitches, note_lengths, slurs, lengths = Counter[str](), Counter[int](), Counter[int](), 0, []
    for tally in tallies:
        phones.update(tally.phones)
        pitches.update(tally.pitches)
        note_lengths.update(tally.note_lengths)
        slurs += tally.slurs
        lengths += tally.segment_lengths
    return Tally(dict(phones), dict(pitches), dict(note_lengths), slurs, lengths)


def gap_fillers(have: Tally, drafts: Mapping[str, Tally], count: int) -> dict[str, list[str]]:
    """The drafts that would do most for the rare and missing phones, the best first, each with those that it adds."""
    lacking = Counter({name: RARE - have.phones.get(name, 0) for tally in drafts.values() for name in tally.phones})
    chosen: dict[str, list[str]] = {}

    def gain(name: str) -> int:
        return sum(
            lacking[phone] * min(n, lacking[phone]) for phone, n in drafts[name].phones.items() if lacking[phone] > 0
        )

    while (
        len(chosen) < count
        and (best := max(sorted(drafts.keys() - chosen.keys()), key=gain, default=None))
        and gain(best)
    ):
        chosen[best] = sorted((phone for phone in drafts[best].phones if lacking[phone] > 0), key=lambda p: -lacking[p])
        lacking.subtract(drafts[best].phones)
    return chosen
