"""Running the app and driving it in Chromium, for the browser tests and the editor's benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

STATE = "document.querySelector('#editor').editor"


class Server:
    """``lapsdiff app`` on a free port."""

    def __init__(self, project: Path, *options: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [
            str(Path(sys.executable).with_name("lapsdiff")),
            "app",
            str(project),
            "--port",
            str(self.port),
            *options,
        ]

    def start(self) -> None:
        self._process = subprocess.Popen(self._command)
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        raise RuntimeError("the app did not start")

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one named in CHROMIUM or on PATH; else Playwright's own."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, names)), None))
        yield browser
        browser.close()


class Hands:
    """A user of the editor. It reads the editor's state only to know where to point and when to go on."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def open(self) -> None:
        self.page.get_by_role("tab", name="Correct").click()
        self.page.wait_for_function("document.querySelector('#editor')?.editor?.shown", timeout=120_000)
        self.wait("document.activeElement === e.canvas")

    def read(self, expression: str) -> Any:
        return self.page.evaluate(f"(() => {{ const e = {STATE}; return {expression}; }})()")

    def wait(self, condition: str) -> None:
        self.page.wait_for_function(f"(() => {{ const e = {STATE}; return {condition}; }})()")

    def settle(self) -> None:
        self.wait("!e.outbox.waiting.length && !e.opening")

    def point(self, time: float, row: str = "phones", midi: int | None = None) -> tuple[float, float]:
        """Where a sample lies on the page, in a row or at a pitch. It scrolls there with the wheel if need be."""
        box = self.page.locator("#editor canvas").bounding_box()
        assert box is not None
        x = self.read(f"e.scale.x({time})")
        if not 60 < x < box["width"] - 20:
            self.page.mouse.move(box["x"] + 200, box["y"] + 200)
            self.page.mouse.wheel(0, x - 300)
            self.page.wait_for_timeout(100)
        y = f"e.scale.y({midi})" if midi else f"e.scale.rows.{row}.top + e.scale.rows.{row}.height / 2"
        return box["x"] + self.read(f"e.scale.x({time})"), box["y"] + self.read(y)

    def click(self, time: float, row: str = "phones") -> None:
        self.page.mouse.click(*self.point(time, row))

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def answer(self, text: str) -> None:
        """Type into the editor's prompt."""
        self.page.keyboard.type(text)
        self.press("Enter")
