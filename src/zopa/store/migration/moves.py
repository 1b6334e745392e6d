"""The moves of half-played episodes, which formats 1 and 2 kept only in the words of prompts.

The seat that was called last had been told of every move that its reply rests on. A move that it
was not told of has no row, and is played again: a sealed one, or that of a seat which only talks.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from zopa.chat.extract import find_object
from zopa.chat.reasoning import without_reasoning
from zopa.errors import Illegal
from zopa.game import Deal, DealSpace, Game, Issue, Listed
from zopa.protocol import Move, Table
from zopa.store.migration.plans import OldRow, kind_of, last_head, seats_of, stored_game

if TYPE_CHECKING:
    from zopa.store.file import Store

_NUMBER = r"-?[\d.]+(?:e[-+]\d+)?"


def moves_under_way(store: "Store") -> Iterator[tuple[str, object]]:
    """By episode and turn. Where the prompts cannot be followed, the first turn's row is null."""
    agents, called = last_head(store)["agents"], store.keys_of("calls")
    for episode in {key.partition("/")[0] for key in called} - set(store.keys_of("episodes")):
        assignment = store.get("assignments", episode)
        calls = [call for _, call in store.rows("calls", f"{episode}/") if not call.get("reader")]
        if not assignment or calls[-1]["prompt"] is None:  # a public copy is never played on
            continue
        game = stored_game(store, assignment["game"])
        seated = [agents[label] for label in seats_of(assignment)]
        seat = game.names.index(calls[-1]["party"])
        turns: dict[int, list[Any] | None]
        try:
            if "reader" not in seated[seat]:
                turns = dict(enumerate(_from_news(game, assignment["opener"], seat, calls)))
            elif kind_of(seated[1 - seat]) == "script":
                turns = dict(_from_talk(game, seat, calls))
            else:
                turns = {}
        except (Illegal, LookupError, ValueError):
            turns = {0: None}
        yield from ((f"{episode}/{number:06}", turn) for number, turn in turns.items())


def _prompts(calls: Sequence[OldRow], party: str) -> dict[int, str]:
    """The first of each of the party's turns. Later ones only ask again."""
    return dict(
        sorted({c["turn"]: c["prompt"] for c in calls[::-1] if c["party"] == party}.items())
    )


def _from_news(game: Game, opener: int, seat: int, calls: Sequence[OldRow]) -> Iterator[list[Any]]:
    """From lines such as `Seller proposed P2: Price = 90, and said: "Ninety."`."""
    names = ["You" if each == seat else name for each, name in enumerate(game.names)]
    terms = "; ".join(f"{re.escape(each.name)} = {_value(each)}" for each in game.space.issues)
    line = re.compile(
        rf"^({'|'.join(map(re.escape, names))}) (?:(propose)d P\d+: {terms}"
        r'|(accept|reject)ed (P\d+)|(walk)ed away|made no move)(?:, and said: (".*"))?$',
        re.MULTILINE,
    )
    told = line.findall("\n".join(_prompts(calls, game.names[seat]).values()))
    replies = {call["turn"]: call for call in calls if call["result"] == "reply"}
    sealed = [names.index(each[0]) for each in told[: len(names)] if game.rules.sealed_openings]
    if game.rules.sealed_openings and not sealed:
        return
    table = Table(game, opener, sealed)
    for number in range(calls[-1]["turn"]):
        # Sealed moves were told in another order than they were made in.
        event = told[sealed.index(table.seat) if number < len(sealed) else number]
        _, propose, *values, vote, offer_id, walk, said = event
        message, scratchpad, invalid = _texts(replies.get(number))
        move = Move(
            propose or vote or walk or "none",
            _deal(game.space, values) if propose else None,
            offer_id or None,
            json.loads(said) if said else message if game.rules.talk else None,
        )
        yield [table.seat, *move, scratchpad, invalid]
        table.apply(move)


def _texts(call: OldRow | None) -> tuple[str | None, str | None, str | None]:
    """The message, the scratchpad and the fault of a remote seat's turn."""
    fields: dict[str, object] = {}
    if call and not call["invalid"]:
        with suppress(Illegal):
            fields = find_object(call["reply"], truncated=False)
    message, notes = (str(fields.get(key) or "") for key in ("message", "scratchpad"))
    return without_reasoning(message) or None, notes or None, call["invalid"] if call else None


def _from_talk(game: Game, seat: int, calls: Sequence[OldRow]) -> Iterator[tuple[int, list[Any]]]:
    """A script's moves, from sentences such as `That is too low. I offer 90 USD.`"""
    *others, last = (_spoken_term(each, len(game.space.issues) == 1) for each in game.space.issues)
    terms = " and ".join(filter(None, [", ".join(others), last]))
    offer = rf"(?:I offer|My offer is|I propose) {terms}\."
    said = rf"(.*?) ?(?:({offer})|(I can't accept that offer\.))?"
    acts = {call["turn"]: call["reading"]["act"] for call in calls if "reading" in call}
    number, offers, own_offer = 0, 0, None
    for turn, prompt in _prompts(calls, game.names[seat]).items():
        words = prompt.removesuffix("\n(This is your last turn.)")
        match = re.fullmatch("\n".join([said] * (turn - number)), words, re.DOTALL)
        groups = list(match.groups()) if match else []
        for before in range(number, turn):
            width = 3 + len(game.space.issues)
            (message, proposal, *values, rejection), groups = groups[:width], groups[width:]
            message = None if message in ("", "(The other party says nothing.)") else message
            move = Move("none", message=message)
            if proposal:
                move, offers = Move("propose", _deal(game.space, values), None, message), offers + 1
            elif rejection:
                move = Move("reject", None, own_offer, message)
            yield before, [1 - seat, *move, None, None]
        if acts.get(turn) in ("propose", "accept"):  # had it closed a deal, play would have ended
            offers += 1
            own_offer = f"P{offers}"
        number = turn + 1


def _value(issue: Issue) -> str:
    return f"({'|'.join(map(re.escape, issue.options)) if isinstance(issue, Listed) else _NUMBER})"


def _spoken_term(issue: Issue, alone: bool) -> str:
    name = re.escape(issue.name)
    if isinstance(issue, Listed):
        return f"{name} {_value(issue)}"
    unit = re.escape(f" {issue.unit}") if issue.unit else ""
    if (issue.unit or "").startswith(("to ", "for ")):
        return f"{_value(issue)} {name}{unit}"
    return f"{_value(issue)}{unit}" if alone else f"{name} {_value(issue)}{unit}"


def _deal(space: DealSpace, values: Sequence[str]) -> Deal:
    return space.deal({issue.name: each for issue, each in zip(space.issues, values, strict=True)})
