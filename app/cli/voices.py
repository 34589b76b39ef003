"""The commands that sing with a voice and judge it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from annotations.errors import InputError
from annotations.text import counted
from app.cli.console import AsJson, new_command, progress_bar, report, warn
from app.cli.options import ConfigFile, Sets, WhichEncoders, WhichLanguage, WhichSize, choices_of
from lapsdiff.config import Judges

if TYPE_CHECKING:
    from lapsdiff.evaluation.measuring import Results

command = new_command()

SpeakerModel = Annotated[
    str | None, Option(envvar="LAPSDIFF_SPEAKER", help="An x-vector model's name or folder, or resemblyzer.")
]
AudioboxModel = Annotated[str, Option(envvar="LAPSDIFF_AUDIOBOX", help="Its name on Hugging Face, or a folder.")]


@command.command()
def compose(
    lyrics: Annotated[Path, Argument(help="A text file.")],
    notes: Annotated[Path, Argument(help="A MIDI file, or a text file of notes such as C4 D4*2 E4~G4 _ Sa Re.")],
    out: Annotated[Path, Argument(help="The TextGrid to write, for “sing”.")],
    tempo: Annotated[float, Option(min=20, max=400, help="Beats a minute, for typed notes.")] = 100,
    sa: Annotated[str, Option(help="The note that is Sa.")] = "C3",
    language: WhichLanguage = "hi",
) -> None:
    """Put new lyrics on a tune."""
    from annotations.formats.textgrid import write_textgrid
    from annotations.melody import Pace, midi_tune, typed_tune
    from annotations.text import read_text
    from annotations.units import name_to_midi
    from curation import composing
    from curation.lyrics.language import load_language
    from curation.lyrics.lines import read_lyrics

    if out.exists():
        raise InputError(f"{out}: exists already; name a new file")
    is_midi = notes.suffix.lower() in (".mid", ".midi")
    tune = midi_tune(notes) if is_midi else typed_tune(read_text(notes, limit_mb=1), Pace(tempo, name_to_midi(sa)))
    segment = composing.compose(read_lyrics(lyrics), tune, load_language(language))
    write_textgrid(out, [segment], segment.end)


@command.command()
def sing(
    scores: Annotated[Path, Argument(help="A list in Opencpop format, a TextGrid or a .ds file.")],
    out: Annotated[Path, Argument(help="The folder for ID.wav of each line.")],
    voice: Annotated[Path, Option(help="A run of lapsdiff-train.")],
    seed: Annotated[int, Option(min=0, max=2**32)] = 0,
    transpose: Annotated[int, Option(min=-24, max=24, help="In semitones.")] = 0,
    predict_durations: Annotated[
        bool, Option("--predict-durations", help="Let the voice share each note's time among its phones.")
    ] = False,
    whole_songs: Annotated[bool, Option("--whole-songs", help="Join the lines of each song of a list.")] = False,
    vocoder: Annotated[str | None, Option(help="A BigVGAN's name or folder. By default none is needed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Sing scores with a trained voice."""
    with progress_bar() as progress:
        from curation.sound.bigvgan import BigVGAN
        from lapsdiff.run import Run
        from lapsdiff.singing import sing_file
        from lapsdiff.voice import Manner, Voice

        manner = Manner(seed, transpose, predict_durations, BigVGAN(vocoder) if vocoder else None)
        sung, notices = sing_file(
            scores, out, Voice.load(Run(voice)), manner, whole_songs=whole_songs, progress=progress
        )
    text = "\n".join([*notices, f"{out}: sang {counted(len(sung), 'file')}"])
    report(text, {"done": sung, "notices": notices}, as_json)


@command.command()
def evaluate(
    reference: Annotated[Path, Argument(help="A corpus, whose test split is used, or a folder of WAVs.")],
    systems: Annotated[list[Path], Argument(metavar="SYSTEM...", help="A run, or a folder with ID.wav for each.")],
    out: Annotated[Path | None, Option(help="A folder for the tables, the plots and the report.")] = None,
    speaker_model: SpeakerModel = None,
    audiobox: AudioboxModel = Judges.audiobox,
    as_json: AsJson = False,
) -> None:
    """The poster's table and plots. Each system is compared with the first."""
    with progress_bar() as progress:
        from lapsdiff.evaluation.measuring import measure
        from lapsdiff.evaluation.report import write_report

        results = measure(reference, systems, Judges(speaker_model, audiobox), progress)
        if out:
            write_report(results, out)
    _show(results, as_json)


@command.command()
def ablate(
    corpus: Annotated[Path, Argument(help="A folder in Opencpop format, with a test split.")],
    out: Annotated[Path, Option(help="The folder for the runs and the report. Run again, it resumes.")],
    steps: Annotated[int | None, Option(min=1, help="For each preset. By default that of the size.")] = None,
    size: WhichSize = None,
    encoders: WhichEncoders = None,
    seed: Annotated[int | None, Option(min=0, max=2**31, help="0 by default.")] = None,
    config: ConfigFile = None,
    sets: Sets = None,
    speaker_model: SpeakerModel = None,
    audiobox: AudioboxModel = Judges.audiobox,
    as_json: AsJson = False,
) -> None:
    """Train and evaluate the baseline, the four ablations and LAPS-Diff."""
    choices = choices_of(config, sets, size=size, encoders=encoders, seed=seed)
    with progress_bar() as progress:
        from lapsdiff.evaluation import ablation

        results = ablation.ablate(corpus, out, choices, steps, Judges(speaker_model, audiobox), progress)
    _show(results, as_json)


def _show(results: "Results", as_json: bool) -> None:
    from lapsdiff.evaluation.tables import as_markdown, means

    for line in [*results.notices, *(dict.fromkeys(results.absent.values()) if as_json else ())]:
        warn(line)
    report(as_markdown(results), means(results), as_json)
