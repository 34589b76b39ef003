import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from annotations import edits
from annotations.checks import song_faults
from annotations.errors import ConflictError, EditError, InputError
from annotations.phones import HINDI
from annotations.segment import Status
from curation.adding import Details, add_songs
from curation.corrections import Intent, MergeWithNext, MoveEdge, Redo, Restore, SplitSegment, Undo, carry_out
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.effort import recent_effort
from curation.project.folder import Project
from curation.project.jobs import Jobs, State
from curation.project.overview import Filter
from curation.recordings import find_recordings
from tests.acting import do


def first_note(project, name):
    return project.history.get(name).segment.notes[0].midi


def test_undo_and_redo_walk_the_authors_changes(project, drafts):
    drafted = first_note(project, drafts[0])
    for midi in (70, 71):
        do(project, drafts[0], edits.SetNote(0, midi))
    seen = []
    for action in (Undo(), Undo(), Redo(), Redo(), Undo()):
        seen.append(do(Project(project.path), drafts[0], action).notes[0].midi)
    assert seen == [70, drafted, 70, 71, 70]
    do(project, drafts[0], edits.SetNote(0, 72))
    with pytest.raises(EditError, match="nothing to redo"):
        do(project, drafts[0], Redo())


def test_undo_leaves_what_someone_else_changed_since(project, drafts):
    do(project, drafts[0], edits.SetNote(0, 70), author="first")
    do(project, drafts[0], edits.SetNote(1, 71), author="second")
    with pytest.raises(ConflictError, match="second has changed"):
        do(project, drafts[0], Undo(), author="first")
    assert first_note(project, drafts[0]) == 70


def test_a_retry_is_harmless_and_a_stale_intent_is_refused(project, drafts):
    revision = project.history.get(drafts[0]).revision
    intent = Intent("one", drafts[0], revision, edits.SetNote(0, 70))
    assert carry_out(project, intent, "you", None) == carry_out(project, intent, "you", None)
    with pytest.raises(ConflictError):
        carry_out(project, Intent("two", drafts[0], revision, edits.SetNote(0, 50)), "you", None)
    assert len(project.history.revisions(drafts[0])) == 2


def test_the_machine_keeps_off_what_is_open_or_changed(project, drafts):
    stored = [project.history.get(name) for name in drafts[:3]]
    project.queue.keep_open(drafts[0], "you")
    do(project, drafts[1], edits.SetNote(0, 70))
    written = [project.history.redraft(replace(s.segment, comment="new"), based_on=s.revision) for s in stored]
    assert written == [False, False, True]


def test_recutting_is_undone_whole(project, drafts):
    (record,) = project.songs.all()
    before = project.song(record)
    first = project.history.get(drafts[0]).segment
    do(project, drafts[0], SplitSegment(first.syllables[2].phones[0].start))
    do(project, drafts[1], MergeWithNext())
    do(project, drafts[1], MoveEdge(first.end + 2000, end=False))
    assert not list(song_faults(project.song(record), HINDI))
    assert len({segment.id for segment in project.song(record).segments} - set(drafts)) == 1
    for _ in range(3):
        do(project, drafts[0], Undo())
    assert project.song(record) == before


def test_an_earlier_revision_can_be_restored(project, drafts):
    drafted = project.history.get(drafts[0])
    do(project, drafts[0], edits.MergePhones(4))
    assert do(project, drafts[0], Restore(drafted.revision)) == drafted.segment


def test_the_queue_filters(project, drafts):
    do(project, drafts[1], edits.SetStatus(Status.FLAGGED, "hm"), author="first")

    def listed(**wanted):
        return [segment.id for segment in project.overview.listing(Filter(**wanted))]

    assert listed(status=Status.FLAGGED) == listed(author="first") == listed(phone="jh") == [drafts[1]]
    assert listed(song=2) == listed(phone="%") == []
    sureness = [segment.confidence for segment in project.overview.listing(Filter(order="doubt"))]
    assert sureness == sorted(sureness)


def test_effort_is_what_was_changed_before_approval(project, drafts):
    do(project, drafts[0], edits.SetNote(0, 70))
    segment = do(project, drafts[0], edits.SetStatus(Status.APPROVED))
    effort = recent_effort(project)
    assert (effort.segments, effort.phones, effort.notes) == (1, 0, 1 / len(segment.notes))


def test_a_newer_format_is_refused_by_name(project):
    with closing(sqlite3.connect(project.database.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99, from a newer"):
        Project(project.path)


def test_a_stored_project_of_format_1_opens_whole(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "project-1.zip") as archive:
        archive.extractall(tmp_path)
    project = Project(tmp_path)
    (record,) = project.songs.all()
    song = project.song(record)
    (segment,) = song.segments
    assert not list(song_faults(song, project.phone_table(record)))
    assert (song.name, segment.status, segment.notes[0].midi) == ("दोहा", Status.APPROVED, 50)
    assert len(project.vocal(record).samples) == song.length
    assert do(project, segment.id, Undo()).status is Status.DRAFT


def test_a_removed_song_comes_back_with_its_corrections(project, drafts, tmp_path):
    do(project, drafts[0], edits.SetNote(0, 70))
    (record,) = project.songs.all()
    audio = Path(shutil.copy(project.source_path(record.audio), tmp_path / "again.flac"))
    audio.with_suffix(".txt").write_text(record.song.sheet.lyrics, encoding="utf-8")
    assert "already" in add_songs(project.path, find_recordings([audio]), HINDI_LANGUAGE, Details()).notices[0]
    project.songs.remove(1)
    assert not project.overview.listing()
    assert add_songs(project.path, find_recordings([audio]), HINDI_LANGUAGE, Details()).done == ["Kabir demo"]
    assert project.song(project.songs.all()[0]).segments[0].notes[0].midi == 70


def test_a_job_whose_process_is_gone_is_seen_as_interrupted(project):
    jobs = Jobs(project)
    number = jobs.add("train", {})
    with jobs.lock(number):
        jobs.report(number, State.RUNNING, 0.5, "step 1")
        assert jobs.current("train").active
    assert jobs.current("train").state is State.INTERRUPTED
