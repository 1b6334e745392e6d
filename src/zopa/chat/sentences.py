"""Moves and rules in plain sentences, for an agent that only talks."""

from zopa.chat.narration import cost_of_time, market_rules
from zopa.document import joined, show
from zopa.errors import InputError
from zopa.game import Deal, DealSpace, Issue, Listed, Rules
from zopa.protocol import Event, View

_OFFERS = ("I offer {}.", "My offer is {}.", "I propose {}.")
_REJECTION = "I can't accept that offer."
SILENCE = "(The other party says nothing.)"
LAST_TURN = "(This is your last turn.)"
LAST_MOVE = "(This is your last turn. A new proposal could no longer be accepted.)"

REPLY_FORMAT = (
    "On each turn, answer with only what you say to the other party, in plain English. All of it"
    " is passed on. When you make an offer, make just one, and give its terms in full. Say so"
    " plainly when you accept an offer, or when you leave."
)


def check_rules(names: tuple[str, ...], rules: Rules) -> None:
    """Raises `InputError` for a game whose moves have no plain words."""
    formal = {
        "a market, in which it would be the party that talks with all": rules.market is not None,
        f"{len(names)} parties": len(names) > 2,
        "a final vote": rules.final_vote,
        "sealed openings": rules.sealed_openings,
        "a mediator's opening": rules.opening is not None,
    }
    if cause := next((name for name, present in formal.items() if present), None):
        raise InputError(
            f"structured: free is for two parties who take turns, and this game has {cause}"
        )


def rules(view: View) -> str:
    check_rules(view.names, view.rules)
    protocol, first = view.rules, view.names[view.board.opener]
    lines = [
        f"Each party speaks once in each of {protocol.rounds} rounds, and {first} begins."
        + " In each new round the other party begins." * (protocol.order == "rotating"),
        "On your turn you can make an offer, accept or decline the other party's, or leave for"
        " good, with a surplus of 0.",
        "A new offer replaces all earlier ones."
        if protocol.offers == "latest"
        else "Earlier offers stay open.",
        "Your word binds you: an offer becomes the deal as soon as the other party accepts it.",
        *market_rules(view),
        *cost_of_time(view),
        "If the turns run out, there is no deal.",
        not protocol.talk and "The other party learns your offer or answer, and not your words.",
    ]
    return "\n".join(["Rules:", *(f"- {line}" for line in lines if line)])


def terms(space: DealSpace, deal: Deal) -> str:
    alone = len(space.issues) == 1
    pairs = zip(space.issues, space.indices(deal), strict=True)
    return joined([_term(issue, index, alone) for issue, index in pairs])


def said(space: DealSpace, event: Event) -> str:
    """Its message, and then its move: the words that count come last."""
    move = _REJECTION if event.action == "reject" else ""
    if event.action == "propose" and event.deal is not None:
        move = _OFFERS[event.round % len(_OFFERS)].format(terms(space, event.deal))
    return " ".join(filter(None, (event.message, move)))


def please_confirm(space: DealSpace, offer: Deal | None) -> str:
    """It restates the offer, so that a bare yes or no has one meaning."""
    names = [issue.name for issue in space.issues]
    wanted = f"for each of {joined(names)}" if len(names) > 1 else f"for {names[0]}"
    lead = "Sorry, I want to be sure that I understand you."
    if offer is None:
        return f"{lead} What exactly do you offer {wanted}?"
    return (
        f"{lead} My offer is {terms(space, offer)}. Do you accept it? If not, tell me exactly what"
        f" you offer {wanted}."
    )


def _term(issue: Issue, index: int, alone: bool) -> str:
    if isinstance(issue, Listed):
        return f"{issue.name} {issue.term(index)}"
    value, unit = show(issue.value(index)), issue.unit or ""
    if unit.startswith(("to ", "for ")):  # a share, as in "2 Tents to Ash"
        return f"{value} {issue.name} {unit}"
    amount = f"{value} {unit}".rstrip()
    return amount if alone else f"{issue.name} {amount}"
