"""Seeded families of games. A generator solves each draw, and keeps only what it promised."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random

from zopa.document import Node
from zopa.document.shapes import Shape, choice, whole
from zopa.errors import InputError
from zopa.game import MAX_PARTIES, Game, GamePool
from zopa.library import scorable, trade

MAX_FAMILIES = 100_000
_MAX_DRAWS = 3_000


@dataclass(frozen=True)
class Generator:
    """`draw` gives None if a draw is unfit. Families take the `categories` in turn, not by lot."""

    summary: str
    draw: Callable[..., Game | None]
    categories: tuple[str, ...]
    settings: Mapping[str, Shape[object]] = field(default_factory=dict)


def _mix(first: str) -> tuple[str, ...]:
    return (first, "narrow", "no_zone", first, "narrow", first, "narrow", "no_zone")


GENERATORS = {
    "price": Generator("A buyer's limit and a seller's cost", trade.price, _mix("wide")),
    "procurement": Generator(
        "A price, and three extras that may create value", trade.procurement, _mix("tradeoff")
    ),
    "split": Generator("Two parties divide items they value differently", trade.split, ("split",)),
    "scorable": Generator(
        "Many parties; opposed, shared and tradeable issues",
        scorable.draw,
        tuple(scorable.ACCEPTABLE),
        {"parties": whole(2, 20), "labels": choice(("story", "abstract"), "kind of labels")},
    ),
    "market": Generator(
        "One buyer and several sellers, each in a private thread",
        trade.market,
        _mix("wide"),
        {"sellers": whole(1, MAX_PARTIES - 1)},
    ),
}


def generator_settings() -> dict[str, Shape[object]]:
    """The settings that any generator takes, for editors."""
    categories = dict.fromkeys(name for each in GENERATORS.values() for name in each.categories)
    return {
        "category": choice(categories, "category").with_schema(
            description="Draw only this category."
        ),
        **{
            key: shape.with_schema(description=f"For {name}.")
            for name, generator in GENERATORS.items()
            for key, shape in generator.settings.items()
        },
    }


def generate(
    kind: Node, count: int, seed: int, settings: Node, pool: GamePool | None = None
) -> list[Game]:
    """Family k depends on the seed and on k alone, so a larger count only adds families.

    With a `pool`, it draws other families, and only games that the pool admits.
    """
    name = kind.choice(GENERATORS, "generator")
    generator = GENERATORS[name]
    given = settings.fields((), ("category", *generator.settings))
    categories = generator.categories
    label = [name]
    if "category" in given:
        categories = (given.pop("category").choice(dict.fromkeys(categories), "category"),)
        label += categories
    options = {key: generator.settings[key](node) for key, node in sorted(given.items())}
    # Labels change no number, so a story and its abstract twin are one family.
    label += [f"{value}-{key}" for key, value in options.items() if key != "labels"]
    label += [pool.label] if pool else []
    games = []
    for k in range(count):
        family = "-".join([*label, f"s{seed}", f"{k + 1:03}"])
        category, rng = categories[k % len(categories)], Random(family)
        draws = (generator.draw(rng, category, **options) for _ in range(_MAX_DRAWS))
        game = next((each for each in draws if each and (not pool or pool.admits(each))), None)
        if game is None:
            raise InputError(f"{family}: found no {category} game with these settings")
        games.append(replace(game, name=family, family=family, category=category))
    return games
