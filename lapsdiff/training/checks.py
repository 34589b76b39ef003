"""Every so many steps: validation, the best voice so far, the checkpoint, and what TensorBoard and the app show."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from curation.sound.audio import write_audio
from curation.sound.mel import MEL_RATE
from curation.sound.vocoder import vocode
from lapsdiff.figures import mels_figure
from lapsdiff.frozen import Frozen, Tensors, under
from lapsdiff.run import Check, Run
from lapsdiff.training.features import Clip
from lapsdiff.training.learner import Learner
from lapsdiff.voice import Voice
from lapsdiff.weights import save_tensors


class Checker:
    """`shown` is the clip that is sung at each check. `state` is the checkpoint that the run goes on from."""

    def __init__(
        self, run: Run, learner: Learner, frozen: Frozen, validation: Sequence[Clip], shown: Clip, state: Tensors
    ) -> None:
        self.run, self.learner, self.validation, self.shown = run, learner, validation, shown
        self.voice = Voice(frozen, learner.average)
        self.best, self.best_error = under("best.", state), float(state.get("best_error", math.inf))
        self.checks = [check for check in run.read_checks() if check.step <= learner.step]
        self.recent: list[dict[str, float]] = []
        self.board = SummaryWriter(str(run.board), purge_step=learner.step + 1)

    def note(self, losses: dict[str, float], seconds: float) -> None:
        self.recent.append(losses)
        if self.learner.step % self.learner.settings.check_steps == 0:
            self.check(seconds)

    def check(self, seconds: float) -> None:
        """`seconds` is how long the run has trained in all.

        Only the regular checks can become the best, so where a run was stopped makes no difference later.
        """
        if not self.recent:
            return
        step, weights = self.learner.step, self.learner.average.state_dict()
        losses = {name: fmean(each[name] for each in self.recent) for name in self.recent[0]}
        error = self._error()
        improved = error is None or error <= self.best_error
        save_tensors(self.run.voice, weights if improved else self.best)
        if error is not None and improved and step % self.learner.settings.check_steps == 0:
            self.best, self.best_error = {name: weight.clone() for name, weight in weights.items()}, error
        self.checks, self.recent = [*self.checks, Check(step, sum(losses.values()), error, round(seconds, 1))], []
        self.run.write_checks(self.checks)
        self._show(losses, error)
        # The checkpoint comes last: after a kill before it, the whole check is made again.
        best = {f"best.{name}": weight for name, weight in self.best.items()}
        save_tensors(
            self.run.checkpoint,
            self.learner.state() | best | {"best_error": torch.tensor(self.best_error, dtype=torch.double)},
        )

    def _error(self) -> float | None:
        """The mean absolute error of the log mels that the voice sings from the validation scores."""
        errors = [(self.voice.mel_and_pitch(clip.score)[0] - clip.truth.mel).abs().mean() for clip in self.validation]
        return float(np.average(errors, weights=[len(clip) for clip in self.validation])) if errors else None

    def _show(self, losses: dict[str, float], error: float | None) -> None:
        step, (mel, pitch) = self.learner.step, self.voice.mel_and_pitch(self.shown.score)
        for name, value in losses.items():
            self.board.add_scalar(f"loss/{name}", value, step)
        if error is not None:
            self.board.add_scalar("validation/mel error", error, step)
        sound = vocode(mel, pitch)
        write_audio(self.run.sample, sound, rate=MEL_RATE)
        self.board.add_audio("validation/voice", sound.clip(-1, 1), step, MEL_RATE)
        self.board.add_figure(
            "validation/mel", mels_figure({"Recording": self.shown.truth.mel, "Voice": mel}), step, close=False
        )
        self.board.flush()
