"""A small network that chooses among named answers from named clues. It needs no torch, so reading lyrics is quick."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

FOLDER = Path(__file__).parent


class Chooser:
    """The clues' vectors are summed and go through two layers. ``training.choosers`` makes the file."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "np") as file:
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
            self._rows = {clue: row for row, clue in enumerate(json.loads(file.metadata()["clues"]), start=1)}
            self.answers: list[str] = json.loads(file.metadata()["answers"])

    def log_chances(self, cases: Sequence[Sequence[str]]) -> NDArray:
        """Shaped (cases, answers). Each case has as many clues, and one that was never seen says nothing."""
        weights = self._weights
        hidden = weights["clues"][[[self._rows.get(clue, 0) for clue in case] for case in cases]].sum(axis=1)
        for layer in ("middle", "out"):
            hidden = np.maximum(hidden, 0) @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]
        hidden -= hidden.max(axis=1, keepdims=True)
        return hidden - np.log(np.exp(hidden).sum(axis=1, keepdims=True))


@cache
def shipped(name: str) -> Chooser:
    return Chooser(FOLDER / f"{name}.safetensors")
