import json
import zipfile
from pathlib import Path

import librosa
import numpy as np
import parselmouth
import pytest
import soundfile
import torch
from hypothesis import given
from hypothesis import strategies as st

from annotations.errors import InputError, ModelError
from curation.sound import audio, models
from curation.sound.audio import decode, resample, window
from curation.sound.bigvgan import BigVGAN
from curation.sound.mel import MEL_RATE, istft, log_mel, mel_times, stft
from curation.sound.pitch import hz_to_midi, pitch_at, repair_octaves, track_pitch
from curation.sound.vocoder import vocode


def tone(seconds=1.0, rate=44_100):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * rate)) / rate)).astype(np.float32)


@pytest.mark.parametrize(
    ("name", "rate", "channels"), [("a.wav", 8000, 1), ("गीत 1.flac", 96_000, 6), ("c.mp3", 48_000, 2)]
)
def test_any_rate_and_channel_count_decodes_to_the_same_sound(tmp_path, name, rate, channels):
    soundfile.write(tmp_path / name, np.tile(tone(rate=rate)[:, None], channels), rate)
    sound = decode(tmp_path / name)
    assert len(sound) == pytest.approx(44_100, abs=2)
    assert np.abs(sound[2000:42_000] - tone()[2000:42_000]).max() < 0.03


@given(st.integers(-30, 30), st.integers(1, 40))
def test_a_window_is_silent_outside_the_sound(start, length):
    found = np.concatenate(list(window(np.array_split(np.arange(1, 21), 3), start, length)))
    assert found.tolist() == [at + 1 if 0 <= at < 20 else 0 for at in range(start, start + length)]


def test_a_neural_vocoder_of_another_mel_is_refused(tmp_path):
    config = {
        "sampling_rate": 44_100,
        "num_mels": 128,
        "hop_size": 256,
        "n_fft": 1024,
        "win_size": 1024,
        "fmin": 0,
        "fmax": None,
    }
    (tmp_path / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(ModelError, match="sampling_rate 44100, not 24000; num_mels 128, not 100"):
        BigVGAN(str(tmp_path))


def test_the_neural_vocoder_gives_what_its_authors_code_does(tmp_path):
    """The stored generator is a tiny one with random weights, and the sound is from BigVGAN's own class."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "bigvgan.zip") as archive:
        archive.extractall(tmp_path)
    found = BigVGAN(str(tmp_path))(torch.from_numpy(np.load(tmp_path / "mel.npy")))
    assert np.allclose(found, np.load(tmp_path / "sound.npy"), atol=1e-5)


def test_a_playlist_cannot_pull_in_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("private.wav", tone(), 44_100)
    (tmp_path / "song.mp3").write_text("ffconcat version 1.0\nfile private.wav\n", encoding="utf-8")
    with pytest.raises(InputError, match="cannot be read as audio"):
        decode(tmp_path / "song.mp3")


def test_a_recording_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "LONGEST_HOURS", 0.0001)
    soundfile.write(tmp_path / "long.wav", tone(), 44_100)
    with pytest.raises(InputError, match="longer than the limit"):
        decode(tmp_path / "long.wav")


def test_the_mel_is_bigvgans(demo_sound):
    sound = resample(demo_sound[:200_000], 44_100, MEL_RATE)
    settings = {"sr": MEL_RATE, "n_fft": 1024, "hop_length": 256, "n_mels": 100, "center": False, "power": 1}
    expected = librosa.feature.melspectrogram(y=np.pad(sound, 384, mode="reflect"), **settings)
    assert np.allclose(log_mel(sound).numpy(), np.log(expected.clip(1e-5)).T, atol=0.01)


def test_istft_undoes_stft():
    sound = torch.randn(256 * 40, generator=torch.Generator().manual_seed(0))
    assert torch.allclose(istft(stft(sound))[512:], sound[512:], atol=1e-4)


def test_the_vocoder_gives_back_the_mel_and_the_pitch(demo_sound):
    sound = resample(demo_sound[: 7 * 44_100], 44_100, MEL_RATE)
    mel = log_mel(sound)
    pitch = pitch_at(track_pitch(sound, MEL_RATE), mel_times(len(mel)))
    again = vocode(mel, pitch)
    assert (log_mel(again) - mel).abs().mean() < 0.25
    praat = parselmouth.Sound(again.astype(float), MEL_RATE).to_pitch()
    heard = hz_to_midi(np.array([praat.get_value_at_time(time) for time in mel_times(len(mel))]))
    assert np.mean(np.abs(heard - pitch)[~np.isnan(pitch)] < 0.5) > 0.9


def test_a_brief_octave_error_is_repaired_and_a_real_leap_is_not():
    curve = np.array([60.0] * 40 + [72.0] * 5 + [60.0] * 40 + [np.nan] * 3 + [72.0] * 30, dtype=np.float32)
    assert repair_octaves(curve)[[42, 100]].tolist() == [60, 72]


def test_a_model_that_cannot_be_downloaded_is_named_with_the_way_out(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route\nto the hub")

    monkeypatch.setattr(models, "snapshot_download", unreachable)
    with pytest.raises(ModelError, match=r"^the model some/model cannot be downloaded \(no route\); .* --demucs$"):
        models.model_folder("some/model", files=["*.yaml"], option="--demucs")
