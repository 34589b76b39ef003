"""A background job: ``python -m app.worker PROJECT JOB``."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import Timeout

from annotations.errors import StudioError, cause_of
from curation.project.folder import Project
from curation.project.jobs import Job, Jobs, State
from curation.settings import Backend, Format, Models
from curation.sound.progress import Progress

_REPORT_SECONDS = 0.5


def _annotate(project: Project, options: dict[str, Any], progress: Progress) -> str:
    from curation.annotating import annotate

    outcome = annotate(
        project, models=Models(**options["models"]), backend=Backend(options.get("backend", Backend.HYBRID)),
        shortest_note=options.get("shortest_note"), progress=progress,
    )  # fmt: skip
    if outcome.failures:
        raise StudioError("; ".join(outcome.failures))
    return "\n".join([f"Annotated {len(outcome.done)} song{'s' * (len(outcome.done) != 1)}.", *outcome.notices])


def _learn(project: Project, options: dict[str, Any], progress: Progress) -> str:
    from curation.improving import improve

    return str(improve(project, models=Models(**options["models"]), progress=progress))


def _export(project: Project, options: dict[str, Any], progress: Progress) -> str:
    from curation.exchange.exporting import export

    form = Format(options["format"])
    out = project.export_path(form)
    return f"{out}\n{export(project, out, form=form, drafts=options['drafts'], progress=progress)}"


def _train(project: Project, options: dict[str, Any], progress: Progress) -> str:
    from lapsdiff.corpus import read_corpus
    from lapsdiff.run import Run, runs_in
    from lapsdiff.trainer import train

    corpus, runs = project.export_path(Format.OPENCPOP), runs_in(project.runs)
    # The last voice goes on learning as long as the corpus is the one that it began with.
    same_corpus = runs and runs[-1].read_config().corpus == read_corpus(corpus).digest
    run = runs[-1] if same_corpus else Run(project.runs / f"voice-{int(runs[-1].path.name[6:]) + 1 if runs else 1:03}")
    return f"{run.path.name}: {train(corpus, run, minutes=options['minutes'], progress=progress)}"


# Jobs of one lane run one after another. Training has its own, so that annotation never waits for it.
_KINDS: dict[str, tuple[str, Callable[[Project, dict[str, Any], Progress], str]]] = {
    "annotate": ("aligner", _annotate),
    "learn": ("aligner", _learn),
    "export": ("export", _export),
    "train": ("train", _train),
}


def work(project: Project, number: int) -> None:
    jobs = Jobs(project)
    with jobs.lock(number):
        try:
            jobs.report(number, State.DONE, 1, _run(project, jobs, jobs.get(number)))
        except KeyboardInterrupt:
            jobs.report(number, State.STOPPED, 0, "was stopped")
        except (StudioError, OSError) as error:
            jobs.report(number, State.FAILED, 0, cause_of(error))
        except Exception as error:
            jobs.report(number, State.FAILED, 0, f"{type(error).__name__}: {cause_of(error)}")
            raise


def _run(project: Project, jobs: Jobs, job: Job) -> str:
    lane, task = _KINDS[job.kind]
    last = 0.0

    def progress(share: float, doing: str) -> None:
        nonlocal last
        if time.monotonic() - last > _REPORT_SECONDS:
            last = time.monotonic()
            if jobs.report(job.id, State.RUNNING, share, doing):
                raise KeyboardInterrupt

    while not jobs.report(job.id, State.WAITING, 0, "waiting for another job"):
        try:
            turn = jobs.lock(lane).acquire(timeout=_REPORT_SECONDS)
        except Timeout:
            continue
        with turn:
            progress(0, "starting")
            return task(project, job.options, progress)
    raise KeyboardInterrupt


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    work(Project(Path(sys.argv[1])), int(sys.argv[2]))
