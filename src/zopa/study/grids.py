"""Grids: `{each: [...]}` on an agent's settings makes an agent of each combination of values.

Each of those agents has a label such as `buyer (persona=warm, temperature=0)`. The label is the
only record of its place in the grid, so exports and public copies can be analysed like the run.
"""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from zopa.document import Entries, Node, fold, quote
from zopa.seats import REFERENCE_MARK

_MOST_AGENTS = 1_000
_LEVEL = r"[^,=()\n]{1,24}|[^,=()\s]{1,60}"  # a few words, or one long one such as a model's name
_SETTING = rf"[^,=()]+=(?:{_LEVEL})"
_LABEL = re.compile(rf"(.+) \(({_SETTING}(?:, {_SETTING})*)\)")

_SettingPath = tuple[str, ...]


class GridPlace(NamedTuple):
    """The label that the study declares, and the level of each setting that its grid varies."""

    agent: str
    levels: Mapping[str, str]


def grid_agents(label: str, agent: Node) -> dict[str, Node]:
    """The settings of each agent in the grid, by its label. Without a grid there is just one."""
    factors = dict(_factors(agent, ()))
    if not factors:
        return {label: agent}
    if (count := math.prod(map(len, factors.values()))) > _MOST_AGENTS:
        agent.fail(f"its grid makes {count:,} agents, which is over the limit of {_MOST_AGENTS:,}")
    agents = {}
    for levels in product(*factors.values()):
        settings, named = agent, {}
        for (keys, values), level in zip(factors.items(), levels, strict=True):
            settings = _with(settings, keys, values[level])
            named[fold(".".join(keys)) or "model"] = level
        agents[grid_label(label, named)] = settings
    return agents


def grid_label(agent: str, levels: Mapping[str, str]) -> str:
    settings = ", ".join(f"{name}={level}" for name, level in levels.items())
    return f"{agent} ({settings})"


@cache
def grid_place(label: str) -> GridPlace:
    """An agent that is in no grid has no levels."""
    if not (match := _LABEL.fullmatch(label.removesuffix(REFERENCE_MARK))):
        return GridPlace(label, {})
    pairs = (setting.partition("=") for setting in match[2].split(", "))
    return GridPlace(match[1], {name: level for name, _, level in pairs})


def _factors(node: Node, keys: _SettingPath) -> Iterator[tuple[_SettingPath, dict[str, Node]]]:
    entries = node.items() if node.is_mapping else {}
    if "each" in map(fold, entries):
        yield keys, _levels(node.named(["each"], "key")["each"])
        return
    for key, value in entries.items():
        yield from _factors(value, (*keys, key))


def _levels(each: Node) -> dict[str, Node]:
    """The values by their names. One that is too long to stand in a label goes by its number."""
    if each.is_mapping:
        named = list(each.items().items())
    else:
        named = [(_name(value) or f"#{n}", value) for n, value in enumerate(each.elements(), 1)]
    levels: dict[str, Node] = {}
    for name, value in named or each.fail("the list is empty"):
        if not re.fullmatch(_LEVEL, name):
            value.fail(f"the name {quote(name)} must be short, with no comma, = or bracket")
        if fold(name) in map(fold, levels):
            value.fail(f"{quote(name)} is listed twice")
        levels[name] = value
    return levels


def _name(value: Node) -> str | None:
    if value.is_null:
        return "none"
    if not isinstance(value.value, str | int | float):
        return None
    return text if re.fullmatch(_LEVEL, text := value.text().strip()) else None


def _with(node: Node, keys: _SettingPath, value: Node) -> Node:
    if not keys:
        return value
    entries = node.items()
    entries[keys[0]] = _with(entries[keys[0]], keys[1:], value)
    return node.holding(Entries(entries.items()))
