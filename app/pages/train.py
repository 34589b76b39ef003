"""Train: teach a voice the exported corpus, and watch it learn."""

from collections.abc import Sequence

import gradio as gr

from annotations.errors import InputError
from app.access import require_owner
from app.pages.widgets import Live, figure, heading, note, player, shown_to_user, table, user_of
from app.studio import Studio
from lapsdiff.config import Preset
from lapsdiff.run import runs_in


def train_page(studio: Studio, live: Live) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            minutes = gr.Number(
                15, label="Minutes to train", minimum=0.1, maximum=10_000,
                info="You can close the page meanwhile. On the same export, a voice goes on where it stopped.",
            )  # fmt: skip
            with gr.Accordion("Model", open=False):
                preset = gr.Dropdown(
                    [str(each) for each in Preset],
                    value=str(Preset.LAPS),
                    label="Preset",
                    info="laps has all of the poster's additions.",
                )
                fine_tune = gr.Checkbox(label="After a new export, start from the last voice")
            start = gr.Button("Train", variant="primary")
            live.job("train")
        with gr.Column(scale=3):
            live.html(lambda: _voices(studio))

    def train(how_long: float | None, which: str, from_last: bool, request: gr.Request) -> None:
        with shown_to_user():
            require_owner(user_of(request), "start training")
            if not how_long:
                raise InputError("say how many minutes to train")
            studio.require_corpus()
            if studio.is_busy("train") or studio.is_busy("export"):
                raise InputError("wait for the running export or training to end, or stop it")
        studio.start("train", minutes=how_long, preset=which, fine_tune=from_last)

    start.click(train, [minutes, preset, fine_tune])


def _voices(studio: Studio) -> str:
    runs = [(run, run.read_config().settings, run.read_checks()) for run in runs_in(studio.project.runs)[::-1]]
    if not runs:
        return note("No voice yet. Export a corpus, then train.", "empty")
    rows = [
        (run.path.name, settings.preset, settings.size, checks[-1] if checks else "just begun")
        for run, settings, checks in runs
    ]
    parts = [table(("Voice", "Preset", "Size", "Trained"), rows)]
    if trained := [(run, checks) for run, _, checks in runs if checks and run.sample.exists()]:
        run, checks = max(trained, key=lambda pair: pair[0].sample.stat().st_mtime)
        errors = [(check.step, check.validation) for check in checks if check.validation is not None]
        curves = _curve("Training loss", [(check.step, check.training) for check in checks]) + _curve(
            "Validation mel error", errors
        )
        sample = player(
            f"How it sings after {checks[-1].step} steps", f"/downloads/voices/{run.path.name}?step={checks[-1].step}"
        )
        parts += [heading(run.path.name), f'<div class="curves">{curves}</div>', sample]
    return "".join(parts)


def _curve(title: str, points: Sequence[tuple[int, float]]) -> str:
    if not points:
        return ""
    last, low, high = points[-1][0], min(value for _, value in points), max(value for _, value in points)
    places = [(48 + 280 * step / last, 130 - 110 * (value - low) / (high - low or 1)) for step, value in points]
    labels = [(44, 24, f"{high:.3f}"), (44, 134, f"{low:.3f}"), (332, 152, f"{last} steps")]
    return figure(
        title,
        f'<svg viewBox="0 0 340 158" role="img" aria-label="{title}">'
        f'<path d="M48 12V138H332"/><polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in places)}"/>'
        + '<circle r="3" cx="{:.1f}" cy="{:.1f}"/>'.format(*places[-1])
        + "".join(f'<text x="{x}" y="{y}">{text}</text>' for x, y, text in labels)
        + "</svg>",
    )
