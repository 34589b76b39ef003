"""Five-minute songs put together from held-out clips: ``python -m benchmarks.whole_songs DATA [--role tune]``.

Each clip is a line. Two are a chorus that is written once and comes back, one is sung and not written, one is written
and not sung, and the gaps last up to 40 s. Then the song with a band is aligned, with no separation.
"""

import argparse
import csv
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotations.formats.textgrid import read_tiers
from annotations.segment import Segment
from annotations.tiers import Span, phone_tier, word_tier
from annotations.units import SAMPLE_RATE
from benchmarks.alignment import shares
from benchmarks.mismatch import unlike
from benchmarks.scoring import Miss, misses
from curation.alignment.aligner import Alignment, align
from curation.alignment.encoder import FRAME
from curation.alignment.head import load_head
from curation.lyrics.language import Language
from curation.lyrics.lines import parse_lyrics
from curation.sound.audio import Floats, decode, frame_levels
from curation.sound.mel import MEL_RATE
from training.corpora import Clip, clips_of
from training.head import features_of

SONGS, SECONDS = 2, 300


def aligned(sound: Floats, lyrics: str, language: Language) -> tuple[Segment, Alignment]:
    evidence = load_head().listen(features_of(sound), language.phones)
    length = len(evidence) * FRAME
    alignment = align(evidence, parse_lyrics(lyrics, language, source="song"), language.phones, length)
    return Segment("", 0, length, tuple(alignment.parts)), alignment


def text_of(clip: Clip) -> str:
    return " ".join(line.text for line in clip.lines)


def tiers_of(segment: Segment, start: int, end: int) -> dict[str, list[Span[str]]]:
    """Of one clip, from its own start."""
    return {
        "phones": [
            Span(a - start, b - start, p.name) for a, b, p in phone_tier(segment) if start <= (a + b) // 2 < end
        ],
        "words": [Span(a - start, b - start, w.text) for a, b, w in word_tier(segment) if start <= (a + b) // 2 < end],
    }


def put_together(clips: Sequence[Clip], random: np.random.Generator) -> tuple[Floats, list[Span[Clip]], str, Clip]:
    """The sound, where each clip lies, the lyrics, and the clip that they leave out."""
    distinct: list[Clip] = []
    for clip in (clips[index] for index in random.permutation(len(clips))):
        if all(unlike(clip, other) for other in distinct):
            distinct.append(clip)
    unsung, unwritten, *lines = distinct
    chorus, verses = lines[:2], lines[2:] or lines[:1]
    order = [*chorus, *verses[:2], unwritten, *chorus, *verses[2:5], *chorus, *verses[5:], *chorus * 20]
    gaps = {0: 25, 2: 40, 7: 15}
    pieces, placed, now = [], [], 0
    for index, clip in enumerate(order):
        sound = decode(clip.audio, rate=MEL_RATE)
        sound *= 10 ** (-(20 + np.percentile(frame_levels(sound, 240), 90)) / 20)
        gap = random.normal(0, 3e-4, 240 * round(100 * gaps.get(index, random.uniform(0, 1.5)))).astype(np.float32)
        pieces += [gap, np.pad(sound, (0, -len(sound) % 240))]
        start, now = now + len(gap), now + len(gap) + len(pieces[-1])
        placed.append(Span(start * SAMPLE_RATE // MEL_RATE, now * SAMPLE_RATE // MEL_RATE, clip))
        if now > SECONDS * MEL_RATE:
            break
    written = [clip for clip in dict.fromkeys(span.label.audio for span in placed) if clip != unwritten.audio]
    texts = [text_of(next(clip for clip in clips if clip.audio == audio)) for audio in written]
    return np.concatenate(pieces), placed, "\n".join([*texts[:3], text_of(unsung), *texts[3:]]), unwritten


def measure(name: str, clips: Sequence[Clip]) -> None:
    language, random = clips[0].language, np.random.default_rng(0)
    found: list[bool] = []
    noticed: list[bool] = []
    errors: dict[str, list[Miss]] = {"whole": [], "apart": []}
    for _ in range(SONGS):
        sound, placed, lyrics, unwritten = put_together(clips, random)
        song, alignment = aligned(sound, lyrics, language)
        for start, end, clip in placed:
            ours = tiers_of(song, start, end)
            if clip is unwritten:
                noticed.append(not ours["words"] and any(a < end and b > start for a, b, _ in alignment.unwritten))
                continue
            found.append(" ".join(word.label for word in ours["words"]) == text_of(clip))
            alone = aligned(decode(clip.audio, rate=MEL_RATE), text_of(clip), language)[0]
            apart = tiers_of(alone, 0, alone.end)
            # Hindi has no labels, so there the separate clips stand in for them.
            gold = read_tiers(clip.gold) if clip.gold.exists() else {"words": apart["words"]}
            tier = "phones" if "phones" in gold else "words"
            for kind, tiers in (("whole", ours), ("apart", apart)):
                errors[kind] += misses(gold[tier], tiers[tier], starts_only=tier == "words")
    print(
        f"{name}: {sum(found)} of {len(found)} lines found, {sum(noticed)} of {len(noticed)} unwritten ones left"
        f" unlabelled; whole {shares(errors['whole'])}, apart {shares(errors['apart'])}", flush=True,
    )  # fmt: skip


def spanish(lyrics: str) -> Language:
    """Spanish is spelled nearly as it sounds."""
    rules = "ch=t͡ʃ ll=j qu=k rr=r ñ=ɲ ce=s,e ci=s,i ge=x,e gi=x,i gue=ɡ,e gui=ɡ,i h= j=x v=b z=s c=k g=ɡ r=ɾ y=i x=k,s"
    sounds, words = dict(rule.split("=") for rule in rules.split()), {}
    for word in lyrics.casefold().split():
        rest, reading = unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).replace("\u0301", "")), []
        while rest:
            letters = next((rest[:size] for size in (3, 2) if rest[:size] in sounds), rest[0])
            reading += filter(None, sounds.get(letters, letters).split(","))
            rest = rest[len(letters) :]
        words[word] = [tuple(reading)]
    return Language("spanish", {phone: phone for (reading,) in words.values() for phone in reading}, words)


def with_a_band(folder: Path) -> None:
    lyrics = (folder / "fantasma.txt").read_text(encoding="utf-8")
    song, _ = aligned(decode(folder / "fantasma.mp3", rate=MEL_RATE), lyrics, spanish(lyrics))
    with (folder / "words.csv").open(encoding="utf-8") as file:
        gold = [
            (float(row["word_start"]), word) for row, word in zip(csv.DictReader(file), lyrics.split(), strict=True)
        ]
    ours = [(start / SAMPLE_RATE, word.text) for start, _, word in word_tier(song)]
    off = np.array([min((abs(at - time) for at, own in ours if own == word), default=np.inf) for time, word in gold])
    print(
        f"with a band: {len(ours)} words placed of {len(gold)}; median {1000 * np.median(off):.0f} ms off, "
        + ", ".join(f"{np.mean(off > limit):.0%} over {1000 * limit:.0f} ms" for limit in (0.05, 0.1, 0.3))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--role", default="report")
    options = parser.parse_args()
    for corpus in ("pjs", "makam", "hindi-speech"):
        measure(corpus, [clip for clip in clips_of(options.data, corpus) if clip.role == options.role])
    with_a_band(options.data / "full-song")


if __name__ == "__main__":
    main()
