"""Pictures of what a voice sings. They are drawn with no window and no global state."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from annotations.score import Score, entry_tier, notes_of
from annotations.units import samples_to_seconds
from curation.sound.audio import Floats
from curation.sound.mel import MEL_HOP, MEL_RATE, mel_times
from curation.sound.pitch import midi_to_hz


def mels_figure(mels: Mapping[str, ArrayLike]) -> Figure:
    figure = Figure((10, 0.6 + 1.7 * len(mels)), dpi=90, layout="constrained")
    rows = figure.subplots(len(mels), sharex=True, squeeze=False)[:, 0]
    for axes, (name, mel) in zip(rows, mels.items(), strict=True):
        bands = np.asarray(mel).T
        extent = 0, bands.shape[1] * MEL_HOP / MEL_RATE, 0, len(bands)
        axes.imshow(bands, origin="lower", aspect="auto", extent=extent, cmap="magma", vmin=-9, vmax=1)
        axes.set_title(name, loc="left", fontsize=10, parse_math=False)
        axes.set_ylabel("Mel band")
    rows[-1].set_xlabel("Time (s)")
    return figure


def draw_pitch(axes: Axes, pitch: Floats, score: Score | None, behind: Floats | None = None) -> None:
    """The MIDI pitch of each mel frame, in Hz, over the score's notes and over another curve `behind` it."""
    spans = entry_tier(score) if score else []
    for note in notes_of(score) if score else ():
        if score and (midi := spans[note.start].label.midi) is not None:
            low, high = midi_to_hz(midi + score.tuning / 100 + np.array([-0.5, 0.5]))
            times = samples_to_seconds(spans[note.start].start), samples_to_seconds(spans[note.stop - 1].end)
            axes.fill_between(times, low, high, color="#c7d2fe", edgecolor="#818cf8", linewidth=0.5)
    if behind is not None:
        axes.plot(mel_times(len(behind)), midi_to_hz(behind), color="#6b7280", linewidth=0.8)
    axes.plot(mel_times(len(pitch)), midi_to_hz(pitch), color="#c2410c", linewidth=1.2)
    axes.set_ylabel("F0 (Hz)")


def pitch_figure(pitch: Floats, score: Score) -> Figure:
    figure = Figure((9, 2.4), dpi=100, layout="constrained")
    axes = figure.subplots()
    draw_pitch(axes, pitch, score)
    axes.set_xlabel("Time (s)")
    return figure


def png_of(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()
