"""What a report card says first: how the agent ranks, where it loses most, and what to try."""

from collections import Counter
from collections.abc import Mapping

from zopa.analysis.losses import LossKind
from zopa.analysis.results import Card, Loss
from zopa.document import plural

_PHRASES = {
    "won": "beats",
    "lost": "loses to",
    "identical": "scores exactly as",
    "not established": "not established against",
}
_BESIDE_THE_FLOOR = {
    "lost": "does worse than",
    "identical": "does no better than",
    "not established": "is not shown to do better than",
}
_WORTH_SAYING = 0.005  # of a share; less would be shown as 0.00

_LOSSES: dict[LossKind, str] = {
    "no_deal": "ending with no deal",
    "bad_deals": "signing deals at a loss",
    "missed_trades": "missing trades",
    "conceded": "conceding",
    "delay": "delay",
}
_ADVICE = {
    "bad_deals": "Seat it with mandate=0, which blocks any deal below its threshold.",
    "missed_trades": "Have it say which issues matter most, ask the same, and trade on the answer.",
    "conceded": "Have it open higher, give less with each step, and give only when it is given to.",
    "delay": "Have it close sooner, and take an offer that waiting is unlikely to improve enough.",
    "breakdown": "Have it close sooner, since talks can break down after any round.",
    "disclosure": "Have it keep its limit to itself, since counterparts hold just inside it.",
    "invalid_reply": "Mend its replies first, since each invalid one can forfeit a turn.",
    "left": "Have it stay at the table, since offers improve towards the deadline.",
    "agreement": "Have it concede sooner, since the others agree without it.",
    "walked": "Have it move visibly on each turn, since some counterparts leave if it does not.",
    "deadline": "Have it concede before time runs out, and take a last offer that clears it.",
}


def verdict(card: Card) -> str:
    if not card["floor"]["families"]:
        return f"{card['agent']}: no share, since no deal can suit all in the games played."
    versus, missing = card["versus_baselines"], card["unknown"] + card["pending_in_sample"]
    parts = [
        f"{phrase} {', '.join(names)}"
        for result, phrase in _PHRASES.items()
        if (names := [name for name, each in versus.items() if each["result"] == result])
    ]
    caveat = f" (by bounds: {missing} outcomes are missing)" * bool(missing)
    said = f"{card['agent']}: {'; '.join(parts)}{caveat}."
    if beside := _BESIDE_THE_FLOOR.get(card["floor"]["result"]):
        said += f" It {beside} not negotiating at all."
    rows = card["opponents"].items()
    shares = {name: row["share"] for name, row in rows if row["share"] is not None}
    if len(shares) > 1:
        weakest = min(shares, key=shares.__getitem__)
        said += f" It is weakest against {weakest}, with a share of {shares[weakest]:z.2f}."
    return said


def largest_loss(losses: Mapping[LossKind, Loss]) -> LossKind | None:
    """The part by which the agent loses most beyond what `expert` does in the same seats."""
    kind = max(losses, key=lambda name: _excess(losses[name]))
    return kind if _excess(losses[kind]) >= _WORTH_SAYING else None


def _excess(loss: Loss) -> float:
    return (loss["share"] or 0) - (loss["expert"] or 0)


def advice(card: Card, endings: Counter[str]) -> str | None:
    """`endings` counts the winnable games without a deal by their status, or as `left` by it."""
    if (kind := card["largest_loss"]) is None:
        if card["losing_deals"]:  # without a zone, they are in no share
            signed = plural(card["losing_deals"], "deal")
            return f"It signed {signed} at a loss. {_ADVICE['bad_deals']}"
        if card["overall"]["share"] is None:
            return None
        return "It loses no more than expert does in any one way. Try `zopa attack` on it next."
    loss, cause = card["losses"][kind], str(kind)
    if kind == "no_deal":
        is_invalid = (card["failures"]["invalid_reply"]["rate"] or 0) > 0.25
        cause = "invalid_reply" if is_invalid else max(sorted(endings), key=endings.__getitem__)
    elif kind == "conceded" and card["failures"]["disclosure"]["count"] > card["episodes"] / 10:
        cause = "disclosure"
    if loss["expert"] is None:
        found = f"Its largest loss is from {_LOSSES[kind]}: {loss['share']:.2f} of a share."
    else:
        found = (
            f"Its largest loss beyond expert's is from {_LOSSES[kind]}: {loss['share']:.2f} of a"
            f" share, where expert loses {loss['expert']:z.2f}."
        )
    return f"{found} {_ADVICE[cause]}"
