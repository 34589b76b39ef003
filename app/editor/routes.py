"""The editor's routes."""

import mimetypes
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from fastapi import Depends, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from annotations.edits import SetStatus
from annotations.errors import InputError
from annotations.units import SAMPLE_RATE
from app.bodies import as_json, read_body
from app.downloads import Number
from app.editor.media import spectrogram_of, wav_of
from app.editor.view import LONGEST_VIEW, queue_view, segment_view, standing
from app.studio import Studio
from curation.corrections import Intent, carry_out
from curation.exchange.returning import bring_back
from curation.project.overview import Filter
from curation.sheets import lines_of
from curation.sound.audio import Floats
from curation.stems import Sound, read_sound

STATIC = Path(__file__).with_name("static")

_LARGEST_INTENT, _LARGEST_TEXTGRID = 2**15, 50 * 2**20


async def _intent(request: Request) -> Intent:
    return msgspec.json.decode(await read_body(request, _LARGEST_INTENT), type=Intent)


async def _textgrid(request: Request) -> bytes:
    return await read_body(request, _LARGEST_TEXTGRID)


def _wanted(request: Request) -> Filter:
    """The status ``review`` is for what others have approved and nobody has reviewed."""
    asked = dict(request.query_params)
    if asked.get("status") == "review":
        asked |= {"status": "approved", "reviewer": request.state.user.name}
    return msgspec.convert(asked, Filter, strict=False)


def add_editor_routes(api: FastAPI, studio: Studio) -> None:
    project = studio.project
    # Windows's registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    api.mount("/editor/static", StaticFiles(directory=STATIC))

    def recorded(number: int, sound: Sound, start: int, end: int) -> Floats:
        record = project.songs.get(number)
        if not 0 <= start < end <= min(record.song.length, start + LONGEST_VIEW):
            raise InputError("that stretch is outside the song, or too long to show")
        return read_sound(project, record, sound, start, end)

    @api.get("/editor/queue")
    def queue(request: Request, around: str = "") -> Response:
        return as_json(queue_view(project, _wanted(request), around))

    @api.post("/editor/next")
    def hand_out(request: Request, after: str = "") -> Response:
        return as_json(project.queue.hand_out(_wanted(request), request.state.user.name, after=after))

    @api.get("/editor/standing")
    def how_far() -> Response:
        return as_json(standing(studio))

    @api.get("/editor/segments/{name}")
    def segment(name: str) -> Response:
        return as_json(segment_view(studio, project.history.get(name)))

    @api.post("/editor/heartbeat")
    def heartbeat(request: Request, segment: str = "") -> Response:
        author = request.state.user.name
        if stored := project.history.find(segment):
            project.queue.keep_open(segment, author)
            studio.prepare(stored.segment)
        others = project.queue.others(author)
        return as_json({"revision": stored and stored.revision, "latest": project.overview.latest(), "others": others})

    @api.post("/editor/songs/{number}/tonic/{tonic}")
    def set_tonic(number: Number, tonic: Number) -> None:
        project.songs.describe(number, tonic=tonic % 12)

    @api.get("/editor/songs/{number}/lines")
    def lines(number: Number) -> Response:
        record = project.songs.get(number)
        return as_json(
            [(line.key, line.number + 1, line.text) for line in lines_of(record.song.sheet, project.language(record))]
        )

    @api.post("/editor/songs/{number}/textgrid")
    def upload(number: Number, body: Annotated[bytes, Depends(_textgrid)], request: Request) -> Response:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "the TextGrid").write_bytes(body)
            try:
                return as_json(bring_back(project, project.songs.get(number), path, request.state.user.name))
            except InputError as error:
                raise InputError(str(error).replace(str(path), path.name)) from None

    @api.get("/editor/segments/{name}/history")
    def history(name: str) -> Response:
        return as_json(
            [(r.revision, r.time, r.author, r.kind, r.segment.status) for r in project.history.revisions(name)]
        )

    @api.get("/editor/segments/{name}/sung/{by}")
    def audition(name: str, by: Literal["labels", "voice"], slow: bool = False) -> Response:
        labelled = project.history.get(name).segment
        if not labelled.syllables:
            raise InputError("this segment has no labels to sing")
        if by == "voice":
            voice = studio.voice()
            sound, rate = voice.sing(studio.score_for(voice, labelled)), SAMPLE_RATE
        else:
            sound, rate = studio.auditions().sing(studio.record_of(labelled), labelled)
        return Response(wav_of(sound, rate, slow=slow), media_type="audio/wav")

    @api.get("/editor/songs/{number}/spectrogram")
    def spectrogram(number: Number, start: int, end: int) -> Response:
        return Response(spectrogram_of(recorded(number, "vocal", start, end)), media_type="image/jpeg")

    @api.get("/editor/songs/{number}/{sound}")
    def recording(number: Number, sound: Sound, start: int, end: int, slow: bool = False) -> Response:
        return Response(wav_of(recorded(number, sound, start, end), SAMPLE_RATE, slow=slow), media_type="audio/wav")

    @api.post("/editor/intents")
    def intend(intent: Annotated[Intent, Depends(_intent)], request: Request) -> Response:
        stored = carry_out(project, intent, request.state.user.name, studio.drafter)
        if isinstance(intent.action, SetStatus):
            studio.learn_if_due()
        return as_json(segment_view(studio, stored) | {"others": project.history.size_of(intent.id) - 1})
