"""What the model learns from and learns to make, worked out once for a corpus and cached."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from annotations.errors import InputError
from annotations.score import Score
from annotations.units import samples_to_seconds
from curation.sound.audio import Floats, decode
from curation.sound.files import cached
from curation.sound.mel import MEL_HOP, MEL_RATE, log_mel, mel_times
from curation.sound.pitch import corrected, pitch_at, track_pitch
from curation.sound.progress import Progress
from lapsdiff.config import ARTICULATORY, Preset
from lapsdiff.corpus import Corpus
from lapsdiff.frozen import SOUND_SLOTS, Frozen, Tensors, reduction_of
from lapsdiff.inputs import Entries, Frames, frames_of
from lapsdiff.model.laps import Truth
from lapsdiff.training.pretraining import pretrain_jdcnet, pretrain_style

_MOST_DISAGREEMENT_SECONDS = 0.1
_FITTED_CLIPS, _PRETRAINING_CLIPS = 8, 100


@dataclass(frozen=True)
class Clip:
    score: Score
    entries: Entries
    frames: Frames
    truth: Truth

    def __len__(self) -> int:
        return len(self.truth.mel)


class Features:
    """`cache` may be shared by runs on one corpus. What `frozen` lacks for its preset is added to it."""

    def __init__(self, corpus: Corpus, frozen: Frozen, cache: Path, progress: Progress) -> None:
        self.corpus, self.frozen, self.progress = corpus, frozen, progress
        self.settings, self.cache = frozen.config.settings, cache / corpus.digest[:16]

    def clips(self, scores: Sequence[Score]) -> list[Clip]:
        self._freeze()
        clips = []
        for index, score in enumerate(scores):
            self.progress(0, f"reading segment {index + 1} of {len(scores)}")
            recorded = self._recorded(score)
            truth = Truth(recorded["mel"], recorded["pitch"], self._priors(score, len(recorded["mel"])))
            clips.append(Clip(score, self.frozen.entries(score), frames_of(score), truth))
        self.frozen.sound.cache_clear()
        return clips

    def _freeze(self) -> None:
        frozen, settings, train = self.frozen, self.settings, self.corpus.train
        few, more = (train[:: 1 + len(train) // count] for count in (_FITTED_CLIPS, _PRETRAINING_CLIPS))
        if settings.preset.has(Preset.LANGUAGE):
            words = sorted({word for score in train for word in score.words if word})
            self._reduce("words", lambda: frozen.text("words").alone(words[:: 1 + len(words) // 2000] or ["?"]))
            frozen.learn_words([word for score in (*train, *self.corpus.valid) for word in score.words])
            if settings.encoders.phones != ARTICULATORY:
                self._reduce("phones", lambda: torch.cat([frozen.phone_vectors(score) for score in more]))
        for slot in SOUND_SLOTS if settings.preset.has(Preset.PRIORS) else ():
            self._reduce(slot, partial(self._heard, slot, few))
        seconds = samples_to_seconds(sum(score.length for score in train))
        steps, seed = min(settings.pretraining_steps, 40 + round(2 * seconds)), settings.seed
        if settings.preset.has(Preset.PITCH) or settings.f0 == "mel":
            tracked = ((self._sound(score), self._recorded(score)["pitch"].numpy()) for score in more)
            self._fix("jdcnet", (steps, seed), lambda: pretrain_jdcnet(tracked, steps, seed, self.progress))
        if settings.preset.has(Preset.STYLE):
            mels = (self._recorded(score)["mel"] for score in more)
            self._fix("style", (steps, seed), lambda: pretrain_style(list(mels), steps // 2, seed, self.progress))

    def _heard(self, slot: str, scores: Sequence[Score]) -> torch.Tensor:
        return torch.cat([self.frozen.sound(slot)(self._sound(score), len(frames_of(score).entry)) for score in scores])

    def _reduce(self, slot: str, vectors: Callable[[], torch.Tensor]) -> None:
        self._fix(slot, getattr(self.settings.encoders, slot), lambda: reduction_of(slot, vectors()))

    def _fix(self, name: str, key: object, make: Callable[[], Tensors]) -> None:
        if not any(each.startswith(f"{name}.") for each in self.frozen.tensors):
            self.progress(0, f"preparing the {name} encoder")
            self.frozen.tensors.update(self._cached(f"{name}-{_short(repr(key).encode())}", make))

    def _recorded(self, score: Score) -> Tensors:
        def measure() -> Tensors:
            sound, count = self._sound(score), len(frames_of(score).entry)
            mel = log_mel(np.pad(sound, (0, max(0, count * MEL_HOP - len(sound)))))[:count]
            pitch = pitch_at(track_pitch(sound, MEL_RATE), mel_times(count))
            if facts := self.corpus.side_file.segments.get(score.id):
                pitch = corrected(pitch, samples_to_seconds(facts.start) + mel_times(count), facts.pitch_fixes)
            return {"mel": mel, "pitch": torch.from_numpy(pitch)}

        self.progress(0, f"reading {score.id}")
        return self._cached(f"recorded/{score.id}", measure)

    def _priors(self, score: Score, frames: int) -> torch.Tensor:
        if not self.settings.preset.has(Preset.PRIORS):
            return torch.zeros(frames, 0)
        key = _short(b"".join(self.frozen.tensors[f"{slot}.axes"].numpy().tobytes() for slot in SOUND_SLOTS))
        return self._cached(
            f"priors-{key}/{score.id}", lambda: {"": self.frozen.priors(self._sound(score), frames).half()}
        )[""]

    def _sound(self, score: Score) -> Floats:
        sound = decode(self.corpus.wav(score), rate=MEL_RATE)
        seconds, labelled = len(sound) / MEL_RATE, samples_to_seconds(score.length)
        if abs(seconds - labelled) > _MOST_DISAGREEMENT_SECONDS:
            raise InputError(
                f"{self.corpus.wav(score)}: lasts {seconds:.2f} s, but its phones add up to {labelled:.2f} s"
            )
        return sound

    def _cached(self, name: str, make: Callable[[], Tensors]) -> Tensors:
        def write(path: Path) -> None:
            save_file({name: tensor.cpu().contiguous() for name, tensor in make().items()}, path)

        return load_file(cached(self.cache / f"{name}.safetensors", write))


def _short(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
