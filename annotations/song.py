"""A song: what is known of the whole recording, and its segments."""

from msgspec import Struct

from annotations.segment import Segment

MOST_SONGS = 9999
"""A segment's id has four digits for its song."""


class Song(Struct, frozen=True):
    """`segments` tile the `length` samples of the song, once it is annotated.

    `tuning` is in cents above A440. `tonic` is a pitch class, 0 for C.
    """

    number: int
    name: str
    length: int
    lyrics: str
    singer: str = ""
    tuning: float = 0.0
    tonic: int | None = None
    segments: tuple[Segment, ...] = ()
