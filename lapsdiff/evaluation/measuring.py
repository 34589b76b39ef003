"""Every measure of every system on every segment."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from annotations.errors import ModelError, cause_of
from annotations.score import notes_of
from annotations.units import samples_to_seconds
from curation.sound.audio import Floats, decode
from curation.sound.progress import Progress, silent
from lapsdiff.config import RESEMBLYZER, SPEAKER_MODEL, Judges
from lapsdiff.evaluation import metrics
from lapsdiff.evaluation.judges import Audiobox, speaker_model
from lapsdiff.evaluation.metrics import Sound
from lapsdiff.evaluation.systems import RECORDING, Item, System, fitted, reference_items, systems_at


class Measure(NamedTuple):
    key: str
    title: str
    higher_is_better: bool


MEASURES = (
    Measure("cosine", "Cosine", True), Measure("mae", "Mel MAE", False), Measure("vuv", "V/UV", True),
    Measure("log_f0_rmse", "Log-F0 RMSE", False), Measure("mcd", "MCD (dB)", False),
    Measure("audiobox_ce", "Audiobox CE", True), Measure("audiobox_pq", "Audiobox PQ", True),
    Measure("notes", "Notes in tune", True), Measure("real_time_factor", "Real-time factor", False),
)  # fmt: skip


@dataclass
class Results:
    """`values` are by system and then by measure, with one for each item: NaN where it is not defined.

    `absent` says for a measure why it could not be taken. `examples` have every system's sound for a few items.
    """

    items: list[Item]
    systems: list[System]
    values: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    examples: dict[str, tuple[Item, dict[str, Sound]]] = field(default_factory=dict)
    speaker_model: str = ""


def measure(reference: Path, paths: Sequence[Path], judges: Judges, progress: Progress = silent) -> Results:
    items = reference_items(reference)
    results = Results(items, systems_at(paths, items))
    progress(0, "loading the judges")
    embed, rate = _speaker(judges.speaker, results), _audiobox(judges.audiobox, results)
    results.values = {system.name: {each.key: [] for each in MEASURES} for system in results.systems}
    results.examples = {title: (item, {}) for title, item in _examples(items).items()}
    for index, item in enumerate(items):
        recording = Sound(decode(item.path))
        own_vector = embed(recording.samples) if embed else None
        for system in results.systems:
            progress(index / len(items), f"{item.name}: {system.name}")
            samples, seconds = system.sing(item, recording)
            sung = recording if system.name == RECORDING else Sound(fitted(samples, len(recording.samples)))
            found = _signal_measures(item, recording, sung)
            if embed and own_vector is not None:
                found["cosine"] = float(own_vector @ (own_vector if sung is recording else embed(sung.samples)))
            if rate:
                found |= {f"audiobox_{axis.lower()}": value for axis, value in rate(sung.samples).items()}
            if seconds is not None:
                found["real_time_factor"] = seconds / samples_to_seconds(len(samples))
            for key, values in results.values[system.name].items():
                values.append(found.get(key, math.nan))
            for sounds in (sounds for shown, sounds in results.examples.values() if shown is item):
                sounds[system.name] = sung
    return results


def _signal_measures(item: Item, recording: Sound, sung: Sound) -> dict[str, float]:
    return {
        "mae": metrics.mel_mae(recording, sung),
        "vuv": metrics.voicing_accuracy(recording, sung),
        "log_f0_rmse": metrics.log_f0_rmse(recording, sung),
        "mcd": metrics.mel_cepstral_distortion(recording, sung),
        "notes": metrics.notes_in_tune(item.score, sung) if item.score else math.nan,
    }


def _examples(items: Sequence[Item]) -> dict[str, Item]:
    """The segments with the most and the fewest notes a second of singing; with no scores, the first and the last."""

    def pace(item: Item) -> float:
        notes = [item.score.entries[note.start] for note in notes_of(item.score)] if item.score else []
        lengths = [entry.note_length for entry in notes if entry.midi is not None]
        return len(lengths) / (sum(lengths) or 1)

    ordered = sorted(items, key=pace)
    titles = ("Fast", "Slow") if items[0].score else ("Last", "First")
    return dict(zip(titles, (ordered[-1], ordered[0]), strict=True)) if len(items) > 1 else {"Only": items[0]}


def _speaker(source: str | None, results: Results) -> Callable[[Floats], Tensor] | None:
    """One that was asked for must load. Otherwise the first that does is used, and named."""
    causes = []
    for candidate in [source] if source else [SPEAKER_MODEL, RESEMBLYZER]:
        try:
            embed = speaker_model(candidate)
        except ModelError as error:
            if source:
                raise
            causes.append(cause_of(error))
            continue
        results.speaker_model = candidate
        results.notices += [f"cosine is by Resemblyzer, because {cause}" for cause in causes]
        return embed
    results.absent["cosine"] = "; ".join(causes)
    return None


def _audiobox(source: str, results: Results) -> Audiobox | None:
    try:
        return Audiobox(source)
    except ModelError as error:
        results.absent |= dict.fromkeys(("audiobox_ce", "audiobox_pq"), cause_of(error))
        return None
