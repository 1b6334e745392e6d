"""Files as people paste, type and save them."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.document import Node, decimal_mark, figure, read_document, read_table
from zopa.library import load_game

GAME = """\
issues:
  Term: [1 year, 2 years]
  Rent: {min: 900, max: 1200}
parties:
  - name: Tenant
    threshold: 1500
    scores:
      Term: {1 year: 1000, 2 years: 0}
      Rent: {900: 700, 1200: 0}
  - name: Landlord
    threshold: 35
    scores: {Rent: {900: 0, 1200: 55}}
"""
RESULTS = """\
family,category,value
a,wide,1
b,wide,0
c,wide,1
d,low stakes,0
e,low stakes,1
f,low stakes,1
"""


def saved(text, name="game.yaml", encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    return Path(name)


@pytest.mark.parametrize(
    ("space", "name"),
    [
        ("\xa0", "a no-break space"),
        ("\u202f", "a narrow no-break space"),
        ("\u2003", "an em space"),
    ],
)
def test_any_space_swapped_for_a_look_alike_is_read_as_meant_or_named(space, name):
    clean = load_game(saved(GAME))
    for at in (match.start() for match in re.finditer(" ", GAME)):
        path = saved(GAME[:at] + space + GAME[at + 1 :])
        try:
            found = load_game(path)
        except zopa.InputError as error:
            found = str(error)
        assert found == clean or name in found, GAME[at - 10 : at + 10]


@pytest.mark.parametrize(
    ("new", "name"), [("1\xa0500", "no-break space"), ("1500\u200b", "zero width space")]
)
def test_a_look_alike_in_a_number_is_named(new, name):
    with pytest.raises(zopa.InputError, match=f"line 6: .*threshold: expected a number.*{name}"):
        load_game(saved(GAME.replace("1500", new)))


@pytest.mark.parametrize(
    ("old", "new", "number"),
    [
        ("max: 1200", "max: 1,200", "1,200"),
        ("1 year: 1000", "1 year: 1,000", "1,000"),
        ("1 year: 1000", "1 year: 0,5", "0,5"),
        ("1200: 55", "1,200: 55", "1,200"),
        ("[1 year, 2 years]", "[1,200, 2,500]", "1,200"),
        ("[1 year, 2 years]", "[1,200,1,500]", "1,200"),
        ("[1 year, 2 years]", "[$1,200,$950]", "$1,200"),
        ("[1 year, 2 years]", "[1,000 seats]", "1,000 seats"),
    ],
)
def test_a_comma_that_cuts_a_number_in_two_is_blamed(old, new, number):
    with pytest.raises(zopa.InputError, match=rf"line \d+: the comma in '{re.escape(number)}'"):
        load_game(saved(GAME.replace(old, new)))


def test_a_cut_that_only_the_range_of_an_issue_reveals_is_blamed_too():
    with pytest.raises(zopa.InputError, match=r"forbidden\[0\].*the comma in '1,150'"):
        load_game(saved(GAME + "forbidden: [{Rent: [1,150]}]"))


def test_a_cut_that_only_the_scores_reveal_is_blamed_too():
    text = GAME.replace("[1 year, 2 years]", "[1,200]").replace("1 year:", "'1,200':")
    with pytest.raises(zopa.InputError, match="the comma in '1,200'"):
        load_game(saved(text))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[100,200,300]", [100, 200, 300]),
        ("[50,100,\n 150]", [50, 100, 150]),
        ("[1,2, 100,200]", [1, 2, 100, 200]),
        ("['1,200', 5]", ["1,200", 5]),
        ("{60: 70,100: 0}", {"60": 70, "100": 0}),
    ],
)
def test_commas_without_a_space_still_separate(text, value):
    assert read_document(saved(text)).data() == value


@given(
    st.lists(st.decimals(-(10**7), 10**7, places=2) | st.integers(-9999, 9999), min_size=1),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]),
    st.sampled_from(",;\t"),
)
def test_figures_read_as_written_or_are_called_ambiguous(numbers, marks, separator):
    if (separator, marks) in ((",", ".,"), ("\t", ".,")):
        numbers = [*numbers, Decimal("0.5")]  # or else `1.200` is the plain decimal that it seems
    cells = [Node(f"{n:,}".translate(str.maketrans(",.", marks)), "file") for n in numbers]
    try:
        mark = decimal_mark(cells, separator, expect_thousands=True)
    except zopa.InputError as error:
        mark = error
    if isinstance(mark, str):
        assert [figure(cell, mark) for cell in cells] == numbers
    else:
        assert "is ambiguous" in str(mark)
        assert all(isinstance(n, int) for n in numbers)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text", ["1.250E+03", "1,250E+03"])
def test_a_mark_before_an_exponent_is_a_decimal_mark(text, separator):
    cell = Node(text, "file")
    assert figure(cell, decimal_mark([cell], separator, expect_thousands=True)) == 1250


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (",1\n", ",True\n"),
        (",0\n", ",FALSE\n"),
        ("a,wide", "a,wide."),
        ("c,wide", "c,\uff57ide"),
        ("b,wide", "b,Wide\u200b"),
        ("d,low stakes", "d,low\xa0stakes"),
        ("e,low stakes", "e,low  stakes"),
    ],
)
def test_a_retyped_result_gives_the_same_findings(old, new):
    clean = zopa.analyze(saved(RESULTS, "a.csv"))
    assert zopa.analyze(saved(RESULTS.replace(old, new), "b.csv")) == clean
    assert clean["weights"] == {"wide": 0.5, "low stakes": 0.5}


def test_retyped_labels_of_transcripts_give_the_same_findings():
    def findings(category, seat):
        labels = [("a", category, seat), ("b", "wide", "Seller"), ("c", "wide", "Seller")]
        played = {"game": "price", "outcome": {"deal": {"Price": 900}}}
        records = [{**played, "family": f, "category": c, "seat": s} for f, c, s in labels]
        return zopa.analyze(saved(json.dumps(records), "talks.json"), metric="share")

    assert (
        findings("Wide.", "seller\xa0") == findings("wide", "Seller") != findings("wide", "Buyer")
    )


def test_a_quote_that_is_never_closed_swallows_no_rows():
    path = saved('id;text\n1;"well,";\n2;"so\n3;no\n', "chat.csv")
    with pytest.raises(zopa.InputError, match="line 3: not valid CSV: a quote is never closed"):
        read_table(path, lambda names: "text" in names)


@pytest.fixture
def exported():
    study = {"games": [{"generate": "price", "families": 3}], "lineups": [["linear", "boulware"]]}
    zopa.run(study, out="run")
    zopa.export("run", out="episodes.jsonl")
    return Path("episodes.jsonl").read_text().splitlines()


def test_a_table_in_json_lines_is_known_however_it_was_saved(exported):
    lines = [exported[0].replace(" vs ", "\xa0vs "), *exported[1:]]
    assert lines != exported
    path = saved("\n" + "\r\n\r\n".join(lines), "other.jsonl", "utf-16")
    assert zopa.analyze(path) == zopa.analyze("episodes.jsonl")


def test_a_malformed_json_line_is_named_with_its_cause(exported):
    faults = {
        lambda line: line[:-1]: "the line ends before its record does",
        lambda line: line[:12]: "the line ends before its record does",
        lambda line: line + ",": "a comma follows the record",
        lambda line: "oops": "Expecting value at 'oops'",
    }
    transcripts = ['{"id": "one of three", "game": "price", "outcome": {"deal": null}}'] * 3
    for lines in (exported, transcripts):
        for change, cause in faults.items():
            for at in range(3):
                broken = [change(line) if i == at else line for i, line in enumerate(lines)]
                with pytest.raises(zopa.InputError, match=rf"l, line {at + 1}\b.*{cause}"):
                    zopa.analyze(saved("\n".join(broken) + "\n", "broken.jsonl"))
