"""What is wrong with a segment's sound, whatever its labels: accompaniment left in the vocal, and clipping."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotations.phones import SILENCE
from annotations.segment import Segment
from annotations.tiers import Span, phone_tier, syllable_tier
from annotations.units import seconds_to_samples
from curation.vocal import Meter

BLEED, CLIPPING = "heavy bleed", "clipping"

_BLEED_DB = -20
_ECHO, _RUN_UP = seconds_to_samples(0.15), seconds_to_samples(0.04)
_FEWEST_SILENT_FRAMES, _FEWEST_CLIPPED = 10, 5


def find_defects(segments: Sequence[Segment], meter: Meter) -> Iterator[Span[str]]:
    """Bleed is heavy where the silences are within 20 dB of the singing."""
    for segment in (segment for segment in segments if segment.syllables):
        sung = np.concatenate([meter.between(start, end) for start, end, _ in syllable_tier(segment)])
        silences = (span for span in phone_tier(segment) if span.label.name == SILENCE)
        quiet = np.concatenate([[], *(meter.between(start + _ECHO, end - _RUN_UP) for start, end, _ in silences)])
        if len(quiet) >= _FEWEST_SILENT_FRAMES and len(sung) and np.median(quiet) - np.median(sung) > _BLEED_DB:
            yield Span(segment.start, segment.end, BLEED)
        yield from clipping(meter, segment.start, segment.end)


def clipping(meter: Meter, start: int, end: int) -> list[Span[str]]:
    """From the first clipped peak to the last, if there are enough to be heard."""
    peaks = meter.clipped[slice(*np.searchsorted(meter.clipped, [start, end]))]
    return [Span(int(peaks[0]), int(peaks[-1]) + 1, CLIPPING)] if len(peaks) >= _FEWEST_CLIPPED else []
