"""Adding audio that has labels already. A song, or all the songs of one list, is imported whole or not at all."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from annotations.errors import InputError
from annotations.labels import Labels
from annotations.segment import Status
from annotations.song import Song
from annotations.tiers import Span
from curation.adding import SEPARATED, audio_of, keep_source
from curation.exchange.archives import unpacked
from curation.exchange.finding import Shelf, find_labels
from curation.exchange.gathering import Take, places_in, song_of, sound_of, takes_in
from curation.exchange.naming import SIDE_TABLE, language_for, phone_table_for, require_known, with_words
from curation.lyrics.language import Language
from curation.lyrics.lines import readings_of
from curation.project.folder import Project
from curation.project.history import LOCAL_AUTHOR
from curation.project.songs import Arrival, Audio, Lacks
from curation.recordings import Outcome
from curation.sound.audio import Floats, decode, window, write_audio
from curation.sound.matching import SAME_RECORDING, compare, fingerprint
from curation.sound.progress import Progress, part_of, silent

_MOST_NOTICES = 5


@dataclass(frozen=True)
class Terms:
    """`phones` is a phone table's file. `audio` is a further folder to look for audio in."""

    language: Language | None = None
    phones: Path | None = None
    audio: Path | None = None
    approved: bool = False
    singer: str = ""
    author: str = LOCAL_AUTHOR


@dataclass(frozen=True)
class _Ready:
    """`vocal` is None for a mix."""

    arrival: Arrival
    source: Path
    vocal: Path | None
    notices: list[str]


def import_labels(project_path: Path, path: Path, terms: Terms, progress: Progress = silent) -> Outcome:
    if not Project.exists(project_path):
        Project.require_free(project_path)
    if terms.audio and not terms.audio.is_dir():
        raise InputError(f"{terms.audio}: no such folder")
    with unpacked(path) as folder:
        return _import_from(project_path, folder, terms, progress)


def _import_from(project_path: Path, path: Path, terms: Terms, progress: Progress) -> Outcome:
    outcome = Outcome()
    found = find_labels(path, outcome.failures)
    name, table = phone_table_for(found, terms.language, terms.phones)
    language = language_for([labels for each in found for labels in each.labels], name, table, terms.language)
    shelf = Shelf([path if path.is_dir() else path.parent, *filter(None, [terms.audio])])
    batch = _Import(project_path, shelf, language, terms, outcome)
    # Each song of a corpus without audio depends on a copy of its own.
    units = [
        list(group) for _, group in groupby(takes_in(found), key=lambda t: (t.path, batch.needs_copy(t) and t.name))
    ]
    outcome.attempt(units, lambda takes: takes[0].path.name, batch.bring, progress)
    if any(batch.needs_copy(take) for takes in units for take in takes):
        unmatched = (file for file in shelf.files if file not in batch.matched)
        outcome.failures += [f"{file}: is a different recording from every song of the corpus" for file in unmatched]
    if outcome.done and not terms.language and not terms.phones and name != SIDE_TABLE and table:
        outcome.notices.append(f"the phones were read as {name}; if they are not, give a table with --phones")
    return outcome


class _Import:
    def __init__(self, project_path: Path, shelf: Shelf, language: Language, terms: Terms, outcome: Outcome) -> None:
        self.path, self.shelf, self.language, self.terms, self.outcome = project_path, shelf, language, terms, outcome
        self.fingerprint_of = cache(lambda path: fingerprint(decode(path)))
        self.matched: set[Path] = set()

    @staticmethod
    def needs_copy(take: Take) -> bool:
        return take.facts is not None and bool(take.facts.fingerprint)

    def bring(self, takes: Sequence[Take], progress: Progress) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=".import-", dir=self.path if self.path.is_dir() else self.path.parent
        ) as name:
            ready = []
            for index, take in enumerate(takes):
                part_of(progress, index / len(takes), 1, take.name)(0, "reading")
                ready.append(self._prepared(take, Path(name) / f"{index}.flac"))
            self._store(Project(self.path, create=True), ready)

    def _prepared(self, take: Take, vocal: Path) -> _Ready:
        for labels in take.labels:
            require_known(labels, self.language.name, self.language.phones)
        take.labels = [with_words(labels, self.language) for labels in take.labels]
        lead, origin = 0, ""
        if take.facts and self.needs_copy(take):
            source, lead = self._copy_of(take.facts.song, take.facts.fingerprint)
            length, origin = take.facts.song.length, "" if take.facts.a_cappella else SEPARATED
            placed = places_in(take, length)
            sound: Floats = np.concatenate(list(window([decode(source)], lead, length)))
        else:
            whole, sound, placed = sound_of(take, self.shelf)
            source = whole or vocal
        if not origin:
            write_audio(vocal, sound)
        song, lacks, notices = self._song(take, placed, len(sound))
        split = take.split or (take.facts.split if take.facts else None)
        arrival = Arrival(song, self.language, audio_of(source, lead=lead, origin=origin), split, lacks)
        return _Ready(arrival, source, None if origin else vocal, notices)

    def _song(self, take: Take, placed: Sequence[Span[Labels]], length: int) -> tuple[Song, Lacks, list[str]]:
        first, notices = take.labels[0], list[str]()
        if not take.of_clips and not first.has_phones and first.words:
            for _, _, word in first.words:
                readings_of(word.text, self.language, first.source)
            song = Song(0, take.name, length, other_tiers=tuple(first.other_tiers))
            lacks = Lacks(words=tuple((max(0, start), min(end, length), word.text) for start, end, word in first.words))
        else:
            status = Status.APPROVED if self.terms.approved else Status.DRAFT
            song, notices = song_of(take, placed, length, self.language.phones, status)
            approvers = (self.terms.author,) * self.terms.approved
            song = replace(song, segments=tuple(replace(segment, approvers=approvers) for segment in song.segments))
            lacks = Lacks(notes=any(labels.notes is None for labels in take.labels))
        return replace(song, singer=self.terms.singer or song.singer), lacks, notices

    def _copy_of(self, song: Song, wanted: bytes) -> tuple[Path, int]:
        """The user's copy of the song, and the sample of it at which the song starts. Its own name is tried first."""
        for file in sorted(self.shelf.files, key=lambda file: (file in self.matched, file.stem != song.name)):
            match = compare(wanted, self.fingerprint_of(file))
            if match.likeness >= SAME_RECORDING:
                self.matched.add(file)
                return file, match.delay
        raise InputError(f"no copy of the song “{song.name}” was found; give the folder of your copies with --audio")

    def _store(self, project: Project, ready: Sequence[_Ready]) -> None:
        known = {_identity(record.audio): record.song.name for record in project.songs.all()}
        new = []
        for each in ready:
            audio = each.arrival.audio
            if twin := known.get(_identity(audio)):
                self.outcome.notices.append(
                    f"{each.arrival.song.name}: is in the project already, as “{twin}”, which keeps its labels"
                )
                continue
            keep_source(project, each.source, audio)
            if each.vocal:
                project.vocal_path(audio).parent.mkdir(exist_ok=True)
                shutil.move(each.vocal, project.vocal_path(audio))
            new.append(each)
        for each, record in zip(new, project.songs.add([each.arrival for each in new], self.terms.author), strict=True):
            self.outcome.done.append(record.song.name)
            more = len(each.notices) - _MOST_NOTICES
            self.outcome.notices += each.notices[:_MOST_NOTICES] + [f"{record.song.name}: and {more} more moved"] * (
                more > 0
            )


def _identity(audio: Audio) -> tuple[str, int]:
    return audio.digest, audio.lead
