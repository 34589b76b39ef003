"""A score as tensors."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from annotations.errors import InputError
from annotations.ipa import FEATURE_COUNT, articulation_of, feature_vector
from annotations.phones import PAUSES
from annotations.score import Score
from annotations.units import SAMPLE_RATE
from curation.sound.mel import MEL_HOP, MEL_RATE
from curation.sound.pitch import bridged
from lapsdiff.config import Config

FRAME = SAMPLE_RATE * MEL_HOP / MEL_RATE
"""44.1 kHz samples in a mel frame."""

NOTE_FEATURES = 6
TIME_FEATURES = 7


class Entries(NamedTuple):
    """A row for each entry of a score. Phone 0 is padding. The vectors of the pretrained encoders may have no width."""

    phone: Tensor
    note: Tensor
    log_frames: Tensor
    word_vector: Tensor
    phone_vector: Tensor


class Frames(NamedTuple):
    """A row for each mel frame: its entry, where it lies in that entry, and the score's pitch there as MIDI."""

    entry: Tensor
    timing: Tensor
    melody: Tensor
    present: Tensor


def stack(rows: Sequence[Sequence[Tensor]], device: torch.device) -> list[Tensor]:
    """Each field of the rows as one batch, padded with zeros."""
    return [pad_sequence(list(field), batch_first=True).to(device) for field in zip(*rows, strict=True)]


def frame_edges(score: Score) -> NDArray:
    """The first frame of each entry, and the number of frames."""
    return np.rint(np.cumsum([0, *(entry.length for entry in score.entries)]) / FRAME).astype(int)


def note_pitches(score: Score) -> NDArray:
    """Each entry's note as MIDI at A440, NaN in a rest."""
    return np.array([np.nan if e.midi is None else e.midi + score.tuning / 100 for e in score.entries], np.float32)


def entries_of(score: Score, config: Config, word_vectors: Tensor, phone_vectors: Tensor) -> Entries:
    stand_ins = stand_ins_for([score], config)
    names = [stand_ins.get(entry.phone, entry.phone) for entry in score.entries]
    notes = note_pitches(score)
    line = bridged(notes)
    steps = np.clip(np.diff(line, prepend=line[0], append=line[-1]) / 4, -2, 2)
    seconds = np.array([entry.note_length / SAMPLE_RATE for entry in score.entries])
    slurs = [entry.slur for entry in score.entries]
    note = np.stack([(line - 60) / 12, np.isnan(notes), steps[:-1], steps[1:], np.log(seconds + 0.02) + 1, slurs], 1)
    return Entries(
        torch.tensor([config.phones.index(name) + 1 for name in names]),
        torch.from_numpy(note).float(),
        torch.tensor([math.log1p(entry.length / FRAME) for entry in score.entries]),
        word_vectors,
        phone_vectors,
    )


def articulatory_vectors(score: Score, ipa: dict[str, str]) -> Tensor:
    return torch.tensor([_features(entry.phone, ipa) or [0.0] * FEATURE_COUNT for entry in score.entries])


def frames_of(score: Score) -> Frames:
    edges = frame_edges(score)
    entry = np.repeat(np.arange(len(score.entries)), np.diff(edges))
    since = np.arange(edges[-1]) + 0.5 - edges[entry]
    until = np.diff(edges)[entry] - since
    closeness = [np.exp(-distance / scale) for distance in (since, until) for scale in (2, 8, 32)]
    melody = gaussian_filter1d(bridged(note_pitches(score)[entry]), 1.5)
    timing = torch.from_numpy(np.stack([*closeness, since / (since + until)], axis=1)).float()
    return Frames(torch.from_numpy(entry), timing, torch.from_numpy(melody), torch.ones(len(entry), dtype=torch.bool))


def stand_ins_for(scores: Sequence[Score], config: Config) -> dict[str, str]:
    """For each phone that the voice never heard, the nearest one that it did."""
    if all(entry.phone in config.phones for score in scores for entry in score.entries):
        return {}
    known = {name: features for name in config.phones if (features := _features(name, config.ipa))}
    stand_ins: dict[str, str] = {}
    for score in scores:
        for name in {entry.phone for entry in score.entries} - {*config.phones, *stand_ins}:
            wanted = _features(name, config.ipa)
            if name in PAUSES and (pauses := [pause for pause in PAUSES if pause in config.phones]):
                stand_ins[name] = pauses[0]
            elif wanted and known:
                stand_ins[name] = min((math.dist(features, wanted), other) for other, features in known.items())[1]
            else:
                raise InputError(f"{score.id}: the voice never heard “{name}”, and has no IPA to find a phone like it")
    return dict(sorted(stand_ins.items()))


def _features(name: str, ipa: dict[str, str]) -> list[float] | None:
    """None for a pause, and for a name that is neither in the corpus's phone table nor IPA itself."""
    with suppress(InputError):
        return feature_vector(articulation_of(ipa.get(name, name)))
    return None
