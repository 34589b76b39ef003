"""Exporting a project's segments as a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotations.checks import song_faults
from annotations.errors import InputError
from annotations.formats.midi import write_midi
from annotations.formats.opencpop import SPLITS, SideFile, facts_of, write_scores, write_side_file
from annotations.formats.textgrid import write_textgrid
from annotations.phones import PhoneTable
from annotations.score import Score, renamed, segment_to_score
from annotations.segment import Segment, Status
from annotations.song import Song
from annotations.units import samples_to_seconds
from curation.project.folder import Project
from curation.project.songs import Record
from curation.publishing import publishing
from curation.settings import Format
from curation.sound.audio import read_span, write_audio
from curation.sound.progress import Progress, silent


@dataclass(frozen=True)
class Share:
    songs: int
    segments: int
    minutes: float


@dataclass(frozen=True)
class Exported:
    """What each split holds, and how many sung segments of each other status were left out."""

    splits: dict[str, Share]
    left_out: dict[str, int]

    def __str__(self) -> str:
        held = [f"{name} {s.segments} segments of {s.songs} songs ({s.minutes} min)" for name, s in self.splits.items()]
        left_out = ", ".join(f"{count} {status}" for status, count in self.left_out.items())
        return ", ".join(held) + (f"; left out: {left_out}" if left_out else "")


@dataclass(frozen=True)
class _Chosen:
    record: Record
    song: Song
    segments: list[Segment]
    table: PhoneTable


def export(
    project: Project, out: Path, *, form: Format = Format.OPENCPOP, drafts: bool = False, progress: Progress = silent
) -> Exported:
    """Write the approved segments, and the drafts too if `drafts`."""
    wanted = {Status.APPROVED, Status.DRAFT} if drafts else {Status.APPROVED}
    chosen = []
    for record in project.songs.all():
        song, table = project.song(record), project.songs.phone_table(record)
        for fault in song_faults(song, table):
            raise InputError(f"{song.name}: {fault}")
        if segments := [segment for segment in song.segments if segment.status in wanted and segment.syllables]:
            chosen.append(_Chosen(record, song, segments, table))
    left_out = Counter(str(listed.status) for listed in project.overview.listing() if listed.status not in wanted)
    if not chosen:
        cure = "approve some, or export the drafts too" if left_out[Status.DRAFT] else "annotate a song first"
        raise InputError(f"{project.path}: no segment to export; {cure}")
    splits = _assign_splits([item.record for item in chosen])
    shares = {split: _share([item for item in chosen if splits[item.song.number] == split]) for split in SPLITS}
    with publishing(out) as folder:
        if form is Format.OPENCPOP:
            _write_opencpop(project, folder, chosen, splits, progress)
            (folder / "README.md").write_text(_card(chosen, shares), encoding="utf-8", newline="\n")
        else:
            for item in chosen:
                write_textgrid(folder / f"{item.song.name}.TextGrid", item.segments, item.song.length)
    project.songs.set_splits(splits)
    return Exported(shares, dict(left_out))


def _assign_splits(records: Sequence[Record]) -> dict[int, str]:
    """A song keeps the split of its first export. Of new songs, about one in ten each goes to test and to valid."""
    splits = {record.song.number: record.split for record in records if record.split}
    if "train" not in splits.values():
        # A corpus with nothing to train on is of no use, so this one case moves a song.
        splits[next((r for r in records if not r.split), records[0]).song.number] = "train"
    for record in records:
        counts = Counter(splits.values())
        lacking = [s for s, first in (("test", 2), ("valid", 4)) if counts[s] < (len(splits) - first + 10) // 10]
        splits.setdefault(record.song.number, next(iter(lacking), "train"))
    return splits


def _share(chosen: Sequence[_Chosen]) -> Share:
    lengths = [segment.end - segment.start for item in chosen for segment in item.segments]
    return Share(len(chosen), len(lengths), round(samples_to_seconds(sum(lengths)) / 60, 2))


def _write_opencpop(
    project: Project, folder: Path, chosen: Sequence[_Chosen], splits: dict[int, str], progress: Progress
) -> None:
    meanings = {pair for item in chosen for pair in item.table.items()}
    # Where two languages use one name for different sounds, the corpus names every phone by its IPA.
    by_ipa = len(dict(meanings)) < len(meanings)
    side_file = SideFile(phones={ipa if by_ipa else name: ipa for name, ipa in sorted(meanings)})
    scores: list[tuple[str, Score]] = []
    for name in ("textgrids", "midis"):
        (folder / name).mkdir()
    for index, item in enumerate(chosen):
        progress(index / len(chosen), f"{item.song.name}: writing")
        song, vocal = item.song, read_span(project.vocal_path(item.record.digest))
        write_audio(folder / "wavs" / f"{song.number:04}.wav", vocal)
        write_textgrid(folder / "textgrids" / f"{song.number:04}.TextGrid", item.segments, song.length)
        write_midi(folder / "midis" / f"{song.number:04}.midi", item.segments)
        for segment in item.segments:
            write_audio(folder / "segments" / "wavs" / f"{segment.id}.wav", vocal[segment.start : segment.end])
            score = segment_to_score(segment, song.tuning)
            scores.append((splits[song.number], renamed(score, item.table) if by_ipa else score))
            side_file.segments[segment.id] = facts_of(segment, song)
    write_scores(folder / "segments" / "transcriptions.txt", (score for _, score in scores))
    for split in SPLITS:
        write_scores(folder / "segments" / f"{split}.txt", (score for own, score in scores if own == split))
    write_side_file(folder / "segments", side_file)


def _card(chosen: Sequence[_Chosen], shares: dict[str, Share]) -> str:
    statuses = Counter(segment.status for item in chosen for segment in item.segments)
    rows = "".join(f"| {split} | {s.songs} | {s.segments} | {s.minutes} |\n" for split, s in shares.items())
    return (
        "# Singing corpus\n\nIn Opencpop format, exported by LAPS-Diff Studio. "
        f"{statuses[Status.APPROVED]} segments were approved by a person, and {statuses[Status.DRAFT]} are "
        "model-labelled drafts. `segments/segments.json` has the phone table, and each segment's song, singer, tuning, "
        f"words and syllables.\n\n| Split | Songs | Segments | Minutes |\n|---|---|---|---|\n{rows}"
    )
