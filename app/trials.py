"""Fetching each pretrained model and trying it on the demo, so that a problem shows before a long job."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from annotations.errors import StudioError, cause_of
from annotations.phones import HINDI
from annotations.units import SAMPLE_RATE
from curation.alignment.encoder import Encoder
from curation.demo.singer import Singer, sing_segment
from curation.demo.song import DEMO_LYRICS, demo_labels
from curation.separation import Separator
from curation.settings import Models
from curation.sound.audio import resample
from curation.sound.mel import MEL_RATE
from curation.sound.pitch import track_pitch
from curation.sound.progress import Progress
from lapsdiff.config import ARTICULATORY, RESEMBLYZER, SPEAKER_MODEL, Encoders, Judges
from lapsdiff.evaluation.judges import Audiobox, speaker_model
from lapsdiff.pretrained import SoundEncoder, TextEncoder


class Trial(NamedTuple):
    """Evaluation does without an `optional` model, and says so."""

    purpose: str
    model: str
    optional: bool
    seconds: float
    failure: str

    def __str__(self) -> str:
        outcome = (
            f"{'absent' if self.optional else 'FAILED'}: {self.failure}"
            if self.failure
            else f"works ({self.seconds:.0f} s)"
        )
        return f"{self.purpose}, {self.model}: {outcome}"


def try_models(models: Models, encoders: Encoders, progress: Progress) -> Iterator[Trial]:
    sound = sing_segment(demo_labels(), HINDI, Singer())[: 4 * SAMPLE_RATE]
    at_mel_rate, stereo = resample(sound, SAMPLE_RATE, MEL_RATE), np.stack([sound, sound], axis=1)
    trials: list[tuple[str, str, bool, Callable[[str], ArrayLike]]] = [
        (
            "alignment",
            models.whisper,
            False,
            lambda source: Encoder(source)(sound, SAMPLE_RATE, track_pitch(sound, SAMPLE_RATE)).context,
        ),
        ("separation", models.demucs, False, lambda source: np.concatenate(list(Separator(source)([stereo])))),
        ("words", encoders.words, False, lambda source: TextEncoder(source, "words").alone(DEMO_LYRICS.split())),
        (
            "phones",
            encoders.phones,
            False,
            lambda source: TextEncoder(source, "phones").in_sequence(list(HINDI.values())),
        ),
        ("music", encoders.music, False, lambda source: SoundEncoder(source, "music")(at_mel_rate, 100)),
        ("speech", encoders.speech, False, lambda source: SoundEncoder(source, "speech")(at_mel_rate, 100)),
        ("speaker similarity", SPEAKER_MODEL, True, lambda source: speaker_model(source)(sound)),
        ("speaker similarity", RESEMBLYZER, True, lambda source: speaker_model(source)(sound)),
        ("aesthetics", Judges.audiobox, True, lambda source: list(Audiobox(source)(sound).values())),
    ]
    for index, (purpose, source, optional, run) in enumerate(trial for trial in trials if trial[1] != ARTICULATORY):
        progress(index / len(trials), f"trying {source}")
        began = time.monotonic()
        try:
            failure = "" if np.isfinite(np.asarray(run(source))).all() else "it gives values that are not numbers"
        except (StudioError, OSError) as error:
            failure = cause_of(error)
        yield Trial(purpose, source, optional, round(time.monotonic() - began, 1), failure)
