"""The web server: the editor's routes and the Gradio pages, behind one access check."""

import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

from annotations.errors import InputError
from app.access import Access, is_loopback
from curation.project.folder import Project
from curation.project.jobs import State
from curation.settings import Models

LARGEST_UPLOAD = "2gb"


def serve(path: Path, models: Models, *, host: str, port: int, demo: bool, announce: Callable[[str], None]) -> None:
    """Run until interrupted."""
    if not is_loopback(host):
        raise InputError(f"{host}: the studio has no accounts, so it listens on this machine only; use an SSH tunnel")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"port {port}: {os.strerror(error.errno or 0)}; choose another with --port") from None
    # Small answers would otherwise wait 40 ms for the browser to acknowledge their headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, tempfile.TemporaryDirectory(prefix="lapsdiff-") as uploads:
        # Gradio reads these when it is imported. Its own folder for uploads is shared and never emptied.
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1", GRADIO_TEMP_DIR=uploads)
        import uvicorn
        from fastapi import FastAPI

        from app.editor.routes import add_editor_routes
        from app.pages.shell import mount_pages
        from app.studio import Studio
        from curation.adding import add_demo

        is_new = not Project.exists(path)
        studio = Studio(Project(path, create=True), models)
        if demo and is_new:
            add_demo(path)
        last = studio.jobs.current("annotate")
        waiting = not all(record.annotated for record in studio.project.songs.all())
        if waiting and (last is None or last.state in (State.DONE, State.STOPPED)):
            studio.start("annotate", **({"backend": last.options.get("backend", "hybrid")} if last else {}))
        api = FastAPI(openapi_url=None)
        add_editor_routes(api, studio)
        app = Access(mount_pages(api, studio, largest_upload=LARGEST_UPLOAD))
        announce(f"LAPS-Diff Studio has {path} open at http://{f'[{host}]' if ':' in host else host}:{port}")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, timeout_keep_alive=60)
        uvicorn.Server(config).run([listener])
