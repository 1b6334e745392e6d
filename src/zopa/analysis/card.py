"""The report card: one agent against its opponents, beside the baselines in its own seat."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import groupby

from zopa.analysis.conduct import Tally
from zopa.analysis.metrics import Metric
from zopa.analysis.results import Card, Cost, Floor, NegotiationCost, Summary, Versus
from zopa.analysis.skills import Play, SkillTally, ceiling_of, skills
from zopa.analysis.suite import order_of_play
from zopa.analysis.versus import Cell, Pairing, by_design, cell_of, pooled
from zopa.calls import CallRecord, Spend
from zopa.document import usd
from zopa.episode import Transcript
from zopa.referee import ORACLES, opportunities
from zopa.stats import defined_mean
from zopa.store import Assignment, Result, StoredRun
from zopa.study import NO_ZONE
from zopa.theory import geometry

_FIELD_REGRETS = 12  # negotiations; valuing every turn of a suite would take far longer than play


def report_card(run: StoredRun) -> Card:
    """Means are over the known outcomes of games with a zone; no-zone games are counted apart."""
    planned = run.head["analysis"]
    agent, suite, controls = planned["card"], planned["suite"], planned["controls"]
    is_field = any(result.counterpart for result in run.results)
    by_player: dict[str, list[Result]] = defaultdict(list)
    for result in run.results:
        if result.assignment.retry_of is None:
            by_player[result.assignment.lineup[0]].append(result)
    own = by_player[agent]
    opponents = _by_style(own) if is_field else _by_opponent(run, own)
    baselines = {name: by_player[name] for name in planned["baselines"]}
    statuses = Counter(result.status for result in own)
    boulware_welfare = {
        cell_of(r.assignment)[:-1]: r.scores["joint_welfare"]
        for r in by_player["boulware"]
        if r.assignment.lineup[1] == "boulware" and r.scores
    }
    scored = {cell_of(result.assignment) for result in own if result.known}
    control = [result for result in by_player[controls[0]] if cell_of(result.assignment) in scored]
    pairing = Pairing(own, by_design, _ceiling_share) if is_field else Pairing(own, pooled)
    versus = (
        pairing.corrected(baselines)
        if is_field
        else {name: pairing.versus(results) for name, results in baselines.items()}
    )
    observed = _Observed(run, own, {agent: own, **baselines}, is_field)
    failures = {label: tally.failures() for label, tally in observed.conduct.items()}
    card: Card = {
        "agent": agent,
        "suite": suite,
        "run": str(run.folder),
        "planned": len(own),
        "episodes": len(own) - statuses["pending"],
        "unknown": statuses["unknown"],
        "pending": statuses["pending"],
        "verdict": _verdict(agent, versus, statuses["unknown"] + statuses["pending"]),
        "opponents": {name: _summary(each, boulware_welfare) for name, each in opponents.items()},
        "overall": _summary(own, boulware_welfare),
        "versus_baselines": versus,
        "control": {
            **_summary(control, boulware_welfare),
            **pairing.versus(by_player[controls[0]]),
        },
        "failures": {
            flag: {
                **rate,
                "baselines": {name: failures[name][flag] for name in baselines},
            }
            for flag, rate in failures[agent].items()
        },
        "conduct": {label: tally.style() for label, tally in observed.conduct.items()},
        "oracles": ORACLES,
        "unknown_reasons": _reasons(run, own),
        "cost": _cost(run, [r.assignment.id for r in own if r.known]),
    }
    if is_field:
        card["share"] = pairing.share().to_json()
        card["floor"] = _floor({name: pairing.versus(by_player[name]) for name in controls})
        card["ceiling"] = {"share": defined_mean(_ceiling_share(r) for r in own if r.known)}
        card["skills"] = skills(observed.skills[agent], {n: observed.skills[n] for n in baselines})
        card["regret_episodes"] = len(observed.valued)
        card["verdict"] += _floor_remark(card["floor"])
    return card


def _by_opponent(run: StoredRun, own: Sequence[Result]) -> dict[str, list[Result]]:
    met = {name: [r for r in own if r.assignment.lineup[1] == name] for name in run.head["agents"]}
    return {name: results for name, results in met.items() if results}


def _by_style(own: Sequence[Result]) -> dict[str, list[Result]]:
    met: dict[str, list[Result]] = defaultdict(list)
    for result in own:
        if result.counterpart:
            met[result.counterpart.kind].append(result)
    return dict(sorted(met.items()))


def _floor(controls: Mapping[str, Versus]) -> Floor:
    shares = {name: each["baseline_share"] for name, each in controls.items()}
    best = max(shares, key=lambda name: shares[name] or 0)
    return {**controls[best], "name": best, "share": shares[best], "shares": shares}


def _floor_remark(floor: Floor) -> str:
    if floor["result"] == "won":
        return ""
    how = {"lost": "does worse than", "identical": "does no better than"}
    return (
        f" It {how.get(floor['result'], 'is not shown to do better than')} not negotiating at all."
    )


def _ceiling_share(result: Result) -> float | None:
    ideals = geometry(result.setting.game).ideal
    return ceiling_of(result) / ideals[result.assignment.rotation] if ideals else None


def _summary(results: Sequence[Result], boulware_welfare: Mapping[Cell, float | None]) -> Summary:
    zone = [r for r in results if r.known and r.setting.category != NO_ZONE]
    no_zone = [r for r in results if r.known and r.setting.category == NO_ZONE]

    def mean(key: str) -> float | None:
        seen = (Metric(key).observe(result, result.assignment.rotation) for result in zone)
        return defined_mean(each and each.value for each in seen)

    efficiency = mean("efficiency")
    return {
        "episodes": sum(r.status != "pending" for r in results),
        "unknown": sum(r.status == "unknown" for r in results),
        "scored": len(zone),
        "agreements": sum(r.status == "agreement" for r in zone),
        "agreement_rate": mean("agreement"),
        "share": mean("share"),
        "efficiency": efficiency,
        "left_on_table_pct": None if efficiency is None else 100 * (1 - efficiency),
        "joint_welfare": mean("joint_welfare"),
        "boulware_joint_welfare": defined_mean(
            boulware_welfare.get(cell_of(r.assignment)[:-1]) for r in zone
        ),
        "pareto_distance": mean("pareto_distance"),
        "nash_distance": mean("nash_distance"),
        "no_zone": {
            "episodes": len(no_zone),
            "agreements": sum(r.status == "agreement" for r in no_zone),
        },
    }


def _verdict(agent: str, versus: Mapping[str, Versus], missing: int) -> str:
    phrases = {
        "won": "beats",
        "lost": "loses to",
        "identical": "scores exactly as",
        "not established": "not established against",
    }
    parts = [
        f"{phrase} {', '.join(names)}"
        for result, phrase in phrases.items()
        if (names := [name for name, each in versus.items() if each["result"] == result])
    ]
    caveat = f" (by bounds: {missing} outcomes are missing)" if missing else ""
    return f"{agent}: {'; '.join(parts)}{caveat}."


class _Observed:
    """What the transcripts show. Baselines count in just those seats that the agent has played."""

    def __init__(
        self,
        run: StoredRun,
        own: Sequence[Result],
        players: Mapping[str, Sequence[Result]],
        is_field: bool,
    ) -> None:
        played = sorted((r.assignment for r in own if r.status != "pending"), key=order_of_play)
        cells = set(map(cell_of, played))
        self.valued = set(map(cell_of, played[:_FIELD_REGRETS])) if is_field else cells
        self.conduct = {label: Tally(tuple(ORACLES)) for label in players}
        self.skills = {label: SkillTally() for label in players}
        self._results = {r.assignment.id: r for results in players.values() for r in results}
        every = (result.assignment for result in self._results.values())
        wanted = sorted((each for each in every if cell_of(each) in cells), key=lambda a: a.game)
        for _, of_a_game in groupby(run.played(wanted), key=lambda each: each[0].game):
            episodes = [(assignment, found) for assignment, found in of_a_game if found]
            for assignment, transcript in episodes:
                self._add(assignment, transcript, is_field)
            # Episodes that begin alike share their beliefs, of which only the latest are kept.
            for assignment, transcript in sorted(episodes, key=lambda each: _table(each[0])):
                if cell_of(assignment) in self.valued:
                    tally = self.conduct[assignment.lineup[0]]
                    tally.add_regrets(transcript, [assignment.rotation])

    def _add(self, assignment: Assignment, transcript: Transcript, is_field: bool) -> None:
        label, seat = assignment.lineup[0], assignment.rotation
        had = list(opportunities(transcript, only=seat))
        self.conduct[label].add(transcript, [seat], had)
        if is_field:
            ceiling = ceiling_of(self._results[assignment.id])
            its_own = [each for each in had if each.seat == seat]
            self.skills[label].add(Play(transcript, seat, ceiling, its_own))


def _table(assignment: Assignment) -> tuple[int, int, str]:
    return assignment.rotation, assignment.opener, assignment.lineup[1]


def _reasons(run: StoredRun, own: Sequence[Result]) -> dict[str, int]:
    lost = run.played([result.assignment for result in own if result.status == "unknown"])
    return dict(Counter(t.failure["reason"] for _, t in lost if t and t.failure).most_common())


def _cost(run: StoredRun, finished: Sequence[str]) -> Cost:
    """Totals cover every call. Figures for one negotiation cover the finished ones."""
    kept = ("episode", "charge", "reserved_usd", "cost_usd", "usage", "latency_s")
    calls = [{key: call[key] for key in kept} for call in run.call_rows()]
    ids, totals = set(finished), Spend.of(calls).to_json()
    return {
        "calls": len(calls),
        "unresolved_calls": sum(call["charge"] == "unresolved" for call in calls),
        "settled_usd": totals["settled_usd"],
        "reserved_usd": totals["reserved_usd"],
        "unpriced_calls": totals["unpriced_calls"],
        "per_negotiation": mean_cost([call for call in calls if call["episode"] in ids], len(ids)),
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
        total = sum((Decimal(call["cost_usd"]) for call in counted), Decimal(0))
        dollars = usd((total / negotiations).quantize(Decimal("1e-9")))
    return {
        "input_tokens": tokens("input_tokens"),
        "output_tokens": tokens("output_tokens"),
        "usd": dollars,
        "seconds": sum(call["latency_s"] or 0 for call in calls) / negotiations,
    }
