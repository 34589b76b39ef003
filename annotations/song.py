"""A song: what is known of the whole recording, and its segments."""

from collections.abc import Sequence

from msgspec import Struct

from annotations.segment import Segment

MOST_SONGS = 9999
"""A segment's id has four digits for its song."""


class Pin(Struct, frozen=True):
    """A person says that the line with this key starts about here."""

    line: int
    at: int


class Sheet(Struct, frozen=True, omit_defaults=True):
    """The lyrics as written, and a person's hints: pinned lines, and stretches that are not to be used.

    A line keeps its key, which sung words point to, when others are changed around it. With no `keys`, each line's is
    its number.
    """

    lyrics: str = ""
    keys: tuple[int, ...] = ()
    pins: tuple[Pin, ...] = ()
    unused: tuple[tuple[int, int], ...] = ()

    @property
    def line_keys(self) -> Sequence[int]:
        return self.keys or range(len(self.lyrics.splitlines()))


class Tier(Struct, frozen=True):
    """A tier of a TextGrid, in seconds. Each of its `marks` is an interval, or a point that ends where it starts."""

    name: str
    marks: tuple[tuple[float, float, str], ...]
    points: bool = False


class Song(Struct, frozen=True, omit_defaults=True):
    """`segments` tile the `length` samples of the song, once it is annotated.

    `tuning` is in cents above A440. `tonic` is a pitch class, 0 for C. `source` and `licence` are as the user entered
    them. `other_tiers` came with an imported TextGrid, and are written back with it.
    """

    number: int
    name: str
    length: int
    sheet: Sheet = Sheet()
    singer: str = ""
    source: str = ""
    licence: str = ""
    tuning: float = 0.0
    tonic: int | None = None
    other_tiers: tuple[Tier, ...] = ()
    segments: tuple[Segment, ...] = ()
