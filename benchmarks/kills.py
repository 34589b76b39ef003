"""Killing the server and each command at random moments: ``python -m benchmarks.kills [--kills N]``. Unix only.

After each kill the project must open, with every acknowledged edit, and running the command again must give just
what an unbroken one does.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from random import Random

import httpx

from annotations.checks import song_faults
from benchmarks.annotators import Annotator
from benchmarks.browser import Server
from curation.project.folder import Project

# Each command is forked from a process that has its libraries loaded, so that the kills fall in its work.
_FORKING = get_context("forkserver")
_FORKING.set_forkserver_preload(["curation.annotating", "curation.exchange.importing", "lapsdiff.training.trainer"])


def _command(arguments: list[str]) -> None:
    from app.cli import studio, train

    sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.argv = ["lapsdiff", *arguments[arguments[0] == "train" :]]
    (train if arguments[0] == "train" else studio).main()


def run(*arguments: object, kill_after: float | None = None) -> float:
    """How long the command ran."""
    process = _FORKING.Process(target=_command, args=([*map(str, arguments)],))
    process.start()
    began = time.perf_counter()
    process.join(kill_after)
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL), arguments
    return time.perf_counter() - began


def songs_in(path: Path) -> object:
    project = Project(path)
    with project.database.reading() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    songs = [(project.song(record), project.read_vocal(record).sum()) for record in project.songs.all()]
    assert not [fault for r in project.songs.all() for fault in song_faults(project.song(r), project.phone_table(r))]
    return songs


def files_in(path: Path) -> object:
    """A run's times and logs differ from one to the next."""
    files = (file for file in path.rglob("*.*") if file.suffix in (".wav", ".txt", ".TextGrid") or file.stem == "voice")
    return {
        file.relative_to(path): file.read_bytes() for file in files if "/." not in str(file.relative_to(path.parent))
    }


def kill_commands(work: Path, song: Path, kills: int, random: Random) -> None:
    """So many kills of each command. Each starts from what the one before it made."""
    target, brief = work / "target", ["--steps", 6, "--preset", "diffsinger", "--set", "check_steps=2"]
    steps: list[tuple[str, str | None, list[object], Callable[[Path], object]]] = [
        ("added", None, ["add", target, song, "--vocals"], songs_in),
        ("annotated", "added", ["annotate", target], songs_in),
        ("corpus", None, ["export", work / "annotated", target, "--drafts"], files_in),
        ("again", "corpus", ["export", work / "annotated", target, "--drafts"], files_in),
        ("imported", None, ["import", target, work / "corpus"], songs_in),
        ("copy", None, ["backup", work / "annotated", target], songs_in),
        ("run", None, ["train", work / "corpus", "--out", target, *brief], files_in),
    ]
    for name, start, arguments, state_of in steps:
        for attempt in range(1 + kills):
            shutil.rmtree(target, ignore_errors=True)
            if start:
                shutil.copytree(work / start, target)
            if not attempt:
                seconds, wanted = run(*arguments), state_of(target)
                shutil.copytree(target, work / name)
                continue
            run(*arguments, kill_after=random.uniform(0, seconds))
            if Project.exists(target):
                songs_in(target)
            if arguments[0] != "backup" or not target.exists():
                run(*arguments)
            assert state_of(target) == wanted, name


def kill_server(path: Path, kills: int, random: Random) -> int:
    """How many edits were acknowledged."""
    count = 0
    for _ in range(kills):
        server = Server(path)
        server.start()
        annotator = Annotator(server.url)
        view = annotator.take_next()
        threading.Timer(random.uniform(0.02, 0.4), server.kill).start()
        with suppress(httpx.TransportError):
            while True:
                view = annotator.edit(view, random)
        assert all(map(Project(path).history.size_of, annotator.stored))
        songs_in(path)
        count += len(annotator.stored)
    return count


def main() -> None:
    from curation.adding import add_demo

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=25, help="of the server, and of each of seven commands")
    kills, random = parser.parse_args().kills, Random(0)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        add_demo(work / "demo")
        (record,) = Project(work / "demo").songs.all()
        song = Path(shutil.copy(Project(work / "demo").source_path(record.audio), work / "song.flac"))
        song.with_suffix(".txt").write_text(record.song.sheet.lyrics, encoding="utf-8")
        kill_commands(work, song, kills, random)
        print(f"{8 * kills} kills; all {kill_server(work / 'annotated', kills, random)} acknowledged edits are there")


if __name__ == "__main__":
    main()
