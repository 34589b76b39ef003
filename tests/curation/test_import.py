import shutil
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from annotations import edits
from annotations.errors import ConflictError, InputError
from annotations.formats.opencpop import read_scores
from annotations.formats.praat import read_grid, write_grid
from annotations.formats.textgrid import TIERS, write_textgrid
from annotations.segment import Phone, Segment, Status
from annotations.song import Tier
from annotations.tiers import text_of
from curation.annotating import annotate
from curation.corrections import Undo
from curation.exchange.exporting import export
from curation.exchange.importing import Terms, import_labels
from curation.exchange.returning import bring_back, write_for_praat
from curation.project.folder import Project
from curation.settings import Format, Models
from curation.sound.audio import decode, write_audio
from curation.sound.matching import delay_of_part
from tests.acting import contents, do, encode, store
from tests.strategies import segments

IMPORTABLE = [form for form in Format if form is not Format.MIDI]
PINYIN = (
    "2001000001|感受|SP g an an sh ou AP|rest G#4/Ab4 G#4/Ab4 F#4/Gb4 E4 E4 rest|"
    "0.1 0.4 0.4 0.2 0.5 0.5 0.2|0.1 0.1 0.3 0.2 0.2 0.3 0.2|0 0 0 1 0 0 0"
)


def imported(path, labels, **terms):
    outcome = import_labels(path, labels, Terms(**terms))
    assert not outcome.failures
    return Project(path)


def tier(project, name):
    return [
        span
        for segment in project.song(project.songs.all()[0]).segments
        if segment.syllables
        for span in TIERS[name](segment)
    ]


def plain_corpus(folder, line=PINYIN):
    write_audio(folder / "wavs" / "2001000001.wav", np.zeros(61_740, dtype=np.float32))
    (folder / "transcriptions.txt").write_text(line, encoding="utf-8")
    return folder


@pytest.mark.parametrize("form", IMPORTABLE)
@settings(max_examples=25)
@given(segments())
def test_export_import_and_export_again_gives_the_same_files(form, segment):
    with tempfile.TemporaryDirectory() as name:
        folder, end = Path(name), segment.end
        before = [Segment("0001000007", 0, segment.start, (Phone("SP", 0),), Status.EXCLUDED)] * bool(segment.start)
        sound = np.random.default_rng(0).normal(0, 0.01, end).astype(np.float32)
        store(first := Project(folder / "first", create=True), [*before, segment], sound)
        export(first, folder / "once", form=form, drafts=True)
        export(imported(folder / "second", folder / "once"), folder / "twice", form=form, drafts=True)
        assert contents(folder / "twice") == contents(folder / "once")


@pytest.mark.parametrize("form", IMPORTABLE)
def test_without_the_side_file_the_phones_and_notes_still_come_through(annotated, tmp_path, form):
    export(annotated, tmp_path / "out", form=form, drafts=True)
    for side_file in (tmp_path / "out").rglob("segments.json"):
        side_file.unlink()
    project = imported(tmp_path / "P", tmp_path / "out", approved=True)
    assert tier(project, "phones") == tier(annotated, "phones")
    assert annotate(project, models=Models()).done == ["0001"] * (form is Format.HTK)
    assert [note.label for note in tier(project, "notes")] == [note.label for note in tier(annotated, "notes")]
    assert (tier(project, "words") == tier(annotated, "words")) == (form not in (Format.HTK, Format.OPENVPI))
    assert {each.status for each in project.overview.listing()} == {Status.APPROVED}


def test_a_ds_file_is_imported_with_its_song(annotated, demo_file, tmp_path):
    export(annotated, tmp_path / "out", form=Format.OPENVPI, drafts=True)
    (tmp_path / "in").mkdir()
    shutil.copy(tmp_path / "out" / "ds" / "0001.ds", tmp_path / "in" / "doha.ds")
    shutil.copy(demo_file, tmp_path / "in")
    project = imported(tmp_path / "P", tmp_path / "in")
    assert all(tier(project, name) == tier(annotated, name) for name in ("phones", "segments"))


def test_a_csv_that_has_been_through_a_spreadsheet(annotated, tmp_path):
    export(annotated, out := tmp_path / "out", form=Format.OPENVPI, drafts=True)
    header, *rows = (out / "transcriptions.csv").read_text(encoding="utf-8").replace(",", ";").splitlines()
    text = "\r\n".join(["My songs;;", "", header.upper() + ";", *(row.lstrip("0") + ";" for row in rows), ";;;;;;"])
    (out / "transcriptions.csv").write_bytes(text.encode("utf-16"))
    assert all(tier(imported(tmp_path / name, out), name) == tier(annotated, name) for name in ("notes", "segments"))


def test_pinyin_is_imported_corrected_and_exported(tmp_path):
    project = imported(tmp_path / "P", plain_corpus(tmp_path / "in"))
    assert text_of(do(project, "2001000001", edits.RenamePhone(4, "an"))) == "感 受"
    export(project, tmp_path / "out", drafts=True)
    (found,), (given,) = (read_scores(tmp_path / name / "transcriptions.txt") for name in ("out/segments", "in"))
    assert found == replace(given, entries=tuple(replace(e, phone=e.phone.replace("ou", "an")) for e in given.entries))


def test_phones_of_no_known_class_need_a_table(tmp_path):
    plain_corpus(tmp_path / "in", PINYIN.replace("g an an sh ou", "K1 V1 V1 K2 V2"))
    (failure,) = import_labels(tmp_path / "P", tmp_path / "in", Terms()).failures
    assert ("“K1”" in failure, "a tab, and its IPA" in failure, (tmp_path / "P").exists()) == (True, True, False)
    (tmp_path / "table.txt").write_text("name\tipa\nK1\tk\nK2\ts\nV1\ta\nV2\to\n", encoding="utf-8")
    assert len(tier(imported(tmp_path / "P", tmp_path / "in", phones=tmp_path / "table.txt"), "syllables")) == 2


@pytest.mark.parametrize(
    ("second", "cause"), [("2002000001|x|a", "line 2: 3 fields"), (PINYIN.replace("2001", "2002"), "has no audio")]
)
def test_a_list_with_one_bad_line_imports_nothing(tmp_path, second, cause):
    (failure,) = import_labels(tmp_path / "P", plain_corpus(tmp_path / "in", f"{PINYIN}\n{second}"), Terms()).failures
    assert (cause in failure, (tmp_path / "P").exists()) == (True, False)


@pytest.mark.parametrize("tiers", [("words", "phones"), ("words",)])
def test_annotate_adds_only_what_a_textgrid_lacks_and_other_tiers_are_kept(demo_file, truth, tmp_path, tiers):
    folder, remark = (
        shutil.copytree(demo_file.parent, tmp_path / "in"),
        Tier("remarks", ((1.5, 1.5, "nice"),), points=True),
    )
    write_textgrid(grid := folder / "DOHA.textgrid", [truth], truth.end, tiers=tiers, others=[remark])
    grid.write_text(grid.read_text(encoding="utf-8").replace('"words"', '"S - Words"'), encoding="utf-16")
    annotate(project := imported(tmp_path / "P", folder), models=Models())
    assert all(
        [s for s in tier(project, n) if s.label.islower() or n == "words"]
        == [s for s in TIERS[n](truth) if s.label.islower() or n == "words"]
        for n in tiers
    )
    assert len(tier(project, "notes")) >= len(truth.notes)
    assert not any(each.segment.untouched for each in project.history.of_song(1))
    export(project, tmp_path / "out", form=Format.TEXTGRID, drafts=True)
    assert read_grid(tmp_path / "out" / "DOHA.TextGrid")[-1] == remark


def test_a_zip_is_imported_and_one_that_swells_is_refused(corpus, tmp_path):
    assert (
        len(imported(tmp_path / "P", Path(shutil.make_archive(tmp_path / "corpus", "zip", corpus))).overview.listing())
        == 4
    )
    with zipfile.ZipFile(tmp_path / "zeros.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.wav", bytes(2**27))
    with pytest.raises(InputError, match="200 times its size"):
        import_labels(tmp_path / "P", tmp_path / "zeros.zip", Terms())


@pytest.mark.parametrize("lead", [57_001, -9000])
def test_labels_without_audio_are_rebuilt_from_the_readers_own_copy(annotated, corpus, demo_sound, tmp_path, lead):
    export(annotated, tmp_path / "labels", drafts=True, audio=False)
    assert not list((tmp_path / "labels").rglob("*.wav"))
    (tmp_path / "mine").mkdir()
    encode(
        tmp_path / "mine" / "track 1.mp3", np.pad(demo_sound, (max(0, lead), 999))[max(0, -lead) :] / 2, "mp3", 48_000
    )
    write_audio(tmp_path / "mine" / "Kabir demo.wav", demo_sound[::-1])
    outcome = import_labels(tmp_path / "P", tmp_path / "labels", Terms(audio=tmp_path / "mine"))
    assert outcome.failures == [
        f"{tmp_path / 'mine' / 'Kabir demo.wav'}: is a different recording from every song of the corpus"
    ]
    export(Project(tmp_path / "P"), tmp_path / "rebuilt", drafts=True)
    assert (tmp_path / "rebuilt/segments/train.txt").read_bytes() == (corpus / "segments/train.txt").read_bytes()
    ours, theirs = (decode(folder / "segments/wavs/0001000002.wav") for folder in (corpus, tmp_path / "rebuilt"))
    assert abs(delay_of_part(ours, theirs)) <= 0.002 * 44_100


def move_a_phone(path, index, seconds):
    """As in Praat, where only the tier of phones follows."""
    tiers = read_grid(path)
    marks = list(tiers[3].marks)
    at = marks[index][0] + seconds
    marks[index - 1 : index + 1] = (marks[index - 1][0], at, marks[index - 1][2]), (at, *marks[index][1:])
    write_grid(path, [*tiers[:3], Tier("Phones", tuple(marks)), *tiers[4:]], marks[-1][1])


def test_a_textgrid_comes_back_from_praat_as_one_change(project, drafts, tmp_path):
    record, grid = project.songs.get(1), tmp_path / "song.TextGrid"
    do(project, drafts[1], edits.SetStatus(Status.APPROVED))
    write_for_praat(project, record, grid)
    do(project, drafts[2], edits.SetNote(0, 70))
    before = project.song(record)
    assert bring_back(project, record, grid, "you") == (0, [])
    move_a_phone(grid, 7, -0.1)
    changed, moved = bring_back(project, record, grid, "you")
    first, *rest = project.song(record).segments
    assert (changed, "“जो”" in moved[-1], tuple(rest)) == (1, True, before.segments[1:])
    assert first.phones[7].start == before.segments[0].phones[7].start - 4410
    assert ([n.midi for n in first.notes], text_of(first)) == (
        [n.midi for n in before.segments[0].notes],
        text_of(before.segments[0]),
    )
    do(project, drafts[0], Undo())
    assert project.song(record) == before


def test_a_segment_changed_both_here_and_in_praat_is_not_overwritten(project, drafts, tmp_path):
    write_for_praat(project, project.songs.get(1), tmp_path / "song.TextGrid")
    move_a_phone(tmp_path / "song.TextGrid", 7, -0.1)
    do(project, drafts[0], edits.SetNote(0, 70))
    with pytest.raises(ConflictError, match="changed here too"):
        bring_back(project, project.songs.get(1), tmp_path / "song.TextGrid", "you")
