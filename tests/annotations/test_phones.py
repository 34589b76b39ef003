import pytest

from annotations.ipa import Manner, articulation_of, feature_vector
from annotations.phones import HINDI
from annotations.segment import Phone, Word
from annotations.syllables import nucleus_index, syllabify


def phones(text):
    return [Phone(name, 1000 * index**2) for index, name in enumerate(text.split())]


def test_every_hindi_phone_has_features_of_its_own():
    assert len({tuple(feature_vector(articulation_of(ipa))) for ipa in HINDI.values()}) == len(HINDI)


@pytest.mark.parametrize(
    ("ipa", "expected"),
    [
        ("d͡ʒʱ", {"manner": Manner.AFFRICATE, "place": "postalveolar", "voiced": True, "aspirated": True}),
        ("t̪ʰ", {"manner": Manner.STOP, "place": "dental", "voiced": False, "aspirated": True}),
        ("õː", {"manner": Manner.VOWEL, "nasalised": True}),
        ("ç", {"manner": Manner.FRICATIVE, "place": "palatal"}),
        ("ˈaɪ", {"quality": articulation_of("a").quality, "final_quality": articulation_of("ɪ").quality}),
    ],
)
def test_letters_and_diacritics_are_read(ipa, expected):
    assert {name: getattr(articulation_of(ipa), name) for name in expected} == expected


@pytest.mark.parametrize("word", ["dh a R.k a n", "i n.d r a", "aa.o", "h m", "p a.t aa"])
def test_syllable_boundaries(word):
    syllables = syllabify(Word("x"), phones(word.replace(".", " ")), HINDI)
    assert ".".join(" ".join(phone.name for phone in syllable.phones) for syllable in syllables) == word


@pytest.mark.parametrize(("names", "nucleus"), [("m a s", 1), ("m s", 0), ("k s", 1)])
def test_the_nucleus_is_the_vowel_else_a_nasal_else_the_longest(names, nucleus):
    assert nucleus_index(phones(names), 20_000, HINDI) == nucleus
