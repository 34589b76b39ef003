"""Showing how lyrics will be read before they are aligned, and letting a word's reading be put right."""

from collections.abc import Callable
from html import escape

import gradio as gr

from annotations.errors import StudioError, cause_of
from app.pages.widgets import note, shown_to_user
from app.studio import Studio
from curation.lyrics.language import Language, fold
from curation.lyrics.lines import WrittenWord, read_lines
from curation.lyrics.pronunciations import typed_reading
from curation.lyrics.sheet import read_sheet

_MOST_LINES = 150
_ON_CLICK = """element.addEventListener('click', ({ target }) => {
  const word = target.closest('[data-word]');
  if (word) trigger('click', { ...word.dataset });
});"""


def reading_panel(
    studio: Studio, lyrics: gr.Textbox, which: gr.Component, language_of: Callable[..., Language]
) -> None:
    """`language_of` gives the language for the value of `which`."""
    shown = gr.HTML(js_on_load=_ON_CLICK)
    with gr.Row(visible=False, equal_height=True) as mending:
        word = gr.Textbox(label="Word", interactive=False)
        reading = gr.Textbox(label="Reads as, in Devanagari or phones", max_length=200, scale=2)
        keep = gr.Button("Keep", scale=0)

    def show(text: str, chosen: object) -> str:
        try:
            return _reading(text, language_of(chosen)) if text.strip() else ""
        except (StudioError, OSError) as error:
            return note(cause_of(error), "failed")

    def pick(event: gr.EventData) -> tuple[object, str, str]:
        return gr.update(visible=True), str(event.word), str(event.reading)

    def mend(text: str, chosen: object, written: str, typed: str) -> tuple[object, str]:
        with shown_to_user():
            language = language_of(chosen)
            studio.pronounce(language, {fold(written): typed_reading(typed, language) if typed.strip() else None})
        return gr.update(visible=False), show(text, chosen)

    gr.on(
        [lyrics.change, which.change], show, [lyrics, which], shown, show_progress="hidden", trigger_mode="always_last"
    )
    shown.click(pick, None, [mending, word, reading], show_progress="hidden")
    gr.on([keep.click, reading.submit], mend, [lyrics, which, word, reading], [mending, shown], show_progress="hidden")


def _reading(lyrics: str, language: Language) -> str:
    language, beginning = language.for_lyrics(lyrics), "\n".join(lyrics[:20_000].splitlines()[:_MOST_LINES])
    lines = {line.number: line for line in read_lines(beginning, language, source="the lyrics") if not line.optional}
    rows = []
    for number, row in enumerate(read_sheet(beginning)):
        words = [_word(word, language) for word in lines[number].words] if number in lines else []
        aside = [f'<span class="aside"><s>{escape(piece)}</s><small>{why}</small></span>' for piece, why in row.aside]
        rows += [f'<li value="{number + 1}">{"".join(words + aside)}</li>'] * bool(words or aside)
    more = " Only the beginning is shown." * (len(beginning.rstrip()) < len("\n".join(lyrics.rstrip().splitlines())))
    return f'<ol class="reading">{"".join(rows)}</ol>' + note(
        f"This is how it will be read. Click a word to change that.{more}", "hint"
    )


def _word(word: WrittenWord, language: Language) -> str:
    spellings = [] if fold(word.text) in language.chosen else language.spellings(word.text)
    phones = " ".join(word.readings[0]) if word.readings else ""
    reading = spellings[0] if spellings else phones
    data = f'data-word="{escape(word.text)}" data-reading="{escape(reading)}" title="{escape(phones)}"'
    face = f"{escape(word.text)}<small>{escape(reading or 'unknown')}</small>"
    return f'<button class="{"" if phones else "unknown"}" {data}>{face}</button>'
