"""The frozen pretrained encoders of text and of sound. Each is loaded as its own card says."""

import json
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from annotations.errors import ModelError, cause_of
from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_RATE, mel_times
from curation.sound.models import best_device, half_precision, model_folder
from curation.sound.whisper import WHISPER_HOP, WHISPER_RATE, Whisper

_FILES = ["config.json", "model.safetensors|pytorch_model.bin"]
_ALSO = [
    "tokenizer*.json",
    "*.model",
    "vocab.*",
    "*.codes",
    "merges.txt",
    "special_tokens_map.json",
    "preprocessor_config.json",
]
_WINDOW_SECONDS, _MOST_TOKENS = 16, 200
_UNLOADABLE = (OSError, ValueError, RuntimeError, KeyError, TypeError, ImportError)


class TextEncoder:
    """`slot` is ``words`` or ``phones``."""

    def __init__(self, source: str, slot: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        folder = _folder(source, slot)
        try:
            # IndicBERT's tokenizer would otherwise delete the vowel signs.
            accents = {"keep_accents": True} if _kind(folder) == "albert" else {}
            self.tokenizer = AutoTokenizer.from_pretrained(folder, **accents)
            self._model = loaded(AutoModel, folder, add_pooling_layer=False)
        except _UNLOADABLE as error:
            raise ModelError(f"{source} is not an encoder of {slot} ({cause_of(error)})") from error

    def alone(self, words: Sequence[str]) -> Tensor:
        """A vector for each word, out of any sentence."""
        return torch.cat([self._vectors([[word] for word in words[at : at + 64]]) for at in range(0, len(words), 64)])

    def in_sequence(self, items: Sequence[str]) -> Tensor:
        """A vector for each item among its neighbours."""
        step = _MOST_TOKENS // 2
        return torch.cat([self._vectors([items[at : at + step]]) for at in range(0, len(items), step)])

    @torch.no_grad()
    def _vectors(self, rows: Sequence[Sequence[str]]) -> Tensor:
        """For each item of each row, the mean over its tokens."""
        tokenizer, device = self.tokenizer, best_device()
        tokens = [
            [
                tokenizer.encode(item, add_special_tokens=False)[: _MOST_TOKENS // len(row)] or [tokenizer.unk_token_id]
                for item in row
            ]
            for row in rows
        ]
        ids = [
            [tokenizer.cls_token_id, *(each for item in row for each in item), tokenizer.sep_token_id] for row in tokens
        ]
        hidden = self._model(**tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(device)).last_hidden_state
        return torch.stack([
            piece.mean(dim=0)
            for row, own in zip(tokens, hidden.float().cpu(), strict=True)
            for piece in own[1 : 1 + sum(map(len, row))].split([len(item) for item in row])
        ])  # fmt: skip


class SoundEncoder:
    """`slot` is ``music`` or ``speech``. Music is taken a quarter of the way up the model, and speech half way."""

    def __init__(self, source: str, slot: str) -> None:
        folder, share = _folder(source, slot), 4 if slot == "music" else 2
        if _kind(folder) == "whisper":
            whisper = Whisper(str(folder), _option(slot))
            self._rate, self._hop = WHISPER_RATE, 2 * WHISPER_HOP
            self._encode = lambda sound: whisper(0.06 * sound, [max(1, whisper.depth // share)])
            return
        from transformers import HubertModel, Wav2Vec2Model

        try:
            # MERT's own class, which would run code from the hub, is HuBERT with options that its 95M model leaves off.
            kind = Wav2Vec2Model if _kind(folder) == "wav2vec2" else HubertModel
            model = loaded(kind, folder)
            self._rate = json.loads((folder / "preprocessor_config.json").read_bytes())["sampling_rate"]
        except _UNLOADABLE as error:
            raise ModelError(f"{source} is not an encoder of {slot} ({cause_of(error)})") from error
        del model.encoder.layers[max(1, len(model.encoder.layers) // share) :]
        self._hop = prod(model.config.conv_stride)
        self._encode = lambda sound: model(sound[None].to(model.device)).last_hidden_state[0].cpu()

    @torch.no_grad()
    def __call__(self, sound: Floats, frames: int) -> Tensor:
        """A vector for each mel frame of 24 kHz sound. Every one of these models takes its sound at unit variance."""
        samples = torch.from_numpy(resample(sound, MEL_RATE, self._rate))
        samples, window = (samples - samples.mean()) / (samples.std() + 1e-5), _WINDOW_SECONDS * self._rate
        samples = torch.nn.functional.pad(samples, (0, 4 * self._hop))
        with half_precision(best_device()):
            starts = range(0, len(samples) - 4 * self._hop, window)
            pieces = [self._encode(samples[at : at + window + 4 * self._hop])[: window // self._hop] for at in starts]
        vectors = torch.cat(pieces).float()
        return vectors[np.minimum((mel_times(frames) * self._rate / self._hop).astype(int), len(vectors) - 1)]


def _option(slot: str) -> str:
    return f"--set encoders.{slot}=FOLDER"


def _folder(source: str, slot: str) -> Path:
    return model_folder(source, files=_FILES, also=_ALSO, option=_option(slot))


def _kind(folder: Path) -> str:
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    except (ValueError, KeyError) as error:
        raise ModelError(f"{folder / 'config.json'}: names no model_type") from error


def loaded(kind: Any, folder: Path, **options: object) -> Any:
    """transformers would fill in missing weights at random."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model, report = kind.from_pretrained(folder, output_loading_info=True, **options)
    if missing := sorted(name for name in report["missing_keys"] if name != "masked_spec_embed"):
        raise ValueError(f"it has no weights for {missing[0]}")
    return model.to(best_device()).eval()
