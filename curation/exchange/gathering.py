"""From labels and their audio to songs. Clips of one song are put together again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from itertools import count, pairwise
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from annotations.assembling import assemble
from annotations.checks import song_faults
from annotations.errors import InputError
from annotations.formats.side_file import SideFile, SongFacts
from annotations.labels import Labels
from annotations.phones import PhoneTable
from annotations.recutting import fixes_within
from annotations.repeats import lines_sung
from annotations.segment import SEGMENT_ID, Part, Segment, Status, segment_id
from annotations.song import Sheet, Song
from annotations.tiers import Label, Span, word_tier
from annotations.units import LONGEST_HOURS, SAMPLE_RATE, samples_to_seconds, seconds_to_samples
from curation.exchange.finding import Found, Shelf
from curation.segments import cut_segments, parts_within, segment_of
from curation.sound.audio import Floats, decode

NOT_LABELLED = "not among the imported labels"

# As slicers name their clips.
_NUMBERED = re.compile(r"^(.+)[-_#]\d{1,6}$")
_MOST_DISAGREEMENT = seconds_to_samples(0.1)


@dataclass
class Take:
    """The labels of one song, as one file's or as `clips`, from the file at `path`."""

    name: str
    path: Path
    labels: list[Labels] = field(default_factory=list)
    side_file: SideFile = field(default_factory=SideFile)
    split: str | None = None

    @property
    def facts(self) -> SongFacts | None:
        return self.side_file.songs.get(self.name)

    @property
    def of_clips(self) -> bool:
        return self.labels[0].clip


def song_name(clip: str) -> str:
    """What the clips of one song have in common."""
    return clip[:4] if SEGMENT_ID.fullmatch(clip) else _NUMBERED.sub(r"\1", clip)


def takes_in(found: Sequence[Found]) -> list[Take]:
    takes: dict[tuple[Path, str], Take] = {}
    for each in found:
        for labels in sorted(each.labels, key=lambda labels: [len(labels.name), labels.name]):
            key = (each.path.parent, song_name(labels.name)) if labels.clip else (each.path, labels.name)
            take = takes.setdefault(key, Take(key[1], each.path, [], each.side_file, each.splits.get(labels.name)))
            if any(other.name == labels.name for other in take.labels):
                raise InputError(f"{labels.source}: the name {labels.name} is used twice")
            take.labels.append(labels)
    return list(takes.values())


def sound_of(take: Take, shelf: Shelf) -> tuple[Path | None, Floats, list[Span[Labels]]]:
    """The file that has the whole song if there is one, its sound, and where in that each of the labels lies."""
    whole = shelf.find(take.name, take.path) if take.facts or not take.of_clips else None
    if whole is None and not take.of_clips:
        raise InputError(f"{take.path}: has no audio of the same name")
    if whole:
        sound = decode(whole)
        return whole, sound, places_in(take, len(sound))
    clips = []
    for labels in take.labels:
        if (file := shelf.find(labels.name, take.path)) is None:
            raise InputError(f"{labels.source}: has no audio named {labels.name}")
        clips.append(decode(file))
        if abs(len(clips[-1]) - labels.end) > _MOST_DISAGREEMENT:
            raise InputError(f"{labels.source}: its phones last {_s(labels.end)} and {file.name} {_s(len(clips[-1]))}")
    if take.facts:
        placed = places_in(take, take.facts.song.length)
    else:
        edges = np.cumsum([0, *map(len, clips)]).tolist()
        placed = [Span(a, b, labels) for (a, b), labels in zip(pairwise(edges), take.labels, strict=True)]
    length = take.facts.song.length if take.facts else placed[-1].end
    if not 0 < length <= LONGEST_HOURS * 3600 * SAMPLE_RATE:
        raise InputError(f"{take.path}: the song {take.name} is longer than the limit of {LONGEST_HOURS} hours")
    sound, by_name = (
        np.zeros(length, dtype=np.float32),
        dict(zip((each.name for each in take.labels), clips, strict=True)),
    )
    for start, end, labels in placed:
        sound[start:end][: len(by_name[labels.name])] = by_name[labels.name][: end - start]
    return None, sound, placed


def places_in(take: Take, length: int) -> list[Span[Labels]]:
    """For a whole song's labels, or clips that the side file has placed."""
    if not take.of_clips:
        placed = [Span(0, length, take.labels[0])]
    else:
        for labels in (labels for labels in take.labels if labels.name not in take.side_file.segments):
            raise InputError(f"{labels.source}: is not in the side file, which places the song's other segments")
        starts = {labels.name: take.side_file.segments[labels.name].start for labels in take.labels}
        ordered = sorted(take.labels, key=lambda labels: starts[labels.name])
        limits = [*(starts[labels.name] for labels in ordered[1:]), length]
        placed = [
            Span(a := starts[each.name], min(a + each.end, b), each) for each, b in zip(ordered, limits, strict=True)
        ]
    for start, end, labels in placed:
        if labels.sung_end > end - start + _MOST_DISAGREEMENT:
            raise InputError(
                f"{labels.source}: its labels go on to {_s(labels.sung_end)}, and its audio lasts {_s(end - start)}"
            )
    return placed


def song_of(
    take: Take, placed: Sequence[Span[Labels]], length: int, table: PhoneTable, status: Status
) -> tuple[Song, list[str]]:
    """With ids of our form kept, and a line for each label that had to move."""
    names = [name for _, _, each in placed for name in ([each.name] if each.clip else [s.label for s in each.segments])]
    keeps_ids = (
        all(map(SEGMENT_ID.fullmatch, names)) and len({name[:4] for name in names}) == 1 and len({*names}) == len(names)
    )
    number = int(names[0][:4]) if keeps_ids else 0
    ids = (each for n in count(1) if (each := segment_id(number, n)) not in names)
    segments: list[Segment] = []
    notices = []
    for start, end, labels in placed:
        parts, moved = assemble(_shifted(labels, start), end, table, start=start)
        notices += [f"{labels.source}: {line}" for line in moved]
        if given := [Span(start, end, labels.name)] if labels.clip else given_segments(labels, parts, end):
            segments += [
                segment_of(name if keeps_ids else next(ids), parts_within(parts, a, b), b) for a, b, name in given
            ]
        else:
            segments += cut_segments(parts, end, ids)
    segments = [_as_imported(segment, take.side_file, status) for segment in segments]
    edges = zip([0, *(s.end for s in segments)], [*(s.start for s in segments), length], strict=True)
    segments += [Segment(next(ids), a, b, (), Status.EXCLUDED, NOT_LABELLED, judged=True) for a, b in edges if a < b]
    segments.sort(key=lambda segment: segment.start)
    song = take.facts.song if take.facts else Song(0, take.name, length, other_tiers=tuple(placed[0].label.other_tiers))
    song = replace(song, number=number, length=length, sheet=_sheet_of(segments), segments=tuple(segments))
    for fault in song_faults(song, table):
        raise InputError(f"{take.path}: {fault}")
    return song, notices


def given_segments(labels: Labels, parts: Sequence[Part], end: int) -> list[Span[str]]:
    """Those of the file's own tier, with an edge that would cut a word moved to that word's nearer end."""
    words = word_tier(Segment("", 0, end, tuple(parts)))

    def edge(time: int) -> int:
        cut = next((word for word in words if word.start < time < word.end), None)
        return min(cut[:2], key=lambda own: abs(own - time)) if cut else min(max(time, 0), end)

    return [Span(edge(a), edge(b), name) for a, b, name in labels.segments if edge(a) < edge(b)]


def _shifted(labels: Labels, by: int) -> Labels:
    def later(tier: Sequence[Span[Label]]) -> list[Span[Label]]:
        return [Span(start + by, end + by, label) for start, end, label in tier]

    notes = labels.notes and later(labels.notes)
    return changed(
        labels, phones=later(labels.phones), notes=notes, syllables=later(labels.syllables), words=later(labels.words)
    )


def _as_imported(segment: Segment, side_file: SideFile, status: Status) -> Segment:
    facts = side_file.segments.get(segment.id)
    fixes = fixes_within(facts.pitch_fixes, segment.start, segment.end) if facts else ()
    if not segment.syllables:
        return segment
    return replace(segment, status=status, pitch_fixes=fixes, judged=status is Status.APPROVED)


def _sheet_of(segments: Sequence[Segment]) -> Sheet:
    """Each line as it was first sung."""
    texts: dict[int, str] = {}
    for words in lines_sung(segments):
        if (key := words[0].label.line) is not None:
            texts.setdefault(key, " ".join(word.text for _, _, word in words))
    return Sheet("\n".join(texts.values()), tuple(texts))


def _s(samples: int) -> str:
    return f"{samples_to_seconds(samples):.2f} s"
