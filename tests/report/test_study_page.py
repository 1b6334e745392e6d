import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import haggle
from playwright.sync_api import expect

import zopa

SCRIPTED = {"name": "s", "games": [haggle()], "lineups": [["linear", "conceder"]], "repeats": 2}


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
    expect(page.locator("#matrix .bounded")).to_contain_text(["3 of 12 missing"] * 2)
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
        pattern = r"welfare (\S+) to (\S+): (\d+)"
        low, high, count = map(float, re.search(pattern, bar.get_attribute("aria-label")).groups())
        bar.press("Enter")
        values = [float(text) for text in column(page, "Joint welfare")]
        assert len(values) == count
        assert all(low <= value <= high for value in values)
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


def test_a_fork_in_a_file_stands_beside_its_origin(visit, write_records):
    origin = zopa.play("price")
    source = write_records(origin.to_json(), zopa.fork(origin, 2, "conceder").to_json())
    page = visit(zopa.write_report(source, "report"))
    page.get_by_role("button", name="beside its origin").click()
    for side in (0, 1):
        frame = page.locator("#compare iframe").nth(side).content_frame
        expect(frame.locator(".turn[aria-current]")).to_have_id("turn-2")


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


def test_the_page_fits_a_phone(visit, index):
    assert visit(index, 390).evaluate("document.documentElement.scrollWidth") == 390


def test_a_report_card_with_episodes_to_come(visit):
    card = zopa.evaluate("hardliner", out="run", limit=4)
    page = visit(zopa.write_report("run", "report", pages=6))
    expect(page.locator(".lede")).to_have_text(card["verdict"])
    expect(page.locator("#differences .plot .bounds")).to_have_count(6)
    expect(page.locator("#sample")).to_contain_text("A sample of 6 of the")
    expect(page.locator("#list a")).to_have_count(6)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#count")).to_contain_text("26 to 50 of 840")
    page.get_by_label("Status", exact=True).select_option(label="Not yet played")
    expect(page.locator("#count")).to_contain_text("of 116 episodes")


def test_the_viewer_follows_a_run(visit):
    zopa.run(SCRIPTED, "run")
    with zopa.view("run") as viewer:
        page = visit(viewer.url)
        expect(page.locator("#count")).to_have_text("2 episodes")
        zopa.run({**SCRIPTED, "repeats": 3}, "run", amend="one more")
        expect(page.locator("#count")).to_have_text("3 episodes", timeout=20_000)
        expect(page.locator("#plan")).to_contain_text("one more")

        page.get_by_role("searchbox").fill("linear")
        zopa.run({**SCRIPTED, "repeats": 4}, "run", amend="and another")
        expect(page.locator("#live")).to_be_visible(timeout=20_000)
        expect(page.get_by_role("searchbox")).to_have_value("linear")
        page.locator("#list a").first.click()
        expect(page.locator("#map .plot > svg")).to_be_visible()


def test_a_cards_charts_and_cells_hold_just_the_episodes_that_they_count(visit):
    page = visit(Path(zopa.evaluate("hardliner", limit=5, report=True)["report"]))
    page.locator('#distribution [name="group"]').select_option("seat")
    totals = re.findall(
        r"n = (\d+)", " ".join(page.locator("#distribution text").all_text_contents())
    )
    assert sum(map(int, totals)) == 120
    page.locator("[data-lineups*='bayes vs boulware']").first.click()
    expect(page.locator("#count")).to_have_text("20 episodes")
