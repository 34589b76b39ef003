"""The commands that sing with a voice and judge it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.cli.console import AsJson, new_command, progress_bar, report

command = new_command()


@command.command()
def sing(
    scores: Annotated[Path, Argument(help="A list in Opencpop format.")],
    out: Annotated[Path, Argument(help="The folder for ID.wav of each line.")],
    voice: Annotated[Path, Option(help="A run of lapsdiff-train.")],
    seed: Annotated[int, Option(min=0, max=2**32)] = 0,
    predict_durations: Annotated[
        bool, Option("--predict-durations", help="Let the voice share each note's time among its phones.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Sing scores with a trained voice."""
    with progress_bar() as progress:
        from lapsdiff.run import Run
        from lapsdiff.voice import sing_list

        sung, notices = sing_list(
            scores, out, Run(voice), seed=seed, predict_durations=predict_durations, progress=progress
        )
    text = "\n".join([*notices, f"{out}: sang {len(sung)} line{'s' * (len(sung) != 1)}"])
    report(text, {"done": [score.id for score in sung], "notices": notices}, as_json)


