"""Settling the language of labels that come from elsewhere: what their phones are, and which of them make each word."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from annotations.assembling import within
from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.ipa import is_ipa
from annotations.labels import Labels
from annotations.phone_sets import TABLE_ADVICE, guess_table, read_phone_table, unknown_phones
from annotations.phones import HINDI, PAUSES, PhoneTable, articulation
from annotations.score import split_text
from annotations.segment import Word
from annotations.tiers import Span
from curation.exchange.finding import Found
from curation.lyrics.language import HINDI_LANGUAGE, Language, fold
from curation.lyrics.lines import words_of


def phone_table_for(
    found: Sequence[Found], language: Language | None, table_file: Path | None
) -> tuple[str, PhoneTable]:
    """Its name, and the table. The labels' phones are respelled where it calls for that. Some may stay unknown."""
    everything = [labels for each in found for labels in each.labels]
    given = read_phone_table(table_file) if table_file else {}
    _respell(everything, {name: ipa for name, ipa in given.items() if ipa in PAUSES})
    given = {name: ipa for name, ipa in given.items() if ipa not in PAUSES}
    phones = [name for labels in everything for _, _, name in labels.phones if name not in given]
    if language:
        _respell(everything, {ipa: name for name, ipa in language.phones.items() if ipa not in language.phones})
        more = (
            {} if language.dictionary is None else {n: n for n in unknown_phones(phones, language.phones) if is_ipa(n)}
        )
        return language.name, {**language.phones, **more, **given}
    if written := {name: ipa for each in found for name, ipa in each.side_file.phones.items()}:
        return SIDE_TABLE, written | given
    text = " ".join(text for labels in everything[:99] for text in (labels.text, *(w.text for _, _, w in labels.words)))
    name, guessed = guess_table(phones, text)
    return table_file.name if table_file else name, {**guessed, **given}


SIDE_TABLE = "the corpus's own table"


def require_known(labels: Labels, name: str, table: PhoneTable) -> None:
    if unknown := unknown_phones((phone for _, _, phone in labels.phones), table):
        listed = ", ".join(f"“{phone[:20]}”" for phone in unknown[:8])
        raise InputError(f"{labels.source}: the class of {listed} is not known from {name}; {TABLE_ADVICE}")


def language_for(everything: Sequence[Labels], name: str, table: PhoneTable, given: Language | None) -> Language:
    """Where there is no dictionary, the words are known as they were sung."""
    if given:
        return replace(given, phones=table)
    if HINDI.items() <= table.items() or not any(labels.has_phones for labels in everything):
        return replace(HINDI_LANGUAGE, phones={**HINDI, **table})
    dictionary: dict[str, list[Reading]] = {}
    for labels in everything:
        for start, end, word in labels.words:
            reading = tuple(phone for _, _, phone in within(labels.phones, start, end) if phone in table)
            if reading and reading not in dictionary.setdefault(fold(word.text), []):
                dictionary[fold(word.text)].append(reading)
    return Language(name, table, dictionary)


def with_words(clip: Labels, language: Language) -> Labels:
    """A clip's text shared out among its syllables: a word for each, or as many as the word has when it is spoken.

    A text that cannot be shared out is kept whole, as one word.
    """
    if clip.words or not clip.text or not clip.syllables:
        return clip
    texts = split_text(clip.text)
    counts = [1] * len(texts)
    if len(texts) != len(clip.syllables):
        sung = [tuple(p for _, _, p in within(clip.phones, a, b) if p not in PAUSES) for a, b, _ in _spans(clip)]
        counts = _shared_out(texts, sung, language)
    firsts = [clip.syllables[first] for first in accumulate(counts[:-1], initial=0)]
    return replace(
        clip,
        words=[
            Span(a, b, Word(text)) for (a, b, _), text in zip(firsts, texts if counts else [clip.text], strict=False)
        ],
    )


def _spans(clip: Labels) -> list[Span[str]]:
    """Each syllable up to the next, with its slurs."""
    ends = [*(span.start for span in clip.syllables[1:]), clip.end]
    return [span._replace(end=end) for span, end in zip(clip.syllables, ends, strict=True)]


def _shared_out(texts: Sequence[str], syllables: Sequence[Reading], language: Language) -> list[int]:
    """How many syllables each word has, if some reading of each has as many vowels as it takes."""
    ways: dict[int, tuple[int, list[int]]] = {0: (0, [])}
    for text in texts:
        readings = [reading for word in words_of(text, language)[:1] for reading in word.readings]
        longer: dict[int, tuple[int, list[int]]] = {}
        for used, (misses, counts) in ways.items():
            for size in {sum(articulation(name, language.phones).is_vowel for name in each) or 1 for each in readings}:
                cost = misses + (sum(syllables[used : used + size], ()) not in readings)
                if used + size not in longer or cost < longer[used + size][0]:
                    longer[used + size] = cost, [*counts, size]
        ways = longer
    return ways.get(len(syllables), (0, []))[1]


def _respell(everything: Sequence[Labels], names: dict[str, str]) -> None:
    for labels in everything if names else ():
        labels.phones = [Span(start, end, names.get(name, name)) for start, end, name in labels.phones]
