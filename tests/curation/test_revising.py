"""Other lyrics and hints for a song that is annotated already."""

import pytest

from annotations import edits
from annotations.checks import song_faults
from annotations.errors import InputError
from annotations.phones import HINDI
from annotations.segment import Status
from annotations.tiers import line_tier, text_of
from curation.adding import Details, add_songs
from curation.annotating import annotate
from curation.corrections import LeaveOut, MergeWithNext, PinLine, Undo
from curation.demo.song import DEMO_LYRICS
from curation.drafting import Drafter
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.folder import Project
from curation.recordings import Recording
from curation.revising import revise
from curation.settings import Models
from curation.sheets import rewritten, sung_order
from tests.acting import do

LINES = DEMO_LYRICS.split("\n")


def song_of(project):
    song = project.song(project.songs.get(1))
    assert not list(song_faults(song, HINDI))
    return song


def change(project, lines=LINES, hints=None):
    record = project.songs.get(1)
    sheet = rewritten(record.song, "\n".join(lines), HINDI_LANGUAGE, hints=hints)
    return revise(Drafter(project, Models()), record, sheet, "you")


def order(project):
    return [turn.number for turn in sung_order(song_of(project), HINDI_LANGUAGE) if turn.start is not None]


def add(path, demo_file, lines):
    (path.parent / "lyrics.txt").write_text("\n".join(lines), encoding="utf-8")
    return add_songs(path, [Recording(demo_file, path.parent / "lyrics.txt")], HINDI_LANGUAGE, Details(vocals=True))


def drafted(tmp_path, demo_file, lines):
    add(tmp_path / "P", demo_file, lines)
    annotate(Project(tmp_path / "P"), models=Models())
    return Project(tmp_path / "P")


def test_only_the_changed_line_is_aligned_again_and_that_can_be_undone(project, drafts):
    do(project, drafts[0], edits.SetNote(0, 70))
    do(project, drafts[3], edits.SetStatus(Status.APPROVED))
    before = song_of(project)
    assert change(project, ["[Verse]", *LINES[:2], LINES[2].replace("काल", "कल"), LINES[3]]).segments == 1
    after = song_of(project)
    assert [a == b for a, b in zip(before.segments, after.segments, strict=True)] == [True, True, False, True]
    assert (text_of(after.segments[2]).split()[0], order(project)) == ("कल", [2, 3, 4, 5])
    do(project, drafts[0], Undo())
    assert song_of(project) == before


def test_a_corrected_line_beside_a_changed_one_in_one_segment_is_kept(project, drafts):
    do(project, drafts[0], MergeWithNext())
    approved = do(project, drafts[0], edits.SetStatus(Status.APPROVED))
    change(project, [LINES[0], LINES[1].replace("दिल", "मन"), *LINES[2:]])
    now = project.history.get(drafts[0]).segment
    assert (now.syllables[:15], now.status, "मन" in text_of(now)) == (approved.syllables[:15], Status.DRAFT, True)


def test_punctuation_and_line_breaks_change_no_segment(project):
    assert change(project, [*LINES[0].split(","), LINES[1] + "!", *LINES[2:]]).segments == 0


def test_adding_a_song_again_with_its_missing_line_fills_the_gap(tmp_path, demo_file):
    project = drafted(tmp_path, demo_file, [LINES[0], *LINES[2:]])
    assert order(project) == [1, None, 2, 3]
    assert "changed" in add(project.path, demo_file, LINES).notices[0]
    assert order(project) == [1, 2, 3, 4]
    assert Status.FLAGGED not in {segment.status for segment in song_of(project).segments}


def test_a_first_line_that_looks_like_a_title_is_used_since_it_is_sung(tmp_path, demo_file):
    assert order(drafted(tmp_path, demo_file, [LINES[0], "", *LINES[1:]])) == [1, 3, 4, 5]


def test_lrc_times_choose_between_lines_that_sound_alike_and_wrong_ones_do_no_harm(tmp_path, demo_file, truth):
    second = f"[00:{line_tier(truth)[1].start / 44_100:05.2f}]"
    lines = [f"[00:20]{LINES[0]}", f"[05:00]{LINES[1]}", f"[00:01]{LINES[2]}", f"[06:00]{LINES[3]}", second + LINES[1]]
    assert order(drafted(tmp_path, demo_file, lines))[::2] == [1, 3]


def test_a_pin_outweighs_the_sound_and_leaves_corrected_segments(project, drafts, truth):
    approved = do(project, drafts[0], edits.SetStatus(Status.APPROVED))
    do(project, drafts[2], PinLine(0, line_tier(truth)[2].start))
    assert (order(project)[:3], song_of(project).segments[0]) == ([1, 2, 1], approved)


def test_a_stretch_is_left_out_at_word_edges_and_can_come_back(project, drafts):
    words = project.history.get(drafts[1]).segment.syllables
    left_out = do(project, drafts[1], LeaveOut(words[2].phones[1].start, words[4].phones[0].start + 99))
    assert (left_out.status, text_of(left_out)) == (Status.EXCLUDED, "खोजा आपना")
    change(project, hints=[])
    assert {segment.status for segment in song_of(project).segments} == {Status.DRAFT}


@pytest.mark.parametrize(
    ("hint", "cause"), [("9@1", "line 9"), ("1@9:00", "not within"), ("5-2", "not within"), ("soon", "not a hint")]
)
def test_a_wrong_hint_is_explained(project, hint, cause):
    with pytest.raises(InputError, match=cause):
        change(project, hints=[hint])
