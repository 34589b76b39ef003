"""``lapsdiff``."""

from app.cli import corpora, lab, songs, voices, words
from app.cli.console import new_command, run

command = new_command()
for group in (lab, songs, words, corpora, voices):
    command.add_typer(group.command)


@command.callback()
def studio() -> None:
    """From songs and their lyrics to a labelled singing dataset. Train a voice on it with lapsdiff-train."""


def main() -> None:
    run(command)
