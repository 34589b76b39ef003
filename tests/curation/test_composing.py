import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.errors import InputError
from annotations.formats.midi import write_midi
from annotations.melody import Pace, midi_tune, typed_tune
from annotations.phones import HINDI
from annotations.syllables import sustained_span
from annotations.tiers import syllable_tier
from curation.composing import LEAD_IN, compose, syllables_of
from curation.demo.song import DEMO_LYRICS
from curation.lyrics.language import HINDI_LANGUAGE


def test_sargam_and_letters_name_the_same_notes():
    assert typed_tune("Sa re*2 | Ma#~Pa _ .Ni - Sa'*.5", Pace(60, 50)) == typed_tune(
        "D3 Eb3*2 G♯3~A3 rest C#3*2 D4*0.5", Pace(60)
    )


@given(st.lists(st.sampled_from(["स्त्री", "दिल", "आ", "समाप्त", "ख़्वाब"]), min_size=1, max_size=5), st.data())
def test_each_vowel_starts_with_its_note(words, data):
    lyrics, items = " ".join(words), st.sampled_from(["C4", "Re*0.2", "Ga~Pa*0.2", "_*0.2 Sa*3", "_*2 A3*0.3~B3~A3"])
    typed = " ".join(data.draw(items) for _ in syllables_of(lyrics, HINDI_LANGUAGE))
    tune = typed_tune(typed, Pace(data.draw(st.integers(40, 300))))
    spans = syllable_tier(compose(lyrics, tune, HINDI_LANGUAGE))
    assert [sustained_span(s.phones, end, HINDI)[0] - LEAD_IN for _, end, s in spans] == [
        notes[0].start for notes in tune
    ]
    assert [[note.midi for note in s.notes] for _, _, s in spans] == [[midi for _, _, midi in notes] for notes in tune]


def test_a_midi_files_lyrics_say_which_notes_are_slurred(truth, tmp_path):
    write_midi(tmp_path / "tune.mid", [truth])
    composed = compose(DEMO_LYRICS, midi_tune(tmp_path / "tune.mid"), HINDI_LANGUAGE)
    assert [[n.midi for n in s.notes] for s in composed.syllables] == [
        [n.midi for n in s.notes] for s in truth.syllables
    ]


def test_too_few_notes_and_chords_are_explained(tmp_path):
    with pytest.raises(InputError, match=r"3 syllables \(tum hii ho\) and the tune has 2"):
        compose("tum hi ho", typed_tune("C4 D4", Pace()), HINDI_LANGUAGE)
    messages = [
        mido.Message(kind, note=note, time=99 * (kind == "note_off"))
        for kind in ("note_on", "note_off")
        for note in (60, 64)
    ]
    mido.MidiFile(tracks=[mido.MidiTrack(messages)]).save(tmp_path / "chord.mid")
    with pytest.raises(InputError, match="has chords"):
        midi_tune(tmp_path / "chord.mid")
