"""Writing an evaluation: its tables in each form, the poster's figure, and one page that holds everything."""

import io
from html import escape
from pathlib import Path

import soundfile
from matplotlib.figure import Figure

from curation.sound.files import data_url, replacing
from curation.sound.mel import MEL_RATE
from lapsdiff.evaluation.measuring import Results
from lapsdiff.evaluation.metrics import Sound
from lapsdiff.evaluation.systems import RECORDING, VOCODER
from lapsdiff.evaluation.tables import Table, as_csv, as_latex, as_markdown, remarks, segments_as_csv, tables_of
from lapsdiff.figures import draw_pitch, mels_figure, png_of

REPORT = "report.html"

_STYLE = """
body { font: 14px system-ui, sans-serif; max-width: 1280px; margin: auto; padding: 1em; color: #111; background: #fff }
h2 { font-size: 16px; margin-top: 1.2em }
table { border-collapse: collapse; width: 100%; font-size: 12.5px }
th, td { padding: 5px 6px; border-bottom: 1px solid #d1d5db; text-align: right }
:is(th, td):first-child { text-align: left }
img { max-width: 100% }
li { color: #4b5563 }
.sounds { display: flex; flex-wrap: wrap }
figure { margin: 0 1em 1em 0 }
"""


def write_report(results: Results, out: Path) -> None:
    pitch = png_of(_pitch_figure(results))
    mels = {
        title: png_of(mels_figure({name: sound.mel for name, sound in sounds.items()}))
        for title, (_, sounds) in results.examples.items()
    }
    texts = {
        "results.md": as_markdown(results), "results.csv": as_csv(results), "results.tex": as_latex(results),
        "segments.csv": segments_as_csv(results), REPORT: _page(results, pitch, mels),
    }  # fmt: skip
    pictures = {"pitch.png": pitch} | {f"mels-{title.lower()}.png": png for title, png in mels.items()}
    for name, content in ({name: text.encode(errors="replace") for name, text in texts.items()} | pictures).items():
        with replacing(out / name) as temporary:
            temporary.write_bytes(content)


def _pitch_figure(results: Results) -> Figure:
    """As on the poster: a column for each segment, and a row for the recording and each system, over the score."""
    names = [system.name for system in results.systems if system.name != VOCODER]
    figure = Figure((13, 0.5 + 1.9 * len(names)), dpi=90, layout="constrained")
    grid = figure.subplots(len(names), len(results.examples), sharex="col", sharey="col", squeeze=False)
    for column, (title, (item, sounds)) in zip(grid.T, results.examples.items(), strict=True):
        for axes, name in zip(column, names, strict=True):
            draw_pitch(axes, sounds[name].pitch, item.score, sounds[RECORDING].pitch)
            axes.set_title(f"{name}: {title.lower()} segment {item.name}", loc="left", fontsize=10, parse_math=False)
        column[-1].set_xlabel("Time (s)")
    return figure


def _page(results: Results, pitch: bytes, mels: dict[str, bytes]) -> str:
    body = [
        *map(_table, tables_of(results)),
        "<ul>",
        *(f"<li>{escape(line)}</li>" for line in remarks(results)),
        "</ul>",
    ]
    body += [
        "<h2>F0 over the score's notes; the recording is in grey</h2>",
        f'<img alt="F0" src="{data_url("image/png", pitch)}">',
    ]
    for title, (item, sounds) in results.examples.items():
        players = "".join(_player(name, sound) for name, sound in sounds.items())
        body += [f'<h2>{title} segment: {escape(item.name)}</h2><div class="sounds">{players}</div>']
        body += [f'<img alt="Mel spectrograms" src="{data_url("image/png", mels[title])}">']
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Evaluation</title><style>{_STYLE}</style>'
    return "\n".join([head, *body, "</html>\n"])


def _table(table: Table) -> str:
    def line(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    rows = line(table.header, "th") + "".join(line(row, "td") for row in table.rows)
    return f"<h2>{escape(table.title)}</h2><table>{rows}</table>"


def _player(name: str, sound: Sound) -> str:
    file = io.BytesIO()
    soundfile.write(file, sound.at_mel_rate.clip(-1, 1), MEL_RATE, subtype="PCM_16", format="flac")
    audio = f'<audio controls src="{data_url("audio/flac", file.getvalue())}"></audio>'
    return f"<figure><figcaption>{escape(name)}</figcaption>{audio}</figure>"
