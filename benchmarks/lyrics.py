"""Readings of words kept out of training: ``python -m benchmarks.lyrics DATA [--role tune]``."""

import argparse
import shutil
import subprocess
import time
from pathlib import Path
from statistics import fmean

from curation.lyrics.language import HINDI_LANGUAGE
from training.words import dakshina, is_for_tuning, role_of, syllable_count, wikipron

_IPA_VOWELS = "aeiouæɐɑɒɔəɛɜɪʊʌ"


def first(word: str) -> tuple[str, ...]:
    return next(iter(HINDI_LANGUAGE.readings(word)), ())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--role", default="report")
    options = parser.parse_args()
    words = {word: known for word, known in wikipron(options.data).items() if role_of(word) == options.role}
    counts = {word: set(map(syllable_count, known)) for word, known in words.items()}
    print(
        f"{len(words)} words of WikiPron:"
        f" syllables right {fmean(syllable_count(first(w)) in counts[w] for w in words):.1%},"
        f" exact {fmean(first(w) in words[w] for w in words):.1%},"
        f" among the readings {fmean(bool({*HINDI_LANGUAGE.readings(w)} & {*words[w]}) for w in words):.1%}"
    )
    if shutil.which("espeak-ng"):
        command, text = ["espeak-ng", "-q", "-v", "hi", "--ipa", "--sep=_"], "".join(f"{word}.\n" for word in words)
        lines = subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", check=True
        ).stdout.splitlines()
        theirs = [sum(any(c in _IPA_VOWELS + "ẽĩõũã" for c in phone) for phone in line.split("_")) for line in lines]
        print(f"espeak-ng: syllables right {fmean(n in counts[w] for n, w in zip(theirs, words, strict=True)):.1%}")
    spellings = dakshina(options.data, "dev")
    if options.role == "tune":
        spellings = [row for row in dakshina(options.data, "train") if is_for_tuning(row[0])]
    began = time.perf_counter()
    print(
        f"{len(spellings)} spellings of Dakshina:"
        f" first reading right {fmean(first(a) == first(b) for a, b, _ in spellings):.1%},"
        f" among the readings {fmean(first(a) in HINDI_LANGUAGE.readings(b) for a, b, _ in spellings):.1%},"
        f" {1000 * (time.perf_counter() - began) / len(spellings):.1f} ms a word"
    )


if __name__ == "__main__":
    main()
