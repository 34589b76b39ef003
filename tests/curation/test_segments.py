from hypothesis import given
from hypothesis import strategies as st

from annotations.checks import song_faults
from annotations.phones import HINDI
from annotations.segment import Phone, Status, Word, ids_of
from annotations.song import Song
from annotations.syllables import syllabify
from annotations.units import seconds_to_samples
from curation.segments import cut_segments


def cut(phrases):
    """Each phrase is its seconds of pause and then its number of half-second words."""
    parts, now = [], 0
    for pause, words in phrases:
        parts.append(Phone("SP", now))
        now += seconds_to_samples(pause)
        for _ in range(words):
            parts += syllabify(Word("ला"), [Phone("l", now), Phone("aa", now + 3000)], HINDI)
            now += 22_050
    return parts, Song(1, "song", now, segments=cut_segments(parts, now, ids_of(1)))


@given(st.lists(st.tuples(st.floats(0.04, 40), st.integers(1, 90)), min_size=1, max_size=8))
def test_segments_tile_the_song_and_keep_every_syllable(phrases):
    parts, song = cut(phrases)
    assert not list(song_faults(song, HINDI))
    assert [s for segment in song.segments for s in segment.syllables] == [p for p in parts if not isinstance(p, Phone)]
    assert all(segment.end - segment.start < 30 * 44_100 for segment in song.segments if segment.syllables)


@given(st.lists(st.tuples(st.floats(0.2, 1), st.integers(4, 10)), min_size=6, max_size=20))
def test_ordinary_phrases_are_cut_in_pauses_to_about_five_to_fifteen_seconds(phrases):
    for segment in cut(phrases)[1].segments:
        assert segment.phones[0].name == "SP"
        assert 4.5 <= (segment.end - segment.start) / 44_100 <= 15.5


def test_an_interlude_is_set_aside():
    assert [s.status for s in cut([(0.5, 14), (30, 14)])[1].segments] == [Status.DRAFT, Status.EXCLUDED, Status.DRAFT]
