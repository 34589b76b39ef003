"""Each kind of correction, made with real mouse and key events and found in the export."""

import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from annotations.formats.opencpop import read_scores
from annotations.formats.side_file import read_side_file
from annotations.segment import Status
from benchmarks.browser import Hands, Server
from curation.exchange.exporting import export
from curation.project.history import MACHINE
from tests.acting import copy_of

FIRST = "0001000001"


@pytest.fixture(scope="module")
def served(annotated, tmp_path_factory):
    project = copy_of(annotated, tmp_path_factory.mktemp("served") / "project")
    with Server(project.path) as server:
        yield project, server


@pytest.fixture
def project(served, annotated):
    """One server answers every test, so its segments are put back as they were drafted."""
    project, _ = served
    now = {stored.segment.id: stored.revision for stored in project.history.of_song(1)}
    drafted = {stored.segment.id: stored.segment for stored in annotated.history.of_song(1)}
    project.history.revise(drafted | dict.fromkeys(now.keys() - drafted.keys()), based_on=now, author=MACHINE)
    return project


@pytest.fixture
def hands(page, served, project):
    page.goto(served[1].url)
    hands = Hands(page)
    hands.open()
    return hands


@pytest.fixture
def exported(project, tmp_path):
    def lines():
        export(project, tmp_path / "corpus", drafts=True)
        return read_scores(tmp_path / "corpus" / "segments" / "transcriptions.txt")

    return lines


def phones(score, count=12):
    return " ".join(entry.phone for entry in score.entries[:count])


def start_of(score, index):
    return sum(entry.length for entry in score.entries[:index])


def middle(hands, tier, index):
    return hands.read(f"(e.view.{tier}[{index}].start + e.view.{tier}[{index}].end) / 2")


def test_it_fits_a_laptop_screen(hands, page):
    assert page.evaluate("document.documentElement.scrollHeight") <= 768
    assert page.locator("#editor .foot").bounding_box()["y"] < 750
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Approve, and open the next")


def test_a_boundary_is_dragged_nudged_and_stopped_at_its_neighbour(hands, exported):
    start, following = hands.read("[e.view.phones[4].start, e.view.phones[5].start]")
    hands.drag(hands.point(start, "spectrogram"), hands.point(start + 3000, "spectrogram"))
    dragged = start_of(exported()[0], 4)
    assert dragged == pytest.approx(start + 3000, abs=300)
    for key in (".", ".", "Shift+Comma"):
        hands.page.keyboard.press(key)
    hands.settle()
    assert start_of(exported()[0], 4) == pytest.approx(dragged - 441, abs=2)
    hands.drag(hands.point(dragged - 441), hands.point(following + 9000))
    assert 0 < following - start_of(exported()[0], 4) < 300


def test_phones_are_edited_by_keyboard_alone(hands, exported):
    assert phones(exported()[0], 9) == "SP AP SP b u r aa j o"
    hands.press("e")
    hands.answer("bh")
    hands.press("ArrowRight", "Enter", "ArrowRight", "Backspace", "ArrowRight", "Delete")
    assert phones(exported()[0], 8) == "SP AP SP bh u aa j o"
    hands.press("ArrowRight", *["Control+Shift+ArrowRight"] * 5, "i")
    hands.answer("l")
    hands.press("Escape", "Home", "b", "ArrowRight", "q")
    assert phones(exported()[0], 9) == "AP SP SP bh u l aa j o"


def test_phones_are_edited_by_mouse_alone(hands, page, exported):
    page.mouse.dblclick(*hands.point(middle(hands, "phones", 4)))
    page.locator("#editor .prompt li").filter(has_text="ɔː").first.click()
    hands.settle()
    at = middle(hands, "phones", 6)
    hands.drag(hands.point(at - 2000, "waveform"), hands.point(at + 2000, "waveform"))
    page.mouse.click(*hands.point(at, "waveform"), button="right")
    page.get_by_role("menuitem", name="Mark as breath").click()
    hands.settle()
    assert phones(exported()[0], 9) == "SP AP SP b au r aa AP aa"


def test_a_word_and_its_pronunciation_are_changed_and_spread(hands, page, exported):
    page.mouse.dblclick(*hands.point(middle(hands, "words", 2), "words"))
    hands.answer("देखो")
    hands.press("ArrowLeft", "Shift+E", "ArrowDown", "ArrowDown", "Enter", "g")
    first, second, *_ = exported()
    assert first.text.startswith("बुरा जो देखो मैं")
    assert "z o d e kh o" in phones(first, 20)
    assert "z o d i l" in phones(second)


def test_neighbours_are_realigned_around_a_fixed_boundary(hands, exported):
    consonant, vowel = hands.read("[e.view.phones[7].start, e.view.phones[8].start]")
    hands.drag(hands.point(vowel), hands.point(vowel + 6000))
    fixed = start_of(exported()[0], 8)
    hands.press("r")
    assert start_of(exported()[0], 8) == fixed
    assert start_of(exported()[0], 7) != consonant


def test_notes_and_slurs(hands, exported):
    at = middle(hands, "phones", 6)
    hands.drag(hands.point(at, midi=50), hands.point(at, midi=53))
    hands.press("s", "ArrowDown")
    assert [(e.phone, e.midi, e.slur) for e in exported()[0].entries[6:8]] == [("aa", 53, False), ("aa", 52, True)]
    slur = start_of(exported()[0], 7)
    hands.drag(hands.point(slur, midi=52), hands.point(slur + 2500, midi=52))
    assert start_of(exported()[0], 7) == pytest.approx(slur + 2500, abs=300)
    hands.press("Shift+S", "k", "Shift+N")
    hands.answer("Pa")
    assert [(e.phone, e.midi) for e in exported()[0].entries[5:8]] == [("r", 55), ("aa", 55), ("j", 52)]


def test_the_pitch_curve_is_corrected(hands, exported, tmp_path):
    hands.click(middle(hands, "phones", 4))
    hands.press("o", "ArrowRight", "ArrowRight", "u")
    exported()
    assert [fix.octaves for fix in read_side_file(tmp_path / "corpus" / "segments").segments[FIRST].pitch_fixes] == [
        1,
        None,
    ]
    assert (
        hands.read("Math.round(e.view.pitch.midi[Math.round((e.view.phones[4].end - 4000) / e.view.pitch.step)])") == 60
    )


def test_segments_are_split_trimmed_and_merged(hands, exported):
    before = exported()
    hands.click(hands.read("e.view.words[5].start"), "words")
    hands.press("x")
    assert [score.text for score in exported()[:2]] == ["बुरा जो देखन मैं चला", "बुरा न मिलिया कोय"]
    hands.press("j")
    assert exported() == before
    end = hands.read("e.view.end")
    hands.drag(hands.point(end), hands.point(end - 4000))
    trimmed = exported()
    assert trimmed[0].length == pytest.approx(before[0].length - 4000, abs=300)
    assert trimmed[0].length + trimmed[1].length == before[0].length + before[1].length


def test_the_queue_is_worked_through_and_filtered(hands, page, project):
    hands.press("d", "f")
    hands.answer("<b>cough</b>")
    hands.press("Shift+F")
    statuses = [(stored.segment.status, stored.segment.comment) for stored in project.history.of_song(1)]
    assert statuses == [("approved", ""), ("flagged", "<b>cough</b>"), ("excluded", ""), ("draft", "")]
    expect(page.locator("#editor .standing")).to_contain_text("0.1 min approved")
    page.get_by_label("Status").select_option("flagged")
    expect(page.locator("#editor .segments li")).to_have_count(1)
    page.locator("#editor .segments li").click()
    expect(page.locator("#editor .notice")).to_contain_text("<b>cough</b>")


def test_undo_redo_and_history_survive_a_reload(hands, page, project):
    def note():
        return project.history.get(FIRST).segment.notes[0].midi

    hands.press("ArrowUp", "ArrowUp")
    page.reload()
    hands.open()
    hands.press("Control+z")
    assert note() == 49
    hands.press("Control+Shift+z")
    assert note() == 50
    hands.press("y")
    page.get_by_role("button", name="Restore").nth(3).click()
    hands.settle()
    assert note() == 48


def test_an_edit_made_while_the_server_is_down_is_not_shown_as_stored_and_is_not_lost(hands, page, served, project):
    served[1].stop()
    try:
        page.keyboard.press("ArrowUp")
        expect(page.locator("#editor .saving")).to_contain_text("cannot be reached. 1 not stored yet", timeout=2000)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("about:blank")
    finally:
        served[1].start()
    page.goto(served[1].url)
    hands.open()
    expect(page.locator("#editor .saving")).to_have_text("Everything is stored")
    assert project.history.get(FIRST).segment.notes[0].midi == 49


def test_a_stale_edit_is_refused_and_shown(hands, page, project):
    page.route("**/heartbeat*", lambda route: route.fulfill(json={"revision": 0, "latest": ""}))
    stored = project.history.get(FIRST)
    project.history.revise({FIRST: stored.segment}, based_on={FIRST: stored.revision}, author="other")
    hands.press("ArrowUp")
    expect(page.locator("#editor .notice")).to_contain_text("changed elsewhere")
    assert project.history.get(FIRST).segment == stored.segment


def test_an_input_method_fires_no_shortcut(hands, page, project):
    devtools = page.context.new_cdp_session(page)

    def composing(code):
        devtools.send(
            "Input.dispatchKeyEvent",
            {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229},
        )

    composing("KeyD")
    hands.press("Shift+W")
    devtools.send("Input.imeSetComposition", {"text": "दि", "selectionStart": 2, "selectionEnd": 2})
    composing("Enter")
    expect(page.locator("#editor .prompt")).to_be_visible()
    devtools.send("Input.insertText", {"text": "दिल"})
    hands.press("Enter")
    segment = project.history.get(FIRST).segment
    assert (segment.status, segment.syllables[0].word.text) == (Status.DRAFT, "दिल")


def test_listening(hands, page):
    def playing():
        hands.wait("e.player.playing")
        return hands.read("[e.player.playing.start, e.player.playing.end]")

    hands.press("l", "w")
    assert playing() == hands.read("[e.view.words[0].start, e.view.words[0].end]")
    page.wait_for_timeout(1200)
    assert hands.read("Boolean(e.player.playing)")
    hands.press("Escape", "]")
    assert playing()[0] == hands.read("e.view.phones[3].start")
    hands.press("Escape", "t", "m", "h", "Shift+Space")
    hands.wait("e.player.playhead > 20000")
    assert hands.read("e.player.playing.sound.buffer.length / (e.view.to - e.view.from)") == 2
    hands.press("a")
    hands.wait("e.player.playing?.from > 20000 && e.player.playing.sound.buffer.length < 2 * (e.view.end + 900)")
    hands.press("Escape", "v")
    expect(page.locator("#editor .notice")).to_contain_text("no voice yet")


@pytest.mark.parametrize(
    "headers", [{"Host": "rebound.example"}, {"Origin": "http://other.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
@pytest.mark.parametrize("path", ["/editor/queue", "/config"])
def test_another_sites_page_is_refused(served, headers, path):
    assert urllib.request.urlopen(served[1].url + path).status == 200
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(urllib.request.Request(served[1].url + path, headers=headers))
