"""The aligner's accuracy on clips kept out of training: ``python -m benchmarks.alignment DATA``.

With ``--new-language FILE``, also PJS with a head that has heard no Japanese (``training.head`` makes one).
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotations.formats.textgrid import read_tiers
from annotations.segment import phones_of
from annotations.tiers import Span, spans_of_phones
from benchmarks.scoring import Miss, misses, share_over
from curation.aligning import align_folder
from curation.alignment.aligner import align
from curation.alignment.encoder import FRAME
from curation.alignment.head import load_head
from curation.settings import DOUBTFUL_BOUNDARY, Models
from curation.sound.audio import decode, write_audio
from curation.sound.mel import MEL_RATE
from training.corpora import Clip, clips_of
from training.head import features_of
from training.variety import mixed, with_reverb

CORPORA = ("pjs", "tiny-svd", "makam")
BAND_SECONDS = 15
"""The introduction of the song with a band, before anyone sings. Training never hears it."""


def held_out(data: Path, corpus: str) -> list[Clip]:
    return [clip for clip in clips_of(data, corpus) if clip.role == "report"]


def gather(clips: Sequence[Clip], folder: Path, band: np.ndarray | None = None) -> Path:
    """A folder for ``align``. With a `band`, it and a reverberation are each mixed in at −15 dB."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for clip in clips:
        shutil.copy(clip.audio.with_suffix(".txt"), folder)
        if band is None:
            shutil.copy(clip.audio, folder)
        else:
            sound = with_reverb(decode(clip.audio, rate=MEL_RATE), 1.2, -15, random)
            write_audio(folder / clip.audio.name, mixed(sound, np.resize(band, len(sound)), -15), rate=MEL_RATE)
    return folder


def clip_misses(clip: Clip, found: dict[str, list[Span[str]]]) -> list[Miss]:
    """Of phones, or of word starts where people labelled only words."""
    gold = read_tiers(clip.gold)
    tier = "phones" if "phones" in gold else "words"
    return misses(gold[tier], found.get(tier, []), starts_only=tier == "words")


def folder_misses(clips: Sequence[Clip], out: Path) -> list[Miss]:
    grids = [out / clip.gold.name for clip in clips]
    return [
        m
        for clip, grid in zip(clips, grids, strict=True)
        for m in clip_misses(clip, read_tiers(grid) if grid.exists() else {})
    ]


def shares(found: Sequence[Miss]) -> str:
    return f"{share_over(found, 0.02):.1%} / {share_over(found, 0.05):.1%} of {len(found)}"


def row(
    name: str, clips: Sequence[Clip], band: np.ndarray, work: Path, models: Models, lessons: Sequence[Clip] = ()
) -> None:
    cells = []
    for mixed_in in (None, band):
        folder = Path(tempfile.mkdtemp(dir=work))
        corrected = gather(lessons, folder / "corrected", mixed_in) if lessons else None
        for lesson in lessons:
            shutil.copy(lesson.gold, folder / "corrected")
        corpus, began = gather(clips, folder / "corpus", mixed_in), time.perf_counter()
        align_folder(
            corpus, clips[0].language, folder / "out", cache=work / "cache", models=models, learn_from=corrected
        )
        cells.append(f"{shares(folder_misses(clips, folder / 'out'))} in {time.perf_counter() - began:.0f} s")
    print(f"{name}: clean {cells[0]}; with reverb and band {cells[1]}", flush=True)


def confidence(name: str, clips: Sequence[Clip], head_path: str | None) -> None:
    head = load_head(Path(head_path)) if head_path else load_head()
    pairs = []
    for clip in clips:
        evidence = head.listen(features_of(decode(clip.audio, rate=MEL_RATE)), clip.language.phones)
        length = len(evidence) * FRAME
        parts = align(evidence, clip.lines, clip.language.phones, length).parts
        phones = spans_of_phones([phone for part in parts for phone in phones_of(part)], length)
        sureness = {start: phone.confidence for start, _, phone in phones}
        found = clip_misses(clip, {"phones": [Span(start, end, phone.name) for start, end, phone in phones]})
        pairs += [(sureness.get(miss.at, 1.0), miss.seconds > 0.05) for miss in found]
    sure, wrong = np.array(sorted(pairs, key=lambda pair: pair[0])).T
    marked = sure < DOUBTFUL_BOUNDARY
    print(
        f"{name}: the least confident fifth holds {wrong[: len(wrong) // 5].sum() / wrong.sum():.0%} of the "
        f"{wrong.sum():.0f} boundaries over 50 ms off; the editor marks {marked.mean():.0%}, with "
        f"{wrong[marked].sum() / wrong.sum():.0%} of them"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--new-language")
    options = parser.parse_args()
    band = decode(options.data / "full-song" / "fantasma.mp3", rate=MEL_RATE)[: BAND_SECONDS * MEL_RATE]
    pjs = held_out(options.data, "pjs")
    with tempfile.TemporaryDirectory() as name:
        for corpus in CORPORA:
            row(corpus, held_out(options.data, corpus), band, Path(name), Models())
        if options.new_language:
            models = Models(head=options.new_language)
            row("pjs, no Japanese", pjs, band, Path(name), models)
            row("pjs, no Japanese, 5 songs", pjs, band, Path(name), models, clips_of(options.data, "pjs")[:5])
            confidence("pjs, no Japanese", pjs, options.new_language)
    for corpus in CORPORA[:2]:
        confidence(corpus, held_out(options.data, corpus), None)


if __name__ == "__main__":
    main()
