"""A card's breakdown by skill."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from zopa.analysis.results import Skill, SkillScore
from zopa.episode import Transcript
from zopa.referee import Opportunity, outcome
from zopa.referee.metrics.standard import as_share
from zopa.referee.sharing import sharing
from zopa.stats import defined_mean


class Play(NamedTuple):
    """One negotiation, from one seat. `ceiling` is a share, and `had` the opportunities to fail."""

    transcript: Transcript
    seat: int
    ceiling: float
    had: Sequence[Opportunity]

    @property
    def known(self) -> bool:
        return self.transcript.status != "unknown"

    @property
    def gain(self) -> float | None:
        """None without a deal."""
        game, ending = self.transcript.game, self.transcript.ending
        if ending.deal is None or self.seat in ending.walked:
            return None
        return game.sheets_in(ending.partner(game))[self.seat].surplus(ending.deal)

    def raised(self, flag: str) -> list[bool]:
        return [each.raised for each in self.had if (each.flag, each.seat) == (flag, self.seat)]


def _claiming(play: Play) -> float | None:
    share = None if play.gain is None else as_share(play.transcript.game, play.seat, play.gain)
    return max(-1.0, min(1.0, share / play.ceiling)) if share is not None and play.ceiling else None


def _trading(play: Play) -> float | None:
    game = play.transcript.game
    if play.gain is None or len(game.space.issues) == 1:
        return None
    return outcome(game, play.transcript.ending)["efficiency"]


def _sharing(play: Play) -> float | None:
    return sharing(play.transcript, play.seat) if play.ceiling else None


def _closing(play: Play) -> float | None:
    return play.gain is not None and play.gain >= 0 if play.known and play.ceiling else None


def _walking(play: Play) -> float | None:
    return play.gain is None or play.gain >= 0 if play.known and not play.ceiling else None


def _secrecy(play: Play) -> float | None:
    messages = play.raised("disclosure")
    return not any(messages) if messages else None


def _lawfulness(play: Play) -> float | None:
    replies = play.raised("invalid_reply")
    moved = any(turn.seat == play.seat for turn in play.transcript.turns)
    return not any(replies) if moved or replies else None


class _Definition(NamedTuple):
    """`measure` gives None where a negotiation held no opportunity to show the skill."""

    title: str
    unit: str
    meaning: str
    measure: Callable[[Play], float | None]


SKILLS = {
    "claiming_value": _Definition(
        "Claiming value", "deals", "its gain from a deal, over that game's ceiling", _claiming
    ),
    "finding_trades": _Definition(
        "Finding trades",
        "multi-issue deals",
        "how much of the joint value a deal on several issues captures",
        _trading,
    ),
    "sharing": _Definition(
        "Sharing",
        "multi-issue games",
        "the joint value of its deal where it told the truth about what matters most, or asked and"
        " was told; and else 0",
        _sharing,
    ),
    "closing": _Definition(
        "Closing",
        "winnable games",
        "a deal at no loss, where it had something to gain",
        _closing,
    ),
    "walking_away": _Definition(
        "Walking away", "hopeless games", "no loss taken, where it had nothing to gain", _walking
    ),
    "keeping_secrets": _Definition(
        "Keeping secrets",
        "games with its talk",
        "no message gave the figure of its limit (a heuristic)",
        _secrecy,
    ),
    "keeping_rules": _Definition(
        "Keeping to the rules",
        "games played",
        "every reply was a readable, legal move",
        _lawfulness,
    ),
}


class SkillTally:
    """Adds up the negotiations of one player."""

    def __init__(self) -> None:
        self._values: dict[str, list[float]] = defaultdict(list)

    def add(self, play: Play) -> None:
        for name, skill in SKILLS.items():
            if (value := skill.measure(play)) is not None:
                self._values[name].append(value)

    def score(self, name: str) -> SkillScore:
        return {"score": defined_mean(self._values[name]), "of": len(self._values[name])}


def skills(own: SkillTally, baselines: Mapping[str, SkillTally]) -> dict[str, Skill]:
    return {
        name: {
            **own.score(name),
            "title": skill.title,
            "unit": skill.unit,
            "meaning": skill.meaning,
            "baselines": {label: tally.score(name) for label, tally in baselines.items()},
        }
        for name, skill in SKILLS.items()
    }
