"""A person at the terminal."""

import sys

from zopa.chat import narration
from zopa.document import fold, printable
from zopa.errors import Illegal, Stopped
from zopa.game import Deal
from zopa.protocol import Move, View
from zopa.scripts.script import Script

_HELP = (
    "Type a move: 'propose' (you are then asked for each term), 'propose A=1; B=two', 'accept P1',"
    " 'reject P1', 'walk' or 'none'. To add a message, end with | and the text."
)


class Human:
    def __init__(self, view: View) -> None:
        self._briefed = False

    def move(self, view: View) -> Move:
        if not self._briefed:
            self._briefed = True
            parts = (narration.setting, narration.issues, narration.sheets, narration.rules)
            _tell("\n\n".join([*(part(view) for part in parts), _HELP]))
        _tell("\n" + narration.news(view, view.new_events(self)))
        while True:
            try:
                return _read_move(view, _ask(view.names[view.seat]))
            except Illegal as error:
                _tell(str(error))


def _read_move(view: View, line: str) -> Move:
    command, _, said = line.partition("|")
    word, _, rest = (part.strip() for part in command.strip().partition(" "))
    word, message = fold(word), said.strip() or None
    offer_id = None
    if word in ("accept", "reject"):
        offer_id = rest.upper() or (view.offers[0].id if len(view.offers) == 1 else None)
    action = view.board.check(word, offer_id)
    deal = view.space.allowed(_read_deal(view, rest)) if action == "propose" else None
    return Move(action, deal, offer_id, message)


def _read_deal(view: View, text: str) -> Deal:
    issues = view.space.issues
    if not text:
        return view.space.deal({i.name: _ask(f"{i.name}, {i.describe()}") for i in issues})
    if len(issues) == 1 and "=" not in text:
        return issues[0].index(text)
    pairs = (term.partition("=") for term in text.split(";") if term.strip())
    return view.space.deal({name: value for name, _, value in pairs})


def _tell(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr)


def _ask(prompt: str) -> str:
    print(f"{printable(prompt)}> ", end="", file=sys.stderr, flush=True)
    try:
        return input()
    except EOFError:
        raise Stopped("the input ended before the negotiation did") from None


HUMAN = Script("human", "You, at the terminal", Human)
