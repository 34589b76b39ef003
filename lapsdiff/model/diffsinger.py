"""The whole model: encoder, duration and pitch predictors, auxiliary decoder and denoiser."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from curation.sound.mel import MEL_BANDS, MEL_RATE, MEL_WINDOW, mel_bank
from lapsdiff.config import Config
from lapsdiff.inputs import TIME_FEATURES, Entries, Frames
from lapsdiff.model import diffusion
from lapsdiff.model.denoiser import Denoiser
from lapsdiff.model.encoder import ScoreEncoder
from lapsdiff.model.layers import ConvolutionStack

_MEL_SPREAD = 2.0


class DiffSinger(nn.Module):
    mel_mean: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        shape, width = config.shape, config.shape.encoder_width + TIME_FEATURES
        dilations = [2 ** (index % 4) for index in range(shape.decoder_layers)]
        self.encoder = ScoreEncoder(len(config.phones), shape.encoder_width, shape.encoder_layers)
        self.duration = ConvolutionStack(shape.encoder_width, shape.encoder_width, 1, [1, 1])
        self.pitch = ConvolutionStack(width + 1, shape.encoder_width, 2, [1, 2, 4, 8])
        self.decoder = ConvolutionStack(width + 2 + MEL_BANDS, shape.decoder_width, 2 * MEL_BANDS, dilations)
        self.denoiser = Denoiser(width + 2 + 2 * MEL_BANDS, shape.denoiser_width, shape.denoiser_layers)
        self.register_buffer("mel_mean", torch.zeros(MEL_BANDS))

    def losses(self, entries: Entries, frames: Frames, mel: Tensor, pitch: Tensor) -> dict[str, Tensor]:
        """The decoder and the denoiser are given the recording's `pitch`: MIDI, NaN where it is unvoiced."""
        e_m = self.encoder(entries)
        regulated = self.regulate(e_m, frames)
        guess, voicing = self.predict_pitch(regulated, frames)
        voiced = ~pitch.isnan() & frames.present
        # Far from the note, the tracker or the label is wrong more often than the singer.
        believed = voiced & ((pitch - frames.melody).abs() < 6)
        target = (mel - self.mel_mean) / _MEL_SPREAD
        auxiliary, network = self._decode(regulated, pitch, frames.present)
        durations = self.predict_durations(e_m.detach(), entries)
        return {
            "mel": _mean((auxiliary - target).abs(), frames.present) * _MEL_SPREAD,
            "denoiser": _mean(diffusion.denoising_error(network, target, auxiliary.detach()), frames.present),
            "pitch": 0.3 * _mean((guess - pitch.nan_to_num()).abs(), believed),
            "voicing": 0.5 * _mean(_cross_entropy(voicing, voiced.float()), frames.present),
            "duration": 0.1 * _mean((durations - entries.log_frames) ** 2, entries.phone > 0),
        }

    def predict_durations(self, e_m: Tensor, entries: Entries) -> Tensor:
        """log(1 + frames) of each entry."""
        return 2.5 + self.duration(e_m, entries.phone > 0)[..., 0]

    @staticmethod
    def regulate(e_m: Tensor, frames: Frames) -> Tensor:
        """The length regulator: each entry's vector on each of its frames."""
        return torch.cat([e_m.gather(1, frames.entry[..., None].expand(-1, -1, e_m.shape[2])), frames.timing], dim=2)

    def predict_pitch(self, regulated: Tensor, frames: Frames) -> tuple[Tensor, Tensor]:
        """Each frame's MIDI pitch, as a departure from the score's, and the logit that it is voiced."""
        slope = functional.pad(frames.melody.diff(dim=1) * frames.present[:, 1:], (1, 0))
        departure, voicing = self.pitch(torch.cat([regulated, slope[..., None]], dim=2), frames.present).unbind(dim=2)
        return frames.melody + departure, voicing

    def generate(self, regulated: Tensor, pitch: Tensor, present: Tensor, noise: Tensor) -> Tensor:
        """The log mel, shaped like `noise`."""
        auxiliary, network = self._decode(regulated, pitch, present)
        return diffusion.sample(network, auxiliary, noise) * _MEL_SPREAD + self.mel_mean

    def _decode(self, regulated: Tensor, pitch: Tensor, present: Tensor) -> tuple[Tensor, diffusion.Network]:
        """The auxiliary mel, and the denoiser with its conditions filled in."""
        comb = _harmonic_comb(pitch)
        height = torch.stack([((pitch - 60) / 12).nan_to_num(), pitch.isnan().float()], dim=2)
        condition = torch.cat([regulated, height, comb], dim=2)
        envelope, depth = self.decoder(condition, present).chunk(2, dim=2)
        auxiliary = envelope + depth.sigmoid() * comb
        conditions = torch.cat([condition, auxiliary], dim=2).detach()
        return auxiliary, partial(self.denoiser, condition=conditions, present=present)


_cross_entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    per_row = values.mean(dim=2) if values.ndim == 3 else values
    return (per_row * counted).sum() / counted.sum().clamp(min=1)


def _harmonic_comb(pitch: Tensor) -> Tensor:
    """The ripple that harmonics at this pitch leave in a log mel, so that the decoder need only learn the envelope."""
    bank = mel_bank().to(pitch.device)
    spacing = (440 * 2 ** ((pitch.nan_to_num(60).clamp(min=24) - 69) / 12) * MEL_WINDOW / MEL_RATE)[..., None]
    bins = torch.arange(len(bank), device=pitch.device)
    distance = bins - (bins / spacing).round().clamp(min=1) * spacing
    peaks = torch.exp(-(distance**2).clamp(max=30) / 1.3) * spacing / 2 + 0.03
    return (peaks @ (bank / bank.sum(dim=0))).log() * (~pitch.isnan())[..., None] * (1.5 / _MEL_SPREAD)
