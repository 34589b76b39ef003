import numpy as np
import pytest
import soundfile

from annotations import edits
from annotations.errors import InputError
from annotations.formats.opencpop import SPLITS, read_scores, read_side_file
from annotations.formats.textgrid import read_tiers
from annotations.segment import Phone, Segment, Status, Word, segment_id
from annotations.song import Song
from annotations.syllables import syllabify
from curation.exchange.exporting import export
from curation.lyrics.language import Language
from curation.settings import Format
from curation.sound.audio import write_audio
from tests.acting import do

OTHER = Language("other.txt", {"a": "a"}, {"a": [("a",)]})


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_tiny_song(project, digest):
    number = project.songs.add(Song(0, "tiny", 9000, "a"), OTHER, digest=digest, suffix="").song.number
    write_audio(project.vocal_path(digest), np.zeros(9000, dtype=np.float32))
    segment = Segment(segment_id(number, 1), 0, 9000, tuple(syllabify(Word("a"), [Phone("a", 0)], OTHER.phones)))
    project.songs.store_draft(Song(number, "", 9000, "", segments=(segment,)))


def songs_by_split(out):
    return {split: {score.id[:4] for score in read_scores(out / "segments" / f"{split}.txt")} for split in SPLITS}


def test_each_line_has_a_wav_of_its_length(corpus):
    scores = read_scores(corpus / "segments" / "transcriptions.txt")
    assert len(scores) == 4
    for score in scores:
        info = soundfile.info(corpus / "segments" / "wavs" / f"{score.id}.wav")
        assert (info.frames, info.samplerate, info.channels, info.subtype) == (score.length, 44_100, 1, "PCM_16")


def test_only_approved_segments_are_exported_unless_drafts_are_asked_for(project, drafts, tmp_path):
    with pytest.raises(InputError, match="approve some"):
        export(project, tmp_path / "out")
    for name, status in zip(drafts, (Status.APPROVED, Status.FLAGGED, Status.EXCLUDED), strict=False):
        do(project, name, edits.SetStatus(status))
    assert export(project, tmp_path / "out", drafts=True).left_out == {"flagged": 1, "excluded": 1}
    export(project, tmp_path / "out")
    assert [path.stem for path in (tmp_path / "out" / "segments" / "wavs").iterdir()] == [drafts[0]]


def test_an_export_is_repeatable_and_harms_no_other_file(project, tmp_path):
    out = tmp_path / "out"
    export(project, out, drafts=True)
    (out / "mine.txt").write_text("keep", encoding="utf-8")
    before = contents(out)
    export(project, out, drafts=True)
    assert contents(out) == before
    (out / "textgrids" / "0001.TextGrid").write_text("corrected in Praat", encoding="utf-8")
    before = contents(out)
    with pytest.raises(InputError, match=r"0001\.TextGrid: was changed"):
        export(project, out, drafts=True)
    assert contents(out) == before


def test_a_song_is_in_one_split_and_stays_there(project, tmp_path):
    earlier = dict.fromkeys(SPLITS, frozenset())
    for batch in range(3):
        for index in range(7):
            add_tiny_song(project, f"{batch}-{index}")
        export(project, tmp_path / "out", drafts=True)
        splits = songs_by_split(tmp_path / "out")
        assert all(earlier[split] <= splits[split] for split in SPLITS)
        earlier = splits
    assert [len(earlier[split]) for split in SPLITS] == [18, 2, 2]


def test_languages_whose_phone_names_clash_are_written_in_ipa(project, tmp_path):
    add_tiny_song(project, "other")
    export(project, tmp_path / "out", drafts=True)
    table = read_side_file(tmp_path / "out" / "segments").phones
    sung = {
        entry.phone for score in read_scores(tmp_path / "out/segments/transcriptions.txt") for entry in score.entries
    }
    assert {"ə", "a"} <= sung <= {*table, "SP", "AP"}


def test_textgrids_are_named_after_their_songs(project, tmp_path):
    export(project, tmp_path / "out", form=Format.TEXTGRID, drafts=True)
    assert read_tiers(tmp_path / "out" / "Kabir demo.TextGrid")["words"][1].label == "बुरा"
