"""What each kind of background job does. Each returns the lines that its page shows afterwards."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from annotations.errors import StudioError
from annotations.text import counted
from curation.project.folder import Project
from curation.recordings import Outcome
from curation.settings import Backend, Format, Models
from curation.sound.files import replacing
from curation.sound.progress import Progress, part_of
from lapsdiff.run import Run, runs_in

Options = dict[str, Any]


def findings_path(project: Project) -> Path:
    return project.cache / "findings.json"


def _annotate(project: Project, options: Options, progress: Progress) -> str:
    from curation.annotating import annotate

    outcome = annotate(
        project, models=Models(**options["models"]), backend=Backend(options.get("backend", Backend.HYBRID)),
        shortest_note=options.get("shortest_note"), progress=progress,
    )  # fmt: skip
    return _told(outcome, "Annotated")


def _import(project: Project, options: Options, progress: Progress) -> str:
    """`uploads` is a folder that is the job's own. What the labels lack is added at once."""
    from curation.exchange.importing import Terms, import_labels
    from curation.lyrics.language import load_language

    try:
        language, phones = (
            options["dictionary"] and load_language(options["dictionary"]),
            options["phones"] and Path(options["phones"]),
        )
        terms = Terms(language, phones, approved=options["approved"], author=options["author"])
        outcome = import_labels(project.path, Path(options["path"]), terms, part_of(progress, 0, 0.5))
        if outcome.done and any(map(project.needs_work, project.songs.all())):
            outcome.notices.append(_annotate(project, options, part_of(progress, 0.5, 1)))
        return _told(outcome, "Imported")
    finally:
        shutil.rmtree(options["uploads"], ignore_errors=True)


def _learn(project: Project, options: Options, progress: Progress) -> str:
    from curation.improving import improve

    return str(improve(project, models=Models(**options["models"]), progress=progress))


def _respell(project: Project, options: Options, progress: Progress) -> str:
    from curation.drafting import Drafter
    from curation.improving import redraft

    changed = redraft(Drafter(project, Models(**options["models"])), progress, words=options["words"])
    return f"The list is stored, and {counted(changed, 'untouched draft')} changed."


def _check(project: Project, _: Options, progress: Progress) -> str:
    from curation.exchange.checking import check_project

    report = check_project(project, progress)
    with replacing(findings_path(project)) as temporary:
        temporary.write_bytes(msgspec.json.encode(report.findings))
    return f"The check found {report.errors} errors and {len(report.findings) - report.errors} warnings."


def _export(project: Project, options: Options, progress: Progress) -> str:
    from curation.exchange.exporting import export, zip_export

    form, audio = Format(options["format"]), options["audio"]
    # The labels alone must not take the place of the corpus that voices train on.
    out = project.export_path(form, audio=audio)
    exported = export(
        project, out, form=form, drafts=options["drafts"], audio=audio, progress=part_of(progress, 0, 0.9)
    )
    progress(0.9, "making the zip")
    zip_export(out)
    return f"{out}\n{exported}"


def _train(project: Project, options: Options, progress: Progress) -> str:
    from lapsdiff.corpus import read_corpus
    from lapsdiff.training.trainer import Plan, train

    corpus, runs, preset = project.export_path(Format.OPENCPOP), runs_in(project.runs), options["preset"]
    alike = [run for run in runs if run.read_config().settings.preset == preset]
    # A voice goes on learning as long as the corpus is the one that it began with.
    if alike and alike[-1].read_config().corpus == read_corpus(corpus).digest:
        run, parent = alike[-1], None
    else:
        run = Run(project.runs / f"voice-{int(runs[-1].path.name[6:]) + 1 if runs else 1:03}")
        parent = next((run for run in reversed(alike) if options["fine_tune"] and run.voice.exists()), None)
    plan = Plan({"preset": preset}, minutes=options["minutes"], parent=parent)
    return f"{run.path.name}: {train(corpus, run, plan, progress)}"


def _evaluate(project: Project, options: Options, progress: Progress) -> str:
    from lapsdiff.config import Judges
    from lapsdiff.evaluation.measuring import measure
    from lapsdiff.evaluation.report import write_report

    results = measure(project.export_path(Format.OPENCPOP), list(map(Path, options["systems"])), Judges(), progress)
    write_report(results, project.evaluation)
    return f"Compared on {counted(len(results.items), 'segment')} of the test split."


def _listening(project: Project, options: Options, progress: Progress) -> str:
    from curation.project.ratings import Ratings
    from curation.sound.mel import MEL_RATE
    from lapsdiff.evaluation.opinions import stimuli

    sounds = stimuli(
        project.export_path(Format.OPENCPOP), list(map(Path, options["systems"])), options["segments"], progress
    )
    return f"A listening test of {Ratings(project).new_test(sounds, MEL_RATE)} sounds is ready."


def _told(outcome: Outcome, verb: str) -> str:
    done = f"{verb} {counted(len(outcome.done), 'song')}."
    if outcome.failures:
        raise StudioError(f"{done} {'; '.join(outcome.failures)}" if outcome.done else "; ".join(outcome.failures))
    return "\n".join([done, *outcome.notices])


# Jobs of one lane run one after another. Training has its own, so that annotation never waits for it.
KINDS: dict[str, tuple[str, Callable[[Project, Options, Progress], str]]] = {
    "annotate": ("aligner", _annotate),
    "import": ("aligner", _import),
    "learn": ("aligner", _learn),
    "respell": ("aligner", _respell),
    "check": ("export", _check),
    "export": ("export", _export),
    "evaluate": ("export", _evaluate),
    "listening": ("export", _listening),
    "train": ("train", _train),
}
