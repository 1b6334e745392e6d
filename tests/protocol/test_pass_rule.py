"""The pass rule and the order of turns, against what the table does in play."""

from itertools import product
from random import Random

import numpy as np
import pytest

from zopa.library import load_game
from zopa.protocol import Move, PassRule, Table


def test_one_offer_and_a_table_of_offers_pass_by_the_same_rule():
    rows = list(product((False, True), repeat=4))
    sets = [frozenset(np.flatnonzero(row).tolist()) for row in rows]
    for quorum, vetoes, present in product((None, 1, 2, 3, 4), sets, sets):
        rule = PassRule(quorum, vetoes, present)
        enough = [len(each & present) >= (quorum or len(present)) for each in sets]
        expected = [ok and vetoes <= each & present for ok, each in zip(enough, sets, strict=True)]
        assert [rule.passes(each) for each in sets] == expected
        assert rule.passing_rows(np.array(rows)).tolist() == expected
        assert rule.can_agree == (len(present) > 1 and any(expected))


@pytest.mark.parametrize("seed", range(20))
def test_those_yet_to_move_are_those_who_then_move(seed):
    rng = Random(seed)
    seats = rng.randint(3, 5)
    protocol = {
        "rounds": rng.randint(1, 3),
        "order": rng.choice(("fixed", "rotating")),
        "final_vote": rng.random() < 0.5,
    }
    party = {"threshold": 0, "scores": {"Plan": {"a": 1, "b": 2}}}
    parties = [{"name": f"P{seat}", **party} for seat in range(seats)]
    game = load_game({"issues": {"Plan": ["a", "b"]}, "parties": parties, "protocol": protocol})
    table = Table(game, rng.randrange(seats))
    board, turns = table.board, []
    if seed % 2:
        table.apply(Move("walk"))
    while table.status is None:
        at = (board.round, table.seat)
        asked = board.yet_to_move(*at), board.yet_to_move(*at, False), board.all_can_answer(at[1])
        turns.append((*at, *asked))
        table.apply(Move("none") if board.phase == "vote" else Move("propose", 0))
    for number, (round, seat, ever, in_phase, everyone) in enumerate(turns):
        later = [(r >= game.rules.rounds, s) for r, s, *_ in turns[number + 1 :] if s != seat]
        assert set(ever) == {s for _, s in later}
        assert set(in_phase) == {s for final, s in later if final == (round >= game.rules.rounds)}
        assert everyone == ({*ever, seat} == board.present)
