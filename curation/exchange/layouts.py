"""Where each format of export puts a song's labels and sound."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from annotations.formats import openvpi
from annotations.formats.htk import write_htk
from annotations.formats.midi import write_midi
from annotations.formats.opencpop import ALL_LINES, SPLITS, score_to_line
from annotations.formats.textgrid import write_opencpop_textgrid, write_textgrid
from annotations.phones import PhoneTable
from annotations.score import segment_to_score
from annotations.song import Song
from curation.settings import Format


@dataclass(frozen=True)
class Chosen:
    """A `song` with just the segments to be written."""

    song: Song
    table: PhoneTable
    split: str

    @property
    def number(self) -> str:
        return f"{self.song.number:04}"


class Layout:
    """Paths are inside the export.

    `whole` and `clips` are where the sound goes, and `side` where the side file does.
    """

    clips: str | None = None
    side: str | None = None
    has_notes = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def whole(self, chosen: Chosen) -> str | None:
        return None

    def add(self, chosen: Chosen) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Write what is about all the songs."""

    def at(self, name: str) -> Path:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name


class _Opencpop(Layout):
    clips, side = "segments/wavs", "segments"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.lines: dict[str, list[str]] = defaultdict(list)

    def whole(self, chosen: Chosen) -> str:
        return f"wavs/{chosen.number}.wav"

    def add(self, chosen: Chosen) -> None:
        song = chosen.song
        write_textgrid(
            self.at(f"textgrids/{chosen.number}.TextGrid"), song.segments, song.length, others=song.other_tiers
        )
        write_midi(self.at(f"midis/{chosen.number}.midi"), song.segments)
        lines = [score_to_line(segment_to_score(segment, song.tuning)) + "\n" for segment in song.segments]
        for name in (ALL_LINES, chosen.split):
            self.lines[name] += lines

    def finish(self) -> None:
        for name in (ALL_LINES, *SPLITS):
            self.at(f"segments/{name}.txt").write_text("".join(self.lines[name]), encoding="utf-8", newline="\n")


class _Openvpi(Layout):
    clips, side = "wavs", "."

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.rows: list[openvpi.Row] = []
        self.syllables: set[tuple[str, ...]] = set()

    def add(self, chosen: Chosen) -> None:
        segments = chosen.song.segments
        self.rows += [openvpi.segment_to_row(segment, chosen.table) for segment in segments]
        self.syllables |= {tuple(p.name for p in syllable.phones) for each in segments for syllable in each.syllables}
        openvpi.write_ds(self.at(f"ds/{chosen.number}.ds"), segments, chosen.table)

    def finish(self) -> None:
        openvpi.write_csv(self.at(f"{ALL_LINES}.csv"), self.rows)
        openvpi.write_dictionary(self.at("dictionary.txt"), self.syllables)


class _Htk(Layout):
    clips, side, has_notes = "wav", ".", False

    def add(self, chosen: Chosen) -> None:
        for segment in chosen.song.segments:
            write_htk(self.at(f"lab/{segment.id}.lab"), segment)


class _Textgrid(Layout):
    has_notes = False

    def whole(self, chosen: Chosen) -> str:
        return f"{file_name(chosen.song)}.wav"

    def add(self, chosen: Chosen) -> None:
        song = chosen.song
        write_textgrid(self.at(f"{file_name(song)}.TextGrid"), song.segments, song.length, others=song.other_tiers)


class _OpencpopTextgrid(_Textgrid):
    has_notes = True

    def add(self, chosen: Chosen) -> None:
        song = chosen.song
        write_opencpop_textgrid(
            self.at(f"{file_name(song)}.TextGrid"), song.segments, song.length, others=song.other_tiers
        )


class _Midi(Layout):
    def add(self, chosen: Chosen) -> None:
        write_midi(self.at(f"{file_name(chosen.song)}.mid"), chosen.song.segments)


LAYOUTS: dict[Format, type[Layout]] = {
    Format.OPENCPOP: _Opencpop, Format.OPENVPI: _Openvpi, Format.HTK: _Htk, Format.TEXTGRID: _Textgrid,
    Format.OPENCPOP_TEXTGRID: _OpencpopTextgrid, Format.MIDI: _Midi,
}  # fmt: skip


def file_name(song: Song) -> str:
    """Its name; where that cannot be a file's on every system, what is left of it with its number."""
    safe = re.sub(r'[\\/:*?"<>|\x00-\x1f]|^\.', "_", song.name).encode()[:200].decode(errors="ignore")
    return safe if safe == song.name and safe else f"{safe} {song.number:04}"
