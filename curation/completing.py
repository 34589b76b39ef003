"""Giving imported labels what they lack, and leaving the rest of them as it is."""

from msgspec.structs import replace

from annotations.assembling import NO_NOTE_YET, assemble
from annotations.errors import InputError
from annotations.labels import Labels
from annotations.segment import Part, Syllable, Word
from annotations.tiers import Span
from annotations.units import samples_to_seconds
from curation.alignment.adaptation import phones_within_words
from curation.alignment.head import Evidence
from curation.lyrics.language import Language
from curation.lyrics.lines import readings_of
from curation.notes import find_notes
from curation.project.folder import Project
from curation.project.history import MACHINE
from curation.project.songs import Lacks, Record
from curation.vocal import Vocal


def parts_from_words(evidence: Evidence, record: Record, language: Language) -> list[Part]:
    """The machine's phones inside each of a person's words, whose edges are pinned."""
    song, phones = record.song, []
    for start, end, text in record.lacks.words:
        found = phones_within_words(
            evidence, [Span(start, end, readings_of(text, language, song.name))], language.phones
        )
        if not found:
            raise InputError(f"the word “{text}” at {samples_to_seconds(start):.3f} s is too short for its phones")
        phones += found
    words = [Span(start, end, Word(text)) for start, end, text in record.lacks.words]
    parts, _ = assemble(Labels(song.name, song.name, phones, words=words), song.length, language.phones)
    edges = {edge for word in words for edge in word[:2]}
    return [
        replace(
            part, phones=tuple(replace(p, by_person=p.start in edges, pinned=p.start in edges) for p in part.phones)
        )
        if isinstance(part, Syllable)
        else part
        for part in parts
    ]


def add_notes(project: Project, record: Record, vocal: Vocal) -> None:
    """To each syllable that has none yet. A segment keeps its status."""
    stored = [each for each in project.history.of_song(record.song.number) if each.segment.syllables]
    parts = [part for each in stored for part in each.segment.parts]
    table, end = project.phone_table(record), stored[-1].segment.end if stored else 0
    melody = find_notes(parts, end, vocal.pitch, table, shortest=project.shortest_note)
    change = {}
    for each in stored:
        segment = each.segment
        fresh = find_notes(
            segment.parts, segment.end, vocal.pitch, table, shortest=project.shortest_note, tuning=melody.tuning
        )
        pairs = zip(segment.parts, fresh.parts, strict=True)
        parts = [new if isinstance(old, Syllable) and old.notes == (NO_NOTE_YET,) else old for old, new in pairs]
        change[segment.id] = replace(segment, parts=tuple(parts))
    project.songs.describe(record.song.number, tuning=melody.tuning, tonic=melody.tonic)
    if change:
        project.history.revise(change, based_on={each.segment.id: each.revision for each in stored}, author=MACHINE)
    project.songs.set_lacks(record.song.number, Lacks())
