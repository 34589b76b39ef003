"""How many actions bring ten drafts to the gold labels: ``python -m benchmarks.correcting DATA``.

A scripted user in Chromium drags each boundary that is over 20 ms off, and approves. The clips are held out.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from annotations.phones import PAUSES
from annotations.tiers import Span
from annotations.units import seconds_to_samples
from benchmarks.alignment import gather, held_out
from benchmarks.browser import Hands, Server, chromium
from benchmarks.speed import LAPSDIFF, timed

SEGMENTS, _NEAR = 10, seconds_to_samples(0.02)


def wrong(hands: Hands, gold: Sequence[Span[str]]) -> list[tuple[int, int, bool]]:
    """Each boundary that is off: where it is, where it belongs, and whether it is marked as doubtful."""
    phones, sung = hands.read("e.view.phones"), [span for span in gold if span.label not in PAUSES]
    own = [span for span in sung if phones[0]["start"] <= (span.start + span.end) // 2 < phones[-1]["end"]]
    drafted = [(phone, after) for phone, after in zip(phones, [*phones[1:], None], strict=True) if not phone["pause"]]
    found = []
    for (phone, after), span in zip(drafted, own, strict=True):
        found.append((phone["start"], span.start, phone["doubtful"]))
        if after and after["pause"]:
            found.append((phone["end"], span.end, after["doubtful"]))
    return [each for each in found if abs(each[0] - each[1]) > _NEAR]


def correct(hands: Hands, gold: Sequence[Span[str]]) -> Counter[str]:
    first = wrong(hands, gold)
    counts = Counter(phones=hands.read("e.view.phones.length"), wrong=len(first), marked=sum(m for *_, m in first))
    # A neighbour that was in the way has moved by the next round.
    for _ in range(3):
        for at, to, _ in wrong(hands, gold):
            x, y = hands.point(at)
            hands.drag((x, y), (x + (to - at) / hands.read("e.scale.samplesPerPixel"), y))
            counts["drags"] += 1
    counts["still wrong"] = len(wrong(hands, gold))
    hands.press("d")
    return counts + Counter(keys=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    clips, counts = held_out(data, "pjs")[:SEGMENTS], Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        path, folder = Path(name) / "project", gather(clips, Path(name) / "clips")
        timed("add", LAPSDIFF, "add", path, folder, "--language", data / "pjs" / "dictionary.txt", "--vocals")
        timed("annotate", LAPSDIFF, "annotate", path)
        golds = {clip.audio.stem: clip.labels("phones") for clip in clips}
        with Server(path) as server, chromium() as browser:
            hands = Hands(browser.new_page(viewport={"width": 1366, "height": 768}))
            hands.page.goto(server.url)
            hands.open()
            for _ in range(SEGMENTS):
                counts += correct(hands, golds[hands.read("e.view.song.name")])
    print(", ".join(f"{name} {counts[name]}" for name in ("phones", "wrong", "marked", "drags", "keys", "still wrong")))


if __name__ == "__main__":
    main()
