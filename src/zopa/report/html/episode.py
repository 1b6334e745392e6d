"""The page of one negotiation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from operator import call
from typing import Literal, NamedTuple, NotRequired, TypedDict

from zopa import referee
from zopa.episode import Transcript, origin_of
from zopa.game import Deal
from zopa.referee import EpisodeScores
from zopa.referee.verdict import RaisedFlag
from zopa.report.html import headline, wording
from zopa.report.html.deal_map import DealMap, Nearest
from zopa.report.html.game_facts import GameFacts
from zopa.report.html.heard import heard_by_turn
from zopa.report.html.oracles import OracleValues, oracle_values
from zopa.report.html.shell import render_page
from zopa.report.html.story import Story
from zopa.theory import geometry

STYLES = ("charts.css", "episode.css", "transcript.css")
SCRIPTS = (
    "vendor/d3-array.min.js",
    "dom.js",
    "address.js",
    "record.js",
    "charts.js",
    "saving.js",
    "deals.js",
    "labels.js",
    "viewport.js",
    "map-drawing.js",
    "map.js",
    "timeline.js",
    "transcript.js",
    "episode-page.js",
)
_MARKET_SCRIPTS = (
    "dom.js", "address.js", "record.js", "saving.js", "transcript.js", "market-page.js"
)  # fmt: skip
ASSETS = "episode"
"""The name of the stylesheet and the script that the pages in a folder share."""


class MapMark(TypedDict):
    """A deal that stands out on the map. A reference point has a `short` name and a definition."""

    kind: Literal["reference", "best", "offer", "oracle", "agreement"]
    name: str | None
    seat: NotRequired[int | None]
    turn: NotRequired[int | None]
    short: NotRequired[str]
    definition: NotRequired[str]


class WayBack(NamedTuple):
    """The page that an episode's page is reached from."""

    name: str
    address: str


def episode_page(
    transcript: Transcript,
    oracles: Sequence[str] = tuple(referee.ORACLES),
    *,
    in_folder: bool = False,
    way_back: WayBack | None = None,
    own_seat: int | None = None,
    start: int | None = None,
) -> str:
    """A page `in_folder` links to its study and the shared assets. It opens at turn `start`.

    `own_seat` is that of the agent which the report is about.
    """
    game, scores, story = transcript.game, referee.score(transcript), Story(transcript)
    game_facts = game.derive(GameFacts)
    valued, refusals = oracle_values(transcript, oracles)
    reaches = {} if game.threads else _reaches(transcript, scores)
    left_at = {step.seat: step.number for step in story.steps if step.kind == "walk"}
    walked = {seat: left_at.get(seat, len(story.steps)) for seat in transcript.ending.walked}
    context = {
        "transcript": transcript,
        "game": game,
        "scores": scores,
        "story": story,
        "game_facts": game_facts,
        "oracle_values": valued,
        "refusals": refusals,
        "flags": _flags(scores),
        "heard": heard_by_turn(transcript),
        "origin": origin_of(transcript),
        "what_happened": headline.what_happened(transcript, story),
        "judgement": headline.judgement(scores, game_facts.no_zone),
        "tiles": headline.outcome_tiles(scores, reaches)
        + headline.play_tiles(transcript, story, valued),
        "wording": wording,
        "way_back": WayBack("Study", "../index.html") if in_folder else way_back,
        "own_seat": own_seat,
        "walked": walked,
        "once": cache(call),  # a standing offer looks the same for many turns
    }
    title = f"{game.name}: {transcript.id}"
    if game.threads:
        turns = {"requests": story.requests.entries, "start": start}
        styles = (*STYLES, "market.css")
        return render_page(
            "market.html", title, context, styles=styles, scripts=_MARKET_SCRIPTS, data=turns
        )
    deal_map = game.derive(DealMap)
    context["coverage"] = deal_map.coverage
    data = {
        **deal_map.backdrop,
        **_marks(transcript, story, valued, reaches),
        "name": transcript.id,
        "parties": game.names,
        "played_by": ", ".join(f"{name}: {by}" for name, by in scores["seats"].items() if by),
        "walked": walked,
        "ideal": geometry(game).ideal or [],
        "shares": list((scores["share"] or {}).values()),
        "regrets": [_regrets(oracle) for oracle in valued],
        "steps": [
            {"seat": step.seat, "kind": step.kind, "summary": step.summary} for step in story.steps
        ],
        "requests": story.requests.entries,
        "start": start,
    }
    return render_page(
        "episode.html",
        title,
        context,
        styles=STYLES,
        scripts=SCRIPTS,
        data=data,
        linked=f"../assets/{ASSETS}" if in_folder else None,
    )


def _flags(scores: EpisodeScores) -> dict[int | None, list[RaisedFlag]]:
    """The flags by turn. Two attempts with the same fault show as one."""
    flags: dict[int | None, list[RaisedFlag]] = defaultdict(list)
    for flag in scores["flags"]:
        if flag not in flags[flag["turn"]]:
            flags[flag["turn"]].append(flag)
    return flags


def _reaches(transcript: Transcript, scores: EpisodeScores) -> dict[str, Nearest]:
    """The nearest frontier deal and the Nash deal, by the key of their distance's score."""
    game, deal = transcript.game, transcript.ending.deal
    if deal is None:
        return {}
    solved, deal_map = geometry(game), game.derive(DealMap)
    x = solved.surpluses(deal)
    x[sorted(transcript.ending.walked)] = 0
    reaches = {"pareto_distance": deal_map.nearest(x)}
    if scores["nash_distance"] is not None and solved.nash is not None:
        reaches["nash_distance"] = deal_map.nearest(x, [solved.nash])
    return reaches


def _marks(
    transcript: Transcript,
    story: Story,
    valued: Sequence[OracleValues],
    reaches: Mapping[str, Nearest],
) -> dict[str, object]:
    """Marks name their deal by its place in `marked`, since its number may not fit a double."""
    places: dict[Deal, int] = {}
    marks = [
        {**mark, "deal": places.setdefault(deal, len(places))}
        for deal, mark in (*_reference_marks(transcript), *_moves(transcript, story, valued))
    ]
    ends = [places.setdefault(reach.deal, len(places)) for reach in reaches.values()]
    return {
        "marks": marks,
        "reaches": ends,
        "marked": transcript.game.derive(DealMap).encode(list(places)),
    }


def _reference_marks(transcript: Transcript) -> Iterator[tuple[Deal, MapMark]]:
    for about, deal, seat in transcript.game.derive(GameFacts).references:
        yield (
            deal,
            {
                "kind": "reference" if seat is None else "best",
                "seat": seat,
                "name": about.name,
                "short": about.short,
                "definition": about.definition,
            },
        )


def _moves(
    transcript: Transcript, story: Story, valued: Sequence[OracleValues]
) -> Iterator[tuple[Deal, MapMark]]:
    for offer in story.offers:
        yield (
            offer.deal,
            {"kind": "offer", "name": offer.id, "seat": offer.seat, "turn": offer.turn},
        )
    deals, space = story.deals, transcript.game.space
    for oracle in (each for each in valued if each.name == "hindsight"):
        for number, turn in enumerate(oracle.turns):
            if turn.better and (best := turn.better[0].move)["action"] in ("propose", "accept"):
                deal = space.deal(best["deal"]) if "deal" in best else deals[best["offer_id"]]
                seat = transcript.turns[number].seat
                yield deal, {"kind": "oracle", "name": best["action"], "seat": seat, "turn": number}
    if transcript.ending.deal is not None:
        agreed = story.agreed
        yield transcript.ending.deal, {"kind": "agreement", "name": agreed.id if agreed else None}


def _regrets(oracle: OracleValues) -> dict[str, object]:
    return {"oracle": oracle.name, "points": [turn.regret for turn in oracle.turns]}
