import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from builders import haggle, record, study

import zopa

HOSTILE = "[red]x[/red]\x1b]0;owned\x07\x9b2J"


@pytest.fixture
def files():
    Path("study.json").write_text(json.dumps(study("linear", 2, analysis={"by": "opener"})))
    zopa.run("study.json", "run")
    zopa.play("northgate", "linear", out="t.json")


@pytest.mark.parametrize(
    ("command", "word", "key"),
    [
        ("solve northgate", "kalai_smorodinsky", "reference_points"),
        ("play delivery --opener seller", "Seller proposed P1", "turns"),
        ("score t.json --oracle private", "private oracle", "regret"),
        ("score run", "2 episodes", "flags"),
        ("fork t.json --turn 5 --agents conceder", "efficiency", "origin"),
        ("run study.json --out run", "finished", "spend"),
        ("run talk --dry-run", "Nothing was called", "worst_case_usd"),
        ("analyze run", "In short", "groups"),
        ("verify run", "passes", "ok"),
        ("export run --table turns --out turns.csv", "Wrote", "rows"),
        ("generate split --count 2 --out games", "2 games", "files"),
        ("list", "tit-for-tat", "generators"),
    ],
)
def test_each_command_prints_a_table_or_json(files, cli, command, word, key):
    assert word in cli(*command.split()).stdout
    assert key in cli(*command.split(), "--json").json


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve prise", "did you mean 'price'"),
        ("solve absent.yaml", "absent.yaml: No such file"),
        ("solve run", "Is a directory"),
        ("play price --opener Byer", "did you mean 'Buyer'"),
        ("play price --out t.json/x", "cannot be written"),
        ("score study.json", "'game' is missing"),
        ("score t.json --oracle hind", "did you mean 'hindsight'"),
        ("eval linear --suite quik", "did you mean 'quick'"),
        ("eval linear --budget=-1", "at least 0"),
        ("eval linear --out run", "differs from the frozen one"),
        ("verify .", "not a run folder"),
        ("analyze run --by openr", "did you mean 'opener'"),
        ("export run --out x.xlsx", ".csv, .jsonl, .parquet"),
        ("generate prize --out games", "did you mean 'price'"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(files, cli, command, message):
    result = cli(*command.split(), "--json", status=2)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert message in result.stderr


def test_a_run_ends_by_saying_where_its_report_is(files, cli):
    command = "run", "study.json", "--out", "run"
    assert cli(*command, "--no-report").stdout.endswith("zopa view run\n")
    assert Path(cli(*command).stdout.split()[-1]).read_text().startswith("<!doctype html>")
    Path("run/report/index.html").write_text("mine")
    assert "no report was written" in cli(*command).stderr


def test_text_from_users_stays_text_in_the_terminal(cli):
    game = json.loads(json.dumps(haggle()).replace("Buyer", json.dumps(HOSTILE)[1:-1]))
    Path("g.json").write_text(json.dumps(game))
    Path("loud.py").write_text(f"def loud(view): return view.wait({HOSTILE!r})")
    record(game, (HOSTILE, "walk"))
    outputs = [
        cli("solve", "g.json").output,
        cli("play", "g.json", "--agents", "loud.py:loud").output,
        cli("score", "record.json").output,
        cli("play", "g.json", "--opener", "x", status=2).output,
    ]
    for output in outputs:
        assert "[red]x[/red]" in output
        assert not set(output) & set("\x1b\x07\x9b")


def test_help_imports_nothing_heavy():
    code = "import sys, zopa.cli; print({'numpy', 'scipy', 'pydantic_ai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_public_name_exists_and_no_function_shadows_a_package():
    packages = {path.stem for path in Path(zopa.__file__).parent.iterdir()}
    assert all(callable(getattr(zopa, name)) for name in zopa.__all__)
    assert not packages & set(zopa.__all__)


def test_each_transcript_that_a_watcher_keeps_stays_as_it_was():
    seen = []
    played = zopa.play("price", on_turn=seen.append)
    assert [len(each.turns) for each in seen] == list(range(1, len(played.turns) + 1))


def test_an_episode_of_a_file_is_found_by_the_start_of_its_id_only_if_that_is_a_digest():
    played = [zopa.play("price", seed=seed).to_json() for seed in (1, 2)]
    Path("all.json").write_text(json.dumps([*played, played[0] | {"id": "e12"}]))
    fork = zopa.fork("all.json", 1, "linear", episode=played[1]["id"][:8])
    assert fork.labels["origin"]["episode"] == played[1]["id"]
    with pytest.raises(zopa.InputError, match="no episode 'e1'"):
        zopa.fork("all.json", 1, "linear", episode="e1")
    with pytest.raises(zopa.InputError, match="no episode"):
        zopa.fork([fork], 1, "linear", episode=played[1]["id"])


def test_progress_has_the_same_keys_wherever_it_is_reported():
    reports = []
    zopa.settle("three-party", runs=10, progress=reports.append)
    zopa.run({"games": ["price"], "lineups": [["linear"]]}, progress=reports.append)
    assert {each["phase"] for each in reports} == {"runs", "scripted"}
    assert all(0 <= each["phase_done"] <= each["phase_total"] for each in reports)


def test_transcripts_in_memory_are_taken_wherever_a_file_of_them_is():
    played = [zopa.play(game) for game in ("price", "delivery")]
    Path("both.json").write_text(json.dumps([each.to_json() for each in played]))
    assert zopa.score(iter(played)) == zopa.score("both.json")
    assert zopa.analyze(played) == zopa.analyze("both.json")
    assert zopa.write_report(played) == Path("report/index.html")
    fork = zopa.fork(played, 1, "linear", episode=played[1].id)
    assert "they part here" in zopa.write_report(fork, beside=iter(played)).read_text()
    with pytest.raises(zopa.InputError, match="transcripts: it holds several"):
        zopa.fork(played, 1, "linear")


def test_what_one_function_returns_another_takes():
    played = zopa.play("price", opener="Seller")
    assert zopa.play(played.game, played.seats, opener=played.opener) == played
    assert zopa.score(played.to_json()) == zopa.score([played.to_json()]) == zopa.score(played)
    assert zopa.settle(played.to_json(), honor=1, runs=5)["deal"]["terms"] == played.deal
    status = zopa.run({"games": ["price"], "lineups": [["linear"]]})
    assert zopa.Run(Path(status["run"], "run.sqlite")).folder == zopa.load(status).folder
    assert zopa.verify(status)["ok"]
    assert zopa.analyze(status)["n"] == zopa.load(status).episodes.height == 1
    assert zopa.write_report(status).is_file()
    with pytest.raises(zopa.InputError, match="but found a Series"):
        zopa.analyze(zopa.load(status).episodes)
    with pytest.raises(zopa.InputError, match="holds no episode"):
        zopa.analyze([])


@pytest.mark.parametrize("name", ["game.json", "game.yaml"])
def test_a_transcript_is_never_written_over_its_game(cli, name):
    text = json.dumps(zopa.play("price").to_json()["game"])
    Path(name).write_text(text)
    cli("play", name, "--out", f"./{name}", status=2)
    assert Path(name).read_text() == text


def test_a_card_can_be_priced_before_it_is_paid_for(cli, provider):
    model = f"local:mock:price=1/1:base_url={provider.url}"
    whole, part = (
        cli("eval", model, "--dry-run", "--json", *more).json for more in ([], ["--limit", 30])
    )
    assert (whole["assignments"], part["assignments"], provider.requests) == (200, 30, [])
    assert 0 < float(part["worst_case_usd"]) < float(whole["worst_case_usd"])
    assert not Path("runs").exists()


def test_the_version(cli):
    assert cli("--version").stdout == f"zopa {version('zopa')}\n"
