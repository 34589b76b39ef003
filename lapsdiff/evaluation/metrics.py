"""The measures that need no pretrained judge.

Each compares sound with a recording of the same length, frame by frame.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from annotations.score import Score, notes_of
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_RATE, MEL_WINDOW, log_mel, mel_times, stft
from curation.sound.pitch import pitch_at, track_pitch
from lapsdiff.inputs import frame_edges, note_pitches

CEPSTRAL_ORDER, WARP = 24, 0.466
"""The all-pass constant that brings 24 kHz sound nearest to the mel scale."""

_SILENT_BELOW_DB = 40


@dataclass(frozen=True)
class Sound:
    """44.1 kHz samples, and what the measures read from them."""

    samples: Floats

    @cached_property
    def at_mel_rate(self) -> Floats:
        return resample(self.samples, SAMPLE_RATE, MEL_RATE)

    @cached_property
    def mel(self) -> Tensor:
        return log_mel(self.at_mel_rate)

    @cached_property
    def pitch(self) -> Floats:
        return pitch_at(track_pitch(self.at_mel_rate, MEL_RATE), mel_times(len(self.mel)))

    @cached_property
    def power(self) -> NDArray:
        return (stft(torch.from_numpy(self.at_mel_rate)).abs().double() ** 2).numpy()


def mel_mae(recording: Sound, sung: Sound) -> float:
    """The mean absolute difference of the natural-log mels."""
    return (recording.mel - sung.mel).abs().mean().item()


def voicing_accuracy(recording: Sound, sung: Sound) -> float:
    """The share of frames that are voiced in both or in neither."""
    return float(np.mean(np.isnan(recording.pitch) == np.isnan(sung.pitch)))


def log_f0_rmse(recording: Sound, sung: Sound) -> float:
    """Of the natural log of F0, on the frames that are voiced in both. NaN if there is none."""
    semitones = (recording.pitch - sung.pitch)[~np.isnan(recording.pitch - sung.pitch)]
    return float(np.sqrt(np.mean(semitones**2))) * math.log(2) / 12 if len(semitones) else math.nan


def mel_cepstral_distortion(recording: Sound, sung: Sound) -> float:
    """Kubichek (1993): (10 / ln 10) √(2 Σ (c_d − ĉ_d)²) dB for d from 1 to 24, so that level does not count.

    It is the mean over the frames in which the recording is within 40 dB of its loudest.
    """
    loudness = recording.power.sum(axis=1)
    difference = (mel_cepstra(recording.power) - mel_cepstra(sung.power))[:, 1:]
    distances = 10 / math.log(10) * np.sqrt(2 * (difference**2).sum(axis=1))
    return float(distances[loudness >= loudness.max() * 10 ** (-_SILENT_BELOW_DB / 10)].mean())


def notes_in_tune(score: Score, sung: Sound) -> float:
    """The share of the score's notes over which the median pitch is within 50 cents. NaN if it has none."""
    edges, wanted, hits = frame_edges(score), note_pitches(score), []
    for note in (note for note in notes_of(score) if not np.isnan(wanted[note.start])):
        pitch = sung.pitch[edges[note.start] : edges[note.stop]]
        hits.append(not np.isnan(pitch).all() and abs(np.nanmedian(pitch) - wanted[note.start]) <= 0.5)
    return float(np.mean(hits)) if hits else math.nan


def mel_cepstra(power: NDArray) -> NDArray:
    """The cosine series of each frame's log magnitude on the warped frequency axis.

    It is floored 90 dB below the peak.
    """
    return 0.5 * np.log(np.maximum(power, 1e-9 * power.max() + 1e-30)) @ _cosines()


@cache
def _cosines() -> NDArray:
    omega = np.linspace(0, np.pi, MEL_WINDOW // 2 + 1)
    warped = omega + 2 * np.arctan2(WARP * np.sin(omega), 1 - WARP * np.cos(omega))
    stretch = (1 - WARP**2) / (1 - 2 * WARP * np.cos(omega) + WARP**2) / (len(omega) - 1)
    stretch[[0, -1]] /= 2
    orders = np.arange(CEPSTRAL_ORDER + 1)
    return np.cos(np.outer(warped, orders)) * stretch[:, None] * np.where(orders, 2, 1)
