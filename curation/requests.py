"""Corrections for which the aligner must listen again. Words and phones are numbered from 0 in their segment."""

from typing import Annotated

from msgspec import Meta, Struct

Text = Annotated[str, Meta(max_length=2000)]


class Realign(Struct, frozen=True, tag="realign"):
    """Place the boundaries between the phones from `first` up to `last` afresh, around those that are pinned."""

    first: int
    last: int


class Retype(Struct, frozen=True, tag="retype"):
    """Put `text` in place of the words from `first` up to `last`. With `phones`, it is one word, sung so."""

    first: int
    last: int
    text: Text
    phones: Text = ""


class SpreadReading(Struct, frozen=True, tag="spread_reading"):
    """Give a word's pronunciation here to the same word in every untouched draft, now and later."""

    word: int


class CopyToRepeats(Struct, frozen=True, tag="copy_to_repeats"):
    """Give the pronunciations and notes of this segment's lines to their untouched repeats in the song."""


Listening = Realign | Retype | SpreadReading | CopyToRepeats
