"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_path
from typer import Argument, Option

from curation.settings import Backend
from lapsdiff.config import Choices, EncoderSet, Size, read_choices

LANGUAGE_HELP = "hi, or a dictionary file with a word, a tab and IPA phones on each line."

ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="The project's folder.")]
SongName = Annotated[str, Argument(metavar="NAME", help="The song's name.")]
WhichLanguage = Annotated[str, Option("--language", help=LANGUAGE_HELP)]
KnownLanguage = Annotated[str | None, Option("--language", help=f"{LANGUAGE_HELP} By default it is worked out.")]
PhoneTableFile = Annotated[
    Path | None, Option("--phones", help="A file with a phone's name, a tab and its IPA on each line.")
]
Whisper = Annotated[str, Option(envvar="LAPSDIFF_WHISPER", help="whisper-base: its name on Hugging Face, or a folder.")]
Demucs = Annotated[str, Option(envvar="LAPSDIFF_DEMUCS", help="A Demucs model: its name on Hugging Face, or a folder.")]
MfaModel = Annotated[str | None, Option(help="An acoustic model for MFA. With none, MFA trains on the songs.")]
WhichBackend = Annotated[Backend, Option("--backend", help="The aligner.")]
Cache = Annotated[Path, Option(envvar="LAPSDIFF_CACHE", show_default=False, help="By default the user's cache folder.")]
WhichSize = Annotated[Size | None, Option("--size", help="By default full on a CUDA GPU, and small elsewhere.")]
WhichEncoders = Annotated[EncoderSet | None, Option("--encoders", help="By default open; paper is the poster's four.")]
ConfigFile = Annotated[Path | None, Option("--config", help="A TOML file of settings.")]
Sets = Annotated[list[str] | None, Option("--set", help="A setting, such as shape.decoder_layers=8.")]

USER_CACHE = user_cache_path("lapsdiff")


def choices_of(config: Path | None, sets: list[str] | None, **options: object) -> Choices:
    """The file's settings, then those of ``--set``, then the options that were given."""
    return read_choices(config, sets or []) | {name: value for name, value in options.items() if value is not None}
