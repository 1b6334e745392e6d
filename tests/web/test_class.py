"""The waiting room and the host's page, driven by the requests that the pages make."""

from pathlib import Path
from random import Random
from statistics import fmean
from threading import Event

import pytest
from participant import Host, Participant, fetch, knock, people_rows

import zopa
from zopa.library import load_game
from zopa.web.people import presence


@pytest.fixture(autouse=True)
def quickly_gone(monkeypatch):
    monkeypatch.setattr(presence, "SECONDS_TO_RETURN", 0.2)


def a_class(game="delivery", agents="human,human", out="run", **keywords):
    return zopa.serve(game, out, agents=agents, links="open", **keywords)


def study(*lineups, game="price", **keys):
    return {"name": "people", "games": [game], "lineups": list(lineups), **keys}


def ready(serving, *names):
    return [knock(serving.url, name=name).ready() for name in names]


def table_of(person):
    return person.until(lambda scene: "table" in scene)["table"]


def settle(buyer, seller, deal=("1000", 1)):
    buyer.move("propose", deal=list(deal))
    assert seller.move("accept", offer="P1").closing()["how"] == "agreement"


def test_a_game_takes_as_many_pairs_as_come_and_the_run_knows_them_all():
    with a_class() as serving:
        people = ready(serving, *"ABCDEF")
        assert list(map(table_of, people)) == [1, 1, 2, 2, 3, 3]
        settle(*people[:2])
        people[2].move("propose", deal=["900", 0])
    with a_class() as serving:
        people = [Participant(each.url) for each in people]
        people[3].move("accept", offer="P1").closing()
        settle(*people[4:])
        settle(*ready(serving, "G", "H"))
        status = serving.close()
    assert (status["assignments"], status["finished"], status["pending"]) == (4, 4, 0)
    rows = [(row["name"], row["table"], row["party"]) for row in people_rows()]
    assert rows[2:4] + rows[-1:] == [
        ("C", "2", "Buyer"),
        ("D", "2", "Seller"),
        ("H", "4", "Seller"),
    ]
    assert zopa.verify("run")["ok"]
    efficiency = [each["efficiency"] for each in zopa.score("run")]
    assert zopa.analyze("run", metric="efficiency")["estimate"] == pytest.approx(fmean(efficiency))


def test_the_ready_are_paired_whoever_came_between_and_nobody_sees_a_sheet_before():
    with zopa.serve(study(["human", "human"], repeats=2), "run", links="open") as serving:
        first, idle, third, _ = (knock(serving.url) for _ in range(4))
        idle.ready().hang_up()
        Host(serving).until(lambda room: room["people"][1]["state"] == "gone")
        first.ready()
        assert not any(word in fetch(first.url)[1] for word in ("Buyer", "Seller", "Price"))
        first.send("score", {"deal": [600]}, 409)
        assert table_of(third.ready()) == table_of(first) == 1


def test_knocking_takes_no_seat_and_a_browser_has_one_at_a_time():
    for name, lineup in (("pairs", ["human", "human"]), ("alone", ["human", "linear"])):
        with zopa.serve(study(lineup), name, links="open") as serving:
            for _ in range(20):
                knock(serving.url)
            Host(serving).until(lambda room: room["people"][-1]["state"] == "gone")
            person = knock(serving.url, "k" * 16, participant="a")
            refusal = knock(serving.url, "k" * 16, participant="b")
            assert refusal.startswith(("This browser", "Every seat"))
            person.ready()
            if name == "pairs":
                assert "This browser" in refusal
                knock(serving.url).ready()
            assert person.turn()["turn"] == 0


def test_a_partner_who_goes_is_seen_to_have_gone_and_is_the_one_who_left():
    plan = study(["human", "human"], repeats=2, people={"completion_code": "C0DE"})
    with zopa.serve(plan, "run", links="open") as serving:
        buyer, seller = ready(serving, None, None)
        waiting = buyer.move("none").until(lambda scene: True)["play"]
        assert (waiting["gone"], waiting["seconds_left"]) == ([], None)
        seller.hang_up()
        waiting = buyer.until(lambda scene: scene["play"]["gone"])["play"]
        assert waiting["gone"][0][0] == 1
        assert 900 < waiting["seconds_left"] < 1800  # the first move has time for reading
        buyer.send("leave")
        assert (buyer.closing()["how"], buyer.closing()["code"]) == ("unknown", "C0DE")
    assert [row["gave_up"] for row in people_rows()] == ["false", "true"]
    assert next(zopa.load("run").transcripts()).failure["party"] == "Seller"


def test_another_try_keeps_the_part_that_was_seen_and_a_finished_game_gives_none():
    with a_class() as serving:
        buyer, seller = ready(serving, "A", "B")
        buyer.turn()
        buyer.send("leave")
        again = seller.again().ready()
        assert seller.again().url == again.url
        (newcomer,) = ready(serving, "C")
        settle(newcomer, again)  # the newcomer is the buyer, though the other was first
        again.send("again", status=409)
        buyer = buyer.again().ready()
        ready(serving, "D")
        buyer.turn()
        buyer.send("leave")
        assert not buyer.until(lambda scene: scene.get("closing", {}).get("final"))["closing"][
            "again"
        ]
    parts = [(row["name"], row["party"]) for row in people_rows()]
    assert parts[:4] == [("A", "Buyer"), ("B", "Seller"), ("B", "Seller"), ("C", "Buyer")]


def test_stopping_is_acknowledged_while_a_model_thinks_and_outlasts_a_pause(provider):
    answered = Event()
    provider.policy = lambda body: answered.wait(60) and "no move here, so it is asked again"
    plan = study(["human", "model"], agents={"model": provider.agent()})
    with zopa.serve(plan, "run", budget=1) as serving:
        person = Participant(serving.links[0]).ready().move("none")
        while not provider.requests:
            answered.wait(0.01)
        person.send("leave")
        assert (person.closing()["how"], person.closing()["final"]) == ("gave_up", False)
        serving._stop.result()()  # Ctrl-C, which lets no second call go out
        fetch(serving.url)
        answered.set()
    (episode,) = zopa.load("run").transcripts()
    assert (episode.failure["reason"], len(episode.turns)) == ("Buyer left the game", 1)
    assert len(episode.failure["calls"]) == len(provider.requests) == 1
    assert zopa.verify("run")["ok"]


def test_one_can_stop_taking_part_in_a_paused_game(provider):
    plan = study(["human", "model"], agents={"model": provider.agent()})
    with zopa.serve(plan, "run", budget="0.000001") as serving:
        person = Participant(serving.links[0]).ready().move("none")
        person.until(lambda scene: scene["play"]["paused"])
        person.send("leave")
        person.until(lambda scene: scene.get("closing", {}).get("final"))
        assert serving.close()["unknown"] == 1
    assert provider.requests == []
    assert zopa.verify("run")["ok"]


def test_the_host_starts_everyone_at_once_even_after_a_restart():
    with a_class() as serving:
        Host(serving).send("hold", {"held": True})
        people = ready(serving, *"ABCDE")
    with a_class() as serving:
        host, people = Host(serving), [Participant(each.url) for each in people]
        assert [each.until(bool) for each in people] == [{"stage": "queued", "held": True}] * 5
        host.send("script", {"person": host.person("E")["id"]}, 409)
        host.send("hold", {"held": False})
        assert list(map(table_of, people[:4])) == [1, 1, 2, 2]
        assert host.person("E", script=True)["state"] == "waiting"


@pytest.mark.parametrize("game", ["delivery", "northgate"])
def test_the_odd_ones_out_get_a_script_and_the_run_goes_on_after_it(game):
    with a_class(game, "human") as serving:
        host, people = Host(serving), ready(serving, *("AB" if game == "northgate" else "A"))
        host.send("script", {"person": host.person("A", script=True)["id"]})
        people[0].move("none")
    with a_class(game, "human") as serving:
        people = [Participant(each.url) for each in people]
        for each in reversed(people):
            each.until(lambda scene: "closing" in scene or scene["play"]["yours"])
            if "closing" not in each.scene:
                each.move("walk")
        people[0].until(lambda scene: scene.get("closing", {}).get("final"))
    (episode,) = zopa.load("run").transcripts()
    assert episode.seats[len(people) - 1 : len(people) + 1] == ("human", "expert (stand-in)")
    assert zopa.verify("run")["ok"]
    assert zopa.write_report("run", "report").exists()


def test_a_study_with_a_stand_in_can_be_amended_and_retried():
    with zopa.serve(study(["human", "human"]), "run", links="open") as serving:
        host, (person,) = Host(serving), ready(serving, None)
        host.send("script", {"person": host.person("Visitor 1", script=True)["id"]})
        person.turn()
        host.send("free", {"person": host.person("Visitor 1")["id"]})
        assert person.closing()["how"] == "gave_up"
    larger = study(["human", "human"], repeats=2)
    with zopa.serve(larger, "run", links="private", amend="more", retry_unknown=True) as serving:
        assert len(serving.links) == 5
    assert zopa.run(larger, "run", dry_run=True)["worst_case_usd"] == "0"
    assert zopa.verify("run")["ok"]


def test_a_freed_private_seat_gets_a_new_link_that_only_the_host_sees():
    with zopa.serve(study(["human", "human"], people={"ask_name": True}), "run") as serving:
        host, person = Host(serving), Participant(serving.links[0])
        assert "Your name" in fetch(person.url)[1]
        person.send("join?PROLIFIC_PID=p&STUDY_ID=s&SESSION_ID=x", {"name": " =Ann\n Lee "})
        host.send("free", {"person": host.person("=Ann Lee")["id"]})
        assert (person.closing()["how"], person.closing()["again"]) == ("freed", False)
        room = host.until(lambda room: len(room["people"]) == 3)
        links = {each["link"] for each in room["people"]} - {None, serving.links[1]["url"]}
        assert len(links - {person.url}) == 1
    (row,) = people_rows()
    ids = [row[key] for key in ("name", "participant", "study_id", "session_id", "status")]
    assert ids == ["'=Ann Lee", "p", "s", "x", "freed"]


def test_names_are_in_no_public_copy_or_report_and_a_study_asks_for_none():
    with a_class() as serving:
        settle(*ready(serving, "Zebulon", "Quintessa"))
    zopa.export("run", public="public")
    zopa.write_report("run", "report")
    files = [*Path("public").rglob("*"), *Path("report").rglob("*")]
    assert not [path for path in files if path.is_file() and b"Zebulon" in path.read_bytes()]
    with zopa.serve(study(["human", "human"]), "study", links="open") as serving:
        assert "Your name" not in fetch(serving.url)[1]
        knock(serving.url, name="Zebulon")
    assert [(row["name"], row["status"]) for row in people_rows("study")] == [("", "waiting")]


def test_no_other_link_opens_anything_of_the_host_s():
    with a_class() as serving:
        (person,) = ready(serving, "A")
        root, _, token = serving.host_url.rpartition("/")
        for other in (person.url, serving.url, "/%E2%98%83"):
            wrong = f"{root}/{other.rpartition('/')[2]}"
            assert fetch(wrong)[0] == fetch(f"{wrong}/events")[0] == 404
            for action in ("hold", "free", "script", "results"):
                assert fetch(f"{wrong}/{action}", {})[0] == 404
        assert fetch(f"{root}/")[0] == fetch(f"{person.url.rpartition('/')[0]}/{token}")[0] == 404
        assert Host(serving).send("free", {"person": "nobody"}, 422)


def test_the_results_agree_with_the_referee_and_with_a_search_of_every_deal():
    rng, game = Random(0), load_game("delivery")
    with a_class() as serving:
        assert Host(serving).send("results", {"game": ""})["shown"] is None
        for _ in range(6):
            settle(*ready(serving, "A", "B"), (str(rng.randrange(800, 1201, 10)), rng.randrange(5)))
        ready(serving, "C", "D")[0].move("walk").closing()
        shown = Host(serving).send("results", {"game": ""})["shown"]
    scores = [list(each["surplus"].values()) for each in zopa.score("run")]
    assert sorted(table["result"]["surplus"] for table in shown["tables"]) == sorted(scores)
    every = [[sheet.surplus(deal) for sheet in game.sheets] for deal in range(game.space.size)]
    for table in shown["tables"]:
        buyer, seller = made = table["result"]["surplus"]
        better = [x for x in every if x != made and x[0] >= buyer and x[1] >= seller]
        assert table["better"]["surplus"] in better if better else table["better"] is None
    assert all(each["surplus"] > 0 and each["against"] == ["field"] for each in shown["expert"])


def test_a_model_gets_more_tables_only_under_a_budget(provider):
    for out, budget, tables in (("open", None, 1), ("capped", 1, 2)):
        with a_class("price", ["human", provider.agent()], out, budget=budget) as serving:
            ready(serving, "A")[0].turn()
            second = knock(serving.url)
            assert ("Every seat" in second) if tables == 1 else table_of(second.ready()) == 2


def test_a_class_goes_on_in_its_folder_after_a_kill_or_while_a_game_is_unfinished():
    with a_class(out=None) as first:
        people = ready(first, *"ABCD")
        settle(*people[:2])
    with a_class(out=None) as second:
        settle(*(Participant(each.url) for each in people[2:]))
        as_if_killed = (second.folder / "links.json").read_text()
    (second.folder / "links.json").write_text(as_if_killed)
    with a_class(out=None) as third:
        pass
    with a_class(out=None) as fourth:
        assert first.folder == second.folder == third.folder != fourth.folder


def test_a_page_that_stops_renewing_its_stream_has_gone(monkeypatch):
    monkeypatch.setattr(presence, "STREAM_SECONDS", 0.1)
    with a_class() as serving:
        person = knock(serving.url, name="A")
        assert "event: again" in fetch(f"{person.url}/events")[1]
        assert Host(serving).person("A", state="gone")


@pytest.mark.parametrize(("last", "how"), [("reject", "voted_down"), (None, "no_ballot")])
def test_a_failed_final_vote_is_told_from_running_out_of_turns(last, how):
    plan = study(["human"], protocol={"rounds": 0, "final_vote": True})
    with zopa.serve(plan, "run") as serving:
        buyer, seller = (Participant(link).ready() for link in serving.links)
        buyer.move("propose" if last else "none", deal=[600])
        if last:
            seller.move(last, offer="P1")
        assert buyer.closing()["how"] == seller.closing()["how"] == how
