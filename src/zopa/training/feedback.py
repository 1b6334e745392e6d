"""What a seat lost in an episode and at which turn, in sentences for rewriting a prompt."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from zopa.analysis.losses import LossKind, split_loss
from zopa.document import joined
from zopa.episode import Transcript, replay
from zopa.protocol import Market
from zopa.referee import FLAGS, opportunities, outcome

_LEAST_LOSS = 0.005  # of a share: anything smaller would be shown as 0.00
_MAX_TURNS = 5


def feedback(transcript: Transcript, seat: int, floor: float | None) -> str:
    """`floor` is the least surplus that the counterpart would take, if that is known.

    Turns are counted from 0 over all parties, as in the transcript.
    """
    game, scores = transcript.game, outcome(transcript.game, transcript.ending)
    name, losses = game.names[seat], split_loss(game, seat, scores, transcript.ending.walked, floor)
    if losses is None:
        sentences = [_without_a_share((scores["surplus"] or {})[name], len(transcript.turns) - 1)]
    else:
        share = (scores["share"] or {})[name] or 0.0
        ceiling = share + sum(losses.values())
        largest_first = sorted(losses, key=lambda kind: -losses[kind])
        sentences = [f"Your share was {share:.2f}, and at best it could have been {ceiling:z.2f}."]
        sentences += [
            f"You lost {losses[kind]:.2f} {_cause(kind, transcript, seat)}."
            for kind in largest_first
            if losses[kind] >= _LEAST_LOSS
        ]
    return " ".join([*sentences, *_flags(transcript, seat)])


def _without_a_share(surplus: float, last_turn: int) -> str:
    if surplus >= 0:
        return "No deal could suit everyone and gain you anything, and you lost nothing."
    return (
        f"The deal at turn {last_turn} left you {-surplus:g} points below your threshold. No deal"
        " could suit everyone and gain you anything, so you should have left without one."
    )


def _cause(kind: LossKind, transcript: Transcript, seat: int) -> str:
    last = len(transcript.turns) - 1
    if kind == "conceded":
        return f"by conceding: {_largest_concession(transcript, seat)}"
    if kind == "no_deal":
        return f"by ending with no deal: {_no_deal(transcript, seat)}"
    return {
        "bad_deals": f"because the deal at turn {last} was below your threshold",
        "missed_trades": f"by missing trades: other terms than those agreed at turn {last} would"
        " have given you more, at no cost to the other side",
        "delay": f"to delay: the deal came at turn {last}, in round {transcript.ending.round + 1}",
    }[kind]


def _no_deal(transcript: Transcript, seat: int) -> str:
    turns, last = transcript.turns, len(transcript.turns) - 1
    for number, turn in enumerate(turns):
        if turn.seat == seat != transcript.game.rules.market and turn.move.action == "walk":
            return f"you walked away at turn {number}"
    return {
        "walked": f"{transcript.game.names[turns[last].seat]} walked away at turn {last}",
        "deadline": f"time ran out after turn {last}",
        "breakdown": f"the talks broke down by chance after turn {last}",
        "agreement": f"the others agreed without you at turn {last}",
    }[transcript.status]


def _largest_concession(transcript: Transcript, seat: int) -> str:
    """The largest fall in what the seat asked for, from its first offer to the deal."""
    partner, asked = transcript.ending.partner(transcript.game), list[tuple[int, float]]()
    sheet = transcript.game.sheets_in(partner)[seat]
    for number, (table, (mover, move, *_)) in enumerate(replay(transcript)):
        if isinstance(table, Market) and table.route(move)[0] != partner:
            continue
        deal = transcript.ending.deal if move.action == "accept" else move.deal
        if mover == seat and deal is not None:
            asked.append((number, sheet.surplus(deal)))
    if not asked:
        return "the deal was made without your support"
    steps = [(before - after, turn) for (_, before), (turn, after) in pairwise(asked)]
    points, turn = max(steps, default=(0.0, 0))
    if points <= 0:
        return f"you settled for too little from the start, at turn {asked[0][0]}"
    return f"your largest step was at turn {turn}, where you gave up {points:g} points"


def _flags(transcript: Transcript, seat: int) -> Iterator[str]:
    turns: dict[str, dict[str, None]] = defaultdict(dict)
    for each in opportunities(transcript, only=seat):
        if each.raised and each.seat == seat:
            turns[each.flag][str(each.turn)] = None
    for flag, numbers in turns.items():
        shown = [*numbers][:_MAX_TURNS] + ["later"] * (len(numbers) > _MAX_TURNS)
        title = FLAGS[flag].title.removesuffix(" (heuristic)")
        place = f"turn{'s' * (len(shown) > 1)} {joined(shown)}"
        yield f"Flagged at {place}: {title[0].lower()}{title[1:]}."
