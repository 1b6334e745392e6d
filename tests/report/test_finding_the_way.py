"""Moving between a report's pages, by pointer, keyboard and phone."""

import csv
import json
import re
from pathlib import Path

import pytest
from builders import haggle
from playwright.sync_api import expect

import zopa
from zopa.report.html.progress import read_progress

STUDY = {
    "games": [{"generate": "split", "families": 8}],
    "lineups": [["linear", "boulware"], ["hardliner", "hardliner"], ["conceder", "boulware"]],
    "cross": ["opener"],
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """A run's report with every page, and one with none."""
    folder = tmp_path_factory.mktemp("way")
    zopa.run(STUDY, folder / "run")
    return [zopa.write_report(folder / "run", folder / f"{n}", pages=n) for n in (48, 0)]


def test_search_finds_what_the_list_shows_and_the_download_follows_it(visit, saved, reports):
    page = visit(reports[0])
    page.get_by_label("Search the episodes").fill("Out of time")
    expect(page.locator("#count")).to_have_text("16 episodes")
    button = page.get_by_role("button", name="Episodes (CSV): the 16 listed")
    rows = list(csv.DictReader(saved(button).splitlines()))
    assert [row["status"] for row in rows] == ["deadline"] * 16


def test_a_saved_chart_names_its_agents_and_its_choices(visit, saved, reports):
    page = visit(reports[0])
    page.get_by_label("Measure", exact=True).select_option("gini")
    chart = saved(page.locator("#distribution .save"))
    assert all(word in chart for word in ("Agents: ", "conceder", "Distribution of · Gini"))
    page = visit(zopa.write_report(zopa.play("price", "linear,boulware"), "one.html"))
    assert "Buyer: linear, Seller: boulware" in saved(page.locator("#offers .save"))


def test_the_way_back_keeps_the_filters(visit, reports):
    page = visit(reports[0])
    page.get_by_label("Search the episodes").fill("conceder")
    page.locator("#list a").first.click()
    page.reload()
    page.get_by_role("link", name="← Study").click()
    expect(page.locator("#count")).to_have_text("16 episodes")
    expect(page.locator("#list")).to_be_in_viewport()


def test_an_episode_without_a_page_still_shows_its_outcome(visit, reports, cli):
    page = visit(reports[1])
    page.locator("#distribution [role=button]").first.click()
    expect(page.locator("#unpaged")).to_contain_text("No page for")
    page.locator("#list tbody button").first.click()
    expect(page.locator("#compare")).to_contain_text("Surplus of")
    cli(*page.locator("#compare code").inner_text().split()[1:], "--out", "one.html")
    page.go_back()
    expect(page.locator("#compare")).to_be_hidden()


@pytest.mark.parametrize("chart", ["#map", "#offers", "#regret-hindsight"])
def test_back_undoes_a_click_on_a_chart(visit, chart):
    page = visit(zopa.write_report(zopa.play("delivery"), "one.html"))
    page.locator(f"{chart} [role=button][aria-label*='P2']").first.press("Enter")
    expect(page).to_have_url(re.compile("#turn-1$"))
    page.go_back()
    expect(page.locator(chart)).to_be_in_viewport()


def test_an_episode_leads_back_to_its_leaderboard(visit, small_suites):
    runs = [zopa.evaluate(name, out=name, suite="field")["run"] for name in ("linear", "random")]
    page = visit(Path(zopa.compare(runs, out="board", report=True)["report"]))
    page.locator("#moved a").first.click()
    expect(page.locator(".parties li", has_text="your agent")).to_contain_text(
        re.compile("linear|random")
    )
    page.get_by_role("link", name="← Leaderboard").click()
    expect(page.locator("#ranking")).to_contain_text("random")


def test_the_start_of_any_id_names_its_episode(cli):
    ids = ["conv-8f3a-one", "conv-9b1c-two", "conv-9b1c-two-more"]
    records = [{**zopa.play("price").to_json(), "id": name} for name in ids]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    for typed, name in (("conv-8f3", ids[0]), (ids[1], ids[1])):
        cli("report", "log.jsonl", "--episode", typed, "--out", "one.html")
        assert f"<code>{name}</code>" in Path("one.html").read_text()
    assert "several" in cli("report", "log.jsonl", "--episode", "conv-9b1", status=2).stderr


def test_the_failures_are_a_few_tab_stops_away_and_arrows_reach_every_mark(visit, reports):
    page = visit(reports[0])
    past = "() => !!document.activeElement.closest('#failures, #episodes')"
    stops = next(n for n in range(200) if page.keyboard.press("Tab") or page.evaluate(past))
    assert stops < 40
    bars = page.locator("#distribution [role=button]")
    bars.first.press("ArrowRight")
    expect(bars.nth(1)).to_be_focused()
    page.keyboard.press("End")
    expect(bars.last).to_be_focused()


def test_a_phone_shows_each_outcome_without_scrolling(visit, reports):
    page = visit(reports[0], 360)
    box = page.locator("#list .badge").first.bounding_box()
    assert box["x"] + box["width"] < 360


def test_the_public_record_goes_no_further_than_an_episode(visit, reports):
    page = visit(reports[0])
    page.locator("#list a").first.click()
    page.get_by_role("switch").check()
    page.get_by_role("link", name="← Study").click()
    assert not re.search(r"\d", page.locator("main").inner_text())
    page.get_by_role("switch").click()
    expect(page.locator("#welfare svg.chart").first).to_be_visible()


def test_the_public_record_has_no_sealed_offer_that_was_never_opened(visit):
    offer = {"party": "Buyer", "action": "propose", "deal": {"Price": 37}, "message": "Sealed!"}
    stopped = {"game": haggle(sealed_openings=True), "turns": [offer], "status": "unknown"}
    for beside in (None, stopped):
        page = visit(zopa.write_report(stopped, "one.html", beside=beside))
        expect(page.locator("main")).to_contain_text("37")
        page.get_by_role("switch").check()
        assert not re.search("37|Sealed!|proposes", page.locator("main").inner_text())


def test_a_card_counts_its_agents_episodes_and_says_where_it_sat(visit, provider, small_suites):
    provider.policy = lambda body: "no move"
    card = zopa.evaluate(provider.agent(), out="run", budget="0.05", concurrency=1)
    played = f"Stopped: {card['planned'] - card['pending']} of {card['planned']} episodes played"
    assert 0 < card["pending"] < card["planned"]
    assert read_progress(Path("run"), False).sentence.startswith(played)
    page = visit(zopa.write_report("run", "report", pages=4), 360)
    expect(page.locator("#progress")).to_contain_text(played)
    result = page.get_by_role("region", name="Against what").locator(".badge").first.bounding_box()
    assert result["x"] + result["width"] < 360
    link = page.locator("#failures .moments a").first
    party = link.inner_text().partition(" as ")[2]
    link.click()
    expect(page.locator(".parties li", has_text="your agent").locator("b")).to_have_text(party)


def test_a_phone_shows_the_reading_of_each_pair_without_scrolling(visit, reports):
    page = visit(reports[0], 360)
    for badge in page.get_by_role("region", name="Paired differences").locator(".badge").all():
        assert (box := badge.bounding_box())["x"] + box["width"] < 360


def test_a_page_of_transcripts_counts_one_way(shared):
    source = shared / "episodes" / "opus-and-one-script.jsonl"
    page = zopa.write_report(source, "report", pages=0).read_text()
    assert "That pools" not in page
    assert "80 seats; 2 with no share" in page
    assert len(zopa.analyze(source, by="lineup")["groups"]) == 1


def test_games_that_share_a_family_are_not_called_one_game():
    records = [
        {"game": haggle(limit=limit), "outcome": {"deal": {"Price": 40}}} for limit in range(50, 61)
    ]
    page = zopa.write_report(records, "report", pages=0).read_text()
    assert ("11 games" in page, "There is one game" in page) == (True, False)
