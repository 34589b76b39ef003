"""The poster's MOS: the sounds for a listening test, and the mean of what people said of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, decode, frame_levels, peak_of, resample
from curation.sound.mel import MEL_RATE
from curation.sound.progress import Progress, silent
from lapsdiff.evaluation.metrics import Sound
from lapsdiff.evaluation.systems import VOCODER, fitted, reference_items, systems_at

_LEVEL_DB, _GATE_DB = -23, 20


def stimuli(
    reference: Path, paths: Sequence[Path], segments: int, progress: Progress = silent
) -> Iterator[tuple[str, str, Floats]]:
    """The recording and each system on up to so many segments. All of one segment have one length, rate and level."""
    items = reference_items(reference)
    items = [items[index] for index in np.unique(np.linspace(0, len(items) - 1, segments).round().astype(int))]
    systems = [system for system in systems_at(paths, items) if system.name != VOCODER]
    for index, item in enumerate(items):
        progress(index / len(items), f"preparing {item.name}")
        recording = Sound(decode(item.path))
        sounds = [_levelled(fitted(system.sing(item, recording)[0], len(recording.samples))) for system in systems]
        peak = max(1.0, *map(peak_of, sounds))
        yield from ((system.name, item.name, sound / peak) for system, sound in zip(systems, sounds, strict=True))


def _levelled(samples: Floats) -> Floats:
    """At the voices' own 24 kHz, so that its treble does not give the recording away.

    Pauses do not count in the level.
    """
    sound = resample(samples, SAMPLE_RATE, MEL_RATE)
    levels = frame_levels(sound, MEL_RATE // 20)
    sung = 10 * np.log10(np.mean(10 ** (levels[levels > levels.max() - _GATE_DB] / 10)))
    return sound * float(10 ** ((_LEVEL_DB - max(sung, -80)) / 20))
