"""The form for the project's own list of pronunciations."""

import gradio as gr

from app.pages.widgets import Live, note, shown_to_user
from app.studio import Studio
from curation.lyrics.language import HINDI_LANGUAGE, Language
from curation.lyrics.pronunciations import read_list, write_list

_ABOUT = (
    "On each line a word, and then how it is read: in Devanagari, or as phones between spaces.\n"
    "“tera तेरा” and “दिल d i l a” are two such lines.\nIt holds for new songs, and for every untouched draft."
)


def pronunciations_form(studio: Studio, live: Live, tab: gr.Tab) -> None:
    languages = studio.project.languages
    with gr.Row():
        with gr.Column(scale=2):
            which = gr.Dropdown([("Hindi", "")], value="", label="Language")
            entries, loaded = gr.Textbox(label="Words and their readings", lines=12, max_lines=12), gr.State({})
            keep = gr.Button("Keep the list", variant="primary")
        with gr.Column(scale=3):
            gr.HTML(note(_ABOUT, "empty"), js_on_load=None)
            live.job("respell")
    live.choices(which, lambda: [("Hindi", ""), *languages.others()])

    def language_of(key: str) -> Language:
        return languages.get(key) if key else languages.with_chosen(HINDI_LANGUAGE)

    def load(key: str) -> tuple[str, object]:
        return write_list(chosen := language_of(key).chosen), chosen

    def store(key: str, text: str, before: dict[str, tuple[str, ...]]) -> tuple[str, object]:
        """Only what this person changed, so that what another has added meanwhile stays."""
        with shown_to_user():
            now = read_list(text, language_of(key))
            studio.pronounce(
                language_of(key), {word: now.get(word) for word in before | now if now.get(word) != before.get(word)}
            )
        return load(key)

    gr.on([tab.select, which.input], load, which, [entries, loaded], show_progress="hidden")
    keep.click(store, [which, entries, loaded], [entries, loaded], show_progress="hidden")
