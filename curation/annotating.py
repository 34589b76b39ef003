"""Doing whatever each song of a project still lacks: separation, alignment, notes and segments."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from annotations.checks import song_faults
from annotations.errors import InputError, ModelError, cause_of
from annotations.phones import PhoneTable
from annotations.recutting import with_unused
from annotations.segment import ids_of
from curation.alignment.aligner import Alignment, align, mismatch_line
from curation.alignment.mfa import Piece, align_with_mfa, require_aligned, require_mfa
from curation.breaths import mark_breaths
from curation.completing import add_notes, parts_from_words
from curation.defects import find_defects
from curation.drafting import Drafter
from curation.improving import adapt, improve, redraft
from curation.lyrics.lines import Line, parse_lyrics
from curation.notes import find_notes
from curation.project.effort import learning_is_due
from curation.project.folder import Project
from curation.project.overview import Filter
from curation.project.songs import Record
from curation.recordings import Outcome
from curation.segments import cut_segments
from curation.settings import Backend, Models
from curation.sound.audio import Floats, write_blocks
from curation.sound.progress import Progress, part_of, silent
from curation.stems import mark_defects
from curation.vocal import Vocal

if TYPE_CHECKING:
    from curation.separation import Separator


def annotate(
    project: Project,
    *,
    models: Models,
    backend: Backend = Backend.HYBRID,
    shortest_note: float | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Each song is stored as soon as it is done, so a stopped run loses only the song that it was on.

    The aligner first learns from any new approvals. A new `shortest_note` also changes the untouched drafts.
    """
    waiting = [record for record in project.songs.all() if project.needs_work(record)]
    records = [record for record in waiting if not record.annotated and not record.lacks.words]
    work = _Annotation(project, models)
    imported = [record for record in waiting if record.annotated or record.lacks.words]
    work.outcome.attempt(imported, _name, work.complete, progress)
    if shortest_note is not None and shortest_note != project.shortest_note:
        project.shortest_note = shortest_note
        changed = redraft(work.drafter, progress, notes_only=True)
        work.outcome.notices.append(f"the shortest note is now {shortest_note} s, which changed {changed} drafts")
    if backend is Backend.MFA:
        return work.with_mfa(records, progress)
    if learning_is_due(project) and (records or project.overview.listing(Filter(untouched=True), limit=1)):
        work.outcome.notices.append(str(improve(project, models=models, progress=progress)))
    work.outcome.attempt(records, _name, work.with_hybrid, part_of(progress, 0, 0.8))
    if records and work.outcome.done:
        adapt(work.drafter, part_of(progress, 0.8, 1, "fitting the aligner to these songs"))
    return work.outcome


def _name(record: Record) -> str:
    return record.song.name


class _Annotation:
    def __init__(self, project: Project, models: Models) -> None:
        self.project, self.models = project, models
        self.drafter = Drafter(project, models)
        self.outcome = Outcome()
        self.no_separator: ModelError | None = None

    def with_hybrid(self, record: Record, progress: Progress) -> None:
        vocal = self._separated(record, part_of(progress, 0, 0.7))
        lines, table = self._lyrics(record)
        progress(0.7, "listening")
        evidence = self.drafter.head.listen(vocal.features(self.drafter.encoder), table)
        progress(0.9, "aligning")
        self._store(record, vocal, align(evidence, lines, table, record.song.length, record.song.sheet.pins), table)

    def complete(self, record: Record, progress: Progress) -> None:
        """Give an imported song only what its labels lack."""
        vocal, table = self._separated(record, part_of(progress, 0, 0.7)), self.project.phone_table(record)
        progress(0.7, "completing its labels")
        if record.lacks.words:
            evidence = self.drafter.head.listen(vocal.features(self.drafter.encoder), table)
            parts = parts_from_words(evidence, record, self.project.language(record))
            return self._store(record, vocal, Alignment(parts, [], []), table)
        if record.lacks.notes:
            add_notes(self.project, record, vocal)
        mark_defects(self.project, record)
        return self.outcome.done.append(record.song.name)

    def with_mfa(self, records: Sequence[Record], progress: Progress) -> Outcome:
        require_mfa()
        pieces: dict[Record, Piece] = {}

        def prepare(record: Record, step: Progress) -> None:
            pieces[record] = Piece(self._separated(record, step), record.song.length, *self._lyrics(record))

        def store(record: Record, step: Progress) -> None:
            step(0, "finding notes")
            self._store(record, self.project.vocal(record), require_aligned(alignments[record]), pieces[record].table)

        self.outcome.attempt(records, _name, prepare, part_of(progress, 0, 0.3))
        found = align_with_mfa(list(pieces.values()), self.models.mfa, part_of(progress, 0.3, 0.9)) if pieces else []
        alignments = dict(zip(pieces, found, strict=True))
        return self.outcome.attempt(list(pieces), _name, store, part_of(progress, 0.9, 1))

    @cached_property
    def _separator(self) -> "Separator":
        from curation.separation import Separator  # Songs that are a cappella need no Demucs.

        return Separator(self.models.demucs)

    def _separated(self, record: Record, progress: Progress) -> Vocal:
        path = self.project.vocal_path(record.audio)
        if not path.exists():
            try:
                if self.no_separator is None:
                    write_blocks(path, self._separator(self._mix(record, progress)))
            except ModelError as error:
                self.no_separator = error
            # The songs that are a cappella can still be finished.
            if self.no_separator:
                raise InputError(cause_of(self.no_separator))
        return self.project.vocal(record)

    def _mix(self, record: Record, progress: Progress) -> Iterator[Floats]:
        done = 0
        for block in self.project.mix(record, stereo=True):
            progress(done / record.song.length, "separating the vocal")
            done += len(block)
            yield block

    def _lyrics(self, record: Record) -> tuple[list[Line], PhoneTable]:
        language, sheet = self.project.language(record), record.song.sheet
        return parse_lyrics(sheet.lyrics, language, source=record.song.name, keys=sheet.keys), language.phones

    def _store(self, record: Record, vocal: Vocal, alignment: Alignment, table: PhoneTable) -> None:
        song, ids = record.song, ids_of(record.song.number)
        parts = mark_breaths(alignment.parts, vocal.samples, vocal.pitch)
        melody = find_notes(parts, song.length, vocal.pitch, table, shortest=self.project.shortest_note)
        cut = cut_segments(melody.parts, song.length, ids, alignment.unwritten, alignment.doubts)
        segments = tuple(piece for segment in cut for piece in with_unused(segment, song.sheet.unused, ids))
        song = replace(song, tuning=melody.tuning, tonic=melody.tonic, segments=segments)
        for fault in song_faults(song, table):
            raise InputError(f"the draft was not stored, because {fault}")
        self.project.songs.store_draft(song)
        self.project.songs.set_defects(song.number, find_defects(segments, vocal.meter))
        self.outcome.done.append(song.name)
        self.outcome.notices += filter(None, [mismatch_line(song.name, alignment)])
