"""The setting `mandate=N`, which holds any player to deals with a surplus of at least N."""

from dataclasses import replace

from zopa.chat import check_move
from zopa.episode import BLOCKED
from zopa.errors import Illegal
from zopa.game import MANDATE, Game
from zopa.protocol import Move, View
from zopa.seats.players import AnyPlayer, Remote, Strategy


def with_mandate(player: AnyPlayer, at_least: float) -> AnyPlayer:
    identity = {**player.identity, MANDATE: at_least}
    if isinstance(player, Remote):  # its replies are read by its style, which blocks them too
        player.identity, player.style = identity, replace(player.style, mandate=at_least)
        return player

    def sit(game: Game, view: View) -> Strategy:
        unbound = player.sit(game, view)

        def strategy(view: View) -> Move:
            move = unbound(view)
            try:
                check_move(move, view, at_least)
            except Illegal:
                return BLOCKED
            return move

        return strategy

    return replace(player, identity=identity, sit=sit)
