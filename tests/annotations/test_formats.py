import mido
import parselmouth
import pytest
from hypothesis import given
from msgspec.structs import replace
from parselmouth.praat import call

from annotations.errors import InputError
from annotations.formats.dictionary import read_dictionary
from annotations.formats.midi import write_midi
from annotations.formats.opencpop import line_to_score, read_scores, score_to_line
from annotations.formats.openvpi import segment_to_row
from annotations.formats.praat import read_grid
from annotations.formats.textgrid import TIERS, read_tiers, write_textgrid
from annotations.phone_sets import guess_table
from annotations.phones import HINDI, articulation
from annotations.score import segment_to_score, worded
from annotations.segment import Note, Phone, Segment, Syllable, Word
from annotations.song import Tier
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
    assert [e.phone for e in score.entries if not e.slur] == [phone.name for phone in segment.phones]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "list.txt"
    path.write_bytes(f"\r\n{LINE.replace('D#4/Eb4', 'E♭4')} \r\n\r\n".encode(encoding))
    assert read_scores(path) == [worded(line_to_score(LINE))]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("|0 0 1 0 0", "", "6 fields"),
        ("0 0 1 0 0", "0 0 1 0", "unequal length"),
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


@pytest.mark.parametrize(
    "saved_as", ["Save as text file", "Save as short text file", "Save as chronological text file"]
)
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "try ISO Latin-1, then UTF-16"])
@pytest.mark.parametrize("word", ["बुरा", 'señor "x" ! item [2]'])
def test_praat_opens_our_textgrid_and_we_read_what_it_saves(tmp_path, truth, saved_as, encoding, word):
    parts = (replace(p, word=Word(word)) if isinstance(p, Syllable) and p.word else p for p in truth.parts)
    truth = replace(truth, parts=tuple(parts))
    call("Text writing preferences", encoding)
    write_textgrid(tmp_path / "ours.TextGrid", [truth], truth.end)
    grid = parselmouth.read(str(tmp_path / "ours.TextGrid"))
    assert [call(grid, "Get tier name", tier) for tier in range(1, 7)] == [*TIERS]
    call(grid, saved_as, str(tmp_path / "theirs.TextGrid"))
    for name, spans in read_tiers(tmp_path / "theirs.TextGrid").items():
        assert [span for span in spans if span.label] == TIERS[name](truth)


def as_praat_reads(path):
    grid, tiers = parselmouth.read(str(path)), []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        kind = "interval" if call(grid, "Is interval tier", tier) else "point"
        queries = ("start time", "end time", "label") if kind == "interval" else ("time", "time", "label")
        items = range(1, call(grid, f"Get number of {kind}s", tier) + 1)
        marks = tuple(tuple(call(grid, f"Get {query} of {kind}", tier, item) for query in queries) for item in items)
        tiers.append(Tier(call(grid, "Get tier name", tier), marks, kind == "point"))
    return tiers


def test_other_programs_textgrids_are_read_as_praat_reads_them_or_refused(data):
    for path in (data / "textgrids").glob("*/*"):
        try:
            theirs = as_praat_reads(path)
        except parselmouth.PraatError:
            with pytest.raises(InputError, match=path.name):
                read_grid(path)
        else:
            assert read_grid(path) == theirs, path


def test_negative_and_tiny_times_and_points_are_read(tmp_path):
    text = 'ooTextFile" "TextGrid" -0.2 1 <exists> 2 "IntervalTier" "a" -0.2 1 2 -0.2 5e-05 "x" 5e-05 1 ""'
    (tmp_path / "t").write_bytes(f'"{text}\n"TextTier" "b" 0 1 1 0.5 "y"'.encode("utf-16-le"))
    assert read_grid(tmp_path / "t") == [
        Tier("a", ((-0.2, 5e-05, "x"), (5e-05, 1, ""))),
        Tier("b", ((0.5, 0.5, "y"),), True),
    ]


def test_in_openvpis_format_a_note_starts_at_its_vowel():
    phones = Phone("d", 4410), Phone("i", 8820), Phone("l", 30_870)
    dil = Syllable(phones, (Note(62), Note(63, 22_050)), Word("दिल"))
    row = segment_to_row(Segment("x", 0, 44_100, (Phone("SP", 0), dil, Phone("AP", 35_280))), HINDI)
    assert [row[name] for name in ("ph_seq", "ph_num", "note_seq", "note_slur")] == [
        "SP d i l AP",
        "2 2 1",
        "rest D4 D#4 rest",
        "0 0 1 0",
    ]
    assert list(map(float, row["note_dur"].split())) == [0.2, 0.3, 0.3, 0.2]


@pytest.mark.parametrize(
    ("phones", "name", "vowels"),
    [
        ("g an sh ou t ing z ai w o f a d uan", "pinyin", "an ou ing ai o a uan"),
        ("HH AH0 L OW1 Y UW1", "ARPAbet", "AH0 OW1 UW1"),
        ("k a ky o N cl t e y u w a", "romaji", "a o e u a"),
        ("d i l aa~ y e", "Hindi", "i aa~ e"),
        ("ʃ y j ə", "IPA", "y ə"),
    ],
)
def test_a_set_of_phones_is_recognised(phones, name, vowels):
    found, table = guess_table(phones.split())
    assert (found, [each for each in phones.split() if articulation(each, table).is_vowel]) == (name, vowels.split())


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


@pytest.mark.parametrize("text", ["ka,k aː\n,\n", "ka;k;aː;", '"ka","k aː"'])
def test_a_dictionary_may_come_from_a_spreadsheet(tmp_path, text):
    (tmp_path / "words.csv").write_text(text, encoding="utf-8")
    assert read_dictionary(tmp_path / "words.csv") == {"ka": [("k", "aː")]}


def test_a_dictionary_that_is_not_ipa_is_refused_by_line(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("ka\tk a\nhello\tHH AH0 L OW1", encoding="utf-8")
    with pytest.raises(InputError, match="line 2: “HH” is not an IPA phone"):
        read_dictionary(path)
