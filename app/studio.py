"""What the running app holds: the project, its background jobs, and the models that answer the editor at once."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotations.errors import InputError
from annotations.score import segment_to_score
from annotations.segment import Segment, song_number_of
from curation.project.effort import learning_is_due
from curation.project.folder import Project
from curation.project.jobs import Jobs
from curation.project.songs import Record
from curation.settings import Models
from curation.sound.audio import Floats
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
        self._prepared = ""

    def start(self, kind: str, **options: Any) -> None:
        """Start a job in a low-priority process that leaves a core free."""
        number = self.jobs.add(kind, {"models": asdict(self.models), **options})
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.worker", str(self.project.path), str(number)],
            env=os.environ | {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) - 1))},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        threading.Thread(target=process.wait, daemon=True).start()

    def is_busy(self, kind: str) -> bool:
        job = self.jobs.current(kind)
        return job is not None and job.active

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
            if self._prepared == segment.id:
                record = self.record_of(segment)
                self.auditions().timbres(record, segment, self.project.phone_table(record))

        if self._prepared != segment.id:
            self._prepared = segment.id
            self._preparing.submit(get_ready)

    def voices(self) -> list[Run]:
        """The runs that can sing, the newest first."""
        return [run for run in runs_in(self.project.runs)[::-1] if run.voice.exists()]

    def sing(self, segment: Segment, voice: str | None = None) -> tuple[Floats, list[str]]:
        """44.1 kHz sound and the voice's notices. By default the newest voice sings."""
        run = next((run for run in self.voices() if voice in (None, run.path.name)), None)
        if run is None:
            raise InputError("there is no voice yet; train one on the Train page")
        if not segment.parts:
            raise InputError("this segment has no labels to sing")
        self._models()
        record, singer = self.record_of(segment), _voice(run.path, run.voice.stat().st_mtime_ns)
        score = singer.in_own_phones(
            segment_to_score(segment, record.song.tuning), self.project.phone_table(record)
        )
        return singer.sing(score), singer.notices([score])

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


@lru_cache(maxsize=1)
def _voice(path: Path, saved_at: int) -> "Voice":
    from lapsdiff.voice import Voice

    return Voice(Run(path))
