"""Separating the vocal from a mix, with Demucs."""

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
from curation.sound.progress import Progress, silent

_OVERLAP = 0.25
_LONGEST_WINDOW_SECONDS = 10.0
_SILENT = 1e-4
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
        model = BagOfModels(models, bag.get("weights"), bag.get("segment"))
        if "vocals" not in model.sources or model.samplerate != SAMPLE_RATE:
            raise ModelError(f"{self.source} does not separate vocals at 44.1 kHz")
        return model.to(best_device()).eval()

    def __call__(self, mix: Floats, progress: Progress = silent) -> Floats:
        """The mono vocal of a (samples, 2) mix. There is no random shift, so every run gives the same sound."""
        model = self._model
        window = int(min(model.max_allowed_segment, _LONGEST_WINDOW_SECONDS) * SAMPLE_RATE)
        overlap = int(_OVERLAP * window)
        fade = np.linspace(0, 1, overlap, dtype=np.float32)
        mean, spread = float(mix.mean()), max(float(mix.mean(axis=1).std()), _SILENT)
        vocal = np.zeros(len(mix), dtype=np.float32)
        for start in range(0, max(1, len(mix) - overlap), window - overlap):
            progress(start / len(mix), "separating the vocal")
            piece = mix[start : start + window]
            found = np.zeros(len(piece), dtype=np.float32)
            # Demucs divides by the loudness of what it is given.
            if piece.std() > _SILENT:
                sources = apply_model(
                    model,
                    torch.from_numpy((piece.T - mean) / spread)[None],
                    shifts=0,
                    split=False,
                    device=best_device(),
                )
                found = sources[0, model.sources.index("vocals")].mean(dim=0).cpu().numpy() * spread + mean
            if start:
                found[:overlap] = found[:overlap] * fade + vocal[start : start + overlap] * (1 - fade)
            vocal[start : start + window] = found
        return vocal


def _load(path: Path) -> Model:
    with safe_open(path, "pt") as file:
        architecture = (file.metadata() or {}).get("klass")
    if architecture not in _ARCHITECTURES:
        raise ValueError(f"{path.name} names the class {architecture}")
    return load_safetensors_model(path)
