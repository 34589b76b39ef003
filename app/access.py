"""The one access check that every route passes. It also says who the author is."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from curation.project.history import LOCAL_AUTHOR


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Access:
    """Lets in the person at this machine, and no page of another site that is open in their browser."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(scope):
            scope.setdefault("state", {})["author"] = LOCAL_AUTHOR
            await self._app(scope, receive, send)
        else:
            await PlainTextResponse("The studio answers only its own pages, on this machine.", 403)(
                scope, receive, send
            )


def _is_own(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    try:
        # Another name that resolves to this machine is how a foreign page gets past the browser's own check.
        named_here = is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        return False
    follows_link = headers.get("sec-fetch-dest") == "document" and (scope.get("method"), scope["path"]) == ("GET", "/")
    from_here = headers.get("sec-fetch-site", "none") in ("none", "same-origin") or follows_link
    return named_here and from_here and headers.get("origin", f"//{host}").partition("//")[2] == host
