"""Sing: hear a trained voice sing a segment as it is labelled now, or new lyrics on a tune."""

from pathlib import Path

import gradio as gr

from annotations.errors import InputError
from annotations.melody import Pace, midi_tune, typed_tune
from annotations.score import Score, score_to_sing, transposed
from annotations.segment import Status
from annotations.units import SAMPLE_RATE, name_to_midi
from app.editor.media import spectrogram_of, wav_of
from app.pages.widgets import figure, note, shown_to_user
from app.studio import Studio
from curation.composing import compose, syllables_of
from curation.lyrics.language import HINDI_LANGUAGE
from curation.project.overview import Filter
from curation.sound.audio import Floats
from curation.sound.files import data_url

_MOST_LISTED = 200
_NOTES = "One a syllable: `C4`, or `Sa Re*2 Ga~Pa _ .Ni Sa'`. `*` gives beats, `~` slurs, `_` rests; `re` is komal."


def sing_page(studio: Studio, tab: gr.Tab) -> None:
    project = studio.project
    with gr.Row():
        with gr.Column(scale=2):
            voice = gr.Dropdown(label="Voice")
            with gr.Tabs(elem_classes="inner"):
                with gr.Tab("A segment"):
                    segment, start = gr.Dropdown(label="Segment"), gr.Button("Sing", variant="primary")
                with gr.Tab("New lyrics"):
                    lyrics = gr.Textbox(
                        label="Words to sing", placeholder="In Devanagari or romanised.", lines=2, max_length=20_000
                    )
                    counted = gr.HTML(js_on_load=None)
                    notes = gr.Textbox(label="Notes", info=_NOTES, lines=2, max_length=20_000)
                    with gr.Row():
                        tempo, sa = (
                            gr.Number(100, label="Beats a minute", minimum=20, maximum=400),
                            gr.Textbox("C3", label="Sa is", max_length=8),
                        )
                    with gr.Accordion("Or a MIDI file", open=False):
                        midi = gr.File(label="The sung line alone", height=120)
                    start_new = gr.Button("Sing these", variant="primary")
            with gr.Accordion("Transposition and seed", open=False):
                manner = [
                    gr.Number(0, label="Seed", precision=0, minimum=0, maximum=2**32),
                    gr.Slider(-24, 24, 0, step=1, label="Semitones up"),
                    gr.Checkbox(label="Let the voice time the phones within each note"),
                ]
        with gr.Column(scale=3):
            result = gr.HTML(note("Choose a trained voice and what it should sing.", "empty"), js_on_load=None)

    def choices(chosen: str | None) -> tuple[object, object]:
        voices = [run.path.name for run in studio.voices()]
        filters = (Filter(status=status, order="recent") for status in (Status.APPROVED, Status.DRAFT))
        listed = (
            each
            for wanted in filters
            for each in sorted(project.overview.listing(wanted, limit=_MOST_LISTED), key=lambda each: each.id)
        )
        segments = {each.id: f"{each.song_name}: {each.text[:60]} ({each.status})" for each in listed if each.text}
        chosen = chosen if chosen in segments else next(iter(segments), None)
        labelled = [(label, name) for name, label in segments.items()]
        return gr.update(choices=voices, value=next(iter(voices), None)), gr.update(choices=labelled, value=chosen)

    def count(text: str) -> str:
        try:
            syllables = syllables_of(text, project.languages.with_chosen(HINDI_LANGUAGE)) if text.strip() else []
        except InputError as error:
            return note(str(error), "failed")
        return note(
            f"{len(syllables)} syllables: " + " · ".join("".join(p.name for p in each.phones) for each in syllables),
            "hint",
        ) * bool(syllables)

    def sing_segment(run: str | None, name: str | None, *how: int) -> str:
        with shown_to_user():
            if name is None:
                raise InputError("there is no segment to sing yet; add a song first")
            labelled = project.history.get(name).segment
            recorded = project.read_vocal(studio.record_of(labelled), labelled.start, labelled.end)
            return _sung(studio, run, studio.score_for(studio.voice(run), labelled), *how) + _player(
                "The recording", recorded
            )

    def sing_new(
        run: str | None, text: str, typed: str, beats: float | None, tonic: str, file: str | None, *how: int
    ) -> str:
        with shown_to_user():
            tune = (
                midi_tune(Path(file)) if file else typed_tune(typed, Pace(beats or Pace().tempo, name_to_midi(tonic)))
            )
            score = score_to_sing(compose(text, tune, project.languages.with_chosen(HINDI_LANGUAGE)), 0)
            return _sung(studio, run, studio.voice(run).in_own_phones(score, HINDI_LANGUAGE.phones), *how)

    tab.select(choices, segment, [voice, segment], show_progress="hidden")
    lyrics.change(count, lyrics, counted, show_progress="hidden", trigger_mode="always_last")
    start.click(sing_segment, [voice, segment, *manner], result)
    start_new.click(sing_new, [voice, lyrics, notes, tempo, sa, midi, *manner], result)


def _sung(studio: Studio, run: str | None, score: Score, *how: int) -> str:
    from lapsdiff.evaluation.metrics import Sound  # torch takes seconds to load.
    from lapsdiff.figures import pitch_figure, png_of
    from lapsdiff.voice import Manner

    voice, manner = studio.voice(run), Manner(int(how[0] or 0), int(how[1]), bool(how[2]))
    sound = voice.sing(score, manner)
    plot = data_url("image/png", png_of(pitch_figure(Sound(sound).pitch, transposed(score, manner.transpose))))
    shown = figure("Its pitch against the score", f'<img class="plot" alt="Pitch" src="{plot}">')
    return _player("The voice", sound) + shown + "".join(map(note, voice.notices([score])))


def _player(title: str, sound: Floats) -> str:
    picture, wav = data_url("image/jpeg", spectrogram_of(sound)), data_url("audio/wav", wav_of(sound, SAMPLE_RATE))
    return figure(title, f'<img alt="Spectrogram" src="{picture}"><audio controls src="{wav}"></audio>')
