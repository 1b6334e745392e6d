"""A built-in script, by its name."""

from functools import partial

from zopa.document import fold
from zopa.game import Game
from zopa.protocol import View
from zopa.scripts import SCRIPTS
from zopa.scripts.market import sit_at_tables
from zopa.seats.players import Scripted, Strategy
from zopa.seats.spec import AgentKind, Spec


def _make(spec: Spec) -> Scripted:
    name = fold(spec.name)
    script = SCRIPTS[name]
    spec.version("script", script.version)
    if not script.settings and spec.settings.items():
        spec.settings.fail(f"{name} takes no settings")
    given = spec.settings.fields((), tuple(script.settings))
    values = {key: script.settings[key](node) for key, node in given.items()}

    identity = {"script": name, "settings": values}
    sit = partial(sit_at_tables, partial(_sit, name, values), name)
    return Scripted(identity, sit, script.sees_all, message_bytes=script.message_bytes)


def _sit(name: str, settings: dict[str, object], game: Game, view: View) -> Strategy:
    script = SCRIPTS[name]
    return script.make(game if script.sees_all else view, **settings).move


def _is_script(spec: Spec) -> bool:
    return spec.code is None and not spec.in_browser and fold(spec.name) in SCRIPTS


KIND = AgentKind(_is_script, _make)
