"""The frozen encoder of Whisper, on sound of any length up to 30 s."""

from collections.abc import Sequence

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from annotations.errors import ModelError, cause_of
from curation.sound.mel import mel_bank, stft
from curation.sound.models import best_device, model_folder

WHISPER_RATE, WHISPER_HOP = 16_000, 160


class Whisper:
    """`source` is a name on Hugging Face or a folder. `option` is how the user would name another."""

    def __init__(self, source: str, option: str) -> None:
        from transformers.models.whisper.modeling_whisper import WhisperConfig, WhisperEncoder

        folder = model_folder(source, files=["config.json", "model.safetensors"], option=option)
        try:
            with torch.device("meta"):
                model = WhisperEncoder(WhisperConfig.from_pretrained(folder, attn_implementation="sdpa"))
            with safe_open(folder / "model.safetensors", "pt") as file:
                weights = {name: file.get_tensor(f"model.encoder.{name}").float() for name in model.state_dict()}
            model.load_state_dict(weights, assign=True)
        except (OSError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"{source} is not a Whisper model ({cause_of(error)})") from error
        self._model = model.to(best_device()).eval()
        self.width: int = model.config.d_model
        self.depth = len(model.layers)

    def __call__(self, sound: Tensor, layers: Sequence[int]) -> Tensor:
        """The normed outputs of these layers side by side, every 20 ms.

        Whisper's own forward pass insists on 30 s, so its layers are called here.
        """
        model = self._model
        mel = log_power(sound, 400, model.config.num_mel_bins).T[None].to(model.device)
        hidden = functional.gelu(model.conv2(functional.gelu(model.conv1(mel)))).transpose(1, 2)
        hidden = hidden + model.embed_positions.weight[: hidden.shape[1]]
        kept = []
        for number, layer in enumerate(model.layers[: max(layers)], start=1):
            hidden = layer(hidden, None)
            if number in layers:
                kept.append(functional.layer_norm(hidden[0], hidden.shape[2:]))
        return torch.cat(kept, dim=1).cpu()


def log_power(sound: Tensor, window: int, bands: int) -> Tensor:
    """Whisper's scale, with a fixed floor in place of its floor below each clip's peak."""
    power = stft(sound, window, WHISPER_HOP).abs() ** 2 @ mel_bank(WHISPER_RATE, window, bands)
    return (power.float().clamp(min=1e-7).log10() + 4) / 4
