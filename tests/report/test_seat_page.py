"""A person's page, in Chromium."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path

import pytest
from builders import haggle
from killable import killed_afterwards
from pages_of_people import HOSTILE, press, record_all, shows
from participant import Participant, fetch

import zopa

SIZES = pytest.mark.parametrize("width", [1280, 375], ids=["desktop", "phone"])


def tab_to(page, selector):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"the keyboard does not reach {selector}")


def moves(run="run"):
    (episode,) = zopa.load(run).transcripts()
    assert zopa.verify(run)["ok"]
    return [turn.move for turn in episode.turns]


@SIZES
def test_a_person_plays_a_script_to_a_deal_by_keyboard(sit, width):
    with zopa.serve("delivery", "run", agents="human,boulware") as serving:
        page = sit(serving.links[0]["url"], width)
        shows(page, "#briefing", "With no deal you get 35 points")
        tab_to(page, "#ready")
        page.keyboard.press("Enter")
        shows(page, "#turn", "Your turn")
        page.locator("#pass").dblclick()
        shows(page, "#offers", "less than no deal")
        page.locator("#turn").focus()
        tab_to(page, "#offers button")
        page.keyboard.press("Enter")
        shows(page, "#sure", "This deal is a loss for you")
        page.keyboard.press("Enter")  # the safe answer has the focus
        tab_to(page, "#issue0")
        page.keyboard.type("1205")
        tab_to(page, "[name=issue1]")
        page.keyboard.press("Space")
        shows(page, "#worth", "Price must be a number from 800 to 1200")
        page.locator("#builder [type=range]").press("ArrowLeft")
        shows(page, "#worth", "Worth 61 points to you: 26 more than no deal")
        page.fill("#message", "Half typed")
        page.reload()
        shows(page, "#worth", "Worth 61 points")
        shows(page, "#turn", "Round 2 of 6")
        for round in range(2, 7):
            shows(page, "#turn", f"Your turnRound {round}")
            tab_to(page, "#propose")
            page.keyboard.press("Enter")
            page.locator("#talk li").nth(2 * round - 1).wait_for()
            if "accepted" in page.inner_text("#talk"):
                break
        shows(page, "#result", "You have a deal")
        shows(page, "#debrief", "You gained 26 points")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    own = moves()[::2]
    assert [move.action for move in own[:2]] == ["none", "propose"]
    assert [move.message for move in own if move.message] == ["Half typed"]
    assert next(zopa.load("run").transcripts()).deal == {"Price": 1190, "Delivery": "next day"}


@SIZES
def test_two_people_come_by_the_open_link_and_play_each_other(sit, width):
    questions = {"fair": {"ask": "Was it fair?", "options": ["no", "yes"], "required": True}}
    people = {"consent": HOSTILE, "questions": questions, "completion_code": "C0DE"}
    study = {"games": ["price"], "lineups": [["human"]], "people": people}
    with zopa.serve(study, "run", links="open") as serving:
        pages = []
        for name in ("ann", "bob"):
            pages.append(page := sit(f"{serving.url}?PROLIFIC_PID={name}", width))
            shows(page, "#welcome", HOSTILE)
            press(page, "I agree")
            press(page, "I am ready")
        buyer, seller = pages
        shows(seller, "#turn", "Waiting for Buyer")
        buyer.goto(f"{serving.url}?PROLIFIC_PID=ann")
        buyer.fill("#issue0", "650")
        buyer.fill("#message", HOSTILE)
        press(buyer, "Send this offer")
        shows(seller, "#talk", HOSTILE)
        press(seller, "Accept the deal")
        shows(seller, "#sure", "You would lose 50 points")
        press(seller, "Accept the loss")
        for page, answer in ((buyer, "yes"), (seller, "no")):
            page.get_by_label(answer, exact=True).check()
            press(page, "Send my answers")
            shows(page, "#code", "C0DE")
        shows(seller, "#debrief", "weighs each offer by its chance of being accepted")
    assert [move.action for move in moves()] == ["propose", "accept"]
    zopa.export("run", "people", "people.jsonl")
    lines = Path("people.jsonl").read_text().splitlines()
    rows = [(r["participant"], r["surplus"], r["answer.fair"]) for r in map(json.loads, lines)]
    assert rows == [("ann", 350, "yes"), ("bob", -50, "no")]


@SIZES
def test_the_server_is_killed_and_the_game_goes_on(sit, width):
    with zopa.serve("price", "run", agents="human,boulware") as serving:
        link = serving.links[0]["url"]
    words = ("serve", "price", "--agents", "human,boulware", "--out", "run", "--no-report")
    with killed_afterwards(*words) as process:
        while process.is_alive():
            with suppress(OSError):
                fetch(link)
                break
            time.sleep(0.05)
        page = sit(link, width)
        press(page, "I am ready")
        page.fill("#issue0", "600")
        press(page, "Send this offer")
        shows(page, "#turn", "Round 2")
    page.locator("#offline").wait_for()
    page.fill("#message", "Still there?")
    press(page, "Send only the message")
    shows(page, "#fault", "did not answer")
    with zopa.serve("price", "run", agents="human,boulware"):
        page.locator("#offline").wait_for(state="hidden")
        press(page, "Send only the message")
        shows(page, "#turn", "Round 3")
        press(page, "Walk away")
        page.click("#sure-yes")
        shows(page, "#result", "No deal")
        assert page.locator("#talk li").count() == 5
    own = [(move.action, move.message) for move in moves()[::2]]
    assert own == [("propose", None), ("none", "Still there?"), ("walk", None)]


async def schemer(messages):
    move = {"action": "accept", "offer_id": "P1"} if "P1" in messages[-1]["content"] else {}
    return json.dumps({"scratchpad": "SECRET plan", "message": "In the open", **move})


def test_a_browser_receives_no_secret_of_another_seat(sit):
    def party(name, role, north, south, fee, threshold):
        scores = {"Site": {"north": north, "south": south}, "Fee": {0: 0, 9: fee}}
        return {"name": name, "role": role, "threshold": threshold, "scores": scores}

    bobs, cys = (731, 743, 189, 647), (419, 433, 279, 571)
    game = {
        "name": "SECRET design",
        "issues": {"Site": ["north", "south"], "Fee": {"min": 0, "max": 9}},
        "parties": [
            party("Ann", "own role", 40, 41, 42, 39),
            party("Bob", "SECRET", *bobs),
            party("Cy", "SECRET", *cys),
        ],
        "protocol": {"rounds": 2, "sealed_openings": True, "offers": "standing"},
    }
    agents = {"SECRET agent": zopa.chat_agent(schemer)}
    study = {"games": [game], "agents": agents, "lineups": [["human", "human", "SECRET agent"]]}
    everything = []
    with zopa.serve(study, "run") as serving:
        own, other = (link["url"] for link in serving.links)
        bob = Participant(other)
        bob.send("join?participant=SECRET")
        page = sit(own, 1280, record_all(everything))
        bob.ready()
        press(page, "I am ready")
        page.get_by_label("south").check()
        page.fill("#issue1", "9")
        with page.expect_response(
            "**/move*"
        ):  # requests are relayed only while the page is awaited
            press(page, "Send this offer")
        bob.turn()
        assert bob.scene["play"]["offers"] == bob.scene["play"]["events"] == []  # it is sealed
        bob.move("none")
        shows(page, "#turn", "Your turnRound 2")
        with page.expect_response("**/move*"):
            press(page, "Pass")
        bob.move("accept", offer="P1")
        shows(page, "#debrief", "Your costliest turn")
        page.unroute_all(behavior="wait")
    headers = [each for each in everything if '"date": ""' in each]
    bodies = [each for each in everything if each not in headers]
    received = re.sub(r"(?s)<style>.*?</style>", "", "\n".join(bodies))
    assert all(text in received for text in ("own role", "In the open", "costliest", '"83"'))
    assert "SECRET" not in received + "".join(headers)
    assert other.rpartition("/")[2] not in received + "".join(headers)
    assert zopa.score("run")[0]["surplus"] == {"Ann": 44, "Bob": 285, "Cy": 141}
    theirs = {*bobs, *cys, 285, 141, 743 + 189, 433 + 279}
    assert theirs.isdisjoint(map(float, re.findall(r"\d+(?:\.\d+)?", received)))


def test_at_five_parties_a_card_says_who_is_needed_and_a_copy_is_questioned(sit):
    protocol = {"offers": "standing", "quorum": 4, "sealed_openings": False, "opening": None}
    study = {"games": ["northgate"], "lineups": [["human"]], "protocol": protocol}
    with zopa.serve(study, "run") as serving:
        first, _, *others = map(Participant, serving.links)
        page = sit(serving.links[1]["url"], 375)
        press(page, "I am ready")
        for each in (first, *others):
            each.ready()
        first.move("propose", deal=[0] * 4)
        card = page.locator("#offers article").filter(has_text="from Avery")
        card.get_by_text("Still needs: you, and 2 of Casey, Devon or Ember.").wait_for()
        card.get_by_role("button", name="Change it").click()
        press(page, "Send this offer")
        press(page, "Accept offer P")
        if "less than" in card.inner_text():
            press(page, "Accept the loss")
        shows(page, "#talk", "accepted offer")
        shows(page, "#offers", "Accepted by Avery and you")
        assert "upport" not in page.locator("main").text_content()


def test_a_fault_goes_when_the_deal_is_mended_and_a_scale_is_even_on_a_phone(sit):
    game = haggle() | {"forbidden": [{"Price": {"max": 10}}]}
    people = {
        "consent": f"{HOSTILE} See https://example.org/ethics?a=1&b=2. Or javascript:alert(1)",
        "questions": {"fair": {"ask": "How fair?", "options": [*range(1, 8)]}},
    }
    study = {"games": [game], "lineups": [["human", "boulware"]], "people": people}
    with zopa.serve(study, "run") as serving:
        page = sit(serving.links[0]["url"], 320)
        (link,) = page.locator("#welcome a").all()
        assert link.get_attribute("href") == "https://example.org/ethics?a=1&b=2"
        press(page, "I agree")
        press(page, "I am ready")
        page.fill("#issue0", "5")
        press(page, "Send this offer")
        shows(page, "#fault", "forbid")
        page.fill("#issue0", "15")
        page.locator("#fault").wait_for(state="hidden")
        press(page, "Walk away")
        page.click("#sure-yes")
        shows(page, "#questions", "How fair?")
        boxes = [each.bounding_box() for each in page.locator("#questions .choice").all()]
        assert len(boxes) == 7
        assert len({(box["y"], round(box["width"]), box["height"]) for box in boxes}) == 1


def test_a_person_is_told_the_cost_of_time_and_what_it_took(sit):
    with zopa.serve(haggle(discount=0.5), "run", agents="human,conceder") as serving:
        page = sit(serving.links[0]["url"], 375)
        shows(page, "#briefing", "you keep 100% in round 1, 50% in round 2")
        person = Participant(serving.links[0]).ready()
        person.move("none").move("propose", deal=["66"]).closing()
        shows(page, "#outcome", "After the delay, that gain counts as")
        payoff = zopa.score("run")[0]["payoff"]["Buyer"]
        shows(page, "#debrief", f"You gained {payoff:g} point")
        assert payoff < 4


def test_a_person_is_told_the_risk_of_breakdown_and_that_it_came(sit):
    with zopa.serve(haggle(breakdown_risk=1), "run", agents="human,hardliner") as serving:
        page = sit(serving.links[0]["url"], 1280)
        shows(page, "#briefing", "breaks down with a probability of 1")
        Participant(serving.links[0]).ready().move("none").closing()
        shows(page, "#outcome", "broke down between two rounds, by chance. You get 0 points")
    assert len(moves()) == 2
