"""A mandate for a live agent, outside any game that zopa plays."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from zopa.document import Node, read_document
from zopa.errors import Illegal
from zopa.game import Game, check_mandate, locate_terms, parse_seat, parse_sheet


class Mandate:
    """Checks a deal against one party's sheet, before an agent proposes or accepts it.

    The other parties in the game file are not read, and need not be there.
    """

    def __init__(
        self,
        game: str | Path | Mapping[str, Any] | Game,
        party: str,
        at_least: float | Decimal | str = 0,
    ) -> None:
        self._at_least = float(Node(at_least, "at_least").number())
        if isinstance(game, str) and not Path(game).suffix:
            from zopa.library import GAMES  # which is slow to import

            game = GAMES.find(Node(game, ""))
        named = Node(party, "")
        if isinstance(game, Game):
            self._sheet = game.sheets[parse_seat(named, game)]
        else:
            is_file = isinstance(game, str | Path)
            self._sheet = parse_sheet(
                read_document(Path(str(game))) if is_file else Node(game, "game"), named
            )

    def refusal(self, terms: Mapping[str, object]) -> str | None:
        """None if the deal may be made, or else a sentence that says why not.

        Numbers may lie between an issue's steps. Terms that cannot be read are refused.
        """
        try:
            check_mandate(self._sheet, locate_terms(self._sheet, terms), self._at_least)
        except Illegal as fault:
            return f"Refused: {fault}."
        return None
