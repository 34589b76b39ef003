"""Corrections that re-align, and the aligner learning from approvals."""

import numpy as np
import pytest

from annotations import edits
from annotations.errors import EditError, InputError
from annotations.repeats import reading_of, syllables_by_word
from annotations.segment import Status
from annotations.tiers import phone_tier, text_of, word_tier
from curation.adding import Details, add_songs
from curation.annotating import annotate
from curation.corrections import Undo
from curation.drafting import Drafter
from curation.improving import improve, redraft
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.effort import learning_is_due
from curation.recordings import find_recordings
from curation.requests import CopyToRepeats, Realign, Retype, SpreadReading
from curation.settings import Models
from curation.sound.audio import write_audio
from tests.acting import do


def starts(segment):
    return np.array([phone.start for phone in segment.phones])


def readings(project, name):
    return [" ".join(reading_of(word)) for word in syllables_by_word(project.history.get(name).segment)]


@pytest.fixture
def twice(project, demo_file, demo_sound, tmp_path):
    """The ids of the segments of a second song, in which the demo is sung twice and written once."""
    write_audio(tmp_path / "twice.wav", np.tile(demo_sound, 2))
    (tmp_path / "twice.txt").write_bytes(demo_file.with_suffix(".txt").read_bytes())
    add_songs(project.path, find_recordings([tmp_path / "twice.wav"]), HINDI_LANGUAGE, Details(vocals=True))
    annotate(project, models=Models())
    return [stored.segment.id for stored in project.history.of_song(2)]


def test_realigning_keeps_a_pinned_boundary_and_mends_the_others(project, drafts):
    drafted = project.history.get(drafts[0]).segment
    do(project, drafts[0], edits.MoveBoundary(7, drafted.phones[7].start - 2500))
    spoiled = do(project, drafts[0], edits.SplitPhone(drafted.phones[10].start + 600))
    spoiled = do(project, drafts[0], edits.MergePhones(11))
    mended = do(project, drafts[0], Realign(0, len(spoiled.phones)))
    assert mended.phones[7].start == drafted.phones[7].start - 2500
    assert np.abs(np.delete(starts(mended) - starts(drafted), 7)).max() < 900


def test_a_word_is_corrected_and_only_its_span_changes(project, drafts):
    drafted = project.history.get(drafts[0]).segment
    wrong = do(project, drafts[0], Retype(2, 3, "सपना"))
    assert text_of(wrong).startswith("बुरा जो सपना मैं")
    assert wrong.phones[-15:] == drafted.phones[-15:]
    right = do(project, drafts[0], Retype(2, 3, "देखन"))
    assert np.abs(starts(right) - starts(drafted)).max() < 900
    assert not right.untouched


@pytest.mark.parametrize(
    ("action", "cause"),
    [(Retype(0, 1, "感受"), "unknown word"), (Retype(0, 1, "ए", "e zz"), "not in"), (Retype(1, 2, "ला " * 99), "fit")],
)
def test_a_bad_word_changes_nothing(project, drafts, action, cause):
    with pytest.raises((EditError, InputError), match=cause):
        do(project, drafts[0], action)
    assert len(project.history.revisions(drafts[0])) == 1


def test_a_pronunciation_spreads_to_untouched_drafts_and_outlasts_a_redraft(project, drafts, twice):
    do(project, twice[0], edits.SetNote(0, 50))
    do(project, drafts[0], Retype(1, 2, "जो", "z o"))
    do(project, drafts[0], SpreadReading(1))
    redraft(Drafter(project, Models()))
    assert (readings(project, drafts[1])[0], readings(project, twice[1])[0]) == ("z o", "z o")
    assert readings(project, twice[0])[1] == "j o"


def test_a_chorus_is_corrected_once(project, twice):
    do(project, twice[0], Retype(1, 2, "जो", "jh o"))
    approved = do(project, twice[0], edits.SetNote(0, 49))
    (repeat,) = project.untouched_repeats(approved)
    do(project, twice[0], CopyToRepeats())
    copied = project.history.get(repeat.segment.id).segment
    assert readings(project, copied.id) == readings(project, twice[0])
    assert [note.midi for note in copied.notes] == [note.midi for note in approved.notes]
    assert word_tier(copied)[0].start == word_tier(repeat.segment)[0].start
    do(project, twice[0], Undo())
    assert project.history.get(copied.id).segment == repeat.segment


def approve_with_late_vowels(project, name):
    """An annotator whose habit differs from the head's: every vowel starts 40 ms later."""
    for index, (start, end, phone) in enumerate(phone_tier(project.history.get(name).segment)):
        if phone.name[0] in "aeiou" and end - start > 3000:
            do(project, name, edits.MoveBoundary(index, start + 1764))
    return do(project, name, edits.SetStatus(Status.APPROVED))


def test_the_aligner_learns_its_annotators_habit_and_redoes_only_untouched_drafts(project, drafts, twice):
    approved = [approve_with_late_vowels(project, name) for name in drafts]
    touched = do(project, twice[1], edits.SetNote(0, 50))
    before = project.history.get(twice[0]).segment
    assert learning_is_due(project)
    improvement = improve(project, models=Models())
    assert improvement.verdict.kept
    assert improvement.verdict.after < improvement.verdict.before / 2
    after = project.history.get(twice[0]).segment
    late = [b.start - a.start for a, b in zip(before.phones, after.phones, strict=True) if a.name[0] in "aeiou"]
    assert np.median(late) == pytest.approx(1764, abs=500)
    assert [project.history.get(segment.id).segment for segment in (*approved, touched)] == [*approved, touched]
    assert not learning_is_due(project)


def test_a_head_that_does_worse_is_not_kept(project, drafts, monkeypatch):
    for name in drafts[:3]:
        do(project, name, edits.SetStatus(Status.APPROVED))
    monkeypatch.setattr("curation.alignment.adaptation.taught", lambda base, *_, **__: type(base)())
    assert not improve(project, models=Models()).verdict.kept
    assert not project.head_path.exists()
    assert len(project.history.revisions(drafts[3])) == 1
