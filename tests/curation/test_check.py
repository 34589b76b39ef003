"""Each fault, planted in a clean corpus."""

import json
import re
import shutil

import pytest

from annotations import edits
from annotations.formats.opencpop import read_scores
from annotations.score import entry_tier
from curation.exchange.checking import check_project
from curation.exchange.exporting import export
from curation.settings import Format
from curation.sound.audio import decode, write_audio
from tests.acting import do

FIRST = "0001000001"
PHONES, NOTES, NOTE_LENGTHS, LENGTHS, SLURS = range(2, 7)
VOWEL = 4


@pytest.fixture
def folder(corpus, tmp_path):
    return shutil.copytree(corpus, tmp_path / "corpus") / "segments"


@pytest.fixture
def check(lapsdiff):
    def findings(path):
        code, out, _ = lapsdiff("check", path, "--json")
        found = json.loads(out)["findings"]
        assert code == any(each["severity"] == "error" for each in found)
        return [f"{each['severity']} {each['segment']} {each['what']}" for each in found]

    return findings


def plant(folder, *changes):
    first, *rest = (folder / "transcriptions.txt").read_text(encoding="utf-8").splitlines()
    fields = [field.split(" ") for field in first.split("|")]
    for field, index, value in changes:
        fields[field][index] = value
    (folder / "transcriptions.txt").write_text("\n".join(["|".join(map(" ".join, fields)), *rest]), encoding="utf-8")


@pytest.mark.parametrize("form", [form for form in Format if form is not Format.MIDI])
def test_a_clean_export_has_no_finding(annotated, check, tmp_path, form):
    export(annotated, tmp_path, form=form, drafts=True)
    assert check(tmp_path) == []


@pytest.mark.parametrize("side_file", [True, False])
@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ([(SLURS, 0, "0 0")], "error .* unequal length"),
        ([(LENGTHS, 0, "0.9"), (NOTE_LENGTHS, 0, "0.9")], "error .* disagree with the audio"),
        ([(NOTE_LENGTHS, 3, "0.9"), (NOTE_LENGTHS, 4, "0.9")], "error .* the note lasts"),
        ([(PHONES, 3, "zz")], "error .* unknown phone “zz”"),
        ([(LENGTHS, 3, "0.001")], "error .* impossibly short"),
        ([(SLURS, 3, "1")], "error .* no vowel before it"),
        ([(NOTES, 3, "G3"), (NOTES, 4, "G3")], "warning .* far from the sung pitch"),
        ([(NOTES, 3, "C4"), (NOTES, 4, "C4")], "warning .* octave error"),
        ([(PHONES, VOWEL, "SP"), (NOTES, VOWEL, "rest")], "warning .* singing inside a rest"),
    ],
)
def test_a_fault_in_a_line_is_found(folder, check, changes, found, side_file):
    plant(folder, *changes)
    if not side_file:
        (folder / "segments.json").unlink()
    assert any(re.match(found.replace(".*", f"{FIRST}.*"), finding) for finding in check(folder.parent))


@pytest.mark.parametrize(("gain", "found"), [(0, "silence inside the vowel “u”"), (40, "clipping")])
def test_a_fault_in_the_sound_is_a_warning(folder, check, gain, found):
    start, end, _ = entry_tier(read_scores(folder / "train.txt")[0])[VOWEL]
    sound = decode(folder / "wavs" / f"{FIRST}.wav")
    sound[start + 2000 : end - 2000] *= gain
    write_audio(folder / "wavs" / f"{FIRST}.wav", sound.clip(-0.8, 0.8))
    (finding,) = check(folder.parent)
    assert finding.startswith(f"warning {FIRST} {found}")


def test_duplicate_ids_a_song_in_two_splits_and_missing_audio_are_errors(folder, check):
    lines = (folder / "train.txt").read_text(encoding="utf-8").splitlines()
    (folder / "train.txt").write_text("\n".join([*lines[:3], lines[0]]), encoding="utf-8")
    (folder / "test.txt").write_text(lines[3], encoding="utf-8")
    (folder / "wavs" / "0001000002.wav").unlink()
    assert check(folder.parent) == [
        "error 0001000001 train.txt, line 4: duplicate id",
        "error 0001000002 it has no audio file",
        "error 0001000004 the song 0001 is in two splits: train and test",
    ]


def test_in_a_project_a_finding_has_its_spot_and_a_persons_fix_of_the_pitch_counts(project, drafts):
    segment = do(project, drafts[1], edits.SetNote(0, 64))
    (finding,) = check_project(project).findings
    assert (finding.segment, finding.at) == (
        drafts[1],
        pytest.approx(segment.syllables[0].phones[1].start - segment.start, abs=441),
    )
    do(project, drafts[1], edits.FixPitch(segment.start, segment.syllables[1].phones[0].start, 1))
    assert not check_project(project).findings
