"""Export: what the dataset holds, what is wrong with it, and writing it."""

from functools import lru_cache

import gradio as gr
import msgspec

from annotations.score_checks import Finding
from annotations.segment import Status
from annotations.tally import gap_fillers, total
from annotations.units import samples_to_seconds
from app.pages.widgets import Live, Markup, heading, link, note, spot_link, table
from app.studio import Studio
from app.tasks import findings_path
from curation.exchange.dataset import SHARE_COLUMNS, dataset_of, share_rows
from curation.project.folder import Project
from curation.settings import Format

_FORMATS = {
    Format.OPENCPOP: "Opencpop corpus, for training",
    Format.OPENVPI: "openvpi DiffSinger",
    Format.HTK: "HTK labels, for NNSVS",
    Format.TEXTGRID: "TextGrids, for Praat",
    Format.OPENCPOP_TEXTGRID: "Opencpop's seven-tier TextGrids",
    Format.MIDI: "MIDI",
}
_FILLERS = 5


def export_page(studio: Studio, live: Live) -> None:
    project = studio.project
    # It is worked out again only when a segment or a split has changed.
    dataset = lru_cache(maxsize=1)(lambda _: _dataset(project))
    with gr.Row():
        with gr.Column(scale=2):
            form = gr.Dropdown(
                [(label, str(name)) for name, label in _FORMATS.items()], label="Format", filterable=False
            )
            drafts = gr.Checkbox(label="Include the drafts", info="Otherwise only approved segments are exported.")
            silent = gr.Checkbox(
                label="Leave the audio out", info="For publishing: readers rebuild it from their own copies."
            )
            with gr.Row():
                start, check = gr.Button("Export", variant="primary"), gr.Button("Check for faults")
            live.job("export")
            live.html(lambda: _zips(project))
            live.job("check")
            live.html(lambda: _findings(project))
        with gr.Column(scale=3):
            live.html(lambda: dataset(project.overview.latest()))

    def export(chosen: str, with_drafts: bool, without_audio: bool) -> None:
        studio.start("export", format=chosen, drafts=with_drafts, audio=not without_audio)

    start.click(export, [form, drafts, silent])
    check.click(lambda: studio.start("check"))


def _dataset(project: Project) -> str:
    totals = project.overview.totals()
    if not any(count for count, _ in totals.values()):
        return note("Nothing to export yet. Add a song first.", "empty")
    approved = bool(totals[Status.APPROVED][0])
    dataset = dataset_of(project, drafts=not approved)
    others = ", ".join(f"{status} {count} ({minutes:.1f} min)" for status, (count, minutes) in totals.items() if count)
    parts = [
        heading("The approved segments" if approved else "The drafts; none is approved yet"),
        note(f"Segments in the project: {others}.", "hint"),
    ]
    parts += [table(SHARE_COLUMNS, share_rows(dataset.shares)), table((), dataset.facts.items())]
    have = total(dataset.tallies.values() if approved else ())
    if fillers := gap_fillers(have, project.overview.tallies(Status.DRAFT), _FILLERS):
        rows = [(spot_link(name, name), " ".join(phones[:20])) for name, phones in fillers.items()]
        parts += [
            heading("Approve these drafts next, for the phones that are rare or missing"),
            table(("Draft", "Adds"), rows),
        ]
    return "".join(parts)


def _zips(project: Project) -> str:
    links = [
        link(f"{file.name} ({file.stat().st_size / 2**20:.1f} MB)", f"/downloads/exports/{file.stem}", download=True)
        for file in project.zips()
    ]
    return f'<p class="note">Download {", ".join(links)}</p>' if links else ""


def _findings(project: Project) -> str:
    path = findings_path(project)
    findings = msgspec.json.decode(path.read_bytes(), type=list[Finding]) if path.exists() else []

    def where(finding: Finding) -> Markup | str:
        text = f"{finding.segment} at {samples_to_seconds(finding.at):.2f} s"
        return spot_link(text, finding.segment, finding.at) if finding.segment.isdecimal() else finding.segment

    return (
        table(("Where", "What"), [(where(each), f"{each.severity}: {each.what}") for each in findings])
        if findings
        else ""
    )
