"""Writing a game as a file that reads back as the same game."""

import io
from collections.abc import Sequence
from dataclasses import fields

from zopa.document import plain, show
from zopa.game.conditions import Clause, Condition
from zopa.game.game import Game, Party, Rules
from zopa.game.issues import Issue, Listed
from zopa.game.scoring import Interaction, Points


def game_document(game: Game) -> dict[str, object]:
    """JSON data that leaves out whatever is at its default."""
    given = ((field, getattr(game.rules, field.name)) for field in fields(Rules))
    rules = {field.name: value for field, value in given if value != field.default}
    if "opening" in rules:
        rules["opening"] = game.space.terms(rules["opening"])
    if "market" in rules:
        rules["market"] = game.names[rules["market"]]
    return _given(
        name=game.name,
        description=game.description,
        prior=game.prior,
        family=game.family,
        category=game.category,
        issues={issue.name: _issue(issue) for issue in game.space.issues},
        forbidden=[_clause(rule, game.space.issues) for rule in game.space.forbidden] or None,
        parties=[_party(party) for party in game.parties],
        protocol=rules or None,
    )


def game_yaml(game: Game) -> str:
    from ruamel.yaml import YAML

    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.width = 10**9  # the writer would fold a long key, and that is not YAML
    text = io.StringIO()
    yaml.dump(game_document(game), text)
    return text.getvalue()


def _given(**entries: object) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value is not None}


def _issue(issue: Issue) -> object:
    if isinstance(issue, Listed):
        return list(issue.options)
    return _given(
        min=plain(issue.low), max=plain(issue.high), step=plain(issue.step), unit=issue.unit
    )


def _party(party: Party) -> dict[str, object]:
    sheet = party.sheet
    pairs = zip(sheet.space.issues, sheet.points, strict=True)
    return _given(
        name=party.name,
        role=party.role,
        threshold=plain(sheet.threshold),
        base=plain(sheet.base) or None,
        veto=party.veto or None,
        scores={issue.name: _points(issue, points) for issue, points in pairs},
        interactions=[_interaction(each, sheet.space.issues) for each in sheet.interactions]
        or None,
        cap=None if sheet.cap is None else plain(sheet.cap),
        discount=party.discount,
        **{"with": {name: plain(points) for name, points in party.bonuses} or None},
        anchor=party.anchor,
        drawn_from=[
            {"what": r.what, "between": [plain(r.low), plain(r.high)]} for r in party.ranges
        ]
        or None,
    )


def _interaction(interaction: Interaction, issues: Sequence[Issue]) -> dict[str, object]:
    return _given(
        points=plain(interaction.points),
        per=[issues[place].name for place in interaction.per] or None,
        when=_clause(interaction.when, issues) or None,
    )


def _clause(clause: Clause, issues: Sequence[Issue]) -> dict[str, object]:
    return {issues[each.issue].name: _condition(each, issues[each.issue]) for each in clause}


def _condition(condition: Condition, issue: Issue) -> object:
    if isinstance(issue, Listed) or len(condition.spans) > 1:
        return [issue.term(index) for index in condition.indices()]
    ((first, last),) = condition.spans
    return {"min": issue.term(first), "max": issue.term(last)}


def _points(issue: Issue, points: Points) -> dict[str, object]:
    keys = (
        issue.options
        if isinstance(issue, Listed)
        else tuple(show(issue.value(knot)) for knot in points.knots)
    )
    return dict(zip(keys, map(plain, points.values), strict=True))
