"""The commands that serve a project and keep it safe."""

from pathlib import Path
from typing import Annotated

from typer import Option

from app.cli.console import new_command, warn
from app.cli.options import Demucs, MfaModel, ProjectPath, Whisper
from curation.settings import Models

command = new_command()


@command.command()
def app(
    project: ProjectPath = Path("studio"),
    host: Annotated[str, Option(help="An address of this machine's loopback.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
    demo: Annotated[bool, Option("--demo", help="If the project is new, start it with the demo song.")] = False,
    whisper: Whisper = Models.whisper,
    demucs: Demucs = Models.demucs,
    mfa_model: MfaModel = None,
) -> None:
    """Open the studio in a browser. A new project is created."""
    from app.server import serve

    serve(project, Models(whisper, demucs, mfa_model), host=host, port=port, demo=demo, announce=warn)


