"""One negotiation, outside any run."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from zopa.episode import Episode
from zopa.errors import INTERRUPTED, InputError, Stopped
from zopa.seats import Agent, Remote, take_seats
from zopa.store.file import Writer
from zopa.store.journal import Journal
from zopa.study.approval import Confirm, CostEstimate, approve
from zopa.study.budget import Budget
from zopa.study.projection import TYPICAL_LENGTH, total
from zopa.study.remote import remote_turn
from zopa.study.session import open_session


def play_one(
    episode: Episode,
    agents: Sequence[Agent],
    limit: Decimal | None,
    on_turn: Callable[[], None],
    confirm: Confirm | None = None,
) -> None:
    """Plays to the end. If it must stop, the episode keeps its turns so far, and the reason."""
    with open_session(agents) as session:
        session.check(limit)
        strategies, seats = take_seats(episode, [agent.player for agent in agents])
        approve(list(_estimates(episode, agents)), limit, confirm)
        budget = Budget(limit)
        journal = Journal(Writer.in_memory(), "single", budget)
        try:
            while not episode.over:
                if strategy := strategies[episode.seat]:
                    episode.apply(strategy(episode.views[episode.seat]))
                else:
                    turn = remote_turn(episode, seats[episode.seat], journal)
                    session.run(turn, lambda: budget.halt(INTERRUPTED))
                if not episode.failure:
                    on_turn()
        except (Stopped, KeyboardInterrupt) as stop:
            if not episode.over:
                episode.abandon(str(stop) or INTERRUPTED, calls=journal.end_turn())
        except InputError as error:
            if not any(turn.calls for turn in episode.turns):
                raise
            # A user's script failed, but the replies were paid for.
            episode.abandon(str(error), calls=journal.end_turn())


def _estimates(episode: Episode, agents: Sequence[Agent]) -> Iterator[CostEstimate]:
    """The cost of each remote seat, less the turns that a fork takes over from its origin."""
    players = [agent.player for agent in agents]
    for seat, player in enumerate(players):
        if isinstance(player, Remote):
            turns = player.likely_turns(episode.game, seat, players)
            calls = player.worst_calls(episode.game, seat, players)
            taken = sum(turn.seat == seat for turn in episode.turns)
            likely = total(turns[taken:], TYPICAL_LENGTH)
            worst = total(calls[taken * len(calls) // len(turns) :])
            yield CostEstimate(agents[seat].label, likely, worst)
