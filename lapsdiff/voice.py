"""A trained voice, which sings scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from annotations.errors import InputError, cause_of
from annotations.phones import PAUSES, PhoneTable
from annotations.score import Score, entry_tier, notes_of, renamed, transposed, worded
from annotations.units import SAMPLE_RATE, seconds_to_samples
from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_BANDS, MEL_RATE
from curation.sound.models import best_device
from curation.sound.pitch import bridged
from curation.sound.vocoder import vocode
from lapsdiff.frozen import Frozen
from lapsdiff.inputs import FRAME, Entries, Frames, frame_edges, frames_of, note_pitches, stack, stand_ins_for
from lapsdiff.model.laps import LapsDiff
from lapsdiff.run import Run
from lapsdiff.weights import load_tensors

_NOTE_TOLERANCE = 0.1
"""Semitones by which the middle of a sung note may miss the score."""

_PHRASE, _LONGEST_PHRASE = seconds_to_samples(15), seconds_to_samples(60)
_BREATHING_ROOM = seconds_to_samples(0.5)


@dataclass(frozen=True)
class Manner:
    """`vocoder` makes 24 kHz sound from a log mel, in place of the training-free one."""

    seed: int = 0
    transpose: int = 0
    predict_durations: bool = False
    vocoder: Callable[[Tensor], Floats] | None = None


class Voice:
    def __init__(self, frozen: Frozen, model: LapsDiff) -> None:
        self.config, self.frozen, self.model, self.device = frozen.config, frozen, model, best_device()

    @staticmethod
    def load(run: Run) -> "Voice":
        config = run.read_config()
        if not run.voice.exists():
            raise InputError(f"{run.path}: has no voice yet; let it train for longer")
        model = LapsDiff(config)
        try:
            model.load_state_dict(load_tensors(run.voice))
        except RuntimeError as error:
            raise InputError(f"{run.voice}: {cause_of(error)}") from error
        return Voice(Frozen(config, load_tensors(run.frozen)), model.to(best_device()).eval())

    def in_own_phones(self, score: Score, table: PhoneTable) -> Score:
        """A score whose phones are named in `table`, in the names that the voice's corpus has for the same sounds."""
        own = {ipa: name for name, ipa in self.config.ipa.items()}
        names = {name: own.get(ipa, ipa) for name, ipa in table.items() if self.config.ipa.get(name) != ipa}
        return renamed(score, names)

    def notices(self, scores: Sequence[Score]) -> list[str]:
        """A line for each phone that will be sung as another."""
        stand_ins = stand_ins_for(scores, self.config)
        return [f"the voice never heard “{name}”, so it sings “{other}”" for name, other in stand_ins.items()]

    def sing(self, score: Score, manner: Manner = Manner()) -> Floats:
        """44.1 kHz sound, as long as the score. A whole song is sung a phrase at a time."""
        if score.length < FRAME:
            raise InputError(f"{score.id}: is too short to sing")
        sound = np.zeros(score.length, dtype=np.float32)
        for start, phrase in _phrases(transposed(score if score.words else worded(score), manner.transpose)):
            mel, pitch = self.mel_and_pitch(phrase, manner)
            piece = manner.vocoder(mel) if manner.vocoder else vocode(mel, pitch, seed=manner.seed)
            piece = resample(piece, MEL_RATE, SAMPLE_RATE)[: phrase.length]
            sound[start : start + len(piece)] = piece
        return sound

    @torch.no_grad()
    def mel_and_pitch(self, score: Score, manner: Manner = Manner()) -> tuple[Tensor, Floats]:
        """The log mel (frames, bands) and each frame's MIDI pitch, NaN where it is unvoiced."""
        model, entries = self.model, Entries(*stack([self.frozen.entries(score)], self.device))
        e_c = model.encode(entries)
        if manner.predict_durations:
            score = _retimed(score, model.predict_durations(e_c, entries)[0].exp().cpu().numpy())
        frames = Frames(*stack([frames_of(score)], self.device))
        regulated, pitch, random = (
            model.regulate(e_c, frames),
            frames.melody,
            torch.Generator().manual_seed(manner.seed),
        )
        if model.pitch:
            curve, voicing = (values[0].cpu().numpy() for values in model.predict_pitch(regulated, frames))
            tuned = _on_the_notes(np.where(voicing > 0, curve, np.float32("nan")), score)
            pitch = torch.from_numpy(tuned)[None].to(self.device)

        def noise() -> Tensor:
            return model.settings.temperature * torch.randn(*pitch.shape, MEL_BANDS, generator=random).to(self.device)

        mel = model.generate(regulated, pitch, frames.present, noise)
        return mel[0].cpu(), (pitch if model.pitch else self.frozen.jdcnet.read(mel, frames.present))[0].cpu().numpy()


def _phrases(score: Score) -> Iterator[tuple[int, Score]]:
    """A long score in pieces that are cut in its pauses, each with its start.

    The middle of a long pause is left out.
    """
    if score.length <= 2 * _PHRASE:
        yield 0, score
        return
    spans, first = entry_tier(score), 0
    for index, (_, end, entry) in enumerate(spans):
        so_far, is_pause = end - spans[first].start, entry.phone in PAUSES
        if index < len(spans) - 1 and not (is_pause and so_far > _PHRASE) and so_far < _LONGEST_PHRASE:
            continue
        entries, start = list(score.entries[first : index + 1]), spans[first].start
        for edge in (0, -1):
            if entries[edge].phone in PAUSES and (length := min(entries[edge].length // 2, _BREATHING_ROOM)):
                start += (entries[edge].length - length) * (edge == 0)
                entries[edge] = replace(entries[edge], length=length, note_length=length)
        if any(each.phone not in PAUSES for each in entries) and sum(each.length for each in entries) >= FRAME:
            yield start, replace(score, entries=tuple(entries), words=score.words[first : index + 1])
        first = index if is_pause else index + 1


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
