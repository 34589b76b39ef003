"""What the head listens to: two layers of Whisper's frozen encoder, a fine spectrum, and how the pitch moves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from annotations.errors import ModelError, cause_of
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, frame_levels, resample
from curation.sound.mel import mel_bank, stft
from curation.sound.models import best_device, model_folder
from curation.sound.pitch import bridged, pitch_at

FRAME = SAMPLE_RATE // 100
"""Samples in a frame of 10 ms."""

CONTEXT_WIDTH = 1024
SPECTRUM_BANDS = 64
SPECTRUM_WIDTH = SPECTRUM_BANDS + 4

_RATE, _HOP = 16_000, 160
_LAYERS = (3, 6)
# In frames. Whisper was trained on 30 s; the head is trained on these shorter windows, which cost a third less.
_WINDOW, _MARGIN = 1200, 60


@dataclass(frozen=True)
class Features:
    """Half floats: `spectrum` is (frames, 68), the last four from the pitch; `context` is (frames / 2, 1024)."""

    context: Tensor
    spectrum: Tensor

    def __len__(self) -> int:
        return len(self.spectrum)

    def crop(self, start: int, end: int) -> "Features":
        """`start` and `end` are even frames."""
        return Features(self.context[start // 2 : end // 2], self.spectrum[start:end])


class Encoder:
    """`source` is ``openai/whisper-base`` or a folder with that model. It is loaded when first needed."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _whisper(self) -> Any:
        from transformers.models.whisper.modeling_whisper import WhisperConfig, WhisperEncoder

        folder = model_folder(self.source, files=["config.json", "model.safetensors"], option="--whisper")
        prefix = "model.encoder."
        try:
            with torch.device("meta"):
                whisper = WhisperEncoder(WhisperConfig.from_pretrained(folder, attn_implementation="sdpa"))
            with safe_open(folder / "model.safetensors", "pt") as file:
                weights = {name: file.get_tensor(prefix + name).float() for name in whisper.state_dict()}
            whisper.load_state_dict(weights, assign=True)
        except (OSError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"{self.source} is not a Whisper model ({cause_of(error)})") from error
        if whisper.config.d_model * len(_LAYERS) != CONTEXT_WIDTH:
            raise ModelError(f"{self.source} is not openai/whisper-base, which the aligner was trained on")
        return whisper.to(best_device()).eval()

    @torch.no_grad()
    def __call__(self, samples: Floats, rate: int, pitch: Floats) -> Features:
        sound = resample(samples, rate, _RATE)
        sound = np.pad(sound, (0, -len(sound) % (2 * _HOP)))
        loud = float(np.percentile(frame_levels(sound, _HOP), 97))
        levelled = torch.from_numpy(sound) * 10 ** ((-18 - max(loud, -65)) / 20)
        frames = len(sound) // _HOP
        context = torch.empty(frames // 2, CONTEXT_WIDTH, dtype=torch.half)
        spectrum = torch.empty(frames, SPECTRUM_BANDS, dtype=torch.half)
        step = 2 * -(-frames // (2 * -(-frames // _WINDOW)))
        for start in range(0, frames, step):
            first, end = max(0, start - _MARGIN), min(frames, start + step)
            window = levelled[first * _HOP : (end + _MARGIN) * _HOP]
            kept = Features(self._listen(window), _log_power(window, 320, SPECTRUM_BANDS)).crop(
                start - first, end - first
            )
            context[start // 2 : end // 2], spectrum[start:end] = kept.context, kept.spectrum
        return Features(context, torch.cat([spectrum, _pitch_motion(pitch, frames)], dim=1))

    def _listen(self, window: Tensor) -> Tensor:
        """Whisper's own forward pass insists on 30 s, so its layers are called here."""
        whisper = self._whisper
        mel = _log_power(window, 400, 80).T[None].to(whisper.device)
        hidden = functional.gelu(whisper.conv2(functional.gelu(whisper.conv1(mel)))).transpose(1, 2)
        hidden = hidden + whisper.embed_positions.weight[: hidden.shape[1]]
        kept = []
        for number, layer in enumerate(whisper.layers[: max(_LAYERS)], start=1):
            hidden = layer(hidden, None)
            if number in _LAYERS:
                kept.append(functional.layer_norm(hidden[0], hidden.shape[2:]))
        return torch.cat(kept, dim=1).cpu()


def _pitch_motion(pitch: Floats, frames: int) -> Tensor:
    """Whether each frame is voiced, and how far the pitch moves across it at three scales."""
    curve = pitch_at(pitch, (np.arange(frames) + 0.5) * _HOP / _RATE)
    line = bridged(curve)
    padded = {lag: np.pad(line, lag, mode="edge") for lag in (1, 3, 8)}
    moves = [np.log1p(np.minimum(np.abs(p[2 * lag :] - p[: -2 * lag]), 5) * 3 / lag**0.5) for lag, p in padded.items()]
    return torch.from_numpy(np.stack([0.5 * ~np.isnan(curve), *moves], axis=1)).half()


def _log_power(sound: Tensor, window: int, bands: int) -> Tensor:
    """Whisper's scale, with a fixed floor in place of its floor below each clip's peak."""
    power = stft(sound, window, _HOP).abs() ** 2 @ mel_bank(_RATE, window, bands)
    return (power.clamp(min=1e-7).log10() + 4) / 4
