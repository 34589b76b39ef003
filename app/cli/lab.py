"""The commands that serve a project and keep it safe."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo, prompt

from app.cli.console import AsJson, new_command, progress_bar, report, warn
from app.cli.options import Demucs, MfaModel, ProjectPath, WhichEncoders, Whisper
from curation.settings import Models, Role

command = new_command()


@command.command()
def app(
    project: ProjectPath = Path("studio"),
    host: Annotated[str, Option(help="The address to listen on. Any but the loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
    demo: Annotated[bool, Option("--demo", help="If the project is new, start it with the demo song.")] = False,
    whisper: Whisper = Models.whisper,
    demucs: Demucs = Models.demucs,
    mfa_model: MfaModel = None,
) -> None:
    """Open the studio in a browser. A new project is created."""
    from app.server import serve

    serve(project, Models(whisper, demucs, mfa_model), host=host, port=port, demo=demo, announce=warn)


@command.command()
def backup(project: ProjectPath, out: Annotated[Path, Argument(help="A new folder, or a new .zip.")]) -> None:
    """Copy a project, even while the app runs. The copy opens as a project."""
    from curation.project.backup import back_up
    from curation.project.folder import Project

    back_up(Project(project), out)
    echo(f"{out}: is a backup of {project}")


@command.command()
def models(
    encoders: WhichEncoders = None,
    whisper: Whisper = Models.whisper,
    demucs: Demucs = Models.demucs,
    as_json: AsJson = False,
) -> None:
    """Download each pretrained model and try it on the demo. Afterwards none needs the network."""
    with progress_bar() as progress:
        from app.trials import try_models
        from lapsdiff.config import ENCODERS, EncoderSet

        trials = list(try_models(Models(whisper, demucs), ENCODERS[encoders or EncoderSet.OPEN], progress))
    report("\n".join(map(str, trials)), [trial._asdict() for trial in trials], as_json)
    raise Exit(any(trial.failure and not trial.optional for trial in trials))


@command.command()
def mos(
    project: ProjectPath,
    paths: Annotated[list[Path] | None, Argument(metavar="[REFERENCE SYSTEM...]", help="As for evaluate.")] = None,
    segments: Annotated[int, Option(min=1, max=100, help="How many each listener hears of each system.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Make a blind listening test for the app's listeners or, with no systems, print the newest test's MOS."""
    from curation.project.folder import Project
    from curation.project.ratings import Ratings
    from lapsdiff.evaluation.estimates import opinion_scores

    ratings = Ratings(Project(project))
    if paths:
        from curation.sound.mel import MEL_RATE
        from lapsdiff.evaluation.opinions import stimuli

        with progress_bar() as progress:
            count = ratings.new_test(stimuli(paths[0], paths[1:], segments, progress), MEL_RATE)
        return report(f"a test of {count} sounds is at /listen in the app", {"sounds": count}, as_json)
    scores = opinion_scores(ratings.given())
    lines = [
        f"{name}: {mean:.2f}" + f" ± {margin:.2f}" * (size > 1) + f" (listeners: {size})"
        for name, (mean, margin, size) in scores.items()
    ]
    figures = {
        name: {"mos": mean, "margin": margin if size > 1 else None, "listeners": size}
        for name, (mean, margin, size) in scores.items()
    }
    return report("\n".join(lines) or "nobody has rated yet", {"systems": figures, "ratings": ratings.given()}, as_json)


user = new_command()
command.add_typer(user, name="user", help="Add, list and remove the accounts of a project.")


@user.command("add")
def add_user(
    project: ProjectPath, name: str, role: Annotated[Role, Option(help="What they may do.")] = Role.ANNOTATOR
) -> None:
    """Add an account, or give one a new role and password. That is asked for, or read from standard input."""
    from curation.project.accounts import User
    from curation.project.folder import Project

    password = (
        prompt("Password", hide_input=True, confirmation_prompt=True) if sys.stdin.isatty() else sys.stdin.readline()
    )
    Project(project, create=True).accounts.put(User(name, role), password.rstrip("\r\n"))
    echo(f"{name} can log in as {role}")


@user.command("list")
def list_users(project: ProjectPath) -> None:
    """Print each account and its role."""
    from curation.project.folder import Project

    for each in Project(project).accounts.all():
        echo(f"{each.name}\t{each.role}")


@user.command("remove")
def remove_user(project: ProjectPath, name: str) -> None:
    """Remove an account. Its work stays."""
    from curation.project.folder import Project

    Project(project).accounts.remove(name)
