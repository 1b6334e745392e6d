"""What the plans of formats 1 and 2 left unsaid."""

from collections.abc import Iterator, Mapping
from functools import cache
from math import exp, log
from random import Random
from typing import TYPE_CHECKING, Any

from zopa.document import Node
from zopa.game import Game, parse_game

if TYPE_CHECKING:
    from zopa.store.file import Store

OldRow = Mapping[str, Any]

_CLASSICS = ["boulware", "linear", "conceder", "tit-for-tat"]
_FIELD_SUITES = ("field", "field-full")
_KIND_BY_KEY = {"person": "person", "model": "model", "async": "async", "retries": "chat"}
_PARTS_BY_KEY = {
    "script": ("script",),
    "code": ("fingerprint",),
    "model": ("defaults", "prompt", "reading"),
}


def head_additions(store: "Store") -> Iterator[tuple[str, object]]:
    """By cohort: the entries that a head has in format 3, and did not have then."""
    for key, cohort in store.rows("cohorts"):
        head = cohort["head"]
        additions = {
            "kinds": {label: kind_of(identity) for label, identity in head["agents"].items()},
            "versions": {label: versions_of(head, label) for label in head["agents"]},
            "analysis": head["analysis"] | _suite(head),
        }
        yield key, additions


def counterparts(store: "Store") -> Iterator[tuple[str, object]]:
    """By assignment of a field card: the type that `field` drew from the episode's seed."""
    if _suite(last_head(store)).get("suite") not in _FIELD_SUITES:
        return
    game = cache(lambda key: stored_game(store, key))
    for key, assignment in store.rows("assignments"):
        seat = 1 - assignment["rotation"]
        style, floor = _draw_field(Random(f"{assignment['seed']}/{seat}"))
        yield key, {"kind": style, "floor": floor * game(assignment["game"]).sheets[seat].best}


def last_head(store: "Store") -> OldRow:
    """It has every agent. A journal of a reader's calls has no plan, and so an empty head."""
    heads = [cohort["head"] for _, cohort in store.rows("cohorts")]
    return heads[-1] if heads else {"analysis": {}, "agents": {}}


def stored_game(store: "Store", key: str) -> Game:
    return parse_game(Node(store.get("games", key)["game"], f"game {key}"))


def seats_of(assignment: OldRow) -> list[str]:
    lineup, rotation = assignment["lineup"], assignment["rotation"]
    return [*lineup[-rotation:], *lineup[:-rotation]]


def kind_of(identity: OldRow) -> str:
    return next((kind for key, kind in _KIND_BY_KEY.items() if key in identity), "script")


def versions_of(head: OldRow, label: str) -> OldRow:
    """Format 1 recorded none, and had the first of each."""
    if "versions" in head:
        return dict(head["versions"].get(label, {}))
    return {part: 1 for key in head["agents"][label] for part in _PARTS_BY_KEY.get(key, ())}


def _suite(head: OldRow) -> dict[str, object]:
    if "card" not in head["analysis"]:
        return {}
    suite = head["name"].removeprefix("eval-")
    is_field = suite in _FIELD_SUITES
    return {
        "suite": suite,
        "suite_version": 1,
        "baselines": [*_CLASSICS, "expert" if is_field else "bayes"],
        "controls": ["blind", "mute"] if is_field else ["blind"],
    }


def _draw_field(rng: Random) -> tuple[str, float]:
    """Version 1's style, and its floor as a fraction of its best. The order of draws matters."""
    floor = 0.01 + 0.17 * rng.random() ** 2
    _opening, pace = rng.random(), exp(rng.uniform(log(0.3), log(3)))
    _give, reciprocity = rng.random(), rng.uniform(0.1, 1.1)
    if rng.randint(2, 5) <= 2:
        return "touchy", floor
    if reciprocity >= 0.8:
        return "reciprocal", floor
    return "firm" if pace < 1 else "easy", floor
