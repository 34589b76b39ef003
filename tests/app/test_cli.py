import json
import shutil
import subprocess
import sys

import pytest
import soundfile

from annotations.formats.textgrid import read_tiers, write_textgrid
from app.cli import train


@pytest.fixture
def songs(demo_file, tmp_path):
    return shutil.copytree(demo_file.parent, tmp_path / "songs")


def test_the_main_job(lapsdiff, songs, tmp_path):
    project, corpus, run, sung = (tmp_path / name for name in ("P", "C", "R", "W"))
    assert lapsdiff("add", project, songs, "--vocals") == (0, "added 1 song\n", [])
    assert lapsdiff("annotate", project) == (0, "annotated 1 song\n", [])
    assert lapsdiff("annotate", project) == (0, "annotated 0 songs\n", [])
    assert json.loads(lapsdiff("export", project, corpus, "--drafts", "--json")[1])["splits"]["train"]["segments"] == 4
    assert (
        json.loads(lapsdiff(corpus, "--out", run, "--steps", 2, "--preset", "diffsinger", "--json", program=train)[1])[
            "step"
        ]
        == 2
    )
    assert lapsdiff("sing", corpus / "segments" / "train.txt", sung, "--voice", run)[0] == 0
    for wav in (corpus / "segments" / "wavs").iterdir():
        assert soundfile.info(sung / wav.name).frames == soundfile.info(wav).frames


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("doha.wav", None, "doha.wav: no such file"),
        ("doha.wav", b"not sound at all", "doha.wav: cannot be read as audio"),
        ("doha.wav", b"", "doha.wav: cannot be read as audio"),
        ("doha.txt", None, "doha.wav: no lyrics"),
        ("doha.txt", b"\n\n", "doha.txt: the lyrics are empty"),
        ("doha.txt", b"", "doha.txt: the lyrics are empty"),
        ("doha.txt", "दिल 感受".encode(), "doha.txt: unknown word “感受”"),
        ("doha.txt", b"a" * (2**20 + 1), "doha.txt: larger than the limit of 1 MB"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gives_one_line_and_no_project(lapsdiff, songs, tmp_path, name, content, cause):
    (songs / name).unlink() if content is None else (songs / name).write_bytes(content)
    code, _, (line,) = lapsdiff("add", tmp_path / "P", songs / "doha.wav", "--vocals")
    assert (code, cause in line, (tmp_path / "P").exists()) == (1, True, False)


def test_one_bad_song_does_not_stop_the_batch(lapsdiff, songs, tmp_path):
    (songs / "broken.mp3").write_bytes(b"\0" * 999)
    shutil.copy(songs / "doha.txt", songs / "BROKEN.TXT")
    code, out, (line,) = lapsdiff("add", tmp_path / "P", songs, "--vocals")
    assert (code, out, "broken.mp3: cannot be read" in line) == (1, "added 1 song\n", True)


def test_a_missing_whisper_is_one_line_and_the_project_is_as_it_was(lapsdiff, songs, tmp_path):
    lapsdiff("add", tmp_path / "P", songs, "--vocals")
    before = (tmp_path / "P" / "project.sqlite").read_bytes()
    code, _, (line,) = lapsdiff("annotate", tmp_path / "P", "--whisper", songs)
    assert (code, "--whisper" in line, (tmp_path / "P" / "project.sqlite").read_bytes()) == (1, True, before)


def test_a_folder_of_other_things_is_not_made_a_project(lapsdiff, songs):
    assert "holds other files" in lapsdiff("add", songs, songs, "--vocals")[2][0]
    assert "not a project" in lapsdiff("annotate", songs)[2][0]


def test_align_writes_textgrids_and_names_the_file_whose_lyrics_are_wrong(lapsdiff, songs, tmp_path):
    shutil.copy(songs / "doha.wav", songs / "wrong.wav")
    (songs / "wrong.txt").write_text("साईं इतना दीजिए जामे कुटुम समाय", encoding="utf-8")
    code, out, _ = lapsdiff("align", songs, "hi", tmp_path / "out")
    (line,) = [line for line in out.splitlines() if "the lyrics do not match" in line]
    assert (code, "wrong.wav" in line) == (0, True)
    assert [list(read_tiers(grid)) for grid in (tmp_path / "out").glob("*.TextGrid")] == [["words", "phones"]] * 2


@pytest.mark.parametrize("tiers", [("words", "phones"), ("words",)])
def test_align_learns_from_phone_times_or_word_times_alone(lapsdiff, songs, truth, tmp_path, tiers):
    (tmp_path / "corrected").mkdir()
    write_textgrid(tmp_path / "corrected" / "doha.TextGrid", [truth], truth.end, tiers=tiers)
    code, out, _ = lapsdiff("align", songs, "hi", tmp_path / "out", "--learn-from", tmp_path / "corrected")
    assert (code, "learned from" in out) == (0, True)
    true, found = (read_tiers(tmp_path / name / "doha.TextGrid")["words"] for name in ("corrected", "out"))
    assert [word.start for word in found] == pytest.approx([word.start for word in true], abs=900)


def test_without_mfa_the_way_to_install_it_is_given(lapsdiff, songs, tmp_path, monkeypatch):
    monkeypatch.setenv("LAPSDIFF_MFA", str(tmp_path / "absent"))
    code, _, (line,) = lapsdiff("align", songs, "hi", tmp_path / "out", "--backend", "mfa")
    assert (code, "conda-forge" in line) == (1, True)


def test_help_loads_nothing_heavy():
    check = "import sys, app.cli.studio, app.cli.train; print({'torch', 'gradio', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_phonemize_prints_each_word_and_lists_what_it_set_aside(lapsdiff):
    code, out, aside = lapsdiff("phonemize", stdin="[Chorus]\r\nदिल hai (x2)\r\n".encode("utf-16"))
    assert (code, out, len(aside)) == (0, "दिल\td i l\nhai\th ai\n", 2)
    assert lapsdiff("phonemize", "--ipa", stdin=b"tum")[1] == "tum\tt̪ ʊ m\n"


def test_a_song_is_described_removed_and_brought_back(lapsdiff, project):
    facts = lapsdiff("song", project.path, "kabir demo", "--licence", "mine", "--split", "test", "--json")[1]
    assert json.loads(facts).items() >= {("licence", "mine"), ("split", "test")}
    assert (lapsdiff("remove", project.path, "Kabir demo")[0], project.songs.names()) == (0, [])
    assert (lapsdiff("restore", project.path, "Kabir demo")[0], len(project.overview.listing())) == (0, 4)


def test_the_pronunciation_list_is_edited_and_the_drafts_follow(lapsdiff, project):
    assert lapsdiff("pronounce", project.path, "बुरा", "भूरा")[1] == "changed 2 drafts\n"
    assert lapsdiff("pronounce", project.path)[1] == "बुरा\tbh uu r aa\n"
    assert project.history.get("0001000001").segment.syllables[0].phones[0].name == "bh"
    assert "“qq” is not a phone" in lapsdiff("pronounce", project.path, "बुरा", "b", "qq")[2][0]


def test_lyrics_shows_the_sung_order_and_takes_hints(lapsdiff, project):
    code, out, _ = lapsdiff("lyrics", project.path, "Kabir demo", "--hint", "0:00-0:08")
    assert (code, [line.split("\t")[1] for line in out.splitlines()]) == (0, ["1", "2", "3", "4", "0:00.0-0:08.0"])
    assert project.history.get("0001000001").segment.status == "excluded"


def test_new_lyrics_are_composed_and_sung(lapsdiff, run, tmp_path):
    (tmp_path / "words.txt").write_text("tum hi ho", encoding="utf-8")
    (tmp_path / "notes.txt").write_text("Sa Re Ga~Pa*2", encoding="utf-8")
    assert lapsdiff("compose", tmp_path / "words.txt", tmp_path / "notes.txt", tmp_path / "new.TextGrid")[0] == 0
    code, out, _ = lapsdiff("sing", tmp_path / "new.TextGrid", tmp_path / "sung", "--voice", run.path, "--transpose", 2)
    assert (code, "never heard “t”" in out) == (0, True)
    assert soundfile.info(tmp_path / "sung" / "new.wav").duration == pytest.approx(4, abs=0.01)


def test_models_names_the_one_that_fails_and_tries_the_others(lapsdiff, tmp_path, monkeypatch):
    monkeypatch.setattr("app.trials.SPEAKER_MODEL", str(tmp_path))
    code, out, _ = lapsdiff("models", "--demucs", tmp_path, "--json")
    failed = [trial["purpose"] for trial in json.loads(out) if trial["failure"] and not trial["optional"]]
    assert (code, failed) == (1, ["separation"])
