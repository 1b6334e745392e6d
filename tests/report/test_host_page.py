"""A class in Chromium: the host's page, and the pages of those who come by the open link."""

import re
import time
from contextlib import suppress

from killable import killed_afterwards
from pages_of_people import HOSTILE, press, record_all, shows
from participant import fetch, knock, people_rows

import zopa

CLASS = ("serve", "delivery", "--agents", "human,human", "--links", "open", "--out", "run")
NAMES = ["Ada", "Ben", "Cleo", "Dev", "Edda", "Finn", "Gus", "Hana", "Ivo", "Jo", "Kim", HOSTILE]


def a_class():
    return zopa.serve("delivery", "run", agents="human,human", links="open")


def come_in(page, name):
    page.get_by_label("Your name").fill(name)
    press(page, "Take a seat")
    press(page, "I am ready")
    return page


def offer(page, price, delivery):
    shows(page, "#turn", "Your turn")
    page.fill("#issue0", str(price))
    page.get_by_label(delivery).check()
    press(page, "Send this offer")


def accept(page):
    press(page, "Accept the deal")
    shows(page, "#result", "You have a deal")


def counts(host, **expected):
    for label, count in expected.items():
        host.locator(".tile").filter(has_text=re.compile(f"^{label}{count}$")).wait_for()


def row(host, name):
    return host.locator("#room-view li").filter(has_text=name).last


def test_twelve_people_play_through_a_kill_while_one_comes_back_and_one_does_not(sit):
    with a_class() as serving:
        door, host_url = serving.url, serving.host_url
    with killed_afterwards(*CLASS, "--no-report") as process:
        while process.is_alive():
            with suppress(OSError):
                fetch(door)
                break
            time.sleep(0.05)
        host = sit(host_url, 1280)
        assert host.get_by_alt_text("QR code").first.evaluate("image => image.naturalWidth")
        press(host, "Hold the start")
        shows(host, "#hold", "Start everyone")
        pages = [come_in(sit(door, 375), name) for name in NAMES]
        shows(pages[0], "#waiting", "Waiting for the host")
        counts(host, Joined=12, Waiting=12, Playing=0)
        press(host, "Start everyone")
        for place, page in enumerate(pages):
            shows(page, "#table-number", f"Table {place // 2 + 1}")
            shows(page, "#briefing", f"You are {('Buyer', 'Seller')[place % 2]}")
        for buyer, price in zip(pages[::2], range(1100, 1160, 10), strict=True):
            offer(buyer, price, "1 week")
        accept(pages[1])
        shows(pages[11], "#turn", "Your turn")
        counts(host, Playing=10, Finished=2)

    host.locator("#offline").wait_for()
    with a_class():
        host.locator("#offline").wait_for(state="hidden")
        host.reload()
        assert host.url.endswith("/host/")
        pages[3].goto("about:blank")
        pages[5].close()
        for waiting in (pages[2], pages[4]):
            shows(waiting, "#gone", "Seller has gone")
        counts(host, Gone=2)
        shows(host, "#tables", "Round 1 of 6")
        pages[3].goto(door)
        pages[2].locator("#gone").wait_for(state="hidden")
        for seller in (pages[3], *pages[7::2]):
            accept(seller)

        row(host, "Finn").get_by_role("button", name="Free seat").click()
        host.click("#sure-yes")
        press(pages[4], "Take a seat at another table")
        press(pages[4], "I am ready")
        host.get_by_role("link", name="Results").click()
        shows(host, "#too-early", "1 of those here has yet to play")
        host.go_back()
        host.get_by_role("button", name="Give a script: Edda").click()
        shows(pages[4], "#table-number", "Table 7")
        host.get_by_role("link", name="Results").click()
        shows(host, "#too-early", "1 table is still playing")
        press(pages[4], "Walk away")
        pages[4].click("#sure-yes")

        shows(host, "#figures", "5 of 6 tables made a deal")
        shows(host, "#figures", "expert gains")
        assert host.locator("#figures tbody tr").count() == 6
        assert not [name for name in NAMES if name in host.inner_html("#figures")]
        host.get_by_label("Show names").check()
        shows(host, "#figures table", HOSTILE)
        host.go_back()
        counts(host, Joined=12, Playing=0, Finished=11, Gone=1)
    statuses = [(each["name"], each["status"], each["gave_up"]) for each in people_rows()]
    assert [each for each in statuses if each[1] != "agreement"] == [
        ("Edda", "unknown", "false"),
        ("Finn", "unknown", "true"),
        ("Edda", "walked", "false"),
    ]
    prices = [each.deal["Price"] for each in zopa.load("run").transcripts() if each.deal]
    assert sorted(prices) == [1100, 1110, 1130, 1140, 1150]
    assert zopa.verify("run")["ok"]


def test_a_browser_in_a_class_receives_nothing_of_the_host_s_or_of_another_person_s(sit):
    def party(name, role, low, high, threshold):
        scores = {"Fee": {0: low, 9: high}}
        return {"name": name, "role": role, "threshold": threshold, "scores": scores}

    parties = [party("Ann", "own role", 40, 49, 39), party("Bob", "SECRET role", 743, 734, 647)]
    game = {"name": "SECRET", "issues": {"Fee": {"min": 0, "max": 9}}, "parties": parties}
    study = {"games": [game], "lineups": [["human"]], "repeats": 2, "people": {"ask_name": True}}
    with zopa.serve(study, "run", links="open") as serving:
        host = sit(serving.host_url, 375)
        others = [knock(serving.url, name=f"SECRET {n}", participant=f"SECRET{n}") for n in "123"]
        others[1].ready(), others[2].ready().until(lambda scene: "table" in scene)
        others[1].move("none", message="SECRET talk")
        received = []
        page = come_in(sit(serving.url, 375, record_all(received)), "Own name")
        shows(page, "#waiting", "You are ready")
        bob = knock(serving.url, name="SECRET 4").ready()
        shows(page, "#turn", "Your turn")
        page.fill("#issue0", "4")
        press(page, "Send this offer")
        shows(page, "#talk", "made offer")
        bob.move("accept", offer="P1")
        shows(page, "#debrief", "Your costliest turn")
        host.get_by_role("link", name="Results").click()
        press(host, "Show them anyway")
        shows(host, "#figures", "+92")
        page.reload()
        shows(page, "#debrief", "Your costliest turn")
    everything = re.sub(r"(?s)<style>.*?</style>", "", "\n".join(received))
    assert all(text in everything for text in ("waiting room", "own role", '"queued"', "costliest"))
    links = (serving.host_url, *(each.url for each in (*others, bob)))
    secrets = ["SECRET", "/host", "zopa-host", *(link.rpartition("/")[2] for link in links)]
    assert [each for each in secrets if each in everything] == []
    assert {743, 734, 647, 739, 92}.isdisjoint(map(int, re.findall(r"\b\d+\b", everything)))


def test_eight_seats_in_one_browser_all_play(sit):
    with a_class() as serving:
        host = sit(serving.host_url, 1280)
        tabs = [host.context.new_page() for _ in range(8)]
        for number, tab in enumerate(tabs):
            tab.goto(f"{serving.url}?participant={number}")
            come_in(tab, f"Tab {number}")
        for buyer, seller in zip(tabs[::2], tabs[1::2], strict=True):
            offer(buyer, 1100, "3 days")
            accept(seller)
        counts(host, Finished=8)
