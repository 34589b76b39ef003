"""Singing the scores in a file: an Opencpop list, a TextGrid or a ``.ds``."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from annotations.assembling import assemble
from annotations.errors import InputError
from annotations.formats.opencpop import read_scores
from annotations.formats.openvpi import read_ds
from annotations.formats.side_file import read_side_file
from annotations.formats.textgrid import read_textgrid
from annotations.labels import Labels
from annotations.phone_sets import guess_table, unknown_phones
from annotations.score import Score, score_to_sing
from annotations.segment import Segment
from annotations.units import LONGEST_HOURS, SAMPLE_RATE
from curation.sound.audio import write_audio
from curation.sound.progress import Progress, silent
from lapsdiff.voice import Manner, Voice


def sing_file(
    path: Path, out: Path, voice: Voice, manner: Manner, *, whole_songs: bool = False, progress: Progress = silent
) -> tuple[list[str], list[str]]:
    """The names of the WAVs written to `out`, and the voice's notices.

    A list gives ``ID.wav`` for each line, or with `whole_songs` one for each song. The other formats hold one song.
    """
    scores = read_any_scores(path, voice)
    if out.resolve() == (path.parent / "wavs").resolve():
        raise InputError(f"{out}: holds the corpus's own recordings; sing into another folder")
    if path.suffix.lower() != ".txt" and out.resolve() == path.parent.resolve() and path.with_suffix(".wav").exists():
        raise InputError(f"{path.with_suffix('.wav')}: may be the recording; sing into another folder")
    notices, side_file, names = voice.notices(scores), read_side_file(path.parent), []
    ordered = sorted(scores, key=lambda score: score.id) if whole_songs else scores
    for name, lines in groupby(
        ordered, key=lambda score: score.id[:4] if whole_songs and score.id.isdecimal() else score.id
    ):
        placed, end = [], 0
        for score in lines:
            progress(ordered.index(score) / len(scores), f"singing {score.id}")
            start = side_file.segments[score.id].start if whole_songs and score.id in side_file.segments else end
            placed.append((start, voice.sing(score, manner)))
            end = max(end, start + score.length)
        sound = np.zeros(end, dtype=np.float32)
        for start, piece in placed:
            sound[start : start + len(piece)] = piece
        write_audio(out / f"{name}.wav", sound)
        names.append(name)
    return names, notices


def read_any_scores(path: Path, voice: Voice) -> Sequence[Score]:
    """In the voice's own names for the phones."""
    if path.suffix.lower() in (".textgrid", ".ds"):
        return [_score_of(read_ds(path) if path.suffix.lower() == ".ds" else read_textgrid(path), voice)]
    if not (scores := read_scores(path)):
        raise InputError(f"{path}: has no lines to sing")
    table = read_side_file(path.parent).phones
    return [voice.in_own_phones(score, table) for score in scores]


def _score_of(labels: Labels, voice: Voice) -> Score:
    if labels.notes is None:
        raise InputError(f"{labels.source}: has no notes to sing")
    if labels.end > LONGEST_HOURS * 3600 * SAMPLE_RATE:
        raise InputError(f"{labels.source}: longer than the limit of {LONGEST_HOURS} hours")
    names, table = [name for _, _, name in labels.phones], voice.config.ipa
    if unknown_phones(names, table):
        table = {**table, **guess_table(names, " ".join(word.text for _, _, word in labels.words))[1]}
    for name in unknown_phones(names, table):
        raise InputError(f"{labels.source}: the voice never heard “{name}”, and has no IPA to find a phone like it")
    parts, _ = assemble(replace(labels, segments=()), labels.end, table)
    return voice.in_own_phones(score_to_sing(Segment(labels.name, 0, labels.end, tuple(parts)), 0), table)
