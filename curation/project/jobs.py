"""The state of background jobs. A job holds a file lock while it lives, so a killed one is seen to be gone."""

import json
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from curation.project.database import insert, to_json
from curation.project.folder import Project

_START_SECONDS = 30


class State(StrEnum):
    STARTING = "starting"
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Job:
    """`share` is how much is done, from 0 to 1. `time` is when the job was asked for."""

    id: int
    kind: str
    options: dict[str, Any]
    state: State
    share: float
    message: str
    time: float

    @property
    def active(self) -> bool:
        return self.state in (State.STARTING, State.WAITING, State.RUNNING)


class Jobs:
    def __init__(self, project: Project) -> None:
        self._database = project.database
        self._locks = project.path / ".locks"

    def lock(self, name: object) -> BaseFileLock:
        self._locks.mkdir(exist_ok=True)
        return FileLock(self._locks / str(name))

    def add(self, kind: str, options: dict[str, Any]) -> int:
        with self._database.writing() as connection:
            return insert(
                connection, "jobs", kind=kind, options=to_json(options), state=State.STARTING, time=time.time()
            )

    def get(self, number: int) -> Job:
        with self._database.reading() as connection:
            row = connection.execute("SELECT * FROM jobs WHERE id = ?", (number,)).fetchone()
        options, state = json.loads(row["options"]), State(row["state"])
        return Job(number, row["kind"], options, state, row["share"], row["message"], row["time"])

    def current(self, kind: str) -> Job | None:
        """The running job of a kind, or else the newest."""
        with self._database.reading() as connection:
            query = "SELECT id FROM jobs WHERE kind = ? ORDER BY state = 'running' DESC, id DESC LIMIT 1"
            row = connection.execute(query, (kind,)).fetchone()
        job = self.get(row["id"]) if row else None
        if job and job.active and not self._lives(job):
            self.report(job.id, State.INTERRUPTED, job.share, "was interrupted")
            return self.current(kind)
        return job

    def report(self, number: int, state: State, share: float, message: str) -> bool:
        """Record how far a job is, unless it has ended. Returns whether it has been asked to stop."""
        with self._database.writing() as connection:
            rows = connection.execute(
                "UPDATE jobs SET state = ?, share = ?, message = ?"
                " WHERE id = ? AND state IN ('starting', 'waiting', 'running') RETURNING stopping",
                (state, share, message, number),
            ).fetchall()
        return not rows or bool(rows[0]["stopping"])

    def stop(self, kind: str) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE jobs SET stopping = 1 WHERE kind = ?", (kind,))

    def _lives(self, job: Job) -> bool:
        if job.state is State.STARTING and time.time() - job.time < _START_SECONDS:
            return True
        try:
            with self.lock(job.id).acquire(blocking=False):
                return False
        except Timeout:
            return True
