"""Simulated annotators, who speak to the app as the editor does."""

import time
import uuid
from dataclasses import dataclass, field
from random import Random

import httpx

PASSWORD = "a test password"


@dataclass
class Annotator:
    """`stored` has the id of each edit that the server acknowledged, and `seconds` how long each took."""

    url: str
    name: str | None = None
    stored: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        if self.name:
            self.http.post("/login", data={"name": self.name, "password": PASSWORD})

    def call(self, method: str, path: str, **options: object) -> httpx.Response:
        return self.http.request(method, f"/editor/{path}", **options).raise_for_status()

    def take_next(self, after: str = "") -> dict:
        name = self.call("POST", "next", params={"after": after}).json()
        view = self.call("GET", f"segments/{name}").json()
        for what in ("vocal", "spectrogram"):
            self.call(
                "GET", f"songs/{view['song']['number']}/{what}", params={"start": view["from"], "end": view["to"]}
            )
        return view

    def beat(self, view: dict) -> None:
        self.call("POST", "heartbeat", params={"segment": view["id"]})
        self.call("GET", "queue", params={"around": view["id"]})
        self.call("GET", "standing")

    def intend(self, view: dict, action: dict) -> dict:
        intent = {"id": uuid.uuid4().hex, "segment": view["id"], "revision": view["revision"], "action": action}
        began = time.perf_counter()
        answer = self.call("POST", "intents", json=intent).json()
        self.seconds.append(time.perf_counter() - began)
        self.stored.append(intent["id"])
        return answer

    def edit(self, view: dict, random: Random) -> dict:
        if random.random() < 0.3:
            return self.intend(view, {"type": "set_note", "note": random.randrange(len(view["notes"])), "midi": 60})
        phone = random.randrange(1, len(view["phones"]))
        return self.intend(
            view, {"type": "move_boundary", "phone": phone, "to": sum(view["phones"][phone]["range"]) // 2}
        )
