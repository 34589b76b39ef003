"""Aligning a folder of recordings without a project, as ``mfa align`` does."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.formats.textgrid import read_tiers, write_textgrid
from annotations.phones import PAUSES, SILENCE
from annotations.segment import Segment
from annotations.tiers import Span
from curation.alignment.adaptation import MOST_MINUTES, learn, phones_within_words, taught
from curation.alignment.aligner import Alignment, align, mismatch_line
from curation.alignment.encoder import FRAME, Encoder
from curation.alignment.examples import Example
from curation.alignment.head import Head, load_head
from curation.alignment.mfa import Piece, align_with_mfa, require_aligned, require_mfa
from curation.breaths import mark_breaths
from curation.lyrics.language import Language
from curation.lyrics.lines import parse_lyrics, read_lyrics
from curation.publishing import publishing
from curation.recordings import Outcome, Recording, audio_files, find_recordings
from curation.settings import Backend, Models
from curation.sound.audio import decode
from curation.sound.files import digest_of
from curation.sound.progress import Progress, part_of, silent
from curation.vocal import Vocal, trim_cache

_PAUSE_LABELS = {"", "sil", "sp", "spn", "pau", "br", "<eps>", *PAUSES}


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
            head = work.learned(learn_from, part_of(progress, 0, 0.4)) if learn_from else load_head()
            rest = part_of(progress, 0.4 if learn_from else 0, 1)
            work.outcome.attempt(recordings, _name, partial(work.with_hybrid, head), rest)
    trim_cache(cache)
    return work.outcome


def _name(recording: Recording) -> str:
    return recording.audio.stem


class _Batch:
    folder: Path

    def __init__(
        self, corpus: Path, recordings: Sequence[Recording], language: Language, cache: Path, models: Models
    ) -> None:
        self.corpus, self.recordings, self.language, self.cache, self.models = (
            corpus,
            recordings,
            language,
            cache,
            models,
        )
        self.encoder = Encoder(models.whisper)
        self.outcome = Outcome()
        self.namesakes = Counter(_name(recording).casefold() for recording in recordings)

    def with_hybrid(self, head: Head, recording: Recording, progress: Progress) -> None:
        progress(0, "aligning")
        piece = self._piece(recording)
        evidence = head.listen(piece.vocal.features(self.encoder), piece.table)
        self._write(recording, piece.vocal, align(evidence, piece.lines, piece.table, piece.length))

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

    def learned(self, folder: Path, progress: Progress) -> Head:
        head = load_head()
        grids = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".textgrid"]
        if not grids:
            raise InputError(f"{folder}: holds no TextGrids to learn from")
        audio = {_name(recording).casefold(): recording.audio for recording in self.recordings}
        audio |= {path.stem.casefold(): path for path in audio_files(folder)}
        examples: list[Example] = []
        for grid in grids:
            if grid.stem.casefold() not in audio:
                raise InputError(f"{grid}: has no audio of the same name, in {folder} or in the corpus")
            if sum(len(example.features) for example in examples) < MOST_MINUTES * 6000:
                progress(0, f"reading {grid.name}")
                examples.append(self._example(head, grid, audio[grid.stem.casefold()]))
        return self._checked(head, examples, progress)

    def _checked(self, head: Head, examples: list[Example], progress: Progress) -> Head:
        """Learn from most of the examples; if that does no worse on the rest, learn from those too."""
        if len(examples) == 1:
            self.outcome.notices.append("learned from one file; with a second, the result would be checked on it")
            return taught(head, examples, progress)
        held_aside, lessons = examples[1::5], [example for index, example in enumerate(examples) if index % 5 != 1]
        learner, verdict = learn(head, head, lessons, held_aside, part_of(progress, 0, 0.6))
        figures = f"{verdict.before:.0%} → {verdict.after:.0%} of held-aside boundaries over 20 ms off"
        if not verdict.kept:
            self.outcome.notices.append(f"learning did worse ({figures}), so the shipped head was used")
            return head
        self.outcome.notices.append(f"learned from {len(examples)} files ({figures})")
        return taught(learner, examples, part_of(progress, 0.6, 1), effort=0.6)

    def _example(self, head: Head, grid: Path, audio: Path) -> Example:
        tiers, table = read_tiers(grid), self.language.phones
        features = self._vocal(audio).features(self.encoder)
        if any(span.label not in _PAUSE_LABELS for span in tiers.get("phones", [])):
            names = {ipa: name for name, ipa in table.items()} | {name: name for name in table}
            for _, _, label in tiers["phones"]:
                if label not in names and label not in _PAUSE_LABELS:
                    raise InputError(f"{grid}: the phone “{label}” is not in {self.language.name}")
            phones = [Span(start, end, names.get(label, SILENCE)) for start, end, label in tiers["phones"]]
        else:
            words = [Span(a, b, self._readings(label, grid)) for a, b, label in tiers.get("words", [])]
            phones = phones_within_words(head.listen(features, table), words, table)
        if not any(span.label in table for span in phones):
            raise InputError(f"{grid}: has no labels in a tier named “phones” or “words”")
        if phones[-1].end > (len(features) + 50) * FRAME:
            raise InputError(f"{grid}: is longer than {audio.name}")
        return Example(features, phones, table)

    def _readings(self, label: str, grid: Path) -> list[Reading]:
        if label in _PAUSE_LABELS:
            return []
        first, *rest = parse_lyrics(label, self.language, source=str(grid))[0].words
        return [(*reading, *(name for word in rest for name in word.readings[0])) for reading in first.readings]

    def _vocal(self, audio: Path) -> Vocal:
        return Vocal(digest_of(audio), partial(decode, audio), self.cache)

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
