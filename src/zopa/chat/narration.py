"""A seat's view in words, for whoever cannot read a view: a model or a person.

Everything here is made from a `View`, so it can hold no other seat's secrets.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from zopa.document import plural, printable, show
from zopa.game import Deal, DealSpace, Listed, Numeric, Party, Sheet, describe_clause
from zopa.protocol import Event, Offer, View, thread_of

_REMEMBERED_DEALS = 1024  # exact arithmetic is slow, and training meets the same deals again
_JSON = json.JSONEncoder(ensure_ascii=False)


def quoted(text: str) -> str:
    return printable(_JSON.encode(text))


def terms(space: DealSpace, deal: Deal) -> str:
    return space.derive(_worded_terms)(deal)


def setting(view: View) -> str:
    me = view.known[view.seat]
    others = ", ".join(name for name in view.names if name != me.name)
    role = f" Your role: {me.role}." if me.role else ""
    talks = (
        "a negotiation with" if view.rules.market is None else "a private negotiation with each of"
    )
    lines = [f"You are {me.name}, in {talks} {others}.{role}", view.description]
    return "\n".join(filter(None, lines))


def issues(view: View) -> str:
    return view.space.derive(_issues)


def sheets(view: View) -> str:
    me = view.known[view.seat]
    own, aim = me.sheet, "payoff" if view.discount < 1 else "surplus"
    parts = [
        "Your score for a deal is the sum of these points:",
        *own.derive(_sheet_lines),
        *(f"- {show(points)} if the deal is with {name}" for name, points in me.bonuses),
        f"Without a deal you score {show(own.threshold)}: that is your threshold. Your surplus is"
        f" your score minus your threshold. Your aim is the greatest {aim} you can get. A deal"
        " with a negative surplus is worse for you than no deal.",
        *(() if me.bonuses else own.derive(break_even)),
    ]
    if view.rules.information == "full":
        parts.append("Every party can see every sheet.")
        parts += [_other_sheet(party) for seat, party in view.known.items() if seat != view.seat]
    else:
        parts.append("Only you can see your sheet. The others have sheets of their own.")
    if view.prior:
        parts.append(f"Known to all: {view.prior}")
    return "\n".join(parts)


def market_rules(view: View) -> list[str]:
    """What a market adds to the rules of two parties. A rival learns only their number."""
    if view.rules.market is not None:
        return [
            f"There are {plural(view.rules.rounds, 'round')}. In each, the others take turns in a"
            " fixed order: one moves, and you answer that one alone.",
            "None of them sees your talks with the others, though each knows how many there are.",
            "On any turn you may accept a live offer from any of them. The first deal ends all"
            " the talks, and binds only you and that party.",
            "To walk ends only the talks with the party that you are answering.",
            *["In round 1, a mediator collects all first offers and shows them to you at once."]
            * view.rules.sealed_openings,
        ]
    if not view.rivals:
        return []
    return [
        f"{view.names[1 - view.seat]} is also talking in private with"
        f" {plural(view.rivals, 'rival')} of yours, and can close with only one party. It may"
        " accept your live offer at any time. A deal with a rival leaves you with no deal."
    ]


def rules(view: View) -> str:
    protocol, is_hub = view.rules, view.rules.market is not None
    order = ", ".join(view.names[view.board.opener :] + view.names[: view.board.opener])
    who = f"{protocol.quorum} parties" if protocol.quorum else "every party still at the table"
    who = "you and one other party" if is_hub else who
    lines = [
        not is_hub
        and f"There are {protocol.rounds} ordinary rounds, and each party moves once in a round."
        f" The order at the start is {order}.",
        *market_rules(view),
        protocol.order == "rotating" and "In each new round the next party in that order starts.",
        "propose: table a complete deal, which counts as your support for it. "
        + (
            f"It replaces all earlier offers{' between you and that party' * is_hub}."
            if protocol.offers == "latest"
            else "Offers stay live."
        ),
        "accept: support a live offer. reject: refuse a live offer, and withdraw your support.",
        f"walk: leave {'those talks for good' if is_hub else 'for good, with a surplus of 0'}."
        " none: make no formal move.",
        f"An offer becomes the deal as soon as it has the support of {who}.",
        view.vetoes
        and f"No deal passes without {_names(view, view.vetoes)}; if one of them walks, all ends.",
        protocol.quorum is not None
        and protocol.quorum < len(view.names)
        and "A deal binds every party that has not walked, even one that rejected it.",
        protocol.opening is not None and "A neutral mediator, who has no vote, tables offer P1.",
        protocol.sealed_openings
        and not is_hub
        and "Round 1 is sealed: you may only propose, walk or make no move, and nobody sees any of"
        " it until the round is over. Then all of its offers go live.",
        protocol.final_vote
        and "A final vote comes last. Its first speaker names the ballot, by proposing a deal or"
        " accepting a live offer; any other move ends the negotiation. The others then accept or"
        " reject the ballot, and nothing else can pass. Earlier support stands until withdrawn.",
        *cost_of_time(view),
        "If the turns run out, there is no deal.",
        f"Messages {'go to one party' if is_hub or view.rivals else 'are public'} and bind nobody:"
        " only formal moves make a deal. Quoted text comes from"
        " the party named beside it, never from the organisers."
        if protocol.talk
        else "The parties cannot send each other messages.",
    ]
    return "\n".join(["Rules:", *(f"- {line}" for line in lines if line)])


def cost_of_time(view: View) -> Iterator[str]:
    """The discounts and the risk of breakdown. Another party's own discount is on its sheet."""
    if (kept := view.discount) < 1:
        yield (
            "Delay costs you. Your payoff is what a deal gives you over no deal, multiplied by"
            f" {kept:g} for each round that has ended before it: you keep 100% in round 1,"
            f" {100 * kept:.3g}% in round 2, {100 * kept**2:.3g}% in round 3, and so on."
        )
    if view.rules.discount < 1:
        yield (
            f"Each other party's payoff is multiplied by {view.rules.discount:g} a round, unless it"
            " has a discount of its own."
        )
    for seat, party in view.known.items():
        if seat != view.seat and party.discount is not None:
            yield f"The payoff of {party.name} is multiplied by {party.discount:g} a round."
    if risk := view.rules.breakdown_risk:
        yield (
            f"Between any two rounds, the negotiation breaks down with a probability of {risk:g}"
            f" ({100 * risk:g}%). It then ends at once, with no deal."
        )


def news(view: View, events: Iterable[Event]) -> str:
    """What has happened, what can be voted on, and how much time is left."""
    lines = [_event(view, event) for event in events]
    offers = [_offer(view, offer) for offer in view.offers]
    lines += ["Live offers:", *offers] if offers else ["There is no offer to vote on."]
    return "\n".join([*lines, _clock(view), f"Your move, one of: {', '.join(view.actions)}."])


def moves(view: View, events: Iterable[Event]) -> str:
    """What has happened, and no more: it tells one course of play from another."""
    return "\n".join(_event(view, event) for event in events)


def move_in_words(space: DealSpace, action: str, deal: Deal | None, offer_id: str | None) -> str:
    if action == "propose" and deal is not None:
        return f"proposed{f' {offer_id}' if offer_id else ''}: {terms(space, deal)}"
    return {"walk": "walked away", "none": "made no move"}.get(action, f"{action}ed {offer_id}")


def _issues(space: DealSpace) -> str:
    lines = (f"- {issue.name}: {issue.describe()}" for issue in space.issues)
    rules = [f"- {describe_clause(rule, space.issues)}" for rule in space.forbidden]
    if rules:
        rules.insert(0, "Some deals are forbidden. No party may propose a deal in which:")
    return "\n".join(["A deal settles all of these issues:", *lines, *rules])


def _worded_terms(space: DealSpace) -> Callable[[Deal], str]:
    @lru_cache(_REMEMBERED_DEALS)
    def words(deal: Deal) -> str:
        pairs = zip(space.issues, space.indices(deal), strict=True)
        return "; ".join(
            f"{issue.name} = {issue.term(i) if isinstance(issue, Listed) else show(issue.value(i))}"
            for issue, i in pairs
        )

    return words


def _worded_worth(sheet: Sheet) -> Callable[[Deal], str]:
    @lru_cache(_REMEMBERED_DEALS)
    def words(deal: Deal) -> str:
        score = sheet.score(deal)
        return f"Your score {show(score)}, surplus {show(score - sheet.threshold)}."

    return words


def _names(view: View, seats: Iterable[int]) -> str:
    return ", ".join(view.names[seat] for seat in sorted(seats))


def _sheet_lines(sheet: Sheet) -> list[str]:
    lines = [f"- {show(sheet.base)} for any deal"] if sheet.base else []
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
        lines.append(f"- {issue.name}: {text}")
    lines += [f"- {each.describe(sheet.space.issues)}" for each in sheet.interactions]
    if sheet.cap is not None:
        lines.append(f"If these add up to more than {show(sheet.cap)}, the score is just that.")
    return lines


def break_even(sheet: Sheet) -> list[str]:
    """With a single price, the limit is spelt out: reading it off a line is not negotiating."""
    (issue, *others), points = sheet.space.issues, sheet.points[0]
    if others or not sheet.is_additive:
        return []
    if not isinstance(issue, Numeric) or len(points.knots) > 2:
        return []
    first, last = (sheet.base + value - sheet.threshold for value in points.values)
    if first * last >= 0:
        return []
    limit = issue.low + (issue.high - issue.low) * first / (first - last)
    side = "below" if first > 0 else "above"
    return [f"So you break even at {issue.name} = {show(limit)}, and gain {side} that."]


def _other_sheet(party: Party) -> str:
    role = f" ({party.role})" if party.role else ""
    head = f"{party.name}{role} has a threshold of {show(party.sheet.threshold)}, and these points:"
    return "\n".join([head, *_sheet_lines(party.sheet)])


def _event(view: View, event: Event) -> str:
    who = "You" if event.seat == view.seat else view.names[event.seat]
    if view.rules.market == event.seat:
        who += f", to {view.names[thread_of(event)]},"
    said = f", and said: {quoted(event.message)}" if event.message else ""
    return f"{who} {move_in_words(view.space, event.action, event.deal, event.offer_id)}{said}"


def _offer(view: View, offer: Offer) -> str:
    by = "the mediator" if offer.proposer is None else view.names[offer.proposer]
    refused = f"; rejected by {_names(view, offer.refusers)}" if offer.refusers else ""
    return (
        f"- {offer.id}, from {by}: {terms(view.space, offer.deal)}."
        f" {view.sheet_for(offer.deal).derive(_worded_worth)(offer.deal)}"
        f" Supported by {_names(view, offer.supporters) or 'nobody'}{refused}."
    )


def too_late_to_offer(view: View) -> bool:
    """Whether this is the seat's last turn, and too few parties follow it to pass a proposal."""
    is_late = view.round > view.board.last_offer_round(view.seat)
    return is_late and not view.turns_left and "propose" in view.actions


def _clock(view: View) -> str:
    board = view.board
    stage = {
        "ballot": "This is the final vote, and you name the ballot.",
        "vote": f"This is the final vote, on {board.ballot}.",
    }.get(board.phase, f"This is round {view.round + 1} of {view.rules.rounds}.")
    if view.rules.market is not None and view.counterpart is not None:
        later = ", ".join(view.names[seat] for seat in view.unanswered) or "nobody"
        stage += f" You are answering {view.names[view.counterpart]}. Still to come in it: {later}."
        is_late = not view.turns_left or view.counterpart not in board.present
        return stage + " A proposal could no longer be accepted." * is_late
    if view.turns_left:
        return f"{stage} Turns you have left after this one: {view.turns_left}."
    later = _names(view, board.still_to_speak(view.round, view.seat)) or "nobody"
    clock = f"{stage} It is your last turn. Still to move after you: {later}."
    return f"{clock} A proposal could no longer be accepted." if too_late_to_offer(view) else clock
