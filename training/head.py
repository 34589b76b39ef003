"""Train the aligner's head: ``python -m training.head DATA OUT.safetensors``.

The first round learns from people's phone times and from synthetic singing. Each later round also learns from the
head's own alignments of Hindi speech and of makam singing, whose word times are known.
"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from annotations.phones import HINDI, PhoneTable, articulation
from annotations.tiers import Span
from curation.alignment.adaptation import phones_within_words
from curation.alignment.decoding import decode
from curation.alignment.encoder import Encoder, Features
from curation.alignment.examples import Example
from curation.alignment.graph import strict_graph
from curation.alignment.head import Head
from curation.alignment.learning import teach
from curation.settings import Models
from curation.sound.audio import Floats
from curation.sound.audio import decode as decode_audio
from curation.sound.mel import MEL_RATE
from curation.sound.models import best_device
from curation.sound.pitch import track_pitch
from training.corpora import Clip, clips_of
from training.variety import other_melody, other_room, other_speed, synthetic_song

# How often a second of each corpus is drawn, and how many varied copies of each clip are made.
WEIGHTS = {"pjs": 1.0, "tiny-svd": 2.0, "makam": 1.2, "hindi-speech": 0.8, "synthetic": 0.5}
COPIES = {"pjs": 3, "tiny-svd": 12, "makam": 5, "hindi-speech": 3}
SYNTHETIC_SONGS = 110

ENCODER = Encoder(Models().whisper)


def features_of(sound: Floats) -> Features:
    return ENCODER(sound, MEL_RATE, track_pitch(sound, MEL_RATE))


def varied(clip: Clip, sound: Floats, phones: list[Span[str]], corpus: str, seed: int) -> Iterator[Example]:
    random = np.random.default_rng([seed, zlib.crc32(clip.audio.name.encode())])
    table, weight = clip.language.phones, WEIGHTS[corpus]
    yield Example(features_of(sound), phones, table, 2 * weight)
    for _ in range(COPIES[corpus]):
        copy, timed = other_speed(sound, phones, random)
        if random.random() < (0.85 if corpus == "hindi-speech" else 0.3):
            copy, timed = other_melody(copy, timed, table, random)
        yield Example(features_of(other_room(copy, random)), timed, table, weight)


def from_people(clips: Sequence[Clip], corpus: str) -> list[Example]:
    sounds = (decode_audio(clip.audio, rate=MEL_RATE) for clip in clips)
    pairs = zip(clips, sounds, strict=True)
    return [example for clip, sound in pairs for example in varied(clip, sound, clip.labels("phones"), corpus, 0)]


def from_synthesis(tables: Sequence[PhoneTable]) -> list[Example]:
    """Nonsense words, so that every phone of every table is sung about as often."""
    random = np.random.default_rng(0)
    examples = []
    for number in range(SYNTHETIC_SONGS):
        table = tables[number % len(tables)]
        vowels = [name for name in table if articulation(name, table).is_vowel]
        vowels += [name for name in vowels if "~" not in name]
        consonants = [name for name in table if name not in vowels]
        shapes = random.choice(["CV", "CVCV", "CVC", "VCV", "CVCCV", "CVV", "VC", "CVCVC"], 12)
        words = [[str(random.choice(vowels if kind == "V" else consonants)) for kind in shape] for shape in shapes]
        words = [word + word[-1:] * (word[-1] in vowels and random.random() < 0.3) for word in words]
        sound, phones = synthetic_song(words, table, random)
        examples.append(Example(features_of(other_room(sound, random)), phones, table, WEIGHTS["synthetic"]))
    return examples


def from_itself(head: Head, clips: Sequence[Clip], corpus: str, seed: int) -> list[Example]:
    examples: list[Example] = []
    for clip in clips:
        sound, table = decode_audio(clip.audio, rate=MEL_RATE), clip.language.phones
        evidence = head.listen(features_of(sound), table)
        if not clip.gold.exists():
            heard = decode(strict_graph(clip.lines, table), evidence, table)
            phones = [Span(start, end, node.name) for node, start, end, _, _ in heard]
        else:
            words = [Span(start, end, clip.language.readings(text)) for start, end, text in clip.labels("words")]
            phones = phones_within_words(evidence, words, table)
        examples += varied(clip, sound, phones, corpus, seed)
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", default="", help="a corpus to leave out, to measure on a new language")
    parser.add_argument("--steps", type=int, nargs="+", default=[2000, 3000, 6000], help="of each round")
    options = parser.parse_args()
    corpora = {
        corpus: [clip for clip in clips_of(options.data, corpus) if clip.role == "train"]
        for corpus in COPIES
        if corpus != options.without
    }
    tables = [clips[0].language.phones for clips in corpora.values()]
    examples = from_synthesis([HINDI, *tables])
    for corpus in sorted(corpora.keys() & {"pjs", "tiny-svd"}):
        examples += from_people(corpora[corpus], corpus)
    torch.manual_seed(0)
    head = Head().to(best_device())
    for number, steps in enumerate(options.steps):
        own = [
            example
            for corpus in sorted(corpora.keys() & {"makam", "hindi-speech"} if number else ())
            for example in from_itself(head, corpora[corpus], corpus, number)
        ]
        teach(head, examples + own, steps=steps, rate=2e-3, seed=number)
        head.save(options.out)
        print(f"round {number + 1}: {steps} steps on {len(examples) + len(own)} clips", flush=True)


if __name__ == "__main__":
    main()
