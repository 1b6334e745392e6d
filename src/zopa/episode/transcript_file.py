"""Reads transcript files, and checks each record by replaying it through the rules."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast, get_args

from zopa.calls import CallRecord
from zopa.document import Node, fold, quote, read_records, unknown
from zopa.episode.transcript import (
    Ending,
    Failure,
    Transcript,
    Turn,
    apply_turn,
    ending_of,
    last_round,
)
from zopa.errors import Illegal
from zopa.game import Game, parse_deal, parse_seat
from zopa.library import resolve_game
from zopa.protocol import ACTIONS, Move, Table, new_table
from zopa.talk import Act, HowRead

ONLY_TALK = "it holds talk and no moves; `zopa import chat` reads the moves from the talk"

_ORDERS = ("opener", "sealed_order", "thread_order")
_KEYS = ("id", "game", "seats", *_ORDERS, "turns", "outcome", "failure")
_TURN_TEXTS = ("offer_id", "message", "scratchpad", "invalid")
_TURN_KEYS = ("party", "action", "deal", *_TURN_TEXTS, "calls", "reading")
_REMEMBERED_GAMES = 256


def read_transcripts(path: Path) -> Iterator[Transcript]:
    find_game = game_finder(path.parent)
    for number, record in enumerate(read_records(path), 1):
        yield parse_transcript(record, find_game, f"{path.stem}-{number}")


def game_finder(folder: Path, remembered: float = _REMEMBERED_GAMES) -> Callable[[Node], Game]:
    """A reader of records' games. Equal games become one object, which is then solved only once."""
    games: dict[str, Game] = {}

    def find_game(node: Node) -> Game:
        if isinstance(node.value, Game):  # two games can have the same repr
            return node.value
        key = repr(node.value)
        if key not in games:
            if len(games) >= remembered:
                games.clear()
            games[key] = resolve_game(node, folder)
        return games[key]

    return find_game


def parse_transcript(
    record: Node, find_game: Callable[[Node], Game], default_id: str
) -> Transcript:
    entries = record.items()
    given = {fold(k): node for k, node in entries.items() if fold(k) in _KEYS and not node.is_null}
    name = given["id"].text() if "id" in given else default_id
    record = record.at(f"record {quote(name)}")
    given = {key: node.at(f"{record.path}: {key}") for key, node in given.items()}
    is_log = "turns" not in given and not {"messages", "content"}.isdisjoint(map(fold, entries))
    if "game" not in given:
        record.fail("'game' is missing" + f", and {ONLY_TALK}" * is_log)
    labels = {key: node.data() for key, node in entries.items() if fold(key) not in _KEYS}
    if "turns" not in given and "outcome" not in given:
        _refuse_misspelling(record, labels)
    game = find_game(given["game"])
    nodes = given["turns"].elements() if "turns" in given else []
    places = [node.at(f"{record.path}, turn {number}") for number, node in enumerate(nodes)]
    turns = [_turn(place, game) for place in places]
    first_mover = turns[0].seat if turns else 0
    opener = parse_seat(given["opener"], game) if "opener" in given else first_mover
    sealed_order = _order(given.get("sealed_order"), game)
    only_talk = (is_log and "outcome" not in given) or _is_only_talk(turns)
    broke_down = labels.get("status") == "breakdown" and game.rules.breakdown_risk > 0
    breaks_after = last_round([t.seat for t in turns], game.rules.market) if broke_down else None
    threads = _thread_order(given.get("thread_order"), turns, game)
    table = new_table(game, opener, sealed_order, breaks_after, threads)
    ending = _replay(table, game, turns, places, only_talk)
    if broke_down and turns and ending.status != "breakdown":
        record.fail("its status is 'breakdown', but its turns do not stop between two rounds")
    if "outcome" in given:
        ending = _stated_ending(given["outcome"], game, ending if turns else None)
    failure = _failure(given["failure"]) if "failure" in given else None
    if (failure or labels.get("status") == "unknown") and not turns and ending.deal is None:
        ending = Ending("unknown")  # play failed, which is not the same as walking away
    # Talk without moves has no known outcome, unless the record says how play ended.
    says_ending = "outcome" in given or labels.get("status") == "deadline" or broke_down
    if only_talk and not says_ending:
        ending, failure = Ending("unknown"), failure or {"reason": ONLY_TALK, "unread": True}
    if labels.get("status") == ending.status:
        del labels["status"]
    seats = _seats(given["seats"], game) if "seats" in given else ()
    return Transcript(
        game, turns, ending, name, opener, seats, sealed_order, failure, labels, threads
    )


def _order(node: Node | None, game: Game) -> list[int]:
    return [parse_seat(each, game) for each in node.elements()] if node else []


def _thread_order(node: Node | None, turns: list[Turn], game: Game) -> list[int]:
    """The order of a market's threads, as the record gives it or else as its turns show it."""
    seats = dict.fromkeys([*_order(node, game), *(turn.seat for turn in turns), *game.threads])
    return [seat for seat in seats if seat in game.threads]


def _is_only_talk(turns: list[Turn]) -> bool:
    moved = any(turn.move.action != "none" or turn.calls or turn.invalid for turn in turns)
    return not moved and any(turn.move.message for turn in turns)


def _refuse_misspelling(record: Node, labels: dict[str, object]) -> None:
    """Refuses moves under a misspelt key, which would otherwise score as an unknown outcome."""
    for key, value in labels.items():
        entries = value if isinstance(value, list) else [value]
        if any(isinstance(e, dict) and ("action" in e or set(e) == {"deal"}) for e in entries):
            record.fail(f"it has no moves, but an {unknown('key', key, ('turns', 'outcome'))}")


def _failure(node: Node) -> Failure | None:
    if not node.is_mapping:
        return {"reason": node.text()} if node.data() else None
    calls = node.items().get("calls")
    return cast(Failure, {"reason": "not given", **node.data(), "calls": _calls(calls)})


def _calls(node: Node | None) -> list[CallRecord]:
    if node is None or node.is_null:
        return []
    return [call.data() for call in node.elements() if call.items()]


def _seats(node: Node, game: Game) -> tuple[str | None, ...]:
    given = node.named(game.names, "party")
    labels = {name: label.text() for name, label in given.items() if label.value}
    return tuple(map(labels.get, game.names))


def _turn(node: Node, game: Game) -> Turn:
    given = node.fields(_TURN_KEYS[:1], _TURN_KEYS[1:])
    action = given["action"].choice(ACTIONS, "action") if "action" in given else "none"
    texts = {key: given[key].text() for key in _TURN_TEXTS if key in given}
    proposes = action == "propose" and "deal" in given
    deal = parse_deal(given["deal"], game.space) if proposes else None
    voting = action in ("accept", "reject")
    offer_id = texts.get("offer_id", "").strip().upper() if voting else None
    if "action" not in given and ("deal" in given or "offer_id" in given):
        node.fail("'action' is missing")
    calls = _calls(given.get("calls"))
    move = Move(action, deal, offer_id, texts.get("message"))
    reading = _how_read(given["reading"], move.message or "") if "reading" in given else None
    seat = parse_seat(given["party"], game)
    return Turn(seat, move, texts.get("scratchpad"), texts.get("invalid"), calls, reading)


def _how_read(node: Node, message: str) -> HowRead:
    given = node.fields(("act",), ("span", "reason", "message", "corrected"))
    reading = HowRead(act=given["act"].choice(get_args(Act), "act"))
    if "span" in given:
        ends = [each.whole(0) for each in given["span"].elements()]
        if len(ends) != 2 or not ends[0] <= ends[1] <= len(message):
            given["span"].fail(f"expected [start, end] within the {len(message):,} characters said")
        reading["span"] = (ends[0], ends[1])
    if "reason" in given:
        reading["reason"] = given["reason"].text()
    if "message" in given:
        reading["message"] = given["message"].whole(0)
    if "corrected" in given:
        reading["corrected"] = given["corrected"].flag()
    return reading


def _replay(
    table: Table, game: Game, turns: list[Turn], places: list[Node], only_talk: bool
) -> Ending:
    for turn, place in zip(turns, places, strict=True):
        try:
            apply_turn(table, turn, game)
        except Illegal as error:
            place.fail(ONLY_TALK if only_talk else str(error))
        if turn.move.action == "accept":
            carried = place.fields((), _TURN_KEYS).get("deal")
            accepted = table.board.history[-1].deal
            if carried and carried.value and parse_deal(carried, game.space) != accepted:
                place.fail(f"it accepts {turn.move.offer_id} but gives other terms")
    return ending_of(table)


def _stated_ending(node: Node, game: Game, replayed: Ending | None) -> Ending:
    given = node.named(("deal",), "key")
    if "deal" not in given:
        node.fail("'deal' is missing; give the terms, or null for a walk-away")
    deal = None if given["deal"].is_null else parse_deal(given["deal"], game.space)
    if replayed is None and deal is not None and game.threads:
        node.fail("a market's deal needs its turns, which say whom it was made with")
    if replayed is None:
        return Ending("walked" if deal is None else "agreement", deal)
    if replayed.status == "unknown" or replayed.deal != deal:
        node.fail(f"it disagrees with the turns, which end as {quote(replayed.status)}")
    return replayed
