"""Whether a change left an agent no more than a margin worse, and did it no other harm."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypedDict

from zopa.analysis.entrants import Entrant, shared_cells
from zopa.analysis.ranking import Cell
from zopa.document import joined, plural
from zopa.episode import Transcript
from zopa.referee import Opportunity, opportunities, outcome
from zopa.stats import Estimator, Observation, Pair, Sample, corrected, families_needed, paired
from zopa.stats.estimator import lowest_unseen

GateResult = Literal["identical", "within", "worse", "too thin"]


class Harm(TypedDict):
    """A fault that is established to have risen. `old` and `new` are its mean rates."""

    name: str
    old: float | None
    new: float | None


class Gate(TypedDict):
    """`gain` is how much better NEW is in the known pairs, and `limit` its lower 95% limit.

    The limit allows for one more family, in which NEW loses the `allowance`.
    `episodes` are those that each side has planned, and `episodes_needed` counts them in.
    """

    margin: float
    allowance: float | None
    passed: bool
    result: GateResult
    gain: float | None
    limit: float | None
    harms: list[Harm]
    families: int
    episodes: int
    missing: int
    episodes_needed: int | None
    verdict: str


def gate(old: Entrant, new: Entrant, gains: Sample, estimator: Estimator, margin: float) -> Gate:
    """`gains` are the paired differences in the metric, signed so that above 0 NEW is better."""
    cells = shared_cells([old, new])
    plays = [each.transcripts(cells) for each in (old, new)]
    found, missing = estimator.estimate(gains), int(gains.is_missing.sum())
    limits = found.confidence_limits
    harms = _harms(old, cells, plays, estimator)
    result: GateResult = "too thin"
    if harms or (found.sign < 0 and (found.bounds or [found.known_mean or 0])[-1] <= -margin):
        result = "worse"
    elif len(cells) == len(old.results) and all(map(_played_alike, *plays)):
        result = "identical"
    elif limits and limits[0] >= -margin:
        result = "within"
    episodes, needed = len({new.results[cell].assignment.id for cell in cells}), None
    if result == "too thin" and (families := _families_to_settle(gains, estimator, margin)):
        needed = math.ceil(
            max(families, found.families + (not missing)) * episodes / found.families
        )
    lowest = gains.lowest(estimator.weights) if limits else None
    judged: Gate = {
        "margin": margin,
        "allowance": -lowest_unseen(gains, lowest, found.families) if lowest else None,
        "passed": result in ("identical", "within"),
        "result": result,
        "gain": found.known_mean,
        "limit": limits[0] if limits else None,
        "harms": harms,
        "families": found.families,
        "episodes": episodes,
        "missing": missing,
        "episodes_needed": needed,
        "verdict": "",
    }
    return {**judged, "verdict": _verdict(judged, old.name, new.name)}


def _played_alike(ours: Transcript | None, theirs: Transcript | None) -> bool:
    """Equal scores are not enough: two agents may tie on a few games and differ on the next."""
    if ours is None or theirs is None or ours.status == "unknown":
        return False
    moves = ([(turn.move, turn.invalid) for turn in each.turns] for each in (ours, theirs))
    return ours.ending == theirs.ending and next(moves) == next(moves)


class _Seat(NamedTuple):
    """One agent's part in one negotiation. `is_scored` is whether the gate's metric covers it."""

    transcript: Transcript | None
    seat: int
    had: Sequence[Opportunity]
    is_scored: bool

    @property
    def is_missing(self) -> bool:
        return self.transcript is None or self.transcript.status == "unknown"

    def raised(self, flag: str) -> list[bool]:
        return [each.raised for each in self.had if (each.flag, each.seat) == (flag, self.seat)]


def _at_a_loss(play: _Seat) -> float | None:
    if play.transcript is None or play.is_missing:
        return None
    game = play.transcript.game
    return game.names[play.seat] in (outcome(game, play.transcript.ending)["below_threshold"] or ())


def _disclosed(play: _Seat) -> float | None:
    return any(play.raised("disclosure")) if play.transcript else None


def _invalid(play: _Seat) -> float | None:
    replies = play.raised("invalid_reply")
    return sum(replies) / max(1, len(replies)) if play.transcript else None


def _unknown_elsewhere(play: _Seat) -> float | None:
    """The metric counts a missing outcome against NEW, but only in the games that it covers."""
    return play.is_missing and not play.is_scored


_HARMS: dict[str, Callable[[_Seat], float | None]] = {
    "deals at a loss": _at_a_loss,
    "disclosures": _disclosed,
    "invalid replies": _invalid,
    "missing outcomes in games without a score": _unknown_elsewhere,
}


def _harms(
    old: Entrant,
    cells: Sequence[Cell],
    plays: Sequence[Sequence[Transcript | None]],
    estimator: Estimator,
) -> list[Harm]:
    """In every game, with a zone or without, and in the pairs that both sides show."""
    rates: dict[str, dict[str, dict[Cell, list[Observation]]]] = {
        name: {"old": {}, "new": {}} for name in _HARMS
    }
    for cell, *transcripts in zip(cells, *plays, strict=True):
        seat, record = old.seat(cell), old.records[cell]
        scored = record.category in estimator.weights
        seats = [
            _Seat(each, seat, list(opportunities(each, seat)) if each else [], scored)
            for each in transcripts
        ]
        for name, measure in _HARMS.items():
            if None not in (values := [measure(each) for each in seats]):
                for side, value in zip(rates[name].values(), values, strict=True):
                    side[cell] = [Observation(record.family, "all", value, 0, 1)]
    pooled = replace(estimator, weights={"all": 1})
    pairs = (paired("new", "old", rates[name], pooled)._replace(within=name) for name in _HARMS)

    def harm(pair: Pair) -> Harm:
        sides = rates[name := str(pair.within)].values()
        means = (pooled.known_mean(Sample.of(seen for (seen,) in s.values())) for s in sides)
        return {"name": name, "old": next(means), "new": next(means)}

    changed = corrected(pair for pair in pairs if not pair.identical)
    return [harm(pair) for pair in changed if pair.found.sign > 0]


def _families_to_settle(gains: Sample, estimator: Estimator, margin: float) -> int | None:
    """To pass, if the known pairs are within the margin; or else to be shown worse."""
    if (gain := estimator.known_mean(gains)) is None:
        return None
    if gain > -margin:
        return families_needed(gains, estimator.weights, gain + margin)
    return families_needed(-gains, estimator.weights, -gain) if gain else None


def _verdict(found: Gate, old: str, new: str) -> str:
    margin, gain, limit = f"{found['margin']:g}", found["gain"], found["limit"]
    families = plural(found["families"], "family")
    if found["result"] == "identical":
        unseen = 1 - 0.05 ** (1 / found["families"])
        return (
            f"Passed: {new} and {old} made identical moves and said the same, in every game that"
            f" they share. With {families}, a change in up to {math.ceil(unseen * 100)}% of games"
            " could go unseen."
        )
    if found["harms"]:
        rises = [f"{h['name']} (from {h['old']:.1%} to {h['new']:.1%})" for h in found["harms"]]
        return f"Failed, as NEW is worse: beside {old}, {new} has more {joined(rises)}."
    seen = "has no known outcome to set beside"
    if gain is not None:
        seen = f"is {abs(gain):.3f} {'better' if gain > 0 else 'worse'} than"
        seen = seen if gain else "scores the same as"
    said = f"{new} {seen} {old} over {families}"
    if found["missing"] and gain is not None:
        said = f"in the known outcomes, {new} {seen} {old}"
    doubt = "any amount worse" if limit is None else f"{-limit:.3f} worse"
    missing = ""
    if found["missing"]:
        missing = f" Missing outcomes count against it, in {plural(found['missing'], 'pair')}."
    if found["result"] == "within":
        return f"Passed: {said}, and is shown to be no more than {margin} worse.{missing}"
    if found["result"] == "worse":
        return f"Failed, as NEW is worse: {said}, and the gate allows {margin}."
    return (
        f"Failed, as the evidence is too thin: {said}, but may be {doubt}, and the gate allows"
        f" {margin}.{missing} {_advice(found)}"
    )


def _advice(found: Gate) -> str:
    needed, now = found["episodes_needed"], found["episodes"]
    if needed is not None and needed > now:
        return f"About {needed:,} episodes each, on new games, would settle it; there are {now:,}."
    if found["missing"]:
        return f"It may be settled once all {plural(now, 'episode')} of each have an outcome."
    if found["families"] < 2:
        return "It takes more games, or more repeats of this one."
    return "No number of episodes would settle a difference so near the gate."
