"""Train the aligner's head: ``python -m training.head DATA OUT``.

Round 1 learns from tiny-svd and from synthetic singing. Round 2 adds the head's own alignments of Hindi speech and of
makam singing, whose word times are known, and gives ``OUT/without-japanese.safetensors``, which shows how the design
does on a new language. Round 3 aligns those afresh, adds PJS, and gives ``OUT/head.safetensors``.
"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from annotations.phones import HINDI, SILENCE, PhoneTable, articulation
from annotations.tiers import Span
from annotations.units import seconds_to_samples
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
from training.variety import band, noise, other_melody, other_room, other_speed, synthetic_song

# How often a second of each corpus is drawn, and how many varied copies of each clip are made.
WEIGHTS = {"pjs": 1.0, "tiny-svd": 1.2, "makam": 1.5, "hindi-speech": 0.8, "synthetic": 0.8}
COPIES = {"pjs": 3, "tiny-svd": 12, "makam": 7, "hindi-speech": 3}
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


def from_no_singer() -> list[Example]:
    """A band alone and noise alone, which are pauses however loud they are."""
    random = np.random.default_rng(0)
    sounds = [band(6 * MEL_RATE, random) if number % 3 else noise(6 * MEL_RATE, random) for number in range(36)]
    pause = [Span(0, seconds_to_samples(6), SILENCE)]
    return [Example(features_of(other_room(sound, random)), pause, HINDI, WEIGHTS["synthetic"]) for sound in sounds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    clips = {name: [clip for clip in clips_of(options.data, name) if clip.role != "report"] for name in COPIES}
    tables = [HINDI, clips["tiny-svd"][0].language.phones, clips["makam"][0].language.phones, HINDI]
    torch.manual_seed(0)
    head = Head().to(best_device())

    def own(seed: int) -> list[Example]:
        return [example for name in ("makam", "hindi-speech") for example in from_itself(head, clips[name], name, seed)]

    def round_of(number: int, examples: list[Example], steps: int) -> None:
        print(f"round {number}: {steps} steps on {len(examples)} clips", flush=True)
        teach(head, examples, steps=steps, rate=2e-3, seed=number)

    known = from_synthesis(tables) + from_no_singer() + from_people(clips["tiny-svd"], "tiny-svd")
    round_of(1, known, 1200)
    round_of(2, known + own(1), 2000)
    head.save(options.out / "without-japanese.safetensors")
    round_of(3, known + own(2) + from_people(clips["pjs"], "pjs"), 7000)
    head.save(options.out / "head.safetensors")


if __name__ == "__main__":
    main()
