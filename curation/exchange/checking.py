"""Checking a project or anyone's corpus. Faults of structure are errors; doubts from listening are warnings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotations.assembling import assemble
from annotations.checks import song_faults
from annotations.errors import InputError, cause_of
from annotations.formats.opencpop import ALL_LINES, SPLITS, read_lines, score_to_labels
from annotations.formats.side_file import SideFile, read_side_file
from annotations.phone_sets import unknown_phones
from annotations.phones import PhoneTable
from annotations.score import Score, segment_to_score
from annotations.score_checks import MOST_DISAGREEMENT, Finding, score_errors
from annotations.segment import PitchFix, Segment, Status
from annotations.tally import tally_of, total
from annotations.units import samples_to_seconds
from curation.exchange.finding import Found, Shelf, find_labels, opencpop_lists
from curation.exchange.gathering import song_name
from curation.exchange.listening import sound_warnings
from curation.exchange.naming import phone_table_for
from curation.lyrics.language import Language
from curation.project.folder import Project
from curation.sound.audio import Floats
from curation.sound.pitch import PITCH_PERIOD, corrected
from curation.sound.progress import Progress, silent
from curation.vocal import Vocal, trim_cache


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    statistics: dict[str, str]

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)

    def __str__(self) -> str:
        counts = f"{self.errors} errors, {len(self.findings) - self.errors} warnings"
        return "\n".join([*map(str, self.findings), *(f"{k}: {v}" for k, v in self.statistics.items()), counts])


@dataclass(frozen=True)
class _Item:
    """The labels of the audio file with the score's id, from the file at `path`. A `clip`'s are as long as it."""

    score: Score
    path: Path
    side_file: SideFile
    clip: bool = True


def check_project(project: Project, progress: Progress = silent) -> Report:
    """Every segment that is sung and not excluded."""
    findings, tallies, phones = list[Finding](), [], dict[str, str]()
    records = [record for record in project.songs.all() if record.annotated]
    for index, record in enumerate(records):
        progress(index / len(records), f"{record.song.name}: checking")
        song, table, vocal = project.song(record), project.phone_table(record), project.vocal(record)
        phones |= table
        findings += [Finding("error", song.name, 0, fault) for fault in song_faults(song, table)]
        for segment in (each for each in song.segments if each.syllables and each.status is not Status.EXCLUDED):
            score = segment_to_score(segment, song.tuning)
            tallies.append(tally_of(score))
            findings += score_errors(score, table)
            if project.vocal_path(record.audio).exists():
                findings += sound_warnings(
                    score, table, segment.start, vocal.meter, _fixed(vocal.pitch, 0, segment.pitch_fixes)
                )
        if project.needs_work(record):
            findings.append(Finding("warning", song.name, 0, "it lacks its notes or its vocal; annotate it"))
    return _report(findings, total(tallies).facts(phones))


def check_corpus(
    path: Path,
    cache: Path,
    *,
    language: Language | None = None,
    phones: Path | None = None,
    progress: Progress = silent,
) -> Report:
    findings = list[Finding]()
    if corpora := opencpop_lists(path):
        items = [item for lists in corpora for item in _listed(lists, findings)]
        found = [Found(item.path, [score_to_labels(item.score, "")], item.side_file) for item in items]
        table = phone_table_for(found, language, phones)[1]
    else:
        failures = list[str]()
        found = find_labels(path, failures)
        findings += [
            Finding("error", failure.partition(": ")[0], 0, failure.partition(": ")[2]) for failure in failures
        ]
        table = phone_table_for(found, language, phones)[1]
        items = list(_assembled(found, table, findings))
    shelf = Shelf([path if path.is_dir() else path.parent])
    for index, item in enumerate(items):
        progress(index / len(items), f"{item.score.id}: checking")
        findings += score_errors(item.score, table)
        try:
            findings += _heard(item, table, shelf, cache)
        except (InputError, OSError) as error:
            findings.append(Finding("error", item.score.id, 0, cause_of(error)))
    trim_cache(cache)
    return _report(findings, total(tally_of(item.score) for item in items).facts(table))


def _report(findings: list[Finding], statistics: dict[str, str]) -> Report:
    return Report(sorted(set(findings)), statistics)


def _listed(lists: dict[str, Path], findings: list[Finding]) -> Iterator[_Item]:
    """A line that differs between the lists is checked in each form."""
    first = next(iter(lists.values()))
    side_file, scores, splits = (
        read_side_file(first.parent),
        dict[Score, None](),
        defaultdict[str, dict[str, str]](dict),
    )
    for name, file in lists.items():
        seen = set()
        for number, line, score in read_lines(file):
            if isinstance(score, InputError):
                findings.append(
                    Finding("error", line.partition("|")[0][:40], 0, f"{file.name}, line {number}: {score}")
                )
                continue
            if score.id in seen:
                findings.append(Finding("error", score.id, 0, f"{file.name}, line {number}: duplicate id"))
            seen.add(score.id)
            scores[score] = None
            if name in SPLITS:
                splits[song_name(score.id)].setdefault(name, score.id)
    for song, ids in splits.items():
        if len(ids) > 1:
            findings.append(
                Finding("error", max(ids.values()), 0, f"the song {song} is in two splits: {' and '.join(ids)}")
            )
    for score in scores:
        yield _Item(side_file.completed(score), lists.get(ALL_LINES, first), side_file)


def _assembled(found: Sequence[Found], table: PhoneTable, findings: list[Finding]) -> Iterator[_Item]:
    for each in found:
        seen = set()
        for labels in each.labels:
            if labels.name in seen:
                findings.append(Finding("error", labels.name, 0, f"{labels.source}: duplicate id"))
            seen.add(labels.name)
            # An unknown phone is reported with the score's other faults; until then any consonant will do for it.
            lenient = {**table, **dict.fromkeys(unknown_phones((name for _, _, name in labels.phones), table), "ʔ")}
            try:
                parts, _ = assemble(labels, labels.end, lenient)
            except InputError as error:
                findings.append(Finding("error", labels.name, 0, cause_of(error)))
                continue
            song = each.side_file.song_of(labels.name)
            score = segment_to_score(Segment(labels.name, 0, labels.end, tuple(parts)), song.tuning if song else 0)
            if labels.has_phones:
                yield _Item(score, each.path, each.side_file, labels.clip)


def _heard(item: _Item, table: PhoneTable, shelf: Shelf, cache: Path) -> Iterator[Finding]:
    score, facts = item.score, item.side_file.segments.get(item.score.id)
    if (file := shelf.find(score.id, item.path)) is None:
        if not any(song.fingerprint for song in item.side_file.songs.values()):
            yield Finding("error", score.id, 0, "it has no audio file")
        return
    vocal = Vocal.of_file(file, cache)
    over = score.length - vocal.meter.length
    if over > MOST_DISAGREEMENT or (item.clip and -over > MOST_DISAGREEMENT):
        lengths = map(samples_to_seconds, (score.length, vocal.meter.length))
        what = "the durations disagree with the audio: the phones last {:.3f} s and the audio {:.3f} s"
        yield Finding("error", score.id, min(score.length, vocal.meter.length), what.format(*lengths))
    curve = _fixed(vocal.pitch, facts.start, facts.pitch_fixes) if facts else vocal.pitch
    yield from sound_warnings(score, table, 0, vocal.meter, curve)


def _fixed(curve: Floats, start: int, fixes: Sequence[PitchFix]) -> Floats:
    return corrected(curve, samples_to_seconds(start) + np.arange(len(curve)) * PITCH_PERIOD, fixes) if fixes else curve
