"""The commands that bring corpora in, check them, and write them."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from app.cli.console import AsJson, finish, new_command, progress_bar, report
from app.cli.options import USER_CACHE, Cache, KnownLanguage, PhoneTableFile, ProjectPath
from curation.settings import Format

command = new_command()


@command.command("import")
def import_(
    project: ProjectPath,
    path: Annotated[Path, Argument(help="A corpus, or any folder with labels and audio of the same names.")],
    language: KnownLanguage = None,
    approved: Annotated[bool, Option("--approved", help="Take the labels as approved, not as drafts.")] = False,
    phones: PhoneTableFile = None,
    audio: Annotated[Path | None, Option(help="Where else the audio is, such as your own copies of the songs.")] = None,
    singer: Annotated[str, Option(help="Who sings.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add audio that has labels: Opencpop, openvpi, HTK or TextGrids."""
    from curation.exchange.importing import Terms, import_labels
    from curation.lyrics.language import load_language

    terms = Terms(load_language(language) if language else None, phones, audio, approved, singer)
    with progress_bar() as progress:
        outcome = import_labels(project, path, terms, progress)
    finish(outcome, "imported", as_json)


@command.command()
def check(
    path: Annotated[Path, Argument(metavar="PROJECT|CORPUS", help="A project, or a corpus in any format of import.")],
    language: KnownLanguage = None,
    phones: PhoneTableFile = None,
    cache: Cache = USER_CACHE,
    as_json: AsJson = False,
) -> None:
    """List faults by segment and time, with statistics. It exits with 1 if any is an error."""
    from annotations.units import samples_to_seconds
    from curation.exchange.checking import check_corpus, check_project
    from curation.lyrics.language import load_language
    from curation.project.folder import Project

    with progress_bar() as progress:
        if Project.exists(path):
            found = check_project(Project(path), progress)
        else:
            spoken = load_language(language) if language else None
            found = check_corpus(path, cache, language=spoken, phones=phones, progress=progress)
    findings = [each._asdict() | {"at": round(samples_to_seconds(each.at), 3)} for each in found.findings]
    report(str(found), {"findings": findings, "statistics": found.statistics}, as_json)
    raise Exit(bool(found.errors))


@command.command()
def export(
    project: ProjectPath,
    out: Annotated[Path, Argument(help="The folder to write.")],
    form: Annotated[Format, Option("--format")] = Format.OPENCPOP,
    drafts: Annotated[bool, Option("--drafts", help="Export the drafts too, not only what is approved.")] = False,
    no_audio: Annotated[bool, Option("--no-audio", help="Write fingerprints in place of the sound.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a project's segments as a corpus."""
    from curation.exchange import exporting
    from curation.project.folder import Project

    with progress_bar() as progress:
        exported = exporting.export(
            Project(project), out, form=form, drafts=drafts, audio=not no_audio, progress=progress
        )
    report(f"{out}: {exported}", asdict(exported), as_json)
