from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.errors import InputError
from annotations.phones import BREATH, HINDI, PAUSES
from annotations.segment import Segment, Status, ids_of
from annotations.tiers import line_tier, phone_tier, word_tier
from curation.alignment import viterbi
from curation.alignment.aligner import align, mismatch_line
from curation.alignment.decoding import decode
from curation.alignment.encoder import Encoder
from curation.alignment.graph import chain_graph
from curation.alignment.head import Evidence, load_head
from curation.demo.song import DEMO_LYRICS
from curation.lyrics.language import HINDI_LANGUAGE
from curation.lyrics.lines import parse_lyrics
from curation.segments import cut_segments
from curation.settings import Models
from curation.sound.pitch import track_pitch

LINES = DEMO_LYRICS.split("\n")
OTHER_LINE = "साईं इतना दीजिए, जामे कुटुम समाय"


@pytest.fixture(scope="module")
def listen():
    encoder, head = Encoder(Models.whisper), load_head()
    return lambda sound: head.listen(encoder(sound, 44_100, track_pitch(sound, 44_100)), HINDI)


@pytest.fixture(scope="module")
def evidence(listen, demo_sound):
    return listen(demo_sound)


def aligned(evidence, lines):
    length = len(evidence) * 441
    alignment = align(evidence, parse_lyrics("\n".join(lines), HINDI_LANGUAGE, source=""), HINDI, length)
    return alignment, Segment("", 0, length, tuple(alignment.parts))


def matched(ours, theirs, key):
    blocks = SequenceMatcher(None, [*map(key, ours)], [*map(key, theirs)], autojunk=False).get_matching_blocks()
    return [(ours[a + i], theirs[b + i]) for a, b, size in blocks for i in range(size)]


def test_the_demo_is_drafted_as_it_was_sung(annotated, truth):
    song = annotated.song(annotated.songs.all()[0])
    drafted = [phone for segment in song.segments for phone in segment.phones if phone.name not in PAUSES]
    sung = [phone for phone in truth.phones if phone.name not in PAUSES]
    twins = matched(drafted, sung, lambda phone: phone.name)
    assert len(sung) == len(twins) >= len(drafted) - 1
    assert np.mean([abs(a.start - b.start) > 0.02 * 44_100 for a, b in twins]) < 0.05
    notes = [note for segment in song.segments for note in segment.notes]
    assert len(truth.notes) == len(matched(notes, truth.notes, lambda note: note.midi)) >= len(notes) - 1
    assert all(5 <= (s.end - s.start) / 44_100 <= 15 and s.status is Status.DRAFT for s in song.segments)
    assert (abs(song.tuning) < 10, song.tonic) == (True, 0)


def test_breaths_are_told_from_silence(annotated, truth):
    def breaths(segments):
        return [
            time
            for s in segments
            for start, end, phone in phone_tier(s)
            if phone.name == BREATH
            for time in (start, end)
        ]

    assert breaths(annotated.song(annotated.songs.all()[0]).segments) == pytest.approx(breaths([truth]), abs=1500)


def test_the_right_lyrics_raise_no_doubt(evidence):
    assert mismatch_line("song", aligned(evidence, LINES)[0]) is None


def test_a_line_that_is_not_sung_is_skipped_and_named(evidence):
    alignment, segment = aligned(evidence, [*LINES[:2], OTHER_LINE, *LINES[2:]])
    assert "song: the lyrics do not match: line 3 was not heard" in mismatch_line("song", alignment)
    assert len(line_tier(segment)) == 4


def test_singing_that_is_not_written_becomes_a_flagged_segment_with_no_labels(evidence, truth):
    alignment, whole = aligned(evidence, [LINES[0], *LINES[2:]])
    segments = cut_segments(alignment.parts, whole.end, ids_of(1), alignment.unwritten, alignment.doubts)
    (flagged,) = [segment for segment in segments if segment.status is Status.FLAGGED]
    start, end, _ = line_tier(truth)[1]
    assert (flagged.start <= start, end <= flagged.end, flagged.parts) == (True, True, ())
    assert flagged.comment == "singing that is not in the lyrics"


def test_a_line_written_once_is_found_each_time_it_is_sung(evidence):
    """Ten minutes, so the table of records is swept many times."""
    repeated = Evidence(*(np.concatenate([field] * 20) for field in vars(evidence).values()))
    alignment, segment = aligned(repeated, LINES)
    assert mismatch_line("song", alignment) is None
    assert [line.label.split()[0] for line in line_tier(segment)] == ["बुरा", "जो", "काल", "पल"] * 20


def test_long_lyrics_are_searched_within_the_beam(evidence):
    _, segment = aligned(evidence, [OTHER_LINE] * 150 + LINES + [OTHER_LINE] * 150)
    assert {word.label.line for word in word_tier(segment)} == {150, 151, 152, 153}


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_are_no_song(listen, level):
    sound = np.random.default_rng(0).normal(0, level, 6 * 44_100).astype(np.float32)
    assert "the lyrics do not match" in mismatch_line("song", aligned(listen(sound), LINES[:1])[0])


def test_another_songs_lyrics_are_noticed_and_still_drafted(evidence):
    alignment, segment = aligned(evidence, [OTHER_LINE])
    assert "the lyrics do not match" in mismatch_line("song", alignment)
    assert word_tier(segment)[0].label.text == "साईं"


def test_lyrics_too_long_for_the_sound_are_refused(evidence):
    with pytest.raises(InputError, match="more phones than fit"):
        aligned(evidence.crop(0, 20), LINES)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["a", "k", "m"]), min_size=1, max_size=5), st.integers(1, 13), st.integers(0, 99))
def test_the_search_finds_the_best_of_all_paths(names, frames, seed):
    graph = chain_graph(names, HINDI)
    random = np.random.default_rng(seed)
    scores, entries = random.normal(size=(frames, len(HINDI) + 2)), random.normal(size=frames)

    def total(starts):
        columns, ends = graph.column[1::2], [*starts[1:], frames]
        held = [0.0 if name == "a" else 0.25 for name in names]
        spans = zip(starts, ends, columns, held, strict=True)
        return sum(entries[a] + scores[a:b, column].sum() - cost * (b - a - 2) for a, b, column, cost in spans)

    every = [(0, *rest) for rest in combinations(range(1, frames), len(names) - 1)]
    every = [starts for starts in every if min(np.diff([*starts, frames])) >= 2]
    found = tuple(frame for _, frame in viterbi.best_path(graph, scores, entries))
    assert found == max(every, key=total, default=())


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["a", "ii", "k", "m"]), min_size=1, max_size=12), st.integers(24, 300))
def test_any_phones_come_out_in_order_with_a_confidence(evidence, names, frames):
    heard = decode(chain_graph(names, HINDI), evidence.crop(80, 80 + frames), HINDI)
    assert [step.node.name for step in heard] == names
    assert all(step.start < step.end and 0 <= step.confidence <= 1 for step in heard)
