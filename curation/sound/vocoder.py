"""The training-free vocoder: harmonics at the given pitch plus noise, filtered until they have the given mel."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from curation.sound.audio import Floats
from curation.sound.mel import MEL_BANDS, MEL_HOP, MEL_RATE, MEL_WINDOW, istft, mel_bank, stft
from curation.sound.pitch import bridged, midi_to_hz

_BIN_HZ = MEL_RATE / MEL_WINDOW
_UNVOICED_SPACING_HZ = 100.0
# The share of a voiced frame's power that is noise, by frequency.
_NOISE_HZ, _NOISE_DB = (0, 1500, 4000, 7000, 12000), (-36, -28, -15, -6, -2)
_REFINEMENTS, _MOST_GAIN, _MOMENTUM = 24, 3.0, 0.9
# The lowest two bands lie under any sung pitch. What they hold is the room's rumble, and it is turned down.
_RUMBLE = functional.pad(torch.tensor([3.0, 1.5]), (0, MEL_BANDS - 2))


def vocode(mel: Tensor, pitch: Floats, *, seed: int = 0) -> Floats:
    """24 kHz sound from a log mel (frames, bands) and each frame's MIDI pitch, NaN where it is unvoiced."""
    mel = mel - _RUMBLE
    last = ahead = _with_mel(sound_from_envelope(envelope_of(mel, pitch), pitch, seed=seed), mel.exp())
    # Each round sharpens the onsets that the window smeared, as in Griffin-Lim with momentum (Perraudin et al., 2013).
    for _ in range(_REFINEMENTS):
        sound = _with_mel(ahead, mel.exp())
        last, ahead = sound, sound + _MOMENTUM * (sound - last)
    return last.numpy()


def _with_mel(sound: Tensor, magnitudes: Tensor) -> Tensor:
    spectrum = stft(sound)
    gain = (magnitudes / (spectrum.abs() @ mel_bank() + 1e-8)).clamp(1 / _MOST_GAIN, _MOST_GAIN)
    return istft(spectrum * (gain @ _bands_to_bins()))


def envelope_of(mel: Tensor, pitch: Floats) -> Tensor:
    """Magnitudes (frames, bins) with the harmonics of `pitch` averaged out."""
    spacing = torch.from_numpy(np.nan_to_num(midi_to_hz(pitch), nan=_UNVOICED_SPACING_HZ)).float() / _BIN_HZ
    return _moving_average(_moving_average(mel.exp() @ _bands_to_bins(), spacing), spacing / 2).clamp(min=1e-8)


def sound_from_envelope(envelope: Tensor, pitch: Floats, *, seed: int = 0) -> Tensor:
    """Sound at any `pitch` with the timbre of `envelope`."""
    voiced = torch.from_numpy(~np.isnan(pitch))[:, None]
    noise_db = np.interp(np.arange(envelope.shape[1]) * _BIN_HZ, _NOISE_HZ, _NOISE_DB)
    noise_share = torch.where(voiced, torch.from_numpy(10 ** (noise_db / 10)).float(), 1.0)
    noise = torch.randn(len(pitch) * MEL_HOP, generator=torch.Generator().manual_seed(seed))
    source = stft(harmonics(bridged(pitch), MEL_HOP)) * (1 - noise_share).sqrt() + stft(noise) * noise_share.sqrt()
    present = envelope_of((source.abs() @ mel_bank() + 1e-8).log(), pitch)
    return istft(source * minimum_phase(envelope / present))


def harmonics(pitch: Floats, hop: int) -> Tensor:
    """Every harmonic below 12 kHz at equal strength, with unit power. `pitch` has a MIDI number for each hop."""
    hz = np.interp((np.arange(len(pitch) * hop) + 0.5) / hop - 0.5, np.arange(len(pitch)), midi_to_hz(pitch))
    half_phase = np.pi * ((np.cumsum(hz / MEL_RATE) + 0.5) % 1 - 0.5) + 1e-9
    count = np.maximum(1, np.floor(MEL_RATE / 2 / hz))
    # The Dirichlet kernel is the sum of the cosines in closed form.
    cosines = np.sin((2 * count + 1) * half_phase) / (2 * np.sin(half_phase)) - 0.5
    return torch.from_numpy(cosines * np.sqrt(2 / count)).float()


def minimum_phase(gain: Tensor) -> Tensor:
    """A filter with these magnitudes that rings after a pulse and not before it, as a vocal tract does."""
    cepstrum = torch.fft.irfft(gain.log())
    half = cepstrum.shape[1] // 2
    cepstrum[:, 1:half] *= 2
    cepstrum[:, half + 1 :] = 0
    return torch.fft.rfft(cepstrum).exp()


@cache
def _bands_to_bins() -> Tensor:
    """Linear interpolation between the bands' centres, shaped (bands, bins)."""
    bank = mel_bank().numpy()
    bins = np.arange(len(bank))
    centres = bins @ bank / bank.sum(axis=0)
    return torch.from_numpy(np.stack([np.interp(bins, centres, row) for row in np.eye(len(centres))])).float()


def _moving_average(values: Tensor, widths: Tensor) -> Tensor:
    """Along the bins, with a fractional width for each frame."""
    count = values.shape[1]
    total = functional.pad(values.double().cumsum(dim=1), (1, 0))

    def integral(position: Tensor) -> Tensor:
        whole = position.long().clamp(max=count - 1)
        return total.gather(1, whole) + (position - whole) * values.gather(1, whole)

    centres = torch.arange(count) + 0.5
    low, high = (centres - widths[:, None] / 2).clamp(min=0), (centres + widths[:, None] / 2).clamp(max=count)
    return ((integral(high) - integral(low)) / (high - low)).float()
