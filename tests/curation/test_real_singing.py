"""On real recordings that the head was not trained on. The figures themselves come from ``benchmarks/``."""

import os

import pytest

from benchmarks.alignment import folder_misses, gather, held_out
from benchmarks.scoring import share_over
from curation.adding import Details, add_songs
from curation.aligning import align_folder
from curation.annotating import annotate
from curation.exchange.exporting import export
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.folder import Project
from curation.recordings import find_recordings
from curation.settings import Backend, Models


def test_few_boundaries_of_pjs_need_moving(data, tmp_path):
    clips = held_out(data, "pjs")[:6]
    folder = gather(clips, tmp_path / "corpus")
    outcome = align_folder(folder, clips[0].language, tmp_path / "out", cache=tmp_path / "cache", models=Models())
    assert (len(outcome.done), outcome.notices) == (6, [])
    assert share_over(folder_misses(clips, tmp_path / "out"), 0.02) < 0.07


def test_hindi_speech_goes_from_mp3_to_a_corpus(data, tmp_path):
    recordings = find_recordings([clip.audio for clip in held_out(data, "hindi-speech")[:8]])
    assert not add_songs(tmp_path / "project", recordings, HINDI_LANGUAGE, Details(vocals=True)).failures
    assert not annotate(Project(tmp_path / "project"), models=Models()).failures
    exported = export(Project(tmp_path / "project"), tmp_path / "corpus", drafts=True)
    assert sum(share.songs for share in exported.splits.values()) == 8


@pytest.mark.skipif("LAPSDIFF_MFA" not in os.environ, reason="takes minutes; set LAPSDIFF_MFA to the mfa program")
def test_the_real_mfa_trains_and_aligns(data, tmp_path):
    clips = held_out(data, "pjs")[:19]
    folder, out = gather(clips, tmp_path / "corpus"), tmp_path / "out"
    outcome = align_folder(
        folder, clips[0].language, out, cache=tmp_path / "cache", models=Models(), backend=Backend.MFA
    )
    assert len(outcome.done) + len(outcome.failures) == len(clips)
    assert share_over(folder_misses([clip for clip in clips if clip.audio.stem in outcome.done], out), 0.1) < 0.5
