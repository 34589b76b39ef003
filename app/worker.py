"""A background job: ``python -m app.worker PROJECT JOB``."""

import os
import sys
import time
from pathlib import Path

from filelock import Timeout

from annotations.errors import StudioError, cause_of
from app.tasks import KINDS
from curation.project.folder import Project
from curation.project.jobs import Job, Jobs, State

_REPORT_SECONDS = 0.5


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
    lane, task = KINDS[job.kind]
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
