"""From the name of an agent, with its settings, to something that can take a seat."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from zopa.discovery import declared
from zopa.document import Entries, Node, fold, quote, read_document, split_settings, unknown
from zopa.errors import InputError
from zopa.game import MANDATE, Game
from zopa.scripts import SCRIPTS
from zopa.seats.code import unwrapped
from zopa.seats.credentials import refuse_secrets
from zopa.seats.loading import Code, from_file, from_package, installed
from zopa.seats.mandate import with_mandate
from zopa.seats.players import AnyPlayer, Identity, Remote, Scripted, SeatKind
from zopa.seats.spec import HTTP, AgentKind, Spec, Versions, is_address

AgentSource = str | Mapping[str, object] | Callable[..., Any]
T = TypeVar("T")

REFERENCE_MARK = " (sees all)"
"""Ends the label of a reference player, so that no table can show it unmarked."""


class Recipe(NamedTuple):
    """What a worker process needs to make a scripted agent again."""

    label: str
    name: str
    settings: Mapping[str, object]
    identity: Identity
    versions: Versions


@dataclass(frozen=True, eq=False)
class Agent:
    label: str
    player: AnyPlayer
    spec: Spec

    @property
    def identity(self) -> Identity:
        return self.player.identity

    @property
    def kind(self) -> SeatKind:
        return self.player.kind

    @property
    def versions(self) -> Versions:
        return self.spec.versions

    @property
    def is_remote(self) -> bool:
        return isinstance(self.player, Remote)

    @property
    def is_human(self) -> bool:
        """Whether it is the person at the terminal."""
        return self.kind == "script" and not self.spec.code and fold(self.spec.name) == "human"

    def served(self) -> Self:
        """In a run, `human` is a person in a browser, and not the one at the terminal."""
        if not self.is_human:
            return self
        spec = replace(self.spec, in_browser=True)
        return replace(self, player=_player(spec), spec=spec)

    def check(self, game: Game) -> None:
        """Raises `InputError` if it cannot play the game."""
        if self.spec.code:
            self.spec.code.check_imports()
        if isinstance(self.player, Scripted) and self.player.check:
            self.player.check(game)

    def labelled(self, label: str) -> Self:
        sees_all = isinstance(self.player, Scripted) and self.player.sees_all
        return replace(self, label=label + REFERENCE_MARK * sees_all)

    def recipe(self) -> Recipe:
        spec, code = self.spec, self.spec.code
        if code and code.source is None:
            raise InputError(
                f"agent {self.label}: workers can only load it if it is named as file.py:Name"
            )
        name = f"{code.file}:{spec.name.rpartition(':')[2]}" if code and code.file else spec.name
        return Recipe(self.label, name, spec.settings.data(), self.identity, self.versions)


def resolve_agent(node: Node, folder: Path, base_url: str | None = None) -> Agent:
    """`name:setting=value`, a function, class or object, a mapping of settings, or their file."""
    spec = resolve_spec(node, folder, base_url)
    return Agent(spec.label, _player(spec, node), spec).labelled(spec.label)


def resolve_spec(node: Node, folder: Path, base_url: str | None = None) -> Spec:
    """Settings that are given with the name of a settings file replace those in the file."""
    spec = _spec(node, folder, base_url)
    is_file = Path(spec.name).suffix.lower() in (".yaml", ".yml", ".json")
    if spec.code or not is_file or is_address(spec.name) or fold(spec.name).startswith("a2a:"):
        return spec
    file = read_document(path := folder / spec.name)
    pairs = (*file.items().items(), *spec.settings.items().items())
    merged = Entries({fold(key): (key, value) for key, value in pairs}.values())
    return replace(_spec(file.holding(merged), path.parent, base_url), label=spec.label)


def _spec(node: Node, folder: Path, base_url: str | None) -> Spec:
    entries = node.items() if node.is_mapping else {"model": node}
    keys = {fold(key): key for key in entries}
    if "model" not in keys:
        if "url" not in keys:
            node.fail(
                "'model' is missing, or 'url' for a deployed agent; a mapping is one agent with its"
                " settings, and a list is a lineup"
            )
        refuse_secrets(settings := Node(node.value, node.source or "agent", node.path, node.line))
        return Spec(entries[keys["url"]].text(), HTTP, settings, folder, base_url)
    named = entries.pop(keys["model"])
    if callable(named.value) or hasattr(named.value, "move"):
        inner = unwrapped(named.value)
        name, typed, given = getattr(inner, "__name__", type(inner).__name__), Entries(), True
        label = ":".join([name, *(f"{key}={_shown(each)}" for key, each in entries.items())])
    else:
        label, given = named.name(), False
        name, typed = split_settings(label)
    refuse_secrets(Node(name, node.source or "agent", node.path, node.line))
    source = node.source or f"agent {quote(name)}"
    settings = Node(Entries((*typed, *entries.items())), source, node.path, node.line)
    refuse_secrets(settings)
    code = Code(named.value, name) if given else _named_code(name, folder)
    return Spec(label, name, settings, folder, base_url, code)


def restore_agent(recipe: Recipe) -> Agent:
    """A scripted agent, made again in another process."""
    settings = Node(recipe.settings, f"agent {quote(recipe.label)}")
    code = _named_code(recipe.name, Path())
    spec = Spec(recipe.label, recipe.name, settings, code=code)
    agent = Agent(recipe.label, _player(spec), spec)
    if (agent.identity, agent.versions) != (recipe.identity, recipe.versions):
        raise InputError(f"{code.file if code else recipe.name} has changed since the run began")
    return agent


def seat_agents(lineup: Sequence[T], game: Game) -> list[T]:
    """The last agent fills the remaining seats."""
    seats = len(game.parties)
    if not 0 < len(lineup) <= seats:
        raise InputError(f"{game.name} has {seats} seats, but {len(lineup)} agents were named")
    return [*lineup, *[lineup[-1]] * (seats - len(lineup))]


def _shown(setting: Node) -> object:
    """A function goes by its name, since its address changes from one process to the next."""
    value = setting.data()
    if isinstance(value, dict) and callable(value.get("model")):
        return _shown(setting.items()["model"])
    return value.__name__ if inspect.isfunction(value) else value


def _named_code(name: str, folder: Path) -> Code | None:
    """What `file.py:Name` or the name of an installed agent stands for."""
    file, _, attribute = name.rpartition(":")
    if file.lower().endswith(".py"):
        return from_file(folder / file, attribute)
    is_installed = fold(name) not in SCRIPTS and fold(name) in installed()
    return from_package(fold(name)) if is_installed else None


@cache
def _kinds() -> list[AgentKind]:
    return sorted(declared("zopa.seats.kinds", AgentKind), key=lambda kind: kind.fallback)


def _player(spec: Spec, place: Node | None = None) -> AnyPlayer:
    kind = next((kind for kind in _kinds() if kind.claims(spec)), None)
    if kind is None:
        (place or spec.settings).fail(_not_an_agent(spec.name))
    settings = spec.settings.items()
    mandate = next((settings.pop(key) for key in list(settings) if fold(key) == MANDATE), None)
    own = replace(spec, settings=spec.settings.holding(Entries(settings.items())))
    player = kind.make(own)
    spec.versions.update(own.versions)
    if mandate is None or mandate.is_null:
        return player
    if player.kind == "person":
        mandate.fail("a person in a browser cannot be given a mandate")
    return with_mandate(player, float(mandate.number()))


def _not_an_agent(name: str) -> str:
    if is_address(name):
        return f"{quote(name)}: say how to call it in a settings file, or name it as a2a:URL"
    if fold(name.partition(":")[0]) in SCRIPTS:
        return f"{quote(name)}: settings are written as in time:e=0.5"
    if name.lower().endswith(".py"):
        return f"{quote(name)}: name the function or class too, as in {name}:MyAgent"
    known = unknown("agent", name, [*SCRIPTS, *installed()])
    return f"{known}; a model is provider:model, and your own is file.py:Name"
