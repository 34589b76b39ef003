import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.errors import InputError
from annotations.phones import HINDI
from curation.lyrics.devanagari import read_devanagari
from curation.lyrics.language import HINDI_LANGUAGE, load_language
from curation.lyrics.lines import parse_lyrics, read_lyrics

SPOKEN = {
    "जिसका": "j i s k aa", "कपड़ों": "k a p R o~", "धड़कन": "dh a R k a n", "समाप्त": "s a m aa p t", "न": "n a",
    "राज्य": "r aa j y a", "चंदन": "ch a n d a n", "संबंध": "s a m b a n dh", "रंग": "r a ng g", "हाँ": "h aa~",
    "आँखें": "aa~ kh e~", "इश्क़": "i sh q", "दर्द-ए-दिल": "d a r d e d i l", "कहना": "k ai h n aa", "यह": "y e",
    "ज्ञान": "g y aa n", "ऋतु": "r i t u", "सच्चा": "s a ch aa", "अच्छा": "a chh aa", "ॐ": "o m",
}  # fmt: skip


def words(lyrics, language=HINDI_LANGUAGE):
    return [[word.text for word in line.words] for line in parse_lyrics(lyrics, language, source="song.txt")]


@pytest.mark.parametrize(("word", "phones"), SPOKEN.items())
def test_the_first_reading_is_the_spoken_one(word, phones):
    assert " ".join(read_devanagari(word)[0]) == phones


@pytest.mark.parametrize(("word", "sung"), [("दिल", "d i l a"), ("धड़कन", "dh a R a k a n"), ("जरा", "z a r aa")])
def test_sung_variants_are_offered(word, sung):
    assert tuple(sung.split()) in read_devanagari(word)[1:]


def test_a_nukta_reads_the_same_as_one_code_point_or_two():
    assert read_devanagari("\u095bरा") == read_devanagari("ज\u093cरा")


@given(st.text(st.characters(min_codepoint=0x900, max_codepoint=0x97F) | st.just("-"), max_size=12))
def test_any_devanagari_gives_hindi_phones_or_nothing(word):
    assert all(reading and set(reading) <= set(HINDI) for reading in read_devanagari(word))


def test_punctuation_tags_and_verse_numbers_are_not_words():
    lyrics = '[ti:दिल]\n[00:12.30] "दिल", से... रे\u200d!\n\nचाय-वाय | दर्द-ए-दिल ॥१॥'
    assert words(lyrics) == [["दिल", "से", "रे"], ["चाय", "वाय", "दर्द-ए-दिल"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same_words(tmp_path, encoding, newline):
    path = tmp_path / "song.txt"
    path.write_bytes(unicodedata.normalize("NFD", f"दिल से{newline}ज़रा सा{newline}").encode(encoding))
    assert words(read_lyrics(path)) == [["दिल", "से"], ["ज़रा", "सा"]]


@pytest.mark.parametrize(
    ("lyrics", "cause"), [(" \n।\n", "empty"), ("दिल\nlove से", "unknown word “love” \\(line 2\\)")]
)
def test_bad_lyrics_name_the_file_and_the_cause(lyrics, cause):
    with pytest.raises(InputError, match=f"song.txt: .*{cause}"):
        words(lyrics)


def test_a_dictionary_ignores_case(tmp_path):
    (tmp_path / "words.txt").write_text("İki\ti k i\ndon't\td o n t", encoding="utf-8")
    assert words("iki, DON’T!", load_language(str(tmp_path / "words.txt"))) == [["iki", "DON’T"]]
