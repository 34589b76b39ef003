"""What the model learns to make: the mel and the pitch of each recording."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from annotations.errors import InputError
from annotations.score import Score
from annotations.units import samples_to_seconds
from curation.sound.audio import decode
from curation.sound.files import replacing
from curation.sound.mel import MEL_HOP, MEL_RATE, log_mel, mel_times
from curation.sound.pitch import corrected, pitch_at, track_pitch
from lapsdiff.config import Config
from lapsdiff.corpus import Corpus
from lapsdiff.inputs import Entries, Frames, entries_of, frames_of

_MOST_DISAGREEMENT_SECONDS = 0.1


@dataclass(frozen=True)
class Clip:
    """`mel` is (frames, bands). `pitch` is MIDI, NaN where the recording is unvoiced."""

    entries: Entries
    frames: Frames
    mel: Tensor
    pitch: Tensor


def load_clip(score: Score, corpus: Corpus, config: Config, stand_ins: dict[str, str], cache: Path) -> Clip:
    frames, wav = frames_of(score), corpus.wav(score)
    cached = cache / corpus.digest[:16] / f"{score.id}.safetensors"
    if not cached.exists():
        sound = decode(wav, rate=MEL_RATE)
        seconds, labelled = len(sound) / MEL_RATE, samples_to_seconds(score.length)
        if abs(seconds - labelled) > _MOST_DISAGREEMENT_SECONDS:
            raise InputError(f"{wav}: lasts {seconds:.2f} s, but its phones add up to {labelled:.2f} s")
        count = len(frames.entry)
        mel = log_mel(np.pad(sound, (0, max(0, count * MEL_HOP - len(sound)))))[:count]
        pitch = pitch_at(track_pitch(sound, MEL_RATE), mel_times(count))
        if facts := corpus.side_file.segments.get(score.id):
            pitch = corrected(pitch, samples_to_seconds(facts.start) + mel_times(count), facts.pitch_fixes)
        with replacing(cached) as temporary:
            save_file({"mel": mel.contiguous(), "pitch": torch.from_numpy(pitch)}, temporary)
    tensors = load_file(cached)
    return Clip(entries_of(score, config, stand_ins), frames, tensors["mel"], tensors["pitch"])
