"""The editor's routes."""

import mimetypes
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from fastapi import Depends, FastAPI, Request, Response
from fastapi import Path as InPath
from fastapi.staticfiles import StaticFiles

from annotations.edits import SetStatus
from annotations.errors import ConflictError, InputError, StudioError, cause_of
from annotations.song import MOST_SONGS
from annotations.units import SAMPLE_RATE
from app.editor.media import spectrogram_of, wav_of
from app.editor.view import LONGEST_VIEW, segment_view, standing
from app.studio import Studio
from curation.corrections import Intent, carry_out
from curation.project.overview import Filter
from curation.sound.audio import Floats, read_span

STATIC = Path(__file__).with_name("static")

Number = Annotated[int, InPath(ge=0, le=MOST_SONGS)]

_LARGEST_INTENT = 2**15


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


async def _intent(request: Request) -> Intent:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_INTENT:
            raise InputError(f"an edit holds at most {_LARGEST_INTENT} bytes")
    return msgspec.json.decode(body, type=Intent)


def _refusal(_: Request, error: Exception) -> Response:
    # A full disk is the server's trouble: the browser keeps the edit and tries again.
    status = 409 if isinstance(error, ConflictError) else 503 if isinstance(error, OSError) else 422
    return _json({"error": cause_of(error)}, status)


def add_editor_routes(api: FastAPI, studio: Studio) -> None:
    project = studio.project
    for error in (StudioError, OSError, msgspec.DecodeError):
        api.add_exception_handler(error, _refusal)
    # Windows's registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    api.mount("/editor/static", StaticFiles(directory=STATIC))

    def recorded(number: int, start: int, end: int, *, mix: bool = False) -> Floats:
        record = project.songs.get(number)
        if not 0 <= start < end <= min(record.song.length, start + LONGEST_VIEW):
            raise InputError("that stretch is outside the song, or too long to show")
        return read_span(project.mix_path(record) if mix else project.vocal_path(record.digest), start, end)

    @api.get("/editor/queue")
    def queue(request: Request) -> Response:
        wanted = msgspec.convert(dict(request.query_params), Filter, strict=False)
        return _json({
            "segments": [(s.id, s.song_name, s.text, s.status, s.confidence) for s in project.overview.listing(wanted)],
            "songs": [(record.song.number, record.song.name) for record in project.songs.all()],
            "authors": project.overview.authors(),
        })  # fmt: skip

    @api.get("/editor/standing")
    def how_far() -> Response:
        return _json(standing(studio))

    @api.get("/editor/segments/{name}")
    def segment(name: str) -> Response:
        return _json(segment_view(studio, project.history.get(name)))

    @api.post("/editor/heartbeat")
    def heartbeat(request: Request, segment: str = "") -> Response:
        if stored := project.history.find(segment):
            project.history.keep_open(segment, request.state.author)
            studio.prepare(stored.segment)
        return _json({"revision": stored and stored.revision, "latest": project.overview.latest()})

    @api.post("/editor/songs/{number}/tonic/{tonic}")
    def set_tonic(number: Number, tonic: Number) -> None:
        project.songs.set_tonic(number, tonic)

    @api.get("/editor/segments/{name}/history")
    def history(name: str) -> Response:
        return _json(
            [(r.revision, r.time, r.author, r.kind, r.segment.status) for r in project.history.revisions(name)]
        )

    @api.get("/editor/segments/{name}/sung/{by}")
    def audition(name: str, by: Literal["labels", "voice"], slow: bool = False) -> Response:
        labelled = project.history.get(name).segment
        if by == "voice":
            return Response(wav_of(studio.sing(labelled)[0], SAMPLE_RATE, slow=slow), media_type="audio/wav")
        if not labelled.syllables:
            raise InputError("this segment has no labels to sing")
        sound, rate = studio.auditions().sing(studio.record_of(labelled), labelled)
        return Response(wav_of(sound, rate, slow=slow), media_type="audio/wav")

    @api.get("/editor/songs/{number}/spectrogram")
    def spectrogram(number: Number, start: int, end: int) -> Response:
        return Response(spectrogram_of(recorded(number, start, end)), media_type="image/jpeg")

    @api.get("/editor/songs/{number}/{stem}")
    def recording(number: Number, stem: Literal["vocal", "mix"], start: int, end: int, slow: bool = False) -> Response:
        sound = recorded(number, start, end, mix=stem == "mix")
        return Response(wav_of(sound, SAMPLE_RATE, slow=slow), media_type="audio/wav")

    @api.post("/editor/intents")
    def intend(intent: Annotated[Intent, Depends(_intent)], request: Request) -> Response:
        stored = carry_out(project, intent, request.state.author, studio.drafter)
        if isinstance(intent.action, SetStatus):
            studio.learn_if_due()
        return _json(segment_view(studio, stored) | {"others": project.history.size_of(intent.id) - 1})
