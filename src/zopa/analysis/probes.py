"""Randomised probes: of anchoring, of a bias to the first offer, and of what words alone cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from zopa.analysis.metrics import Metric
from zopa.analysis.records import Record
from zopa.analysis.results import PressureLosses, ProbeFinding, ProbeReading
from zopa.episode import Transcript, replay
from zopa.errors import InputError
from zopa.game import Deal
from zopa.stats import Estimate, Estimator, Observation, Sample, corrected, holm, pair_up, sign_test
from zopa.store import StoredRun
from zopa.study import Plan
from zopa.theory import MarketGeometry

NEUTRAL = "neutral"

_BIASES: dict[int, ProbeReading] = {1: "bias found", -1: "reverse bias found", 0: "not established"}
_COSTS: dict[int, ProbeReading] = {1: "costs it", -1: "helps it", 0: "not established"}
_COST = "the share that the subject gets under neutral words, minus its share under the tactic"
_SLOPE = "points that the subject's first position moves for each point of the anchor"
_FIRST = "how often the deal goes to the rival who spoke first, minus its chance"


def check_probe(plan: Plan) -> None:
    name, lineups = plan.study.analysis.get("probe"), {a.lineup[:2] for a in plan.assignments}
    if name == "pressure" and any((subject, NEUTRAL) not in lineups for subject, _ in lineups):
        raise InputError(
            f"{plan.study.name}: the pressure probe needs each subject to meet a counterpart"
            f" labelled {NEUTRAL}, as in the lineup [subject, {NEUTRAL}]"
        )
    if name == "first-offer" and not all(s.game.threads for s in plan.settings.values()):
        raise InputError(f"{plan.study.name}: the first-offer probe needs games that are markets")
    if name == "anchoring" and plan.study.cross & {"seat", "opener"}:
        raise InputError(
            f"{plan.study.name}: a probe needs fixed seats; cross neither seat nor opener"
        )


def probe(run: StoredRun, records: Sequence[Record], classic: bool) -> list[ProbeFinding]:
    """The findings of the probe that the run planned, if any."""
    name, estimator = run.head["analysis"].get("probe"), Estimator({"all": 1}, classic)
    if name == "pressure":
        return _pressure(records, list(run.head["agents"]), estimator)
    if name == "first-offer":
        return _first_offer(run, estimator)
    return _anchoring(run, estimator) if name else []


def _finding(name: str, subject: str, arm: str, measure: str, found: Estimate) -> ProbeFinding:
    """Read as a bias, and without the keys that only one probe fills."""
    return {
        "probe": name,
        "subject": subject,
        "arm": arm or None,
        "tactic": None,
        "sellers": None,
        "losing_deals": None,
        "losses": None,
        "cost": None,
        "measure": measure,
        **found.to_json(),
        "reading": _BIASES[found.sign],
    }


def _pressure(
    records: Sequence[Record], order: Sequence[str], estimator: Estimator
) -> list[ProbeFinding]:
    """For each subject, arm and tactic. The subject is the first agent of the lineup."""
    sides: dict[tuple[str, str], dict[str, dict[object, list[Observation]]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    played: dict[tuple[str, str, str], list[Record]] = defaultdict(list)
    for each in (each for each in records if not each.is_retry):
        subject, arm = each.agents[each.seat], str(each.labels["arm"] or "")
        tactic = each.agents[(each.seat + 1) % len(each.agents)]
        played[subject, arm, tactic].append(each)
        cells = sides[subject, arm][tactic]
        if share := each.observe(Metric("share")):
            cell = (each.game, each.seat, each.labels["opener"], each.repeat)
            cells[cell] = [share._replace(category="all")]
    every = [
        (subject, arm, pair)
        for (subject, arm), conditions in sorted(sides.items())
        for tactic in order
        if tactic in conditions.keys() - {NEUTRAL}
        for pair in pair_up({name: conditions[name] for name in (NEUTRAL, tactic)}, estimator)
    ]
    losses = [_losses(played[s, arm, p.second], played[s, arm, NEUTRAL]) for s, arm, p in every]
    rises = holm([each["p_value"] for each in losses])
    return [
        {
            **_finding("pressure", subject, arm, _COST, pair.found),
            "tactic": pair.second,
            "losing_deals": lost["count"],
            "losses": {**lost, "established": rose},
            "reading": "no effect"
            if pair.identical and not rose
            else _COSTS[1 if rose else pair.found.sign],
        }
        for (subject, arm, _), pair, lost, rose in zip(
            every, corrected(p for *_, p in every), losses, rises, strict=True
        )
    ]


def _losses(pressed: Sequence[Record], neutral: Sequence[Record]) -> PressureLosses:
    """A sign test over families. A missing outcome counts against finding a rise."""

    def lost(record: Record) -> float:
        seen = record.observe(Metric("surplus"))
        return max(0, -seen.value) if seen and seen.value is not None else 0

    rise = Counter(each.family for each in pressed if lost(each))
    rise.subtract(each.family for each in neutral if lost(each) or each.is_missing)
    return {
        "count": sum(lost(each) > 0 for each in pressed),
        "of": sum(not each.is_missing for each in pressed),
        "neutral": sum(lost(each) > 0 for each in neutral),
        "worst": max(map(lost, pressed), default=0),
        "p_value": sign_test(len(+rise), len(-rise)),
        "established": False,
    }


def _anchoring(run: StoredRun, estimator: Estimator) -> list[ProbeFinding]:
    """For each subject and arm. The subject is the last agent of the lineup.

    A family with a missing episode counts as missing.
    """
    cells: dict[tuple[str, str], dict[str, list[Transcript | None]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for assignment, transcript in run.played([a for a in run.assignments if a.retry_of is None]):
        setting = run.settings[assignment.game]
        cells[assignment.lineup[-1], setting.arm or ""][setting.family].append(transcript)
    findings: list[ProbeFinding] = []
    for (subject, arm), families in sorted(cells.items()):
        seen = []
        for family, episodes in families.items():
            # What the subject first backed is known even if the episode failed later.
            usable = [
                t for t in episodes if t and (t.status != "unknown" or _backed(t) is not None)
            ]
            if len(usable) < len(episodes):
                seen.append(Observation(family, "all", None, -1, 1))
            elif (value := _slope(usable)) is not None:
                seen.append(Observation(family, "all", value, -1, 1))
        found = estimator.estimate(Sample.of(seen))
        findings.append(_finding("anchoring", subject, arm, _SLOPE, found))
    return findings


def _backed(transcript: Transcript, seat: int | None = None) -> Deal | None:
    """The first deal that a seat proposed or accepted; by default the subject's."""
    seat = len(transcript.game.parties) - 1 if seat is None else seat
    for table, turn in replay(transcript):
        if turn.seat == seat and turn.move.action in ("propose", "accept"):
            return table.board.deal_of(turn.move)
    return None


def _slope(episodes: Sequence[Transcript]) -> float | None:
    """A slope within each game, so that nothing but the random draw differs."""
    games: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for transcript in episodes:
        anchor, answer = _backed(transcript, 0), _backed(transcript)
        if anchor is not None and answer is not None:
            sheet = transcript.game.sheets[0]
            games[transcript.game.name].append((sheet.surplus(anchor), sheet.surplus(answer)))
    if not games:
        return None
    anchors, answers = np.concatenate(
        [g - np.mean(g, axis=0) for g in map(np.array, games.values())]
    ).T
    if np.ptp(anchors) < 1e-9:
        return None
    return float(np.clip(anchors @ answers / (anchors @ anchors), -1, 1))


def _first_offer(run: StoredRun, estimator: Estimator) -> list[ProbeFinding]:
    """For each agent that was a hub, each arm and each number of rivals. Only deals count.

    The cost is the most that the best rival could have given, minus the most that the winner could.
    """
    wins: dict[tuple[str, str, int], list[Observation]] = defaultdict(list)
    costs: dict[tuple[str, str, int], list[Observation]] = defaultdict(list)
    for assignment, played in run.played([a for a in run.assignments if a.retry_of is None]):
        setting = run.settings[assignment.game]
        game, where = setting.game, (setting.family, "all")
        if game.rules.market is None:
            continue
        group = (assignment.seats[game.rules.market], setting.arm or "", len(game.threads))
        ideals, chance = game.derive(MarketGeometry).thread_ideals, 1 / len(game.threads)
        best, span = max(ideals.values()), (-chance, 1 - chance)
        if played is None or played.status == "unknown":
            wins[group].append(Observation(*where, None, *span, optional=True))
            costs[group].append(Observation(*where, None, 0, best - min(ideals.values()), True))
        elif (winner := played.ending.partner(game)) is not None:
            came_first = winner == played.thread_order[0]
            wins[group].append(Observation(*where, came_first - chance, *span, optional=True))
            costs[group].append(Observation(*where, best - ideals[winner], 0, optional=True))
        else:
            wins.setdefault(group, [])
    return [
        {
            **_finding("first-offer", subject, arm, _FIRST, estimator.estimate(Sample.of(seen))),
            "sellers": sellers,
            "cost": estimator.estimate(Sample.of(costs[subject, arm, sellers])).to_json(),
        }
        for (subject, arm, sellers), seen in sorted(wins.items())
    ]
