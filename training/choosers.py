"""Train a network that reads Hindi lyrics: ``python -m training.choosers DATA schwa|forward|backward``."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional
from wordfreq import top_n_list

from annotations.formats.dictionary import Reading
from curation.lyrics.chooser import FOLDER
from curation.lyrics.devanagari import pronounce
from curation.lyrics.schwa import DROPPED, KEPT, schwa_clues, weak_schwas
from curation.lyrics.spelling import spell
from curation.lyrics.transliteration import Habit, letter_clues
from training.letters import english_pairs, romanised, share_out
from training.words import dakshina, is_for_tuning, role_of, wikipron


class Case(NamedTuple):
    clues: list[str]
    answer: str
    weight: float


def schwa_cases(data: Path) -> Iterator[Case]:
    words = {word: readings for word, readings in wikipron(data).items() if role_of(word) == "train"}
    forms = Counter(word[:4] for word in words)
    for word, readings in words.items():
        sounds = spell(word)
        weak, shapes = weak_schwas(sounds), set(map(_shape, readings))
        subsets = (set(chosen) for size in range(len(weak) + 1) for chosen in combinations(weak, size))
        fitting = [dropped for dropped in subsets if weak and _shape(pronounce(sounds, dropped)) in shapes]
        for dropped in fitting:
            # WikiPron lists some verbs in forty forms.
            weight = forms[word[:4]] ** -0.5 / len(fitting)
            yield from (Case(schwa_clues(sounds, i, dropped), DROPPED if i in dropped else KEPT, weight) for i in weak)


def _shape(reading: Reading) -> str:
    """Vowels and runs of consonants, apart from the nasals that may be written either way."""
    letters = "".join("V" if name[0] in "aeiou" else "N" if name[0] in "nmN" else "C" for name in reading)
    return letters.replace("NC", "nC").replace("Vn", "V").replace("n", "N") + str(
        len(list(groupby(letters, "V".__eq__)))
    )


def romanised_cases(data: Path, *, backward: bool) -> Iterator[Case]:
    typed = dakshina(data, "train")
    pairs = [(latin, word, count, Habit.TYPIST) for word, latin, count in typed if not is_for_tuning(word)]
    pairs += [(latin, word, 2, Habit.ENGLISH) for latin, word in english_pairs()]
    # More words teach what Hindi looks like, even in a spelling that no person typed.
    others = sorted({*wikipron(data), *top_n_list("hi", 30_000)} - {word for _, word, _, _ in pairs})
    pairs += [(latin, word, 1, Habit.RULE) for latin, word in romanised(others)]
    for (latin, _, count, habit), chunks in zip(pairs, share_out([pair[:2] for pair in pairs]), strict=True):
        if backward:
            latin, chunks = latin[::-1], [chunk[::-1] for chunk in reversed(chunks)]
        for index, chunk in enumerate(chunks):
            yield Case(letter_clues(latin, index, "".join(chunks[:index]), habit), chunk, count**0.5)


def train(cases: Sequence[Case], out: Path, *, width: int, epochs: int, dropout: float) -> None:
    torch.manual_seed(0)
    answers = [answer for answer, count in Counter(case.answer for case in cases).most_common() if count >= 4]
    clues = [clue for clue, count in Counter(clue for case in cases for clue in case.clues).items() if count >= 20]
    row_of, column_of = {clue: row for row, clue in enumerate(clues, start=1)}, {a: i for i, a in enumerate(answers)}
    cases = [case for case in cases if case.answer in column_of]
    rows = torch.tensor([[row_of.get(clue, 0) for clue in case.clues] for case in cases])
    truth, weight = torch.tensor([column_of[c.answer] for c in cases]), torch.tensor([c.weight for c in cases])
    vectors = nn.Parameter(0.05 * torch.randn(len(clues) + 1, width))
    layers = nn.ModuleDict({"middle": nn.Linear(width, width), "out": nn.Linear(width, len(answers))})
    optimiser = torch.optim.AdamW([vectors, *layers.parameters()], weight_decay=0.1, fused=True)
    size = min(1024, len(cases) // 100)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=epochs * -(-len(cases) // size))
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(cases)).split(size):
            # Row 0 is also what a clue that was never seen gets.
            hidden = functional.embedding_bag(
                rows[batch] * (torch.rand(rows[batch].shape) > dropout), vectors, mode="sum"
            )
            logits = layers["out"](layers["middle"](hidden.relu()).relu())
            loss = (functional.cross_entropy(logits, truth[batch], reduction="none") * weight[batch]).sum()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / weight.sum():.3f}", flush=True)
    weights = {name: tensor.detach().half() for name, tensor in {"clues": vectors, **layers.state_dict()}.items()}
    save_file(weights, out, {"clues": json.dumps(clues), "answers": json.dumps(answers)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("which", choices=["schwa", "forward", "backward"])
    options = parser.parse_args()
    out = FOLDER / f"{options.which}.safetensors"
    if options.which == "schwa":
        train(list(schwa_cases(options.data)), out, width=64, epochs=25, dropout=0.1)
    else:
        cases = list(romanised_cases(options.data, backward=options.which == "backward"))
        train(cases, out, width=320, epochs=14, dropout=0.06)


if __name__ == "__main__":
    main()
