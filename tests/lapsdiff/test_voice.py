import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from annotations.errors import InputError
from annotations.formats.opencpop import read_scores
from annotations.score import renamed
from benchmarks.voice import mel_errors, notes_in_tune
from curation.exchange.exporting import export
from curation.settings import Format
from curation.sound.audio import decode
from lapsdiff.evaluation.metrics import Sound, log_f0_rmse, voicing_accuracy
from lapsdiff.evaluation.systems import fitted
from lapsdiff.run import Run
from lapsdiff.singing import sing_file
from lapsdiff.training.trainer import Plan, train
from lapsdiff.voice import Manner, Voice


@pytest.fixture(scope="module")
def scores(corpus):
    return read_scores(corpus / "segments" / "train.txt")


@pytest.fixture(scope="module")
def voice(run):
    return Voice.load(run)


def test_it_sings_the_melody_with_no_recording(run, corpus, scores, tmp_path):
    shutil.copy(corpus / "segments" / "train.txt", tmp_path)
    sing_file(tmp_path / "train.txt", tmp_path / "sung", Voice.load(run), Manner())
    assert (
        np.mean([hit for score in scores for hit in notes_in_tune(score, tmp_path / "sung" / f"{score.id}.wav")]) > 0.9
    )
    sung, phone_means = mel_errors(corpus, scores, tmp_path / "sung")
    assert sung < phone_means


def test_the_pitch_comes_from_the_score(voice, scores):
    higher = replace(scores[0], entries=tuple(replace(e, midi=e.midi and e.midi + 3) for e in scores[0].entries))
    assert np.nanmedian(voice.mel_and_pitch(higher)[1] - voice.mel_and_pitch(scores[0])[1]) == pytest.approx(3, abs=0.2)


def test_a_seed_fixes_the_sound(voice, scores):
    assert np.array_equal(voice.sing(scores[0], Manner(seed=1)), voice.sing(scores[0], Manner(seed=1)))
    assert not np.array_equal(voice.sing(scores[0], Manner(seed=1)), voice.sing(scores[0], Manner(seed=2)))


def test_predicted_durations_keep_the_length_and_change_the_timing(voice, scores):
    given, predicted = (voice.sing(scores[0], Manner(predict_durations=choice)) for choice in (False, True))
    assert len(given) == len(predicted) == scores[0].length
    assert not np.allclose(given, predicted, atol=0.01)


def test_a_phone_never_heard_is_sung_as_its_nearest(voice, scores):
    assert voice.notices([renamed(scores[0], {"b": "bh"})]) == ["the voice never heard “bh”, so it sings “b”"]
    with pytest.raises(InputError, match="never heard “QQ”"):
        voice.sing(renamed(scores[0], {"b": "QQ"}))


def test_transposing_moves_the_pitch(voice, scores):
    plain, higher = (Sound(voice.sing(scores[0], Manner(transpose=by))).pitch for by in (0, 4))
    assert np.nanmedian(higher - plain) == pytest.approx(4, abs=0.2)


def test_the_run_folder_is_all_that_it_needs(run, corpus, voice, scores, tmp_path, monkeypatch):
    for name in ("config.json", "voice.safetensors", "frozen.safetensors"):
        shutil.copy(run.path / name, tmp_path)
    monkeypatch.setattr("lapsdiff.pretrained.model_folder", None)
    monkeypatch.setattr("av.open", None)
    assert np.array_equal(Voice.load(Run(tmp_path)).sing(scores[0]), voice.sing(scores[0]))


@pytest.mark.parametrize("name", ["textgrids/0001.TextGrid", "segments/train.txt", "ds/0001.ds"])
def test_a_whole_song_is_sung_in_time(annotated, voice, corpus, demo_sound, tmp_path, name):
    if name.endswith(".ds"):
        export(annotated, corpus := tmp_path / "openvpi", form=Format.OPENVPI, drafts=True)
    assert sing_file(corpus / name, tmp_path, voice, Manner(), whole_songs=True)[0] == ["0001"]
    sung = Sound(fitted(decode(tmp_path / "0001.wav"), len(demo_sound)))
    assert log_f0_rmse(Sound(demo_sound), sung) < 0.04
    assert voicing_accuracy(Sound(demo_sound), sung) > 0.9


def test_a_stored_run_of_format_1_sings_and_goes_on_training(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "run-1.zip") as archive:
        archive.extractall(tmp_path)
    (score,) = read_scores(tmp_path / "corpus" / "segments" / "train.txt")
    mel, _ = Voice.load(Run(tmp_path / "run")).mel_and_pitch(score)
    assert np.allclose(mel, np.load(tmp_path / "mel.npy"), atol=0.02)
    assert train(tmp_path / "corpus", Run(tmp_path / "run"), Plan({}, steps=21)).step == 21
