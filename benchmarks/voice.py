"""How well sung files follow their scores: ``python -m benchmarks.voice CORPUS SUNG [--split test]``."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import parselmouth
import torch

from annotations.formats.opencpop import read_scores
from annotations.formats.side_file import read_side_file
from annotations.phones import PhoneTable
from annotations.score import Score, entry_tier, notes_of
from annotations.units import SAMPLE_RATE
from curation.alignment.encoder import FRAME
from curation.alignment.head import columns_of, load_head
from curation.sound.audio import decode
from curation.sound.mel import MEL_RATE, log_mel
from curation.sound.pitch import hz_to_midi
from lapsdiff.inputs import frames_of
from training.head import features_of


def notes_in_tune(score: Score, wav: Path) -> list[bool]:
    """For each note, whether the median of Praat's pitch over all of it is within 50 cents."""
    pitch = parselmouth.Sound(decode(wav).astype(float), SAMPLE_RATE).to_pitch(0.005, 65, 1000)
    hz, times = pitch.selected_array["frequency"], pitch.xs() * SAMPLE_RATE
    edges = np.cumsum([0, *(entry.length for entry in score.entries)])
    hits = []
    for note in notes_of(score):
        if (midi := score.entries[note.start].midi) is not None:
            sung = hz[(times >= edges[note.start]) & (times < edges[note.stop]) & (hz > 0)]
            hits.append(len(sung) > 0 and abs(np.median(hz_to_midi(sung)) - midi - score.tuning / 100) <= 0.5)
    return hits


def phones_recognised(score: Score, table: PhoneTable, wav: Path) -> list[bool]:
    """For each phone, whether the aligner's head scores it above every other over its own frames."""
    scores, columns = load_head().listen(features_of(decode(wav, rate=MEL_RATE)), table).phones, columns_of(table)
    return [
        scores[start // FRAME : end // FRAME + 1].sum(axis=0).argmax() == columns[entry.phone]
        for entry, (start, end, _) in zip(score.entries, entry_tier(score), strict=True)
        if entry.phone in columns
    ]


def mel_errors(corpus: Path, scores: Sequence[Score], sung: Path) -> tuple[float, float]:
    """The mean absolute log-mel error of the sung files, and of each phone's mean spectrum in the training split."""
    recordings = corpus / "segments" / "wavs"

    def frames(score: Score, folder: Path) -> list[tuple[str, torch.Tensor]]:
        mel = log_mel(decode(folder / f"{score.id}.wav", rate=MEL_RATE))
        return [(score.entries[i].phone, frame) for i, frame in zip(frames_of(score).entry.tolist(), mel, strict=False)]

    heard = defaultdict(list)
    for score in read_scores(corpus / "segments" / "train.txt"):
        for phone, frame in frames(score, recordings):
            heard[phone].append(frame)
    means = {phone: torch.stack(own).mean(dim=0) for phone, own in heard.items()}
    errors = [
        [(other - real).abs().mean().item() for other in (made, means[phone])]
        for score in scores
        for (phone, real), (_, made) in zip(frames(score, recordings), frames(score, sung), strict=True)
        if phone in means
    ]
    ours, baseline = np.mean(errors, axis=0)
    return ours, baseline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sung", type=Path)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    scores = read_scores(options.corpus / "segments" / f"{options.split}.txt")
    table = read_side_file(options.corpus / "segments").phones
    for who, folder in (("voice", options.sung), ("singer", options.corpus / "segments" / "wavs")):
        hits = [hit for score in scores for hit in notes_in_tune(score, folder / f"{score.id}.wav")]
        print(f"notes within 50 cents, {who}: {np.mean(hits):.1%} of {len(hits)}")
        hits = [hit for score in scores for hit in phones_recognised(score, table, folder / f"{score.id}.wav")]
        print(f"phones recognised, {who}: {np.mean(hits):.1%} of {len(hits)}")
    print(
        "mel error, voice: {:.3f}; each phone's mean: {:.3f}".format(*mel_errors(options.corpus, scores, options.sung))
    )


if __name__ == "__main__":
    main()
