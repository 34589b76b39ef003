"""A copy of a project that is whole even while the app is changing it."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from annotations.errors import InputError
from curation.project.folder import Project

# All of these can be made again.
_LEFT_OUT = shutil.ignore_patterns(".*", "cache", "exports", "features", "project.sqlite*")


def back_up(project: Project, out: Path) -> None:
    """`out` is a new folder, which opens as a project, or a new ``.zip`` of one.

    The database is copied first. A file is always written before any row names it, so none can be missing.
    """
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out}: exists already; name a new folder or .zip")
    if out.resolve().is_relative_to(project.path):
        raise InputError(f"{out}: is inside the project; put the backup elsewhere")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=out.parent) as name:
        copy = Path(name) / "project"
        copy.mkdir()
        with (
            project.database.reading() as connection,
            closing(sqlite3.connect(copy / project.database.path.name)) as target,
        ):
            connection.backup(target)
        shutil.copytree(project.path, copy, ignore=_LEFT_OUT, dirs_exist_ok=True)
        if out.suffix.lower() == ".zip":
            copy = Path(shutil.make_archive(str(copy), "zip", copy))
        elif out.exists():
            out.rmdir()
        copy.replace(out)
