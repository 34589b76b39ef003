"""The files that the pages link to. Each is named by a number or picked from a list, never by a path."""

import tempfile
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import FastAPI, Response
from fastapi import Path as InPath
from fastapi.responses import FileResponse

from annotations.errors import InputError
from annotations.song import MOST_SONGS
from curation.exchange.layouts import file_name
from curation.exchange.returning import write_for_praat
from curation.project.folder import Project
from curation.stems import Sound, sound_file
from lapsdiff.run import runs_in

Number = Annotated[int, InPath(ge=0, le=MOST_SONGS)]


def add_download_routes(api: FastAPI, project: Project) -> None:
    @api.get("/downloads/songs/{number}/textgrid")
    def textgrid(number: Number) -> Response:
        record = project.songs.get(number)
        with tempfile.TemporaryDirectory() as folder:
            write_for_praat(project, record, Path(folder) / "song")
            header = f"attachment; filename*=utf-8''{quote(file_name(record.song))}.TextGrid"
            return Response(
                (Path(folder) / "song").read_bytes(), 200, {"content-disposition": header}, "application/octet-stream"
            )

    @api.get("/downloads/songs/{number}/{sound}")
    def song(number: Number, sound: Sound) -> Response:
        record = project.songs.get(number)
        return _file(
            sound_file(project, record, sound), f"{file_name(record.song)}{f' {sound}' * (sound != 'vocal')}.flac"
        )

    @api.get("/downloads/exports/{name}")
    def export(name: str) -> Response:
        return _file(next((file for file in project.zips() if file.stem == name), None), f"{name}.zip")

    @api.get("/downloads/voices/{name}")
    def sample(name: str) -> Response:
        return _file(next((run.sample for run in runs_in(project.runs) if run.path.name == name), None))

    @api.get("/downloads/evaluation/{name}")
    def evaluation(name: str) -> Response:
        path = next((file for file in project.evaluation.glob("[a-z]*") if file.name == name), None)
        return _file(path, None if name.endswith(".html") else name)


def _file(path: Path | None, name: str | None = None) -> Response:
    if path is None or not path.is_file():
        raise InputError("there is no such file yet")
    return FileResponse(path, filename=name, headers={"cache-control": "no-cache"})
