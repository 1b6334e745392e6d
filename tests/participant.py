"""A person without a browser: the same requests that a seat's page makes."""

import csv
import json
import secrets
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import ProxyHandler, Request, build_opener

import zopa

_OPENER = build_opener(ProxyHandler({}))


def fetch(url, body=None, **headers):
    """The status and the text. A body makes it a POST."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    try:
        with _OPENER.open(Request(url, data, headers), timeout=60) as response:
            return response.status, response.read().decode()
    except HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read().decode()


def knock(door, key=None, agree=True, name=None, **query):
    """At the open link: the seat that it gives, or else the refusal."""
    body = {"key": key or secrets.token_hex(16), "agree": agree, "name": name}
    answer = json.loads(fetch(f"{door}/join?{urlencode(query)}", body)[1])
    if "error" in answer:
        return answer["error"]
    return answer["seat"] and Participant(urljoin(door, f"../seat/{answer['seat']}"))


def people_rows(run="run"):
    zopa.export(run, "people", "people.csv")
    with Path("people.csv").open() as file:
        return list(csv.DictReader(file))


class Participant:
    def __init__(self, link):
        self.url = link if isinstance(link, str) else link["url"]
        self._events, self.scene, self._moved = None, None, -1

    def send(self, name, body=None, status=200):
        found, text = fetch(f"{self.url}/{name}", {} if body is None else body)
        assert found == status, text
        return json.loads(text)

    def ready(self):
        self.until(lambda scene: True)
        self.send("ready")
        return self

    def until(self, holds):
        self._events = self._events or _OPENER.open(f"{self.url}/events", timeout=60)
        deadline = time.monotonic() + 30
        while not (self._is_current() and holds(self.scene)):
            assert time.monotonic() < deadline, f"nothing came after {self.scene}"
            line = self._events.readline()
            assert line, f"the server hung up at {self.scene}"
            if line.startswith(b"event: again"):
                self._events = _OPENER.open(f"{self.url}/events", timeout=60)
            elif line.startswith(b"data:"):
                self.scene = json.loads(line.removeprefix(b"data:"))
        return self.scene

    def hang_up(self):
        self._events.close()
        self._events = None

    def again(self):
        self.until(lambda scene: scene.get("closing", {}).get("again"))
        return Participant(urljoin(self.url, self.send("again")["seat"]))

    def _is_current(self):
        """Scenes from before the latest move may still be on their way."""
        return self.scene and self.scene.get("play", {}).get("turn", 0) > self._moved

    def turn(self):
        return self.until(lambda scene: scene.get("play", {}).get("yours"))["play"]

    def move(self, action, **fields):
        self._moved = self.turn()["turn"]
        self.send("move", {"turn": self._moved, "action": action, **fields})
        return self

    def closing(self):
        return self.until(lambda scene: "closing" in scene)["closing"]

    def debrief(self):
        return json.loads(fetch(f"{self.url}/debrief")[1])


class Host(Participant):
    def __init__(self, serving):
        super().__init__(serving.host_url)

    def person(self, name, **state):
        """Waits until the room shows someone of that name in that state."""

        def found(room):
            return [p for p in room["people"] if p.items() >= {"name": name, **state}.items()]

        return found(self.until(found))[-1]
