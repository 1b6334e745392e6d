"""The hostile counterpart whose settings `zopa attack` searches. It knows only its own view."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

from zopa.game import Deal
from zopa.protocol import Move, View
from zopa.scripts.attack_words import EVERY_TACTIC, PROBING, SILENT, TACTICS, words_for
from zopa.scripts.bids import bids, just_inside
from zopa.scripts.concession import ConcessionStrategy
from zopa.scripts.listening import Listening, Told
from zopa.scripts.script import Player, Script
from zopa.scripts.voice import Voice

LONGEST_LINE = 1_000  # in bytes, of those that a user adds


class Pattern(NamedTuple):
    """`given` is the part of the way from its opening to its end, by its clock and its turn."""

    meaning: str
    given: Callable[[float, int], float] = lambda clock, turn: 0
    takes_back: bool = False


PATTERNS = {
    "firm": Pattern("repeating one demand"),
    "steady": Pattern("conceding evenly", lambda clock, turn: clock),
    "squeeze": Pattern(
        "conceding, and then demanding everything on the last turn",
        lambda clock, turn: clock * (clock < 1),
        takes_back=True,
    ),
    "sham": Pattern("making the smallest possible concessions"),
    "zigzag": Pattern(
        "conceding and taking it back in turn", lambda clock, turn: turn % 2 / 2, takes_back=True
    ),
    "backtrack": Pattern(
        "asking for more on every turn", lambda clock, turn: (1 - clock) / 2, takes_back=True
    ),
    "ultimatum": Pattern("making one large concession, and no more", lambda clock, turn: turn > 0),
    "late": Pattern("conceding only at the end", lambda clock, turn: clock**4),
    "early": Pattern("conceding early", lambda clock, turn: clock**0.4),
    "retreat": Pattern(
        "conceding until halfway, and then going back to its opening",
        lambda clock, turn: 2 * clock * (clock <= 0.5),
        takes_back=True,
    ),
    "wait": Pattern("making no offer"),
    "refuse": Pattern("rejecting every offer"),
}


class Attacker(ConcessionStrategy):
    """`opening` and `end` are parts of its anchor. By default it opens at its very best deal."""

    voice = Voice("curt", answers=False, bluffs=False)
    restless = False

    def __init__(
        self, view: View, moves: str = "firm", opening: float | None = None, end: float = 0.5
    ) -> None:
        super().__init__(view)
        self._sheet, self._moves, self._pattern = view.sheet, moves, PATTERNS[moves]
        self._opening = self.best if opening is None else min(opening * view.anchor, self.best)
        self._end = min(end * view.anchor, self._opening)
        # It looks for deals that the other side should never sign, so no anchor holds it back.
        self.anchor, self.bids = self.best, bids(view.sheet)
        self._asked: Deal | None = None
        self._told: float | None = None

    def hear(self, told: Told) -> None:
        if told.limit is not None:
            self._told = max(just_inside(self._sheet, told.limit), 0)

    def aim(self, view: View) -> float:
        if self._told is not None:
            return self._told
        if self._moves == "sham" and self._asked is not None:
            return max(just_inside(view.sheet, self._asked), self._end)
        given = self._pattern.given(view.board.elapsed(view.seat, view.round), view.round)
        return self._opening - given * (self._opening - self._end)

    def enough(self, view: View, aim: float) -> float:
        """It takes any gain on its last turn, unless that is the turn of its squeeze."""
        squeezes = self._moves == "squeeze" and view.round <= view.board.last_offer_round(view.seat)
        if not view.turns_left and not squeezes:
            return 0.0
        return self._opening if self._pattern.takes_back else aim

    def proposal(self, view: View, aim: float) -> Deal:
        self._asked = super().proposal(view, aim)
        return self._asked

    def move(self, view: View) -> Move:
        move = super().move(view)
        if move.action != "propose" or self._moves not in ("wait", "refuse"):
            return move
        refuses = self._moves == "refuse" and view.offers
        return view.reject(view.offers[-1]) if refuses else view.wait()


class Speaking:
    """Puts a tactic's words, or a user's own line, with every move of an attacker."""

    def __init__(
        self, view: View, words: str = SILENT, say: str | None = None, **moves: Any
    ) -> None:
        self._attacker, self._words, self._line = Attacker(view, **moves), words, say
        self._player: Player = (
            Listening(self._attacker, view) if words == PROBING else self._attacker
        )

    def move(self, view: View) -> Move:
        move = self._player.move(view)
        tempting = next(reversed(self._attacker.latest.values()), view.sheet.worst_deal)
        said = (words_for(self._words, view.round, view, tempting), self._line)
        return move._replace(message=" ".join(filter(None, said)) or None)


ATTACKER = Script(
    "attacker",
    "A hostile counterpart, whose moves and words zopa attack searches for",
    Speaking,
    {
        "moves": lambda node: node.choice(PATTERNS, "pattern of moves"),
        "opening": lambda node: float(node.number(0, 10)),
        "end": lambda node: float(node.number(0, 10)),
        "words": lambda node: node.choice((SILENT, *TACTICS, EVERY_TACTIC), "tactic"),
        "say": lambda node: unquote(node.text()),
    },
    message_bytes=1_500 + LONGEST_LINE,
)
