"""The corrections for which the aligner listens again."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from annotations.edits import reopened, require_index, with_labels
from annotations.errors import EditError
from annotations.formats.dictionary import Reading
from annotations.phones import articulation
from annotations.repeats import find_repeats, reading_of, syllables_by_word, with_notes_of
from annotations.segment import Segment, Status
from annotations.tiers import word_tier
from curation.alignment.realigning import realign_phones, replace_words
from curation.drafting import Drafter
from curation.lyrics.language import Language
from curation.lyrics.lines import WrittenWord, words_of
from curation.project.history import Stored
from curation.project.overview import Filter
from curation.project.songs import Record
from curation.requests import CopyToRepeats, Listening, Realign, Retype, SpreadReading


def relisten(
    drafter: Drafter, record: Record, segment: Segment, action: Listening
) -> tuple[list[Stored], list[Segment]]:
    """The other segments that were read, and every segment as it is to be stored, this one first."""
    language = drafter.project.language(record)
    match action:
        case Realign(first, last):
            if not 0 <= first < last <= len(segment.phones):
                raise EditError("choose the phones to re-align")
            new = realign_phones(reopened(segment), first, last, drafter.hearing(record, segment, language.phones))
            return [], [drafter.renoted(record, new, language.phones, unless_in=segment.syllables)]
        case Retype():
            return [], [_retyped(drafter, record, segment, action, language)]
        case SpreadReading(word):
            others = list(_spread(drafter, record, segment, word, language))
        case CopyToRepeats():
            others = list(_copied(drafter, record, segment, language))
    return [old for old, _ in others], [segment, *(new for _, new in others)]


def _retyped(drafter: Drafter, record: Record, segment: Segment, action: Retype, language: Language) -> Segment:
    count, table = len(word_tier(segment)), language.phones
    if not (0 <= action.first < action.last <= count or action.first == action.last == count == 0):
        raise EditError("choose the words to replace")
    if reading := tuple(action.phones.split()):
        for name in reading:
            articulation(name, table)
        if len(action.text.split()) != 1:
            raise EditError("phones can be given for one word at a time")
        words = [WrittenWord(action.text.strip(), (reading,))]
    else:
        words = list(words_of(action.text, language.for_lyrics(action.text)))
        if not words or not all(word.readings for word in words):
            raise EditError(f"unknown word “{next((word.text for word in words if not word.readings), action.text)}”")
    if count:
        new = replace_words(
            reopened(segment), action.first, action.last, words, drafter.hearing(record, segment, table)
        )
        new = drafter.renoted(record, new, table, unless_in=segment.syllables)
    else:
        new = replace(drafter.retyped(record, segment, words, table), status=Status.DRAFT, comment="")
    # The words are the person's choice, so the machine no longer redoes this draft.
    typed = word_tier(new)[action.first : action.first + len(words)]
    phones = [replace(p, by_person=True) if typed[0].start <= p.start < typed[-1].end else p for p in new.phones]
    return with_labels(new, phones, new.notes)


def _spread(
    drafter: Drafter, record: Record, segment: Segment, word: int, language: Language
) -> Iterator[tuple[Stored, Segment]]:
    project, words = drafter.project, word_tier(segment)
    require_index(word, len(words), "word")
    text, reading = words[word].label.text, reading_of(syllables_by_word(segment)[word])
    project.languages.choose(language, {text: reading})
    for listed in project.overview.listing(Filter(untouched=True, word=text)):
        other_record, stored = project.songs.get(listed.song), project.history.get(listed.id)
        if listed.id != segment.id and other_record.language == record.language and stored.segment.untouched:
            readings = {i: reading for i, span in enumerate(word_tier(stored.segment)) if span.label.text == text}
            if (new := _with_readings(drafter, other_record, stored.segment, readings, language)) != stored.segment:
                yield stored, new


def _copied(drafter: Drafter, record: Record, segment: Segment, language: Language) -> Iterator[tuple[Stored, Segment]]:
    sung = [reading_of(word) for word in syllables_by_word(segment)]
    for stored in drafter.project.untouched_repeats(segment):
        repeats = list(find_repeats(segment, stored.segment))
        readings = {repeat.target + i: sung[repeat.source + i] for repeat in repeats for i in range(repeat.size)}
        new = _with_readings(drafter, record, stored.segment, readings, language)
        for repeat in repeats:
            new = with_notes_of(segment, new, repeat, language.phones)
        yield stored, new


def _with_readings(
    drafter: Drafter, record: Record, segment: Segment, readings: dict[int, Reading], language: Language
) -> Segment:
    sung, words = syllables_by_word(segment), word_tier(segment)
    changed = {index: reading for index, reading in readings.items() if reading != reading_of(sung[index])}
    if not changed:
        return segment
    new, hearing = segment, drafter.hearing(record, segment, language.phones)
    for index, reading in changed.items():
        # A word that is sung too fast for the new reading keeps its own.
        with suppress(EditError):
            new = replace_words(new, index, index + 1, [WrittenWord(words[index].label.text, (reading,))], hearing)
    return drafter.renoted(record, new, language.phones, unless_in=segment.syllables)
