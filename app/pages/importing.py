"""The form that imports labels made elsewhere."""

import shutil
import tempfile
from pathlib import Path

import gradio as gr

from annotations.errors import InputError
from app.access import require_owner
from app.pages.adding import side_by_side
from app.pages.widgets import Live, note, shown_to_user, user_of
from app.studio import Studio

_ABOUT = (
    "Opencpop lists and TextGrids, TextGrids from Praat or MFA, openvpi's CSV and .ds, and HTK labels are recognised.\n"
    "What they lack, such as notes, is added. The machine never redoes what they have.\n"
    "For a corpus without audio, put your own copies of the songs beside its labels."
)


def importing_form(studio: Studio, live: Live) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            files = gr.File(label="A zip of the corpus, or its labels and audio", file_count="multiple", height=170)
            folder = gr.Textbox(label="Or its folder on the server", max_length=1000)
            approved = gr.Checkbox(label="The labels have been checked, so take them as approved")
            with gr.Accordion("Phones and words", open=False):
                phones = gr.File(label="A phone table (name, tab, IPA), if the phones are not recognised", height=120)
                dictionary = gr.File(label="A dictionary (word, tab, IPA phones), if there are only words", height=120)
            start = gr.Button("Import", variant="primary")
        with gr.Column(scale=3):
            gr.HTML(note(_ABOUT, "empty"), js_on_load=None)
            live.job("import")

    def bring(
        uploads: list[str] | None, path: str, checked: bool, table: str | None, words: str | None, request: gr.Request
    ) -> None:
        with shown_to_user():
            if path.strip():
                require_owner(user_of(request), "name a path on the server")
            elif not uploads:
                raise InputError("choose the files of a corpus first")
            # The job may outlive this server, whose uploads go with it.
            own = Path(tempfile.mkdtemp(prefix=".uploads-", dir=studio.project.path))
            (own / "corpus").mkdir()
            copies = side_by_side(uploads or [], own / "corpus")
            table, words = (file and str(shutil.copy(file, own)) for file in (table, words))
        path = path.strip() or str(copies[0] if len(copies) == 1 else own / "corpus")
        studio.start(
            "import",
            path=path,
            uploads=str(own),
            phones=table,
            dictionary=words,
            approved=checked,
            author=user_of(request).name,
        )

    start.click(bring, [files, folder, approved, phones, dictionary], files)
