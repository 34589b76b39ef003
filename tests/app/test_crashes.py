"""No acknowledged work is lost to a kill or a full disk."""

import errno
import os
import shutil
import threading
from random import Random

import pytest

from annotations import edits
from app.studio import Studio
from benchmarks.kills import kill_commands, kill_server, songs_in
from curation.project.backup import back_up
from curation.project.database import Database
from curation.project.folder import Project
from curation.project.jobs import State
from curation.settings import Models
from tests.acting import do

unix = pytest.mark.skipif(os.name != "posix", reason="it forks")


@unix
def test_each_command_is_killed_and_run_again(demo_file, tmp_path):
    kill_commands(tmp_path, demo_file, 1, Random(0))
    assert songs_in(tmp_path / "copy") == songs_in(tmp_path / "annotated")


def test_the_server_is_killed_between_edits(project):
    assert kill_server(project.path, 2, Random(1)) > 0


def test_a_job_that_was_cut_short_is_started_again(project, monkeypatch):
    studio, started = Studio(project, Models()), []
    studio.jobs.report(studio.jobs.add("train", {"minutes": 10, "preset": "laps"}), State.RUNNING, 0.25, "")
    studio.jobs.report(studio.jobs.add("export", {}), State.STOPPED, 0, "")
    monkeypatch.setattr(studio, "start", lambda kind, **options: started.append((kind, options)))
    studio.resume()
    assert started == [("train", {"minutes": 7.5, "preset": "laps"})]


def test_on_a_full_disk_an_edit_is_refused_and_the_earlier_ones_stay(project, drafts, monkeypatch):
    real, stored = Database._connection, 0

    def cramped(database):
        connection = real(database)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk is full"):
        patch.setattr(Database, "_connection", cramped)
        for midi in range(40, 100):
            do(project, drafts[0], edits.SetNote(0, midi))
            stored += 1
    assert len(Project(project.path).history.revisions(drafts[0])) == 1 + stored
    assert do(Project(project.path), drafts[0], edits.SetNote(0, 30)).notes[0].midi == 30


def test_on_a_full_disk_a_command_says_so_and_leaves_nothing_half_written(lapsdiff, project, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    code, _, (line,) = lapsdiff("export", project.path, tmp_path / "out", "--drafts")
    assert (code, "No space" in line, (tmp_path / "out").exists()) == (1, True, False)


@pytest.mark.parametrize("name", ["copy", "copy.zip"])
def test_a_backup_made_during_edits_opens_wherever_it_is_moved(project, drafts, tmp_path, name):
    editing = threading.Thread(
        target=lambda: [do(project, drafts[0], edits.SetNote(0, midi)) for midi in range(40, 90)]
    )
    do(project, drafts[1], edits.SetNote(0, 70))
    editing.start()
    back_up(project, tmp_path / name)
    editing.join()
    (shutil.unpack_archive if name.endswith("zip") else shutil.move)(tmp_path / name, tmp_path / "moved")
    ((song, _),) = songs_in(tmp_path / "moved")
    assert song.segments[1].notes[0].midi == 70
