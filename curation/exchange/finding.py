"""Finding the labels under a path, in whichever format they are, and the audio that each is of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotations.errors import InputError, cause_of
from annotations.formats.htk import is_htk, read_htk
from annotations.formats.opencpop import ALL_LINES, SPLITS, lists_in, read_scores, score_to_labels
from annotations.formats.openvpi import read_csv, read_ds
from annotations.formats.side_file import SIDE_FILE, SideFile, read_side_file, with_facts
from annotations.formats.textgrid import read_textgrid
from annotations.labels import Labels
from annotations.segment import SEGMENT_ID
from curation.recordings import audio_files, files_under

_LIST_NAMES = {f"{name}.txt" for name in (ALL_LINES, *SPLITS)}


@dataclass
class Found:
    """The `labels` in one file or list, beside which lies the `side_file`. `splits` are by the labels' names."""

    path: Path
    labels: list[Labels]
    side_file: SideFile
    splits: dict[str, str] = field(default_factory=dict)


class Shelf:
    """Audio files by name. Of several with one name, the one nearest to the labels is meant."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.files = list(dict.fromkeys(file for folder in folders for file in audio_files(folder)))
        self._named = defaultdict(list)
        for file in self.files:
            self._named[_key(file.stem)].append(file)

    def find(self, name: str, near: Path) -> Path | None:
        def closeness(file: Path) -> tuple[bool, int, bool]:
            shared = set(file.absolute().parents) & set(near.absolute().parents)
            return file.stem == name, len(shared), file.suffix.lower() in (".wav", ".flac")

        match sorted(self._named.get(_key(name), []), key=closeness):
            case [*_, other, best] if closeness(other) == closeness(best) and other.parent != best.parent:
                raise InputError(f"{near}: both {other} and {best} could be the audio of “{name}”; keep one")
            case [*_, best]:
                return best
        return None


def _key(name: str) -> str:
    # A spreadsheet takes an id for a number, and drops its leading zeros.
    return name.lstrip("0") if name.isdecimal() else name.casefold()


def opencpop_lists(path: Path) -> list[dict[str, Path]]:
    """Those of each corpus under `path`."""
    if path.is_file():
        return [{ALL_LINES: path}] if path.suffix.lower() == ".txt" else []
    folders = dict.fromkeys(file.parent for file in files_under(path) if file.name in _LIST_NAMES)
    # NNSVS keeps lists of file names under the same names.
    return [
        lists for lists in map(lists_in, folders) if any(b"|" in file.read_bytes()[:4000] for file in lists.values())
    ]


def find_labels(path: Path, failures: list[str]) -> list[Found]:
    """Those of the first format that `path` holds: an export's lists say all that its TextGrids do, and more.

    A file that cannot be read is a line in `failures`.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    files, side_files = [path] if path.is_file() else files_under(path), dict[Path, SideFile]()

    def side_file(folder: Path) -> SideFile:
        folder = folder if (folder / SIDE_FILE).exists() else folder.parent
        return side_files.get(folder) or side_files.setdefault(folder, read_side_file(folder))

    def read_each(chosen: Sequence[Path], read: Callable[[Path], Found]) -> Iterator[Found]:
        for file in chosen:
            try:
                yield _completed(read(file))
            except (InputError, OSError) as error:
                failures.append(cause_of(error))

    def ending(suffix: str) -> list[Path]:
        return [file for file in files if file.suffix.lower() == suffix]

    if corpora := {next(iter(lists.values())): lists for lists in opencpop_lists(path)}:
        return list(read_each(list(corpora), lambda file: _opencpop(corpora[file])))
    if tables := [file for file in ending(".csv") if file == path or file.stem.lower() == ALL_LINES]:
        return list(read_each(tables, lambda file: Found(file, read_csv(file), side_file(file.parent))))
    if grids := ending(".textgrid"):
        return list(read_each(grids, lambda file: Found(file, [read_textgrid(file)], SideFile())))
    if sentences := ending(".ds"):
        return list(read_each(sentences, lambda file: Found(file, [read_ds(file)], side_file(file.parent))))
    if any(map(is_htk, labs := ending(".lab"))):
        return list(read_each(labs, lambda file: Found(file, [read_htk(file)], side_file(file.parent))))
    raise InputError(f"{path}: holds no labels: no Opencpop list, transcriptions.csv, TextGrid, .ds or HTK .lab file")


def _opencpop(lists: dict[str, Path]) -> Found:
    scores = {name: read_scores(file) for name, file in lists.items()}
    # The list of all lines comes last, so it wins where a line was changed only there.
    labels = {s.id: score_to_labels(s, f"{lists[name]}, {s.id}") for name in reversed(scores) for s in scores[name]}
    splits = {score.id: name for name in SPLITS for score in scores.get(name, [])}
    first = next(iter(lists.values()))
    return Found(first, list(labels.values()), read_side_file(first.parent), splits)


def _completed(found: Found) -> Found:
    for index, labels in enumerate(found.labels):
        name = labels.name.zfill(10) if labels.name.isdecimal() and labels.clip else labels.name
        labels.clip = labels.clip or (found.path.suffix.lower() == ".lab" and bool(SEGMENT_ID.fullmatch(name)))
        if labels.clip and (facts := found.side_file.segments.get(name)):
            labels.name = name
            found.labels[index] = with_facts(labels, facts)
    return found
