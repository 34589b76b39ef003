"""Exporting a project's segments as a corpus, a song at a time."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from msgspec.structs import replace

from annotations.checks import song_faults
from annotations.edits import with_labels
from annotations.errors import InputError
from annotations.formats.side_file import SideFile, SongFacts, facts_of, write_side_file
from annotations.score import segment_to_score
from annotations.score_checks import score_errors
from annotations.segment import Segment, Status
from annotations.song import Sheet
from annotations.text import counted
from annotations.tiers import syllable_tier
from curation.exchange.dataset import Dataset, Share, card_of, dataset_of
from curation.exchange.layouts import LAYOUTS, Chosen, Layout
from curation.exchange.publishing import published, publishing
from curation.project.folder import Project
from curation.project.songs import Record
from curation.settings import Format
from curation.sound.audio import Floats, peak_of, read_span, write_audio
from curation.sound.files import replacing
from curation.sound.matching import fingerprint
from curation.sound.progress import Progress, silent

SUNG_LEVEL_DB = -23.0
_HIGHEST_PEAK_DB = -1.0
_LEAST_GAIN_DB = 0.5
"""A smaller change is not made, so a corpus that is imported and exported again keeps every sample."""


@dataclass(frozen=True)
class Exported:
    """What each split holds, and how many sung segments of each other status were left out."""

    splits: dict[str, Share]
    left_out: dict[str, int]

    def __str__(self) -> str:
        held = [
            f"{name} {counted(s.segments, 'segment')} of {counted(s.songs, 'song')} ({s.minutes} min)"
            for name, s in self.splits.items()
        ]
        left_out = ", ".join(f"{count} {status}" for status, count in self.left_out.items())
        return ", ".join(held) + (f"; left out: {left_out}" if left_out else "")


def export(
    project: Project, out: Path, *, form: Format = Format.OPENCPOP, drafts: bool = False, audio: bool = True,
    progress: Progress = silent,
) -> Exported:  # fmt: skip
    """Write the approved segments, and the drafts too if `drafts`. Without `audio`, each song has a fingerprint."""
    dataset = dataset_of(project, drafts=drafts)
    statuses = Counter((str(each.status), each.id in dataset.tallies) for each in project.overview.listing())
    left_out = {status: count for (status, chosen), count in statuses.items() if not chosen}
    if not dataset.records:
        cure = "approve some, or export the drafts too" if Status.DRAFT in left_out else "annotate a song first"
        raise InputError(f"{project.path}: no segment to export; {cure}")
    with publishing(out) as folder:
        writer = _Writer(project, dataset, LAYOUTS[form](folder), audio, drafts)
        for index, record in enumerate(dataset.records):
            progress(index / len(dataset.records), f"{record.song.name}: writing")
            writer.add(record)
        writer.finish(card_of(dataset, statuses[Status.DRAFT, True], notes=writer.layout.has_notes))
    project.songs.set_splits(dataset.splits)
    return Exported(dataset.shares, left_out)


def zip_export(out: Path) -> Path:
    """The last export in `out` as one file beside it."""
    with replacing(out.with_suffix(".zip")) as temporary, ZipFile(temporary, "w") as archive:
        for name in published(out):
            with (out / name).open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target, 2**20)
    return out.with_suffix(".zip")


class _Writer:
    def __init__(self, project: Project, dataset: Dataset, layout: Layout, audio: bool, drafts: bool) -> None:
        self.project, self.dataset, self.layout, self.audio = project, dataset, layout, audio
        self.wanted = {Status.APPROVED, Status.DRAFT} if drafts else {Status.APPROVED}
        languages = {record.language for record in dataset.records}
        meanings = sorted({pair for key in languages for pair in project.languages.phone_table(key).items()})
        # Where two languages use one name for different sounds, a corpus names every phone by its IPA.
        self.by_ipa = len(dict(meanings)) < len(meanings) and layout.side is not None
        self.side_file = SideFile(phones={ipa if self.by_ipa else name: ipa for name, ipa in meanings})

    def add(self, record: Record) -> None:
        chosen = self._chosen(record)
        self.layout.add(chosen)
        whole, segments = self.layout.whole(chosen), chosen.song.segments
        if self.audio and (whole or self.layout.clips):
            sound = self.project.read_vocal(record)
            sound *= _gain(sound, segments, whole=whole is not None)
            if whole:
                write_audio(self.layout.folder / whole, sound)
            for segment in segments if self.layout.clips else ():
                write_audio(
                    self.layout.folder / f"{self.layout.clips}/{segment.id}.wav", sound[segment.start : segment.end]
                )
        facts = SongFacts(replace(chosen.song, sheet=Sheet(), segments=()), chosen.split)
        if not self.audio and self.layout.side:
            mix = read_span(self.project.mix_path(record))
            facts = replace(facts, a_cappella=record.audio.a_cappella, fingerprint=fingerprint(mix))
        self.side_file.songs[chosen.number] = facts
        self.side_file.segments.update({segment.id: facts_of(segment) for segment in segments})

    def finish(self, card: str) -> None:
        self.layout.finish()
        if self.layout.side:
            write_side_file(self.layout.folder / self.layout.side, self.side_file)
            self.layout.at("README.md").write_text(card, encoding="utf-8", newline="\n")

    def _chosen(self, record: Record) -> Chosen:
        song, table = self.project.song(record), self.project.phone_table(record)
        segments = [segment for segment in song.segments if segment.status in self.wanted and segment.syllables]
        if record.lacks.notes and self.layout.has_notes:
            raise InputError(f"{song.name}: has no notes yet; annotate it first")
        errors = (error for each in segments for error in score_errors(segment_to_score(each, song.tuning), table))
        for fault in (*song_faults(song, table), *errors):
            raise InputError(f"{song.name}: {str(fault).removeprefix('error: ')}; nothing was exported")
        if self.by_ipa:
            segments = [
                with_labels(each, (replace(p, name=table.get(p.name, p.name)) for p in each.phones), each.notes)
                for each in segments
            ]
            table = self.side_file.phones
        return Chosen(replace(song, segments=tuple(segments)), table, self.dataset.splits[song.number])


def _gain(sound: Floats, segments: tuple[Segment, ...], *, whole: bool) -> float:
    """What brings the sung parts to one level, as far as the peaks of what is written allow."""
    sung = [sound[start:end] for segment in segments for start, end, _ in syllable_tier(segment)]
    power = sum(float(part @ part) for part in sung) / sum(map(len, sung))
    peak = peak_of(sound) if whole else max(peak_of(sound[segment.start : segment.end]) for segment in segments)
    if power < 1e-8:
        return 1.0
    decibels = min(SUNG_LEVEL_DB - 10 * np.log10(power), _HIGHEST_PEAK_DB - 20 * np.log10(peak))
    return float(10 ** (decibels / 20)) if abs(decibels) > _LEAST_GAIN_DB else 1.0
