"""Reading an Opencpop-format folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from annotations.errors import InputError
from annotations.formats.opencpop import ALL_LINES, lists_in, read_scores
from annotations.formats.side_file import SideFile, read_side_file
from annotations.phone_sets import guess_table
from annotations.score import Score


@dataclass(frozen=True)
class Corpus:
    """`digest` changes with any label or sound that training uses."""

    wavs: Path
    train: list[Score]
    valid: list[Score]
    side_file: SideFile
    digest: str

    @property
    def phone_table(self) -> dict[str, str]:
        """The side file's, or else that of the set of phones which the corpus seems to use."""
        phones = [entry.phone for score in self.train for entry in score.entries]
        return self.side_file.phones or dict(guess_table(phones, self.train[0].text)[1])

    def wav(self, score: Score) -> Path:
        return self.wavs / f"{score.id}.wav"


def read_corpus(path: Path) -> Corpus:
    """With no ``train.txt``, every line of ``transcriptions.txt`` that no other split holds is trained on."""
    lists = lists_in(path)

    def scores(name: str) -> list[Score]:
        return read_scores(lists[name]) if name in lists else []

    train, valid = scores("train"), scores("valid")
    if not train:
        held_out = {score.id for score in valid + scores("test")}
        train = [score for score in scores(ALL_LINES) if score.id not in held_out]
    if not train:
        raise InputError(f"{path}: has no line to train on, in segments/train.txt or transcriptions.txt")
    folder = next(iter(lists.values())).parent
    side_file = read_side_file(folder)
    fixes = {name: facts.pitch_fixes for name, facts in side_file.segments.items() if facts.pitch_fixes}
    digest = hashlib.sha256(msgspec.json.encode([train, valid, fixes]))
    for score in train + valid:
        digest.update((folder / "wavs" / f"{score.id}.wav").read_bytes())
    return Corpus(folder / "wavs", train, valid, side_file, digest.hexdigest())
