"""openvpi's DiffSinger: ``transcriptions.csv`` and ``.ds``. A note starts at its vowel, and a slur adds no phone."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import msgspec

from annotations.errors import InputError
from annotations.labels import Labels, phone_name
from annotations.phones import PAUSES, PhoneTable
from annotations.segment import Phone, Segment
from annotations.syllables import sustained_span
from annotations.text import read_text
from annotations.tiers import Span, part_tier, phone_tier, text_of, tile
from annotations.units import midi_to_name, read_duration, read_note, samples_to_seconds, seconds_to_samples

COLUMNS = ("name", "ph_seq", "ph_dur", "ph_num", "note_seq", "note_dur")

Row = Mapping[str, str]

_MOST_DISAGREEMENT = seconds_to_samples(0.05)
_CENTS = re.compile(r"(?<=\d)[+-]\d+$")


def segment_to_row(segment: Segment, table: PhoneTable) -> dict[str, str]:
    """Consonants before a vowel belong to the group before it. At the very start they are a group on a rest."""
    for name in {phone.name for phone in segment.phones}:
        if re.search(r"[-/+]|^[=@]", name):
            raise InputError(
                f"openvpi's format cannot hold the phone “{name}”: none has / - or +, or starts with = or @"
            )
    notes: list[tuple[int, int | None, bool]] = []
    for start, end, part in part_tier(segment):
        if isinstance(part, Phone):
            notes.append((start, None, False))
            continue
        vowel = sustained_span(part.phones, end, table)[0]
        notes += [(start, None, False)] * (not notes and vowel > start)
        notes += [(note.slur or vowel, note.midi, note.slur is not None) for note in part.notes]
    groups, starts = {start for start, _, slur in notes if not slur}, [start for start, _, _ in notes]
    firsts = [index for index, phone in enumerate(segment.phones) if phone.start in groups]
    fields: dict[str, Iterable[object]] = {
        "ph_seq": (phone.name for phone in segment.phones),
        "ph_dur": (_seconds(end - start) for start, end, _ in phone_tier(segment)),
        "ph_num": (later - first for first, later in pairwise([*firsts, len(segment.phones)])),
        "note_seq": ("rest" if midi is None else midi_to_name(midi) for _, midi, _ in notes),
        "note_dur": (_seconds(end - start) for start, end in pairwise([*starts, segment.end])),
        "note_slur": (int(slur) for _, _, slur in notes),
    }
    return {"name": segment.id} | {name: " ".join(map(str, items)) for name, items in fields.items()}


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_ds(path: Path, segments: Sequence[Segment], table: PhoneTable) -> None:
    sentences = [
        {
            "offset": round(samples_to_seconds(segment.start), 6),
            "text": text_of(segment),
            **segment_to_row(segment, table),
        }
        for segment in segments
    ]
    path.write_bytes(msgspec.json.format(msgspec.json.encode(sentences)) + b"\n")


def write_dictionary(path: Path, syllables: Iterable[tuple[str, ...]]) -> None:
    entries = sorted({f"{'_'.join(names)}\t{' '.join(names)}\n" for names in syllables})
    path.write_text("".join(entries), encoding="utf-8", newline="\n")


def read_csv(path: Path) -> list[Labels]:
    """Also as a spreadsheet saves it: with its own separator, more rows on top, and empty rows and columns."""
    lines = read_text(path, limit_mb=200).split("\n")
    top = next((number for number, line in enumerate(lines) if re.search("ph.seq", line, re.IGNORECASE)), None)
    if top is None:
        raise InputError(f"{path}: has no header with the columns {', '.join(COLUMNS)}")
    reader = csv.reader(
        io.StringIO("\n".join(lines[top:])), delimiter=max(",;\t|", key=lines[top].count), skipinitialspace=True
    )
    try:
        header = [cell.strip().lower().replace(" ", "_") for cell in next(reader)]
        rows = [(top + reader.line_num, dict(zip(header, map(str.strip, cells), strict=False))) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {top + reader.line_num}: {error}") from None
    return [_labels(row, row.get("name", ""), f"{path}, line {number}", 0) for number, row in rows if any(row.values())]


def read_ds(path: Path) -> Labels:
    """The sentences of one song. Where two overlap, the pauses at their ends give way."""
    try:
        found = msgspec.json.decode(read_text(path, limit_mb=50), type=list[dict[str, object]] | dict[str, object])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    sentences = []
    for number, sentence in enumerate(found if isinstance(found, list) else [found], start=1):
        row = {name: str(value) for name, value in sentence.items() if value is not None}
        sentences.append(_labels(row, row.get("name", ""), f"{path}, sentence {number}", None))
    sentences.sort(key=lambda each: each.phones[0].start)
    sung = [[span for span in each.phones if span.label not in PAUSES] or list(each.phones[:1]) for each in sentences]
    phones: list[Span[str]] = []
    notes: list[Span[int | None]] = []
    segments = []
    for each, following, next_sung in zip(sentences, [*sentences[1:], None], [*sung[1:], []], strict=False):
        start = max(each.phones[0].start, phones[-1].end if phones else 0)
        end = min(each.end, next_sung[0].start) if following else each.end
        phones += [
            Span(max(a, start), min(b, end), n) if n in PAUSES else Span(a, b, n)
            for a, b, n in each.phones
            if n not in PAUSES or (a < end and b > start)
        ]
        notes += [note for note in each.notes or [] if note.label is not None or start <= note.start < note.end <= end]
        segments.append(Span(start, end, each.name))
    return Labels(path.stem, str(path), phones, notes or None, segments=segments)


def _labels(row: Row, name: str, source: str, offset: int | None) -> Labels:
    """With no `offset`, the row gives its own."""
    try:
        start = read_duration(row.get("offset", "0"), longest=7200) if offset is None else offset
        phones = _timed(row, "ph_seq", "ph_dur", start)
        notes = _notes(row, phones) if row.get("note_seq") else None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return Labels(name, source, [Span(a, b, phone_name(label)) for a, b, label in phones], notes, clip=True)


def _timed(row: Row, labels: str, durations: str, start: int) -> list[Span[str]]:
    names, lengths = row.get(labels, "").split(), [read_duration(item) for item in row.get(durations, "").split()]
    if not names or len(names) != len(lengths):
        raise InputError(f"{labels} has {len(names)} items and {durations} has {len(lengths)}")
    *starts, end = accumulate(lengths, initial=start)
    return tile(starts, end, names)


def _notes(row: Row, phones: Sequence[Span[str]]) -> list[Span[int | None]]:
    """Durations are rounded one by one, so each group's first note is put back on the group's first phone."""
    notes = _timed(row, "note_seq", "note_dur", phones[0].start)
    if abs(notes[-1].end - phones[-1].end) > _MOST_DISAGREEMENT:
        lengths = (_seconds(spans[-1].end - spans[0].start) for spans in (phones, notes))
        raise InputError("the phones last {:.5} s and the notes {:.5} s".format(*lengths))
    counts = [int(item) if item.isdecimal() and len(item) < 9 else -1 for item in row.get("ph_num", "").split()]
    if counts and (min(counts) < 1 or sum(counts) != len(phones)):
        raise InputError(f"ph_num does not add up to the {len(phones)} phones")
    starts = [note.start for note in notes]
    for first in accumulate(counts[:-1]):
        at = phones[first].start
        nearest = min(range(len(starts)), key=lambda index: abs(starts[index] - at))
        if abs(starts[nearest] - at) <= _MOST_DISAGREEMENT // 2:
            starts[nearest] = at
    return tile(starts, phones[-1].end, [read_note(_CENTS.sub("", note.label)) for note in notes])


def _seconds(samples: int) -> str:
    return f"{samples_to_seconds(samples):.6f}"
