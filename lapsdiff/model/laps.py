"""The whole model: encoder, duration and pitch predictors, auxiliary decoder, predicted priors and denoiser."""

from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from annotations.ipa import FEATURE_COUNT
from curation.sound.mel import MEL_BANDS
from lapsdiff.config import ARTICULATORY, Config, Preset
from lapsdiff.inputs import TIME_FEATURES, Entries, Frames
from lapsdiff.model import diffusion
from lapsdiff.model.denoiser import Denoiser
from lapsdiff.model.encoder import Fusion, ScoreEncoder
from lapsdiff.model.harmonics import harmonic_comb
from lapsdiff.model.layers import ConvolutionStack, masked_mean

REDUCED_WIDTH = 32
"""Each pretrained encoder's vectors are brought down to this many principal components."""

_MEL_SPREAD = 2.0


class Truth(NamedTuple):
    """Of a recording: its log `mel`, its MIDI `pitch`, NaN where it is unvoiced, and e_mert beside e_vec."""

    mel: Tensor
    pitch: Tensor
    priors: Tensor


class LapsDiff(nn.Module):
    mel_mean: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.settings = settings = config.settings
        shape, width = settings.shape, settings.shape.encoder_width + TIME_FEATURES
        dilations = [2 ** (index % 4) for index in range(shape.decoder_layers)]
        self.encoder = ScoreEncoder(len(config.phones), shape.encoder_width, shape.encoder_layers)
        self.duration = ConvolutionStack(shape.encoder_width, shape.encoder_width, 1, [1, 1])
        self.decoder = ConvolutionStack(width + 2 + MEL_BANDS, shape.decoder_width, 2 * MEL_BANDS, dilations)
        self.pitch = (
            ConvolutionStack(width + 1, shape.encoder_width, 2, [1, 2, 4, 8]) if settings.f0 == "score" else None
        )
        priors = 2 * REDUCED_WIDTH * settings.preset.has(Preset.PRIORS)
        self.denoiser = Denoiser(width + 2 + 2 * MEL_BANDS + priors, shape.denoiser_width, shape.denoiser_layers)
        self.priors = ConvolutionStack(width + 2, shape.encoder_width, priors, [1, 2, 4]) if priors else None
        phone_width = FEATURE_COUNT if settings.encoders.phones == ARTICULATORY else REDUCED_WIDTH
        self.fusion = (
            Fusion(REDUCED_WIDTH, phone_width, shape.encoder_width) if settings.preset.has(Preset.LANGUAGE) else None
        )
        self.register_buffer("mel_mean", torch.zeros(MEL_BANDS))

    def losses(self, entries: Entries, frames: Frames, truth: Truth) -> tuple[dict[str, Tensor], Tensor]:
        """DiffSinger's own losses, and the denoiser's estimate of the clean log mel, for the poster's two."""
        e_c, present = self.encode(entries), frames.present
        regulated, target = self.regulate(e_c, frames), (truth.mel - self.mel_mean) / _MEL_SPREAD
        auxiliary, priors, network = self._decode(regulated, truth.pitch if self.pitch else frames.melody, present)
        estimate, error = diffusion.denoise(network, target, auxiliary.detach())
        durations = self.predict_durations(e_c.detach(), entries)
        losses = {
            "mel": masked_mean((auxiliary - target).abs(), present) * _MEL_SPREAD,
            "denoiser": masked_mean(error, present),
            "duration": 0.1 * masked_mean((durations - entries.log_frames) ** 2, entries.phone > 0),
        }
        if self.priors:
            losses["priors"] = 0.3 * masked_mean((priors - truth.priors) ** 2, present)
        if self.pitch:
            guess, voicing = self.predict_pitch(regulated, frames)
            voiced = ~truth.pitch.isnan() & present
            # Far from the note, the tracker or the label is wrong more often than the singer.
            believed = voiced & ((truth.pitch - frames.melody).abs() < 6)
            losses["f0"] = 0.3 * masked_mean((guess - truth.pitch.nan_to_num()).abs(), believed)
            losses["voicing"] = 0.5 * masked_mean(_cross_entropy(voicing, voiced.float()), present)
        return losses, estimate * _MEL_SPREAD + self.mel_mean

    def encode(self, entries: Entries) -> Tensor:
        """e_c, which is e_m alone where there are no language embeddings."""
        e_m = self.encoder(entries)
        return self.fusion(e_m, entries) if self.fusion else e_m

    def predict_durations(self, e_c: Tensor, entries: Entries) -> Tensor:
        """log(1 + frames) of each entry."""
        return 2.5 + self.duration(e_c, entries.phone > 0)[..., 0]

    @staticmethod
    def regulate(e_c: Tensor, frames: Frames) -> Tensor:
        """The length regulator: each entry's vector on each of its frames."""
        return torch.cat([e_c.gather(1, frames.entry[..., None].expand(-1, -1, e_c.shape[2])), frames.timing], dim=2)

    def predict_pitch(self, regulated: Tensor, frames: Frames) -> tuple[Tensor, Tensor]:
        """Each frame's MIDI pitch, as a departure from the score's, and the logit that it is voiced."""
        assert self.pitch is not None
        slope = functional.pad(frames.melody.diff(dim=1) * frames.present[:, 1:], (1, 0))
        departure, voicing = self.pitch(torch.cat([regulated, slope[..., None]], dim=2), frames.present).unbind(dim=2)
        return frames.melody + departure, voicing

    def generate(self, regulated: Tensor, pitch: Tensor, present: Tensor, noise: diffusion.Noise) -> Tensor:
        """The log mel. `pitch` is the predicted one, or the score's where F0 is read from the mel afterwards."""
        auxiliary, _, network = self._decode(regulated, pitch, present)
        if self.settings.sampler == "ddpm":
            mel = diffusion.sample_ddpm(diffusion.as_epsilon(network, auxiliary), auxiliary, noise)
        else:
            mel = diffusion.sample_ddim(network, auxiliary, noise, self.settings.sampling_steps)
        return mel * _MEL_SPREAD + self.mel_mean

    def _decode(self, regulated: Tensor, pitch: Tensor, present: Tensor) -> tuple[Tensor, Tensor, diffusion.Network]:
        """The auxiliary mel, the priors, and the denoiser with its conditions filled in.

        A new score has no recording to take e_mert and e_vec from, so they are predicted from it, in training too.
        """
        # Given the ripple of the harmonics, the decoder need only learn the envelope.
        comb = harmonic_comb(pitch) * (1.5 / _MEL_SPREAD)
        regulated = torch.cat([regulated, ((pitch - 60) / 12).nan_to_num()[..., None], pitch.isnan()[..., None]], dim=2)
        condition = torch.cat([regulated, comb], dim=2)
        envelope, depth = self.decoder(condition, present).chunk(2, dim=2)
        auxiliary = envelope + depth.sigmoid() * comb
        priors = self.priors(regulated, present) if self.priors else auxiliary[..., :0]
        conditions = self.denoiser.project(torch.cat([condition, auxiliary, priors], dim=2).detach())
        return auxiliary, priors, partial(self.denoiser, conditions=conditions, present=present)


_cross_entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")
