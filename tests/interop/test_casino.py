import json
from pathlib import Path

import pytest

import zopa
from zopa.episode import read_transcripts

ITEMS = ("Food", "Water", "Firewood")


def says(who, text):
    return {"id": f"mturk_agent_{who}", "text": text, "task_data": {}}


def submits(who, *own):
    shares = {
        "issue2youget": {item: str(n) for item, n in zip(ITEMS, own, strict=True)},
        "issue2theyget": {item: str(3 - n) for item, n in zip(ITEMS, own, strict=True)},
    }
    return says(who, "Submit-Deal") | {"task_data": shares}


def dialogue(number, logs, points, second=ITEMS[::-1]):
    people = {
        f"mturk_agent_{who}": {
            "value2issue": dict(zip(("High", "Medium", "Low"), order, strict=True)),
            "outcomes": {"points_scored": score, "satisfaction": f"mood {who}"},
        }
        for who, order, score in zip((1, 2), (ITEMS, second), points, strict=True)
    }
    return {"dialogue_id": number, "chat_logs": logs, "participant_info": people}


TALK = [says(2, "Hi"), says(1, "Hello"), says(1, "All mine?"), submits(1, 3, 3, 3)]
TALK += [says(2, "Reject-Deal"), submits(2, 0, 2, 3), says(1, "Accept-Deal")]
CORPUS = [
    dialogue(7, TALK, (19, 23)),
    dialogue(8, [says(1, "No"), says(2, "Walk-Away")], (5, 5), ITEMS),
]


def load(corpus, out="people.jsonl", **options):
    Path("casino.json").write_text(json.dumps(corpus))
    return zopa.import_game("casino", "casino.json", out, **options)


@pytest.mark.parametrize("out", ["people.jsonl", "people.json"])
def test_dialogues_replay_to_their_points(out):
    assert "published points" not in str(load(CORPUS, out)["notes"])
    deal, walk = zopa.score(out)
    assert (deal["id"], deal["deal"]) == ("7", {"Food": 3, "Water": 1, "Firewood": 0})
    assert list(deal["surplus"].values()) == [14, 18]
    assert (walk["status"], list(walk["surplus"].values())) == ("walked", [0, 0])
    turns = next(read_transcripts(Path(out))).turns
    assert [(turn.seat, turn.move.action, turn.move.message) for turn in turns] == [
        (1, "none", "Hi"),
        (0, "propose", "Hello\nAll mine?"),
        (1, "reject", None),
        (0, "none", None),
        (1, "propose", None),
        (0, "accept", None),
    ]


def test_people_and_agents_are_analyzed_alike_on_the_same_games():
    load(CORPUS, games="games")
    zopa.run({"games": ["games"], "lineups": [["linear"]]}, "run")
    for source in ("people.jsonl", "run"):
        groups = zopa.analyze(source, by="category")["groups"]
        assert [each["key"]["category"] for each in groups] == ["large_tradeoff", "same_priorities"]
    (group,) = zopa.analyze("people.jsonl", metric="joint_welfare", by="satisfaction_1")["groups"]
    assert (group["key"], group["mean"]) == ({"satisfaction_1": "mood 1"}, 16)


def test_a_long_dialogue_lengthens_the_game():
    chat = [says(1 + i % 2, "Well") for i in range(50)]
    load([dialogue(1, [*chat, says(1, "Walk-Away")], (5, 5))])
    assert zopa.score("people.jsonl")[0]["status"] == "walked"


def test_points_that_the_moves_do_not_give_are_reported():
    assert "these dialogues: 7." in load([dialogue(7, TALK, (19, 22))])["notes"][-1]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([CORPUS[0], CORPUS[0]], "dialogue 7: an earlier dialogue"),
        ([dialogue(7, [says(1, "Accept-Deal")], (5, 5))], "record '7', turn 0"),
        ([dialogue(7, [submits(1, 4, 0, 0)], (5, 5))], r"dialogue 7.chat_logs\[0\].*Food"),
        ([dialogue(7, TALK, (5, 5), ("Food",) * 3)], "ranked twice"),
        ([{"dialogue_id": 7}], "'chat_logs' is missing"),
        ([], "no CaSiNo dialogues"),
    ],
)
def test_refusals_name_the_dialogue(corpus, message):
    with pytest.raises(zopa.InputError, match=rf"casino\.json.*{message}"):
        load(corpus)
