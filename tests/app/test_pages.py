"""The pages beside the main way through."""

import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from annotations import edits
from annotations.segment import Status
from annotations.tiers import text_of
from benchmarks.browser import Hands, Server
from curation.demo.song import DEMO_LYRICS
from tests.acting import copy_of, do


@pytest.fixture(scope="module")
def served(annotated, tmp_path_factory):
    project = copy_of(annotated, tmp_path_factory.mktemp("pages") / "project")
    with Server(project.path) as server:
        yield project, server.url


@pytest.fixture
def project(served, page):
    page.goto(served[1])
    return served[0]


def test_pasted_lyrics_show_their_reading_and_a_word_is_put_right(page, project):
    page.get_by_role("textbox", name="Lyrics", exact=True).fill("[<i>Chorus</i>]\nkali raat x2")
    expect(page.locator(".reading .aside")).to_have_text(["[<i>Chorus</i>]section label", "x2repeat mark"])
    expect(page.get_by_role("button", name="raat रात")).to_be_visible()
    page.get_by_role("button", name="kali").click()
    page.get_by_label("Reads as").fill("कलि")
    page.get_by_role("button", name="Keep", exact=True).click()
    expect(page.get_by_role("button", name="kali k a l ii")).to_be_visible()
    page.get_by_role("tab", name="Pronunciations").click()
    expect(page.get_by_label("Words and their readings")).to_have_value("kali\tk a l ii\n")


def test_a_songs_lyrics_are_changed_and_its_order_links_to_the_editor(page, project):
    page.get_by_role("tab", name="Edit a song").click()
    page.wait_for_timeout(1200)
    page.get_by_label("Song", exact=True).click()
    page.get_by_role("option", name="Kabir demo").click()
    expect(page.get_by_label("Its lyrics")).to_have_value(DEMO_LYRICS)
    page.get_by_label("Its lyrics").fill(DEMO_LYRICS.replace("काल", "कल"))
    page.get_by_role("button", name="Keep the changes").click()
    expect(page.get_by_text("1 segment changed")).to_be_visible()
    assert text_of(project.history.get("0001000003").segment).startswith("कल ")
    page.get_by_role("link", name="0:15").click()
    page.wait_for_function("document.querySelector('#editor')?.editor?.shown?.id === '0001000003'")


def test_a_finding_opens_the_editor_at_its_spot(page, project):
    wrong = do(project, "0001000002", edits.SetNote(2, 64))
    page.get_by_role("tab", name="Export").click()
    expect(page.get_by_text("Missing phones")).to_be_visible()
    page.get_by_role("button", name="Check for faults").click()
    page.get_by_role("link", name="0001000002 at").click(timeout=90_000)
    page.wait_for_function("document.querySelector('#editor')?.editor?.shown?.id === '0001000002'")
    Hands(page).wait(f"Math.abs(e.cursor - {wrong.syllables[2].phones[1].start}) < 500")


def test_a_textgrid_goes_to_praat_and_back_and_a_stretch_is_left_out(page, project, tmp_path):
    hands = Hands(page)
    hands.open()
    with page.expect_download() as download:
        page.keyboard.press("Shift+T")
    assert download.value.suggested_filename == "Kabir demo.TextGrid"
    (tmp_path / "edited").write_text(
        download.value.path().read_text(encoding="utf-8").replace('"देखन"', '"देखत"'), encoding="utf-16"
    )
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Shift+G")
    chooser.value.set_files(tmp_path / "edited")
    expect(page.get_by_text("The TextGrid changed 1 segment.")).to_be_visible()
    hands.wait("e.view.words.some((word) => word.text === 'देखत')")
    hands.click(hands.read("e.view.words[2].start") + 999, "words")
    hands.press("Shift+X")
    assert [each.text for each in project.overview.listing() if each.status == Status.EXCLUDED] == ["देखत"]


def test_a_corpus_is_imported_exported_as_a_zip_and_voices_are_compared(page, project, corpus, run, tmp_path):
    page.get_by_role("tab", name="Import labels").click()
    page.locator(".block", has_text="A zip of the corpus").locator("input[type=file]").set_input_files(
        shutil.make_archive(tmp_path / "theirs", "zip", corpus)
    )
    expect(page.get_by_text("theirs")).to_be_visible()
    page.get_by_label("The labels have been checked").check()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported 1 song.")).to_be_visible(timeout=90_000)
    project.songs.set_splits({2: "test"})
    page.get_by_role("tab", name="Export").click()
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_role("link", name="opencpop.zip").click(timeout=90_000)
    assert "segments/wavs/0002000001.wav" in zipfile.ZipFile(download.value.path()).namelist()
    lines = project.path / "exports" / "opencpop" / "segments" / "test.txt"
    lines.write_text(lines.read_text(encoding="utf-8").splitlines()[0], encoding="utf-8")
    shutil.copytree(run.path, project.runs / "voice-001")
    page.get_by_role("tab", name="Compare").click()
    page.get_by_label("voice-001").check()
    page.get_by_role("button", name="Measure").click()
    expect(page.frame_locator(".report").get_by_role("cell", name="voice-001")).to_be_visible(timeout=180_000)
