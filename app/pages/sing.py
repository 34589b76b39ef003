"""Sing: hear a trained voice sing a segment as it is labelled now, beside the recording."""

import base64

import gradio as gr

from annotations.errors import InputError
from annotations.segment import Status
from annotations.units import SAMPLE_RATE
from app.editor.media import spectrogram_of, wav_of
from app.pages.widgets import note, shown_to_user
from app.studio import Studio
from curation.sound.audio import Floats, read_span


def sing_page(studio: Studio, tab: gr.Tab) -> None:
    project = studio.project
    with gr.Row():
        with gr.Column(scale=2):
            voice, segment = gr.Dropdown(label="Voice"), gr.Dropdown(label="Segment")
            start = gr.Button("Sing", variant="primary")
        with gr.Column(scale=3):
            result = gr.HTML(note("Choose a trained voice and a segment, and press Sing.", "empty"), js_on_load=None)

    def choices(chosen: str | None) -> tuple[object, object]:
        voices = [run.path.name for run in studio.voices()]
        listed = sorted((s for s in project.overview.listing() if s.text), key=lambda s: s.status != Status.APPROVED)
        segments = {s.id: f"{s.song_name}: {s.text[:60]} ({s.status})" for s in listed}
        chosen = chosen if chosen in segments else next(iter(segments), None)
        labelled = [(label, name) for name, label in segments.items()]
        return gr.update(choices=voices, value=next(iter(voices), None)), gr.update(choices=labelled, value=chosen)

    def sing(run: str | None, name: str | None) -> str:
        with shown_to_user():
            if name is None:
                raise InputError("there is no segment to sing yet; add a song first")
            labelled = project.history.get(name).segment
            sung, notices = studio.sing(labelled, run)
            recorded = read_span(project.vocal_path(studio.record_of(labelled).digest), labelled.start, labelled.end)
        return _player("The voice", sung) + _player("The recording", recorded) + "".join(map(note, notices))

    tab.select(choices, segment, [voice, segment], show_progress="hidden")
    start.click(sing, [voice, segment], result)


def _player(title: str, sound: Floats) -> str:
    wav, picture = (base64.b64encode(data).decode() for data in (wav_of(sound, SAMPLE_RATE), spectrogram_of(sound)))
    return (
        f'<figure class="sound"><figcaption>{title}</figcaption>'
        f'<img alt="Spectrogram" src="data:image/jpeg;base64,{picture}">'
        f'<audio controls src="data:audio/wav;base64,{wav}"></audio></figure>'
    )
