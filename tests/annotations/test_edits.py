from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotations import edits
from annotations.checks import segment_faults, song_faults
from annotations.errors import EditError
from annotations.phones import HINDI, PAUSES
from annotations.recutting import merge_segments, move_edge, split_segment
from annotations.segment import Note, Phone, Segment, Status, Syllable, Word
from annotations.song import Song
from annotations.tiers import note_tier, phone_tier, syllable_tier, text_of, word_tier
from tests.strategies import edits_of, segments, times_in

DIL = Syllable((Phone("d", 1000), Phone("i", 4000), Phone("l", 20_000)), (Note(62), Note(63, 12_000)), Word("दिल", 0))
SE = Syllable((Phone("s", 30_000), Phone("e", 34_000)), (Note(65),), Word("से", 0))
SEGMENT = Segment("0001000001", 0, 60_000, (Phone("SP", 0), DIL, Phone("AP", 25_000), SE, Phone("SP", 50_000)))


def edited(*steps):
    segment = SEGMENT
    for step in steps:
        segment = edits.apply(step, segment, HINDI)
    return segment


def names(segment):
    return " ".join(phone.name for phone in segment.phones)


def assert_tiers_agree(segment):
    """Said again without the checker, so that a hole in the checker shows."""
    phones = phone_tier(segment)
    assert (phones[0].start, phones[-1].end) == (segment.start, segment.end)
    assert all(span.start < span.end for span in phones + note_tier(segment))
    assert all(a.end == b.start for a, b in pairwise(phones))
    sung = sum(end - start for start, end, phone in phones if phone.name not in PAUSES)
    assert sung == sum(end - start for start, end, _ in note_tier(segment))
    words = word_tier(segment)
    assert all(any(w.start <= start and end <= w.end for w in words) for start, end, _ in syllable_tier(segment))


@settings(max_examples=300)
@given(segments(), st.data())
def test_no_sequence_of_edits_breaks_an_invariant(segment, data):
    extent = segment.id, segment.start, segment.end
    for _ in range(12):
        try:
            segment = edits.apply(data.draw(edits_of(segment)), segment, HINDI)
        except EditError as refusal:
            assert str(refusal)
        assert not list(segment_faults(segment, HINDI))
        assert (segment.id, segment.start, segment.end) == extent
        assert_tiers_agree(segment)


@settings(max_examples=200)
@given(segments(), st.data())
def test_recutting_keeps_the_song_tiled_and_every_sung_phone(segment, data):
    pieces = [segment]
    for counter in range(2, 8):
        index, at = data.draw(st.integers(0, len(pieces) - 1)), data.draw(times_in(segment))
        kind = data.draw(st.sampled_from(["split", "merge", "move"])) if index else "split"
        try:
            if kind == "split":
                pieces[index : index + 1] = split_segment(pieces[index], at, f"0001{counter:06}")
            else:
                pair = pieces[index - 1 : index + 1]
                pieces[index - 1 : index + 1] = move_edge(*pair, at) if kind == "move" else [merge_segments(*pair)]
        except EditError:
            continue
        assert [p.start for p in pieces] + [segment.end] == [segment.start] + [p.end for p in pieces]
        assert not [fault for piece in pieces for fault in segment_faults(piece, HINDI)]
        assert [span for piece in pieces for span in syllable_tier(piece)] == syllable_tier(segment)


@given(segments(), st.data())
def test_renaming_a_phone_to_itself_changes_no_time_or_note(segment, data):
    index = data.draw(st.integers(0, len(segment.phones) - 1))
    renamed = edits.apply(edits.RenamePhone(index, segment.phones[index].name), segment, HINDI)
    assert [(p.name, p.start) for p in renamed.phones] == [(p.name, p.start) for p in segment.phones]
    assert word_tier(renamed) == word_tier(segment)
    if len(renamed.syllables) == len(segment.syllables):
        assert [note.midi for note in renamed.notes] == [note.midi for note in segment.notes]


def test_splitting_a_vowel_and_merging_it_again_leaves_one_note():
    assert edited(edits.SplitPhone(40_000), edits.MergePhones(7)).notes == SEGMENT.notes


def test_every_tier_follows_a_boundary():
    moved = edited(edits.MoveBoundary(1, 2000))
    assert word_tier(moved)[0].start == syllable_tier(moved)[0].start == note_tier(moved)[0].start == 2000
    assert moved.phones[1].pinned
    assert not moved.untouched


@pytest.mark.parametrize("edit", [edits.MoveBoundary(2, 13_000), edits.MoveBoundary(0, 10), edits.MoveSlur(1, 3000)])
def test_a_boundary_stops_at_its_neighbours(edit):
    with pytest.raises(EditError, match="cannot pass"):
        edited(edit)


def test_a_new_vowel_is_a_new_syllable_on_the_note_that_sounded():
    segment = edited(edits.RenamePhone(3, "aa"))
    assert [[note.midi for note in syllable.notes] for syllable in segment.syllables] == [[62, 63], [63], [65]]
    assert text_of(segment) == "दिल से"


def test_a_breath_inside_a_vowel_makes_a_further_syllable_of_the_word():
    segment = edited(edits.InsertPhone(10_000, 14_000, "AP"))
    assert names(segment) == "SP d i AP i l AP s e SP"
    assert [syllable.word for syllable in segment.syllables] == [DIL.word, None, SE.word]
    assert [note.midi for note in segment.notes] == [62, 63, 65]


def test_a_phone_put_in_a_pause_joins_the_nearest_word():
    assert word_tier(edited(edits.InsertPhone(28_000, 30_000, "h")))[1].start == 28_000


def test_deleting_every_phone_of_a_word_deletes_the_word():
    segment = edited(edits.MergePhones(5), edits.MergePhones(5))
    assert (names(segment), text_of(segment)) == ("SP d i l AP SP", "दिल")


def test_a_slur_cannot_lie_in_an_onset():
    with pytest.raises(EditError, match="not inside its vowel"):
        edited(edits.AddSlur(32_000))


def test_approval_makes_every_label_a_persons_until_the_next_edit():
    approved = edited(edits.SetStatus(Status.APPROVED))
    assert all(label.by_person for label in [*approved.phones, *approved.notes])
    assert edits.apply(edits.SetNote(0, 60), approved, HINDI).status is Status.DRAFT


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ((Phone("SP", 5), DIL), "does not start with the segment"),
        ((Phone("k", 0), DIL), "outside any syllable"),
        ((Phone("SP", 0), replace(DIL, word=None)), "belongs to no word"),
        ((Phone("SP", 0), replace(DIL, notes=())), "needs a phone and a note"),
        ((Phone("SP", 0), replace(DIL, notes=(Note(62), Note(63)))), "slur"),
        ((Phone("SP", 0), replace(DIL, phones=(Phone("a", 1000), Phone("i", 4000)))), "more than one vowel"),
        ((Phone("SP", 0), DIL, Phone("SP", 20_000)), "has no length"),
    ],
)
def test_each_fault_is_found(parts, fault):
    assert fault in " ".join(segment_faults(replace(SEGMENT, parts=parts), HINDI))


def test_segments_must_tile_their_song():
    assert not list(song_faults(Song(1, "a", 60_000, "", segments=(SEGMENT,)), HINDI))
    assert list(song_faults(Song(1, "a", 60_001, "", segments=(SEGMENT,)), HINDI)) == [
        "the segments do not tile the song"
    ]
