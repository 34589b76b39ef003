"""Notes from synthetic singing with known ornaments, through the real pitch tracker."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from annotations.phones import HINDI
from annotations.segment import Note, Phone, Syllable, Word
from curation.notes import find_notes
from curation.sound.pitch import track_pitch
from curation.sound.vocoder import harmonics

STEP = 0.005


def line(*points):
    """A pitch curve through (seconds, MIDI) points."""
    times, pitches = zip(*points, strict=True)
    return gaussian_filter1d(np.interp(np.arange(0, times[-1], STEP), times, pitches), 2)


def vibrato(curve, depth, hz=5.5):
    return curve + depth * np.sin(2 * np.pi * hz * STEP * np.arange(len(curve)))


def melody_of(curve, starts=(0,), **options):
    sound = lfilter([0.02], [1, -0.95], harmonics(curve, 120).numpy()).astype(np.float32)
    vowels = [Syllable((Phone("aa", round(44_100 * start)),), (Note(None),), Word("आ")) for start in starts]
    return find_notes(vowels, round(len(curve) * STEP * 44_100), track_pitch(sound, 24_000), HINDI, **options)


ORNAMENTS = {
    "wide vibrato": (vibrato(line((0, 60), (2, 60)), 1.0), [60]),
    "slow vibrato": (vibrato(line((0, 60), (2, 60)), 0.7, hz=4), [60]),
    "scoop": (line((0, 56), (0.18, 60), (1, 60)), [60]),
    "fall at the end": (line((0, 60), (0.8, 60), (1, 55)), [60]),
    "meend": (line((0, 60), (0.5, 60), (1.1, 67), (1.6, 67)), [60, 67]),
    "slow meend": (line((0, 64), (0.5, 64), (1.5, 60), (2, 60)), [64, 60]),
    "kan": (line((0, 60), (0.5, 60), (0.51, 62), (0.58, 62), (0.59, 60), (1.2, 60)), [60]),
    "murki": (line((0, 60), (0.4, 60), (0.45, 62), (0.51, 60), (0.57, 59), (0.63, 60), (1.2, 60)), [60]),
    "gamak": (vibrato(line((0, 60), (1.5, 60)), 1.8, hz=6.5), [60]),
    "a semitone up": (line((0, 60), (0.4, 60), (0.44, 61), (0.8, 61)), [60, 61]),
    "notes under vibrato": (
        vibrato(line((0, 60), (0.6, 60), (0.65, 62), (1.2, 62), (1.25, 59), (2, 59)), 0.5),
        [60, 62, 59],
    ),
}


@pytest.mark.parametrize("name", ORNAMENTS)
def test_ornaments_are_no_notes_and_real_changes_are_slurs(name):
    curve, notes = ORNAMENTS[name]
    assert [note.midi for note in melody_of(curve, tuning=0).parts[0].notes] == notes


def test_a_slur_lies_where_the_pitch_changes():
    assert melody_of(ORNAMENTS["a semitone up"][0]).parts[0].notes[1].slur / 44_100 == pytest.approx(0.42, abs=0.03)


def test_the_shortest_note_decides_what_is_an_ornament():
    turn = line((0, 60), (0.5, 60), (0.51, 62), (0.7, 62), (0.71, 60), (1.2, 60))
    counts = [len(melody_of(turn, shortest=seconds).parts[0].notes) for seconds in (0.1, 0.4)]
    assert counts == [3, 1]


@pytest.mark.parametrize("cents", [-42, 0, 35])
def test_the_tuning_is_found_and_notes_are_relative_to_it(cents):
    tune = [60, 62, 64, 67, 69, 67, 64, 62] * 3
    melody = melody_of(vibrato(np.repeat(tune, 100) + cents / 100, 0.2), starts=np.arange(len(tune)) / 2)
    assert melody.tuning == pytest.approx(cents, abs=7)
    assert [part.notes[0].midi for part in melody.parts] == tune


def test_a_pitch_between_two_notes_is_doubtful():
    sure, unsure = (melody_of(line((0, midi), (1, midi)), tuning=0).parts[0].notes[0] for midi in (60, 60.5))
    assert unsure.confidence < 0.5 < 0.9 < sure.confidence
