"""Accounts, roles, and what each route gives to whom."""

import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from app.server import routes_of
from app.studio import Studio
from benchmarks.annotators import PASSWORD, Annotator
from benchmarks.browser import Hands, Server
from curation.project.accounts import User
from curation.project.ratings import Ratings
from curation.settings import Models, Role
from curation.sound.audio import decode, write_audio
from tests.acting import copy_of

ROLES = {"owner": Role.OWNER, "first": Role.ANNOTATOR, "second": Role.ANNOTATOR, "ears": Role.LISTENER}
SECRET = "not for anyone"


@pytest.fixture(scope="module")
def lab(annotated, tmp_path_factory):
    project = copy_of(annotated, tmp_path_factory.mktemp("lab") / "project")
    for name, role in ROLES.items():
        project.accounts.put(User(name, role), PASSWORD)
    with Server(project.path) as server:
        yield project, server.url


def every_route(router, prefix=""):
    for route in router.routes:
        inner = getattr(route, "original_router", None) or getattr(route, "app", None)
        path = prefix + (getattr(route, "path", None) or "")
        if hasattr(inner, "routes"):
            yield from every_route(inner, path)
        elif getattr(route, "methods", None):
            yield from ((method, path) for method in route.methods)
        else:
            yield "GET", path + "/{path}"


@pytest.fixture(scope="module")
def routes(lab):
    found = sorted(set(every_route(routes_of(Studio(lab[0], Models())))))
    assert {
        ("GET", "/gradio_api/file={path_or_url:path}"),
        ("POST", "/editor/intents"),
        ("GET", "/editor/static/{path}"),
    } <= set(found)
    return found


def filled(path, value):
    return re.sub(r"\{[^}]+\}", lambda _: value, path)


def log_in(page, url, name):
    page.goto(url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


@pytest.mark.parametrize(("name", "allowed"), [(None, "/login"), ("ears", "/login|/listen.*|/logout")])
def test_no_route_answers_a_stranger_or_lets_a_listener_further(lab, routes, name, allowed):
    client = Annotator(lab[1], name).http
    for method, path in routes:
        if not re.fullmatch(allowed, path):
            response = client.request(method, filled(path, "1"))
            assert (response.status_code in (303, 401, 403), len(response.content) < 40) == (True, True), path


def test_no_route_gives_a_file_from_outside_or_the_database(lab, routes, tmp_path):
    (outside := tmp_path / "secret.txt").write_text(SECRET, encoding="utf-8")
    client, database = Annotator(lab[1], "owner").http, lab[0].database.path
    for method, path in (route for route in routes if "{" in route[1] and "heartbeat" not in route[1]):
        for file in (outside, database):
            for value in (str(file), "%2E%2E%2F" * 12 + str(file)[1:].replace("/", "%2F")):
                content = client.request(method, filled(path, value)).content
                assert SECRET.encode() not in content and b"SQLite" not in content, path


def test_another_address_needs_accounts(lapsdiff, tmp_path):
    code, _, (line,) = lapsdiff("app", tmp_path / "P", "--host", "0.0.0.0")
    assert (code, "lapsdiff user add" in line) == (1, True)


def test_an_account_is_made_from_standard_input_and_its_password_is_hashed(lapsdiff, project):
    assert "at least 8" in lapsdiff("user", "add", project.path, "new", stdin=b"short\n")[2][0]
    assert lapsdiff("user", "add", project.path, "new", "--role", "owner", stdin=f"{PASSWORD}\r\n".encode())[0] == 0
    token = project.accounts.log_in("NEW", PASSWORD)
    assert project.accounts.user_of(token) == ("new", "owner")
    stored = b"".join(file.read_bytes() for file in project.path.glob("project.sqlite*"))
    assert (b"$argon2id$" in stored, PASSWORD.encode() in stored, token.encode() in stored) == (True, False, False)
    project.accounts.put(User("new", Role.OWNER), "another password")
    assert project.accounts.user_of(token) is None


def test_another_sites_page_is_refused_even_with_the_cookie(lab):
    client = Annotator(lab[1], "first").http
    assert client.get("/editor/queue").status_code == 200
    for headers in ({"origin": "http://elsewhere.example"}, {"sec-fetch-site": "same-site"}):
        assert client.post("/editor/next", headers=headers).status_code == 403


def test_annotators_get_different_segments_and_never_overwrite_each_other(lab):
    project, url = lab
    first, second = Annotator(url, "first"), Annotator(url, "second")
    with ThreadPoolExecutor() as pool:
        views = list(pool.map(Annotator.take_next, (first, second)))
        list(pool.map(Annotator.edit, (first, second), views, (Random(0), Random(1))))
    assert views[0]["id"] != views[1]["id"]
    assert all(map(project.history.size_of, first.stored + second.stored))
    assert second.call("POST", "heartbeat").json()["others"] == {views[0]["id"]: "first"}
    with pytest.raises(httpx.HTTPStatusError, match="409"):
        second.edit(views[0], Random(2))


def test_a_second_person_reviews_and_only_an_owner_removes_or_trains(lab, page):
    project, url = lab
    first = Annotator(url, "first")
    first.intend(first.call("GET", "segments/0001000004").json(), {"type": "set_status", "status": "approved"})
    assert first.call("GET", "queue", params={"status": "review"}).json()["segments"] == []
    log_in(page, url, "second")
    hands = Hands(page)
    hands.open()
    page.get_by_label("Status").select_option("review")
    expect(page.locator(".segments li")).to_have_count(1)
    page.locator(".segments li").click()
    hands.wait("e.view.id === '0001000004' && document.activeElement === e.canvas")
    hands.press("d")
    page.get_by_role("tab", name="Team").click()
    expect(page.get_by_role("row", name=re.compile(r"first annotator 1 0\.1 1 0"))).to_be_visible()
    page.get_by_role("tab", name="Train").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("only an owner can start training")).to_be_visible()
    page.get_by_role("tab", name="Songs").click()
    page.get_by_role("tab", name="Edit a song").click()
    page.get_by_role("button", name="Remove the song").click()
    expect(page.get_by_text("only an owner can remove a song")).to_be_visible()
    page.get_by_role("tab", name="Import labels").click()
    page.get_by_label("Or its folder on the server").fill(str(project.path))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("only an owner can name a path")).to_be_visible()


def test_a_listening_test_is_blind_and_gives_a_mos(lab, lapsdiff, corpus, page, tmp_path):
    (project, url), wavs = lab, corpus / "segments" / "wavs"
    for wav in wavs.iterdir():
        write_audio(tmp_path / "whisperer" / wav.name, decode(wav)[:-999] / 20)
    assert lapsdiff("mos", project.path, wavs, tmp_path / "whisperer", "--segments", 2)[0] == 0
    sounds = [soundfile.read(wav)[0] for wav in (project.path / "listening").iterdir()]
    for length in {len(sound) for sound in sounds}:
        first, second = (sound for sound in sounds if len(sound) == length)
        assert np.std(first) == pytest.approx(np.std(second), rel=0.02)
    assert len({tuple(Ratings(project).left_for(f"listener {number}")[0]) for number in range(9)}) > 3
    log_in(page, url, "ears")
    for number in range(1, 5):
        expect(page.get_by_role("heading", name=f"Sound {number} of 4")).to_be_visible()
        assert not re.search("whisperer|recording|0001", page.content())
        page.get_by_role("button", name="4 Good").click()
    expect(page.get_by_text("All 4 of your ratings")).to_be_visible()
    assert lapsdiff("mos", project.path)[1] == "recording: 4.00 (listeners: 1)\nwhisperer: 4.00 (listeners: 1)\n"


def test_guesses_are_slowed(lab):
    client = Annotator(lab[1]).http
    # As from a proxy on this machine, so that the other tests' address is not held up.
    tries = [
        client.post("/login", data={"name": "owner", "password": word}, headers={"x-forwarded-for": "127.0.0.9"})
        for word in (*"abcd", PASSWORD)
    ]
    assert [each.status_code for each in tries] == [401, 401, 401, 429, 429]
