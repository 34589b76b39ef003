"""Montreal Forced Aligner as a second back end."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from annotations.errors import InputError, ModelError
from annotations.formats.textgrid import read_tiers
from annotations.phones import SILENCE, PhoneTable
from annotations.segment import Part, Phone, Word
from annotations.syllables import syllabify
from annotations.tiers import Span
from annotations.units import SAMPLE_RATE
from curation.alignment.aligner import Alignment
from curation.lyrics.lines import Line, WrittenWord
from curation.sound.audio import resample, write_audio
from curation.sound.progress import Progress
from curation.vocal import Vocal

_INSTALL = 'micromamba create -n mfa -c conda-forge python=3.11 montreal-forced-aligner "kaldi=*=cpu*"'
# MFA's default beams are for speech, and drop most sung files.
_OPTIONS = ["--single_speaker", "--beam", "100", "--retry_beam", "400", "--clean", "--quiet", "--no_use_postgres"]
# MFA gives every phone 10 ms or more, and rounds its times.
_SHORTEST_PAUSE = SAMPLE_RATE // 200


@dataclass(frozen=True)
class Piece:
    """A recording of `length` samples, to be aligned."""

    vocal: Vocal
    length: int
    lines: Sequence[Line]
    table: PhoneTable


def require_mfa() -> Path:
    program = shutil.which(os.environ.get("LAPSDIFF_MFA", "mfa"))
    if program is None:
        raise ModelError(f"MFA was not found; install it with “{_INSTALL}”, and put mfa on PATH or in LAPSDIFF_MFA")
    return Path(program)


def require_aligned(alignment: Alignment | None) -> Alignment:
    if alignment is None:
        raise InputError("MFA found no alignment; the lyrics may not match, or the hybrid aligner may do better")
    return alignment


def align_with_mfa(pieces: Sequence[Piece], model: str | None, progress: Progress) -> list[Alignment | None]:
    """None for each piece that MFA gave up on. With no acoustic `model`, MFA trains one on the pieces."""
    program = require_mfa()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_corpus(folder, pieces)
        corpus, dictionary, out = (str(folder / part) for part in ("corpus", "dictionary.txt", "out"))
        if model is None:
            command = ["train", corpus, dictionary, str(folder / "model.zip"), "--output_directory", out]
        else:
            command = ["align", corpus, dictionary, str(Path(model).resolve()) if Path(model).exists() else model, out]
        _run([str(program), *command, *_OPTIONS, "--temporary_directory", str(folder / "work")], folder, progress)
        grids = [folder / "out" / f"{index}.TextGrid" for index in range(len(pieces))]
        return [_read(grid, piece) if grid.exists() else None for grid, piece in zip(grids, pieces, strict=True)]


def _write_corpus(folder: Path, pieces: Sequence[Piece]) -> None:
    """Words go to MFA as plain tokens, so that its rules for punctuation and clitics cannot change them."""
    tokens: dict[tuple[str, ...], str] = {}

    def token(word: WrittenWord, table: PhoneTable) -> str:
        readings = tuple(" ".join(table[name] for name in reading) for reading in word.readings)
        return tokens.setdefault(readings, f"w{len(tokens)}")

    for index, piece in enumerate(pieces):
        write_audio(folder / "corpus" / f"{index}.wav", resample(piece.vocal.load(), SAMPLE_RATE, 16_000), rate=16_000)
        text = " ".join(token(word, piece.table) for line in piece.lines if not line.optional for word in line.words)
        (folder / "corpus" / f"{index}.lab").write_text(text, encoding="utf-8")
    entries = "".join(f"{name}\t{reading}\n" for readings, name in tokens.items() for reading in readings)
    (folder / "dictionary.txt").write_text(entries, encoding="utf-8")


def _run(command: list[str], folder: Path, progress: Progress) -> None:
    # MFA calls the Kaldi and OpenFst programs that are installed beside it.
    environment = os.environ | {"PATH": f"{Path(command[0]).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    log = folder / "mfa.log"
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment) as process:
        try:
            while process.poll() is None:
                progress(0, f"MFA is running “{command[1]}”")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
        finally:
            process.terminate()
    if process.returncode:
        lines = [line.strip("│╭╮╰╯─ ") for line in log.read_text(encoding="utf-8", errors="replace").splitlines()]
        raise ModelError(f"MFA failed: {' '.join([line for line in lines if line][-4:])}")


def _read(grid: Path, piece: Piece) -> Alignment | None:
    tiers = read_tiers(grid)
    names = {ipa: name for name, ipa in piece.table.items()}
    written = [Word(word.text, line.key) for line in piece.lines if not line.optional for word in line.words]
    spans = [span for span in tiers["words"] if span.label]
    if len(spans) != len(written):
        return None
    parts: list[Part] = []
    now = 0
    for word, (start, end, _) in zip(written, spans, strict=True):
        inside: list[Span[str]] = [span for span in tiers["phones"] if start <= span.start < end]
        if not inside or any(span.label not in names for span in inside):
            return None
        phones = [Phone(names[ipa], first) for first, _, ipa in inside]
        if start - now >= _SHORTEST_PAUSE:
            parts.append(Phone(SILENCE, now))
        elif not parts:
            phones[0] = Phone(phones[0].name, 0)
        parts += syllabify(word, phones, piece.table)
        now = end
    return Alignment([*parts, Phone(SILENCE, now)] if piece.length - now >= _SHORTEST_PAUSE else parts, [], [])
