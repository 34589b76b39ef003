"""The editor's response in Chromium: ``python -m benchmarks.editor PROJECT``.

A copy of the annotated PROJECT is filled up to 500 segments with repeats of its songs. Times are taken in the page,
from the key or the frame to the result, first on a quiet machine and then while a voice trains.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from app.studio import Studio
from benchmarks.browser import STATE, Hands, Server, chromium
from curation.exchange.exporting import export
from curation.project.folder import Project
from curation.project.songs import Arrival
from curation.settings import Format, Models

SEGMENTS, ROUNDS = 500, 30

# Resolves with the milliseconds from the next key press to the frame in which the condition holds.
_AFTER_KEY = f"""(condition) => {{
  const e = {STATE}, before = e.view, holds = new Function("e", "before", `return ${{condition}}`);
  window.took = new Promise((resolve) => addEventListener("keydown", ({{ timeStamp }}) => {{
    const check = () => {{
      if (!holds(e, before)) return;
      e.removeEventListener("change", check);
      resolve(performance.now() - timeStamp);
    }};
    e.addEventListener("change", check);
  }}, {{ once: true, capture: true }}));
}}"""
_FRAMES = """() => {
  window.frames_ = [];
  const tick = (now) => window.frames_ && (frames_.push(now), requestAnimationFrame(tick));
  requestAnimationFrame(tick);
}"""


def fill(project: Project, segments: int = SEGMENTS) -> None:
    copies = [Arrival(replace(project.song(r), number=0), project.language(r), r.audio) for r in project.songs.all()]
    project.songs.add(copies * (segments // len(project.overview.listing())))


def after_key(hands: Hands, key: str, condition: str) -> float:
    hands.page.evaluate(_AFTER_KEY, condition)
    hands.page.keyboard.press(key)
    return hands.page.evaluate("took")


def frame_times(hands: Hands) -> list[float]:
    page, start = hands.page, hands.read("e.view.words[1].start")
    x, y = hands.point(start)
    page.evaluate(_FRAMES)
    page.mouse.move(x, y)
    page.mouse.down()
    for shift in [*range(12), *range(12, -12, -1)] * 3:
        page.mouse.move(x + shift, y)
    page.mouse.up()
    for modifier in ("Shift", "Control"):
        page.keyboard.down(modifier)
        for step in [-25] * 30 + [25] * 30:
            page.mouse.wheel(0, step)
        page.keyboard.up(modifier)
    return np.diff(page.evaluate("(() => { const times = frames_; frames_ = null; return times; })()")).tolist()


def measure(hands: Hands, rounds: int = ROUNDS) -> None:
    times: dict[str, list[float]] = {"a frame of drag, scroll or zoom": frame_times(hands)}
    stored = "e.view.revision !== before.revision"
    for _ in range(rounds):
        steps = [
            ("next segment", "PageDown", "e.view.id !== before.id"),
            ("a boundary stored", ".", stored),
            ("a note stored", "ArrowUp", stored),
            ("neighbours re-aligned", "r", stored),
            ("label audition", "a", "e.player.playing"),
        ]
        for name, key, condition in steps:
            took = after_key(hands, key, condition)
            seconds = hands.read("(e.view.end - e.view.start) / 44100")
            if name != "label audition" or seconds >= 9:
                times.setdefault(name, []).append(took)
            hands.page.wait_for_timeout(150)
        hands.press("a", "Escape")
    for name, taken in times.items():
        print(f"  {name}: median {np.median(taken):.0f} ms, 95% {np.percentile(taken, 95):.0f} ms of {len(taken)}")


def _delayed(milliseconds: int) -> dict[str, object]:
    return {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    with tempfile.TemporaryDirectory() as name:
        project = Project(shutil.copytree(parser.parse_args().project, Path(name) / "project"))
        export(project, project.export_path(Format.OPENCPOP), drafts=True)
        fill(project)
        with Server(project.path) as server, chromium() as browser:
            hands = Hands(browser.new_page(viewport={"width": 1366, "height": 768}))
            hands.page.goto(server.url)
            hands.open()
            hands.press("r")  # The first use waits for torch to load.
            network = hands.page.context.new_cdp_session(hands.page)
            network.send("Network.enable")
            print("quiet")
            measure(hands)
            network.send("Network.emulateNetworkConditions", _delayed(80))
            print("with 80 ms of network delay")
            measure(hands, ROUNDS // 2)
            network.send("Network.emulateNetworkConditions", _delayed(0))
            studio = Studio(project, Models())
            studio.start("train", minutes=10, preset="laps", fine_tune=False)
            time.sleep(10)
            print("while a voice trains")
            measure(hands)
            studio.jobs.stop("train")
            while studio.is_busy("train"):
                time.sleep(0.5)


if __name__ == "__main__":
    main()
