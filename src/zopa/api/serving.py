"""Serving a game or a study to people in their browsers."""

import webbrowser
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from zopa.analysis import check_request
from zopa.api.arguments import Money, lineup, money
from zopa.api.closing import closing_report
from zopa.api.episodes import seat_of
from zopa.api.folders import study_folder
from zopa.api.studies import load_study
from zopa.document import Node, fold, quote, read_document
from zopa.errors import InputError
from zopa.game import Game
from zopa.library import GAMES, STUDIES, GameSource, load_game
from zopa.progress import Progress
from zopa.seats import AgentSource
from zopa.store import FILE, StoredRun
from zopa.study import Confirm, Options, RunTally, Seating, Study, make_plan
from zopa.study.people import People
from zopa.web.people.links import LINK_KINDS, Links
from zopa.web.people.serving import Address, Serving
from zopa.web.server import LOOPBACK


def serve(
    source: GameSource,
    out: str | Path | None = None,
    *,
    agents: AgentSource | Sequence[AgentSource] | None = None,
    opener: str | int | None = None,
    seed: int | None = None,
    agent: Mapping[str, Any] | None = None,
    links: str | None = None,
    host: str = LOOPBACK,
    port: int | None = None,
    public_url: str | None = None,
    budget: Money | None = None,
    base_url: str | None = None,
    amend: str | None = None,
    retry_unknown: bool = False,
    report: bool = False,
    browser: bool = False,
    progress: Progress | None = None,
    confirm: Confirm | None = None,
) -> Serving:
    """Serves the `human` seats of a game or a study, or goes on serving them in the folder `out`.

    It returns at once. `agents`, `opener` and `seed` are for a game, and `agent` for a study.
    `browser` opens a lone private link, or else the host's page of an open link.
    """
    address = Address(
        Node(host, "host").name(),
        None if port is None else Node(port, "port").whole(0, 65_535),
        None if public_url is None else _public(public_url),
        None if links is None else Node(links, "").choice(LINK_KINDS, "kind of links"),
    )
    if is_study := _is_study(source, bool(agent)):
        assert not isinstance(source, Game)
        if (agents, opener, seed) != (None, None, None):
            raise InputError("a study sets its own agents, openers and seed; see --agent")
        study = load_study(source, agent or {}, base_url)
        folder = study_folder(study.name) if out is None else Path(out)
    elif agent:
        raise InputError("--agent replaces one of a study's agents; for a game, give --agents")
    else:
        study = _one_game(load_game(source, seed or 0), agents, opener, seed or 0, base_url)
        folder = _game_folder(study) if out is None else Path(out)
    is_class = not is_study and (address.links or Links.read(folder).kind) == "open"
    if is_class:
        study = replace(study, people=replace(study.people, ask_name=True))
    if budget is not None:
        study = replace(study, budget=money(budget))
    plan = make_plan(study)
    check_request(plan)
    if not any(each.spec.in_browser for each in plan.agents.values()):
        raise InputError(f"{study.name}: no seat is `human`, so there is nothing to serve")

    def result(status: RunTally) -> dict[str, Any]:
        page = closing_report(folder, status) if report else None
        return {**status.to_json(), "run": str(folder), "report": page}

    options = Options(
        amend=amend,
        retry_unknown=retry_unknown,
        progress=progress,
        confirm=confirm,
        may_grow=is_class,
    )
    serving = Serving(plan, folder, options, address, is_class, result)
    if browser and len(serving.links) == 1:
        webbrowser.open(serving.links[0]["url"])
    elif browser and serving.link_kind == "open":
        webbrowser.open(serving.host_url)
    return serving


def _is_study(source: GameSource, replaces_agents: bool) -> bool:
    """A built-in name that is both is the game's, unless the study's agents are replaced."""
    if isinstance(source, Game):
        return False
    if isinstance(source, Mapping):
        document = Node(source, "")
    elif (name := fold(str(source))) in STUDIES.files():
        return replaces_agents or name not in GAMES.files()
    else:
        document = read_document(GAMES.find(Node(source, "")))
    keys = set(map(fold, document.items()))
    return not keys.isdisjoint(("games", "lineups", "round_robin"))


def _one_game(
    game: Game,
    agents: AgentSource | Sequence[AgentSource] | None,
    opener: str | int | None,
    seed: int,
    base_url: str | None,
) -> Study:
    return Study(
        game.name,
        [(game, None)],
        [[each.served() for each in lineup(agents or "human,expert", base_url)]],
        seed,
        seating={game.name: [Seating(opener=0 if opener is None else seat_of(game, opener))]},
        people=People(turn_seconds=None, wait_seconds=None, debrief="full"),
    )


def _game_folder(study: Study) -> Path:
    """That of the same game if it was left unfinished, and else a new one."""
    (assignment,) = make_plan(study).assignments
    folders = (study_folder(f"{study.name}-{assignment.id[:6]}-{n}") for n in count(1))
    return next(each for each in folders if not (each / FILE).exists() or _is_unfinished(each))


def _is_unfinished(folder: Path) -> bool:
    """After a kill, people may be waiting, or the host may have yet to show the results."""
    pending = any(each.status == "pending" for each in StoredRun(folder).results)
    return pending or Links.read(folder).serving


def _public(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise InputError(f"public_url: expected one like https://example.org/, found {quote(url)}")
    return f"{parts.geturl().rstrip('/')}/"
