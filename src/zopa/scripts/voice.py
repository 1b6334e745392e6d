"""What a listening script says. It names no figure, so it cannot give its floor away."""

from random import Random
from typing import Literal, NamedTuple, get_args

from zopa.game import Sheet
from zopa.theory.effects import stakes

Manner = Literal["warm", "formal", "curt", "hurried"]
Occasion = Literal["open", "concede", "hold", "rearrange", "harden", "accept", "decline", "walk"]

MANNERS: tuple[Manner, ...] = get_args(Manner)

_BLUFF = 0.3  # how often one who bluffs does so
_SILENCE = 0.25  # how often a true warning goes unsaid


class Voice(NamedTuple):
    """How a script talks.

    One that `answers` names its true priorities when it is asked. One that `bluffs` may threaten to
    leave without cause. One that `opens_up` gives its priorities first, and asks for the other's.
    """

    manner: Manner
    answers: bool
    bluffs: bool
    opens_up: bool = False


_LEADS: dict[Manner, tuple[str, ...]] = {
    "warm": ("Thanks for talking this through.", "I'd like this to work for us both.", ""),
    "formal": ("Noted.", "We have reviewed the position.", "For the record:", ""),
    "curt": ("Right.", "Look.", "Let's be plain.", ""),
    "hurried": ("I'm in a hurry.", "Let's keep this moving.", "Quickly, then:", ""),
}
_LINES: dict[Occasion, tuple[str, ...]] = {
    "open": (
        "Here is where I'd begin.",
        "These terms would suit my side.",
        "This is my opening proposal.",
        "I'll put this on the table first.",
        "See what you make of this.",
    ),
    "concede": (
        "I've given some ground.",
        "This asks less than my last one.",
        "I can move this far.",
        "I've taken a step; now it's your turn.",
        "I found a little room.",
    ),
    "hold": (
        "I can't improve on this for now.",
        "I'm not giving more at this point.",
        "I'm staying where I am.",
        "I've thought it over, and my answer is the same.",
        "You'll have to come closer.",
    ),
    "rearrange": (
        "Here is a different mix, though I'm not giving more.",
        "I've rearranged the terms, at no cost to my side.",
        "I'm not asking for less, but this may suit you better.",
    ),
    "harden": ("I'm asking for more than I did.", "My position has hardened."),
    "accept": ("Agreed.", "That works for me.", "We have a deal.", "I'll take it.", "Done."),
    "decline": ("That doesn't work for me.", "I can't agree to that."),
    "walk": (
        "This isn't going anywhere, so my answer is no.",
        "I'll have to decline.",
        "I don't see us agreeing.",
        "I'm going to look elsewhere.",
    ),
}
_TAILS: dict[Manner, tuple[str, ...]] = {
    "warm": ("I hope we can get there.", "Tell me what you think.", ""),
    "formal": ("Please consider it.", "We await your response.", ""),
    "curt": ("Don't drag this out.", "Your move.", ""),
    "hurried": ("I'd like to close today.", "The sooner the better.", ""),
}
_WARNINGS = (
    "I need to see real movement, or I'll go elsewhere.",
    "We're going round in circles, and I won't do that for long.",
    "If you won't budge, there's little point in going on.",
    "My patience is wearing thin.",
    "Give me a reason to stay at the table.",
)
_REFUSALS = ("I'd rather keep my priorities to myself.", "I won't go into what drives my side.")
_QUESTION = "What matters most to you?"


class Talker:
    def __init__(self, voice: Voice, sheet: Sheet, rng: Random) -> None:
        self._voice, self._sheet, self._rng = voice, sheet, rng

    def say(self, occasion: Occasion, asked: bool, restless: bool) -> str:
        """`asked` says that it has been asked for its priorities since it last spoke."""
        voice, rng = self._voice, self._rng
        lead, line = rng.choice(_LEADS[voice.manner]), rng.choice(_LINES[occasion])
        if occasion in ("accept", "decline", "walk"):
            return f"{lead} {line}".lstrip()
        chance = 1 - _SILENCE if restless else _BLUFF * voice.bluffs
        warns = rng.random() < chance and occasion != "open"
        tail = rng.choice(_WARNINGS if warns else _TAILS[voice.manner])
        answer = ""
        if voice.opens_up and occasion == "open" and len(self._sheet.points) > 1:
            answer, tail = self._sheet.derive(_priorities), _QUESTION
        elif asked:
            answer = self._sheet.derive(_priorities) if voice.answers else _REFUSALS[warns]
        return " ".join(filter(None, (lead, line, answer, tail)))


def _priorities(sheet: Sheet) -> str:
    at_stake = stakes(sheet)
    if max(at_stake) == min(at_stake):
        return "Every issue weighs the same with me."
    names = [issue.name for issue in sheet.space.issues]
    top, bottom = (names[at_stake.index(end(at_stake))] for end in (max, min))
    top, bottom = (name if len(name) > 1 else f"issue {name}" for name in (top, bottom))
    return f"My top priority is {top}, and my lowest priority is {bottom}."
