"""Random segments and edits for the property tests."""

from hypothesis import strategies as st

from annotations import edits
from annotations.phones import BREATH, HINDI, SILENCE
from annotations.segment import Phone, Segment, Status, Word
from curation.demo.song import set_word

NAMES = ["a", "ii", "o~", "k", "dh", "s", "m", "l", "r", "y"]

_melodies = st.lists(st.tuples(st.integers(40, 80), st.floats(0.1, 0.6)), min_size=1, max_size=3)


@st.composite
def segments(draw):
    """With codas, clusters, words with no vowel, slurs, breaths and words that run across a breath."""
    start = now = draw(st.integers(0, 10**6))
    parts = []
    for number in range(draw(st.integers(1, 4))):
        for pause in draw(st.sampled_from([(), (SILENCE,), (BREATH,), (SILENCE, BREATH, SILENCE)])):
            parts.append(Phone(pause, now))
            now += draw(st.integers(500, 20_000))
        reading = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=6))
        has_vowel = any(name in NAMES[:3] for name in reading)
        melodies = iter([draw(_melodies)[: None if has_vowel else 1] for _ in reading])
        word = Word(f"शब्द{number}", number // 2) if number == 0 or draw(st.integers(0, 4)) else None
        syllables, now = set_word(word, reading, melodies, now, HINDI)
        parts += syllables
    if draw(st.booleans()):
        parts.append(Phone(SILENCE, now))
        now += 9000
    return Segment("0001000001", start, now, tuple(parts))


def times_in(segment):
    """Anywhere in and around the segment, and often on or just beside a boundary."""
    marks = [
        *(phone.start for phone in segment.phones),
        *(note.slur for note in segment.notes if note.slur),
        segment.end,
    ]
    beside = st.builds(int.__add__, st.sampled_from(marks), st.sampled_from([0, 0, -1, 1, -300, 300]))
    return st.integers(segment.start - 100, segment.end + 100) | beside


def edits_of(segment):
    time, name = times_in(segment), st.sampled_from([*NAMES, SILENCE, BREATH, "nonsense"])
    phone, note = st.integers(-1, len(segment.phones)), st.integers(-1, len(segment.notes))
    midi = st.none() | st.integers(0, 140)
    return st.one_of(
        st.builds(edits.MoveBoundary, phone, time),
        st.builds(edits.RenamePhone, phone, name),
        st.builds(edits.SplitPhone, time),
        st.builds(edits.InsertPhone, time, time, name),
        st.builds(edits.MergePhones, phone),
        st.builds(edits.SetNote, note, midi),
        st.builds(edits.AddSlur, time, midi),
        st.builds(edits.MoveSlur, note, time),
        st.builds(edits.RemoveSlur, note),
        st.builds(edits.FixPitch, time, time, st.sampled_from([-1, 0, 1, None])),
        st.builds(edits.SetStatus, st.sampled_from(Status), st.just("")),
    )
