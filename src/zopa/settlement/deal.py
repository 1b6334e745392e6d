"""What a negotiated deal is worth once it may fail to be carried out."""

from dataclasses import replace

from zopa.document import Node, listing, quote
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.referee import outcome
from zopa.settlement.result_types import DealWorth, SettledRate
from zopa.settlement.scenario import RATE, Scenario, ScenarioParty
from zopa.settlement.summary import best_known


def signatories(transcript: Transcript) -> list[str]:
    if transcript.ending.deal is None:
        raise InputError(
            f"episode {transcript.id} has no deal to settle: its status is {transcript.status}"
        )
    walked = transcript.ending.walked
    return [name for seat, name in enumerate(transcript.game.names) if seat not in walked]


def deal_scenario(transcript: Transcript, honor: Node | None) -> Scenario:
    """Every party to the deal is required. The first is the lead, and the second the agent."""
    names = signatories(transcript)
    if len(names) < 2:
        raise InputError(f"episode {transcript.id} has one party left, and nobody to settle with")
    rates = {} if honor is None else _rates(honor, transcript.game.names)
    if missing := [name for name in names if name not in rates]:
        raise InputError(
            f"honor: no rate for {listing(map(quote, missing))}; give one number for everybody,"
            f" or one each, as in {names[0]}=0.95,{names[1]}=0.9"
        )
    parties = tuple(ScenarioParty(name, rates[name]) for name in names)
    return Scenario(transcript.game.name, names[0], names[1], parties)


def with_honor(scenario: Scenario, honor: Node) -> Scenario:
    rates = _rates(honor, scenario.names)
    parties = (p._replace(honor_rate=rates.get(p.name, p.honor_rate)) for p in scenario.parties)
    return replace(scenario, parties=tuple(parties))


def deal_worth(transcript: Transcript, rates: SettledRate) -> DealWorth:
    """A failed settlement refunds the escrow, and leaves each party where no deal would."""
    surplus = outcome(transcript.game, transcript.ending)["surplus"] or {}
    chance = best_known(rates)
    intervals = {n: sorted(gain * end for end in rates["interval"]) for n, gain in surplus.items()}
    return {
        "episode": transcript.id,
        "terms": transcript.deal,
        "chance": chance,
        "surplus": dict(surplus),
        "expected_surplus": {name: gain * chance for name, gain in surplus.items()},
        "interval": intervals if rates["exact_rate"] is None else None,
    }


def _rates(honor: Node, names: tuple[str, ...]) -> dict[str, float]:
    if not honor.is_mapping:
        return dict.fromkeys(names, RATE(honor))
    return {name: RATE(node) for name, node in honor.named(names, "party").items()}
