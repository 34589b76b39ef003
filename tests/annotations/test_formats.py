import mido
import parselmouth
import pytest
from hypothesis import given
from parselmouth.praat import call

from annotations.errors import InputError
from annotations.formats.dictionary import read_dictionary
from annotations.formats.midi import write_midi
from annotations.formats.opencpop import facts_of, line_to_score, read_scores, score_to_line
from annotations.formats.textgrid import TIERS, read_tiers, write_textgrid
from annotations.score import segment_to_score
from annotations.segment import Note, Phone, Segment, Syllable, Word
from annotations.song import Song
from annotations.tiers import note_tier
from annotations.units import midi_to_name, name_to_midi
from tests.strategies import segments

LINE = (
    "0001000001|दिल|d i i l AP|D4 D4 D#4/Eb4 D#4/Eb4 rest|0.38 0.38 0.35 0.35 0.30|0.08 0.30 0.25 0.10 0.30|0 0 1 0 0"
)


def test_a_slur_repeats_its_phone_and_a_coda_carries_the_note():
    phones = Phone("d", 0), Phone("i", 3528), Phone("l", 27_783)
    dil = Syllable(phones, (Note(62), Note(63, 16_758)), Word("दिल"))
    assert segment_to_score(Segment("0001000001", 0, 45_423, (dil, Phone("AP", 32_193))), 0) == line_to_score(LINE)


@given(segments())
def test_a_line_keeps_every_sample(segment):
    score = segment_to_score(segment, 0)
    line = score_to_line(score)
    assert line_to_score(line) == score
    assert sum(map(float, line.split("|")[5].split())) * 44_100 == pytest.approx(segment.end - segment.start, abs=0.1)
    facts = facts_of(segment, Song(1, "song", segment.end, ""))
    for (first, last), syllable in zip(facts.syllables, segment.syllables, strict=True):
        assert [e.phone for e in score.entries[first:last] if not e.slur] == [p.name for p in syllable.phones]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "list.txt"
    path.write_bytes(f"\r\n{LINE.replace('D#4/Eb4', 'E♭4')} \r\n\r\n".encode(encoding))
    assert read_scores(path) == [line_to_score(LINE)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("|0 0 1 0 0", "", "6 fields"),
        ("0 0 1 0 0", "0 0 1 0", "one item a phone"),
        ("rest", "H9", "not a note"),
        ("0.08", "nan", "not a duration"),
        ("0001000001", "../up", "name of a file"),
        ("", "", "used twice"),
    ],
)
def test_a_bad_line_is_named(tmp_path, old, new, cause):
    path = tmp_path / "list.txt"
    path.write_text(f"{LINE}\n{LINE.replace(old, new)}", encoding="utf-8")
    with pytest.raises(InputError, match=f"list.txt, line 2: .*{cause}"):
        read_scores(path)


def test_note_names_go_both_ways():
    assert midi_to_name(68, both_spellings=True) == "G#4/Ab4"
    for midi in range(12, 128):
        assert {name_to_midi(name) for name in midi_to_name(midi, both_spellings=True).split("/")} == {midi}


@pytest.mark.parametrize("saved_as", ["Save as text file", "Save as short text file"])
def test_praat_opens_our_textgrid_and_we_read_what_it_saves(tmp_path, truth, saved_as):
    write_textgrid(tmp_path / "ours.TextGrid", [truth], truth.end)
    grid = parselmouth.read(str(tmp_path / "ours.TextGrid"))
    assert [call(grid, "Get tier name", tier) for tier in range(1, 7)] == [*TIERS]
    call(grid, saved_as, str(tmp_path / "theirs.TextGrid"))
    for name, spans in read_tiers(tmp_path / "theirs.TextGrid").items():
        assert [span for span in spans if span.label] == TIERS[name](truth)


def test_midi_times_are_true(tmp_path, truth):
    write_midi(tmp_path / "song.midi", [truth])
    now, onsets, lyrics = 0, [], []
    for message in mido.MidiFile(tmp_path / "song.midi", charset="utf-8"):
        now += message.time
        onsets += [(now, message.note)] if message.type == "note_on" else []
        lyrics += [message.text] if message.type == "lyrics" else []
    assert onsets == [(pytest.approx(start / 44_100, abs=0.001), note.midi) for start, _, note in note_tier(truth)]
    assert lyrics[:2] == ["bu", "raa"]


def test_a_dictionary_may_have_spaces_comments_and_probabilities(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("# mine\r\n\r\nka\t0.99\t0.1\tk a\r\nka  kʰ aː\r\nka\tk a".encode("utf-16"))
    assert read_dictionary(path) == {"ka": [("k", "a"), ("kʰ", "aː")]}


def test_a_dictionary_that_is_not_ipa_is_refused_by_line(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("ka\tk a\nhello\tHH AH0 L OW1", encoding="utf-8")
    with pytest.raises(InputError, match="line 2: “HH” is not an IPA phone"):
        read_dictionary(path)
