"""The surplus that scripts aim from on a card, so that scores do not hang on an issue's range.

A script's best deal moves with the range that was typed. Its best among the deals that could clear
the other parties does not.
"""

from dataclasses import replace

import numpy as np

from zopa.game import Game, Indices, Sheet, Template
from zopa.protocol import pass_rule
from zopa.theory import geometry
from zopa.theory.surpluses import tolerances

MARGIN = 1.5


class Anchors:
    """A party's anchor follows from the file and its own draw, and never from another's draw."""

    def __init__(self, template: Template) -> None:
        pairs = zip(_tables(template.middle), _tables(template.lenient()), strict=True)
        self._deals = {
            (table, seat): (_passable(game, seat), _passable(_seated(easy, game, seat), seat))
            for table, (game, easy) in enumerate(pairs)
            for seat in range(len(game.parties))
        }

    def set_on(self, game: Game) -> Game:
        """A market's hub takes the greatest of its threads' anchors."""
        tables, anchors = _tables(game), dict.fromkeys(game.names, 0.0)
        for (table, seat), deals in self._deals.items():
            party = tables[table].parties[seat]
            anchors[party.name] = max(anchors[party.name], _anchor(party.sheet, *deals))
        parties = (replace(party, anchor=anchors[party.name] or None) for party in game.parties)
        return replace(game, parties=tuple(parties))


def _tables(game: Game) -> list[Game]:
    return list(game.threads.values()) or [game]


def _anchor(sheet: Sheet, likely: Indices, possible: Indices) -> float:
    """The anchor may exceed the party's best surplus, which depends on the range that was typed.

    Where there is no zone of agreement, it is the size of the gap between the parties.
    """
    pairs = ((MARGIN, likely), (1, possible))
    bests = [margin * sheet.surpluses(rows).max() for margin, rows in pairs if len(rows)]
    anchor = abs(float(max(bests, default=0)))
    return float(f"{anchor:.12g}") if anchor > sheet.tolerance else 0.0


def _seated(game: Game, other: Game, seat: int) -> Game:
    """`game`, with one seat's party taken from `other`."""
    parties = (*game.parties[:seat], other.parties[seat], *game.parties[seat + 1 :])
    return other if parties == other.parties else replace(game, parties=parties)


def _passable(game: Game, seat: int) -> Indices:
    """The frontier deals that would pass with this seat's support, as a row of indices each."""
    frontier = geometry(game).frontier
    support = frontier.x >= -tolerances(game.sheets)
    support[:, seat] = True
    deals = frontier.deals[pass_rule(game).passing_rows(support)]
    return np.array([game.space.indices(deal) for deal in deals.tolist()])
