"""Singing a segment's labels with no training, in a voice put together from the singer's other segments."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from annotations.phones import BREATH, SILENCE, PhoneTable, articulation
from annotations.segment import Note, Phone, Segment, Status, Syllable, Word
from annotations.tiers import note_tier, phone_tier
from annotations.units import SAMPLE_RATE, samples_to_seconds, seconds_to_samples
from curation.demo.singer import Singer, sing_segment
from curation.project.folder import Project
from curation.project.overview import Listed
from curation.project.songs import Record
from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_HOP, MEL_RATE, MEL_WINDOW, log_mel, mel_times
from curation.sound.pitch import bridged, pitch_at
from curation.sound.vocoder import envelope_of, sound_from_envelope

Timbres = Mapping[str, NDArray]
"""For each phone, the log envelope of its beginning, middle and end: shaped (3, bins)."""

_SAMPLES_WANTED = 2
_MOST_SOURCES = 12
_SILENT_LEVEL = -14.0
_EDGE_FRAMES = 4


class Auditions:
    """It keeps the timbres of the segments that it has read, so only the first audition of a singer is slow."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._timbres_at = lru_cache(maxsize=400)(self._read_timbres)

    def sing(self, record: Record, segment: Segment) -> tuple[Floats, int]:
        """The labelled phones on the labelled notes, and the rate of that sound."""
        table = self._project.phone_table(record)
        return sing_labels(segment, self.timbres(record, segment, table), table, record.song.tuning), MEL_RATE

    def timbres(self, record: Record, segment: Segment, table: PhoneTable) -> Timbres:
        """A phone that the singer sings nowhere else is taken from the synthetic singer."""
        heard = defaultdict(list)
        for listed in self._sources(record, segment):
            for name, timbre in self._timbres_at(listed.song, listed.revision).items():
                heard[name].append(timbre)
        return {
            name: np.mean(heard[name], axis=0) if heard[name] else _synthetic_timbre(table.get(name))
            for name in {phone.name for phone in segment.phones} - {SILENCE}
        }

    def _sources(self, record: Record, segment: Segment) -> list[Listed]:
        """Segments that have every phone between them: the approved first, then those of this song, then the nearest.

        The choice does not depend on this segment's labels, so an edit changes the sound only where it was made.
        """
        number, voice = record.song.number, (record.song.singer, record.language)
        songs = {
            other.song.number for other in self._project.songs.all() if (other.song.singer, other.language) == voice
        }
        usable = (Status.APPROVED, Status.DRAFT)
        others = [o for o in self._project.overview.listing() if o.song in songs and o.status in usable]
        others.sort(key=lambda other: (other.status != Status.APPROVED, other.song != number, other.id))
        chosen: list[Listed] = []
        counts = Counter[str]()
        for other in others:
            wanted = _SAMPLES_WANTED if len(chosen) < _MOST_SOURCES else 1
            if other.id != segment.id and any(counts[name] < wanted for name in other.phones.split()):
                chosen.append(other)
                counts.update(other.phones.split())
        return chosen

    def _read_timbres(self, song: int, revision: int) -> Timbres:
        record, segment = self._project.songs.get(song), self._project.history.at(revision)
        sound = self._project.read_vocal(record, segment.start, segment.end)
        return _timbres_of(segment, sound, self._project.vocal(record).pitch)


def sing_labels(segment: Segment, timbres: Timbres, table: PhoneTable, tuning: float) -> Floats:
    frames = -(-(segment.end - segment.start) * MEL_RATE // (SAMPLE_RATE * MEL_HOP))
    times = segment.start + mel_times(frames) * SAMPLE_RATE
    envelope = np.full((frames, MEL_WINDOW // 2 + 1), _SILENT_LEVEL, dtype=np.float32)
    voiced, notes = np.zeros(frames, dtype=bool), np.full(frames, np.nan, dtype=np.float32)
    for start, end, phone in phone_tier(segment):
        first, last = np.searchsorted(times, [start, end])
        if phone.name != SILENCE:
            envelope[first:last] = _stages(last - first) @ timbres[phone.name]
            voiced[first:last] = phone.name != BREATH and articulation(phone.name, table).voiced
    for start, end, note in note_tier(segment):
        notes[slice(*np.searchsorted(times, [start, end]))] = np.nan if note.midi is None else note.midi + tuning / 100
    pitch = np.where(voiced & ~np.isnan(notes), gaussian_filter1d(bridged(notes), 0.8), np.float32("nan"))
    return sound_from_envelope(torch.from_numpy(envelope).exp(), pitch).numpy()


def _stages(frames: int) -> NDArray:
    """How much each frame of a phone is its beginning, middle and end: shaped (frames, 3)."""
    position, edge = np.arange(frames) + 0.5, min(_EDGE_FRAMES, max(frames, 1) / 2)
    beginning, end = np.clip(1 - position / edge, 0, 1), np.clip(1 - (frames - position) / edge, 0, 1)
    return np.stack([beginning, 1 - beginning - end, end], axis=1)


def _timbres_of(segment: Segment, sound: Floats, curve: Floats) -> Timbres:
    """`sound` is the segment's, and `curve` the pitch of its song."""
    mel = log_mel(resample(sound, SAMPLE_RATE, MEL_RATE))
    seconds = samples_to_seconds(segment.start) + mel_times(len(mel))
    envelope = envelope_of(mel, pitch_at(curve, seconds)).log().numpy()
    # Songs differ in level, so each segment's loud frames are brought to the same.
    envelope -= np.percentile(np.log(np.exp(envelope).mean(axis=1)), 95) + 4.6
    sums, weights = defaultdict[str, NDArray](lambda: np.zeros(1)), defaultdict[str, NDArray](lambda: np.zeros(1))
    for start, end, phone in phone_tier(segment):
        first, last = np.searchsorted(seconds * SAMPLE_RATE, [start, end])
        if last > first:
            stages = _stages(last - first) + 0.01
            sums[phone.name] = sums[phone.name] + stages.T @ envelope[first:last]
            weights[phone.name] = weights[phone.name] + stages.sum(axis=0)[:, None]
    return {name: (sums[name] / weights[name]).astype(np.float32) for name in sums}


@lru_cache(maxsize=200)
def _synthetic_timbre(ipa: str | None) -> NDArray:
    """Of a phone between two vowels, or of a breath."""
    name, starts = "it" if ipa else BREATH, [seconds_to_samples(seconds) for seconds in (0, 0.2, 0.32, 0.5)]
    phones = [Phone(each, start) for each, start in zip(("a", name, "a"), starts, strict=False)]
    parts = [phone if phone.name == BREATH else Syllable((phone,), (Note(55),), Word("")) for phone in phones]
    segment = Segment("", 0, starts[-1], tuple(parts))
    sound = sing_segment(segment, {"a": "ə", "it": ipa or "ə"}, Singer())
    return _timbres_of(segment, sound, np.full(1, 55, dtype=np.float32))[name]
