"""Training a voice. A step depends only on the seed and its number, so a resumed run ends as an unbroken one would."""

import copy
import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from annotations.errors import InputError, ModelError, cause_of
from curation.sound.files import replacing
from curation.sound.models import best_device
from curation.sound.progress import Progress, silent
from lapsdiff.config import SHAPES, Config, Preset, Size
from lapsdiff.corpus import Corpus, read_corpus
from lapsdiff.features import Clip, load_clip
from lapsdiff.inputs import Entries, Frames, stack, stand_ins_for
from lapsdiff.model.diffsinger import DiffSinger
from lapsdiff.run import Check, Run

_WARM_UP_STEPS = 60
_STEADY_STEPS = 2000
_CHECK_STEPS = {Size.SMALL: 200, Size.FULL: 1000}
_MOST_VALIDATION_CLIPS = 24


def train(
    corpus_path: Path, run: Run, *, preset: Preset = Preset.DIFFSINGER, size: Size | None = None,
    seed: int | None = None, steps: int | None = None, minutes: float | None = None, progress: Progress = silent,
) -> Check:  # fmt: skip
    """Train until the run has `steps` steps in all, or for `minutes` from now, whichever comes first.

    A run that exists is resumed. With no `size`, it is full on a CUDA GPU and small elsewhere.
    """
    began = time.monotonic()
    corpus = read_corpus(corpus_path)
    config = _resumed(run, corpus, size, seed) if run.started else _new(run, corpus, preset, size, seed)
    run.path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(run.lock, blocking=False):
            trainer = _prepare(run, corpus, config, progress)
            last_step = steps or (math.inf if minutes else config.shape.default_steps)
            try:
                while trainer.step < last_step:
                    loss = trainer.learn()
                    share = max(trainer.step / last_step, (time.monotonic() - began) / 60 / (minutes or math.inf))
                    progress(min(share, 1.0), f"step {trainer.step}, loss {loss:.3f}")
                    if share >= 1:
                        break
            except KeyboardInterrupt:
                trainer.save()
                raise
            trainer.save()
            return trainer.checks[-1]
    except Timeout:
        raise InputError(f"{run.path}: is being trained already") from None


def _new(run: Run, corpus: Corpus, preset: Preset, size: Size | None, seed: int | None) -> Config:
    if run.path.exists() and {path for path in run.path.iterdir() if not path.name.startswith(".")} - {run.features}:
        raise InputError(f"{run.path}: holds other files and is not a run; name a new or empty folder")
    size = size or (Size.FULL if best_device().type == "cuda" else Size.SMALL)
    phones = sorted({entry.phone for score in corpus.train for entry in score.entries})
    return Config(preset, size, SHAPES[size], seed or 0, phones, corpus.side_file.phones, corpus.digest)


def _resumed(run: Run, corpus: Corpus, size: Size | None, seed: int | None) -> Config:
    config = run.read_config()
    if config.corpus != corpus.digest:
        raise InputError(f"{run.path}: was trained on another corpus, or this one has changed; train into a new folder")
    if size not in (None, config.size) or seed not in (None, config.seed):
        raise InputError(f"{run.path}: has size {config.size} and seed {config.seed}; keep them, or use a new folder")
    return config


def _prepare(run: Run, corpus: Corpus, config: Config, progress: Progress) -> "_Trainer":
    scores = corpus.train + corpus.valid[:_MOST_VALIDATION_CLIPS]
    stand_ins = stand_ins_for(scores, config)
    clips = []
    for index, score in enumerate(scores):
        progress(0, f"reading segment {index + 1} of {len(scores)}")
        clips.append(load_clip(score, corpus, config, stand_ins, run.features))
    run.write_config(config)
    return _Trainer(run, config, clips[: len(corpus.train)], clips[len(corpus.train) :])


class _Trainer:
    def __init__(self, run: Run, config: Config, clips: Sequence[Clip], validation: Sequence[Clip]) -> None:
        self.run, self.config, self.clips, self.validation = run, config, clips, validation
        self.device = best_device()
        lengths = np.array([len(clip.mel) for clip in clips])
        self.shares = lengths / lengths.sum()
        torch.manual_seed(config.seed)
        self.model = DiffSinger(config)
        self.model.mel_mean.copy_(torch.stack([clip.mel.sum(dim=0) for clip in clips]).sum(dim=0) / lengths.sum())
        self.model.to(self.device)
        self.average = copy.deepcopy(self.model).eval().requires_grad_(False)
        self.optimiser = torch.optim.AdamW(
            self.model.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=self.device.type != "mps"
        )
        self.step = 0
        self.recent: list[float] = []
        if run.checkpoint.exists():
            self._restore()
        self.checks = [check for check in run.read_checks() if check.step <= self.step]

    def learn(self) -> float:
        random = np.random.default_rng([self.config.seed, self.step])
        torch.manual_seed(random.integers(2**62))
        shape = self.config.shape
        clips = [self.clips[index] for index in random.choice(len(self.clips), shape.batch, p=self.shares)]
        # Crops may hang over a clip's ends, so that its first and last frames are drawn as often as the others.
        starts = [random.integers(-shape.crop // 2, max(1, len(clip.mel) - shape.crop // 2)) for clip in clips]
        loss = self._loss(self.model, clips, [slice(max(0, start), start + shape.crop) for start in starts])
        self.optimiser.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0).isfinite():
            raise ModelError(
                f"{self.run.path}: the loss is not finite at step {self.step}; the last good voice is kept"
            )
        self.step += 1
        pace = min(self.step / _WARM_UP_STEPS, 1, math.sqrt(_STEADY_STEPS / self.step))
        self.optimiser.param_groups[0]["lr"] = shape.learning_rate * pace
        self.optimiser.step()
        with torch.no_grad():
            for averaged, weight in zip(self.average.parameters(), self.model.parameters(), strict=True):
                averaged.lerp_(weight, max(0.001, 9 / (self.step + 8)))
        value = loss.item()
        self.recent.append(value)
        if self.step % _CHECK_STEPS[self.config.size] == 0:
            self.save()
        return value

    def save(self) -> None:
        """Write the checkpoint, and the averaged weights as the voice unless an earlier check was better."""
        if not self.recent:
            return
        check = Check(self.step, float(np.mean(self.recent)), self._validate())
        if check.validation is None or all(check.validation <= (past.validation or 0) for past in self.checks):
            _save(self.run.voice, self.average.state_dict())
        self.checks, self.recent = [*self.checks, check], []
        self.run.write_checks(self.checks)
        state = self.optimiser.state_dict()["state"]
        moments = {f"optimiser.{index}.{name}": value for index in state for name, value in state[index].items()}
        weights = self.model.state_dict(prefix="model.") | self.average.state_dict(prefix="average.")
        _save(self.run.checkpoint, weights | moments | {"step": torch.tensor(self.step)})

    def _restore(self) -> None:
        try:
            tensors = load_file(self.run.checkpoint)
        except SafetensorError as error:
            raise InputError(f"{self.run.checkpoint}: {cause_of(error)}") from error

        def under(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}

        self.model.load_state_dict(under("model."))
        self.average.load_state_dict(under("average."))
        state = self.optimiser.state_dict()
        state["state"] = {index: under(f"optimiser.{index}.") for index in state["param_groups"][0]["params"]}
        self.optimiser.load_state_dict(state)
        self.step = int(tensors["step"])

    @torch.no_grad()
    def _validate(self) -> float | None:
        torch.manual_seed(self.config.seed)
        losses = [self._loss(self.average, [clip], [slice(None)]).item() for clip in self.validation]
        return float(np.average(losses, weights=[len(clip.mel) for clip in self.validation])) if losses else None

    def _loss(self, model: DiffSinger, clips: Sequence[Clip], crops: Sequence[slice]) -> Tensor:
        rows = [
            [t[crop] for t in (*clip.frames, clip.mel, clip.pitch)] for clip, crop in zip(clips, crops, strict=True)
        ]
        *frames, mel, pitch = stack(rows, self.device)
        entries = Entries(*stack([clip.entries for clip in clips], self.device))
        return torch.stack(list(model.losses(entries, Frames(*frames), mel, pitch).values())).sum()


def _save(path: Path, tensors: dict[str, Tensor]) -> None:
    with replacing(path) as temporary:
        save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, temporary)
