"""Audio in every container, copies of one recording, and vocals that were separated elsewhere."""

import av
import numpy as np
import pytest

from annotations import edits
from annotations.errors import InputError
from annotations.phones import HINDI
from curation.adding import Details, add_songs
from curation.annotating import annotate
from curation.demo.singer import Singer, sing_segment
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.folder import Project
from curation.recordings import Recording
from curation.settings import Models
from curation.sound.audio import decode, write_audio
from curation.stems import bring_stem, read_sound
from tests.acting import do, encode
from training.variety import band


@pytest.fixture(scope="module")
def backing(demo_sound):
    sound = band(len(demo_sound), np.random.default_rng(0))
    return sound * (demo_sound.std() / sound.std())


def add(project, audio, demo_file, **details):
    return add_songs(project, [Recording(audio, demo_file.with_suffix(".txt"))], HINDI_LANGUAGE, Details(**details))


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_u8", 22_050, "mono"),
        ("a.WAV", "pcm_s24le", 96_000, "5.1"),
        ("-a b#%.flac", "flac", 48_000, "stereo"),
        ("गीत: 1?.mp3", "mp3", 48_000, "stereo"),
        ("a.ogg", "vorbis", 32_000, "stereo"),
        ("a.opus", "libopus", 48_000, "mono"),
        ("a.m4a", "aac", 44_100, "stereo"),
        ("a.mp4", "aac", 48_000, "mono"),
        ("a.webm", "libopus", 48_000, "stereo"),
    ],
)
def test_the_same_audio_in_any_container_is_read_and_noticed(
    project, demo_file, demo_sound, tmp_path, name, codec, rate, layout
):
    encode(tmp_path / name, demo_sound, codec, rate, layout)
    assert len(decode(tmp_path / name)) == pytest.approx(len(demo_sound), abs=3000)
    assert "is in the project already" in add(project.path, tmp_path / name, demo_file, vocals=True).notices[0]


def test_another_take_of_the_same_length_is_another_song(project, demo_file, truth, tmp_path):
    write_audio(tmp_path / "take.wav", sing_segment(truth, HINDI, Singer(size=1.15, seed=3)))
    assert add(project.path, tmp_path / "take.wav", demo_file, vocals=True).done == ["take"]


def test_a_recording_over_two_hours_is_refused_from_its_header(tmp_path):
    with av.open(str(tmp_path / "long.wav"), "w") as container:
        stream, frame = container.add_stream("pcm_u8", 100, layout="mono"), av.AudioFrame("u8", "mono", 730_000)
        frame.rate = 100
        container.mux(stream.encode(frame))
    with pytest.raises(InputError, match="limit of 2 hours"):
        decode(tmp_path / "long.wav")


@pytest.mark.parametrize("delay", [1105, -30_000])
def test_a_stem_is_put_in_time_and_the_labels_stay(demo_file, demo_sound, backing, tmp_path, delay):
    write_audio(tmp_path / "mix.wav", (demo_sound + backing) / 3)
    write_audio(tmp_path / "leaky.wav", demo_sound + backing / 3)
    add(tmp_path / "P", tmp_path / "mix.wav", demo_file, stem=tmp_path / "leaky.wav")
    annotate(project := Project(tmp_path / "P"), models=Models())
    first = project.overview.listing()[0]
    corrected = do(project, first.id, edits.SetNote(0, 70))
    write_audio(tmp_path / "clean.wav", np.pad(demo_sound, (max(0, delay), 0))[max(0, -delay) :] / 2)
    assert (
        f"{abs(delay) / 44.1:.1f} ms"
        in add(project.path, tmp_path / "mix.wav", demo_file, stem=tmp_path / "clean.wav").notices[0]
    )
    record, span = project.songs.get(1), slice(50_000, 300_000)
    assert np.allclose(project.read_vocal(record)[span], demo_sound[span] / 2, atol=1e-4)
    assert np.corrcoef(read_sound(project, record, "accompaniment", span.start, span.stop), backing[span])[0, 1] > 0.99
    assert project.history.get(first.id).segment == corrected
    assert (first.defects, project.overview.listing()[0].defects) == ("heavy bleed", "")


def test_a_stem_of_another_recording_is_refused(project, backing, tmp_path):
    write_audio(tmp_path / "other.wav", backing)
    with pytest.raises(InputError, match="is not a part of"):
        bring_stem(project, project.songs.get(1), tmp_path / "other.wav")


def test_only_the_clipped_segment_is_marked(demo_file, demo_sound, tmp_path):
    loud = demo_sound.copy()
    loud[44_100:200_000] = (8 * loud[44_100:200_000]).clip(-0.9, 0.9)
    write_audio(tmp_path / "loud.wav", loud)
    add(tmp_path / "P", tmp_path / "loud.wav", demo_file, vocals=True)
    annotate(Project(tmp_path / "P"), models=Models())
    assert [each.defects for each in Project(tmp_path / "P").overview.listing()] == ["clipping", "", "", ""]
