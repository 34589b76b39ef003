import numpy as np
import pytest

from annotations import edits
from annotations.phones import HINDI
from annotations.tiers import note_tier, phone_tier
from curation.audition import Auditions
from curation.sound.mel import log_mel, mel_times
from curation.sound.pitch import pitch_at, track_pitch


@pytest.fixture(scope="module")
def segment(annotated):
    return annotated.history.of_song(1)[0].segment


@pytest.fixture(scope="module")
def sing(annotated):
    auditions = Auditions(annotated)
    return lambda labels: auditions.sing(annotated.songs.get(1), labels)[0]


def test_it_sings_the_labelled_notes(segment, sing):
    curve = track_pitch(sing(segment), 24_000)
    middles = np.array([(0.3 * start + 0.7 * end - segment.start) / 44_100 for start, end, _ in note_tier(segment)])
    assert np.nanmax(np.abs(pitch_at(curve, middles) - [note.midi for note in segment.notes])) < 0.4


@pytest.mark.parametrize("kind", ["vowel", "vowel that the singer never sings", "boundary", "note"])
def test_a_wrong_label_changes_the_sound_there_and_nowhere_else(segment, sing, kind):
    index = next(i for i, phone in enumerate(segment.phones) if phone.name == "aa")
    start, end, _ = phone_tier(segment)[index]
    edit, (start, end) = {
        "vowel": (edits.RenamePhone(index, "ii"), (start, end)),
        "vowel that the singer never sings": (edits.RenamePhone(index, "uu~"), (start, end)),
        "boundary": (edits.MoveBoundary(index, start + 5000), (start, start + 5000)),
        "note": (edits.SetNote(1, segment.notes[1].midi + 2), note_tier(segment)[1][:2]),
    }[kind]
    right, wrong = log_mel(sing(segment)), log_mel(sing(edits.apply(edit, segment, HINDI)))
    # Above 3 kHz the harmonics are mixed with noise, and their phases decide the detail.
    change = (right - wrong)[:, :55].abs().mean(dim=1).numpy()
    times = segment.start + mel_times(len(change)) * 44_100
    assert change[(times > start) & (times < end)].mean() > 0.5
    elsewhere = change[(times < start - 3500) | (times > end + 3500)]
    assert elsewhere.mean() < 0.1
    assert np.convolve(elsewhere, np.ones(10) / 10).max() < 0.3
