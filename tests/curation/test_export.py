from itertools import count
from pathlib import Path

import numpy as np
import pytest
import soundfile

from annotations import edits
from annotations.errors import InputError
from annotations.formats.opencpop import SPLITS, read_scores
from annotations.formats.side_file import read_side_file
from annotations.formats.textgrid import read_tiers
from annotations.segment import Phone, Segment, Status, Word, segment_id
from annotations.syllables import syllabify
from annotations.tally import Tally, gap_fillers
from curation.exchange.exporting import export
from curation.lyrics.language import Language
from curation.settings import Format
from tests.acting import contents, do, store

OTHER = Language("other.txt", {"a": "a"}, {"a": [("a",)]})


def add_tiny_song(project):
    segment = Segment(segment_id(1, 1), 0, 9000, tuple(syllabify(Word("a"), [Phone("a", 0)], OTHER.phones)))
    return store(project, [segment], np.zeros(9000, dtype=np.float32), language=OTHER)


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
    for _ in range(3):
        for _ in range(7):
            add_tiny_song(project)
        export(project, tmp_path / "out", drafts=True)
        splits = songs_by_split(tmp_path / "out")
        assert all(earlier[split] <= splits[split] for split in SPLITS)
        earlier = splits
    assert [len(earlier[split]) for split in SPLITS] == [18, 2, 2]


def test_languages_whose_phone_names_clash_are_written_in_ipa(project, tmp_path):
    add_tiny_song(project)
    export(project, tmp_path / "out", drafts=True)
    table = read_side_file(tmp_path / "out" / "segments").phones
    sung = {
        entry.phone for score in read_scores(tmp_path / "out/segments/transcriptions.txt") for entry in score.entries
    }
    assert {"ə", "a"} <= sung <= {*table, "SP", "AP"}


def test_textgrids_are_named_after_their_songs(project, tmp_path):
    export(project, tmp_path / "out", form=Format.TEXTGRID, drafts=True)
    assert read_tiers(tmp_path / "out" / "Kabir demo.TextGrid")["words"][1].label == "बुरा"


def test_a_split_that_a_person_chose_holds(project, tmp_path):
    project.songs.set_splits({1: "valid"})
    add_tiny_song(project)
    export(project, tmp_path / "out", drafts=True)
    assert songs_by_split(tmp_path / "out") == {"train": {"0002"}, "valid": {"0001"}, "test": set()}


def test_songs_come_out_equally_loud(project, truth, demo_sound, tmp_path):
    store(project, [truth], demo_sound / 8)
    export(project, tmp_path / "out", drafts=True)
    first, second = (soundfile.read(wav)[0].std() for wav in sorted((tmp_path / "out" / "wavs").iterdir()))
    assert first == pytest.approx(second, rel=0.06)


def test_a_corpus_with_an_error_is_never_written(project, drafts, tmp_path):
    start = project.history.get(drafts[0]).segment.syllables[0].phones[0].start
    do(project, drafts[0], edits.SplitPhone(start + 20))
    with pytest.raises(InputError, match="impossibly short"):
        export(project, tmp_path / "out", drafts=True)
    assert not (tmp_path / "out").exists()


def test_an_export_that_fails_while_it_is_put_in_place_leaves_the_earlier_one(project, drafts, tmp_path, monkeypatch):
    export(project, tmp_path / "out", drafts=True)
    before, moves, real = contents(tmp_path / "out"), count(), Path.replace
    do(project, drafts[0], edits.SetNote(0, 70))

    def failing(path, target):
        if "new" in path.parts and not path.name.startswith(".") and next(moves) == 5:
            raise OSError("the disk is gone")
        return real(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(OSError, match="gone"):
        export(project, tmp_path / "out", drafts=True)
    after = contents(tmp_path / "out")
    assert all(after[name] == data for name, data in before.items() if not name.startswith("."))


def test_the_card_gives_each_songs_source_as_text(project, tmp_path):
    project.songs.describe(1, source="<b>a|b</b>", licence="CC BY 4.0")
    export(project, tmp_path / "out", drafts=True)
    card = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert "| synthetic voice | \\<b\\>a\\|b\\</b\\> | CC BY 4.0 |" in card
    assert "| train | 1 | 4 |" in card


def test_the_draft_with_the_most_lacking_phones_is_offered_first():
    def tally(**phones):
        return Tally(phones, {}, {}, 0, [])

    drafts = {"common": tally(a=30), "both": tally(a=5, kh=1, z=2), "one": tally(z=1)}
    assert gap_fillers(tally(a=50, z=9), drafts, 3) == {"both": ["kh", "z"]}
