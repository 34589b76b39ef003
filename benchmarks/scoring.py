"""How far an alignment's boundaries are from people's."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from annotations.phones import PAUSES
from annotations.tiers import Span
from annotations.units import samples_to_seconds, seconds_to_samples

_TOUCHING = seconds_to_samples(0.02)


class Miss(NamedTuple):
    """The error in seconds, infinite for a wrong label, of the boundary that the aligner put at sample `at`."""

    seconds: float
    at: int | None


def misses(gold: Sequence[Span[str]], found: Sequence[Span[str]], *, starts_only: bool = False) -> list[Miss]:
    """One for each label's start, and for its end before a pause. A pause put between touching labels counts."""
    gold, found = ([span for span in tier if span.label not in ("", *PAUSES)] for tier in (gold, found))
    blocks = SequenceMatcher(None, *([span.label for span in tier] for tier in (gold, found)), autojunk=False)
    twin = {gold[a + i]: found[b + i] for a, b, size in blocks.get_matching_blocks() for i in range(size)}
    result = [Miss(math.inf, None)] * max(0, len(found) - len(gold))
    for before, span, after in zip([None, *gold], gold, [*gold[1:], None], strict=False):
        ours = twin.get(span)
        starts = [ours.start] if ours else []
        if ours and not starts_only and before in twin and span.start - before.end <= _TOUCHING:
            starts.append(twin[before].end)
        result.append(_miss(span.start, starts))
        if not starts_only and (after is None or after.start - span.end > _TOUCHING):
            result.append(_miss(span.end, [ours.end] if ours else []))
    return result


def share_over(found: Sequence[Miss], seconds: float) -> float:
    return sum(miss.seconds > seconds for miss in found) / len(found)


def _miss(wanted: int, placed: list[int]) -> Miss:
    errors = [Miss(samples_to_seconds(abs(time - wanted)), time) for time in placed]
    return max(errors, default=Miss(math.inf, None))
