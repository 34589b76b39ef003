"""The processes that train together under ``torchrun``. Only the first reads the corpus and writes the run."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import torch
from torch import Tensor, distributed

from annotations.errors import StudioError, cause_of
from curation.sound.models import best_device

Value = TypeVar("Value")

# The others wait while the first works out the features.
_PATIENCE = timedelta(hours=12)


class Team:
    def __init__(self) -> None:
        self.size = distributed.get_world_size() if distributed.is_initialized() else 1
        self.rank = distributed.get_rank() if self.size > 1 else 0

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader(self, make: Callable[[], Value]) -> Value:
        """What the first process makes, or its failure, in every process."""
        if self.size == 1:
            return make()
        box: list[object] = [None]
        try:
            box = [make()] if self.leads else box
        except (StudioError, OSError) as error:
            box = [StudioError(cause_of(error))]
        distributed.broadcast_object_list(box)
        if isinstance(box[0], StudioError):
            raise box[0]
        return box[0]  # type: ignore[return-value]

    def average(self, tensors: Sequence[Tensor]) -> None:
        """In place, in one exchange."""
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors]) / self.size
            distributed.all_reduce(flat)
            for tensor, piece in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(piece.view_as(tensor))


@contextmanager
def joined_team() -> Iterator[Team]:
    together = int(os.environ.get("WORLD_SIZE", "1")) > 1
    if together:
        if best_device().type == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        distributed.init_process_group("nccl" if best_device().type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Team()
    finally:
        if together:
            distributed.destroy_process_group()
