"""Reading corrected TextGrids as examples for the aligner."""

from pathlib import Path

from annotations.errors import InputError
from annotations.formats.dictionary import Reading
from annotations.formats.textgrid import read_tiers
from annotations.phones import PAUSES, SILENCE
from annotations.tiers import Span
from annotations.units import SAMPLE_RATE
from curation.alignment.adaptation import phones_within_words
from curation.alignment.encoder import FRAME, Features
from curation.alignment.examples import Example
from curation.alignment.head import Head
from curation.lyrics.language import Language
from curation.lyrics.lines import parse_lyrics
from curation.recordings import audio_files

_PAUSE_LABELS = {"", "sil", "sp", "spn", "pau", "br", "<eps>", *PAUSES}


def find_lessons(folder: Path, other_audio: list[Path]) -> list[tuple[Path, Path]]:
    """Each TextGrid under `folder`, with the audio of its name from there or else from `other_audio`."""
    grids = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".textgrid"]
    if not grids:
        raise InputError(f"{folder}: holds no TextGrids to learn from")
    audio = {path.stem.casefold(): path for path in other_audio + audio_files(folder)}
    for grid in grids:
        if grid.stem.casefold() not in audio:
            raise InputError(f"{grid}: has no audio of the same name, in {folder} or in the corpus")
    return [(grid, audio[grid.stem.casefold()]) for grid in grids]


def read_lesson(grid: Path, features: Features, language: Language, head: Head) -> Example:
    """From the tier of phones. With only words, `head` places the phones inside each."""
    tiers, table = read_tiers(grid), language.phones
    if any(span.label not in _PAUSE_LABELS for span in tiers.get("phones", [])):
        names = dict.fromkeys(_PAUSE_LABELS, SILENCE) | {
            spelling: name for name in table for spelling in (table[name], name)
        }
        for _, _, label in tiers["phones"]:
            if label not in names:
                raise InputError(f"{grid}: the phone “{label}” is not in {language.name}")
        phones = [Span(start, end, names[label]) for start, end, label in tiers["phones"]]
    else:
        words = [Span(start, end, _readings(label, language, grid)) for start, end, label in tiers.get("words", [])]
        phones = phones_within_words(head.listen(features, table), words, table)
    sung = [span for span in phones if span.label in table]
    if not sung:
        raise InputError(f"{grid}: has no labels in a tier named “phones” or “words”")
    if sung[-1].end > len(features) * FRAME + SAMPLE_RATE // 10:
        raise InputError(f"{grid}: its labels go on after the end of its audio")
    return Example(features, phones, table)


def _readings(label: str, language: Language, grid: Path) -> list[Reading]:
    if label in _PAUSE_LABELS:
        return []
    first, *rest = parse_lyrics(label, language, source=str(grid))[0].words
    return [(*reading, *(name for word in rest for name in word.readings[0])) for reading in first.readings]
