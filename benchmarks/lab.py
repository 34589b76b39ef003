"""Eight annotators at once while songs are aligned: ``python -m benchmarks.lab PROJECT [--minutes N]``.

Each makes an edit a second, approves after every twenty, and keeps the queue fresh as the editor does.
"""

import argparse
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace

from app.studio import Studio
from benchmarks.annotators import PASSWORD, Annotator
from benchmarks.browser import Server
from benchmarks.editor import fill
from curation.project.accounts import User
from curation.project.folder import Project
from curation.project.songs import Arrival
from curation.settings import Models, Role

ANNOTATORS, SONGS_TO_ALIGN = 8, 6000


def work(annotator: Annotator, seconds: float) -> None:
    random, end, view = Random(annotator.name), time.monotonic() + seconds, annotator.take_next()
    while time.monotonic() < end:
        time.sleep(random.uniform(0.5, 1.5))
        view = annotator.edit(view, random)
        if len(annotator.stored) % 3:
            annotator.beat(view)
        if len(annotator.stored) % 20 == 0:
            view = annotator.take_next(annotator.intend(view, {"type": "set_status", "status": "approved"})["id"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--minutes", type=float, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        project = Project(shutil.copytree(options.project, Path(name) / "project"))
        records = project.songs.all()
        fill(project)
        names = [f"annotator-{number}" for number in range(ANNOTATORS)]
        for each in names:
            project.accounts.put(User(each, Role.ANNOTATOR), PASSWORD)
        waiting = (records * SONGS_TO_ALIGN)[:SONGS_TO_ALIGN]
        project.songs.add([Arrival(replace(r.song, number=0), project.language(r), r.audio) for r in waiting])
        with Server(project.path) as server, ThreadPoolExecutor(ANNOTATORS) as pool:
            annotators = [Annotator(server.url, each) for each in names]
            list(pool.map(work, annotators, [60 * options.minutes] * ANNOTATORS))
            studio = Studio(project, Models())
            job = studio.jobs.current("annotate")
            print("the alignment job:", job and f"{job.state}, {job.message[-200:]}")
            for kind in ("annotate", "learn"):
                studio.jobs.stop(kind)
                while studio.is_busy(kind):
                    time.sleep(0.5)
        took = 1000 * np.concatenate([each.seconds for each in annotators])
        lost = sum(not project.history.size_of(intent) for each in annotators for intent in each.stored)
        print(f"{len(took)} edits, {lost} lost; median {np.median(took):.0f} ms, 95% {np.percentile(took, 95):.0f} ms")


if __name__ == "__main__":
    main()
