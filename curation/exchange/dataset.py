"""What a project holds as a dataset: its splits, its statistics, and the card that an export carries."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from annotations.formats.markdown import markdown_table
from annotations.formats.opencpop import SPLITS
from annotations.segment import Status, song_number_of
from annotations.tally import Tally, total
from annotations.units import samples_to_seconds
from curation.project.folder import Project
from curation.project.songs import Record


@dataclass(frozen=True)
class Share:
    songs: int
    segments: int
    minutes: float


@dataclass(frozen=True)
class Dataset:
    """The songs that have a segment of the wanted status, with the split of each by number, and the `tallies` by id."""

    records: list[Record]
    splits: dict[int, str]
    tallies: dict[str, Tally]
    phones: list[str]

    @property
    def shares(self) -> dict[str, Share]:
        lengths = defaultdict[str, list[int]](list)
        for name, tally in self.tallies.items():
            lengths[self.splits[song_number_of(name)]] += tally.segment_lengths
        songs = Counter(self.splits.values())
        return {s: Share(songs[s], len(lengths[s]), round(samples_to_seconds(sum(lengths[s])) / 60, 2)) for s in SPLITS}

    @property
    def facts(self) -> dict[str, str]:
        return total(self.tallies.values()).facts(self.phones)

    @property
    def song_rows(self) -> list[tuple[str, ...]]:
        """Number, name, split, singer, source and licence."""
        songs = (record.song for record in self.records)
        return [(f"{s.number:04}", s.name, self.splits[s.number], s.singer, s.source, s.licence) for s in songs]


SONG_COLUMNS = ("Number", "Song", "Split", "Singer", "Source", "Licence")
SHARE_COLUMNS = ("Split", "Songs", "Segments", "Minutes")


def dataset_of(project: Project, *, drafts: bool) -> Dataset:
    tallies = project.overview.tallies(Status.APPROVED) | (project.overview.tallies(Status.DRAFT) if drafts else {})
    numbers = set(map(song_number_of, tallies))
    records = [record for record in project.songs.all() if record.song.number in numbers]
    tables = map(project.languages.phone_table, dict.fromkeys(record.language for record in records))
    return Dataset(records, _splits(records), tallies, list(dict.fromkeys(name for table in tables for name in table)))


def _splits(records: Sequence[Record]) -> dict[int, str]:
    """A song keeps its split once it has one. Of the others, about one in ten each goes to test and to valid."""
    splits = {record.song.number: record.split for record in records if record.split}
    counts = Counter(splits.values())
    for record in (record for record in records if not record.split):
        lacking = [s for s, first in (("test", 2), ("valid", 4)) if counts[s] < (len(splits) - first + 10) // 10]
        splits[record.song.number] = split = lacking[0] if lacking and counts["train"] else "train"
        counts[split] += 1
    return splits


def share_rows(shares: Mapping[str, Share]) -> list[tuple[object, ...]]:
    return [(split, share.songs, share.segments, f"{share.minutes:.2f}") for split, share in shares.items()]


def card_of(dataset: Dataset, drafts: int, *, notes: bool) -> str:
    """It speaks of `notes` only if the format holds them."""
    tally = total(dataset.tallies.values())
    facts = (tally if notes else replace(tally, pitches={})).facts(dataset.phones)
    approval = f"{drafts} of its segments are drafts that nobody has approved, and may be model-labelled."
    return "\n".join([
        "# Singing corpus\n",
        f"Exported by LAPS-Diff Studio. {approval if drafts else 'A person has approved every segment.'}\n",
        markdown_table(SHARE_COLUMNS, share_rows(dataset.shares)),
        markdown_table(("Measure", "Value"), facts.items()),
        "## Songs\n",
        markdown_table(SONG_COLUMNS, dataset.song_rows),
    ])  # fmt: skip
