"""The commands about lyrics and how they are read."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from annotations.text import counted
from app.cli.console import AsJson, new_command, progress_bar, report, warn
from app.cli.options import ProjectPath, SongName, WhichLanguage, Whisper
from curation.settings import Models

command = new_command()


@command.command()
def phonemize(
    file: Annotated[Path | None, Argument(help="Lyrics. By default standard input.")] = None,
    ipa: Annotated[bool, Option("--ipa", help="Print IPA in place of the phones' names.")] = False,
    language: WhichLanguage = "hi",
) -> None:
    """Print each word, a tab, and its likeliest phones. What is not sung is listed on standard error."""
    from annotations.text import read_stream, read_text
    from curation.lyrics.language import load_language
    from curation.lyrics.lines import LYRICS_LIMIT_MB, parse_lyrics
    from curation.lyrics.sheet import read_sheet

    spoken, source = load_language(language), str(file or "standard input")
    if file and str(file) != "-":
        lyrics = read_text(file, limit_mb=LYRICS_LIMIT_MB)
    else:
        lyrics = read_stream(sys.stdin.buffer, source, limit_mb=LYRICS_LIMIT_MB)
    words = (word for line in parse_lyrics(lyrics, spoken, source=source) if not line.optional for word in line.words)
    echo("\n".join(f"{w.text}\t{' '.join(spoken.phones[n] if ipa else n for n in w.readings[0])}" for w in words))
    for number, row in enumerate(read_sheet(lyrics), start=1):
        for piece, why in row.aside:
            warn(f"line {number}: set aside “{piece}” ({why})")


@command.command()
def lyrics(
    project: ProjectPath,
    name: SongName,
    file: Annotated[Path | None, Option("--set", help="New lyrics. Only lines that changed are aligned again.")] = None,
    hint: Annotated[list[str] | None, Option(help="3@1:05 pins line 3; 2:10-2:30 is not to be used.")] = None,
    clear_hints: Annotated[bool, Option("--clear-hints", help="Drop the hints that the song has.")] = False,
    whisper: Whisper = Models.whisper,
    as_json: AsJson = False,
) -> None:
    """Show the order in which a song's lines are sung, or change its lyrics and hints."""
    from curation.lyrics.lines import read_lyrics
    from curation.project.folder import Project
    from curation.project.history import LOCAL_AUTHOR
    from curation.sheets import hints_of, rewritten, sung_order

    opened = Project(project)
    record = opened.songs.named(name)
    if file or hint or clear_hints:
        from curation.drafting import Drafter
        from curation.revising import revise

        text = read_lyrics(file) if file else record.song.sheet.lyrics
        hints = hints_of(record.song.sheet) * (not clear_hints) + (hint or [])
        sheet = rewritten(record.song, text, opened.language(record), hints=hints)
        warn(str(revise(Drafter(opened, Models(whisper)), record, sheet, LOCAL_AUTHOR)))
        record = opened.songs.get(record.song.number)
    order, hints = sung_order(opened.song(record), opened.language(record)), hints_of(record.song.sheet)
    figures = {"order": [turn._asdict() for turn in order], "hints": hints}
    report("\n".join([*map(str, order), *(f"hint\t{each}" for each in hints)]), figures, as_json)


@command.command()
def pronounce(
    project: ProjectPath,
    word: Annotated[str | None, Argument(help="With none, the project's list is printed.")] = None,
    reading: Annotated[
        list[str] | None, Argument(help="Phones, or Devanagari. With none, the word leaves the list.")
    ] = None,
    language: WhichLanguage = "hi",
    whisper: Whisper = Models.whisper,
) -> None:
    """Show or edit the project's own pronunciations. Untouched drafts follow a change."""
    from curation.lyrics.language import fold, load_language
    from curation.lyrics.pronunciations import typed_reading, write_list
    from curation.project.folder import Project
    from curation.project.languages import language_key

    opened, spoken = Project(project), load_language(language)
    if word is None:
        return echo(write_list(opened.languages.chosen(language_key(spoken))), nl=False)
    opened.languages.choose(spoken, {word: typed_reading(" ".join(reading), spoken) if reading else None})
    with progress_bar() as progress:
        from curation.drafting import Drafter
        from curation.improving import redraft

        changed = redraft(Drafter(opened, Models(whisper)), progress, words=[fold(word)])
    return echo(f"changed {counted(changed, 'draft')}")
