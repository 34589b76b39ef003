"""A newcomer's way through the five pages."""

import re

from playwright.sync_api import expect

from annotations.formats.opencpop import read_scores
from benchmarks.browser import Hands, Server
from curation.demo.song import DEMO_LYRICS


def test_from_the_demo_song_to_a_singing_voice(page, tmp_path):
    def go_where_it_says(advice, tab):
        expect(page.locator("#next")).to_contain_text(advice, timeout=180_000)
        page.get_by_role("button", name="Go there").click()
        expect(page.get_by_role("tab", name=tab)).to_have_attribute("aria-selected", "true")

    with Server(tmp_path / "project") as server:
        page.goto(server.url)
        go_where_it_says("Add a song", "Songs")
        page.get_by_role("button", name="Try the synthetic demo").click()
        expect(page.get_by_role("cell", name="synthetic voice")).to_be_visible()
        go_where_it_says("4 segments to go", "Correct")

        hands = Hands(page)
        hands.open()
        start = hands.read("e.view.phones[6].start")
        hands.drag(hands.point(start), hands.point(start + 2000))
        hands.press("e")
        hands.answer("e")
        hands.press("ArrowUp", "ArrowUp", "Control+z")
        page.get_by_role("button", name="Approve, and open the next").click()
        hands.settle()
        hands.press("d", "Shift+F", "Shift+F")

        go_where_it_says("Export the corpus", "Export")
        page.get_by_role("button", name="Export", exact=True).click()
        go_where_it_says("Train a voice", "Train")
        first, _ = read_scores(tmp_path / "project" / "exports" / "opencpop" / "segments" / "train.txt")
        assert (first.entries[6].phone, first.entries[6].midi) == ("e", 51)
        assert abs(sum(entry.length for entry in first.entries[:6]) - start - 2000) < 300

        page.get_by_label("Minutes to train").fill("0.15")
        page.get_by_role("button", name="Train", exact=True).click()
        go_where_it_says("Hear your voice", "Sing")
        expect(page.get_by_label("Segment", exact=True)).to_have_value(re.compile("approved"))
        page.get_by_role("button", name="Sing", exact=True).click()
        page.wait_for_function("document.querySelector('img + audio')?.duration")
        assert abs(page.evaluate("document.querySelector('img + audio').duration") - first.length / 44_100) < 0.01

        page.get_by_role("tab", name="New lyrics").click()
        page.get_by_label("Words to sing").fill("bura na mila")
        expect(page.get_by_text("5 syllables")).to_be_visible()
        page.get_by_role("textbox", name="Notes").fill("Sa Re Ga Re Sa*2")
        page.get_by_role("button", name="Sing these").click()
        page.wait_for_function("Math.abs(document.querySelector('img + audio').duration - 4.6) < 0.01")
        expect(page.get_by_alt_text("Pitch")).to_be_visible()

        hands.open()
        page.keyboard.press("v")
        hands.wait("e.player.playing && e.player.source === 'voice'")


def test_an_upload_with_a_mistake_is_explained_and_then_added(page, demo_file, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    with Server(tmp_path / "project") as server:
        page.goto(server.url)
        upload = {"name": "गीत 1.wav", "mimeType": "audio/wav", "buffer": demo_file.read_bytes()}
        page.locator("input[type=file]").first.set_input_files(upload)
        expect(page.get_by_text("गीत 1")).to_be_visible()
        page.get_by_label("The audio is the voice alone").check()
        page.get_by_role("button", name="Singer, language and aligner").click()
        page.get_by_role("textbox", name="Singer", exact=True).fill(name)
        page.get_by_role("textbox", name="Lyrics", exact=True).fill("बुरा 感受")
        page.get_by_role("button", name="Add and annotate").click()
        expect(page.get_by_text("unknown word “感受”")).to_be_visible()
        page.get_by_role("textbox", name="Lyrics", exact=True).fill(DEMO_LYRICS)
        page.get_by_role("button", name="Add and annotate").click()
        expect(page.get_by_role("cell", name=name)).to_be_visible()
        expect(page.get_by_text("Annotated 1 song.")).to_be_visible(timeout=180_000)
