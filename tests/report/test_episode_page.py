import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import council, haggle, record
from layout import collisions
from playwright.sync_api import expect

import zopa
from zopa.referee.regret import regrets
from zopa.report.html.oracles import oracle_values

NASTY = "</script><img src=x onerror=alert(1)><!--\x1b[31m\u202e"
SHOWN = r"</script><img src=x onerror=alert(1)><!--\x1b[31m\u202e"
LINEUPS = {"northgate": "linear,boulware,conceder", "price": "linear", "tickets": "linear"}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp("pages"), {}
    for game, agents in LINEUPS.items():
        transcript = zopa.play(game, agents)
        pages[game] = (transcript, zopa.write_report(transcript, folder / f"{game}.html"))
    return pages


def tiles(page):
    return dict(
        page.eval_on_selector_all(
            ".tile", "all => all.map(t => [t.children[0].textContent, t.children[1].textContent])"
        )
    )


def labels_on_the_frontier(page):
    return page.evaluate(
        """() => [...document.querySelectorAll("#map .label")].filter((label) => {
          const { x, y, width, height } = label.getBBox();
          const dots = [...document.querySelectorAll("#map .plot :is(.closable, .blocked)")]
            .flatMap((path) => [...path.getAttribute("d").matchAll(/M([\\d.]+) ([\\d.]+)/g)]);
          return dots.some(([, a, b]) => a > x && a < x + width && b > y && b < y + height);
        }).map((label) => label.textContent)"""
    )


def spot(page, name):
    return page.locator("#map").get_by_role("button", name=re.compile(rf"(^|, ){name}(,|$)"))


def current(page):
    return page.locator(".turn[aria-current]")


@pytest.mark.parametrize("game", LINEUPS)
def test_the_map_explains_pins_and_jumps(visit, played, game):
    transcript, path = played[game]
    page, (scores,) = visit(path), zopa.score(transcript)
    assert tiles(page)["Efficiency"] == f"{scores['efficiency']:.3f}"
    assert tiles(page)["Distance to Nash"] == f"{scores['nash_distance']:.3f}"

    spot(page, "Nash").focus()
    expect(page.locator("#tip")).to_contain_text("greatest product of surpluses")
    page.locator("#references").get_by_role("button", name="Nash", exact=True).click()
    nash = zopa.solve(game)["reference_points"]["nash"]["surplus"]
    rows = [row.split("\t") for row in page.locator("#pinned tbody tr").all_inner_texts()]
    assert {row[0].strip(): float(row[2]) for row in rows} == nash

    spot(page, "P2").locator(".target").hover()
    expect(page.locator("#tip")).to_contain_text("ranked by share of its ideal")
    spot(page, "P2").locator(".target").click()
    expect(current(page)).to_be_in_viewport()
    expect(current(page).locator(".move-summary")).to_have_text(re.compile("proposes P"))
    expect(page.locator("#pinned")).to_contain_text("P2 by")

    page.locator("#regret-hindsight").get_by_role("button", name=re.compile("^Turn 3,")).click()
    expect(current(page)).to_have_id("turn-3")
    for key, turn in (("j", 4), ("k", 3), ("k", 2)):
        page.keyboard.press(key)
        expect(current(page)).to_have_id(f"turn-{turn}")
    page.locator(".rail a").nth(5).click()
    expect(page.locator("#turn-5")).to_be_focused()


@pytest.mark.parametrize("game", LINEUPS)
@pytest.mark.parametrize("width", [1400, 390])
def test_labels_stay_apart_and_the_page_fits(visit, played, game, width):
    page = visit(played[game][1], width, "dark")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert collisions(page) == []
    assert page.locator("#map .label").count() >= 3
    if width < 500:
        assert labels_on_the_frontier(page) in ([], ["Agreed"])
    page.get_by_role("button", name="Zoom in").click()
    page.locator("#references button").first.click()
    assert collisions(page) == []


def test_pan_zoom_layers_and_plain_deals(visit, played, saved):
    page = visit(played["tickets"][1])
    expect(page.locator("#map figcaption")).to_contain_text("a random sample of 800")
    chart = page.locator("#map .plot > svg")
    chart.scroll_into_view_if_needed()

    def nash():
        return spot(page, "Nash").locator(".target").get_attribute("cx")

    start, box = nash(), chart.bounding_box()
    x, y = map(float, re.findall(r"[\d.]+", chart.locator(".dominated").get_attribute("d"))[:2])
    page.mouse.click(box["x"] + x, box["y"] + y)
    expect(page.locator("#pinned")).to_contain_text("Dominated")
    page.keyboard.press("n")
    expect(page.locator("#pinned")).to_contain_text("On the frontier")

    page.keyboard.press("+")
    zoomed = nash()
    page.mouse.move(box["x"] + 200, box["y"] + 400)
    page.mouse.down()
    page.mouse.move(box["x"] + 140, box["y"] + 400, steps=3)
    page.mouse.up()
    assert zoomed != start
    assert float(nash()) == pytest.approx(float(zoomed) - 60, abs=1)
    page.get_by_role("button", name="Reset").click()
    assert nash() == start

    page.mouse.move(box["x"] + 200, box["y"] + 400)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -40)
    page.keyboard.up("Control")
    expect(chart).to_have_class("chart zoomed")

    picture = ElementTree.fromstring(saved(page.locator("#map .save")))
    assert {"Surplus of Buyer (points)", "Dominated"} <= set(picture.itertext())
    page.get_by_label("Reference point", exact=True).uncheck()
    expect(spot(page, "Nash")).to_have_count(0)


def test_the_published_northgate(visit, shared):
    path = zopa.write_report(shared / "episodes" / "northgate.json", "northgate.html")
    assert path.stat().st_size < 600_000
    page = visit(path)
    assert tiles(page)["Hindsight regret"] == "52.6 points"
    assert tiles(page)["Tokens and cost"] == "none recorded"
    assert collisions(page) == []
    heights = [spot(page, name).locator(".target").get_attribute("cy") for name in ("P1", "P3")]
    assert heights[0] != heights[1]  # both leave someone below a threshold
    expect(page.locator("#turn-1 [data-panel=prompt]")).to_contain_text("reconstructed")
    expect(page.locator("#turn-0 [data-panel=prompt]")).to_have_count(0)  # a script's turn


def test_panels_forfeits_and_the_public_record(visit, troubled):
    transcript = next(t for t in troubled.transcripts() if any(turn.invalid for turn in t.turns))
    page = visit(zopa.write_report(transcript, "page.html"))
    last = [n for n, turn in enumerate(transcript.turns) if turn.calls][-1]
    page.get_by_role("button", name="Expand all").click()
    exact = page.locator(f"#turn-{last} [data-request]")
    expect(exact).not_to_be_empty()
    assert exact.text_content() == transcript.turns[last].calls[0]["request"]
    expect(page.locator(f"#turn-{last} [data-panel=prompt] summary")).to_have_text("Prompt stored")
    expect(page.locator(".system summary")).to_contain_text("stored")
    forfeit = page.locator(".turn.forfeited")
    expect(forfeit.locator(".move-summary")).to_have_text("turn forfeited")
    expect(forfeit).to_contain_text("2 failed attempts")

    private = ("private musing", "<b>thing</b>", "oracle", "no_object", "Surplus")
    assert all(text in page.inner_text("#transcript") for text in private)
    page.get_by_role("switch").check()
    public = page.inner_text("#transcript")
    assert not any(text in public for text in private)
    assert "You are " not in page.inner_text("body")
    assert "Let me think." in public
    assert "not a chosen move" in public
    page.get_by_role("switch").uncheck()
    page.get_by_role("button", name="Collapse all").click()
    expect(page.locator("#transcript details[open]")).to_have_count(0)


def test_an_unknown_outcome_has_no_figures(visit, troubled):
    transcript = next(t for t in troubled.transcripts() if t.status == "unknown")
    page = visit(zopa.write_report(transcript, "page.html"))
    assert {value.lower() for value in list(tiles(page).values())[:9]} == {"unknown"}
    expect(page.locator(".turn.failed")).to_contain_text("refused by policy")


def test_markup_and_escapes_show_as_text(visit, write_records):
    game = json.loads(json.dumps(council(2)).replace('"Plan"', '"<i>Plan"'))
    game["parties"][0]["name"] = "<u>A</u>"
    call = {"prompt": NASTY, "request": NASTY, "reply": {"odd": NASTY}, "usage": "lots", "cost": []}
    turns = [
        {"party": "<u>A</u>", "action": "propose", "deal": {"<i>Plan": "z"}, "message": NASTY},
        {"party": "B", "action": "accept", "offer_id": "P1", "scratchpad": NASTY, "calls": [call]},
    ]
    entry = {"id": NASTY, "game": game, "seats": {"B": NASTY}, "turns": turns}
    source = write_records(entry)
    page = visit(zopa.write_report(source, "page.html"))
    page.get_by_role("button", name="Expand all").click()
    for place in ("blockquote", ".scratchpad", "[data-request]", ".parties", "#parties"):
        expect(page.locator(place)).to_contain_text(SHOWN)
    expect(page.locator("#pinned")).to_contain_text("<u>A</u>")
    expect(page.locator("#pinned")).to_contain_text("<i>Plan")
    assert tiles(page)["Tokens and cost"] == "unknown"
    expect(page.locator("img, u")).to_have_count(0)

    study = visit(zopa.write_report(write_records(entry, entry), "many"))
    expect(study.locator("#list")).to_contain_text(SHOWN)
    expect(study.locator("#matrix")).to_contain_text(SHOWN)
    expect(study.locator("img, u")).to_have_count(0)
    assert r"\<img" in Path("many/findings.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"outcome": {"deal": {"Price": 80}}}, "leaves Buyer worse off than with no deal"),
        ({"outcome": {"deal": None}, "game": haggle(limit=20)}, "That is right"),
        ({}, "the outcome is unknown"),
    ],
)
def test_records_without_turns(visit, write_records, keys, says):
    page = visit(zopa.write_report(write_records({"game": haggle(), **keys}), "page.html"))
    expect(page.locator(".lede")).to_contain_text(says)
    expect(page.locator("#map .plot .blocked")).to_have_count(1)


def test_sealed_offers_take_the_numbers_that_were_drawn(visit):
    transcript = record(
        haggle(sealed_openings=True, opening="middle"),
        ("Buyer", "propose", {"Price": 35}),
        ("Seller", "propose", {"Price": 65}),
        ("Buyer", "accept", "P2"),
        sealed_order=["Seller", "Buyer"],
    )
    page = visit(zopa.write_report(transcript, "page.html"))
    assert page.locator(".move-summary").all_inner_texts() == [
        "proposes P3",
        "proposes P2",
        "accepts P2",
    ]
    expect(page.locator(".lede")).to_contain_text("the offer of Seller (Price: 65)")
    spot(page, "P1").focus()
    expect(page.locator("#tip")).to_contain_text("P1 by the mediator")


def test_a_fork_parts_from_its_origin_at_the_first_move_that_differs(visit):
    origin = zopa.play("delivery", "boulware,linear")
    fork = zopa.fork(origin, 1, "conceder,linear")
    moves = [[turn.move for turn in each.turns] for each in (origin, fork)]
    parting = next(n for n, (a, b) in enumerate(zip(*moves, strict=False)) if a != b)
    assert parting > 1
    page = visit(zopa.write_report(fork, "pair.html", beside=origin), 390)
    expect(page.locator("#moves .shared")).to_have_count(parting)
    expect(page.locator("#moves th", has_text="they part here")).to_contain_text(str(parting))
    left = page.locator("iframe").first.content_frame
    expect(left.locator(".turn[aria-current]")).to_have_id(f"turn-{parting}")
    assert page.evaluate("scrollY") == 0

    rows = [row.split("\t") for row in page.locator("#figures tbody tr").all_inner_texts()]
    figures = {name: cells for name, *cells in rows}
    for side, (scores,) in enumerate(map(zopa.score, (origin, fork))):
        assert figures["Price"][side] == f"{scores['deal']['Price']} USD"
        assert figures["Surplus of Seller"][side] == f"{scores['surplus']['Seller']:.4g} points"
    page.get_by_role("switch").check()
    assert "Surplus" not in page.inner_text("#figures")
    expect(left.locator("#sheets")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_fork_that_changes_only_words_never_parts():
    offer, walk = ("Buyer", "propose", {"Price": 35}), ("Seller", "walk")
    quiet = record(haggle(), offer, walk)
    talking = quiet.to_json()
    talking["turns"][1]["message"] = "Goodbye."
    Path("talking.json").write_text(json.dumps(talking))
    page = zopa.write_report(quiet, "pair.html", beside="talking.json").read_text()
    assert "No move differs. The words differ from turn 1." in page
    assert "they part here" not in page


def test_the_public_record_is_the_same_whatever_the_secrets(visit, write_records):
    def page_of(name, limit, secret):
        game = haggle(limit=limit)
        game["parties"][0]["role"] = secret
        call = {"prompt": secret, "reply": secret, "cost_usd": limit}
        turns = [
            {"party": "Buyer", "action": "propose", "deal": {"Price": 50}, "message": "Fifty."},
            {"party": "Seller", "action": "accept", "offer_id": "P1"},
        ]
        turns = [{**turn, "scratchpad": secret, "calls": [call]} for turn in turns]
        source = write_records({"id": "same", "game": game, "turns": turns})
        return zopa.write_report(source, f"episodes/{name}.html").resolve()

    Path("episodes").mkdir()
    first, second = page_of("a", 70, "one secret"), page_of("b", 20, "another")
    page = visit(first)
    whole = page.inner_text("body")
    page.get_by_role("switch").check()
    public = page.inner_text("body")
    page.goto(second.as_uri())
    expect(page.get_by_role("switch")).to_be_checked()
    assert page.inner_text("body") == public
    assert "Fifty." in public
    expect(page.locator("main svg:visible")).to_have_count(0)
    page.get_by_role("switch").uncheck()
    assert page.inner_text("body") != whole


def test_a_move_is_advised_only_if_it_is_worth_more(played):
    transcript = played["northgate"][0]
    for oracle in oracle_values(transcript, ["hindsight", "private"])[0]:
        assert {bool(turn.better) for turn in oracle.turns} == {True, False}
        for turn, exact in zip(oracle.turns, regrets(transcript, oracle.name), strict=True):
            values = [each.move["value"] for each in turn.better]
            assert all(value > exact.played + 1e-9 for value in values)
            assert max(values, default=exact.played) == pytest.approx(exact.played + exact.regret)
            waiting = [value for move, value in exact.options.items() if move.action == "none"]
            for move, _ in turn.better:
                assert move["action"] == "none" or [pytest.approx(move["value"])] != waiting


def test_deals_are_named_by_their_terms_and_figures_have_units(visit, played):
    transcript, path = played["tickets"]
    page, (scores,) = visit(path), zopa.score(transcript)
    issue, term = next(iter(scores["deal"].items()))
    assert not re.search(r"P\d", page.inner_text(".lede"))
    for place in (".lede", ".turn:last-child .voted"):
        expect(page.locator(place)).to_contain_text(f"{issue}: {term}")
    for name in ("Joint welfare", "Worst-off", "Nash welfare", "Hindsight regret"):
        assert tiles(page)[name].endswith(" points")
    panels = page.locator("[data-panel=hindsight]", has_text="no regret")
    expect(panels.first).to_contain_text("No other move is worth more")
    expect(panels.locator(".better")).to_have_count(0)


def test_the_address_keeps_the_turn_and_the_pinned_deal(visit, played):
    page = visit(played["price"][1], 390)
    page.locator("#turn-2 .deal").click()
    expect(current(page)).to_have_id("turn-2")
    assert page.url.endswith("#turn-2")
    page.locator(".rail a").nth(5).click()
    page.go_back()
    expect(current(page)).to_have_id("turn-2")

    def price():
        return page.inner_text("#pinned dd")

    page.locator("#turn-2").get_by_role("button", name="Show on the map").click()
    offered = price()
    assert offered == page.inner_text("#turn-2 .deal dd")
    assert offered.endswith(" USD")
    page.keyboard.press("n")
    beside = price()
    assert abs(int(beside.split()[0]) - int(offered.split()[0])) == 1
    page.keyboard.press("j")
    page.reload()
    expect(current(page)).to_have_id("turn-3")
    assert price() == beside
    page.keyboard.press("p")
    assert price() == offered

    page.locator("#regret-hindsight [role=button]").nth(3).hover()
    expect(page.locator("#tip")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator("#tip")).to_be_hidden()
    rail = page.locator(".rail").bounding_box()
    assert current(page).bounding_box()["y"] >= rail["y"] + rail["height"]


def test_large_figures_and_long_names_fit_a_phone(visit):
    game = haggle()
    game["issues"] = {"Price": {"min": 0, "max": 5_000_000, "step": 50_000}}
    names = ["The_Consolidated_Metropolitan_Water_and_Sewerage_Authority", "Seller"]
    game["parties"] = [
        {"name": name, "scores": {"Price": line}, "threshold": 1_250_000}
        for name, line in zip(names, ({0: 5e6, 5e6: 0}, {0: 0, 5e6: 5e6}), strict=True)
    ]
    page = visit(zopa.write_report(zopa.play(game, "linear"), "page.html"), 340)
    assert collisions(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_notebook_frames_the_page(visit, played, troubled):
    cells = played["price"][0]._repr_html_() + troubled._repr_html_()
    Path("notebook.html").write_text(f"<meta charset=utf-8>{cells}", encoding="utf-8")
    page = visit(Path("notebook.html"))
    episode, study = (page.locator("iframe").nth(cell).content_frame for cell in (0, 1))
    episode.get_by_role("link", name="Transcript").click()
    episode.locator(".rail a").nth(2).click()
    expect(episode.locator(".turn[aria-current]")).to_have_id("turn-2")
    expect(study.locator("#count")).to_have_text("24 episodes")


def test_the_theme_switch_overrides_the_system(visit, played):
    page = visit(played["price"][1], theme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(252, 251, 248)")
