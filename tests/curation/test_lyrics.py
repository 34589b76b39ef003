import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.errors import InputError
from annotations.phones import HINDI
from curation.lyrics.devanagari import read_devanagari
from curation.lyrics.language import HINDI_LANGUAGE, load_language
from curation.lyrics.lines import parse_lyrics, read_lyrics
from curation.lyrics.pronunciations import read_list, write_list

SPOKEN = {
    "जिसका": "j i s k aa",
    "कपड़ों": "k a p R o~",
    "धड़कन": "dh a R k a n",
    "समाप्त": "s a m aa p t",
    "न": "n a",
    "राज्य": "r aa j y a",
    "चंदन": "ch a n d a n",
    "संबंध": "s a m b a n dh",
    "रंग": "r a ng g",
    "हाँ": "h aa~",
    "आँखें": "aa~ kh e~",
    "इश्क़": "i sh q",
    "दर्द-ए-दिल": "d a r d e d i l",
    "कहना": "k ai h n aa",
    "यह": "y e",
    "ज्ञान": "g y aa n",
    "ऋतु": "r i t uu",
    "नमकीन": "n a m k ii n",
    "कमलनगर": "k a m a l n a g a r",
    "अन्त": "a n t",
    "हिंद": "h i n d",
    "मध्य": "m a dh y a",
    "हां": "h aa~",
    "शांति": "sh aa n t ii",
    "पत्ता": "p a t aa",
    "सच्चा": "s a ch aa",
    "अच्छा": "a chh aa",
    "ॐ": "o m",
}


def first(word):
    return " ".join(HINDI_LANGUAGE.readings(word)[0])


def words(lyrics, language=HINDI_LANGUAGE):
    return [
        [word.text for word in line.words]
        for line in parse_lyrics(lyrics, language, source="song.txt")
        if not line.optional
    ]


@pytest.mark.parametrize(("word", "phones"), SPOKEN.items())
def test_the_first_reading_is_the_spoken_one(word, phones):
    assert first(word) == phones


@pytest.mark.parametrize(
    ("word", "sung"), [("दिल", "d i l a"), ("धड़कन", "dh a R a k a n"), ("जरा", "z a r aa"), ("उम्र", "u m a r")]
)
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
    ("lyrics", "cause"), [(" \n।\n", "empty"), ("दिल\n感受 से", "unknown word “感受” \\(line 2\\)")]
)
def test_bad_lyrics_name_the_file_and_the_cause(lyrics, cause):
    with pytest.raises(InputError, match=f"song.txt: .*{cause}"):
        words(lyrics)


def test_a_dictionary_ignores_case(tmp_path):
    (tmp_path / "words.txt").write_text("İki\ti k i\ndon't\td o n t", encoding="utf-8")
    assert words("iki, DON’T!", load_language(str(tmp_path / "words.txt"))) == [["iki", "DON’T"]]


@pytest.mark.parametrize(
    "pair",
    [
        "hai=है",
        "main=मैं",
        "nahi=नहीं",
        "Pyaar=प्यार",
        "zindagi=ज़िंदगी",
        "TUM=तुम",
        "mai=मैं",
        "hu=हूँ",
        "skta=सकता",
        "chahta=चाहता",
        "pyaaaar=प्यार",
        "musafir=मुसाफिर",
        "kinara=किनारा",
        "barsaat=बरसात",
        "dard-e-dil=दर्द-ए-दिल",
        "love=लव",
        "baby=बेबी",
        "२=दो",
    ],
)
def test_a_word_in_latin_letters_reads_as_its_devanagari(pair):
    assert first(pair.split("=")[0]) == first(pair.split("=")[1])


def test_an_ambiguous_spelling_offers_each_word():
    assert {("m", "e~"), ("m", "ii")} <= set(HINDI_LANGUAGE.readings("me"))


def test_itrans_is_read_letter_for_letter():
    lines = [
        parse_lyrics(text, HINDI_LANGUAGE, source="")[0] for text in ("mai.n la.Dakii, merA dila.", "मैं लड़की मेरा दिल")
    ]
    assert [word.readings[0] for word in lines[0].words] == [word.readings[0] for word in lines[1].words]


@given(st.text("abcdeghiklmnoprstuy'-.~AD2 ", max_size=14))
def test_any_latin_text_gives_hindi_phones_or_a_message(text):
    with suppress(InputError):
        for line in parse_lyrics(text, HINDI_LANGUAGE, source=""):
            assert all(reading and set(reading) <= set(HINDI) for word in line.words for reading in word.readings)


@pytest.mark.parametrize(
    "pasted",
    [
        "Dil Se Lyrics\nSinger: Someone\nMusic - Another\n\n[Chorus]\nदिल से रे x2\nजिया जले (2)\nजाँ जले",
        "मेरा गाना\n\nमुखड़ा:\nदिल से रे - २\nजिया जले ॥१॥\n\nअंतरा 1\nजाँ जले (x2) |",
        "Dil Se\n1. दिल से रे...\n२) जिया जलेऽऽ ×2\n(Repeat)\n🎵 जाँ जले ।। 2 ।।\nhttps://example.org/dil",
        "[ar:Someone]\n[00:00.00]गीतकार: कोई\n[00:01.5][01:10.50]दिल <00:02.00>से रे\n[00:09]जिया जले\n[00:12.00]जाँ जले",
        "दिल से रे\n\nजिया जले\n\nजाँ जले\n\n",
        "# गाना\nलता: दिल से रे\nMale: जिया जले 2\nलता: जाँ जले",
    ],
)
def test_lyrics_as_people_paste_them_give_the_same_words(pasted):
    assert words(pasted) == [["दिल", "से", "रे"], ["जिया", "जले"], ["जाँ", "जले"]]


def test_counting_is_sung_and_lrc_times_are_kept():
    assert words("1 2 3 चार") == [["1", "2", "3", "चार"]]
    assert parse_lyrics("[offset:500]\n[00:01.5][01:00]दिल", HINDI_LANGUAGE, source="")[0].times == (44_100, 2_623_950)


def test_the_list_of_pronunciations_takes_devanagari_or_phones():
    chosen = read_list("Tera = तारा\r\n\nदिल\td i l a", HINDI_LANGUAGE)
    assert (
        chosen
        == {"tera": ("t", "aa", "r", "aa"), "दिल": ("d", "i", "l", "a")}
        == read_list(write_list(chosen), HINDI_LANGUAGE)
    )
    with pytest.raises(InputError, match="line 2: “दिल” has no reading"):
        read_list("a aa\nदिल", HINDI_LANGUAGE)
