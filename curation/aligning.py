"""Aligning a folder of recordings without a project, as ``mfa align`` does."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.textgrid import write_textgrid
from annotations.segment import Segment
from annotations.units import seconds_to_samples
from curation.alignment.adaptation import HELD_ASIDE_EVERY, MOST_MINUTES, from_parts, learn, self_taught, taught
from curation.alignment.aligner import Alignment, align, mismatch_line
from curation.alignment.encoder import FRAME, Encoder, Features
from curation.alignment.examples import Example
from curation.alignment.head import Head, load_head
from curation.alignment.mfa import Piece, align_with_mfa, require_aligned, require_mfa
from curation.breaths import mark_breaths
from curation.exchange.publishing import publishing
from curation.lessons import find_lessons, read_lesson
from curation.lyrics.language import Language
from curation.lyrics.lines import parse_lyrics, read_lyrics
from curation.recordings import Outcome, Recording, find_recordings
from curation.settings import Backend, Models
from curation.sound.progress import Progress, part_of, silent
from curation.vocal import Vocal, trim_cache


def align_folder(
    corpus: Path, language: Language, out: Path, *, cache: Path, models: Models, backend: Backend = Backend.HYBRID,
    learn_from: Path | None = None, progress: Progress = silent,
) -> Outcome:  # fmt: skip
    """Write ``out/NAME.TextGrid`` for each recording. `learn_from` holds corrected TextGrids and their audio."""
    if not corpus.exists():
        raise InputError(f"{corpus}: no such file or folder")
    if backend is Backend.MFA and learn_from:
        raise InputError("only the hybrid back end learns from corrections")
    recordings = find_recordings([corpus])
    work = _Batch(corpus, recordings, language, cache, models)
    with publishing(out, replace_all=False) as work.folder:
        if backend is Backend.MFA:
            work.with_mfa(progress)
        else:
            work.with_hybrid(learn_from, progress)
    trim_cache(cache)
    return work.outcome


def _name(recording: Recording) -> str:
    return recording.audio.stem


def _has_room(examples: Sequence[Example]) -> bool:
    return sum(len(example.features) for example in examples) * FRAME < seconds_to_samples(60 * MOST_MINUTES)


class _Batch:
    folder: Path

    def __init__(
        self, corpus: Path, recordings: Sequence[Recording], language: Language, cache: Path, models: Models
    ) -> None:
        self.corpus, self.recordings, self.language = corpus, recordings, language
        self.cache, self.models = cache, models
        self.encoder = Encoder(models.whisper)
        self.outcome = Outcome()
        self.drafts: dict[Recording, tuple[Head, Alignment]] = {}
        self.namesakes = Counter(_name(recording).casefold() for recording in recordings)

    def with_hybrid(self, learn_from: Path | None, progress: Progress) -> None:
        head = load_head(Path(self.models.head)) if self.models.head else load_head()
        if learn_from:
            head = self._learned(head, learn_from, part_of(progress, 0, 0.8))
        else:
            own = self._own_examples(head, self.recordings, part_of(progress, 0, 0.6))
            head = self_taught(head, own, part_of(progress, 0.6, 0.8)) or head

        def write(recording: Recording, step: Progress) -> None:
            step(0, "aligning")
            drafted_by, alignment = self.drafts.get(recording, (None, None))
            if drafted_by is head and alignment:
                self._write(recording, self._vocal(recording.audio), alignment)
            else:
                piece, _, alignment = self._aligned(head, recording)
                self._write(recording, piece.vocal, alignment)

        self.outcome.attempt(self.recordings, _name, write, part_of(progress, 0.8, 1))

    def with_mfa(self, progress: Progress) -> None:
        require_mfa()
        pieces: dict[Recording, Piece] = {}

        def prepare(recording: Recording, _: Progress) -> None:
            piece = self._piece(recording)
            pieces[recording] = Piece(self._vocal(recording.audio), piece.length, piece.lines, piece.table)

        def write(recording: Recording, _: Progress) -> None:
            self._write(recording, self._vocal(recording.audio), require_aligned(alignments[recording]))

        self.outcome.attempt(self.recordings, _name, prepare, silent)
        found = align_with_mfa(list(pieces.values()), self.models.mfa, progress) if pieces else []
        alignments = dict(zip(pieces, found, strict=True))
        self.outcome.attempt(list(pieces), _name, write, silent)

    def _aligned(self, head: Head, recording: Recording) -> tuple[Piece, Features, Alignment]:
        piece = self._piece(recording)
        features = piece.vocal.features(self.encoder)
        return piece, features, align(head.listen(features, piece.table), piece.lines, piece.table, piece.length)

    def _own_examples(self, head: Head, recordings: Sequence[Recording], progress: Progress) -> list[Example]:
        """The head's alignments of the first recordings whose lyrics match. Failures are reported when it aligns."""
        examples: list[Example] = []

        def add(recording: Recording, step: Progress) -> None:
            if _has_room(examples):
                step(0, "listening")
                piece, features, alignment = self._aligned(head, recording)
                self.drafts[recording] = head, alignment
                if not alignment.doubts and not alignment.unwritten:
                    examples.append(from_parts(features, alignment.parts, piece.length, piece.table))

        Outcome().attempt(recordings, _name, add, progress)
        return examples

    def _learned(self, head: Head, folder: Path, progress: Progress) -> Head:
        """Learn from most of the files. If that does no worse on the rest, learn from all, and from the corpus."""
        examples: list[Example] = []
        lessons = find_lessons(folder, [recording.audio for recording in self.recordings])
        for grid, audio in lessons:
            if _has_room(examples):
                progress(0, f"reading {grid.name}")
                examples.append(read_lesson(grid, self._vocal(audio).features(self.encoder), self.language, head))
        if len(examples) > 1:
            most = [example for index, example in enumerate(examples) if index % HELD_ASIDE_EVERY != 1]
            learner, verdict = learn(head, head, most, examples[1::HELD_ASIDE_EVERY], part_of(progress, 0, 0.3))
            if not verdict.kept:
                self.outcome.notices.append(f"learning did worse ({verdict}), so it was not used")
                return head
            head, checked = learner, str(verdict)
        else:
            checked = "with a second, the result would be checked on it"
        self.outcome.notices.append(f"learned from {len(examples)} of the TextGrids ({checked})")
        corrected = {audio.stem for _, audio in lessons}
        others = [recording for recording in self.recordings if _name(recording) not in corrected]
        own = self._own_examples(head, others, part_of(progress, 0.3, 0.7))
        return taught(head, examples, part_of(progress, 0.7, 1), own=own)

    def _vocal(self, audio: Path) -> Vocal:
        return Vocal.of_file(audio, self.cache)

    def _piece(self, recording: Recording) -> Piece:
        lyrics = recording.require_lyrics()
        lines = parse_lyrics(read_lyrics(lyrics), self.language, source=str(lyrics))
        vocal = self._vocal(recording.audio)
        return Piece(vocal, len(vocal.samples), lines, self.language.phones)

    def _write(self, recording: Recording, vocal: Vocal, alignment: Alignment) -> None:
        # Recordings of one name keep their folders and their suffixes.
        shared = self.namesakes[_name(recording).casefold()] > 1
        path = self.folder / f"{recording.audio.relative_to(self.corpus) if shared else _name(recording)}.TextGrid"
        path.parent.mkdir(parents=True, exist_ok=True)
        length, parts = len(vocal.samples), mark_breaths(alignment.parts, vocal.samples, vocal.pitch)
        write_textgrid(path, [Segment("", 0, length, tuple(parts))], length, tiers=("words", "phones"))
        self.outcome.done.append(_name(recording))
        self.outcome.notices += filter(None, [mismatch_line(str(recording.audio), alignment)])
