import shutil

import numpy as np
import pytest
import torch
from lapsdiff.model.diffsinger import DiffSinger
from lapsdiff.trainer import train
from msgspec.structs import replace
from safetensors.torch import load_file

from annotations.errors import InputError, ModelError
from annotations.formats.opencpop import read_scores
from annotations.score import renamed
from benchmarks.voice import mel_errors, notes_in_tune
from lapsdiff.config import Size
from lapsdiff.inputs import Entries, Frames, entries_of, frames_of, stack
from lapsdiff.model import diffusion
from lapsdiff.run import Run
from lapsdiff.voice import Voice, sing_list


@pytest.fixture(scope="module")
def scores(corpus):
    return read_scores(corpus / "segments" / "train.txt")


@pytest.fixture(scope="module")
def voice(run):
    return Voice(run)


def test_it_sings_the_melody_with_no_recording(run, corpus, scores, tmp_path):
    shutil.copy(corpus / "segments" / "train.txt", tmp_path)
    sing_list(tmp_path / "train.txt", tmp_path / "sung", run)
    assert (
        np.mean([hit for score in scores for hit in notes_in_tune(score, tmp_path / "sung" / f"{score.id}.wav")]) > 0.9
    )
    sung, phone_means = mel_errors(corpus, scores, tmp_path / "sung")
    assert sung < phone_means


def test_the_pitch_comes_from_the_score(voice, scores):
    higher = replace(scores[0], entries=tuple(replace(e, midi=e.midi and e.midi + 3) for e in scores[0].entries))
    assert np.nanmedian(voice.mel_and_pitch(higher)[1] - voice.mel_and_pitch(scores[0])[1]) == pytest.approx(3, abs=0.2)


def test_a_seed_fixes_the_sound(voice, scores):
    assert np.array_equal(voice.sing(scores[0], seed=1), voice.sing(scores[0], seed=1))
    assert not np.array_equal(voice.sing(scores[0], seed=1), voice.sing(scores[0], seed=2))


def test_predicted_durations_keep_the_length_and_change_the_timing(voice, scores):
    given, predicted = (voice.sing(scores[0], predict_durations=choice) for choice in (False, True))
    assert len(given) == len(predicted) == scores[0].length
    assert not np.allclose(given, predicted, atol=0.01)


def test_a_phone_never_heard_is_sung_as_its_nearest(voice, scores):
    assert voice.notices([renamed(scores[0], {"b": "bh"})]) == ["the voice never heard “bh”, so it sings “b”"]
    with pytest.raises(InputError, match="never heard “QQ”"):
        voice.sing(renamed(scores[0], {"b": "QQ"}))


@torch.no_grad()
def test_padding_changes_nothing(voice, scores):
    def mels(batch):
        entries = Entries(*stack([entries_of(score, voice.config, {}) for score in batch], voice.device))
        frames = Frames(*stack([frames_of(score) for score in batch], voice.device))
        regulated = voice.model.regulate(voice.model.encoder(entries), frames)
        pitch, _ = voice.model.predict_pitch(regulated, frames)
        return voice.model.generate(
            regulated, pitch, frames.present, torch.zeros(*pitch.shape, 100, device=voice.device)
        )

    short = replace(scores[0], entries=scores[0].entries[:12])
    alone = mels([short])[0]
    assert torch.allclose(mels([short, scores[1]])[0, : len(alone)], alone, atol=0.01)


def test_the_sampler_recovers_a_known_distribution():
    """With no correction, the built-in estimate is exact for a Gaussian of spread 0.3 around the auxiliary mel."""
    noise = torch.randn(1, 400, 100, generator=torch.Generator().manual_seed(0))
    drawn = diffusion.sample(lambda noisy, _: 0 * noisy, torch.full_like(noise, 0.7), noise, steps=60)
    assert (drawn.mean().item(), drawn.std().item()) == pytest.approx((0.7, 0.3), abs=0.03)


def test_a_resumed_run_ends_as_an_unbroken_one(corpus, tmp_path):
    unbroken, resumed = Run(tmp_path / "a"), Run(tmp_path / "b")
    train(corpus, unbroken, steps=6)

    def interrupt(_, doing):
        if doing.startswith("step 3,"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(corpus, resumed, steps=6, progress=interrupt)
    assert resumed.read_checks()[-1].step == 3
    train(corpus, resumed, steps=6)
    first, second = load_file(unbroken.voice), load_file(resumed.voice)
    assert all(torch.allclose(first[name], second[name], atol=1e-4) for name in first)


def test_a_run_is_not_resumed_on_another_corpus_or_size(run, corpus, tmp_path):
    with pytest.raises(InputError, match="has size"):
        train(corpus, run, size=Size.FULL if run.read_config().size is Size.SMALL else Size.SMALL)
    lines = shutil.copytree(corpus, tmp_path / "changed") / "segments" / "train.txt"
    lines.write_text(lines.read_text(encoding="utf-8").replace("C3", "C4"), encoding="utf-8")
    with pytest.raises(InputError, match="this one has changed"):
        train(tmp_path / "changed", run)


def test_a_loss_that_is_not_finite_leaves_the_last_voice(run, corpus, tmp_path, monkeypatch):
    copy = Run(shutil.copytree(run.path, tmp_path / "run"))
    monkeypatch.setattr(DiffSinger, "losses", lambda self, *_: {"mel": self.denoiser.leave.bias.sum() * torch.nan})
    with pytest.raises(ModelError, match="not finite"):
        train(corpus, copy, steps=1000)
    assert copy.voice.read_bytes() == run.voice.read_bytes()


def test_a_plain_opencpop_folder_trains(corpus, tmp_path):
    plain = shutil.copytree(corpus / "segments", tmp_path / "plain")
    for name in ("segments.json", "train.txt", "valid.txt", "test.txt"):
        (plain / name).unlink()
    assert train(plain, Run(tmp_path / "run"), steps=1).step == 1
