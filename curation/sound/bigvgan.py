"""The neural vocoder: a BigVGAN generator (Lee et al., 2023), run straight from its published weights."""

import json
import pickle
from collections.abc import Mapping

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from annotations.errors import ModelError, cause_of
from curation.sound.audio import Floats
from curation.sound.mel import MEL_BANDS, MEL_HOP, MEL_RATE, MEL_WINDOW
from curation.sound.models import best_device, model_folder

_OUR_MEL = {
    "sampling_rate": MEL_RATE, "num_mels": MEL_BANDS, "hop_size": MEL_HOP, "n_fft": MEL_WINDOW, "win_size": MEL_WINDOW,
    "fmin": 0, "fmax": MEL_RATE // 2,
}  # fmt: skip


class BigVGAN:
    """`source` is a name on Hugging Face, or a folder with ``config.json`` and the generator's weights."""

    def __init__(self, source: str) -> None:
        folder = model_folder(
            source, files=["config.json", "model.safetensors|bigvgan_generator.pt"], option="--vocoder"
        )
        try:
            self._config = config = json.loads((folder / "config.json").read_bytes())
            theirs = {name: config[name] for name in _OUR_MEL} | {
                "fmax": config["fmax"] or config["sampling_rate"] // 2
            }
            if other := [
                f"{name} {theirs[name]}, not {ours}" for name, ours in _OUR_MEL.items() if theirs[name] != ours
            ]:
                raise ModelError(f"{source} was trained on another mel than the voice's: {'; '.join(other)}")
            if (folder / "model.safetensors").exists():
                weights = load_file(folder / "model.safetensors")
            else:
                # The only form in which they are published. `weights_only` lets the file build
                # tensors and nothing else.
                weights = torch.load(folder / "bigvgan_generator.pt", "cpu", weights_only=True)["generator"]
            self._weights = {name: tensor.to(best_device()) for name, tensor in _without_weight_norm(weights).items()}
            self(torch.zeros(4, MEL_BANDS))
        except (KeyError, TypeError, ValueError, RuntimeError, SafetensorError, pickle.UnpicklingError) as error:
            raise ModelError(f"{source} is not a BigVGAN generator ({cause_of(error)})") from error

    @torch.no_grad()
    def __call__(self, mel: Tensor) -> Floats:
        """24 kHz sound from a log mel (frames, bands)."""
        config, weights = self._config, self._weights
        hidden, dilations = self._convolve("conv_pre", mel.T[None].to(best_device())), config["resblock_dilation_sizes"]
        for stage, rate in enumerate(config["upsample_rates"]):
            kernel, bias = weights[f"ups.{stage}.0.weight"], weights[f"ups.{stage}.0.bias"]
            hidden = functional.conv_transpose1d(hidden, kernel, bias, rate, (kernel.shape[2] - rate) // 2)
            blocks = enumerate(dilations, start=stage * len(dilations))
            hidden = torch.stack([self._block(f"resblocks.{number}", hidden, own) for number, own in blocks]).mean(
                dim=0
            )
        sound = self._convolve("conv_post", self._snake("activation_post", hidden))[0, 0]
        return (sound.tanh() if config.get("use_tanh_at_final", True) else sound.clamp(-1, 1)).cpu().numpy()

    def _block(self, name: str, hidden: Tensor, dilations: list[int]) -> Tensor:
        for index, dilation in enumerate(dilations):
            branch = self._convolve(
                f"{name}.convs1.{index}", self._snake(f"{name}.activations.{2 * index}", hidden), dilation
            )
            hidden = hidden + self._convolve(
                f"{name}.convs2.{index}", self._snake(f"{name}.activations.{2 * index + 1}", branch)
            )
        return hidden

    def _convolve(self, name: str, hidden: Tensor, dilation: int = 1) -> Tensor:
        return functional.conv1d(
            hidden, self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias"), 1, "same", dilation
        )

    def _snake(self, name: str, hidden: Tensor) -> Tensor:
        """x + sin²(αx) / β, worked out at twice the rate so that it does not alias.

        Its filters are among the weights.
        """
        weights, channels = self._weights, hidden.shape[1]
        alpha = weights[f"{name}.act.alpha"][:, None]
        beta = weights.get(f"{name}.act.beta", alpha).view_as(alpha)
        alpha, beta = (alpha.exp(), beta.exp()) if self._config["snake_logscale"] else (alpha, beta)
        up, down = (
            weights[f"{name}.{way}.filter"].expand(channels, -1, -1) for way in ("upsample", "downsample.lowpass")
        )
        doubled = 2 * functional.conv_transpose1d(
            functional.pad(hidden, (5, 5), "replicate"), up, stride=2, groups=channels
        )
        doubled = doubled[..., 15:-15]
        bent = doubled + (alpha * doubled).sin() ** 2 / (beta + 1e-9)
        return functional.conv1d(functional.pad(bent, (5, 6), "replicate"), down, stride=2, groups=channels)


def _without_weight_norm(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    plain = {name: tensor for name, tensor in weights.items() if not name.endswith(("weight_g", "weight_v"))}
    for name in (name.removesuffix("_v") for name in weights if name.endswith("weight_v")):
        direction = weights[f"{name}_v"]
        plain[name] = weights[f"{name}_g"] * direction / direction.norm(dim=(1, 2), keepdim=True)
    return plain
