"""Each of the poster's additions is really there."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from annotations.phones import HINDI
from curation.demo.singer import Singer, sing_segment
from curation.sound.progress import silent
from lapsdiff.config import Preset
from lapsdiff.corpus import read_corpus
from lapsdiff.evaluation.metrics import Sound
from lapsdiff.frozen import Frozen
from lapsdiff.inputs import Entries, Frames, frames_of, stack
from lapsdiff.model import diffusion
from lapsdiff.model.jdcnet import concordance
from lapsdiff.training.features import Features
from lapsdiff.training.learner import Learner
from lapsdiff.training.team import Team
from lapsdiff.voice import Voice
from lapsdiff.weights import load_tensors


@pytest.fixture(scope="module")
def voice(run):
    return Voice.load(run)


@pytest.fixture(scope="module")
def clips(voice, corpus, run):
    return Features(read_corpus(corpus), voice.frozen, run.features, silent).clips(read_corpus(corpus).train)


@pytest.fixture
def learner(voice, clips, run):
    return Learner(voice.frozen, clips, load_tensors(run.checkpoint), Team())


def everywhere(mel):
    return torch.ones(mel.shape[:2], dtype=torch.bool)


@pytest.mark.parametrize(
    ("preset", "losses", "fuses"),
    [
        (Preset.DIFFSINGER, set(), False),
        (Preset.LANGUAGE, set(), True),
        (Preset.PRIORS, {"priors"}, False),
        (Preset.PITCH, {"pitch"}, False),
        (Preset.STYLE, {"style"}, False),
        (Preset.LAPS, {"priors", "pitch", "style"}, True),
    ],
)
def test_each_preset_has_just_its_additions(voice, clips, preset, losses, fuses):
    config = replace(voice.config, settings=replace(voice.config.settings, preset=preset))
    learner = Learner(Frozen(config, voice.frozen.tensors), clips, {}, Team())
    assert set(learner.learn(False)[0]) & {"priors", "pitch", "style"} == losses
    assert (learner.model.fusion is not None) == fuses


@pytest.mark.parametrize("loss", ["style", "pitch"])
def test_the_posters_losses_reach_the_denoiser_and_leave_their_critics_frozen(learner, loss):
    learner.losses(*learner.batch(np.random.default_rng(0)))[loss].backward()
    assert learner.model.denoiser.enter.weight.grad.abs().sum() > 0
    assert all(weight.grad is None for critic in (learner.style, learner.jdcnet) for weight in critic.parameters())


def test_another_word_changes_the_mel(voice, clips):
    score = clips[0].score
    other = replace(score, words=tuple(word and "मोहब्बत" for word in score.words))
    assert (voice.mel_and_pitch(score)[0] - voice.mel_and_pitch(other)[0]).abs().mean() > 1e-3


@pytest.mark.parametrize("part", ["fusion.phone", "priors"])
def test_phone_embeddings_and_priors_change_the_mel(voice, clips, part):
    before = voice.mel_and_pitch(clips[0].score)[0]
    with voice.model.get_submodule(part).register_forward_hook(lambda *call: 0 * call[-1]):
        assert (voice.mel_and_pitch(clips[0].score)[0] - before).abs().mean() > 1e-4


def test_the_priors_are_learned_from_both_encoders(learner, clips):
    priors = torch.cat([clip.truth.priors.float() for clip in clips])
    assert [half.var().item() for half in priors.chunk(2, dim=1)] == pytest.approx([1, 1], abs=0.3)
    assert learner.learn(False)[0]["priors"] < 0.3 * 0.7


def test_style_embeddings_do_not_collapse(voice, clips):
    mels = torch.stack([crop for clip in clips for crop in clip.truth.mel.split(150)[1:-1]])
    styles = voice.frozen.style(mels, everywhere(mels))
    assert torch.pdist(styles).mean() > 0.7
    assert torch.linalg.matrix_rank(styles, rtol=0.05) >= 5


def test_jdcnet_follows_a_voice_that_it_never_heard(voice, truth):
    sung = Sound(sing_segment(truth, HINDI, Singer(size=1.1, seed=5))[: 10 * 44_100])
    read = voice.frozen.jdcnet.read(sung.mel[None], everywhere(sung.mel[None]))[0].numpy()
    assert np.mean((np.abs(read - sung.pitch) <= 0.5)[~np.isnan(sung.pitch)]) >= 0.9


def test_ccc_agrees_with_the_posters_formula_and_survives_flat_and_empty_rows():
    x, y = np.random.default_rng(0).normal([[0], [0.4]], [[1], [2]], (2, 50))
    y += x
    rho = np.corrcoef(x[:30], y[:30])[0, 1]
    expected = (
        2 * rho * x[:30].std() * y[:30].std() / (x[:30].var() + y[:30].var() + (x[:30].mean() - y[:30].mean()) ** 2)
    )
    xs = torch.tensor(np.array([x, 0 * x, x]), requires_grad=True)
    found = concordance(xs, torch.tensor(np.array([y, 0 * y, y])), torch.arange(50) < torch.tensor([[30], [50], [0]]))
    found.sum().backward()
    assert found.tolist() == pytest.approx([expected, 0, 0], abs=1e-6)
    assert xs.grad.isfinite().all()


@pytest.mark.parametrize("sampler", ["ddim", "ddpm"])
def test_each_sampler_recovers_a_known_distribution(sampler):
    """With no correction, the built-in estimate is exact for a Gaussian of spread 0.3 around the auxiliary mel."""
    random, centre = torch.Generator().manual_seed(0), torch.full((1, 400, 100), 0.7)

    def noise():
        return torch.randn(centre.shape, generator=random)

    def network(noisy, _):
        return 0 * noisy

    if sampler == "ddim":
        drawn = diffusion.sample_ddim(network, centre, noise, 60)
    else:
        drawn = diffusion.sample_ddpm(diffusion.as_epsilon(network, centre), centre, noise)
    assert (drawn.mean().item(), drawn.std().item()) == pytest.approx((0.7, 0.3), abs=0.03)


@torch.no_grad()
def test_padding_and_batching_change_nothing(voice, clips):
    def outputs(batch):
        model, entries = voice.model, Entries(*stack(list(map(voice.frozen.entries, batch)), voice.device))
        frames = Frames(*stack(list(map(frames_of, batch)), voice.device))
        regulated = model.regulate(model.encode(entries), frames)
        pitch, _ = model.predict_pitch(regulated, frames)
        mel = model.generate(
            regulated, pitch, frames.present, lambda: torch.zeros(*pitch.shape, 100, device=voice.device)
        )
        return mel[0], voice.frozen.jdcnet(mel, frames.present)[1][0], voice.frozen.style(mel, frames.present)[0]

    short = replace(clips[0].score, entries=clips[0].score.entries[:12], words=clips[0].score.words[:12])
    for alone, together in zip(outputs([short]), outputs([short, clips[1].score]), strict=True):
        assert torch.allclose(together[: len(alone)], alone, atol=0.02)
