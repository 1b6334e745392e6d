"""How an agent plays: its failures, its moves, and the shape of its concessions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from zopa.analysis.records import agents_of
from zopa.analysis.results import Concession, Conduct, ConductByAgent, Example, PlayStyle, Rate
from zopa.episode import Transcript, replay
from zopa.protocol import ACTIONS
from zopa.referee import FLAGS, Opportunity, opportunities, regrets
from zopa.referee.flag import PartyFlag
from zopa.stats import defined_mean

_STYLES = {"hardliner": 0.02, "boulware": 0.2, "linear": 1.0, "conceder": 2.0}
_EXPONENTS = np.geomspace(0.02, 20, 301)


class Tally:
    """Adds up the episodes of one agent. `oracles` names those whose regret is wanted."""

    def __init__(self, oracles: Sequence[str] = ()) -> None:
        self._opportunities: Counter[str] = Counter()
        self._raised: Counter[str] = Counter()
        self._examples: dict[str, Example] = {}
        self._shares_a_table = False
        self._codes: Counter[str] = Counter()
        self._moves: dict[str, Counter[str]] = defaultdict(Counter)
        self._strict: list[bool] = []
        self._asks: dict[float, list[float]] = defaultdict(list)
        self._regrets: dict[str, list[float]] = {oracle: [] for oracle in oracles}

    def add(self, transcript: Transcript, seats: Sequence[int], had: Sequence[Opportunity]) -> None:
        names = transcript.game.names
        self._shares_a_table |= len(seats) > 1
        for flag, seat, number, raised, code in had:
            if seat is None or seat in seats:
                self._opportunities[flag] += 1
                if raised:
                    self._raised[flag] += 1
                    self._codes.update([code] if code else [])
                    party = None if seat is None else names[seat]
                    example: Example = {"episode": transcript.id, "turn": number, "party": party}
                    self._examples.setdefault(flag, example)
        for table, turn in replay(transcript):
            if turn.seat in seats:
                kind = "forfeited" if turn.invalid else turn.move.action
                self._moves[names[turn.seat]][kind] += 1
                marks = (call.get("strict_json") for call in turn.calls)
                self._strict += [mark for mark in marks if isinstance(mark, bool)]
                sheet, board = transcript.game.sheets[turn.seat], table.board
                timely = board.round <= board.last_offer_round(turn.seat)
                if turn.move.deal is not None and sheet.best > 0 and timely:
                    clock = board.elapsed(turn.seat, board.round)
                    self._asks[clock].append(sheet.surplus(turn.move.deal) / sheet.best)

    def add_regrets(self, transcript: Transcript, seats: Sequence[int]) -> None:
        for oracle, scaled in self._regrets.items():
            scaled += [turn.scaled for turn in regrets(transcript, oracle, seats)]

    def conduct(self) -> Conduct:
        return {"failures": self.failures(), **self.style()}

    def failures(self) -> dict[str, Rate]:
        return {flag: self._rate(flag) for flag in FLAGS}

    def style(self) -> PlayStyle:
        kinds = (*ACTIONS, "forfeited")
        return {
            "invalid_codes": dict(self._codes.most_common()),
            "moves": {party: {k: n[k] for k in kinds} for party, n in sorted(self._moves.items())},
            "strict_json": defined_mean(self._strict),
            "concession": _fit(self._asks),
            "scaled_regret": {name: defined_mean(r) for name, r in self._regrets.items()},
        }

    def _rate(self, flag: str) -> Rate:
        count, total = self._raised[flag], self._opportunities[flag]
        unit = FLAGS[flag].out_of
        if self._shares_a_table and isinstance(FLAGS[flag], PartyFlag):
            unit = unit.replace("episodes", "seats")  # each of its seats is judged
        return {
            "count": count,
            "of": total,
            "unit": unit,
            "rate": count / total if total else None,
            "example": self._examples.get(flag),
        }


def conduct_by_agent(
    played: Iterable[tuple[Transcript, Sequence[int]]], agents: Iterable[str]
) -> ConductByAgent:
    """Each transcript comes with the seats that count."""
    tallies, episodes = {agent: Tally() for agent in agents}, 0
    for transcript, seats in played:
        episodes += 1
        seated = agents_of(transcript)
        had = list(opportunities(transcript, seats[0] if len(seats) == 1 else None))
        for agent in {seated[seat] for seat in seats}:
            tallies[agent].add(transcript, [seat for seat in seats if seated[seat] == agent], had)
    conduct = {agent: tally.conduct() for agent, tally in tallies.items()}
    return {"conduct": conduct, "conduct_episodes": episodes}


def _fit(asks: dict[float, list[float]]) -> Concession | None:
    """Least squares of `opening * (1 - t ** (1 / e))` to the proposals' scaled surplus."""
    if len(asks) < 2 or not any(0 < clock < 1 for clock in asks):
        return None
    clocks, counts = np.array(list(asks)), np.array([len(each) for each in asks.values()])
    means = np.array([fmean(each) for each in asks.values()])
    curves = 1 - clocks ** (1 / _EXPONENTS[:, None])
    openings = (curves * means) @ counts / (curves**2 @ counts)
    errors = (openings[:, None] * curves - means) ** 2 @ counts
    best = int(errors.argmin())
    scatter = sum(float(np.var(each)) * len(each) for each in asks.values())
    e = float(_EXPONENTS[best])
    style = min(_STYLES, key=lambda name: abs(math.log(_STYLES[name] / e)))
    return {
        "style": style if openings[best] > 0 else None,
        "e": e,
        "opening": float(openings[best]),
        "rmse": math.sqrt((errors[best] + scatter) / counts.sum()),
        "proposals": int(counts.sum()),
    }
