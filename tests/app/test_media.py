import numpy as np
import pytest

from app.editor.media import half_speed
from curation.sound.pitch import track_pitch


def test_half_speed_keeps_the_pitch_and_doubles_every_time(demo_sound):
    sound = demo_sound[: 5 * 44_100]
    slowed = half_speed(sound, 44_100)
    assert len(slowed) == 2 * len(sound)
    pitch = track_pitch(sound, 44_100)
    assert np.nanmedian(np.abs(track_pitch(slowed, 44_100)[::2][: len(pitch)] - pitch)) < 0.1
    assert np.argmax(np.abs(slowed) > 0.1) == pytest.approx(2 * np.argmax(np.abs(sound) > 0.1), abs=900)
