"""The machine's work on the songs of one project: its models, and the steps that drafts and corrections share."""

from collections.abc import Sequence

import numpy as np
import torch
from msgspec.structs import replace

from annotations.checks import checked
from annotations.phones import HINDI, SILENCE, PhoneTable
from annotations.regrouping import take_apart
from annotations.repeats import reading_of, syllables_by_word
from annotations.segment import Segment, Syllable
from curation.alignment.decoding import decode
from curation.alignment.encoder import CONTEXT_WIDTH, FRAME, SPECTRUM_WIDTH, Encoder, Features
from curation.alignment.graph import chain_graph
from curation.alignment.head import SHIPPED_HEAD, Head, load_head
from curation.alignment.realigning import Hearing, replace_words
from curation.breaths import mark_breaths
from curation.lyrics.language import Language
from curation.lyrics.lines import WrittenWord
from curation.notes import find_notes
from curation.project.folder import Project
from curation.project.songs import Record
from curation.settings import Models
from curation.sound.pitch import PITCH_PERIOD, corrected

_CONTEXT_FRAMES = 40


class Drafter:
    def __init__(self, project: Project, models: Models) -> None:
        self.project = project
        self.encoder = Encoder(models.whisper)
        self._loaded: tuple[int, Head] | None = None

    @property
    def head(self) -> Head:
        """The project's own if it has one, as it is on disk now."""
        path = self.project.head_path if self.project.head_path.exists() else SHIPPED_HEAD
        stamp = path.stat().st_mtime_ns
        if self._loaded is None or self._loaded[0] != stamp:
            self._loaded = stamp, load_head(path)
        return self._loaded[1]

    def warm_up(self) -> None:
        """Load the head and the compiled search, so that the first correction does not wait for them."""
        silence = Features(torch.zeros(2, CONTEXT_WIDTH), torch.zeros(4, SPECTRUM_WIDTH))
        decode(chain_graph([SILENCE], HINDI), self.head.listen(silence, HINDI), HINDI)

    def features(self, record: Record, segment: Segment) -> tuple[Features, int]:
        """Those of the segment and a little around it, and the frame at which they begin."""
        first = max(0, segment.start // FRAME - _CONTEXT_FRAMES) // 2 * 2
        last = (segment.end // FRAME + _CONTEXT_FRAMES) // 2 * 2
        return self.project.vocal(record).features(self.encoder, first, last), first

    def hearing(self, record: Record, segment: Segment, table: PhoneTable) -> Hearing:
        features, first = self.features(record, segment)
        return Hearing(self.head.listen(features, table), first, table)

    def renoted(
        self, record: Record, segment: Segment, table: PhoneTable, *, unless_in: Sequence[Syllable] = ()
    ) -> Segment:
        """With fresh notes on each syllable, but for those with a person's note and those that are `unless_in`."""
        curve = self.project.vocal(record).pitch
        curve = corrected(curve, np.arange(len(curve)) * PITCH_PERIOD, segment.pitch_fixes)
        shortest, tuning = self.project.shortest_note, record.song.tuning
        fresh = find_notes(segment.parts, segment.end, curve, table, shortest=shortest, tuning=tuning).parts
        parts = [
            old if isinstance(old, Syllable) and (old in unless_in or any(n.by_person for n in old.notes)) else new
            for old, new in zip(segment.parts, fresh, strict=True)
        ]
        return checked(replace(segment, parts=tuple(parts)), table)

    def redrafted(self, record: Record, segment: Segment, language: Language) -> Segment:
        """The same words, aligned afresh."""
        _, words = take_apart(segment.parts)
        # A word may have come with its phones, and be in no dictionary.
        sung = map(reading_of, syllables_by_word(segment))
        written = [
            WrittenWord(w.text, tuple(language.readings(w.text) or [own])) for w, own in zip(words, sung, strict=True)
        ]
        return self.retyped(record, segment, written, language.phones)

    def retyped(self, record: Record, segment: Segment, words: Sequence[WrittenWord], table: PhoneTable) -> Segment:
        """The whole segment labelled with these words."""
        count = len(take_apart(segment.parts)[1])
        segment = replace_words(segment, 0, count, words, self.hearing(record, segment, table))
        sound = self.project.read_vocal(record, segment.start, segment.end)
        parts = mark_breaths(segment.parts, sound, self.project.vocal(record).pitch)
        return self.renoted(record, replace(segment, parts=tuple(parts)), table)
