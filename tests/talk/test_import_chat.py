import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from talks import state_after

import zopa
from zopa.episode import read_transcripts
from zopa.game import game_document
from zopa.interop.chats import Chat, refereed
from zopa.library import load_game
from zopa.talk import Message, Reading

SAID = [
    ("Seller", "Hello!"),
    ("Seller", "I'm asking $1,000."),
    ("Buyer", 'Hmm, "used", you say; how about $800?'),
    ("Seller", "I can do $850."),
    ("Buyer", "$850 it is. Deal!"),
    ("Seller", "Thanks,\nsee you."),
]
ROLES = {"Buyer": "user", "Seller": "assistant"}
LISTED = [{"role": ROLES[party], "content": text} for party, text in SAID]


def chat(name="a", said=SAID, **more):
    messages = [{"party": party, "text": text} for party, text in said]
    return {"id": name, "game": "price", "messages": messages, **more}


def write(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def table(name, rows, **dialect):
    with Path(name).open("w", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return name


def imported(log, **keywords):
    summary = zopa.import_chat(log, "out.jsonl", **keywords)
    return summary, [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]


def test_a_log_becomes_transcripts_that_every_command_takes(cli):
    write("log.jsonl", chat(shop="north", outcome="sold"), chat("b", SAID[:3], shop="south"))
    shown = cli("import", "chat", "log.jsonl", "--out", "out.jsonl").stdout
    assert "1 read (1 with a deal), 1 unknown." in shown
    assert "it stops with neither a deal nor a walk" in shown
    sold, stopped = cli("score", "out.jsonl", "--json").lines
    assert (sold["id"], sold["deal"], sold["surplus"]["Buyer"]) == ("a", {"Price": 850}, 150)
    assert (sold["labels"]["shop"], sold["labels"]["log_outcome"]) == ("north", "sold")
    assert sold["labels"]["after_the_end"] == [
        {"message": 5, "party": "Seller", "text": SAID[5][1]}
    ]
    assert (stopped["id"], stopped["status"], stopped["efficiency"]) == ("b", "unknown", None)
    assert "north" in cli("analyze", "out.jsonl", "--by", "shop").stdout
    assert zopa.fork("out.jsonl", 4, "linear", episode="a").status != "unknown"


def test_the_page_marks_the_words_behind_each_move():
    imported(
        write(
            "log.jsonl",
            chat(said=[("Seller", "<b>Hi</b>. I want $900."), ("Buyer", "Deal"), SAID[5]]),
        )
    )
    zopa.write_report("out.jsonl", "page.html")
    page = Path("page.html").read_text()
    assert "<mark>Deal</mark>" in page
    assert "Message 1 is read as an acceptance." in page
    assert "see you." in page
    assert "<b>Hi</b>" not in page
    assert "reconstructed</span>" not in page


def test_a_class_s_sheet_is_parted_by_group_and_read_by_time_without_reasoning():
    Path("class.csv").write_text(
        "group,timestamp,speaker,text\n"
        "1,2026-01-01 10:02,Seller,Deal\n"
        "1,2026-01-01 10:02,Buyer,800?\n"
        "1,2026-01-01 10:01,Seller,I want 1000\n"
        "2,5,Buyer,700?\n"
        "2,6,Seller,<think>Fine. I accept. Or not yet</think>Where are you from?\n"
    )
    zopa.import_chat("class.csv", "out.jsonl", game="price")
    first, second = read_transcripts(Path("out.jsonl"))
    assert (first.deal, second.status) == ({"Price": 800}, "unknown")
    assert second.turns[1].move.message == "Where are you from?"


def shapes():
    rows = [["x", number, *said] for number, said in enumerate(SAID)]
    header = ["Chat ID", "Turn", "Speaker", "Message"]
    secret = {"role": "system", "content": "Never go below $700."}
    parts = [{**m, "content": [{"type": "text", "text": m["content"]}]} for m in LISTED]
    thought = {"role": "assistant", "content": [{"type": "thinking", "text": "I offer $600."}]}
    yield write("list.json", [secret, *LISTED])
    yield write("lists.json", [[*parts[:2], thought, *parts[2:]]])
    yield write("record.jsonl", {"messages": [{"role": "assistant", "content": None}, *LISTED]})
    yield write("rows.jsonl", *({"id": n, "from": p, "body": t} for n, (p, t) in enumerate(SAID)))
    yield write("talk.json", {"turns": [{"party": p, "message": t} for p, t in SAID]})
    yield table("plain.csv", [header, ["", "(n)", "", ""], *rows, ["Total", 6, "", ""]])
    yield table("sorted.csv", [["Sales"], [], header, *rows[::-1]], delimiter=";")
    yield table(
        "merged.tsv", [header, rows[0], *(["", *row[1:]] for row in rows[1:])], delimiter="\t"
    )


def test_every_shape_of_log_reads_alike():
    _, (expected,) = imported(write("log.jsonl", chat()))
    for log in shapes():
        _, (found,) = imported(log, game="price")
        assert found["turns"] == expected["turns"], log


def test_lists_on_lines_and_interleaved_rows_are_a_chat_each():
    _, found = imported(write("log.jsonl", LISTED, LISTED[:3]), game="price")
    assert [(e["id"], e["status"]) for e in found] == [("log-1", "agreement"), ("log-2", "unknown")]
    rows = [[name, party, text, f"shop {name}"] for party, text in SAID for name in ("007", "8")]
    _, found = imported(table("log.csv", [["id", "party", "text", "shop"], *rows]), game="price")
    assert [(e["id"], e["shop"], e["status"]) for e in found] == [
        ("007", "shop 007", "agreement"),
        ("8", "shop 8", "agreement"),
    ]


@pytest.mark.parametrize(
    ("parties", "seats", "assumed"),
    [
        (None, {"Buyer": "user", "Seller": "assistant"}, True),
        ("user=Seller", {"Buyer": "assistant", "Seller": "user"}, True),
        ("User=seller,assistant=Buyer", {"Buyer": "assistant", "Seller": "user"}, False),
    ],
)
def test_roles_are_placed_aloud(parties, seats, assumed):
    summary, (found,) = imported(write("log.json", LISTED), game="price", parties=parties)
    assert found["seats"] == seats
    assert any("It is assumed" in note for note in summary["notes"]) == assumed


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([chat(), chat()], "line 2: chat 'a': an earlier chat has the same id"),
        ([chat(game=None)], "line 1: chat 'a': it names no game; give one with --game"),
        ([chat(said=[("Bob", "Hi")])], "'Bob' is no party of price .* --parties 'Bob=Buyer'"),
        ([chat(messages=[{"party": "Buyer", "words": "Hi"}])], "no message has any text"),
        ([chat(messages=[{"text": "Hi"}])], "nobody is named as the speaker of 'Hi'"),
        ([{"id": "a"}], "line 1: expected a chat with a list of 'messages'"),
        ([[]], "it holds no message with any text"),
        ([{"party": "Buyer", "words": "Hi", "game": "price"}], "it holds no message with any text"),
    ],
)
def test_a_bad_log_gets_one_message_and_writes_nothing(records, message):
    with pytest.raises(zopa.InputError, match=message):
        imported(write("log.jsonl", *records))
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize(
    ("log", "parties", "message"),
    [
        (LISTED, "usr=Seller", "'assistant' and 'user' would both be Buyer"),
        (LISTED, "usr=-", "unknown speaker 'usr'; did you mean 'user'"),
        ([*LISTED, {"role": "Buyer", "content": "Hi"}], None, "would both be Buyer"),
    ],
)
def test_speakers_are_never_merged_by_a_guess(log, parties, message):
    with pytest.raises(zopa.InputError, match=message):
        imported(write("log.json", log), game="price", parties=parties)


def test_a_logs_own_keys_never_pass_for_the_transcripts():
    keys = {"seats": 4, "Status": "won", "opener": "Hi!", "failure": "none", "reader": "Ann"}
    _, (found,) = imported(write("log.jsonl", chat(None, game=None, **keys)), game="price")
    assert {key: found[f"log_{key}"] for key in keys} == keys
    (scores,) = zopa.score("out.jsonl")
    assert (scores["id"], scores["deal"]) == ("log-1", {"Price": 850})


def test_it_keeps_off_its_input_and_other_formats_flags(cli):
    write("log.jsonl", chat())
    assert (
        "its own input" in cli("import", "chat", "log.jsonl", "--out", "log.jsonl", status=2).stderr
    )
    stray = cli("import", "casino", "log.jsonl", "--out", "a.json", "--game", "price", status=2)
    assert "--game does not apply to the format casino" in stray.stderr


def test_more_than_two_parties_are_unknown_and_keep_their_words():
    names = load_game("northgate").names
    log = write("log.jsonl", chat(game="northgate", said=[(names[2], "Hi"), (names[1], "Deal")]))
    summary, (found,) = imported(log)
    assert summary["reasons"] == {"readers follow two parties, and it has more": 1}
    assert [turn["message"] for turn in found["turns"] if "message" in turn] == ["Hi", "Deal"]
    assert zopa.score("out.jsonl")[0]["status"] == "unknown"


def test_corrections_survive_a_new_import():
    log = write("log.jsonl", chat(said=[*SAID[:4], ("Buyer", "Va bene")]))
    assert imported(log)[0]["read"] == 0
    fix = "a:\n  4: {action: accept, quote: va  BENE}\n"
    Path("out.corrections.yaml").write_text(fix)
    for _ in range(2):
        summary, (found,) = imported(log)
        assert (summary["corrected"], zopa.score("out.jsonl")[0]["deal"]) == (1, {"Price": 850})
    how = {"act": "accept", "span": [0, 7], "message": 4, "corrected": True}
    assert found["turns"][-1]["reading"] == how
    assert Path("out.corrections.yaml").read_text() == fix


@pytest.mark.parametrize(
    ("fix", "message"),
    [
        ("b: {0: none}", "unknown chat 'b'"),
        ("a: {6: none}", "the chat has 6 messages, counted from 0"),
        ("a: {1: propose}", "'deal' is missing"),
        ("a: {1: {action: propose, deal: {Price: 5}}}", "out of range"),
        ("a: {1: {action: walk, quote: goodbye}}", "these words are not in the message"),
    ],
)
def test_a_correction_that_does_not_fit_is_refused(fix, message):
    Path("fix.yaml").write_text(fix)
    with pytest.raises(zopa.InputError, match=f"fix.yaml, line 1: .*{message}"):
        imported(write("log.jsonl", chat()), corrections="fix.yaml")


@pytest.mark.parametrize("action", [{}, {"action": "none"}])
@pytest.mark.parametrize("turns", [2, 12])
def test_talk_without_moves_is_never_scored_as_no_deal(cli, action, turns):
    said = [
        {"party": ("Buyer", "Seller")[n % 2], "message": "Deal!", **action} for n in range(turns)
    ]
    write("talk.json", {"game": "price", "turns": said})
    shown = cli("score", "talk.json").stdout
    assert "zopa import chat" in shown
    assert "No deal" not in shown
    assert "zopa import chat" in cli("report", "talk.json", "--out", "page.html").stderr


def test_a_log_that_is_scored_as_it_is_points_to_the_import(cli):
    assert "zopa import chat" in cli("score", write("log.jsonl", chat())).stdout
    assert "zopa import chat" in cli("score", write("log.json", LISTED), status=2).stderr
    turns = [{"party": party, "message": text} for party, text in SAID]
    write("talk.json", {"game": "price", "turns": turns})
    assert "zopa import chat" in cli("score", "talk.json", status=2).stderr


def test_parties_who_chose_never_to_move_still_meet_the_deadline():
    zopa.play("price", [lambda view: view.wait("Hm.")], out="played.json")
    assert zopa.score("played.json")[0]["status"] == "deadline"


ACTS = st.sampled_from(
    ["propose", "propose", "accept", "accept", "reject", "walk", "none", "unsure"]
)


@given(
    st.lists(st.tuples(st.integers(0, 1), ACTS, st.integers(0, 1)), max_size=9),
    st.sampled_from([{"rounds": 1}, {"rounds": 2, "order": "rotating", "final_vote": True}]),
)
def test_any_readings_make_a_transcript_that_replays_to_where_the_talk_stands(steps, protocol):
    game = load_game({**game_document(load_game("price")), "protocol": protocol})
    messages = [Message(seat, f"said {number}") for number, (seat, *_) in enumerate(steps)]
    readings = [
        Reading(act, deal if act in ("propose", "accept") else None) for _, act, deal in steps
    ]
    made = refereed(Chat("a", game, messages, {}, {}), readings, (), {}).transcript
    record = json.loads(json.dumps(made.to_json()))
    (scores,) = zopa.score(record)
    standing = state_after(messages, readings)
    assert (scores["status"], scores["deal"]) == (made.status, made.deal)
    assert made.ending.deal == standing.deal
    assert made.status == standing.status
    kept = [turn["message"] for turn in record["turns"] if "message" in turn]
    kept += [said["text"] for said in record.get("after_the_end", [])]
    assert kept == [message.text for message in messages]


def test_only_the_moves_that_were_made_have_a_regret():
    said = [("Seller", "$900."), ("Buyer", "700 or 750"), ("Buyer", "$800?"), ("Seller", "Deal")]
    imported(write("log.jsonl", chat(said=said)))
    (scores,) = zopa.score("out.jsonl", oracle="hindsight")
    assert [bool(turn["options"]) for turn in scores["values"]] == [True, False, False, True, True]
    assert scores["regret"][1:3] == [0, 0]


def test_an_unknown_chats_page_links_to_the_unclear_message_and_values_no_pass():
    imported(write("log.jsonl", chat(said=[*SAID[:5], ("Buyer", "My partner vetoed it.")])))
    zopa.write_report("out.jsonl", "page.html")
    head, *turns = Path("page.html").read_text().split('<article id="turn-')
    assert '<a href="#turn-7">See the unclear message.</a>' in head
    assert "vetoed" in turns[7]
    assert [n for n, turn in enumerate(turns) if "Hindsight oracle:" in turn] == [2, 3, 4]
