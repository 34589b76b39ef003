"""Reading corrected TextGrids as examples for the aligner."""

from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.formats.textgrid import read_textgrid
from annotations.phone_sets import unknown_phones
from annotations.tiers import Span
from annotations.units import SAMPLE_RATE
from curation.alignment.adaptation import phones_within_words
from curation.alignment.encoder import FRAME, Features
from curation.alignment.examples import Example
from curation.alignment.head import Head
from curation.lyrics.language import Language
from curation.lyrics.lines import readings_of
from curation.recordings import audio_files, files_under


def find_lessons(folder: Path, other_audio: list[Path]) -> list[tuple[Path, Path]]:
    """Each TextGrid under `folder`, with the audio of its name from there or else from `other_audio`."""
    grids = [path for path in files_under(folder) if path.suffix.lower() == ".textgrid"]
    if not grids:
        raise InputError(f"{folder}: holds no TextGrids to learn from")
    audio = {path.stem.casefold(): path for path in other_audio + audio_files(folder)}
    for grid in grids:
        if grid.stem.casefold() not in audio:
            raise InputError(f"{grid}: has no audio of the same name, in {folder} or in the corpus")
    return [(grid, audio[grid.stem.casefold()]) for grid in grids]


def read_lesson(grid: Path, features: Features, language: Language, head: Head) -> Example:
    """From the tier of phones. With only words, `head` places the phones inside each."""
    labels, table = read_textgrid(grid), language.phones
    if labels.has_phones:
        names = {ipa: name for name, ipa in table.items() if ipa not in table}
        phones = [Span(start, end, names.get(label, label)) for start, end, label in labels.phones]
        for name in unknown_phones((name for _, _, name in phones), table):
            raise InputError(f"{grid}: the phone “{name}” is not in {language.name}")
    else:
        words = [Span(start, end, readings_of(word.text, language, str(grid))) for start, end, word in labels.words]
        phones = phones_within_words(head.listen(features, table), _with_pauses(words, len(features) * FRAME), table)
    if max((span.end for span in phones if span.label in table), default=0) > len(features) * FRAME + SAMPLE_RATE // 10:
        raise InputError(f"{grid}: its labels go on after the end of its audio")
    return Example(features, phones, table)


def _with_pauses(words: list[Span[list[Reading]]], end: int) -> list[Span[list[Reading]]]:
    gaps = zip([0, *(word.end for word in words)], [*(word.start for word in words), end], strict=True)
    return sorted([*words, *(Span(start, stop, list[Reading]()) for start, stop in gaps if start < stop)])
