"""What the aligner's network and the voice's have in common."""

import torch
from torch import Tensor
from torch.nn import functional


def neighbours(hidden: Tensor, distance: int) -> Tensor:
    """Each frame of (batch, time, width) beside the one before and the one after it.

    A linear layer over this is a convolution of three taps, and on a CPU it trains faster than `Conv1d`.
    """
    padded = functional.pad(hidden, (0, 0, distance, distance))
    return torch.cat([padded[:, : -2 * distance], hidden, padded[:, 2 * distance :]], dim=2)
