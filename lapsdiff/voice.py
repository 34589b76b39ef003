"""A trained voice, which sings scores."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from safetensors import SafetensorError
from safetensors.torch import load_file
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from annotations.errors import InputError, cause_of
from annotations.formats.opencpop import read_scores
from annotations.phones import PAUSES, PhoneTable
from annotations.score import Score, notes_of, renamed
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, resample, write_audio
from curation.sound.mel import MEL_BANDS, MEL_RATE
from curation.sound.models import best_device
from curation.sound.pitch import bridged
from curation.sound.progress import Progress, silent
from curation.sound.vocoder import vocode
from lapsdiff.inputs import (
    FRAME,
    Entries,
    Frames,
    entries_of,
    frame_edges,
    frames_of,
    note_pitches,
    stack,
    stand_ins_for,
)
from lapsdiff.model.diffsinger import DiffSinger
from lapsdiff.run import Run

_TEMPERATURE = 0.5
_NOTE_TOLERANCE = 0.1
"""Semitones by which the middle of a sung note may miss the score."""


class Voice:
    def __init__(self, run: Run) -> None:
        self.config = run.read_config()
        if not run.voice.exists():
            raise InputError(f"{run.path}: has no voice yet; let it train for longer")
        self.device = best_device()
        self.model = DiffSinger(self.config)
        try:
            self.model.load_state_dict(load_file(run.voice))
        except (SafetensorError, RuntimeError) as error:
            raise InputError(f"{run.voice}: {cause_of(error)}") from error
        self.model.to(self.device).eval()

    def in_own_phones(self, score: Score, table: PhoneTable) -> Score:
        """A score whose phones are named in `table`, in the names that the voice's corpus has for the same sounds."""
        own = {ipa: name for name, ipa in self.config.ipa.items()}
        names = {name: own.get(ipa, ipa) for name, ipa in table.items() if self.config.ipa.get(name) != ipa}
        return renamed(score, names)

    def notices(self, scores: list[Score]) -> list[str]:
        """A line for each phone that will be sung as another."""
        stand_ins = stand_ins_for(scores, self.config)
        return [f"the voice never heard “{name}”, so it sings “{other}”" for name, other in stand_ins.items()]

    def sing(self, score: Score, *, seed: int = 0, predict_durations: bool = False) -> Floats:
        """44.1 kHz sound, as long as the score."""
        if score.length < FRAME:
            raise InputError(f"{score.id}: is too short to sing")
        mel, pitch = self.mel_and_pitch(score, seed=seed, predict_durations=predict_durations)
        sound = resample(vocode(mel, pitch, seed=seed), MEL_RATE, SAMPLE_RATE)[: score.length]
        return np.pad(sound, (0, score.length - len(sound)))

    @torch.no_grad()
    def mel_and_pitch(self, score: Score, *, seed: int = 0, predict_durations: bool = False) -> tuple[Tensor, Floats]:
        """The log mel (frames, bands) and each frame's MIDI pitch, NaN where it is unvoiced."""
        entries = Entries(*stack([entries_of(score, self.config, stand_ins_for([score], self.config))], self.device))
        e_m = self.model.encoder(entries)
        if predict_durations:
            score = _retimed(score, self.model.predict_durations(e_m, entries)[0].exp().cpu().numpy())
        frames = Frames(*stack([frames_of(score)], self.device))
        regulated = self.model.regulate(e_m, frames)
        curve, voicing = (values[0].cpu().numpy() for values in self.model.predict_pitch(regulated, frames))
        pitch = _on_the_notes(np.where(voicing > 0, curve, np.float32("nan")), score)
        noise = _TEMPERATURE * torch.randn(1, len(pitch), MEL_BANDS, generator=torch.Generator().manual_seed(seed))
        sung_pitch = torch.from_numpy(pitch)[None].to(self.device)
        return self.model.generate(regulated, sung_pitch, frames.present, noise.to(self.device))[0].cpu(), pitch


def sing_list(
    scores_path: Path, out: Path, run: Run, *, seed: int = 0, predict_durations: bool = False,
    progress: Progress = silent,
) -> tuple[list[Score], list[str]]:  # fmt: skip
    """Sing each line to ``out/ID.wav``. Returns the scores and the voice's notices."""
    scores = read_scores(scores_path)
    if not scores:
        raise InputError(f"{scores_path}: has no lines to sing")
    if out.resolve() == (scores_path.parent / "wavs").resolve():
        raise InputError(f"{out}: holds the corpus's own recordings; sing into another folder")
    voice = Voice(run)
    notices = voice.notices(scores)
    for index, score in enumerate(scores):
        progress(index / len(scores), f"singing {score.id}")
        write_audio(out / f"{score.id}.wav", voice.sing(score, seed=seed, predict_durations=predict_durations))
    return scores, notices


def _retimed(score: Score, predicted: Floats) -> Score:
    """The time of each note, shared among its phones in the predicted proportions."""
    entries = list(score.entries)
    for note in notes_of(score):
        total = sum(entry.length for entry in entries[note])
        lengths = np.diff(
            np.rint(total * predicted[note].cumsum(dtype=float) / predicted[note].sum(dtype=float)), prepend=0
        )
        entries[note] = [replace(entry, length=int(n)) for entry, n in zip(entries[note], lengths, strict=True)]
    return replace(score, entries=tuple(entries))


def _on_the_notes(pitch: Floats, score: Score) -> Floats:
    """Shift the curve, keeping its scoops and glides, until each note is in tune. A voice learns misses too."""
    edges, notes = frame_edges(score), note_pitches(score)
    spans = [(slice(edges[note.start], edges[note.stop]), notes[note.start]) for note in notes_of(score)]
    for _ in range(3):
        shift = np.full(len(pitch), np.nan, dtype=np.float32)
        for frames, note in spans:
            sung = pitch[frames][~np.isnan(pitch[frames])]
            if len(sung):
                miss = np.median(sung[len(sung) // 5 :]) - note
                shift[frames] = miss - np.clip(miss, -_NOTE_TOLERANCE, _NOTE_TOLERANCE)
        pitch = pitch - gaussian_filter1d(bridged(shift, otherwise=0), 2)
    return pitch
