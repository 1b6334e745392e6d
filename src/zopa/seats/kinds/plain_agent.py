"""A user's plain function or class, from a view to a move. It is a script."""

from contextlib import chdir
from pathlib import Path

from zopa.game import Game
from zopa.protocol import Move, PrivateView, View
from zopa.seats.blame import blame
from zopa.seats.code import checked_move, for_one_seat, takes_settings
from zopa.seats.players import Scripted, Strategy
from zopa.seats.spec import AgentKind, Spec


def _make(spec: Spec) -> Scripted:
    assert spec.code is not None
    code, label = spec.code, spec.label
    _, keywords = spec.share_settings((), takes_settings(code.target))
    identity = spec.code_identity(keywords)
    with blame(label), chdir(Path.cwd()):  # wrong settings must show before any money is spent
        code.enter_directory()
        for_one_seat(code.target, keywords)

    def sit(game: Game, view: View) -> Strategy:
        code.check_imports()
        code.enter_directory()
        private = PrivateView(view)
        with blame(label):
            decide = for_one_seat(code.target, keywords)

        def strategy(view: View) -> Move:
            code.enter_directory()
            with blame(f"{label}, as {view.names[view.seat]} in round {view.round + 1}"):
                return checked_move(decide(private.current()), view)

        return strategy

    return Scripted(identity, sit)


KIND = AgentKind(lambda spec: spec.code is not None, _make, fallback=True)
