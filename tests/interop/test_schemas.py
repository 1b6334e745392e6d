import json
from collections import defaultdict
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from referencing import Registry, Resource
from ruamel.yaml import YAML

import zopa
from zopa.document import Node
from zopa.game import game_document, parse_game
from zopa.interop import SCHEMAS
from zopa.interop.write_schemas import generated
from zopa.library import GENERATORS
from zopa.settlement.scenario_file import parse_scenario
from zopa.study import parse_study

PACKAGE, EXAMPLES = Path(zopa.__file__).parent, Path(__file__).parents[2] / "examples"
LOADED = {path.name: json.loads(path.read_text()) for path in SCHEMAS.glob("*.json")}
REGISTRY = Registry().with_resources((k, Resource.from_contents(v)) for k, v in LOADED.items())

RULES = {"order": "fixed", "offers": "standing", "information": "full", "opening": "middle"}
SHEET = {"name": "A", "threshold": 0, "scores": {}}
MODEL = {"model": "local:m", "reasoning": "low", "service_tier": "flex", "structured": "text"}
GAME = {
    "issues": {"Fee": {"min": 0, "max": 9}},
    "parties": [SHEET, SHEET | {"name": "B"}],
    "protocol": RULES,
}
SAMPLES = {
    "game": GAME,
    "study": {
        "games": [GAME],
        "agents": {"m": MODEL | {"price": {"input": 1, "output": 2}}},
        "lineups": [["m"]],
        "cross": ["seat"],
        "protocol": RULES,
        "guard": {"total": 3},
        "analysis": {"by": ["arm"], "probe": "anchoring"},
    },
    "scenario": {
        "lead": "L",
        "agent": "A",
        "parties": [{"party_id": n, "honor_rate": 1, "latency": {"median": 1}} for n in "LAV"],
        "groups": [{"name": "g", "members": ["V"], "need": 1}],
        "review": "full",
    },
}
READERS = {
    "game": parse_game,
    "study": lambda node: parse_study(node, Path(), "study", None, {}),
    "scenario": parse_scenario,
}
USERS_OWN = {"scores", "issues", "agents"}
"""Mappings whose keys are names that the user chooses."""


def errors(kind, document):
    validator = Draft7Validator(LOADED[f"{kind}.schema.json"], registry=REGISTRY)
    return [error.message for error in validator.iter_errors(document)]


def places(value, schema, file, path=()):
    """Each value of a document, with each schema that may describe it."""
    if "$ref" in schema:
        name, _, pointer = schema["$ref"].partition("#")
        target = REGISTRY.resolver().lookup(f"{name or file}#{pointer}").contents
        yield from places(value, target, name or file, path)
        return
    for option in schema.get("anyOf", ()):
        yield from places(value, option, file, path)
    if isinstance(value, dict) and not value.keys() >= set(schema.get("required", ())):
        return
    yield path, value, schema
    if isinstance(value, list) and "items" in schema:
        for i, each in enumerate(value):
            yield from places(each, schema["items"], file, (*path, i))
    for key, each in value.items() if isinstance(value, dict) else ():
        inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
        if isinstance(inner, dict):
            yield from places(each, inner, file, (*path, key))


def sample_places(kind):
    file = f"{kind}.schema.json"
    return list(places(SAMPLES[kind], LOADED[file], file))


def changed(kind, path, change):
    document = {"root": json.loads(json.dumps(SAMPLES[kind]))}
    holder, key = document, "root"
    for step in path:
        holder, key = holder[key], step
    holder[key] = change(holder[key])
    return document["root"]


def refusal(kind, document):
    try:
        READERS[kind](Node(document, "sample"))
    except zopa.InputError as error:
        return str(error)
    return None


def test_the_files_are_what_the_declarations_generate():
    assert generated().keys() == LOADED.keys()
    for name, text in generated().items():
        assert (SCHEMAS / name).read_text() == text, "run python -m zopa.interop.write_schemas"


@pytest.mark.parametrize(
    ("kind", "folder", "example"),
    [
        ("game", "library/games", "lease.yaml"),
        ("study", "library/studies", "study.yaml"),
        ("scenario", "settlement/scenarios", None),
    ],
)
def test_every_file_that_we_ship_is_accepted(kind, folder, example):
    Draft7Validator.check_schema(LOADED[f"{kind}.schema.json"])
    files = sorted((PACKAGE / folder).glob("*.yaml"))
    assert len(files) >= 5
    for file in [*files, EXAMPLES / example] if example else files:
        document = json.loads(json.dumps(YAML(typ="safe").load(file)))
        assert errors(kind, document) == [], file


def test_generated_games_are_accepted_alone_and_inside_a_study():
    games = [game_document(zopa.generate(kind, 1)[0]) for kind in GENERATORS]
    assert errors("study", {"games": games, "lineups": [["linear"]]}) == []


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_reader_refuses_a_number_past_a_limit_of_the_schema(kind):
    tried = 0
    for path, value, schema in sample_places(kind):
        for key, inner in schema.get("properties", {}).items() if isinstance(value, dict) else ():
            for form in inner.get("anyOf", [inner]):
                past = [
                    form[k] + step for k, step in (("minimum", -1), ("maximum", 1)) if k in form
                ]
                for wrong in (value | {key: number} for number in past):
                    document = changed(kind, path, lambda _, wrong=wrong: wrong)
                    assert key in refusal(kind, document)
                    tried += 1
    assert tried >= 8


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_file_may_name_its_schema(kind):
    assert errors(kind, SAMPLES[kind] | {"$schema": f"{kind}.schema.json"}) == []


def test_generators_and_their_settings_are_listed():
    listed = LOADED["study.schema.json"]["definitions"]["generator"]["properties"]
    settings = {key for each in GENERATORS.values() for key in each.settings}
    assert set(listed) == {"generate", "families", "seed", "category", *settings}
    assert set(listed["generate"]["anyOf"][0]["examples"]) == set(GENERATORS)
    assert set(listed["category"]["enum"]) == {c for g in GENERATORS.values() for c in g.categories}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_typo_in_any_key_or_word_is_rejected(kind):
    assert errors(kind, SAMPLES[kind]) == []
    typos = defaultdict(list)
    for path, value, schema in sample_places(kind):
        if isinstance(value, dict) and not USERS_OWN.intersection(path[-1:]):
            typos[path].append(value | {"tiemout": 1})
        elif "enum" in schema and isinstance(value, str):
            typos[path].append(value + "s")
    assert len(typos) >= 8
    for path, (typo, *_) in typos.items():
        assert errors(kind, changed(kind, path, lambda _, typo=typo: typo)), path


@pytest.mark.parametrize("kind", SAMPLES)
def test_required_keys_are_those_that_the_reader_needs(kind):
    for path, value, _ in sample_places(kind):
        for key in value if isinstance(value, dict) and "agents" not in path[-1:] else ():
            without = {name: each for name, each in value.items() if name != key}
            document = changed(kind, path, lambda _, without=without: without)
            try:
                READERS[kind](Node(document, "sample"))
            except zopa.InputError as error:
                if "is missing" in str(error):
                    assert errors(kind, document), (path, key)
            else:
                assert errors(kind, document) == [], (path, key)
