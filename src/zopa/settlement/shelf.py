"""Finding a scenario by its path or its built-in name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zopa.document import Node, fold, read_document, unknown
from zopa.settlement.reading import parse_scenario
from zopa.settlement.scenario import Scenario

ScenarioSource = str | Path | Mapping[str, Any]

_FOLDER = Path(__file__).parent / "scenarios"
_BUILTIN = ("three-party", "five-party", "ten-party", "five-party-stressed", "ten-party-stressed")


def builtin_scenarios() -> dict[str, str]:
    """The names of the built-in scenarios, each with a line on what it is."""
    return {name: load_scenario(name).description or "" for name in _BUILTIN}


def find_scenario(source: str | Path) -> Path:
    """A built-in name wins over a file of that name, which can be reached as `./name`."""
    node = Node(source, "")
    name = node.name()
    path = _FOLDER / f"{fold(name)}.yaml" if fold(name) in _BUILTIN else Path(name)
    if len(name) > 1000 or not (path.exists() or path.suffix):
        node.fail(f"{unknown('scenario', name, _BUILTIN)}, and there is no such file")
    return path


def load_scenario(source: ScenarioSource) -> Scenario:
    if isinstance(source, Mapping):
        return parse_scenario(Node(source, "scenario"))
    path = find_scenario(source)
    return parse_scenario(read_document(path), path.stem)
