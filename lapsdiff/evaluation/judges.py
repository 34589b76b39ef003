"""The pretrained models that judge a sound: who seems to sing it, and Audiobox's ratings.

No voice is trained on them.
"""

import importlib.util
import json
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from annotations.errors import ModelError, cause_of
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, resample
from curation.sound.mel import mel_bank, stft
from curation.sound.models import best_device, model_folder
from lapsdiff.config import RESEMBLYZER
from lapsdiff.pretrained import loaded
from lapsdiff.weights import load_tensors

_RATE = 16_000
_RESEMBLYZER_ADVICE = "install its weights with “pip install --no-deps resemblyzer”"


def speaker_model(source: str) -> Callable[[Floats], Tensor]:
    """From 44.1 kHz sound to a vector of unit length.

    `source` is ``resemblyzer``, or an x-vector model's name or folder.
    """
    embed = _resemblyzer() if source == RESEMBLYZER else _x_vectors(source)
    return torch.no_grad()(lambda sound: functional.normalize(embed(_at_16k(sound).to(best_device())), dim=0).cpu())


def _x_vectors(source: str) -> Callable[[Tensor], Tensor]:
    from transformers import AutoFeatureExtractor, AutoModelForAudioXVector

    files = ["config.json", "preprocessor_config.json", "model.safetensors|pytorch_model.bin"]
    folder = model_folder(source, files=files, option="--speaker-model")
    try:
        model, prepare = loaded(AutoModelForAudioXVector, folder), AutoFeatureExtractor.from_pretrained(folder)
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(f"{source} is not a speaker model ({cause_of(error)})") from error

    def embed(sound: Tensor) -> Tensor:
        pieces = (
            functional.pad(sound, (0, max(0, _RATE - len(sound)))).cpu().tensor_split(1 + len(sound) // (20 * _RATE))
        )
        inputs = (prepare(piece.numpy(), sampling_rate=_RATE, return_tensors="pt").to(model.device) for piece in pieces)
        return torch.cat([model(**each).embeddings for each in inputs]).mean(dim=0)

    return embed


def _resemblyzer() -> Callable[[Tensor], Tensor]:
    """Its package no longer imports, so only its weights are read: a 3-layer LSTM over 1.6 s of a linear mel."""
    package = importlib.util.find_spec(RESEMBLYZER)
    if package is None or package.origin is None:
        raise ModelError(f"Resemblyzer is not installed; {_RESEMBLYZER_ADVICE}")
    net = nn.ModuleDict({"lstm": nn.LSTM(40, 256, 3, batch_first=True), "linear": nn.Linear(256, 256)})
    try:
        weights = torch.load(Path(package.origin).with_name("pretrained.pt"), "cpu", weights_only=True)["model_state"]
        net.load_state_dict({name: weights[name] for name in net.state_dict()})
    except (OSError, KeyError, RuntimeError, pickle.UnpicklingError) as error:
        raise ModelError(f"Resemblyzer's weights cannot be read ({cause_of(error)}); {_RESEMBLYZER_ADVICE}") from error
    net.to(best_device())

    def embed(sound: Tensor) -> Tensor:
        levelled = functional.pad(
            sound.cpu() * 10 ** (-30 / 20) / (sound.std().item() + 1e-6), (0, max(0, 25_600 - len(sound)))
        )
        mel = stft(levelled, 400, 160).abs() ** 2 @ mel_bank(_RATE, 400, 40)
        last = net["lstm"](mel.unfold(0, 160, 77).transpose(1, 2).to(best_device()))[1][0][-1]
        return functional.normalize(net["linear"](last).relu(), dim=1).mean(dim=0)

    return embed


class Audiobox:
    """Meta's Audiobox Aesthetics. Its package's own predictor needs torchaudio, so only its network is used."""

    def __init__(self, source: str) -> None:
        try:
            from audiobox_aesthetics.model.aes import AesMultiOutput
        except ImportError as error:
            raise ModelError("Audiobox is not installed; run “pip install --no-deps audiobox_aesthetics”") from error
        folder = model_folder(source, files=["config.json", "model.safetensors"], option="--audiobox")
        try:
            with warnings.catch_warnings(action="ignore"):
                self._model = (
                    AesMultiOutput(**json.loads((folder / "config.json").read_bytes())).to(best_device()).eval()
                )
            self._model.load_state_dict(load_tensors(folder / "model.safetensors"))
        except (RuntimeError, TypeError, ValueError) as error:
            raise ModelError(f"{source} is not Audiobox's model ({cause_of(error)})") from error

    @torch.no_grad()
    def __call__(self, sound: Floats) -> dict[str, float]:
        """Content enjoyment and production quality: the mean over windows of 10 s, each weighted by its length."""
        windows = [each for each in _at_16k(sound).split(10 * _RATE) if len(each) >= _RATE // 10]
        # The model normalises over the whole window, so a short one is padded just as its own predictor does.
        inputs = (
            (functional.pad(each, (0, 10 * _RATE - len(each))), torch.arange(10 * _RATE) < len(each))
            for each in windows
        )
        batches = (
            {"wav": wav[None, None].to(best_device()), "mask": mask[None, None].to(best_device())}
            for wav, mask in inputs
        )
        with warnings.catch_warnings(action="ignore"):  # Of how its own code calls torch.
            rated = list(map(self._model, batches))
        scales, weights = self._model.target_transform, [len(each) for each in windows]
        return {
            axis: float(np.average([each[axis].item() for each in rated], weights=weights)) * scales[axis]["std"]
            + scales[axis]["mean"]
            for axis in ("CE", "PQ")
        }


def _at_16k(sound: Floats) -> Tensor:
    return torch.from_numpy(resample(sound, SAMPLE_RATE, _RATE))
