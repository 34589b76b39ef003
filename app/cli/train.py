"""``lapsdiff-train``."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict
from typer import Argument, Option

from app.cli.console import AsJson, new_command, progress_bar, report, run
from app.cli.options import ConfigFile, Sets, WhichEncoders, WhichSize, choices_of
from lapsdiff.config import Preset

command = new_command()


@command.command(no_args_is_help=True)
def train(
    corpus: Annotated[Path, Argument(help="A folder in Opencpop format.")],
    out: Annotated[Path, Option(help="The run's folder. If it holds a run, that is resumed.")],
    preset: Annotated[
        Preset | None, Option(help="Which of the poster's additions to use. By default laps: all.")
    ] = None,
    minutes: Annotated[float | None, Option(min=0.01, help="Stop after this long.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Stop when the run has this many steps in all.")] = None,
    size: WhichSize = None,
    encoders: WhichEncoders = None,
    seed: Annotated[int | None, Option(min=0, max=2**32, help="0 by default.")] = None,
    parent: Annotated[Path | None, Option("--from", help="A run to fine-tune, also onto new phones.")] = None,
    config: ConfigFile = None,
    sets: Sets = None,
    as_json: AsJson = False,
) -> None:
    """Train a singing voice on a corpus."""
    choices = choices_of(config, sets, preset=preset, size=size, encoders=encoders, seed=seed)
    with progress_bar() as progress:
        from lapsdiff.run import Run
        from lapsdiff.training import trainer

        check = trainer.train(
            corpus, Run(out), trainer.Plan(choices, steps, minutes, Run(parent) if parent else None), progress
        )
    if check:
        report(f"{out}: {check}", asdict(check), as_json)


def main() -> None:
    run(command)
