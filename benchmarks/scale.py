"""Commands and pages on larger and larger projects: ``python -m benchmarks.scale CORPUS --minutes 6.5 65``. Unix only.

CORPUS is an export in Opencpop format. Copies of its songs, each at another gain, are imported until they last as long.
"""

import argparse
import tempfile
import time
from itertools import cycle
from pathlib import Path

import soundfile

from benchmarks.browser import Hands, Server, chromium
from benchmarks.speed import LAPSDIFF, timed

_SEGMENTS_A_SONG = 25


def enlarge(corpus: Path, minutes: float, out: Path) -> None:
    (out / "wavs").mkdir(parents=True)
    lines, seconds = list[str](), 0.0
    source = (corpus / "segments" / "transcriptions.txt").read_text(encoding="utf-8").splitlines()
    for index, line in enumerate(cycle(source)):
        if seconds >= 60 * minutes:
            break
        old, _, rest = line.partition("|")
        new = f"{index // _SEGMENTS_A_SONG + 1:04}{index + 1:06}"
        sound, rate = soundfile.read(corpus / "segments" / "wavs" / f"{old}.wav")
        soundfile.write(out / "wavs" / f"{new}.wav", sound * (1 - index // len(source) / 100), rate)
        lines.append(f"{new}|{rest}\n")
        seconds += len(sound) / rate
    (out / "transcriptions.txt").write_text("".join(lines), encoding="utf-8")


def pages(project: Path) -> None:
    """Each time runs until the page shows what it has read from the project."""
    with chromium() as browser:
        page, began = browser.new_page(), time.perf_counter()

        def lap(name: str) -> None:
            nonlocal began
            print(f"{name}: {time.perf_counter() - began:.2f} s", flush=True)
            began = time.perf_counter()

        with Server(project) as server:
            lap("the app starts")
            page.goto(server.url)
            page.locator("#next").get_by_text("to go").wait_for()
            lap("first page")
            Hands(page).open()
            lap("Correct")
            page.get_by_role("tab", name="Export").click()
            page.get_by_text("Rare phones").or_(page.get_by_text("Missing phones")).first.wait_for()
            lap("Export")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.5, 65, 660])
    options = parser.parse_args()
    timed("--help", LAPSDIFF, "--help")
    for minutes in options.minutes:
        print(f"{minutes:g} minutes")
        with tempfile.TemporaryDirectory() as name:
            work, project = Path(name), Path(name) / "project"
            enlarge(options.corpus, minutes, work / "corpus")
            timed("import", LAPSDIFF, "import", project, work / "corpus")
            timed("check, tracking pitch", LAPSDIFF, "check", project)
            timed("check", LAPSDIFF, "check", project)
            timed("export", LAPSDIFF, "export", project, work / "out", "--drafts")
            timed("backup", LAPSDIFF, "backup", project, work / "backup")
            pages(project)


if __name__ == "__main__":
    main()
