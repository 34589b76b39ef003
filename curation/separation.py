"""Separating the vocal from a mix, with Demucs."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
import yaml
from demucs.apply import BagOfModels, Model, apply_model
from demucs.hf import load_safetensors_model
from safetensors import SafetensorError, safe_open

from annotations.errors import ModelError, cause_of
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats
from curation.sound.models import best_device, model_folder

_OVERLAP = 0.1
_LONGEST_WINDOW_SECONDS = 10.0
_SILENT = 3e-4
# Demucs imports and calls whichever name a file's metadata gives.
_ARCHITECTURES = ("demucs.htdemucs.HTDemucs", "demucs.hdemucs.HDemucs", "demucs.demucs.Demucs")


class Separator:
    """`source` is a Demucs repository on Hugging Face or a folder like it. It is loaded when first needed."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _model(self) -> BagOfModels:
        folder = model_folder(self.source, files=["*.yaml", "*.safetensors"], option="--demucs")
        try:
            bag = yaml.safe_load(min(folder.glob("*.yaml")).read_bytes())
            models = [_load(folder / f"{signature}.safetensors") for signature in bag["models"]]
        except (OSError, KeyError, TypeError, ValueError, RuntimeError, SafetensorError, yaml.YAMLError) as error:
            raise ModelError(f"{self.source} is not a Demucs model ({cause_of(error)})") from error
        whole = BagOfModels(models, bag.get("weights"), bag.get("segment"))
        if "vocals" not in whole.sources or whole.samplerate != SAMPLE_RATE:
            raise ModelError(f"{self.source} does not separate vocals at 44.1 kHz")
        # htdemucs_ft has a model for each source, and three of its four say nothing about the vocal.
        shares = [weights[whole.sources.index("vocals")] for weights in whole.weights]
        used = [(model, [share] * len(whole.sources)) for model, share in zip(models, shares, strict=True) if share]
        return BagOfModels([model for model, _ in used], [weights for _, weights in used]).to(best_device()).eval()

    def __call__(self, mix: Iterable[Floats]) -> Iterator[Floats]:
        """The mono vocal of (samples, 2) blocks, a window at a time. With no random shift, every run gives the same."""
        size = int(min(self._model.max_allowed_segment, _LONGEST_WINDOW_SECONDS) * SAMPLE_RATE)
        overlap = int(_OVERLAP * size)
        fade, tail = np.linspace(0, 1, overlap, dtype=np.float32), np.zeros(0, dtype=np.float32)
        for piece in _windows(mix, size, overlap):
            found = self._vocal(piece)
            if len(tail):
                found[:overlap] = found[:overlap] * fade + tail * (1 - fade)
            yield found[: size - overlap]
            tail = found[size - overlap :]
        yield tail

    def _vocal(self, piece: Floats) -> Floats:
        mean, spread = float(piece.mean()), float(piece.std())
        # Demucs divides by the loudness of what it is given.
        if spread < _SILENT:
            return np.zeros(len(piece), dtype=np.float32)
        scaled = torch.from_numpy((piece.T - mean) / spread)[None]
        sources = apply_model(self._model, scaled, shifts=0, split=False, device=best_device())
        return sources[0, self._model.sources.index("vocals")].mean(dim=0).cpu().numpy() * spread + mean


def _windows(blocks: Iterable[Floats], size: int, overlap: int) -> Iterator[Floats]:
    """Only the last may be shorter than `size`."""
    waiting = np.zeros((0, 2), dtype=np.float32)
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        while len(waiting) > size:
            yield waiting[:size]
            waiting = waiting[size - overlap :]
    yield waiting


def _load(path: Path) -> Model:
    with safe_open(path, "pt") as file:
        architecture = (file.metadata() or {}).get("klass")
    if architecture not in _ARCHITECTURES:
        raise ValueError(f"{path.name} names the class {architecture}")
    return load_safetensors_model(path)
