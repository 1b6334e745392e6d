"""Two negotiations side by side, in one file."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from zopa import referee
from zopa.episode import Transcript, Turn, origin_of
from zopa.report.html import headline, wording
from zopa.report.html.episode import episode_page
from zopa.report.html.headline import Tile
from zopa.report.html.shell import render_page
from zopa.report.html.story import Story


def pair_page(first: Transcript, second: Transcript) -> str:
    """An origin stands to the left of its fork, and both open where they part."""
    if (origin := origin_of(first)) and origin.episode == second.id:
        first, second = second, first
    origin = origin_of(second)
    forked = origin.turn if origin and origin.episode == first.id else None
    pair, parting = (first, second), first_different_move(first, second)
    stories = [Story(each) for each in pair]
    context = {
        "pair": pair,
        "forked": forked,
        "parting": parting,
        "lede": " ".join(_sentences(first, second, forked, parting)),
        "figures": list(_figures(pair)),
        "stories": stories,
        "steps": list(zip_longest(*(story.steps for story in stories))),
        "pages": [
            episode_page(each, start=forked if parting is None else parting) for each in pair
        ],
        "wording": wording,
    }
    title = f"{first.id} beside {second.id}"
    return render_page("pair.html", title, context, styles=("pair.css",), scripts=("record.js",))


def _sentences(
    first: Transcript, second: Transcript, forked: int | None, parting: int | None
) -> Iterator[str]:
    if forked is not None:
        yield f"The fork's seats take over at turn {forked}."
    if not (first.turns and second.turns):
        return
    yield "No move differs." if parting is None else f"The first move to differ is turn {parting}."
    words = _first_different_words(first, second)
    if words is not None and (parting is None or words < parting):
        yield f"The words differ from turn {words}."


def _figures(pair: Sequence[Transcript]) -> Iterator[Sequence[Tile]]:
    """Rows of two: the outcome, each issue's term, each party's surplus, then the scores."""
    scores = [referee.score(each) for each in pair]
    outcome, *others = zip(*(headline.outcome_tiles(each, {}) for each in scores), strict=True)
    yield outcome
    terms = [wording.agreed_terms(t.game, each) for t, each in zip(pair, scores, strict=True)]
    for facts in (terms, [wording.surpluses(each) for each in scores]):
        for label in dict.fromkeys(label for side in facts for label in side):
            values = (
                side.get(label, "not in this game") if each["known"] else "unknown"
                for side, each in zip(facts, scores, strict=True)
            )
            yield [Tile(label, value, private=facts is not terms) for value in values]
    yield from others


def first_different_move(first: Transcript, second: Transcript) -> int | None:
    """The first turn whose move differs, if any. It may come later than the start of a fork."""
    if first.game.space != second.game.space or first.game.names != second.game.names:
        return 0
    return _first_difference(first, second, lambda turn: turn.move._replace(message=None))


def _first_different_words(first: Transcript, second: Transcript) -> int | None:
    return _first_difference(first, second, lambda turn: turn.move.message or None)


def _first_difference(
    first: Transcript, second: Transcript, part: Callable[[Turn], object]
) -> int | None:
    sides = ([(turn.seat, part(turn)) for turn in each.turns] for each in (first, second))
    return next((number for number, (a, b) in enumerate(zip_longest(*sides)) if a != b), None)
