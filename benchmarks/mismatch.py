"""How often wrong lyrics are noticed, and right ones doubted: ``python -m benchmarks.mismatch DATA``."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from annotations.errors import InputError
from benchmarks.alignment import CORPORA, held_out
from curation.alignment.aligner import align, mismatch_line
from curation.alignment.encoder import FRAME
from curation.alignment.head import load_head
from curation.lyrics.lines import Line
from curation.sound.audio import Floats, decode
from curation.sound.mel import MEL_RATE
from training.corpora import Clip
from training.head import features_of


def words_of(clip: Clip) -> list[str]:
    return [word.text for line in clip.lines for word in line.words]


def unlike(clip: Clip, other: Clip) -> bool:
    """They do not sing the same line: they share no two words in a row, or few for their length."""
    ours, theirs = (set(pairwise(words_of(each))) for each in (clip, other))
    return len(ours & theirs) <= min(len(ours), len(theirs)) // 4


def cases(clip: Clip, other: Clip, random: np.random.Generator) -> Iterator[tuple[str, Floats, list[Line]]]:
    sound, other_sound = (decode(each.audio, rate=MEL_RATE) for each in (clip, other))
    yield "right lyrics", sound, clip.lines
    yield "another song's lyrics", sound, other.lines
    yield "an extra line", sound, clip.lines + other.lines
    yield "a missing line", np.concatenate([sound, other_sound]), clip.lines
    yield "silence", np.zeros_like(sound), clip.lines
    yield "noise", random.normal(0, 0.05, len(sound)).astype(np.float32), clip.lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    head, random = load_head(), np.random.default_rng(0)
    flagged: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for corpus in (*CORPORA, "hindi-speech"):
        clips = held_out(data, corpus)
        table = clips[0].language.phones
        for index, clip in enumerate(clips):
            other = next(other for other in clips[index + 1 :] + clips[:index] if unlike(clip, other))
            for case, sound, lines in cases(clip, other, random):
                evidence = head.listen(features_of(sound), table)
                try:
                    doubted = mismatch_line("", align(evidence, lines, table, len(evidence) * FRAME)) is not None
                except InputError:
                    doubted = True
                flagged[case][corpus].append(doubted)
    for case, by_corpus in flagged.items():
        counts = ", ".join(f"{corpus} {sum(flags)}/{len(flags)}" for corpus, flags in by_corpus.items())
        print(f"{case}: {np.mean(np.concatenate(list(by_corpus.values()))):.1%} flagged ({counts})")


if __name__ == "__main__":
    main()
