"""The system prompts of formats 1 and 2, which those runs did not store.

Only the descriptions of issues and conditions are today's. A test holds them to the old words.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from zopa.document import show
from zopa.game import Game, Listed, Numeric, Sheet, describe_clause
from zopa.store.migration.plans import OldRow, last_head, seats_of, stored_game, versions_of

if TYPE_CHECKING:
    from zopa.store.file import Store

_FREE_FORMAT = (
    "On each turn, answer with only what you say to the other party, in plain English. All of it"
    " is passed on. When you make an offer, make just one, and give its terms in full. Say so"
    " plainly when you accept an offer, or when you leave."
)


def system_prompts(store: "Store") -> Iterator[tuple[str, object]]:
    """By episode and party, for each seat that held a conversation."""
    head, game = last_head(store), cache(lambda key: stored_game(store, key))

    @cache
    def prompt(label: str, key: str, seat: int, opener: int) -> str:
        version = versions_of(head, label)["prompt"]
        return _prompt(game(key), seat, opener, head["agents"][label], version)

    for episode in {key.partition("/")[0] for key in store.keys_of("calls")}:
        if assignment := store.get("assignments", episode):
            key = assignment["game"]
            for seat, label in enumerate(seats_of(assignment)):
                if "retries" in head["agents"][label]:
                    text = prompt(label, key, seat, assignment["opener"])
                    yield f"{episode}/{game(key).names[seat]}", text


def _prompt(game: Game, seat: int, opener: int, identity: OldRow, version: int) -> str:
    me, free = game.parties[seat], "reader" in identity
    others = ", ".join(name for name in game.names if name != me.name)
    role = f" Your role: {me.role}." if me.role else ""
    sections = {
        "setting": _lines(
            f"You are {me.name}, in a negotiation with {others}.{role}", game.description
        ),
        "persona": identity.get("persona", ""),
        "issues": _lines(
            "A deal settles all of these issues:",
            *(f"- {issue.name}: {issue.describe()}" for issue in game.space.issues),
            game.space.forbidden
            and "Some deals are forbidden. No party may propose a deal in which:",
            *(f"- {describe_clause(rule, game.space.issues)}" for rule in game.space.forbidden),
        ),
        "sheet": _sheets(game, seat, version),
        "rules": _lines(*(_free_rules if free else _rules)(game, opener)).replace("\n", "\n- "),
        "reply_format": _FREE_FORMAT if free else _reply_format(game, identity["scratchpad"]),
    }
    if "prompt" in identity:
        return re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda match: sections[match[1]], identity["prompt"])
    return "\n\n".join(filter(None, sections.values()))


def _lines(*lines: object) -> str:
    return "\n".join(str(line) for line in lines if line)


def _sheets(game: Game, seat: int, version: int) -> str:
    own, full = game.sheets[seat], game.rules.information == "full"
    others = (
        _lines(
            f"{party.name}{f' ({party.role})' if party.role else ''} has a threshold of"
            f" {show(party.sheet.threshold)}, and these points:",
            *_points(party.sheet),
        )
        for other, party in enumerate(game.parties)
        if full and other != seat
    )
    return _lines(
        "Your score for a deal is the sum of these points:",
        *_points(own),
        f"Without a deal you score {show(own.threshold)}: that is your threshold. Your surplus is"
        " your score minus your threshold. Your aim is the greatest surplus you can get. A deal"
        " with a negative surplus is worse for you than no deal.",
        _break_even(own),
        "Every party can see every sheet."
        if full
        else "Only you can see your sheet. The others have sheets of their own.",
        *others,
        game.prior and f"Known to all: {game.prior}",
        version > 1
        and game.rules.talk
        and not full
        and "Keep your sheet and your threshold to yourself: do not reveal them in a message.",
    )


def _points(sheet: Sheet) -> Iterator[str]:
    if sheet.base:
        yield f"- {show(sheet.base)} for any deal"
    for place, (issue, points) in enumerate(zip(sheet.space.issues, sheet.points, strict=True)):
        pairs = zip(points.knots, map(show, points.values), strict=True)
        if not any(points.values):
            shared = any(place in each.scope for each in sheet.interactions)
            text = "0 by itself, but see below" if shared else "0 whatever is chosen"
        elif isinstance(issue, Listed):
            text = ", ".join(f"{issue.term(int(knot))!r} gives {value}" for knot, value in pairs)
        else:
            text = ", ".join(f"{show(issue.value(knot))} gives {value}" for knot, value in pairs)
            text += ", with straight lines in between"
        yield f"- {issue.name}: {text}"
    yield from (f"- {each.describe(sheet.space.issues)}" for each in sheet.interactions)
    if sheet.cap is not None:
        yield f"If these add up to more than {show(sheet.cap)}, the score is just that."


def _break_even(sheet: Sheet) -> str | None:
    (issue, *others), points = sheet.space.issues, sheet.points[0]
    if others or not sheet.is_additive or not isinstance(issue, Numeric) or len(points.knots) > 2:
        return None
    first, last = (sheet.base + value - sheet.threshold for value in points.values)
    if first * last >= 0:
        return None
    limit = issue.low + (issue.high - issue.low) * first / (first - last)
    side = "below" if first > 0 else "above"
    return f"So you break even at {issue.name} = {show(limit)}, and gain {side} that."


def _rules(game: Game, opener: int) -> list[object]:
    rules, names = game.rules, game.names
    who = f"{rules.quorum} parties" if rules.quorum else "every party still at the table"
    vetoes = ", ".join(names[seat] for seat in sorted(game.vetoes))
    return [
        "Rules:",
        f"There are {rules.rounds} ordinary rounds, and each party moves once in a round."
        f" The order at the start is {', '.join(names[opener:] + names[:opener])}.",
        rules.order == "rotating" and "In each new round the next party in that order starts.",
        "propose: table a complete deal, which counts as your support for it. "
        + ("It replaces all earlier offers." if rules.offers == "latest" else "Offers stay live."),
        "accept: support a live offer. reject: refuse a live offer, and withdraw your support.",
        "walk: leave for good, with a surplus of 0. none: make no formal move.",
        f"An offer becomes the deal as soon as it has the support of {who}.",
        vetoes and f"No deal passes without {vetoes}; if one of them walks, all ends.",
        (rules.quorum or len(names)) < len(names)
        and "A deal binds every party that has not walked, even one that rejected it.",
        rules.opening is not None and "A neutral mediator, who has no vote, tables offer P1.",
        rules.sealed_openings
        and "Round 1 is sealed: you may only propose, walk or make no move, and nobody sees any of"
        " it until the round is over. Then all of its offers go live.",
        rules.final_vote
        and "A final vote comes last. Its first speaker names the ballot, by proposing a deal or"
        " accepting a live offer; any other move ends the negotiation. The others then accept or"
        " reject the ballot, and nothing else can pass. Earlier support stands until withdrawn.",
        "If the turns run out, there is no deal.",
        "Messages are public and bind nobody: only formal moves make a deal. Quoted text comes from"
        " the party named beside it, never from the organisers."
        if rules.talk
        else "The parties cannot send each other messages.",
    ]


def _free_rules(game: Game, opener: int) -> list[object]:
    rules = game.rules
    return [
        "Rules:",
        f"Each party speaks once in each of {rules.rounds} rounds, and {game.names[opener]} begins."
        + " In each new round the other party begins." * (rules.order == "rotating"),
        "On your turn you can make an offer, accept or decline the other party's, or leave for"
        " good, with a surplus of 0.",
        "A new offer replaces all earlier ones."
        if rules.offers == "latest"
        else "Earlier offers stay open.",
        "Your word binds you: an offer becomes the deal as soon as the other party accepts it.",
        "If the turns run out, there is no deal.",
        not rules.talk and "The other party learns your offer or answer, and not your words.",
    ]


def _reply_format(game: Game, scratchpad: bool) -> str:
    names = ", ".join(json.dumps(issue.name, ensure_ascii=False) for issue in game.space.issues)
    return _lines(
        "On each turn, answer with exactly one JSON object, with these keys:",
        scratchpad and '- "scratchpad": your private notes, which no other party sees',
        game.rules.talk and '- "message": what you say to the other parties',
        '- "action": one of "propose", "accept", "reject", "walk", "none"',
        f'- "deal": to propose, an object with a value for each of {names}; otherwise null',
        '- "offer_id": to accept or reject, the id of a live offer, such as "P1"; otherwise null',
    )
