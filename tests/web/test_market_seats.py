import json

from builders import haggle
from participant import Participant, fetch

import zopa


def market():
    buyer, seller = haggle()["parties"]
    sellers = [seller | {"name": name} for name in ("Acme", "Bolt")]
    parties = [sellers[0], buyer | {"with": {"Acme": 5, "Bolt": 5}}, sellers[1]]
    return haggle(market="Buyer") | {"parties": parties}


def test_a_rival_s_page_shows_nothing_of_another_thread():
    study = {"games": [market()], "lineups": [["human"]]}
    with zopa.serve(study, "run", links="private") as serving:
        people = {link["party"]: Participant(link).ready() for link in serving.links}
        buyer = people.pop("Buyer")
        names = ["Acme", "Buyer", "Bolt"]
        first = names[buyer.until(lambda scene: "play" in scene)["play"]["answering"]]
        (second,) = people.keys() - {first}
        people[first].move("propose", deal=[57], message="secret")
        buyer.move("none", message="secret too")
        play = people[second].turn()
        assert (play["turn"], play["events"], play["offers"]) == (0, [], [])
        people[second].move("propose", deal=[61])
        offers = buyer.turn()["offers"]
        assert [offer["deal"]["score"] for offer in offers] == ["18", "14"]
        buyer.move("accept", offer=offers[0]["id"])
        assert (buyer.closing()["deal"]["score"], people[first].closing()["binds"]) == ("18", True)
        closing = people[second].closing()
        assert (closing["how"], closing["deal"]) == ("outbid", None)
        scene, page = json.dumps(people[second].scene), fetch(people[second].url)[1]
        assert "secret" not in scene
        assert '"57"' not in scene
        assert "1 rival" in page
        assert first not in page
