"""``lapsdiff-train``."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict
from typer import Argument, Option

from app.cli.console import AsJson, new_command, progress_bar, report, run
from lapsdiff.config import Preset, Size

command = new_command()


@command.command(no_args_is_help=True)
def train(
    corpus: Annotated[Path, Argument(help="A folder in Opencpop format.")],
    out: Annotated[Path, Option(help="The run's folder. If it holds a run, that is resumed.")],
    preset: Annotated[Preset, Option(help="Which model.")] = Preset.DIFFSINGER,
    minutes: Annotated[float | None, Option(min=0.01, help="Stop after this long.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Stop when the run has this many steps in all.")] = None,
    size: Annotated[Size | None, Option(help="By default full on a CUDA GPU, and small elsewhere.")] = None,
    seed: Annotated[int | None, Option(min=0, max=2**32, help="0 by default.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a singing voice on a corpus."""
    with progress_bar() as progress:
        from lapsdiff import trainer
        from lapsdiff.run import Run

        check = trainer.train(
            corpus, Run(out), preset=preset, size=size, seed=seed, steps=steps, minutes=minutes, progress=progress
        )
    report(f"{out}: {check}", asdict(check), as_json)


def main() -> None:
    run(command)
