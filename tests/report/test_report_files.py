import html
import json
import re
import shlex
import signal
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from builders import haggle, record, study
from mock_provider import Raw

import zopa
from zopa.api.closing import closing_report
from zopa.library import load_game
from zopa.report.html.bill import Bill
from zopa.report.html.calls import system_prompt
from zopa.report.html.deal_map import CLOSABLE, DOMINATED, DealMap
from zopa.study import RunTally
from zopa.web.viewer import Viewer

DEAL = {"game": haggle(), "outcome": {"deal": {"Price": 50}}}


def fetch(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read().decode()


def every_text(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return "".join(path.read_text(encoding="utf-8") for path in files)


def test_one_episode_is_a_file_and_more_are_a_folder(cli, write_records):
    one = write_records({**DEAL, "id": "a"}, name="one.json")
    assert cli("report", one, "--json").json == {"report": "one.html"}
    many = write_records(*({**DEAL, "id": name} for name in ("a", "../up", "A", "a")))
    assert "index.html" in cli("report", many, "--out", "site").stdout
    pages = {path.name for path in Path("site/episodes").iterdir()}
    assert pages == {"a.html", "_1.html", "_2.html", "_3.html"}
    cli("report", many, "--episode", "../up", "--out", "picked.html")
    assert "<code>../up</code>" in Path("picked.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.json"], "missing.json"),
        (["one.json", "--out", "one.json"], "would replace its own source"),
        (["records.jsonl", "--out", "page.html"], "is a folder"),
        (["records.jsonl", "--out", "one.json"], "it is a file"),
        (["records.jsonl", "--out", "mine"], "zopa did not write it"),
        (["records.jsonl", "--episode", "nobody"], "holds no episode"),
        (["records.jsonl", "--pages", "-1"], "pages"),
        (["one.json", "--beside", "records.jsonl", "--out", "x.html"], "several episodes"),
        (["one.json"], "one.html: zopa did not write it"),
        (["mine"], "not a run folder"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(cli, write_records, arguments, cause):
    write_records(DEAL, name="one.json")
    write_records(DEAL, DEAL)
    Path("one.html").write_text("my page")
    Path("mine").mkdir()
    Path("mine/index.html").write_text("my site")
    before = every_text(".")
    assert cause in cli("report", *arguments, status=2).stderr
    assert every_text(".") == before


def test_a_public_copy_replaces_every_private_page(troubled):
    zopa.write_report(troubled, "report")
    assert "private musing" in every_text("report")
    zopa.export(troubled, public="public")
    zopa.write_report("public", "report", pages=12)
    text = every_text("report")
    assert "private musing" not in text
    assert "could not be used" not in text  # from a prompt
    assert len(list(Path("report/episodes").iterdir())) == 12


def test_a_fork_finds_its_origin_in_a_run(troubled):
    origin = next(each for each in troubled.transcripts() if each.status == "agreement")
    page = zopa.write_report(zopa.fork(origin, 1, "linear"), "pair.html", beside=troubled)
    assert f"Origin: {origin.id}" in page.read_text(encoding="utf-8")


def test_only_a_small_run_gets_a_report_at_its_end():
    zopa.run({"games": [haggle()], "lineups": [["linear"]], "repeats": 2}, "run")
    assert closing_report(Path("run"), RunTally(100_000)) is None
    assert not Path("run/report").exists()
    assert closing_report(Path("run"), RunTally(2)) == "run/report/index.html"


@pytest.mark.parametrize("name", ["northgate", "price", "ultimatum"])
def test_the_map_agrees_with_the_solver(name):
    standings = [deal[0] for deal in DealMap(load_game(name)).backdrop["deals"]]
    counts = zopa.solve(name)["counts"]
    assert len(standings) == counts["deals"]
    assert len(standings) - standings.count(DOMINATED) == counts["pareto"]
    assert standings.count(CLOSABLE) == counts["acceptable_pareto"]


def test_a_partial_bill_never_passes_for_the_whole():
    priced = {"usage": {"prompt_tokens": 10, "completion_tokens": 2}, "cost_usd": "0.25"}
    assert Bill.of([priced, {"charge": "released"}]).cost == "$0.250"
    partial = Bill.of([priced, {"cost_usd": "NaN", "usage": {"input_tokens": True}}])
    assert (partial.cost, partial.tokens(partial.tokens_in)) == ("≥ $0.250", "≥ 10")


@pytest.mark.parametrize(
    "body",
    [
        {"messages": [{"role": "system", "content": "Be firm."}]},
        {"input": [{"role": "developer", "content": [{"type": "text", "text": "Be firm."}]}]},
        {"instructions": "Be firm."},
        {"system": [{"type": "text", "text": "Be firm."}]},
        {"systemInstruction": {"parts": [{"text": "Be firm."}]}},
    ],
)
def test_the_system_prompt_is_found_in_each_format(body):
    assert system_prompt({"request": json.dumps(body)}) == "Be firm."


def test_the_viewer_serves_pages_and_no_files(troubled):
    Path("secret.txt").write_text("secret")
    with zopa.view(troubled) as viewer:
        assert urlsplit(viewer.url).hostname == "127.0.0.1"
        assert fetch(viewer.url, f"/episodes/{next(troubled.transcripts()).id}.html")[0] == 200
        for path in ("/run.sqlite", "/secret.txt", "/../secret.txt", "/episodes/../run.sqlite"):
            assert fetch(viewer.url, path)[0] == 404
        assert fetch(viewer.url, "/", Host="elsewhere.invalid")[0] == 403
        with pytest.raises(zopa.InputError, match="choose another"):
            zopa.view(troubled, port=urlsplit(viewer.url).port)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_view_finds_the_latest_run_and_stops_cleanly(cli):
    assert "no run here" in cli("view", status=2).stderr
    zopa.run({"name": "latest", "games": [haggle()], "lineups": [["linear"]], "repeats": 2})
    with subprocess.Popen(
        [sys.executable, "-m", "zopa", "view", "--json"],
        stdout=subprocess.PIPE,
        # A test runner in the background passes on a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert "<h1>latest</h1>" in fetch(url, "/")[1]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_one_episode_leaves_a_studys_page_in_place(troubled):
    index = zopa.write_report(troubled, "site")
    before = index.read_bytes()
    assert zopa.write_report(zopa.play("price"), "site").name == "episode.html"
    assert index.read_bytes() == before


def test_a_deal_at_a_loss_is_not_praised_for_its_efficiency():
    ruinous = record(haggle(), ("Buyer", "propose", {"Price": 0}), ("Seller", "accept", "P1"))
    page = zopa.write_report(ruinous, "deal.html").read_text()
    assert ("It leaves Seller worse off" in page, "It captures" in page) == (True, False)


def section(folder, title):
    text = Path(folder, "findings.md").read_text()
    return text.partition(f"## {title}")[2].partition("\n## ")[0]


def test_a_runs_exported_transcripts_give_the_runs_own_tables(provider):
    provider.script = [Raw(400, {"error": {"message": "The prompt is too long."}})]
    plan = study(provider.agent(), cross=["seat"], analysis={"metric": "share"}, concurrency=1)
    zopa.run(plan, "run")
    zopa.run(plan, "run", retry_unknown=True)
    zopa.export("run", "transcripts", "all.jsonl")
    pages = [zopa.write_report("run", "a"), zopa.write_report("all.jsonl", "b")]
    assert "bounds" in section("a", "Welfare by matchup")
    assert section("b", "Welfare by matchup") == section("a", "Welfare by matchup")
    ours, theirs = (
        json.loads(re.search(r'id="data">(.*?)</script>', page.read_text())[1]) for page in pages
    )
    assert theirs["labels"] == ours["labels"]
    assert theirs["origins"] == ours["origins"] != []


def test_calls_of_another_harness_may_hold_anything(write_records):
    odd = {"invalid": {"why": "odd"}, "strict_json": "perhaps"}
    turns = [{"party": "Buyer", "action": "walk", "calls": [odd]}]
    records = write_records(*[{"game": haggle(), "turns": turns}] * 2)
    conduct = zopa.analyze(records)["conduct"]["unnamed"]
    assert (conduct["failures"]["invalid_reply"]["count"], conduct["strict_json"]) == (2, None)
    assert zopa.write_report(records, "report").is_file()


@pytest.mark.parametrize("exported", [False, True])
def test_the_hints_for_more_pages_work_as_typed_from_any_folder(cli, monkeypatch, exported):
    source = Path("Ann's run")
    zopa.run({"games": [haggle()], "lineups": [["linear"]], "repeats": 3}, source)
    if exported:
        zopa.export(source, "transcripts", source := Path("Ann's $file.jsonl"))
    page = zopa.write_report(source, "report", pages=1).read_text(encoding="utf-8")
    hints = page.partition('id="sample"')[2].partition("</div>")[0]
    commands = [html.unescape(each) for each in re.findall(r"<code>zopa (.*?)</code>", hints)]
    monkeypatch.setattr(Viewer, "wait", Viewer.close)
    monkeypatch.chdir("report")
    served, every, one = (cli(*shlex.split(each), "--json").json for each in commands)
    assert Path(served["run"]).name == source.name
    assert len(list(Path(every["report"]).parent.glob("episodes/*"))) == 3
    assert Path(one["report"]).is_file()


def test_a_published_copys_page_does_not_tell_where_it_was_kept(troubled):
    zopa.export(troubled, public="public")
    zopa.write_report("public", "report", pages=1)
    assert "zopa view public<" in every_text("report")
    assert str(Path.cwd()) not in every_text("report")


def test_a_count_of_seats_is_not_called_episodes():
    units = {}
    for lineup in (["linear", "linear"], ["linear", "conceder"]):
        zopa.run({"games": [haggle()], "lineups": [lineup], "repeats": 2}, lineup[1])
        rates = zopa.analyze(lineup[1])["conduct"]["linear"]["failures"]
        units[lineup[1]] = [(rates[f]["of"], rates[f]["unit"]) for f in ("missed_deal", "stalled")]
    assert units == {
        "linear": [(4, "seats"), (2, "episodes with a zone")],
        "conceder": [(2, "episodes"), (2, "episodes with a zone")],
    }


def test_the_report_that_ends_a_large_run_of_scripts_says_how_many_episodes_it_counted():
    plan = {"games": [haggle(rounds=2)], "lineups": [["hardliner", "hardliner"]], "repeats": 2_001}
    page = Path(zopa.run(plan, "run", report=True)["report"]).read_text(encoding="utf-8")
    assert "Counted in 300 episodes" in page
