"""The web server: the editor's routes and the Gradio pages, behind one access check."""

import logging
import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from annotations.errors import InputError, StudioError
from app.access import Access, is_loopback
from curation.project.folder import Project
from curation.settings import Models

if TYPE_CHECKING:
    from fastapi import FastAPI

    from app.studio import Studio

LARGEST_UPLOAD = "2gb"


def routes_of(studio: "Studio") -> "FastAPI":
    from fastapi import FastAPI

    from app.bodies import refusal
    from app.downloads import add_download_routes
    from app.editor.routes import add_editor_routes
    from app.pages.shell import mount_pages
    from app.plain import add_plain_routes

    api = FastAPI(openapi_url=None)
    for error in (StudioError, OSError, msgspec.DecodeError):
        api.add_exception_handler(error, refusal)
    add_editor_routes(api, studio)
    add_download_routes(api, studio.project)
    add_plain_routes(api, studio.project)
    return mount_pages(api, studio, largest_upload=LARGEST_UPLOAD)


def serve(path: Path, models: Models, *, host: str, port: int, demo: bool, announce: Callable[[str], None]) -> None:
    """Run until interrupted."""
    if not is_loopback(host) and not (Project.exists(path) and Project(path).accounts.all()):
        way = f"make one with “lapsdiff user add {path} NAME --role owner”"
        raise InputError(f"{host}: others could reach this address, so the project needs accounts; {way}")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"{host}, port {port}: {error.strerror.partition(' (')[0] if error.strerror else error}; choose another"
        ) from None
    # Small answers would otherwise wait 40 ms for the browser to acknowledge their headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, tempfile.TemporaryDirectory(prefix="lapsdiff-") as uploads:
        # Gradio reads these when it is imported. Its own folder for uploads is shared and never emptied.
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1", GRADIO_TEMP_DIR=uploads)
        import uvicorn

        from app.studio import Studio
        from curation.adding import add_demo

        is_new = not Project.exists(path)
        studio = Studio(Project(path, create=True), models)
        if demo and is_new:
            add_demo(path)
        studio.resume()
        app = Access(routes_of(studio), studio.project)
        announce(f"LAPS-Diff Studio has {path} open at http://{f'[{host}]' if ':' in host else host}:{port}")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, timeout_keep_alive=60)
        server = uvicorn.Server(config)
        # An open page holds a stream, which has to be cut off at the end. That is no error.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        server.run([listener])
