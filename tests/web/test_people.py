"""People's seats, driven by the requests that their pages make."""

import json
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest
from builders import haggle
from mock_provider import OUTPUT_TOKENS, Raw
from participant import Participant, fetch, knock, people_rows

import zopa
from zopa.chat import Style, read_reply, write_reply
from zopa.library import load_game
from zopa.protocol import Table
from zopa.store.visits import Visit
from zopa.study.people import People
from zopa.web.people import request_limits
from zopa.web.people.pages import seat_page
from zopa.web.people.serving import Serving
from zopa.web.people.shown_deals import amount
from zopa.web.server import url_of

QUESTIONS = {
    "fair": {"ask": "Was it fair?", "options": ["no", "yes"], "required": True},
    "notes": "Anything else?",
}

CONTRACT = {
    "name": "contract",
    "issues": {
        "Price": {"min": 10, "max": 20},
        "Volume": {"min": 1, "max": 5},
        "Term": ["short", "long"],
    },
    "forbidden": [{"Term": "short", "Volume": {"min": 4}}],
    "parties": [
        {
            "name": "Buyer",
            "threshold": 5,
            "scores": {"Volume": {1: 20, 5: 100}},
            "interactions": [
                {"points": -1, "per": ["Price", "Volume"]},
                {"points": 7, "when": {"Term": ["long"], "Price": {"max": 15}}},
            ],
        },
        {"name": "Seller", "threshold": 1, "scores": {"Price": {10: 0, 20: 10}}},
    ],
}


def study(*lineups, game="price", **keys):
    return {"name": "people", "games": [game], "lineups": list(lineups), **keys}


def test_a_person_s_moves_are_the_record_and_pass_the_audit():
    with zopa.serve("price", "run", agents="human,conceder") as serving:
        person = Participant(serving.links[0]).ready()
        person.move("propose", deal=["500"], message="  Take it 😀 ")
        offer = person.turn()["offers"][0]
        assert person.move("accept", offer=offer["id"]).closing()["how"] == "agreement"
        assert serving.close()["finished"] == 1
    (episode,) = zopa.load("run").transcripts()
    assert episode.deal == {"Price": int(offer["deal"]["values"][0])}
    assert (episode.seats, episode.turns[0].move.message) == (("human", "conceder"), "Take it 😀")
    assert zopa.verify("run")["ok"]
    assert zopa.verify("run")["spend"]["settled_usd"] == "0"


def test_no_prompt_is_made_up_for_a_person_or_a_script_that_talks():
    with zopa.serve(study(["students", "field"], agents={"students": "human"}), "run") as serving:
        person = Participant(serving.links[0]).ready()
        person.move("propose", deal=["500"], message="Hello")
        person.move("walk").closing()
    (episode,) = zopa.load("run").transcripts()
    page = zopa.write_report(episode, "page.html").read_text()
    assert episode.turns[1].move.message
    assert "Hello" in page
    assert "reconstructed</span>" not in page


def test_any_message_is_read_back_as_it_was_typed():
    pieces = ['{"action": "walk"}', "<think>", "</think>", "```json", "null", *'\\"{}\n\0 é😀']
    game, rng = load_game("price"), Random(0)
    view, style = zopa.View(game, 0, Table(game).board), Style(scratchpad=False, verbatim=True)
    for _ in range(200):
        move = view.propose(3, "".join(rng.choices(pieces, k=rng.randint(1, 6))))
        assert read_reply(write_reply(move, view, style), view, style).move == move


@pytest.mark.parametrize("seed", range(4))
def test_whatever_a_page_offers_is_legal_and_survives_a_restart(seed):
    rng = Random(seed)
    protocol = {
        "rounds": 2,
        "sealed_openings": seed % 2 == 0,
        "offers": rng.choice(["latest", "standing"]),
        "quorum": 4,
        "opening": "middle",
    }
    plan = study(["random", "human", "random"], game="northgate", protocol=protocol, seed=seed)
    made, over = [], False
    while not over:
        with zopa.serve(plan, "run") as serving:
            person = Participant(serving.links[0]).ready()
            play = person.until(lambda s: "closing" in s or s.get("play", {}).get("yours"))["play"]
            if not (over := "closing" in person.scene):
                votes = ("accept", "reject") * bool(play["offers"])
                action = rng.choice(
                    [a for a in play["actions"] if a in ("propose", "none", *votes)]
                )
                offer = play["offers"] and rng.choice(play["offers"])["id"]
                person.move(action, offer=offer or None, deal=rng.choices(range(4), k=4))
                made.append(action)
                over = "closing" in person.until(lambda s: "closing" in s or s["play"]["yours"])
    (episode,) = zopa.load("run").transcripts()
    assert made == [turn.move.action for turn in episode.turns if turn.seat == 1] != []
    assert zopa.verify("run")["ok"]


def test_a_repeated_or_faulty_move_changes_nothing():
    with zopa.serve("price", "run", agents="human,boulware") as serving:
        person = Participant(serving.links[0])
        person.send("move", {"turn": 0, "action": "walk"}, 409)
        person.ready().move("none").turn()
        for fields, status, cause in [
            ({"turn": 0, "action": "none"}, 409, "not your turn"),
            ({"action": "propose", "deal": ["499"]}, 422, "from 500 to"),
            ({"action": "propose", "deal": ["600.5"]}, 422, "in steps of 1"),
            ({"action": "propose"}, 422, "lacks Price"),
            ({"action": "propose", "deal": {"Price": 600}}, 422, "expected a list"),
            ({"action": "accept", "offer": "P9"}, 422, "not a live offer"),
            ({"action": "win"}, 422, "not possible"),
            ({"action": "none", "message": "x" * 1001}, 422, "limit of 1,000"),
            ({"action": "none", "seat": 1}, 422, "unknown key"),
        ]:
            assert cause in person.send("move", {"turn": 2, **fields}, status)["error"]
        for body in (b"{", b"\xff", b"[" * 100_000):
            person.send("move", body, 400)
        person.move("walk").closing()
    (episode,) = zopa.load("run").transcripts()
    assert [turn.move.action for turn in episode.turns] == ["none", "propose", "walk"]


def test_large_frequent_and_misaddressed_requests_are_refused(monkeypatch):
    monkeypatch.setattr(request_limits, "SEAT_RATE", 0)
    with zopa.serve("price", "run", agents="human,human") as serving:
        buyer, seller = (link["url"] for link in serving.links)
        assert fetch(f"{seller}/move", b"", **{"Content-Length": "999999999"})[0] == 413
        statuses = [fetch(f"{buyer}/score", {"deal": [600]})[0] for _ in range(62)]
        assert statuses == [200] * request_limits.SEAT_BURST + [429] * 2
        assert fetch(seller)[0] == 200
        assert fetch(seller, Host="example.org")[0] == 403
        assert fetch(seller[:-1])[0] == fetch(f"{serving.url}join/None")[0] == 404
        assert seller.rpartition("/")[2] not in fetch(serving.url)[1]


def test_a_proxy_s_address_is_in_the_links_and_passes_the_host_check():
    with zopa.serve("price", "run", public_url="https://example.org/talks") as serving:
        link = serving.links[0]["url"]
        port = json.loads(Path("run/links.json").read_text())["port"]
        local = link.replace("https://example.org/talks", f"http://127.0.0.1:{port}")
        assert local != link
        assert [fetch(local, Host=name)[0] for name in ("example.org", "example.com")] == [200, 403]
    assert "0.0.0.0" not in url_of("0.0.0.0", 80)
    assert url_of("::1", 80) == "http://[::1]:80/"


def test_the_builder_scores_interactions_and_names_a_broken_rule():
    with zopa.serve(CONTRACT, "run", agents="human,human") as serving:
        buyer, seller = (Participant(link).ready() for link in serving.links)
        scored = buyer.send("score", {"deal": ["12", "4", 1]})
        assert (scored["score"], scored["gain"], scored["sign"]) == ("39", "34", 1)  # 80 - 48 + 7
        rule = "Term is 'short' and Volume is at least 4"
        refused = buyer.send("score", {"deal": ["12", "4", 0]})["fault"]
        assert all(part in refused for part in rule.split(" and "))
        move = {"turn": buyer.turn()["turn"], "action": "propose", "deal": ["12", "4", 0]}
        assert buyer.send("move", move, 422)["error"] == refused
        own, other = (fetch(each.url)[1] for each in (buyer, seller))
    assert "Take off 1 × Price × Volume." in own  # noqa: RUF001
    assert "Add 7 if" in own
    assert "Add 7 if" not in other
    assert "Volume is at least 4" in other


def test_others_sheets_show_only_under_full_information():
    for name, shown in (("ultimatum", True), ("price", False)):
        game = load_game(name)
        page = seat_page(zopa.View(game, 0, Table(game).board), People(), Visit())
        assert (f"The points of {game.names[1]}" in page) == shown


@pytest.mark.parametrize(
    ("number", "text"),
    [(100, "100"), (1234.5, "1,234.5"), (-0.00004, "−4e-05"), (1 / 3, "0.3333"), (0, "0")],  # noqa: RUF001
)
def test_points_are_shown_with_the_digits_that_matter(number, text):
    assert amount(number) == text


def test_consent_then_questions_then_the_code_and_the_debrief():
    people = {"consent": "May we?", "questions": QUESTIONS, "completion_code": "C0DE"}
    plan = study(["human", "boulware"], people=people)
    with zopa.serve(plan, "run") as serving:
        person = Participant(serving.links[0])
        assert "May we?" in fetch(person.url)[1]
        assert "Your points" not in fetch(person.url)[1]
        assert fetch(f"{person.url}/events")[0] == fetch(f"{person.url}/ready", {})[0] == 409
        person.send("join?PROLIFIC_PID=%3Dsum(1)&STUDY_ID=5")
        person.ready().send("answers", {"fair": "yes"}, 409)
        assert person.move("walk").closing()["code"] is None
        assert "C0DE" not in fetch(person.url)[1]
        assert "error" in person.debrief()
        assert "Was it fair?" in person.send("answers", {"notes": "hm"}, 422)["error"]
        person.send("answers", {"fair": "maybe"}, 422)
    with zopa.serve(plan, "run") as serving:
        assert serving.links == []
        person = Participant(person.url)
        person.send("answers", {"fair": "no", "notes": "my own words"})
        person.send("answers", {"fair": "yes"})
        assert person.closing()["code"] == "C0DE"
        assert person.debrief()["valued"]
    (row,) = people_rows()
    assert (row["participant"], row["consented"], row["status"]) == ("'=sum(1)", "true", "walked")
    assert (row["answer.fair"], row["answer.notes"]) == ("no", "my own words")
    assert b"127.0.0.1" not in b"".join(path.read_bytes() for path in Path("run").iterdir())
    assert zopa.export("run", public="public")["left_out"]["people"] == 1
    published = b"".join(path.read_bytes() for path in Path("public").iterdir())
    secret = json.loads(Path("run/links.json").read_text())["secret"]
    assert not [s for s in ("sum(1)", "my own words", "C0DE", secret) if s.encode() in published]
    assert zopa.verify("public")["ok"]


def test_the_debrief_finds_the_trade_that_was_missed_and_the_loss_that_was_taken():
    with zopa.serve("delivery", "run", agents="human,human") as serving:
        buyer, seller = (Participant(link).ready() for link in serving.links)
        buyer.move("propose", deal=["800", 3])  # worth 58 and 22, where both thresholds are 35
        seller.move("accept", offer="P1").closing()
        won, lost = buyer.debrief(), seller.debrief()
    game = load_game("delivery")
    price, delivery = won["better"]["deal"]["values"]
    better = game.space.number([game.space.issues[0].index(price), delivery])
    assert game.sheets[0].score(better) - 58 == int(won["better"]["extra"]) > 0
    assert game.sheets[1].score(better) >= 22
    assert (lost["share"], lost["better"]["deal"]["sign"]) == (None, 1)
    assert lost["costliest"]["played"]["action"] == "accept"
    assert float(lost["costliest"]["cost"]) >= 13


def all_that_a_buyer_is_sent(cost, deal, **people):
    """Against a seller who is a person too, so that the moves do not depend on the `cost`."""
    plan = study(["human", "human"], game=haggle(cost=cost), people=people)
    with zopa.serve(plan, f"run-{cost}") as serving:
        buyer, seller = (Participant(link).ready() for link in serving.links)
        if deal:
            buyer.move("propose", deal=["60"])
            seller.move("accept", offer="P1")
        else:
            buyer.move("walk")
        buyer.closing()
        return fetch(buyer.url), buyer.scene, buyer.debrief()


@pytest.mark.parametrize("people", [{}, {"debrief": True}, {"debrief": "own"}])
@pytest.mark.parametrize("deal", [False, True])
def test_in_a_study_nothing_that_a_person_is_sent_depends_on_the_others_limit(deal, people):
    wide, narrow, no_zone = (all_that_a_buyer_is_sent(c, deal, **people) for c in (20, 55, 90))
    assert wide == narrow == no_zone
    assert wide[-1]["valued"]


def test_the_full_debrief_shows_what_was_left_on_the_table():
    *_, debrief = all_that_a_buyer_is_sent(30, False, debrief="full")
    assert debrief["better"]["extra"] == "20"  # half of the 40 between the limits


def test_a_study_can_turn_the_debrief_off():
    with zopa.serve(study(["human", "linear"], people={"debrief": False}), "run") as serving:
        person = Participant(serving.links[0]).ready().move("walk")
        assert not person.closing()["debrief"]
        assert "error" in person.debrief()


def test_the_open_link_fills_a_table_before_the_next_and_knows_who_comes_back():
    plan, key = study(["human", "human"], repeats=2), "k" * 16
    with zopa.serve(plan, "run", links="open") as serving:
        door = serving.url
        assert (serving.links, fetch(door)[0], knock(door, agree=False)) == ([], 200, None)
        first, second = knock(door, key, participant="a"), knock(door, participant="b")
        assert "taken part already" in knock(door, participant="a")
        first.ready(), second.ready()
        first.move("propose", deal=[800])
    with zopa.serve(plan, "run") as serving:
        assert serving.url == door
        assert knock(door, key, agree=False, participant="a").url == first.url
        assert Participant(second.url).move("accept", offer="P1").closing()["how"] == "agreement"
        quitter = knock(door)
        quitter.send("leave")
        third, fourth = knock(door).ready(), knock(door).ready()
        assert "Every seat is taken" in knock(door)
        third.move("none", message="between us")
        fourth.turn()
        quitter.send("move", {"turn": 1, "action": "walk"}, 409)
        quitter.send("leave")
        assert set(quitter.until(lambda scene: True)) == {"stage", "closing"}
        assert serving.close()["pending"] == 1
    statuses = sorted(row["status"] for row in people_rows())
    assert statuses == ["agreement", "agreement", "left", "pending", "pending"]


def test_a_seat_is_held_only_so_long():
    plan = study(["human", "human"], people={"completion_code": "C0DE"})
    with zopa.serve(plan, "run", links="open") as serving:
        ready, idle = knock(serving.url).ready(), knock(serving.url)
    plan["people"]["wait_seconds"] = 0.01
    with zopa.serve(plan, "run") as serving:
        closings = [Participant(each.url).closing() for each in (ready, idle)]
        assert [(c["how"], c["code"]) for c in closings] == [("unmatched", "C0DE"), ("idle", None)]
        assert knock(serving.url).url not in (ready.url, idle.url)
        assert serving.close()["pending"] == 1


def test_a_person_plays_an_agent_that_only_talks():
    @zopa.chat_agent(structured="free")
    async def seller(messages):
        return "I can sell it to you for $900."

    with zopa.serve("price", "run", agents=["human", seller]) as serving:
        person = Participant(serving.links[0]).ready().move("propose", deal=[600])
        (offer,) = person.turn()["offers"]
        assert person.move("accept", offer=offer["id"]).closing()["deal"]["gain"] == "100"
    assert zopa.verify("run")["ok"]


def test_a_table_waits_for_someone_whose_page_is_closed():
    with zopa.serve("price", "run", agents="human,human") as serving:
        away, here = map(Participant, serving.links)
        away.send("ready")
        assert here.ready().until(lambda scene: scene["stage"] != "briefing")["missing"] == 1
        assert away.turn()["turn"] == 0


def test_a_model_s_failure_costs_the_person_nothing_and_tells_them_nothing(provider):
    provider.script = [Raw(400, {"error": {"message": "The SECRET prompt is too long."}})]
    people, agents = {"completion_code": "C0DE"}, {"model": provider.agent()}
    with zopa.serve(study(["human", "model"], people=people, agents=agents), "run") as serving:
        person = Participant(serving.links[0]).ready().move("none")
        assert (person.closing()["how"], person.closing()["code"]) == ("unknown", "C0DE")
    assert "SECRET" in next(zopa.load("run").transcripts()).failure["reason"]
    assert "SECRET" not in json.dumps(person.scene)


def test_one_who_walks_can_finish_while_the_others_play_on():
    plan = study(["human", "human", "fair"], game="northgate", protocol={"quorum": 4})
    with zopa.serve(plan, "run") as serving:
        walker, stayer = (Participant(link).ready() for link in serving.links)
        assert walker.move("walk").closing()["how"] == "out"
        walker.send("leave")
        assert "error" in walker.debrief()  # it would tell of sheets that are still in play
        stayer.move("walk")
        walker.until(lambda scene: scene["closing"]["debrief"])
        assert serving.close()["finished"] == 1


def test_an_abandoned_game_is_unknown_and_trips_no_guard():
    people = {"turn_seconds": 0.01, "completion_code": "C0DE"}
    plan = study(["human", "linear"], repeats=2, guard={"consecutive": 1}, people=people)
    with zopa.serve(plan, "run", links="open") as serving:
        for _ in range(2):
            closing = knock(serving.url).ready().closing()
            assert (closing["how"], closing["code"], closing["debrief"]) == ("gave_up", None, False)
        assert serving.close()["unknown"] == 2
    assert [each["surplus"] for each in zopa.score("run")] == [None, None]
    assert {(row["gave_up"], row["surplus"]) for row in people_rows()} == {("true", "")}
    assert zopa.verify("run")["ok"]
    with zopa.serve(plan, "run", links="private", retry_unknown=True) as serving:
        assert len(serving.links) == 2


def test_one_who_leaves_out_of_turn_is_named_and_the_other_is_paid():
    plan = study(["human", "human"], people={"completion_code": "C0DE"})
    with zopa.serve(plan, "run") as serving:
        buyer, seller = (Participant(link).ready() for link in serving.links)
        buyer.turn()
        seller.send("leave")
        closings = [(each.closing()["how"], each.closing()["code"]) for each in (buyer, seller)]
    assert closings == [("unknown", "C0DE"), ("gave_up", None)]
    (episode,) = zopa.load("run").transcripts()
    assert (episode.status, episode.failure["reason"]) == ("unknown", "Seller left the game")


def test_a_spent_budget_pauses_the_model_s_game_and_no_other(provider):
    plan = study(["human", "model"], ["human", "boulware"], agents={"model": provider.agent()})
    with zopa.serve(plan, "run", budget="0.000001") as serving:
        people = [Participant(link).ready().move("none") for link in serving.links]
        plays = [
            p.until(lambda s: s["play"]["paused"] or s["play"]["yours"])["play"] for p in people
        ]
        paused, free = people if plays[0]["paused"] else people[::-1]
        assert free.move("walk").closing()["how"] == "walked"
        assert "budget" in serving.close()["stopped"]
    assert provider.requests == []
    with zopa.serve(plan, "run", budget=1) as serving:
        assert Participant(paused.url).move("walk").closing()["how"] == "walked"
        assert Decimal(serving.close()["spend"]["settled_usd"]) == provider.bill > 0
    assert len(provider.requests) == 1
    assert sorted(zopa.load("run").episodes["output_tokens"]) == [0, OUTPUT_TOKENS]
    assert zopa.verify("run")["ok"]


def test_people_are_analyzed_and_compared_like_any_agent():
    games = {"generate": "price", "families": 3, "category": "wide"}
    plan = study(["human", "conceder"], ["boulware", "conceder"], game=games)
    with zopa.serve(plan, "run") as serving:
        for link in serving.links:
            Participant(link).ready().move("walk").closing()
    for ranking in (zopa.analyze("run")["ranking"], zopa.compare(["run"])["ranking"]):
        assert [(row["agent"], row["estimate"] > 0) for row in ranking] == [
            ("boulware", True),
            ("human", False),
        ]


def test_a_game_goes_on_in_its_folder_until_it_is_over():
    folders = []
    for action in ("none", "walk", "walk"):
        with zopa.serve("price", agents="human,boulware") as serving:
            person = Participant(serving.links[0]).ready().move(action)
            person.until(lambda scene: "closing" in scene or scene["play"]["yours"])
            folders.append(serving.folder)
    assert folders[0] == folders[1] != folders[2]


def test_the_command_prints_each_link_whole(cli, monkeypatch):
    monkeypatch.setattr(Serving, "wait", Serving.close)
    words = ("serve", "northgate", "--agents", "human,human,fair", "--out", "run")
    start, end = cli(*words, "--json", status=3).lines
    assert ([link["party"] for link in start["links"]], end["pending"]) == (["Avery", "Blake"], 1)
    printed = cli(*words, status=3).stdout
    assert all(link["url"] in printed for link in start["links"])
    assert max(map(len, printed.splitlines())) <= 80


@pytest.mark.parametrize(
    ("source", "keywords", "cause"),
    [
        ("price", {"agents": "linear"}, "no seat is `human`"),
        ("price", {"links": "public"}, "private, open"),
        ("price", {"public_url": "example.org"}, "https://example.org/"),
        ("price", {"agent": {"a": "human"}}, "for a game, give --agents"),
        ("prize", {}, "price"),
        ("talk", {"agents": "human"}, "a study sets its own agents"),
        (study(["human"], people={"turn_seconds": 0}), {}, "people.turn_seconds"),
        (study(["human"], people={"completion_url": "javascript:x"}), {}, "https://"),
        (
            study(["human"], people={"questions": {"q": {"ask": "?", "options": [1, 1]}}}),
            {},
            "twice",
        ),
    ],
)
def test_bad_input_gets_one_message_and_makes_no_run(source, keywords, cause):
    with pytest.raises(zopa.InputError, match=cause):
        zopa.serve(source, "run", **keywords)
    assert not Path("run").exists()


def test_a_second_server_is_refused_and_run_points_to_serve():
    with zopa.serve("price", "run") as serving:
        with pytest.raises(zopa.InputError, match="another process"):
            zopa.serve("price", "run")
        with pytest.raises(zopa.InputError, match="choose another"):
            zopa.serve("price", "other", port=int(serving.url.strip("/").rpartition(":")[2]))
    with pytest.raises(zopa.InputError, match="zopa serve"):
        zopa.run(study(["human", "linear"]), "study")
    assert zopa.run(study(["human", "linear"]), dry_run=True)["worst_case_usd"] == "0"
