import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import haggle
from layout import collisions
from playwright.sync_api import expect

import zopa
from zopa.store import StoredRun


@pytest.fixture(scope="module")
def index(troubled, tmp_path_factory):
    return zopa.write_report(troubled, tmp_path_factory.mktemp("report"))


def column(page, title):
    titles = page.locator("#list th").all_inner_texts()
    return page.locator(f"#list td:nth-child({titles.index(title) + 1})").all_inner_texts()


def test_unknown_outcomes_give_bounds_and_stand_apart(visit, index, troubled):
    page = visit(index)
    expect(page.locator(".lede")).to_have_text(zopa.analyze(troubled)["summary"][0])
    chart = page.locator("#differences .plot")
    expect(chart.locator(".bounds")).to_have_count(1)
    expect(chart.locator(".interval, circle")).to_have_count(0)
    expect(page.locator("#welfare .plot .bounds")).to_have_count(1)
    expect(page.locator("#welfare .plot circle")).to_have_count(1)
    expect(page.locator("#matrix .bounded")).to_contain_text(["3 of 12 seats missing"] * 2)
    expect(page.locator("#why-bounds")).to_contain_text("3 episodes ended unknown")
    expect(page.locator("#undrawn")).to_contain_text("3 episodes")

    page.get_by_role("button", name="mock vs linear, unknown outcome: 3 episodes").click()
    assert column(page, "Efficiency") == ["unknown"] * 3
    page.locator("#selection").click()
    expect(page.locator("#count")).to_have_text("24 episodes")


def test_every_bar_lists_just_its_episodes(visit, index):
    page = visit(index)
    page.get_by_label("Measure", exact=True).select_option("joint_welfare")
    listed = []
    for bar in page.locator("#distribution [role=button]:has(.fill)").all():
        pattern = r"welfare (?:above (\S+), up to|exactly) (\S+): (\d+)"
        low, high, count = re.search(pattern, bar.get_attribute("aria-label")).groups()
        bar.press("Enter")
        values = [float(text) for text in column(page, "Joint welfare (points)")]
        assert len(values) == int(count)
        assert all(float(low or -1e-9) < value <= float(high) for value in values)
        listed += column(page, "Episode")
    assert len(set(listed)) == len(listed) == 21


def test_the_list_sorts_and_filters(visit, index):
    page = visit(index)
    for backwards in (False, True):
        page.locator("#list").get_by_role("button", name="Efficiency").click()
        *known, a, b, c = column(page, "Efficiency")
        assert known == sorted(known, key=float, reverse=backwards)
        assert {a, b, c} == {"unknown"}
    page.get_by_role("searchbox").fill("BOULWARE")
    expect(page.locator("#count")).to_have_text("12 episodes")
    page.get_by_label("Opener", exact=True).select_option(label="Buyer")
    expect(page.locator("#count")).to_have_text("6 episodes")
    page.locator("#matrix .bounded").first.click()
    assert column(page, "Matchup") == ["mock vs linear"] * 12
    page.locator("#frontier [name=game]").select_option(index=1)
    page.locator("#frontier [role=button]").first.press("Enter")
    assert set(column(page, "Game")) == {page.inner_text("#frontier [name=game] :checked")}


def test_a_failure_links_to_its_turn(visit, index):
    page = visit(index)
    page.locator("#failures tr", has_text="unreadable reply").get_by_role("link").first.click()
    expect(page.locator(".turn[aria-current] [data-flag=invalid_reply]").first).to_be_in_viewport()
    page.get_by_role("link", name="Study").click()
    expect(page.locator("h1")).to_have_text("troubled")


def test_two_episodes_side_by_side(visit, index):
    page = visit(index)
    names = column(page, "Episode")[:2]
    page.locator("#list input").nth(0).check()
    page.locator("#list input").nth(1).click()
    for side, name in enumerate(names):
        frame = page.locator("#compare iframe").nth(side).content_frame
        expect(frame.locator("main > .kicker")).to_contain_text(name)
        expect(frame.locator("#map .plot > svg")).to_be_visible()
    page.go_back()
    expect(page.locator("#compare")).to_be_hidden()


def test_a_fork_in_a_file_stands_beside_its_origin(visit, write_records):
    origin = zopa.play("price", "boulware,linear")
    fork = zopa.fork(origin, 1, "conceder,linear")  # the seller goes on as before, at turn 1
    source = write_records(origin.to_json(), fork.to_json())
    page = visit(zopa.write_report(source, "report"))
    page.get_by_role("button", name="beside its origin").click()
    for side in (0, 1):
        frame = page.locator("#compare iframe").nth(side).content_frame
        expect(frame.locator(".turn[aria-current]")).to_have_id("turn-2")
    scores = [zopa.score(each)[0] for each in (origin, fork)]
    for label, cells in {
        "Price": [f"{each['deal']['Price']} USD" for each in scores],
        "Surplus of Buyer": [f"{each['surplus']['Buyer']:g} points" for each in scores],
    }.items():
        row = page.locator("#compare tr", has=page.get_by_role("rowheader", name=label))
        expect(row.locator("td")).to_have_text(cells)


def test_downloads(visit, index, troubled, saved):
    page = visit(index)
    rows = list(csv.DictReader(io.StringIO(saved(page.locator("#save-episodes")))))
    got = {row["id"]: float(row["efficiency"]) if row["efficiency"] else None for row in rows}
    exact = {each["id"]: each["efficiency"] for each in zopa.score(troubled)}
    assert got == {name: value and float(f"{value:.6g}") for name, value in exact.items()}
    found = zopa.analyze(troubled)
    assert json.loads(saved(page.locator("#save-findings")))["analysis"] == dict(found)
    assert found["summary"][0] in saved(page.locator("#save-writeup"))
    picture = ElementTree.fromstring(saved(page.locator("#differences .save")))
    assert "url(#hatch)" in {node.get("fill") for node in picture.iter()}


def test_long_names_stay_whole_and_leave_room_for_the_figures(visit):
    names = [f"openrouter:meta-llama/{'llama4' * 7}@temperature=0.{n}" for n in (1, 2, 3)]
    study = {
        "games": [{"generate": "price", "families": 3, "category": "wide"}],
        "agents": dict(zip(names, ("linear", "boulware", "conceder"), strict=True)),
        "lineups": [names[:2], names[1:]],
        "cross": ["seat"],
    }
    zopa.run(study, "run")
    page = visit(zopa.write_report("run", "report", pages=0), 390)
    for width in (390, 1400):
        page.set_viewport_size({"width": width, "height": 900})
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert collisions(page) == []
        for chart in ("#differences", "#welfare", "#distribution"):
            text = "".join(page.locator(f"{chart} .plot text").all_text_contents())
            assert names[0] in text
            assert names[2] in text
        cells = page.locator("main :is(td, th)", has_text="llama4")
        assert max(cells.evaluate_all("all => all.map(cell => cell.offsetWidth)")) < width * 0.7
        assert cells.evaluate_all("all => all.every(c => c.scrollWidth <= c.offsetWidth)")


def shown(page):
    """What each control says, and what the page has drawn by it."""
    return (
        page.locator("select, [type=search]").evaluate_all("all => all.map(each => each.value)"),
        page.locator(".plot, #selection, #count, #list").all_inner_texts(),
    )


def test_back_and_a_reload_keep_every_choice(visit, index):
    page = visit(index, 390)
    untouched = shown(page)
    page.get_by_label("Measure of welfare").select_option("worst_off")
    page.get_by_label("Measure", exact=True).select_option("gini")
    page.locator("#distribution [name=group]").select_option("opener")
    page.locator("#frontier [name=lineup]").select_option("boulware vs linear")
    before = shown(page)
    page.locator("#frontier [role=button]").first.press("Enter")
    circle = page.get_attribute("#frontier [role=button]", "aria-label")
    assert circle.endswith(page.inner_text("#count"))
    page.go_back()
    expect(page.locator("#selection")).to_be_hidden()
    assert shown(page) == before

    page.locator("#matrix .bounded").first.click()
    page.get_by_role("searchbox").fill("mock")
    page.get_by_label("Opener", exact=True).select_option("Buyer")
    page.locator("#list").get_by_role("button", name="Efficiency").click()
    chosen = shown(page)
    page.locator("#list a").first.click()
    page.wait_for_url("**/episodes/*")
    page.go_back()
    assert shown(page) == chosen
    page.reload()
    assert shown(page) == chosen

    page.goto(f"{index.as_uri()}?only=[&measure=x&sort=-&page=-3&left=a&right=b&panels=x")
    assert shown(page) == untouched


def test_ties_have_a_bar_of_their_own_and_the_gap_is_explained(visit):
    prices = [50, 50, 50, 49, 51, 45, 55, 0, 100]  # the gap is 100 minus twice the price
    study = {"games": [haggle()], "lineups": [["linear"]], "repeats": 2}
    zopa.run({**study, "analysis": {"metric": "surplus_gap"}}, "run")
    page = visit(zopa.write_report("run", "report", pages=0))
    expect(page.locator("#meanings")).to_contain_text("the surplus of Buyer minus that of Seller")

    lines = [{"game": haggle(), "outcome": {"deal": {"Price": price}}} for price in prices]
    Path("deals.jsonl").write_text("\n".join(map(json.dumps, lines)))
    page = visit(zopa.write_report("deals.jsonl", "deals", pages=0))
    page.get_by_label("Measure", exact=True).select_option("surplus_gap")
    bars = page.locator("#distribution [role=button]")
    labels = bars.evaluate_all("all => all.map(bar => bar.ariaLabel.split('gap ')[1])")
    assert labels == [
        "below -90, down to -100: 1 episode",
        "below 0, down to -10: 2 episodes",
        "exactly 0: 3 episodes",
        "above 0, up to 10: 2 episodes",
        "above 90, up to 100: 1 episode",
    ]


def test_the_skills_of_a_field_card_fit_a_phone(visit, small_suites):
    card = zopa.evaluate("linear", suite="field", out="run")
    page = visit(zopa.write_report("run", "report", pages=0), 360)
    table = page.get_by_role("region", name="By skill")
    expect(table.locator("tbody tr")).to_have_count(len(card["skills"]))
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
    assert collisions(page) == []


def test_a_report_card_with_episodes_to_come(visit, small_suites):
    def interrupt(status):
        if status["finished"] > status["pending"]:
            raise KeyboardInterrupt

    card = zopa.evaluate("hardliner", suite="field", out="run", progress=interrupt)
    results = StoredRun("run").results
    pending = sum(each.status == "pending" for each in results)
    page = visit(zopa.write_report("run", "report", pages=6))
    expect(page.locator(".lede")).to_have_text(card["verdict"])
    expect(page.locator("#differences .plot .bounds").first).to_be_attached()
    expect(page.locator("#differences .plot .widened").first).to_be_attached()
    expect(page.locator("#sample")).to_contain_text("A sample of 6 of the")
    expect(page.locator("#progress")).to_contain_text("Stopped: ")
    expect(page.locator("#scripts")).to_contain_text("Holds firm, then concedes at the end")
    expect(page.locator("#list a")).to_have_count(6)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#count")).to_contain_text(f"26 to 50 of {len(results)}")
    page.get_by_label("Status", exact=True).select_option(label="Not yet played")
    expect(page.locator("#count")).to_contain_text(f"of {pending} episodes")


def test_a_cards_charts_and_cells_hold_just_the_episodes_that_they_count(visit):
    page = visit(Path(zopa.evaluate("hardliner", suite="field", limit=5, report=True)["report"]))
    page.locator('#distribution [name="group"]').select_option("seat")
    totals = re.findall(
        r"n = (\d+)", " ".join(page.locator("#distribution text").all_text_contents())
    )
    assert sum(map(int, totals)) == 5
    page.locator("[data-lineups*='linear vs field']").first.click()
    expect(page.locator("#count")).to_have_text("5 episodes")
