"""Opencpop's list form: ``id|text|phones|notes|note_durations|phone_durations|slurs``."""

import re
from collections.abc import Iterator
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.side_file import read_side_file
from annotations.labels import Labels, phone_name
from annotations.phones import PAUSES
from annotations.score import Entry, Score, entry_tier, notes_of
from annotations.text import numbered_lines
from annotations.tiers import Span
from annotations.units import (
    LONGEST_LINE_SECONDS,
    midi_to_name,
    read_duration,
    read_note,
    samples_to_seconds,
    seconds_to_samples,
)

SPLITS = ("train", "valid", "test")
ALL_LINES = "transcriptions"


def lists_in(corpus: Path) -> dict[str, Path]:
    """The list of all lines and those of the splits, as far as the corpus has them."""
    folder = corpus / "segments" if (corpus / "segments").is_dir() else corpus
    return {name: path for name in (ALL_LINES, *SPLITS) if (path := folder / f"{name}.txt").is_file()}


def read_lines(path: Path) -> Iterator[tuple[int, str, Score | InputError]]:
    """Each line's number and text, and its score or what is wrong with it.

    A title above the first line is passed over.
    """
    started = False
    for number, line in numbered_lines(path, limit_mb=200):
        started = started or re.search(r"\|[^|]*\d", line) is not None
        try:
            if started:
                yield number, line, line_to_score(line)
        except InputError as error:
            yield number, line, error
    if not started and numbered_lines(path, limit_mb=200):
        raise InputError(f"{path}: has no line of the form id|text|phones|notes|note_durations|phone_durations|slurs")


def read_scores(path: Path) -> list[Score]:
    """The lines of a list, each with its words, and with its song's tuning if a side file lies beside the list."""
    side_file, scores = read_side_file(path.parent), dict[str, Score]()
    for number, _, score in read_lines(path):
        if isinstance(score, InputError) or score.id in scores:
            cause = score if isinstance(score, InputError) else f"the id {score.id} is used twice"
            raise InputError(f"{path}, line {number}: {cause}")
        scores[score.id] = side_file.completed(score)
    return list(scores.values())


def score_to_labels(score: Score, source: str) -> Labels:
    """Each note that is not slurred starts a syllable."""
    spans, phones = entry_tier(score), list[Span[str]]()
    for start, end, entry in spans:
        if entry.slur and phones and phones[-1].label == entry.phone:
            phones[-1] = phones[-1]._replace(end=end)
        else:
            phones.append(Span(start, end, entry.phone))
    firsts = [(spans[note.start], spans[note.stop - 1].end) for note in notes_of(score)]
    notes = [Span(start, end, entry.midi) for (start, _, entry), end in firsts]
    syllables = [
        Span(start, end, "") for (start, _, entry), end in firsts if not entry.slur and entry.phone not in PAUSES
    ]
    return Labels(score.id, source, phones, notes, syllables, clip=True, text=score.text)


def score_to_line(score: Score) -> str:
    columns = zip(*map(_entry_to_items, score.entries), strict=True)
    return "|".join([score.id, " ".join(score.text.replace("|", " ").split()), *map(" ".join, columns)])


def line_to_score(line: str) -> Score:
    fields = [field.strip() for field in line.split("|")]
    if len(fields) != 7:
        raise InputError(f"{len(fields)} fields, where id|text|phones|notes|note_durations|phone_durations|slurs has 7")
    name, text, *rest = fields
    if not name or name.startswith(".") or not all(char.isalnum() or char in "_-.# " for char in name):
        raise InputError(f"the id “{name}” cannot be the name of a file")
    columns = [field.split() for field in rest]
    if len({len(column) for column in columns}) > 1 or not columns[0]:
        raise InputError(f"the last five fields are of unequal length: they have {[len(c) for c in columns]} items")
    score = Score(name, text, tuple(_items_to_entry(*items) for items in zip(*columns, strict=True)))
    if not 0 < score.length <= seconds_to_samples(LONGEST_LINE_SECONDS):
        raise InputError(f"a line must last more than 0 and at most {LONGEST_LINE_SECONDS} s")
    return score


def _entry_to_items(entry: Entry) -> tuple[str, ...]:
    note = "rest" if entry.midi is None else midi_to_name(entry.midi, both_spellings=True)
    # Eight decimals keep the sum of a thousand durations within a quarter of a sample.
    lengths = (f"{samples_to_seconds(length):.8f}" for length in (entry.note_length, entry.length))
    return entry.phone, note, *lengths, str(int(entry.slur))


def _items_to_entry(phone: str, note: str, note_duration: str, duration: str, slur: str) -> Entry:
    if slur not in ("0", "1"):
        raise InputError(f"a slur is 0 or 1, not “{slur}”")
    return Entry(phone_name(phone), read_duration(duration), read_note(note), read_duration(note_duration), slur == "1")
