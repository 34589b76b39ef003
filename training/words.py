"""The Hindi word lists, and which of their words are kept out of training."""

import unicodedata
import zlib
from collections import defaultdict
from pathlib import Path

from annotations.formats.dictionary import Reading
from annotations.phones import HINDI

_NAMES = {unicodedata.normalize("NFD", ipa): name for name, ipa in HINDI.items()} | {"ʂ": "sh", "aː": "aa", "r": "r"}


def role_of(word: str) -> str:
    """``train``, ``tune`` or ``report``. It goes by a word's beginning, so a verb's forms stay together."""
    return {0: "report", 1: "tune"}.get(zlib.crc32(word[:3].encode()) % 10, "train")


def is_for_tuning(word: str) -> bool:
    """Of a word in Dakshina's training list. Its other list is for reporting."""
    return zlib.crc32(word[:5].encode()) % 25 == 0


def wikipron(data: Path) -> dict[str, list[Reading]]:
    """In our phones, where a doubled consonant is one."""
    words = defaultdict(list)
    for word, phones in _rows(data / "hindi-text" / "wikipron.tsv"):
        names: list[str] = []
        for name in (_NAMES[ipa] for ipa in unicodedata.normalize("NFD", phones).split()):
            closures = {name, name.removesuffix("h").replace("s", name), {"c": "t", "j": "d"}.get(name[0])}
            if names and not syllable_count([name]) and names[-1] in closures:
                names.pop()
            names.append(name)
        words[word].append(tuple(names))
    return words


def dakshina(data: Path, part: str) -> list[tuple[str, str, int]]:
    """Devanagari, a romanisation, and how many people wrote it."""
    return [(word, latin, int(count)) for word, latin, count in _rows(data / "hindi-text" / f"dakshina-{part}.tsv")]


def syllable_count(reading: Reading | list[str]) -> int:
    return sum(name[0] in "aeiou" for name in reading)


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in unicodedata.normalize("NFC", path.read_text(encoding="utf-8")).splitlines()]
