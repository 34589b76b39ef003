"""More kinds of sound than the corpora hold: other voices, melodies, rooms and a band behind the singer."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, fftconvolve, sosfilt

from annotations.phones import BREATH, SILENCE, PhoneTable, articulation
from annotations.segment import Part, Phone, Segment, Word
from annotations.tiers import Span, phone_tier
from annotations.units import SAMPLE_RATE, seconds_to_samples
from curation.demo.singer import Singer, sing_segment
from curation.demo.song import Melody, set_word
from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_HOP, MEL_RATE, log_mel, mel_times
from curation.sound.pitch import midi_to_hz, pitch_at, track_pitch
from curation.sound.vocoder import envelope_of, sound_from_envelope

Labelled = tuple[Floats, list[Span[str]]]
"""24 kHz sound, and its phones in 44.1 kHz samples."""


def other_speed(sound: Floats, phones: Sequence[Span[str]], random: Generator) -> Labelled:
    """Played faster or slower, which moves pitch and formants together."""
    speed = float(np.exp(random.uniform(-0.16, 0.24)))
    return resample(sound, MEL_RATE * speed, MEL_RATE), [
        Span(round(a / speed), round(b / speed), p) for a, b, p in phones
    ]


def other_melody(sound: Floats, phones: Sequence[Span[str]], table: PhoneTable, random: Generator) -> Labelled:
    """The same phones held for other lengths on another tune. This also turns speech into singing."""
    mel = log_mel(sound)
    pitch = pitch_at(track_pitch(sound, MEL_RATE), mel_times(len(mel)))
    per_frame = SAMPLE_RATE * MEL_HOP / MEL_RATE
    tempo, melodies = np.exp(random.uniform(np.log(0.16), np.log(0.55))), _melodies(random)
    sources, targets, timed = [phones[0].start / per_frame], [0.0], []
    notes: list[tuple[float, float]] = []
    for start, end, name in phones:
        first, length, now = start / per_frame, (end - start) / per_frame, targets[-1]
        new_length = min(length, 60) if name not in table else length * random.uniform(0.8, 1.3)
        sung_again = []
        if name in table and articulation(name, table).is_vowel:
            melody = next(melodies)
            new_length = max(length * 0.7, tempo * sum(beats for _, beats in melody) * MEL_RATE / MEL_HOP)
            midis, beats = np.array(melody).T
            notes += zip(now + new_length * (beats.cumsum() - beats) / beats.sum(), midis, strict=True)
            # Some lyrics write a vowel again for its second note.
            if len(melody) == 2 and melody[0][0] != melody[1][0] and new_length > 16 and random.random() < 0.5:
                sung_again = [notes[-1][0]]
            # The way into and out of a vowel keeps its pace; only its middle is held.
            edge = min(0.4 * length, 4)
            sources += [first + edge, first + length - edge]
            targets += [now + min(edge * 1.3, 0.45 * new_length), now + new_length - min(edge * 1.3, 0.45 * new_length)]
        sources.append(first + length)
        targets.append(now + new_length)
        cuts = [now, *sung_again, targets[-1]]
        timed += [Span(round(a * per_frame), round(b * per_frame), name) for a, b in pairwise(cuts)]
    frames = np.arange(int(targets[-1])) + 0.5
    source = np.clip(np.interp(frames, targets, sources) - 0.5, 0, len(mel) - 1.001)
    logs, whole, part = envelope_of(mel, pitch).log(), source.astype(int), torch.from_numpy(source % 1).float()
    envelope = torch.lerp(logs[whole], logs[whole + 1], part[:, None]).exp()
    onsets, midis = np.array(notes).T
    tune = gaussian_filter1d(midis[np.maximum(np.searchsorted(onsets, frames) - 1, 0)], random.uniform(1, 4))
    tune += random.uniform(0, 0.7) * np.sin(frames * random.uniform(0.33, 0.42))
    tune += gaussian_filter1d(random.normal(0, 0.3, len(tune)), 3)
    tune[np.isnan(pitch[np.rint(source).astype(int)])] = np.nan
    return sound_from_envelope(envelope, tune.astype(np.float32), seed=int(random.integers(2**31))).numpy(), timed


def synthetic_song(words: Sequence[Sequence[str]], table: PhoneTable, random: Generator) -> Labelled:
    """A random synthetic singer on a random tune."""
    tempo, drawl = np.exp(random.uniform(np.log(0.15), np.log(0.45))), random.uniform(0.7, 1.35)
    melodies = ([(midi, tempo * beats) for midi, beats in melody] for melody in _melodies(random))
    parts: list[Part] = []
    now = 0
    for index, reading in enumerate(words):
        if not index or random.random() < 0.2:
            parts.append(Phone(BREATH if random.random() < 0.5 else SILENCE, now))
            now += seconds_to_samples(random.uniform(0.12, 0.6))
        syllables, now = set_word(Word(""), reading, melodies, now, table, drawl=drawl * random.uniform(0.8, 1.25))
        parts += syllables
    segment = Segment("", 0, now + seconds_to_samples(0.3), (*parts, Phone(SILENCE, now)))
    size, tilt, breathiness, vibrato, glide = random.uniform([0.9, 2, 0.01, 0, 0.01], [1.22, 8, 0.15, 0.7, 0.05])
    singer = Singer(size, tilt, breathiness, vibrato, glide, int(random.integers(2**31)))
    sound = resample(sing_segment(segment, table, singer), SAMPLE_RATE, MEL_RATE)
    return sound, [Span(start, end, phone.name) for start, end, phone in phone_tier(segment)]


def _melodies(random: Generator) -> Iterator[Melody]:
    """Lengths are in beats."""
    centre = int(random.integers(47, 69))
    while True:
        count = random.choice([1, 2, 3, 6], p=[0.72, 0.17, 0.08, 0.03])
        first = centre + int(random.integers(-4, 5))
        yield [(first + int(random.integers(-2, 3)), random.choice([0.5, 0.8, 1, 2])) for _ in range(count)]


def other_room(sound: Floats, random: Generator) -> Floats:
    """Perhaps reverberation, a band, noise and a dull microphone."""
    if random.random() < 0.55:
        sound = with_reverb(sound, random.uniform(0.3, 1.8), random.uniform(-20, -4), random)
    if random.random() < 0.5:
        sound = mixed(sound, band(len(sound), random), random.uniform(-28, -10))
    if random.random() < 0.4:
        sound = mixed(sound, noise(len(sound), random), random.uniform(-50, -22))
    if random.random() < 0.3:
        edges = [random.uniform(50, 300), random.uniform(3500, 9000)]
        sound = sosfilt(butter(2, edges, "bandpass", fs=MEL_RATE, output="sos"), sound).astype(np.float32)
    return sound


def with_reverb(sound: Floats, seconds: float, level_db: float, random: Generator) -> Floats:
    """`seconds` is the time in which the tail falls by 60 dB."""
    times = np.arange(int(seconds * MEL_RATE)) / MEL_RATE
    tail = random.normal(0, 1, len(times)) * 10 ** (-3 * times / seconds) * (times > random.uniform(0.005, 0.03))
    tail = sosfilt(butter(1, random.uniform(2000, 10_000), fs=MEL_RATE, output="sos"), tail)
    return mixed(sound, fftconvolve(sound, tail)[: len(sound)], level_db)


def mixed(sound: Floats, other: Floats, level_db: float) -> Floats:
    return (sound + other * (sound.std() / (other.std() + 1e-9) * 10 ** (level_db / 20))).astype(np.float32)


def noise(length: int, random: Generator) -> Floats:
    colour = butter(1, random.uniform(100, 8000), fs=MEL_RATE, output="sos")
    return sosfilt(colour, random.normal(0, 1, length)).astype(np.float32)


def band(length: int, random: Generator) -> Floats:
    """A few plucked or bowed instruments and a drum."""
    total = np.zeros(length, dtype=np.float32)
    beat, key = int(random.uniform(0.15, 0.45) * MEL_RATE), random.integers(12)
    cycle = np.arange(1024) * 2 * np.pi / 1024
    for lowest in random.choice([28, 40, 52, 52, 64], random.integers(3, 7)):
        partials = np.arange(1, 4 + 600 // int(lowest))
        wave = (random.uniform(0.2, 1, len(partials)) / partials ** random.uniform(0.5, 1.6)) @ np.sin(
            np.outer(partials, cycle)
        )
        span, decay, gain = beat * random.choice([1, 2, 4, 8]), random.choice([0.3, 3, 8]), random.uniform(0.3, 1)
        for start in range(0, length, span):
            times = np.arange(min(span, length - start)) / MEL_RATE
            hz = midi_to_hz(lowest + key + random.choice([0, 2, 4, 5, 7, 9, 12]))
            shape = np.exp(-decay * times) * np.minimum(1, np.minimum(times, times[::-1]) * 30 * decay)
            total[start : start + span] += gain * shape * wave[(times * hz * 1024).astype(int) % 1024]
    for _ in range(random.integers(4)):
        times = np.arange(beat) / MEL_RATE
        centre = np.exp(random.uniform(np.log(80), np.log(5500)))
        hit = sosfilt(
            butter(1, [centre / 2, centre * 2], "bandpass", fs=MEL_RATE, output="sos"), random.normal(0, 1, beat)
        )
        hit *= np.exp(-times * random.uniform(12, 60)) / hit.std() * random.uniform(0.5, 2.5)
        total += np.outer(random.random(length // beat + 1) < 0.5, hit).ravel()[:length]
    return total
