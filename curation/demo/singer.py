"""A formant synthesiser that sings a segment, so that the segment's labels are true of the sound."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from annotations.ipa import PLACES, Articulation, Manner, Quality
from annotations.phones import BREATH, PAUSES, PhoneTable, articulation
from annotations.segment import Segment
from annotations.tiers import note_tier, phone_tier
from annotations.units import SAMPLE_RATE
from curation.sound.audio import Floats, resample
from curation.sound.mel import MEL_RATE, istft, stft
from curation.sound.pitch import bridged
from curation.sound.vocoder import harmonics, minimum_phase

_HOP, _WINDOW = 120, 512
_FRAME = _HOP / MEL_RATE

# For each place: the second and third formant that it pulls towards, and the centre, width and level of its noise.
_PLACES = dict(zip(PLACES, [
    (850, 2200, 1200, 1.4, 0.05), (1000, 2300, 6000, 1.4, 0.04), (1550, 2700, 5500, 0.9, 0.07),
    (1650, 2700, 7000, 0.4, 0.22), (2000, 2800, 3700, 0.5, 0.25), (1650, 1900, 2800, 0.45, 0.2),
    (2250, 3000, 3900, 0.4, 0.15), (1800, 2200, 1800, 0.35, 0.14), (1100, 2500, 1100, 0.4, 0.12),
    (1500, 2500, 1500, 1.0, 0.0),
], strict=True))  # fmt: skip
_CONSTRICTIONS = {  # The first formant, and how much of the voice gets through.
    Manner.NASAL: (260, 0.5), Manner.LATERAL: (340, 0.55), Manner.GLIDE: (300, 0.45), Manner.TAP: (330, 0.22),
    Manner.FRICATIVE: (280, 0.2), Manner.STOP: (220, 0.16), Manner.AFFRICATE: (240, 0.14),
}  # fmt: skip


@dataclass(frozen=True)
class Singer:
    """`size` scales the formants, `tilt` is the source's fall in dB an octave, and `vibrato` is in semitones."""

    size: float = 1.0
    tilt: float = 4.0
    breathiness: float = 0.03
    vibrato: float = 0.25
    glide_seconds: float = 0.022
    seed: int = 0


@dataclass(frozen=True)
class _Gesture:
    """What the voice aims at for a while. `muffled` takes away the highs, as a closed mouth does."""

    formants: tuple[float, float, float] = (500, 1500, 2500)
    voice: float = 0.0
    breath: float = 0.0
    friction: float = 0.0
    friction_hz: float = 3000
    friction_octaves: float = 1.0
    nasal: float = 0.0
    muffled: float = 0.0


def sing_segment(segment: Segment, table: PhoneTable, singer: Singer) -> Floats:
    """44.1 kHz sound for a segment that starts at 0."""
    random = np.random.default_rng(singer.seed)
    frames = _frame(segment.end) + 1
    tracks = np.zeros((frames, 10))
    spans = phone_tier(segment)
    sounds = [None if phone.name in PAUSES else articulation(phone.name, table) for _, _, phone in spans]
    for i, (start, end, phone) in enumerate(spans):
        near = next((s.quality for s in [*sounds[i : i + 3], *sounds[i::-1]] if s and s.quality), (0.4, 0.5, 0))
        sound, level, colour = sounds[i], random.uniform(0.8, 1.15), random.normal(1, 0.025, 3)
        gestures = _gestures(sound, near, (end - start) / SAMPLE_RATE) if sound else _pause(phone.name, near)
        for share, g in gestures:
            first = _frame(start + share * (end - start))
            sources = np.multiply([g.voice, g.breath + g.voice * singer.breathiness, g.friction], level)
            tracks[first:] = [*g.formants * colour, *sources, g.friction_hz, g.friction_octaves, g.nasal, g.muffled]
    # The tongue is slower than the changes of source.
    tracks[:, :3] = gaussian_filter1d(tracks[:, :3], 0.016 / _FRAME, axis=0) * singer.size
    tracks[:, 3:] = gaussian_filter1d(tracks[:, 3:], 0.004 / _FRAME, axis=0)
    sound_24k = _render(tracks, pitch_curve(segment, singer, _FRAME, frames), singer, random)
    return np.resize(resample(sound_24k, MEL_RATE, SAMPLE_RATE), segment.end)


def pitch_curve(segment: Segment, singer: Singer, period: float, frames: int) -> Floats:
    """The notes joined by glides, with a vibrato that grows on each, every `period` seconds."""
    random = np.random.default_rng(singer.seed)
    times = (np.arange(frames) + 0.5) * period
    notes, age = np.full(frames, np.nan, dtype=np.float32), np.zeros(frames)
    for start, end, note in note_tier(segment):
        inside = (times >= start / SAMPLE_RATE) & (times < end / SAMPLE_RATE)
        notes[inside], age[inside] = note.midi or np.nan, times[inside] - start / SAMPLE_RATE
    depth = gaussian_filter1d(np.clip((age - 0.25) / 0.4, 0, 1), 0.03 / period) * singer.vibrato
    drift = gaussian_filter1d(random.normal(0, 1, frames), 0.04 / period)
    curve = gaussian_filter1d(bridged(notes), singer.glide_seconds / period)
    vibrato = depth * np.sin(2 * np.pi * random.uniform(5, 6.2) * times)
    return (curve + vibrato + 0.05 * drift / drift.std()).astype(np.float32)


def _frame(sample: float) -> int:
    return round(sample / SAMPLE_RATE / _FRAME)


def _vowel_formants(quality: Quality) -> tuple[float, float, float]:
    height, back, rounded = quality
    front = 1650 + 620 * height
    return 760 - 470 * height, front + back * (1080 - front) - 280 * rounded, 2500 + 350 * height * (1 - back)


def _pause(name: str, near: Quality) -> list[tuple[float, _Gesture]]:
    rest = _Gesture(_vowel_formants(near))
    return [(0, _Gesture((700, 1600, 2700), breath=0.07) if name == BREATH else rest)]


def _gestures(sound: Articulation, near: Quality, seconds: float) -> list[tuple[float, _Gesture]]:
    """Each gesture with the share of the phone at which it starts. `near` is the closest vowel."""
    vowel = _Gesture(_vowel_formants(near), voice=1.0)
    if sound.final_quality is not None:
        vowel = replace(vowel, nasal=0.7 * sound.nasalised)
        return [(0, vowel), (0.7, replace(vowel, formants=_vowel_formants(sound.final_quality)))]
    aspiration = replace(vowel, voice=0.35 * sound.voiced, breath=0.3, muffled=0.4 * sound.voiced)
    if sound.place == "glottal":
        return [(0, aspiration if sound.manner is Manner.FRICATIVE else replace(vowel, voice=0.03))]
    second, third, noise_hz, octaves, noise = _PLACES[sound.place or "alveolar"]
    if sound.palatalised:
        second = 2150
    first, voice = _CONSTRICTIONS[sound.manner]
    formants = (first, 0.7 * second + 0.3 * vowel.formants[1], 1700 if sound.rhotic else third)
    is_nasal = sound.manner is Manner.NASAL
    held = _Gesture(formants, voice * sound.voiced, 0, 0, noise_hz, octaves, is_nasal, 0.6 if is_nasal else 0.2)
    hiss = replace(held, friction=noise * (0.6 if sound.voiced else 1))
    open_at = 1 - min(0.45, 0.07 / seconds) if sound.aspirated else 1.0
    if sound.manner in (Manner.STOP, Manner.AFFRICATE):
        release = min(0.45 * open_at, (0.05 if sound.manner is Manner.AFFRICATE else 0.016) / seconds)
        gestures = [(0.0, replace(held, muffled=1.5)), (open_at - release, hiss)]
    else:
        gestures = [(0.0, hiss if sound.manner is Manner.FRICATIVE else held)]
    return [*gestures, (open_at, aspiration)] if sound.aspirated else gestures


def _render(tracks: NDArray, pitch: Floats, singer: Singer, random: np.random.Generator) -> Floats:
    f1, f2, f3, voice, breath, friction, noise_hz, octaves, nasal, muffled = torch.from_numpy(
        tracks.T[..., None]
    ).float()
    hz = torch.linspace(1, MEL_RATE / 2, _WINDOW // 2 + 1)

    def resonance(centre: torch.Tensor | float, width: torch.Tensor | float) -> torch.Tensor:
        return centre**2 / ((centre**2 - hz**2) ** 2 + (width * hz) ** 2).sqrt()

    tract = resonance(f1, 90 + 110 * nasal) * resonance(f2, 110 + 120 * nasal) * resonance(f3, 170)
    for centre in (3500, 4500, 5500, 6500):
        tract = tract * resonance(centre * singer.size, centre / 9)
    tract = tract.clamp(max=40) + 0.15
    tract = tract * (1 + nasal * (resonance(260, 110) * 0.6 - 0.75 * torch.exp(-(((hz - 950) / 300) ** 2))))
    source = (1 + (hz / 250) ** 2) ** (-singer.tilt / 12) * (1 + (hz / 450) ** 2) ** (-muffled / 1.4)
    band = torch.exp(-((torch.log2(hz / (noise_hz * singer.size)) / octaves) ** 2) / 2) + 0.04
    noise = stft(torch.from_numpy(random.normal(0, 1, len(pitch) * _HOP)).float(), _WINDOW, _HOP)
    voiced = stft(harmonics(pitch, _HOP), _WINDOW, _HOP) * minimum_phase(tract * source) * voice
    unvoiced = noise * (breath * tract * 0.2 * hz / (hz + 700) + friction * band * 1.2 + 0.0006)
    sound = istft(voiced + unvoiced, _WINDOW, _HOP).numpy()
    return sound * (0.7 / np.abs(sound).max())
