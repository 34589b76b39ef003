"""The labelled corpora, and which of their clips are kept out of training."""

from dataclasses import dataclass
from pathlib import Path

from annotations.formats.textgrid import read_tiers
from annotations.phones import SILENCE
from annotations.tiers import Span
from curation.lyrics.language import HINDI_LANGUAGE, Language, load_language
from curation.lyrics.lines import Line, parse_lyrics, read_lyrics


@dataclass(frozen=True)
class Clip:
    """`role` is ``train``, ``tune`` (settings are chosen on it) or ``report`` (used for nothing else)."""

    audio: Path
    language: Language
    role: str

    @property
    def lines(self) -> list[Line]:
        lyrics = self.audio.with_suffix(".txt")
        return parse_lyrics(read_lyrics(lyrics), self.language, source=str(lyrics))

    @property
    def gold(self) -> Path:
        return self.audio.parents[1] / "gold" / f"{self.audio.stem}.TextGrid"

    def labels(self, tier: str) -> list[Span[str]]:
        return [Span(start, end, label or SILENCE) for start, end, label in read_tiers(self.gold)[tier]]


def clips_of(data: Path, corpus: str) -> list[Clip]:
    if corpus == "hindi-speech":
        paths, language = sorted((data / corpus).glob("*.mp3")), HINDI_LANGUAGE
    else:
        paths = sorted((data / corpus / "corpus").glob("*.flac"))
        language = load_language(str(data / corpus / "dictionary.txt"))
    return [Clip(path, language, _role(corpus, path.stem, index)) for index, path in enumerate(paths)]


def _role(corpus: str, name: str, index: int) -> str:
    match corpus:
        case "pjs":
            return "report" if name > "pjs060" else "tune" if name > "pjs050" else "train"
        case "makam":
            return "report" if name.startswith("goekhan") else "tune" if "olmaz" in name else "train"
        case "tiny-svd":
            return "report" if index % 3 == 2 else "tune" if index % 6 == 0 else "train"
        case _:
            return "report" if index % 5 == 4 else "train"
