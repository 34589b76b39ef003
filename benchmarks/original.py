"""Our voice beside the original DiffSinger's recipe: ``python -m benchmarks.original CORPUS training|singing``.

The recipe is rebuilt here from its published settings, on our mel: a 4-layer encoder and an auxiliary decoder trained
first, then a WaveNet of 20 layers of 256 that predicts ε under an L1 loss, and 60 steps from the auxiliary mel.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from annotations.formats.opencpop import read_scores
from annotations.units import samples_to_seconds
from curation.sound.audio import decode
from curation.sound.mel import MEL_BANDS, MEL_RATE
from curation.sound.progress import silent
from lapsdiff.config import SIZES, Config, Preset, Size
from lapsdiff.corpus import read_corpus
from lapsdiff.evaluation.metrics import Sound, mel_cepstral_distortion
from lapsdiff.frozen import Frozen
from lapsdiff.inputs import TIME_FEATURES, Entries, Frames, stack
from lapsdiff.model import diffusion
from lapsdiff.model.denoiser import Denoiser
from lapsdiff.model.encoder import ScoreEncoder
from lapsdiff.model.laps import LapsDiff
from lapsdiff.model.layers import ConvolutionStack, masked_mean
from lapsdiff.run import Run
from lapsdiff.training.features import Features
from lapsdiff.training.learner import Learner
from lapsdiff.training.team import Team
from lapsdiff.voice import Voice

# The original scales each band to −1…1.
_MIDDLE, _HALF_RANGE = -5.0, 6.5


class Original(nn.Module):
    def __init__(self, phones: int) -> None:
        super().__init__()
        self.encoder = ScoreEncoder(phones, 256, 4)
        self.decoder = ConvolutionStack(256 + TIME_FEATURES, 256, MEL_BANDS, [1, 2, 4, 8] * 2)
        self.denoiser = Denoiser(256 + TIME_FEATURES, 256, 20)

    def condition(self, entries: Entries, frames: Frames) -> Tensor:
        return LapsDiff.regulate(self.encoder(entries), frames)


def training(path: Path, minutes: float) -> None:
    corpus = read_corpus(path)
    phones = sorted({entry.phone for score in corpus.train for entry in score.entries})
    settings = replace(SIZES[Size.SMALL], preset=Preset.DIFFSINGER)
    frozen = Frozen(Config(settings, phones, corpus.phone_table, corpus.digest), {})
    with tempfile.TemporaryDirectory() as cache:
        features = Features(corpus, frozen, Path(cache), silent)
        batches, valid = Learner(frozen, features.clips(corpus.train), {}, Team()), features.clips(corpus.valid)
    model, random, began, step = Original(len(phones)), np.random.default_rng(0), time.perf_counter(), 0
    optimiser = torch.optim.AdamW(model.parameters(), 1e-3, betas=(0.9, 0.98), weight_decay=0, fused=True)
    while (share := (time.perf_counter() - began) / 60 / minutes) < 1:
        entries, frames, truth = batches.batch(random)
        target, step = (truth.mel - _MIDDLE) / _HALF_RANGE, step + 1
        optimiser.param_groups[0]["lr"] = 1e-3 * min(1, step / 100)
        if share < 0.5:
            error = model.decoder(model.condition(entries, frames), frames.present) - target
        else:
            with torch.no_grad():
                condition = model.condition(entries, frames)
            t, epsilon = torch.randint(diffusion.K, (len(target),)), torch.randn_like(target)
            noisy = diffusion.noised(target, t, epsilon)
            error = model.denoiser(noisy, t, model.denoiser.project(condition), frames.present) - epsilon
        optimiser.zero_grad()
        masked_mean(error.abs(), frames.present).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    errors = [
        _errors(
            model.eval(),
            *stack([clip.entries], batches.device),
            *stack([clip.frames], batches.device),
            mel=clip.truth.mel,
        )
        for clip in valid
    ]
    auxiliary, sampled = np.average(errors, axis=0, weights=[len(clip) for clip in valid])
    print(
        f"after {minutes} min and {step} steps: mel error {sampled:.3f}, and {auxiliary:.3f} of its auxiliary decoder"
    )


@torch.no_grad()
def _errors(model: Original, *inputs: Tensor, mel: Tensor) -> list[float]:
    entries, frames = Entries(*inputs[: len(Entries._fields)]), Frames(*inputs[len(Entries._fields) :])
    condition = model.condition(entries, frames)
    auxiliary, conditions = model.decoder(condition, frames.present), model.denoiser.project(condition)
    sampled = diffusion.sample_ddpm(
        lambda m_t, t: model.denoiser(m_t, t, conditions, frames.present),
        auxiliary,
        lambda: torch.randn_like(auxiliary),
    )
    return [(made[0].clamp(-1, 1) * _HALF_RANGE + _MIDDLE - mel).abs().mean().item() for made in (auxiliary, sampled)]


@torch.no_grad()
def singing(path: Path, run: Run) -> None:
    """The original's mel has twice our frames, and it projects its conditions again at each step."""
    voice, scores = Voice.load(run), read_scores(path / "segments" / "test.txt")[:4]
    denoiser, ours, theirs = Denoiser(256, 256, 20), [], []
    voice.sing(scores[0])
    for score in scores:
        seconds, began = samples_to_seconds(score.length), time.perf_counter()
        voice.sing(score)
        ours.append((time.perf_counter() - began) / seconds)
        frames, began = round(seconds * MEL_RATE / 128), time.perf_counter()
        for t in range(diffusion.K):
            conditions = denoiser.project(torch.zeros(1, frames, 256))
            denoiser(torch.randn(1, frames, MEL_BANDS), torch.tensor([t]), conditions, torch.ones(1, frames))
        theirs.append((time.perf_counter() - began) / seconds)
    size = voice.config.settings.size
    print(
        f"seconds a second: ours at size {size}, score to waveform, {median(ours):.3f};"
        f" 60 steps alone {median(theirs):.3f}"
    )
    for steps in (voice.config.settings.sampling_steps, diffusion.K):
        voice.model.settings = replace(voice.config.settings, sampling_steps=steps)
        pairs = (
            (Sound(decode(path / "segments" / "wavs" / f"{score.id}.wav")), Sound(voice.sing(score)))
            for score in scores
        )
        print(f"MCD with {steps} steps: {fmean(mel_cepstral_distortion(*pair) for pair in pairs):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("what", choices=["training", "singing"])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--voice", type=Path, help="for singing: a run")
    options = parser.parse_args()
    training(options.corpus, options.minutes) if options.what == "training" else singing(
        options.corpus, Run(options.voice)
    )


if __name__ == "__main__":
    main()
