import json
from fractions import Fraction
from pathlib import Path

import pytest
from builders import games, lease
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.document import decode, split_list, split_settings
from zopa.game import game_document, game_yaml, mirror, mirror_deal
from zopa.library import load_game

TEXT = """\
name: lease
issues:
  Term: [no, on, 2027, 3.10]
  Rent: {min: 60, max: 100, step: 0.01}
parties:
  - name: Tenant
    threshold: 0.1
    scores:
      Term: {no: 0.2, on: 1, 2027: 2, 3.10: 3}
      Rent: {60: 70, 100: 0}
  - name: Landlord
    threshold: 35
    scores: {Rent: {60: 0, 80: 40, 100: 55}}
"""


def read(text, name="game.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_game(name)


def test_options_stay_the_text_that_was_typed():
    assert read(TEXT).space.issues[0].options == ("no", "on", "2027", "3.10")


def test_surpluses_are_exact_and_follow_straight_lines():
    game = read(TEXT)
    deal = game.space.deal({"term": "NO ", " RENT": "90.01"})
    assert [sheet.exact_surplus(deal) for sheet in game.sheets] == [
        Fraction("17.5825"),
        Fraction("12.5075"),
    ]


def test_the_last_issue_changes_fastest():
    assert read(TEXT).space.terms(4002) == {"Term": "on", "Rent": 60.01}


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode(),
        "$schema: game.schema.json\n" + TEXT,
        "# a title\n\n---\n" + TEXT.replace("\n", "  \n\n"),
        TEXT.replace("threshold", "Threshold").replace("{Rent:", "{' rent ':"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert read(saved) == read(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("threshold: 35", "treshold: 35", "line 12.*'treshold'; did you mean 'threshold'"),
        ("{Rent: {60: 0", "{Rnt: {60: 0", "line 13.*unknown issue 'Rnt'; did you mean 'Rent'"),
        ("[no, on,", "[no, NO, on,", "line 3.*'NO' is a duplicate of 'no'"),
        ("name: Landlord", "name: tenant", "line 11.*duplicate of 'Tenant'"),
        ("name: lease", "name: a\nname: b", "line 2.*duplicate"),
        (" on: 1,", "", "line 9.*no score for 'on'"),
        ("100: 55", "99: 55", "start at 60 and end at 100"),
        ("80: 40", "80: 40, 80.0: 41", "duplicate of 80"),
        ("step: 0.01", "step: 7", "not a whole number of steps"),
        ("step: 0.01", "step: 0", "above 0"),
        ("threshold: 35", "threshold: 3,5", "expected a number"),
        ("threshold: 35", "threshold: .inf", "expected a number"),
        ("threshold: 35", "threshold: 1e999999999", "limit"),
        ("    threshold: 35\n", "", "'threshold' is missing"),
        ("name: lease", "protocol: {rounds: 10001}", "limit of 10,000"),
        ("name: lease", "protocol: {rounds: 0}", "needs 'final_vote"),
        ("name: lease", "protocol: {quorum: 3}", "more than the 2 parties"),
        ("name: lease", "protocol: {order: rotate}", "did you mean 'rotating'"),
        ("name: lease", "protocol: {opening: {Rent: 70}}", "lacks Term"),
        ("3.10]", "3.10", "line 4: not valid YAML"),
        ("threshold: 35", "threshold:\xa035", "line 13.*line 12 has a no-break space"),
        ("    threshold: 35", "\tthreshold: 35", "indent with spaces"),
        ("name: lease", "```yaml", "code fence"),
        ("name: lease", "name: &a [*a]", "an alias contains itself"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(old, new, message):
    with pytest.raises(zopa.InputError, match=f"game.yaml.*{message}"):
        read(TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("change", "limit"),
    [
        ({"parties": [{}] * 21}, "20"),
        ({"issues": {f"i{k}": ["a"] for k in range(65)}}, "64"),
        ({"issues": {"a": list(range(10_001))}}, "10,000"),
        ({"description": "x" * 10_000_001}, "10 MB"),
    ],
)
def test_limits_are_named(change, limit):
    with pytest.raises(zopa.InputError, match=f"limit of {limit}"):
        read(json.dumps(lease() | change), "game.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"a": 1,\n}', "comma"), ("// notes\n{}", "comments"), ("```json", "fence")],
)
def test_the_usual_slips_in_json_are_named(text, cause):
    with pytest.raises(zopa.InputError, match=cause):
        read(text, "game.json")


def test_aliases_cannot_stand_for_billions_of_values(monkeypatch):
    monkeypatch.setattr("zopa.document.parse.MAX_VALUES", 1000)
    lines = ["a0: &a0 [x, x]", *(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40))]
    with pytest.raises(zopa.InputError, match="limit of 1,000 values"):
        read("\n".join(lines))


@pytest.mark.parametrize("depth", [150, 700, 50_000])
def test_deep_nesting_is_refused_at_any_depth(depth):
    Path("t.json").write_text(f'{{"game": "price", "note": {"[" * depth}{"]" * depth}}}')
    with pytest.raises(zopa.InputError, match="nested too deeply"):
        zopa.score("t.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_game_reads_alike_however_it_was_saved(encoding, line_end):
    text = TEXT.replace("Landlord", "Propriétaire €")
    game = read(text.replace("\n", line_end).encode(encoding))
    assert game == read(text)
    assert game.names[1] == "Propriétaire €"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode(), "file") == text


@pytest.mark.parametrize("data", [b"PK\3\4\0\0", b"a: \x81\x8d", "a: 1".encode("utf-32")])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(zopa.InputError, match=r"game\.yaml.* not text in UTF-8, UTF-16 "):
        read(data)


@given(games())
def test_a_written_game_reads_as_the_same_game(game):
    assert read(game_yaml(game)) == game
    assert read(json.dumps(game_document(game)), "game.json") == game


def test_awkward_names_and_long_decimals_survive_writing():
    game = read(
        TEXT.replace("0.2,", "0.1234567890123456789012,")
        .replace("Tenant", "'null'")
        .replace("2027", "a long name " * 20 + "x")
    )
    assert read(game_yaml(game)) == game


@given(games(seats=(2, 2)))
def test_the_mirror_exchanges_the_two_gains_exactly_for_every_deal(game):
    mirrored = load_game(game_document(mirror(game)))
    for deal in range(game.space.size):
        indices = zip(game.space.shape, game.space.indices(deal), strict=True)
        reverse = game.space.number(size - 1 - index for size, index in indices)
        assert reverse == mirror_deal(game.space, deal)
        gains = [sheet.exact_surplus(deal) for sheet in game.sheets]
        assert [sheet.exact_surplus(reverse) for sheet in mirrored.sheets] == gains[::-1]


def test_settings_follow_a_name_that_has_colons_of_its_own():
    typed = "ollama:llama3:8b:base_url=http://h:1/v1,persona='a, b=c':price={input: 1, output: 2},x"
    agent, other = split_list(typed)
    name, settings = split_settings(agent)
    assert (name, other) == ("ollama:llama3:8b", "x")
    assert dict(settings) == {
        "base_url": "http://h:1/v1",
        "persona": "a, b=c",
        "price": (("input", "1"), ("output", "2")),
    }
