import csv
import json
import math
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from scipy import stats

from annotations.errors import ModelError
from curation.sound.audio import decode, resample, write_audio
from lapsdiff.evaluation import metrics
from lapsdiff.evaluation.estimates import estimate, opinion_scores
from lapsdiff.evaluation.judges import speaker_model
from lapsdiff.evaluation.metrics import Sound

MEASURES = metrics.mel_mae, metrics.voicing_accuracy, metrics.log_f0_rmse, metrics.mel_cepstral_distortion


def tone(hz):
    phases = 2 * np.pi * hz * np.arange(88_200) / 44_100
    hiss = np.random.default_rng(0).normal(0, 0.003, len(phases))
    return (0.1 * sum(np.sin(n * phases) / n for n in range(1, 20)) + hiss).astype(np.float32)


@pytest.fixture(scope="module")
def tested(corpus, tmp_path_factory):
    """The demo with its last two lines as the test split."""
    folder = shutil.copytree(corpus, tmp_path_factory.mktemp("corpora") / "tested") / "segments"
    lines = (folder / "train.txt").read_text(encoding="utf-8").splitlines()
    (folder / "train.txt").write_text("\n".join(lines[:2]), encoding="utf-8")
    (folder / "test.txt").write_text("\n".join(lines[2:]), encoding="utf-8")
    return folder.parent


@pytest.fixture(scope="module")
def x_vectors(tmp_path_factory):
    folder, sizes = (
        tmp_path_factory.mktemp("speaker"),
        {"hidden_size": 16, "intermediate_size": 16, "tdnn_dim": [8] * 5},
    )
    config = transformers.WavLMConfig(num_hidden_layers=1, num_attention_heads=2, conv_dim=[8] * 7, **sizes)
    transformers.WavLMForXVector(config).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


@pytest.fixture
def no_audiobox(monkeypatch):
    monkeypatch.setitem(sys.modules, "audiobox_aesthetics.model.aes", None)


def test_identical_sound_is_perfect():
    assert [measure(Sound(tone(220)), Sound(tone(220))) for measure in MEASURES] == [0, 1, 0, 0]


def test_a_semitone_up_is_a_twelfth_of_log_two():
    assert metrics.log_f0_rmse(Sound(tone(220)), Sound(tone(220 * 2 ** (1 / 12)))) == pytest.approx(
        math.log(2) / 12, abs=0.004
    )


def test_a_gain_changes_only_the_mel_error():
    found = [measure(Sound(tone(220)), Sound(tone(220) / 2)) for measure in MEASURES]
    assert found == pytest.approx([math.log(2), 1, 0, 0], abs=1e-3)


def test_silence_is_all_wrong_and_has_no_pitch_error():
    mae, voicing, pitch, distortion = (measure(Sound(tone(220)), Sound(0 * tone(220))) for measure in MEASURES)
    assert (mae > 4, voicing < 0.03, math.isnan(pitch), 5 < distortion < 50) == (True,) * 4


def test_mel_cepstra_agree_with_oppenheims_recursion(demo_sound):
    """The way that SPTK works them out: the plain cepstrum through a chain of all-pass filters."""
    power, warp = Sound(demo_sound[44_100:66_150]).power[10:20], metrics.WARP
    cepstra = np.fft.irfft(np.log(np.maximum(power, 1e-9 * power.max())))[:, :513] * np.r_[0.5, np.ones(511), 0.5]
    warped = np.zeros((25, len(power)))
    for coefficient in cepstra.T[::-1]:
        before = warped.copy()
        warped[0], warped[1] = coefficient + warp * before[0], (1 - warp**2) * before[0] + warp * before[1]
        for order in range(2, 25):
            warped[order] = before[order - 1] + warp * (before[order] - warped[order - 1])
    assert np.allclose(metrics.mel_cepstra(power), warped.T, atol=1e-6)


def test_intervals_are_students_and_a_listener_counts_once():
    values = [1.0, 2.5, 2.0, 4.0]
    mean, margin, size = estimate([*values, math.nan])
    assert (mean - margin, mean + margin, size) == pytest.approx(
        (*stats.ttest_1samp(values, 0).confidence_interval(), 4)
    )
    ratings = [("a", "1", "keen", 5), ("a", "2", "keen", 5), ("a", "3", "keen", 5), ("a", "1", "brief", 1)]
    assert opinion_scores(ratings)["a"][::2] == (3, 2)


def test_a_run_and_a_folder_are_compared_in_every_form(lapsdiff, tested, run, x_vectors, no_audiobox, tmp_path):
    other = tmp_path / "=copy <b>_&"
    for wav in (tested / "segments" / "wavs").iterdir():
        write_audio(other / wav.name, resample(decode(wav), 44_100, 48_000)[:-2000], rate=48_000)
    code, out, _ = lapsdiff(
        "evaluate", tested, run.path, other, "--out", tmp_path / "out", "--json", "--speaker-model", x_vectors
    )
    found = json.loads(out)
    assert (code, list(found)) == (0, ["recording", "vocoder", "voice", other.name])
    assert found[other.name]["mcd"] < found["vocoder"]["mcd"] < found["voice"]["mcd"]
    assert (found["voice"]["notes"] > 0.9, found["recording"]["cosine"], found["voice"]["audiobox_ce"]) == (
        True,
        pytest.approx(1),
        None,
    )
    texts = {
        path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir() if path.suffix != ".png"
    }
    assert "not installed" in texts["results.md"]
    assert r"=copy $<$b$>$\_\&" in texts["results.tex"]
    assert ("<b>" in texts["report.html"], texts["report.html"].count('src="data:audio')) == (False, 8)
    assert list(csv.reader(texts["results.csv"].splitlines()))[-1][0] == f"'{other.name}"


def test_a_missing_file_is_an_error(lapsdiff, tested, tmp_path):
    shutil.copy(tested / "segments" / "wavs" / "0001000003.wav", tmp_path)
    assert lapsdiff("evaluate", tested, tmp_path) == (1, "", [f"error: {tmp_path}: has no 0001000004.wav"])


def test_a_speaker_model_that_was_asked_for_must_load(tmp_path):
    with pytest.raises(ModelError, match="--speaker-model"):
        speaker_model(str(tmp_path))


def test_resemblyzer_hears_one_singer_as_nearer_than_another(data):
    try:
        embed = speaker_model("resemblyzer")
    except ModelError as error:
        pytest.skip(str(error))
    paths = [*sorted((data / "pjs" / "corpus").glob("*.flac"))[:2], min((data / "makam" / "corpus").glob("*.flac"))]
    first, again, other = (embed(decode(path)) for path in paths)
    assert first @ again > first @ other + 0.1


def test_audiobox_prefers_singing_to_the_same_in_noise(lapsdiff, demo_sound, x_vectors, tmp_path):
    pytest.importorskip("audiobox_aesthetics")
    write_audio(tmp_path / "clean" / "a.wav", sound := demo_sound[44_100:200_000])
    write_audio(tmp_path / "noisy" / "a.wav", sound + 0.1 * torch.randn(len(sound)).numpy())
    found = json.loads(
        lapsdiff("evaluate", tmp_path / "clean", tmp_path / "noisy", "--json", "--speaker-model", x_vectors)[1]
    )
    assert found["noisy"]["audiobox_pq"] < found["recording"]["audiobox_pq"] - 0.5


def test_the_ablation_trains_every_preset_alike_and_resumes(lapsdiff, tested, x_vectors, no_audiobox, tmp_path):
    options = (
        "--out",
        tmp_path,
        "--steps",
        2,
        "--set",
        "pretraining_steps=2",
        "--set",
        "batch=2",
        "--speaker-model",
        x_vectors,
        "--json",
    )
    first = json.loads(lapsdiff("ablate", tested, *options)[1])
    assert len(first) == 2 + 7
    assert len({first[name]["mae"] for name in first}) == 9
    written = (tmp_path / "laps" / "voice.safetensors").stat().st_mtime_ns
    shutil.rmtree(tmp_path / "ablation-pitch")
    again = json.loads(lapsdiff("ablate", tested, *options)[1])
    assert again["ablation-pitch"]["mae"] == pytest.approx(first["ablation-pitch"]["mae"], abs=1e-3)
    assert (tmp_path / "laps" / "voice.safetensors").stat().st_mtime_ns == written
