"""The report card: one agent against its counterparts, beside the baselines in its own seat."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from zopa.analysis.card_verdict import advice, largest_loss, verdict
from zopa.analysis.conduct import Tally
from zopa.analysis.findings import correction_of
from zopa.analysis.losses import LOSS_TITLES, LossKind, ceiling_share, points_lost, split_loss
from zopa.analysis.metrics import Metric
from zopa.analysis.outcomes import category_weights
from zopa.analysis.ranking import Cell, corrected_by, seats_of, sides_of
from zopa.analysis.records import REPEAT, Record, run_records
from zopa.analysis.results import (
    Card,
    Cost,
    Example,
    Floor,
    Loss,
    NegotiationCost,
    Summary,
    Versus,
    VersusResult,
)
from zopa.analysis.skills import Play, SkillTally, skills
from zopa.analysis.suite import EXPERT
from zopa.calls import CallRecord, Spend
from zopa.document import usd
from zopa.episode import Transcript
from zopa.referee import ORACLES, opportunities
from zopa.stats import Estimator, Observation, Sample, paired
from zopa.store import Result, StoredRun

_SHARE = Metric("share")
_REGRET_SAMPLE = 12  # negotiations; valuing every turn of a suite would take far longer than play
_RESULTS: dict[int, VersusResult] = {1: "won", -1: "lost", 0: "not established"}


class _Seat(NamedTuple):
    """One negotiation, from the seat that the agent or a baseline took."""

    result: Result
    record: Record
    cell: Cell

    @property
    def floor(self) -> float | None:
        return self.result.counterpart.floor if self.result.counterpart else None

    @property
    def ceiling(self) -> float | None:
        return ceiling_share(self.result.setting.game, self.record.seat, self.floor)

    @property
    def losses(self) -> dict[LossKind, float] | None:
        game, scores, walked = self.result.setting.game, self.result.scores, self.result.walked
        return split_loss(game, self.record.seat, scores, walked, self.floor) if scores else None

    @property
    def has_deal(self) -> bool:
        """The others may agree without it, in a market or once it has walked."""
        return self.result.status == "agreement" and self.record.seat not in self.result.walked

    def value(self, metric: Metric) -> float | None:
        seen = self.record.observe(metric)
        return seen.value if seen else None


def report_card(run: StoredRun, records: Sequence[Record] | None = None) -> Card:
    """`records` are the run's own, for a caller that has them already."""
    plan, players = run.head["analysis"], _Players(run, records or run_records(run))
    agent, own = plan["card"], players.own
    versus = players.versus([*plan["baselines"], *plan["controls"]])
    observed = _Observed(run, {name: players.beside(name) for name in (agent, *plan["baselines"])})
    failures = {label: tally.failures() for label, tally in observed.conduct.items()}
    statuses, control = Counter(each.result.status for each in own), plan["controls"][0]
    planned = sum(each.lineup[0] == agent and not each.retry_of for each in run.planned)
    losing = [lost for each in own if (lost := points_lost(each.result))]
    losses = {kind: players.loss(kind) for kind in LOSS_TITLES}
    shares = Sample.of(filter(None, (each.record.observe(_SHARE) for each in own)))
    card: Card = {
        "agent": agent,
        "suite": plan["suite"],
        "game": plan.get("game"),
        "seat": plan.get("seat"),
        "these_games_only": own[0].record.family.startswith(REPEAT),
        "run": str(run.folder),
        "planned": planned,
        "episodes": len(own) - statuses["pending"],
        "unknown": statuses["unknown"],
        "pending": planned - len(own) + statuses["pending"],
        "pending_in_sample": statuses["pending"],
        "verdict": "",
        "advice": None,
        "share": players.estimator.estimate(shares).to_json(),
        "floor": _floor({name: versus[name] for name in plan["controls"]}),
        "ceiling": {"share": players.mean(players.known(agent), lambda each: each.ceiling)},
        "losses": losses,
        "largest_loss": largest_loss(losses),
        "losing_deals": len(losing),
        "worst_loss": max(losing, default=0.0) if players.known(agent) else None,
        "opponents": {
            name: players.summary(seats)
            for name, seats in _by_counterpart(own, plan.get("against")).items()
        },
        "overall": players.summary(own),
        "versus_baselines": {name: versus[name] for name in plan["baselines"]},
        "control": {**players.summary(players.known(control)), **versus[control]},
        "skills": skills(
            observed.skills[agent], {n: observed.skills[n] for n in plan["baselines"]}
        ),
        "failures": {
            flag: {**rate, "baselines": {name: failures[name][flag] for name in plan["baselines"]}}
            for flag, rate in failures[agent].items()
        },
        "conduct": {label: tally.style() for label, tally in observed.conduct.items()},
        "oracles": ORACLES,
        "regret_episodes": observed.valued,
        "unknown_reasons": _reasons(run, [each.result for each in own]),
        "cost": _cost(run, [each.result for each in players.known(agent)]),
    }
    return {**card, "verdict": verdict(card), "advice": advice(card, observed.endings[agent])}


def _by_counterpart(own: Sequence[_Seat], named: Sequence[str] | None) -> dict[str, list[_Seat]]:
    """By the agents that were `named`, or else by each hidden kind that sat at the table."""
    met: dict[str, list[_Seat]] = defaultdict(list)
    for seat in own:
        hidden, label = seat.result.counterpart, seat.result.assignment.lineup[1]
        for name in hidden.kind.split(", ") if hidden and not named else [label]:
            met[name].append(seat)
    return {name: met[name] for name in named or sorted(met) if name in met}


def _floor(controls: Mapping[str, Versus]) -> Floor:
    shares = {name: each["baseline_share"] for name, each in controls.items()}
    best = max(shares, key=lambda name: shares[name] or 0)
    return {**controls[best], "name": best, "share": shares[best], "shares": shares}


class _Players:
    """The seats of the agent and of each baseline, and the figures that their outcomes give."""

    def __init__(self, run: StoredRun, records: Sequence[Record]) -> None:
        self._plan = run.head["analysis"]
        self._seats: dict[str, dict[Cell, _Seat]] = defaultdict(dict)
        for result, record in zip(run.results, records, strict=True):
            if not record.is_retry:
                ((seat, cell),) = seats_of(record, leaders_only=True)
                self._seats[record.agents[seat]][cell] = _Seat(result, record, cell)
        self._agent = self._plan["card"]
        self.own = list(self._seats[self._agent].values())
        self.estimator = Estimator(category_weights(None, (s.record.category for s in self.own)))

    def beside(self, name: str) -> list[_Seat]:
        """A player's seats in just those negotiations that the agent has played."""
        played = (each.cell for each in self.own if each.result.status != "pending")
        return [self._seats[name][cell] for cell in played if cell in self._seats[name]]

    def known(self, name: str) -> list[_Seat]:
        """A player's known outcomes, where the agent's is known too."""
        own = self._seats[self._agent]
        return [
            each for each in self.beside(name) if each.result.known and own[each.cell].result.known
        ]

    def mean(self, seats: Iterable[_Seat], value: Callable[[_Seat], float | None]) -> float | None:
        """As `analyze` gives the mean of known outcomes: by family, in games with a zone."""
        values = ((each.record, value(each)) for each in seats)
        seen = (Observation(r.family, r.category, v) for r, v in values if v is not None)
        return self.estimator.known_mean(Sample.of(seen))

    def versus(self, names: Sequence[str]) -> dict[str, Versus]:
        """The pairs and the correction are those of `analyze`."""
        records = (each.record for seats in self._seats.values() for each in seats.values())
        found = sides_of(records, _SHARE, leaders_only=True)
        sides = {name: found.get(name, {}) for name in (self._agent, *names)}
        pairs = {name: paired(self._agent, name, sides, self.estimator) for name in names}
        corrections = correction_of(self._plan)
        pairs |= {pair.second: pair for pair in corrected_by(pairs.values(), corrections)}
        return {
            name: {
                "baseline_share": self.mean(self.known(name), lambda each: each.value(_SHARE)),
                "difference": pair.found.estimate,
                "known_difference": pair.found.known_mean,
                "interval": pair.found.interval,
                "bounds": pair.found.bounds,
                "population_bounds": pair.found.population_bounds,
                "families": pair.found.families,
                "pairs": len(pair.differences),
                "result": "identical" if pair.identical else _RESULTS[pair.found.sign],
            }
            for name, pair in pairs.items()
        }

    def loss(self, kind: LossKind) -> Loss:
        def part(seat: _Seat) -> float | None:
            return self._losses[seat.result.assignment.id].get(kind)

        own, experts = self.known(self._agent), self.known(EXPERT)
        beside = {each.cell: part(each) or 0 for each in experts}
        losers = [each for each in own if (part(each) or 0) > 1e-9]
        worst = max(losers, key=lambda s: (part(s) or 0) - beside.get(s.cell, 0), default=None)
        example: Example | None = None
        if worst:
            example = {
                "episode": worst.result.assignment.id,
                "turn": None,
                "party": worst.cell.party,
            }
        return {
            "share": self.mean(own, part),
            "expert": self.mean(experts, part),
            "example": example,
        }

    @cached_property
    def _losses(self) -> dict[str, dict[LossKind, float]]:
        seats = (*self.known(self._agent), *self.known(EXPERT))
        return {each.result.assignment.id: each.losses or {} for each in seats}

    def summary(self, seats: Sequence[_Seat]) -> Summary:
        known = [each for each in seats if each.result.known]
        zone = [each for each in known if each.record.category in self.estimator.weights]

        def mean(key: str) -> float | None:
            return self.mean(zone, lambda each: each.value(Metric(key)))

        def boulwares(seat: _Seat) -> float | None:
            both = self._seats["boulware"].get(seat.cell._replace(others=("boulware",)))
            return both.value(Metric("joint_welfare")) if both else None

        efficiency = mean("efficiency")
        deals = [sum(each.has_deal for each in part) for part in (known, zone)]
        return {
            "episodes": sum(each.result.status != "pending" for each in seats),
            "unknown": sum(each.result.status == "unknown" for each in seats),
            "scored": len(zone),
            "agreements": deals[1],
            "agreement_rate": self.mean(zone, lambda each: each.has_deal),
            "share": mean("share"),
            "efficiency": efficiency,
            "left_on_table_pct": None if efficiency is None else 100 * (1 - efficiency),
            "joint_welfare": mean("joint_welfare"),
            "boulware_joint_welfare": self.mean(zone, boulwares),
            "pareto_distance": mean("pareto_distance"),
            "nash_distance": mean("nash_distance"),
            "no_zone": {"episodes": len(known) - len(zone), "agreements": deals[0] - deals[1]},
        }


class _Observed:
    """What the players' transcripts show. The first player is the agent."""

    def __init__(self, run: StoredRun, players: Mapping[str, Sequence[_Seat]]) -> None:
        own = sorted(next(iter(players.values())), key=lambda each: each.result.assignment.seed)
        valued = {s.cell for s in own[:_REGRET_SAMPLE] if not s.result.setting.game.threads}
        self.valued = len(valued)
        self.conduct = {label: Tally(tuple(ORACLES)) for label in players}
        self.skills = {label: SkillTally() for label in players}
        self.endings = {label: Counter[str]() for label in players}
        for label, seats in players.items():
            played = run.played([each.result.assignment for each in seats])
            for seat, (_, transcript) in zip(seats, played, strict=True):
                if transcript:
                    self._add(label, seat, transcript)
                    if seat.cell in valued:
                        self.conduct[label].add_regrets(transcript, [seat.record.seat])

    def _add(self, label: str, seat: _Seat, transcript: Transcript) -> None:
        place, ceiling = seat.record.seat, seat.ceiling or 0
        had = list(opportunities(transcript, only=place))
        self.conduct[label].add(transcript, [place], had)
        self.skills[label].add(Play(transcript, place, ceiling, had))
        if ceiling and seat.result.known and not seat.has_deal:
            left = any(t.seat == place and t.move.action == "walk" for t in transcript.turns)
            self.endings[label]["left" if left else transcript.status] += 1


def _reasons(run: StoredRun, own: Sequence[Result]) -> dict[str, int]:
    lost = run.played([result.assignment for result in own if result.status == "unknown"])
    return dict(Counter(t.failure["reason"] for _, t in lost if t and t.failure).most_common())


def _cost(run: StoredRun, finished: Sequence[Result]) -> Cost:
    """Totals cover every call. Figures for one negotiation are the agent's, in finished ones."""
    calls = list(run.bills())
    seats = {(r.assignment.id, r.setting.game.names[r.assignment.rotation]) for r in finished}
    own = [call for call in calls if (call["episode"], call["party"]) in seats]
    return {
        "calls": len(calls),
        "unresolved_calls": sum(call["charge"] == "unresolved" for call in calls),
        **Spend.of(calls).to_json(),
        "per_negotiation": mean_cost(own, len(seats)),
    }


def mean_cost(calls: Sequence[CallRecord], negotiations: int) -> NegotiationCost:
    """An agent may report dollars without tokens. Each is known only if every call gives it."""
    if not negotiations:
        return {"input_tokens": None, "output_tokens": None, "usd": None, "seconds": None}
    counted = [call for call in calls if call["charge"] != "released"]
    metered = all(call["usage"] for call in counted)

    def tokens(key: str) -> float | None:
        return sum(call["usage"][key] for call in counted) / negotiations if metered else None

    dollars = None
    if all(call["cost_usd"] is not None for call in counted):
        dollars = usd((Spend.of(counted).settled / negotiations).quantize(Decimal("1e-9")))
    return {
        "input_tokens": tokens("input_tokens"),
        "output_tokens": tokens("output_tokens"),
        "usd": dollars,
        "seconds": sum(call["latency_s"] or 0 for call in calls) / negotiations,
    }
