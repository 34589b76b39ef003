"""Training a voice from start to finish: settings, features, pre-trainings, and the main loop."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from annotations.errors import InputError
from annotations.score import Entry, Score
from annotations.units import seconds_to_samples
from curation.sound.models import best_device
from curation.sound.progress import Progress, silent
from lapsdiff.config import SIZES, Choices, Config, Size, chosen, differences
from lapsdiff.corpus import Corpus, read_corpus
from lapsdiff.frozen import Frozen, Tensors
from lapsdiff.inputs import stand_ins_for
from lapsdiff.run import Check, Run
from lapsdiff.training.checks import Checker
from lapsdiff.training.features import Clip, Features
from lapsdiff.training.learner import Learner
from lapsdiff.training.team import joined_team
from lapsdiff.weights import load_tensors, save_tensors

_MOST_VALIDATION = seconds_to_samples(120)
# What a fine-tuned run must share with its parent for the weights to fit.
_INHERITED = ("shape.", "encoders.", "preset", "f0", "size")


@dataclass(frozen=True)
class Plan:
    """Train until the run has `steps` in all, or for `minutes` from now, whichever comes first.

    `parent` is a run to fine-tune. `features` is a cache to use in place of the run's own.
    """

    choices: Choices
    steps: int | None = None
    minutes: float | None = None
    parent: Run | None = None
    features: Path | None = None


@dataclass(frozen=True)
class _Prepared:
    config: Config
    frozen: Tensors
    clips: list[Clip]
    validation: list[Clip]
    state: Tensors


def train(corpus: Path, run: Run, plan: Plan, progress: Progress = silent) -> Check | None:
    """A run that exists is resumed. The last check is returned, except in the further processes of ``torchrun``."""
    began = time.monotonic()
    with joined_team() as team, ExitStack() as held:
        ready = team.from_leader(lambda: _prepare(read_corpus(corpus), run, plan, held, progress))
        frozen = Frozen(ready.config, ready.frozen)
        learner = Learner(frozen, ready.clips, ready.state, team)
        checker = None
        if team.leads:
            checker = Checker(run, learner, frozen, ready.validation, (ready.validation or ready.clips)[0], ready.state)
            held.callback(checker.board.close)
        # The minutes include the features, unless those would leave less than half of them.
        start, budget = time.monotonic(), 60 * (plan.minutes or math.inf)
        budget = max(budget - (start - began), budget / 2)
        _loop(
            learner,
            checker,
            plan.steps or (math.inf if plan.minutes else learner.settings.default_steps),
            budget,
            progress,
        )
        return checker.checks[-1] if checker else None


def _loop(learner: Learner, checker: Checker | None, last_step: float, budget: float, progress: Progress) -> None:
    start, first_step, stop = time.monotonic(), learner.step, False
    earlier = checker.checks[-1].seconds if checker and checker.checks else 0.0
    try:
        while learner.step < last_step and not stop:
            losses, stop = learner.learn(time.monotonic() - start > budget)
            taken = time.monotonic() - start
            share = min(1.0, max((learner.step - first_step) / (last_step - first_step), taken / budget))
            if checker:
                checker.note(losses, earlier + taken)
                left = math.ceil(taken * (1 - share) / share / 60)
                progress(share, f"step {learner.step}, loss {sum(losses.values()):.3f}, {left} min left")
    except KeyboardInterrupt:
        # A step that was cut in two is not kept.
        if checker and learner.whole:
            checker.check(earlier + time.monotonic() - start)
        raise
    if checker:
        checker.check(earlier + time.monotonic() - start)


def _prepare(corpus: Corpus, run: Run, plan: Plan, held: ExitStack, progress: Progress) -> _Prepared:
    config = _resumed(run, corpus, plan) if run.started else _new(run, corpus, plan)
    held.enter_context(_locked(run))
    parent = Run(Path(config.parent)) if config.parent and not run.checkpoint.exists() else None
    if run.frozen.exists():
        frozen = Frozen(config, load_tensors(run.frozen))
    else:
        inherited = load_tensors(parent.frozen) if parent else {}
        frozen = Frozen(
            config, {name: t for name, t in inherited.items() if not name.startswith(("jdcnet.", "style."))}
        )
    ends = accumulate(score.length for score in corpus.valid)
    valid = [score for score, end in zip(corpus.valid, ends, strict=True) if end - score.length < _MOST_VALIDATION]
    clips = Features(corpus, frozen, plan.features or run.features, progress).clips(corpus.train + valid)
    run.write_config(config)
    save_tensors(run.frozen, frozen.tensors)
    state = load_tensors(run.checkpoint) if run.checkpoint.exists() else _inherited(parent, config) if parent else {}
    return _Prepared(config, frozen.tensors, clips[: len(corpus.train)], clips[len(corpus.train) :], state)


@contextmanager
def _locked(run: Run) -> Iterator[None]:
    run.path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run.lock).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{run.path}: is being trained already") from None
    with lock:
        yield


def _new(run: Run, corpus: Corpus, plan: Plan) -> Config:
    if run.path.exists() and {path for path in run.path.iterdir() if not path.name.startswith(".")} - {run.features}:
        raise InputError(f"{run.path}: holds other files and is not a run; name a new or empty folder")
    phones = sorted({entry.phone for score in corpus.train for entry in score.entries})
    if plan.parent is None:
        size = chosen(SIZES[Size.FULL if best_device().type == "cuda" else Size.SMALL], plan.choices).size
        return Config(chosen(SIZES[size], plan.choices), phones, corpus.phone_table, corpus.digest)
    parent = plan.parent.read_config()
    settings = chosen(parent.settings, plan.choices)
    if changed := [line for line in differences(parent.settings, settings) if line.startswith(_INHERITED)]:
        raise InputError(f"{plan.parent.path}: has {', '.join(changed)}, which a fine-tuned run must keep")
    phones, table = list(dict.fromkeys(parent.phones + phones)), parent.ipa | corpus.phone_table
    return Config(settings, phones, table, corpus.digest, str(plan.parent.path.resolve()))


def _resumed(run: Run, corpus: Corpus, plan: Plan) -> Config:
    config = run.read_config()
    if config.corpus != corpus.digest:
        way = f"train into a new folder, with --from {run.path} to keep what it has learned"
        raise InputError(f"{run.path}: was trained on another corpus, or this one has changed; {way}")
    if changed := differences(config.settings, chosen(config.settings, plan.choices)):
        raise InputError(f"{run.path}: has {', '.join(changed)}; keep that, or train into a new folder")
    return config


def _inherited(parent: Run, config: Config) -> Tensors:
    """The parent's voice. A new phone starts as the nearest one that the parent knows."""
    old, weights = parent.read_config(), load_tensors(parent.voice)
    everything = Score(str(parent.path), "", tuple(Entry(name, 1, None, 1) for name in config.phones))
    nearest = stand_ins_for([everything], Config(old.settings, old.phones, config.ipa, ""))
    rows = [0, *(old.phones.index(nearest.get(name, name)) + 1 for name in config.phones)]
    weights["encoder.phone.weight"] = weights["encoder.phone.weight"][torch.tensor(rows)]
    return {f"model.{name}": weight for name, weight in weights.items()}
