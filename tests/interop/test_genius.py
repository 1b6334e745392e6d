import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zopa
from zopa.library import load_game

DOMAIN = """<negotiation_template><utility_space number_of_issues="0">
<objective index="0" name="root">
<issue index="1" name="Boat" type="discrete">
<item index="1" value="Skiff"/><item index="2" value="Ketch"/><item index="3" value="Barge"/>
</issue>
<issue index="2" name="Days" type="integer" lowerbound="2" upperbound="8"/>
<issue index="3" name="Fee" type="real"><range lowerbound="10" upperbound="30"/></issue>
</objective></utility_space></negotiation_template>
"""
HIRER = """<utility_space><objective index="0" name="root">
<issue index="1" name="Boat">
<item index="1" value="Barge" evaluation="2"/>
<item index="2" value="Ketch" evaluation="8"/>
<item index="3" value="Skiff" evaluation="4"/>
</issue>
<issue index="2" name="Days" lowerbound="2" upperbound="8">
<evaluator ftype="linear" slope="0.4" offset="-0.5"/></issue>
<issue index="3" name="Fee"><range lowerbound="10" upperbound="30"/>
<evaluator ftype="linear" parameter0="1.5" parameter1="-0.05"/></issue>
<weight index="3" value="0.2"/><weight index="1" value="0.5"/><weight index="2" value="0.3"/>
</objective>
<reservation value="0.25"/><discount_factor value="0.75"/>
</utility_space>
"""
OWNER = (
    HIRER.replace('"linear" parameter0="1.5"', '"triangular" parameter0="12" parameter2="20"')
    .replace('parameter1="-0.05"', 'parameter1="24"')
    .replace('<reservation value="0.25"/><discount_factor value="0.75"/>', "")
)


def write(change=lambda data: data, **files):
    folder = Path("boats")
    folder.mkdir(exist_ok=True)
    for name, text in {"boats": DOMAIN, "owner": OWNER, "hirer": HIRER, **files}.items():
        (folder / f"{name}.xml").write_bytes(change(text.encode()))
    return folder


def load(folder, **options):
    notes = zopa.import_game("genius", folder, "game.yaml", **options)["notes"]
    return load_game("game.yaml"), " ".join(notes)


def numbers(game):
    return [(sheet.points, sheet.threshold) for sheet in game.sheets]


def listed(path, weights, *evaluations, reservation=0):
    """A profile of issues with the options 0, 1, ..., and its domain."""
    issues = "".join(
        f'<issue index="{i}" name="I{i}" type="discrete">'
        + "".join(f'<item value="{k}" evaluation="{e}"/>' for k, e in enumerate(row))
        + f'</issue><weight index="{i}" value="{weight}"/>'
        for i, (weight, row) in enumerate(zip(weights, evaluations, strict=True), 1)
    )
    Path(path).write_text(
        f'<utility_space>{issues}<reservation value="{reservation}"/></utility_space>'
    )
    Path("domain.xml").write_text(f"<negotiation_template>{issues}</negotiation_template>")


def test_every_value_of_every_kind_of_issue_scores_as_in_genius():
    game, _ = load(write())
    hirer, owner = game.sheets
    assert (game.names, game.space.shape) == (("hirer", "owner"), (3, 7, 201))
    assert (hirer.threshold, owner.threshold) == (Fraction(1, 4), 0)
    for deal in range(0, game.space.size, 5):
        boat, days, fee = game.space.terms(deal).values()
        common = 0.5 * {"Skiff": 0.5, "Ketch": 1, "Barge": 0.25}[boat]
        common += 0.3 * min(1, max(0, 0.4 * (days - 2) - 0.5))
        peaked = max(0, min((fee - 12) / 8, (24 - fee) / 4))
        assert float(hirer.score(deal)) == pytest.approx(common + 0.2 * (1.5 - fee / 20))
        assert float(owner.score(deal)) == pytest.approx(common + 0.2 * peaked)


def test_what_is_left_out_is_said_on_screen_and_in_the_file(cli):
    extra = OWNER.replace("</objective>", '</objective><comparisons value="9"/>')
    folder = write(owner=extra, pareto="", front="0.5, 0.5\n")
    shown = " ".join(cli("import", "genius", folder, "--out", "game.yaml").stdout.split())
    for said in ("hirer: its discount of 0.75", "<comparisons>", "front.xml", "of 0.1"):
        assert said in shown
        assert said in Path("game.yaml").read_text()


def test_an_issue_without_a_weight_counts_nothing():
    game, notes = load(write(hirer=HIRER.replace('<weight index="1" value="0.5"/>', "")))
    assert game.sheets[0].points[0].values == (0, 0, 0)
    assert "hirer: 'Boat' has no weight" in notes


def test_profiles_are_seated_as_chosen(cli):
    folder = write(third=HIRER)
    chosen = ("--profiles", "third.xml, Owner,owner", "--out", "g.json", "--json")
    assert cli("import", "genius", folder, *chosen).json["deals"] == 4221
    assert load_game("g.json").names == ("third", "owner", "owner (2)")
    with pytest.raises(zopa.InputError, match="did you mean 'hirer'"):
        load(folder, profiles="hirre,owner")


def test_one_of_several_domains_must_be_named_and_so_must_profiles_that_fit_both():
    folder = write(other=DOMAIN.replace("Days", "Nights"))
    with pytest.raises(zopa.InputError, match=r"several domains.*boats\.xml, other\.xml"):
        load(folder)
    with pytest.raises(zopa.InputError, match="choose with --profiles from hirer, owner"):
        load(folder / "other.xml")
    assert load(folder / "other.xml", profiles="hirer,owner")[0].space.issues[1].name == "Nights"


def test_a_domain_among_several_seats_its_own_profiles():
    agents = '<agent utility_space="file:etc/Hirer.xml"/><agent utility_space="owner.xml"/>'
    files = {"boats": DOMAIN.replace("<utility_space ", f"{agents}<utility_space ")}
    for name in ("b1", "b1-x", "b10"):
        files |= {f"{name}_domain": DOMAIN, f"{name}-prof1": HIRER, f"{name}-prof2": OWNER}
    for name, text in {"yawls": DOMAIN, "ann": HIRER, "bob": OWNER}.items():
        files[name] = text.replace("Ketch", "Yawl")
    folder = write(**files)
    assert load(folder / "boats.xml")[0].names == ("hirer", "owner")
    assert load(folder / "yawls.xml")[0].names == ("ann", "bob")
    for name in ("b1", "b1-x", "b10"):
        game, notes = load(folder / f"{name}_domain.xml")
        assert game.names == (f"{name}-prof1", f"{name}-prof2")
        assert f"{name}-prof1, {name}-prof2" in notes


def test_a_profile_saved_in_another_encoding_than_its_domain_keeps_its_numbers():
    clean, _ = load(write())
    spellings = {
        "boats": (DOMAIN, "€5"),
        "hirer": (HIRER, "\ufffd5"),
        "owner": (OWNER, "\xe2\u201a\xac5"),
    }
    game, _ = load(write(**{k: text.replace("Ketch", s) for k, (text, s) in spellings.items()}))
    assert (numbers(game), game.space.issues[0].options[1]) == (numbers(clean), "€5")


@pytest.mark.parametrize(
    ("old", "new", "option"),
    [
        (b"Ketch", b"R&D &x; & co &amp; &#38;", "R&D &x; & co & &"),
        (b"Ketch", b"<5 m", "<5 m"),
        (b"Ketch", b"\x8010", "€10"),
        (b"Ketch", b"\x8110", "\ufffd10"),
        (b'" evaluation', b'"evaluation', "Ketch"),
        (
            b"</issue>",
            b'<similarity_function><item value="Ketch"/></similarity_function></issue>',
            "Ketch",
        ),
        (b"Ketch", "€10".encode(), "€10"),
        (b"Ketch", b"SKIFF", "SKIFF (2)"),
        (b"Ketch", b"long " * 40 + b": #1", "long " * 40 + ": #1"),
        (b"</objective>", b"<!-- a -- b --></objective>", "Ketch"),
    ],
)
def test_odd_names_keep_every_number(old, new, option):
    clean, _ = load(write())
    game, notes = load(write(lambda data: data.replace(old, new)))
    assert numbers(game) == numbers(clean)
    assert game.space.issues[0].options[1] == option
    assert ("--encoding" in notes) == ("\ufffd" in option)


@pytest.mark.parametrize(
    ("start", "saved_as", "told"),
    [
        ('\n<!-- mine -->\n<?xml version="1.0" encoding="cp1252"?>', "cp1252", None),
        ("", "cp1252", "cp1252"),
        ("", "cp1252", None),
        ('<?xml version="1.0" encoding="ISO-8859-15"?>', "iso8859-15", None),
        ("", "utf-8-sig", None),
        ('<?xml version="1.0" encoding="UTF-16"?>', "utf-16", None),
    ],
)
def test_encodings(start, saved_as, told):
    def saved(data):
        return (start + data.decode().replace("Ketch", "€ &amp; é")).encode(saved_as)

    clean, _ = load(write())
    game, _ = load(write(saved), encoding=told)
    assert (numbers(game), game.space.issues[0].options[1]) == (numbers(clean), "€ & é")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<reservation value="0.25"/>', "<reservation value=0.25/>", "line 13: not well-formed"),
        ("</utility_space>", "", "not well-formed"),
        ('evaluation="8"', 'evaluation="8" evaluation="9"', "line 4: not well-formed"),
        ('evaluation="8"', 'evaluation="8,5"', "line 4: item 'Ketch'.*expected a number"),
        ('evaluation="8"', "", "line 4: item 'Ketch': 'evaluation' is missing"),
        ("Ketch", "Yawl", "line 2: issue 'Boat': no evaluation of 'Ketch'"),
        ("Ketch", "Skiff", "line 5: .*twice"),
        ("<weight", "<height", "has no weights"),
        ('<issue index="3"', '<issue index="4"', "the domain has no issue 4"),
        ('"linear" parameter0', '"faratin" parameter0', "unknown kind of evaluator 'faratin'"),
        ("<utility_space>", '<utility_space type="nonlinear">', "needs a <utility>"),
        ("<utility_space>", '<utility_space type="constraint">', "'constraint' cannot be"),
        ("</objective>", "<utility><ufun/></utility></objective>", "'maxutility' is missing"),
        (HIRER, "", "the file is empty"),
        ("<utility_space>", "junk<utility_space>", "not well-formed"),
    ],
)
def test_a_profile_that_could_be_misread_is_refused_by_name(old, new, message):
    with pytest.raises(zopa.InputError, match=rf"hirer\.xml.*{message}"):
        load(write(hirer=HIRER.replace(old, new)))
    assert not Path("game.yaml").exists()


@pytest.mark.parametrize("place", [b"0.2", b"<reserv"])
def test_a_stray_byte_in_a_number_or_a_tag_is_refused(place):
    with pytest.raises(zopa.InputError, match=r"hirer\.xml, line"):
        load(write(lambda data: data.replace(place, place + b"\x81")))


def test_a_deal_worth_just_the_reservation_value_clears_it():
    for name in ("a.xml", "b.xml"):
        listed(name, [0.1, 0.1, 0.1], [1, 3], [1, 3], [1, 3], reservation=0.1)
    assert load(".")[0].sheets[0].clears(0)


def test_weights_that_add_up_to_more_than_1_are_capped_unless_asked():
    listed("a.xml", [1, 0.2], [1, 0], [1, 0])
    listed("b.xml", [0.5, 0.5], [1, 0], [0, 1])
    game, notes = load(".")
    assert "can matter for a. " in notes
    assert [float(game.sheets[0].score(deal)) for deal in range(4)] == [1, 1, 0.2, 0]
    assert zopa.solve(game)["counts"]["pareto"] == 1
    assert zopa.solve(load(".", uncapped=True)[0])["counts"]["pareto"] == 2


def nonlinear(body, most=30):
    issues = "".join(
        f'<issue index="{i}" name="I{i}" type="integer" lowerbound="1" upperbound="4"/>'
        for i in (2, 1)
    )
    Path("domain.xml").write_text(f"<negotiation_template>{issues}</negotiation_template>")
    for name in ("a.xml", "b.xml"):
        Path(name).write_text(
            f'<utility_space type="nonlinear"><objective>{issues}<utility maxutility="{most}">'
            f"<ufun>{body}</ufun></utility></objective></utility_space>"
        )


RANGES = st.lists(st.tuples(st.integers(1, 2), st.integers(0, 4), st.integers(1, 5)), max_size=3)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.booleans(), st.integers(-5, 20), RANGES), max_size=4), st.booleans())
def test_rectangles_pay_as_in_genius(rectangles, uncapped):
    body = ""
    for includes, utility, ranges in rectangles:
        tag = "INCLUDES" if includes else "EXCLUDES"
        inner = "".join(f'<{tag} index="{i}" min="{a}" max="{b}"/>' for i, a, b in ranges)
        body += f'<hyperRectangle utility="{utility}" weight="4">{inner}</hyperRectangle>'
    nonlinear(f'<ufun weight="0.5" aggregation="sum">{body}</ufun>')
    game, _ = load(".", uncapped=uncapped)
    for deal in range(16):
        terms = game.space.terms(deal)
        total = sum(
            2 * utility / 30
            for includes, utility, ranges in rectangles
            if not ranges or includes == all(a <= terms[f"I{i}"] <= b for i, a, b in ranges)
        )
        wanted = total if uncapped else min(1, total)
        assert float(game.sheets[0].score(deal)) == pytest.approx(wanted, abs=1e-10)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<ufun aggregation="max"/>', "its aggregation is 'max'"),
        ("<zeroOutcome/>", "zeroOutcome: only a <hyperRectangle>"),
        ('<hyperRectangle utility="1"><INCLUDES/><EXCLUDES/></hyperRectangle>', "only <INCLUDES>"),
        ('<hyperRectangle utility="1"><INCLUDES index="3"/></hyperRectangle>', "numeric issue 3"),
    ],
)
def test_a_nonlinear_profile_that_is_no_sum_of_rectangles_is_refused(body, message):
    nonlinear(body)
    with pytest.raises(zopa.InputError, match=rf"a\.xml, line 1: .*{message}"):
        load(".")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("genuis", "boats", "--out", "g.yaml"), "did you mean 'genius'"),
        (("genius", "nowhere", "--out", "g.yaml"), "nowhere: there is no such"),
        (("genius", ".", "--out", "g.yaml"), "found no GENIUS domain"),
        (("genius", "boats", "--out", "g.txt"), "must end in .yaml"),
        (("genius", "boats", "--out", "g.yaml", "--games", "x"), "--games does not apply"),
        (("genius", "boats", "--out", "g.yaml", "--encoding", "x"), "unknown encoding"),
        (("genius", "boats", "--out", "g.yaml", "--profiles", "owner"), "2 to 20 profiles, not 1"),
    ],
)
def test_bad_arguments(cli, arguments, message):
    write()
    assert message in cli("import", *arguments, status=2).stderr


def test_a_missing_extra_says_how_to_install_it():
    program = """
import importlib, sys, zopa
sys.modules.update(lxml=None, pettingzoo=None, inspect_ai=None)
for attempt in (
    lambda: zopa.import_game("genius", ".", "g.yaml"),
    lambda: importlib.import_module("zopa.interop.pettingzoo_env"),
    lambda: importlib.import_module("zopa.interop.inspect_task"),
):
    try:
        attempt()
    except zopa.InputError as error:
        print(error)
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    for extra in ("genius", "pettingzoo", "inspect"):
        assert f'install zopa with its `{extra}` extra, as in pip install ".[{extra}]"' in said
