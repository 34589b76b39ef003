import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from annotations.errors import InputError, ModelError
from annotations.formats.opencpop import read_scores
from lapsdiff.config import read_choices
from lapsdiff.model.laps import LapsDiff
from lapsdiff.run import Run
from lapsdiff.training.trainer import Plan, train
from lapsdiff.voice import Voice
from lapsdiff.weights import load_tensors

BASE = {"preset": "diffsinger", "check_steps": 4, "batch": 4}
TRAIN = Path(sys.executable).with_name("lapsdiff-train")


@pytest.fixture(scope="module")
def validated(corpus, tmp_path_factory):
    """The demo with its last line as the validation split."""
    folder = shutil.copytree(corpus, tmp_path_factory.mktemp("corpora") / "validated") / "segments"
    *rest, last = (folder / "train.txt").read_text(encoding="utf-8").splitlines()
    (folder / "train.txt").write_text("\n".join(rest), encoding="utf-8")
    (folder / "valid.txt").write_text(last, encoding="utf-8")
    return folder.parent


def same(first, second):
    return all(
        torch.allclose(a, b, atol=1e-4)
        for a, b in zip(*(load_tensors(p).values() for p in (first, second)), strict=True)
    )


def test_stopped_or_killed_it_resumes_to_the_same_voice(validated, tmp_path):
    unbroken, resumed = Run(tmp_path / "a"), Run(tmp_path / "b")
    train(validated, unbroken, Plan(BASE, steps=16))

    def interrupt(_, doing):
        if doing.startswith("step 3,"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(validated, resumed, Plan(BASE, steps=16), interrupt)
    assert resumed.read_checks()[-1].step == 3
    with subprocess.Popen([TRAIN, validated, "--out", resumed.path, "--steps", "16"]) as process:
        while process.poll() is None and resumed.read_checks()[-1].step < 8:
            time.sleep(0.01)
        process.kill()
    train(validated, resumed, Plan({}, steps=16))
    assert same(unbroken.voice, resumed.voice)
    board = EventAccumulator(str(unbroken.board)).Reload().Tags()
    assert (board["audio"], board["images"]) == (["validation/voice"], ["validation/mel"])


def test_the_best_voice_is_kept(validated, tmp_path, monkeypatch):
    errors = iter([0.9, 0.5, 0.7])
    monkeypatch.setattr("lapsdiff.training.checks.Checker._error", lambda _: next(errors))
    train(validated, run := Run(tmp_path), Plan(BASE, steps=8))
    best = shutil.copy(run.voice, tmp_path / "best")
    train(validated, run, Plan({}, steps=12))
    assert same(run.voice, best)


def test_a_file_and_overrides_make_the_saved_settings(corpus, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'preset = "diffsinger"\nbatch = 2\n[shape]\ndecoder_layers = 2', encoding="utf-16"
    )
    train(
        corpus, run := Run(tmp_path / "run"), Plan(read_choices(tmp_path / "mine.toml", ["batch=3", "f0=mel"]), steps=1)
    )
    settings = run.read_config().settings
    assert (settings.batch, settings.shape.decoder_layers, settings.shape.encoder_layers) == (3, 2, 2)
    (score, *_) = read_scores(corpus / "segments" / "train.txt")
    assert len(Voice.load(run).sing(score)) == score.length


@pytest.mark.parametrize(
    ("choice", "cause"), [("bach=3", "bach"), ("batch=0", ">= 1"), ("size.x=1", "no setting"), ("x", "not a setting")]
)
def test_a_wrong_setting_is_named(corpus, tmp_path, choice, cause):
    with pytest.raises(InputError, match=cause):
        train(corpus, Run(tmp_path / "run"), Plan(read_choices(None, [choice])))
    assert not (tmp_path / "run").exists()


def test_a_run_is_not_resumed_with_other_settings_or_another_corpus(run, corpus, validated):
    with pytest.raises(InputError, match="has seed = 0; keep that"):
        train(corpus, run, Plan({"seed": 4}))
    with pytest.raises(InputError, match=r"this one has changed.*--from"):
        train(validated, run, Plan({}))


def test_a_loss_that_is_not_finite_leaves_the_last_voice(run, corpus, tmp_path, monkeypatch):
    copy = Run(shutil.copytree(run.path, tmp_path / "run"))
    monkeypatch.setattr(LapsDiff, "predict_durations", lambda _, e_c, __: e_c[..., 0] * torch.nan)
    with pytest.raises(ModelError, match="not finite"):
        train(corpus, copy, Plan({}, steps=1000))
    assert copy.voice.read_bytes() == run.voice.read_bytes()


def test_fine_tuning_keeps_what_was_learned_and_takes_new_phones(corpus, tmp_path):
    first = train(corpus, parent := Run(tmp_path / "parent"), Plan(BASE | {"check_steps": 20}, steps=40))
    lines = shutil.copytree(corpus, tmp_path / "other") / "segments" / "train.txt"
    lines.write_text(lines.read_text(encoding="utf-8").replace(" b ", " bh "), encoding="utf-8")
    tuned = train(tmp_path / "other", child := Run(tmp_path / "child"), Plan({}, steps=4, parent=parent))
    assert child.read_config().phones == [*parent.read_config().phones, "bh"]
    assert tuned.training < first.training < parent.read_checks()[0].training


def test_a_plain_opencpop_folder_trains(corpus, tmp_path):
    plain = shutil.copytree(corpus / "segments", tmp_path / "plain")
    for name in ("segments.json", "train.txt", "valid.txt", "test.txt"):
        (plain / name).unlink()
    assert train(plain, Run(tmp_path / "run"), Plan(BASE, steps=1)).step == 1


def test_two_processes_train_one_voice(corpus, tmp_path):
    options = [
        "--out",
        tmp_path / "two",
        "--steps",
        "4",
        "--json",
        *(f"--set={name}={value}" for name, value in BASE.items()),
    ]
    torchrun = [
        TRAIN.with_name("torchrun"),
        "--nproc-per-node",
        "2",
        "--master-addr",
        "127.0.0.1",
        "--no-python",
        TRAIN,
    ]
    assert json.loads(subprocess.check_output([*torchrun, corpus, *options]))["step"] == 4
    train(corpus, Run(tmp_path / "one"), Plan(BASE, steps=4))
    assert not same(Run(tmp_path / "one").voice, Run(tmp_path / "two").voice)
