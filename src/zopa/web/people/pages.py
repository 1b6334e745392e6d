"""The pages that a person is served. A seat's is made from its view, so it holds no secret."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import segno

from zopa.chat import narration
from zopa.document import joined, plural, show
from zopa.game import Issue, Listed, Numeric, Sheet, describe_clause
from zopa.protocol import View
from zopa.report.html.shell import render_page, visible
from zopa.seats.kinds.person import LONGEST_MESSAGE
from zopa.store.visits import Visit
from zopa.study.people import People
from zopa.web.people.shown_deals import amount, label, term
from zopa.web.server import is_local

LONGEST_ANSWER = 2_000
LONGEST_NAME = 60

_HERE = Path(__file__).parent
_TITLE = "Negotiation"  # a game's name may give away its design


class PointsRow(NamedTuple):
    term: str
    points: str


class ShownIssue(NamedTuple):
    """A numeric issue's `scale` is its minimum, maximum, step and unit."""

    name: str
    rows: list[PointsRow]
    scale: tuple[str, str, str, str] | None
    matters: bool
    interacts: bool


class ShownSheet(NamedTuple):
    issues: list[ShownIssue]
    extras: list[str]
    threshold: str


def door_page(people: People, is_open: bool) -> str:
    """Before anything is saved: the consent text, the name, and a button."""
    context = {
        "consent": people.consent and visible(people.consent),
        "ask_name": people.ask_name,
        "longest_name": LONGEST_NAME,
    }
    return _page("door.html", context, ("door.js",), {"open": is_open})


def waiting_page() -> str:
    """It says nothing of any game or part, since the person may yet be given any."""
    return _page("waiting.html", {}, ("words.js", "endings.js", "waiting.js"), {})


def host_page(token: str, open_link: str | None) -> str:
    context = {
        "open_link": open_link,
        "qr": open_link and segno.make_qr(open_link).svg_data_uri(light="#fff", omitsize=True),
        "is_local": open_link and is_local(open_link),
    }
    scripts = ("dom.js", "vendor/d3-array.min.js", "requests.js", "words.js")
    return render_page(
        "host.html",
        "Host",
        context,
        styles=("seat.css", "host.css"),
        scripts=(*scripts, "host-results.js", "host.js"),
        data={"home": token},
        folder=_HERE,
    )


def notice_page(text: str) -> str:
    return _page("notice.html", {"text": text}, (), {})


def seat_page(view: View, people: People, visit: Visit) -> str:
    me = view.known[view.seat]
    sheet = _sheet(me.sheet)
    sheet.extras.extend(
        f"A deal with {name} brings {amount(x)} points more." for name, x in me.bonuses
    )
    context = {
        "view": view,
        "me": me,
        "others": joined([name for seat, name in enumerate(view.names) if seat != view.seat]),
        "sheet": sheet,
        "break_even": [] if me.bonuses else narration.break_even(me.sheet),
        "open_sheets": [
            (p, _sheet(p.sheet)) for seat, p in view.known.items() if seat != view.seat
        ],
        "forbidden": [describe_clause(each, view.space.issues) for each in view.space.forbidden],
        "rules": list(_rules(view, people, visit.briefed)),
        "questions": people.questions,
        "longest_message": LONGEST_MESSAGE,
        "longest_answer": LONGEST_ANSWER,
    }
    data = {
        "seat": view.seat,
        "names": view.names,
        "rounds": view.rules.rounds,
        "questions": [(name, each.options) for name, each in people.questions.items()],
        "threshold": amount(view.sheet.threshold),
        "canLeaveEarly": visit.browser is not None,
        "briefed": visit.briefed,
    }
    scripts = ("words.js", "builder.js", "table.js", "endings.js", "closing.js", "seat.js")
    return _page("seat.html", context, scripts, data)


def _page(
    template: str, context: Mapping[str, object], scripts: tuple[str, ...], data: object
) -> str:
    scripts = ("dom.js", "requests.js", *scripts)
    return render_page(
        template, _TITLE, context, styles=("seat.css",), scripts=scripts, data=data, folder=_HERE
    )


def _sheet(sheet: Sheet) -> ShownSheet:
    issues = [
        ShownIssue(
            label(issue),
            [PointsRow(term(issue, k), amount(v)) for k, v in zip(p.knots, p.values, strict=True)],
            _scale(issue),
            any(p.values),
            any(place in each.scope for each in sheet.interactions),
        )
        for place, (issue, p) in enumerate(zip(sheet.space.issues, sheet.points, strict=True))
    ]
    return ShownSheet(issues, list(_extras(sheet)), amount(sheet.threshold))


def _scale(issue: Issue) -> tuple[str, str, str, str] | None:
    if isinstance(issue, Listed):
        return None
    assert isinstance(issue, Numeric)
    return show(issue.low), show(issue.value(issue.size - 1)), show(issue.step), issue.unit or ""


def _extras(sheet: Sheet) -> Iterator[str]:
    issues = sheet.space.issues
    if sheet.base:
        yield f"Any deal starts from {amount(sheet.base)} points."
    for each in sheet.interactions:
        factors = "".join(f" \N{MULTIPLICATION SIGN} {label(issues[i])}" for i in each.per)
        when = f" if {describe_clause(each.when, issues)}" if each.when else ""
        verb = "Add" if each.points >= 0 else "Take off"
        yield f"{verb} {show(abs(each.points))}{factors}{when}."
    if sheet.cap is not None:
        yield f"No deal is worth more than {amount(sheet.cap)} points."


def _hub_moves(view: View) -> Iterator[str]:
    yield from narration.market_rules(view)
    yield "When you answer, you make an offer, accept or reject one, pass, or walk away."
    if view.rules.offers == "latest":
        yield "Your offer takes the place of that party's. To keep theirs open, pass."


def _moves(view: View) -> Iterator[str]:
    rules, names, opener = view.rules, view.names, view.board.opener
    order = [
        "you" if name == names[view.seat] else name for name in names[opener:] + names[:opener]
    ]
    turns = f"You take turns in this order: {', then '.join(order)}."
    yield turns + " The start moves on by one each round." * (rules.order == "rotating")
    yield from narration.market_rules(view)
    if rules.rounds:
        yield (
            f"You have {plural(rules.rounds, 'round')}, with one move in each: make an offer,"
            " accept or reject one, pass, or walk away for good."
        )
        if rules.offers == "latest":
            yield "A new offer takes the place of the one before it."
        else:
            yield "Offers stay on the table, and you may accept several."
    yield from _agreeing(view)
    if rules.opening is not None:
        yield "A neutral mediator, who has no vote, puts the first offer on the table."
    if rules.sealed_openings:
        yield "First moves are sealed: nobody sees any of them until all are made."
    if rules.final_vote:
        vote = "Its first speaker names one deal, and the others vote on it."
        if rules.rounds:
            stands = "An earlier acceptance stands, unless that party now rejects it."
            yield f"Then comes a final vote. {vote} {stands}"
        else:
            yield f"There is a single vote. {vote}"


def _rules(view: View, people: People, briefed: bool) -> Iterator[str]:
    rules, is_hub = view.rules, view.rules.market is not None
    yield from _hub_moves(view) if is_hub else _moves(view)
    yield from narration.cost_of_time(view)
    yield "If the turns run out, there is no deal."
    if rules.talk:
        who = "Only the party that you answer" if is_hub or view.rivals else "Everyone"
        yield f"You can add a message to any move. {who} sees it, and it binds nobody."
    if people.turn_seconds:
        first = "" if briefed or not people.time_to_read else ", and longer for the first"
        yield (
            f"You have {_duration(people.turn_seconds)} for each move{first}. If that runs out,"
            " the game ends unfinished."
        )


def _agreeing(view: View) -> Iterator[str]:
    quorum, seats = view.rules.quorum, len(view.names)
    if quorum and quorum < seats:
        yield (
            f"An offer becomes the deal once {quorum} of the {seats} parties accept it. It then"
            " binds everyone who has not walked away, even those who rejected it."
        )
    elif seats == 2:
        yield "An offer becomes the deal once the other side accepts it."
    else:
        who = f"all {seats} parties accept" if quorum else "everyone still at the table accepts"
        yield f"An offer becomes the deal once {who} it."
    if seats > 2:
        yield "Making an offer counts as accepting it."
    if view.vetoes:
        holders = ["you" if seat == view.seat else view.names[seat] for seat in sorted(view.vetoes)]
        yield f"No deal can be made without {joined(holders)}."


def _duration(seconds: float) -> str:
    return plural(int(seconds // 60), "minute") if seconds % 60 == 0 else f"{seconds:g} seconds"
