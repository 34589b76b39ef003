"""The pages that stand outside Gradio, so that those who may reach nothing else can use them: login, and listening."""

import threading
import time
from html import escape
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from app.access import cookie_name
from app.bodies import read_body
from curation.project.accounts import LOCAL_USER, SESSION_DAYS
from curation.project.folder import Project
from curation.project.ratings import SCALE, Ratings

_FREE_GUESSES, _LONGEST_WAIT, _MOST_REMEMBERED = 3, 300, 10_000
_LOGIN = """<h1>LAPS-Diff Studio</h1><form method="post" action="/login"><p role="alert">{}</p>
<label>Name <input name="name" autocomplete="username" required autofocus></label>
<label>Password <input name="password" type="password" autocomplete="current-password" required></label>
<button>Log in</button></form>"""


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await read_body(request, 4096)).decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_form)]


class Guesses:
    """After a few wrong passwords from one address, or many for one name, each further try waits twice as long."""

    def __init__(self) -> None:
        self._wrong: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def try_once(self, address: str, name: str) -> float:
        """The seconds still to wait. With none, the try counts as wrong until it is forgiven."""
        now, weights = time.monotonic(), {f"from {address}": 1.0, f"as {name.lower()}": 0.25}
        with self._lock:
            wait = max(self._wrong.get(key, (0, now))[1] - now for key in weights)
            for key, weight in weights.items() if wait <= 0 else ():
                count = self._wrong.pop(key, (0, 0))[0] + weight
                self._wrong[key] = (
                    count,
                    now + (min(2 ** min(count - _FREE_GUESSES, 20), _LONGEST_WAIT) if count >= _FREE_GUESSES else 0),
                )
            for key in list(self._wrong)[:-_MOST_REMEMBERED]:
                del self._wrong[key]
        return max(wait, 0)

    def forgive(self, address: str, name: str) -> None:
        """Only this one try of the address's, or a login to one account would wipe out guesses at another."""
        with self._lock:
            self._wrong.pop(f"as {name.lower()}", None)
            self._wrong[f"from {address}"] = self._wrong.get(f"from {address}", (1, 0))[0] - 1, 0


def add_plain_routes(api: FastAPI, project: Project) -> None:
    guesses, ratings, cookie = Guesses(), Ratings(project), cookie_name(project)
    # Each check of a password takes 64 MB.
    checking = threading.Semaphore(2)

    @api.get("/login")
    def login_page(request: Request) -> Response:
        return RedirectResponse("/", 303) if request.state.user is LOCAL_USER else _page("Log in", _LOGIN.format(""))

    @api.post("/login")
    def log_in(request: Request, form: Form) -> Response:
        address, name = request.client.host if request.client else "", form.get("name", "").strip()
        if wait := guesses.try_once(address, name):
            return _page("Log in", _LOGIN.format(f"Too many tries. Wait {wait + 0.5:.0f} s."), 429)
        with checking:
            token = project.accounts.log_in(name, form.get("password", ""))
        if token is None:
            return _page("Log in", _LOGIN.format("That name and password do not match."), 401)
        guesses.forgive(address, name)
        response = RedirectResponse("/", 303)
        response.set_cookie(cookie, token, SESSION_DAYS * 86_400, httponly=True, secure=request.url.scheme == "https")
        return response

    @api.post("/logout")
    def log_out(request: Request) -> Response:
        project.accounts.log_out(request.cookies.get(cookie, ""))
        return RedirectResponse("/login", 303)

    @api.get("/listen")
    def listening_page(request: Request) -> Response:
        left, count = ratings.left_for(request.state.user.name)
        leave = '<form method="post" action="/logout"><button class="quiet">Log out</button></form>' * (
            request.state.user is not LOCAL_USER
        )
        if not left:
            done = f"Thank you. All {count} of your ratings are stored." if count else "There is no listening test yet."
            return _page("Listening test", f"<h1>Listening test</h1><p>{done}</p>{leave}")
        buttons = "".join(
            f'<button name="score" value="{score}">{score} {word}</button>' for score, word in SCALE.items()
        )
        return _page(
            "Listening test",
            f"<h1>Sound {count - len(left) + 1} of {count}</h1>"
            f'<progress max="{count}" value="{count - len(left)}"></progress>'
            "<p>Listen on headphones, to the end. How natural is this singing?</p>"
            f'<audio controls autoplay src="/listen/{left[0]}"></audio>'
            f'<form method="post" action="/listen/{left[0]}">{buttons}</form>{leave}',
        )

    @api.get("/listen/{token}")
    def stimulus(token: str) -> Response:
        # As bytes, since the time of a file would tell which system's it is.
        return Response(ratings.sound(token).read_bytes(), media_type="audio/wav")

    @api.post("/listen/{token}")
    def rate(request: Request, token: str, form: Form) -> Response:
        ratings.rate(
            request.state.user.name, token, {str(score): score for score in SCALE}.get(form.get("score", ""), 0)
        )
        return RedirectResponse("/listen", 303)


def _page(title: str, body: str, status: int = 200) -> Response:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    head += '<link rel="stylesheet" href="/pages/static/plain.css">'
    page = f'<!doctype html><html lang="en">{head}<main>{body}</main></html>'
    return HTMLResponse(page, status, {"cache-control": "no-store"})
