"""What the running app holds: the project, its background jobs, and the models that answer the editor at once."""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.score import Score, score_to_sing
from annotations.segment import Segment, song_number_of
from app.access import require_owner
from app.tasks import KINDS
from curation.lyrics.language import Language
from curation.project.accounts import User
from curation.project.effort import learning_is_due
from curation.project.folder import Project
from curation.project.jobs import Job, Jobs, State
from curation.project.overview import Filter
from curation.project.songs import Record
from curation.settings import Format, Models
from lapsdiff.run import Run, runs_in

if TYPE_CHECKING:
    from curation.audition import Auditions
    from curation.drafting import Drafter
    from lapsdiff.voice import Voice


class Studio:
    def __init__(self, project: Project, models: Models) -> None:
        self.project, self.models = project, models
        self.jobs = Jobs(project)
        self._starting, self._loading = threading.Lock(), threading.Lock()
        self._loaded: tuple[Drafter, Auditions] | None = None
        self._preparing = ThreadPoolExecutor(1)
        self._prepared: deque[str] = deque(maxlen=32)

    def start(self, kind: str, **options: Any) -> None:
        """Start a job in a low-priority process that leaves a core free."""
        number = self.jobs.add(kind, {"models": asdict(self.models), **options})
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.worker", str(self.project.path), str(number)],
            env=os.environ | {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) - 1))},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        threading.Thread(target=process.wait, daemon=True).start()

    def resume(self) -> None:
        """Start again each job that a kill or a crash cut short, and annotate songs that have never been tried."""
        for kind in KINDS:
            job = self.jobs.current(kind)
            if job and job.state is State.INTERRUPTED:
                self.start(kind, **_rest_of(job))
        last = self.jobs.current("annotate")
        if (last is None or last.state is State.DONE) and any(map(self.project.needs_work, self.project.songs.all())):
            self.start("annotate", **({"backend": last.options.get("backend", "hybrid")} if last else {}))

    def is_busy(self, kind: str) -> bool:
        job = self.jobs.current(kind)
        return job is not None and job.active

    def stop(self, kind: str, user: User) -> None:
        if kind == "train":
            require_owner(user, "stop training")
        self.jobs.stop(kind)

    @property
    def has_corpus(self) -> bool:
        return (self.project.export_path(Format.OPENCPOP) / "segments").is_dir()

    def require_corpus(self) -> None:
        if not self.has_corpus:
            raise InputError("export an Opencpop corpus first")

    def pronounce(self, language: Language, readings: Mapping[str, Reading | None]) -> None:
        """Change the project's list, and have the untouched drafts follow."""
        self.project.languages.choose(language, readings)
        if readings and self.project.overview.listing(Filter(untouched=True), limit=1):
            self.start("respell", words=list(readings))

    def learn_if_due(self) -> None:
        with self._starting:
            if learning_is_due(self.project) and not self.is_busy("learn"):
                self.start("learn")

    def record_of(self, segment: Segment) -> Record:
        return self.project.songs.get(song_number_of(segment.id))

    def drafter(self) -> "Drafter":
        return self._models()[0]

    def auditions(self) -> "Auditions":
        return self._models()[1]

    def prepare(self, segment: Segment) -> None:
        """Get ready, in the background, to audition and re-align a segment that has just been opened."""

        def get_ready() -> None:
            if segment.id in list(self._prepared)[-8:]:
                record = self.record_of(segment)
                self.auditions().timbres(record, segment, self.project.phone_table(record))

        if segment.id not in self._prepared:
            self._prepared.append(segment.id)
            self._preparing.submit(get_ready)

    def voices(self) -> list[Run]:
        """The runs that can sing, the newest first."""
        return [run for run in runs_in(self.project.runs)[::-1] if run.voice.exists()]

    def voice(self, name: str | None = None) -> "Voice":
        """By default the newest."""
        run = next((run for run in self.voices() if name in (None, run.path.name)), None)
        if run is None:
            raise InputError("there is no voice yet; train one on the Train page")
        self._models()
        return _voice(run.path, run.voice.stat().st_mtime_ns)

    def score_for(self, voice: "Voice", segment: Segment) -> Score:
        record = self.record_of(segment)
        return voice.in_own_phones(score_to_sing(segment, record.song.tuning), self.project.phone_table(record))

    def _models(self) -> tuple["Drafter", "Auditions"]:
        """Loaded when first needed, because torch takes seconds."""
        with self._loading:
            if self._loaded is None:
                import torch

                from curation.audition import Auditions
                from curation.drafting import Drafter

                # One thread answers as quickly as several would while a job has the other cores.
                torch.set_num_threads(1)
                drafter = Drafter(self.project, self.models)
                drafter.warm_up()
                self._loaded = drafter, Auditions(self.project)
            return self._loaded


def _rest_of(job: Job) -> dict[str, Any]:
    options = {name: value for name, value in job.options.items() if name != "models"}
    return options | ({"minutes": max(0.1, options["minutes"] * (1 - job.share))} if "minutes" in options else {})


@lru_cache(maxsize=1)
def _voice(path: Path, saved_at: int) -> "Voice":
    from lapsdiff.voice import Voice

    return Voice.load(Run(path))
