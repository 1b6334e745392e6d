"""Finding games however they are named: built-in names, files, folders and generators."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Annotated, Any, NamedTuple

from zopa.document import Entries, Node, Shelf, fold, quote, read_document, split_settings, unknown
from zopa.document.shapes import NAME, RecordShape, any_of, deferred_object, whole
from zopa.game import GAME_FILE, Game, GamePool, Template
from zopa.library.anchors import Anchors
from zopa.library.generators import GENERATORS, MAX_FAMILIES, generate, generator_settings

GameSource = str | Path | Mapping[str, Any] | Game

GAMES = Shelf("game", Path(__file__).parent / "games")
STUDIES = Shelf("study", Path(__file__).parent / "studies")

USUAL_FAMILIES = 20
"""How many are drawn from a generator or a game with ranges, in a study that does not say."""
_TRAINING_FAMILIES = 200


class _Generated(NamedTuple):
    generate: Annotated[
        Node,
        any_of(NAME.with_schema(type="string", examples=list(GENERATORS)), GAME_FILE.named("file")),
        "A generator, or a game with ranges.",
    ]
    families: Annotated[int, whole(1, MAX_FAMILIES), "How many independent games."]
    seed: Annotated[int | None, whole(), "By default, the study's."] = None


_GENERATED = RecordShape(_Generated)
GAME_ENTRY = any_of(
    NAME.with_schema(type="string", examples=list(GAMES.files())),
    deferred_object(_GENERATED.keys | generator_settings(), _GENERATED.required).named("generator"),
    GAME_FILE.named("file"),
).named("game")


def load_template(game: GameSource, seed: int = 0) -> Template:
    """A generator gives the first of the seed's games."""
    node = _node(game)
    if _is_generator(node, Path()):
        node = node.holding(draw_games(node, 1, seed, node.holding({}), Path())[0])
    return _template(node, Path())


def load_game(game: GameSource, seed: int | None = None) -> Game:
    """The seed draws the game's ranges. Without a seed, a game with ranges is refused."""
    if seed is None:
        return resolve_game(_node(game), Path())
    return load_template(game, seed).draw(seed)


def resolve_game(node: Node, folder: Path) -> Game:
    """The game of a negotiation that has already taken place, whose numbers must all be known."""
    template = _template(node, folder)
    if template.has_ranges:
        node.fail(
            f"{template.middle.name} has ranges, and a record can only be scored with the numbers"
            " that its parties had; give a game with those numbers"
        )
    return template.middle


def parse_templates(
    node: Node, folder: Path, seed: int, pool: GamePool | None = None
) -> list[Template]:
    """A study's `games`, with ranges left to be drawn. A `pool` is for training."""
    found = [each for entry in node.one_or_more() for each in _entry(entry, folder, seed, pool)]
    return found or node.fail("at least one game is needed")


def parse_games(node: Node, folder: Path, seed: int) -> list[Game]:
    return [
        template.draw(seed, number + 1)
        for template in parse_templates(node, folder, seed)
        for number in range(USUAL_FAMILIES if template.has_ranges else 1)
    ]


def draw_games(
    kind: Node, count: int, seed: int, settings: Node, folder: Path, pool: GamePool | None = None
) -> list[Game]:
    """So many families, from a generator or from a game with ranges."""
    if not kind.is_mapping:
        name, typed = split_settings(kind.name())
        if fold(name) in GENERATORS:
            given = settings.holding(Entries((*typed, *settings.pairs())))
            return generate(kind.holding(name), count, seed, given, pool)
        if not (Path(name).suffix or fold(name) in GAMES.files()):
            kind.fail(unknown("generator", name, GENERATORS))
    settings.fields(())
    template = _template(kind, folder)
    if not template.has_ranges:
        kind.fail(f"{template.middle.name} has no ranges, so there is nothing to draw")
    return [template.draw(seed, number + 1, pool) for number in range(count)]


class CardGames(NamedTuple):
    """If `is_fixed`, nothing was drawn, and a result holds for these games alone."""

    games: list[Game]
    is_fixed: bool


def card_games(source: GameSource, count: int, seed: int) -> CardGames:
    """The games that `--game` names: `count` draws, or the games themselves if none has ranges.

    Those of one file or category stand together, so that seats taken in turn are balanced in each.
    A generator's games get no anchors, since its prior already spans the whole of each issue.
    """
    if _is_generator(node := _node(source), Path()):
        games = draw_games(node, count, seed, Node({}, "game"), Path())
        return CardGames(sorted(games, key=lambda game: game.category or ""), False)
    templates = parse_templates(node, Path(), seed)
    if len(templates) > count:
        templates = Random(f"{seed}/games").sample(templates, count)
    is_fixed = not any(template.has_ranges for template in templates)
    games = []
    for place, template in enumerate(templates):
        anchors = Anchors(template)
        for number in range(1 if is_fixed else len(range(place, count, len(templates)))):
            game = anchors.set_on(template.draw(seed, number + 1))
            if not (is_fixed or template.has_ranges):  # or all its plays would weigh as one draw
                game = replace(game, name=(name := f"{game.name}-{number + 1:03}"), family=name)
            games.append(game)
    return CardGames(games, is_fixed)


def _node(game: GameSource) -> Node:
    return Node(game, "game" if isinstance(game, Mapping) else "")


def _is_generator(node: Node, folder: Path) -> bool:
    """Such as `market:sellers=3`. A built-in game or a file of the same name wins."""
    if not isinstance(node.value, str) or fold(split_settings(node.value)[0]) not in GENERATORS:
        return False
    return fold(node.value) not in GAMES.files() and not (folder / node.value).exists()


def _template(node: Node, folder: Path) -> Template:
    """A game written out in place, a built-in name, or a path relative to `folder`."""
    if isinstance(node.value, Game) or node.is_mapping:
        return Template(node)
    path = GAMES.find(node, folder)
    return Template(read_document(path), path.stem)


def _entry(node: Node, folder: Path, seed: int, pool: GamePool | None) -> list[Template]:
    entries = {fold(key): each for key, each in node.items().items()} if node.is_mapping else {}
    if "generate" in entries or "families" in entries:
        own = {key: entries.pop(key) for key in _GENERATED.keys if key in entries}
        if "generate" not in own or "families" not in own:
            node.fail(
                "expected a generator or a game with ranges, and a count, as in"
                " {generate: price, families: 40} or {generate: pumps.yaml, families: 40}"
            )
        kind, count, own_seed = _Generated(**_GENERATED.values(own))
        settings = node.holding(Entries(entries.items()))
        seed = seed if own_seed is None else own_seed
        games = draw_games(kind, count, seed, settings, folder, pool)
        return [Template(node.holding(game)) for game in games]
    if _is_generator(node, folder):
        count = _TRAINING_FAMILIES if pool else USUAL_FAMILIES
        games = draw_games(node, count, seed, node.holding({}), folder, pool)
        return [Template(node.holding(game)) for game in games]
    named = isinstance(node.value, str | Path) and fold(node.name()) not in GAMES.files()
    if named and (folder / node.name()).is_dir():
        paths = sorted((folder / node.name()).glob("[!.]*"))
        files = [path for path in paths if path.suffix.lower() in (".yaml", ".yml", ".json")]
        if not files:
            node.fail(f"the folder {quote(node.name())} holds no game files")
        return [Template(read_document(path), path.stem) for path in files]
    return [_template(node, folder)]
