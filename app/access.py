"""The one access check that every route passes. It also says who is asking."""

import ipaddress
import re
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotations.errors import InputError
from curation.project.accounts import LOCAL_USER, User
from curation.project.folder import Project
from curation.settings import Role

_PUBLIC = re.compile(r"/login|/pages/static/plain\.css")
_LISTENERS = re.compile(r"/listen(/\w+)?|/logout")
# Gradio has many more routes, which serve files, fetch addresses and edit code. The pages need none of them.
_STAFF = re.compile(
    r"/(config/?|theme\.css|manifest\.json|favicon\.ico)?|/(editor|pages|downloads|assets|static)/.+"
    r"|/gradio_api/(queue/join|queue/data|run/predict|upload|upload_progress|cancel|heartbeat/\w+|info/?|app_id|startup-events)"
)
_GUARDS = [
    (b"x-frame-options", b"SAMEORIGIN"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def cookie_name(project: Project) -> str:
    """A browser shares cookies between the ports of a host, on which two projects may be open."""
    return f"lapsdiff-{project.identity}"


def require_owner(user: User, doing: str) -> None:
    if user.role is not Role.OWNER:
        raise InputError(f"only an owner can {doing}")


class Access:
    """With accounts, it lets in whoever has logged in, as far as their role goes.

    With none, it lets in the person at this machine. It never lets in a page of another site.
    """

    def __init__(self, app: ASGIApp, project: Project) -> None:
        self._app, self._accounts, self._cookie = app, project.accounts, cookie_name(project)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_GUARDS]
            await send(message)

        refusal = None
        if scope["type"] != "lifespan":
            request = HTTPConnection(scope)
            request.state.user = await run_in_threadpool(self._accounts.user_of, request.cookies.get(self._cookie, ""))
            refusal = _refusal(request, request.state.user)
        await (refusal or self._app)(scope, receive, guarded)


def _refusal(request: HTTPConnection, user: User | None) -> Response | None:
    path = request.scope["path"]
    if not _is_own(request, local=user is LOCAL_USER):
        return PlainTextResponse("The studio answers only its own pages.", 403)
    if _PUBLIC.fullmatch(path) or (user and _LISTENERS.fullmatch(path)):
        return None
    if user is None:
        return RedirectResponse("/login", 303) if path in ("/", "/listen") else PlainTextResponse("Log in first.", 401)
    if user.role is Role.LISTENER:
        return RedirectResponse("/listen", 303) if path == "/" else PlainTextResponse("Listeners only listen.", 403)
    return None if _STAFF.fullmatch(path) else PlainTextResponse("Not found.", 404)


def _is_own(request: HTTPConnection, *, local: bool) -> bool:
    headers, host = request.headers, request.headers.get("host", "")
    try:
        # With no login, another name that resolves to this machine would get a foreign page past the browser's check.
        # A proxy on this machine would let in the whole network.
        named_here = is_loopback(urlsplit(f"//{host}").hostname) and "x-forwarded-for" not in headers
    except ValueError:
        return False
    is_page = request.scope.get("method") == "GET" and request.scope["path"] in ("/", "/login", "/listen")
    follows_link = is_page and headers.get("sec-fetch-dest") == "document"
    from_here = headers.get("sec-fetch-site", "none") in ("none", "same-origin") or follows_link
    return (named_here or not local) and from_here and headers.get("origin", f"//{host}").partition("//")[2] == host
