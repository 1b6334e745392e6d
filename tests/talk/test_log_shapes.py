"""Logs as people really keep them: other keys, plain lines, times, tools and swapped sides."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import zopa
from zopa.episode import read_transcripts

SAID = [
    ("Seller", "I'm asking $1,000."),
    ("Buyer", "Would you take $800?"),
    ("Seller", "I can do $850."),
    ("Buyer", "Deal."),
]
OTHER = [("Buyer", "I can pay $700."), ("Seller", "OK, deal.")]
ROLES = {"Buyer": "user", "Seller": "assistant"}
KINDS = {"Buyer": "human", "Seller": "ai"}


def saved(name, content):
    if name.endswith(".csv"):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(content)
    else:
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def outcomes(path="out.jsonl"):
    words = {"walked": "no deal", "deadline": "no deal", "unknown": "unknown"}
    return [t.deal["Price"] if t.deal else words[t.status] for t in read_transcripts(Path(path))]


def read(name, content, **keywords):
    zopa.import_chat(saved(name, content), "out.jsonl", game="price", **keywords)
    return outcomes()


def listed(said=SAID):
    return [{"role": ROLES[party], "content": text} for party, text in said]


def as_lines(said=SAID, form="{party}: {text}"):
    return "\n".join(form.format(party=p, text=t, n=n) for n, (p, t) in enumerate(said))


def parts(said):
    return [{"role": ROLES[p], "parts": [{"type": "text", "content": t}]} for p, t in said]


CALL = {"type": "function_call", "name": "floor", "arguments": "{}"}
ONE_CHAT = {
    "responses": [*listed()[:2], CALL, {"type": "reasoning", "summary": []}, *listed()[2:]],
    "request and response": {"input": listed()[:3], "output": [CALL, *listed()[3:]]},
    "span": {
        "name": "chat",
        "attributes": {
            "gen_ai.input.messages": json.dumps(parts(SAID[:3])),
            "gen_ai.output.messages": json.dumps(parts(SAID[3:])),
        },
    },
    "langchain": [{"type": KINDS[p], "content": t, "name": None} for p, t in SAID],
    "langchain dicts": [{"type": KINDS[p], "data": {"content": t}} for p, t in SAID],
    "langchain dumps": {
        "messages": [
            {
                "type": "constructor",
                "id": ["x", f"{KINDS[p].title()}Message"],
                "kwargs": {"content": t},
            }
            for p, t in SAID
        ]
    },
    "pairs": {"messages": SAID},
    "gemini": {"contents": [{"role": ROLES[p], "parts": [{"text": t}]} for p, t in SAID]},
    "lines in a value": {"transcript": as_lines()},
    "a list of lines": {"dialogue": as_lines().splitlines()},
    "inspect": {"version": 2, "samples": [{"id": 1, "input": "Go.", "messages": listed()}]},
    "newest first": {
        "messages": [
            {"sender": p, "text": t, "sent_at": f"March 4, 2024 1:0{n} PM EST"}
            for n, (p, t) in enumerate(SAID)
        ][::-1]
    },
}


@pytest.mark.parametrize("shape", ONE_CHAT)
def test_each_shape_of_json(shape):
    assert read("log.json", ONE_CHAT[shape]) == [850]


def test_langchains_dump_of_a_list():
    assert read("log.json", ONE_CHAT["langchain dumps"]["messages"]) == [850]


@pytest.mark.parametrize(
    "form",
    [
        "{party}: {text}",
        "**{party}:** {text}\n",
        "[3/4/24, 10:0{n}:11] {party}: {text}",
        "13/04/2024, 10:0{n} - {party}: {text}",
        "2024-03-04T10:0{n}:00Z {party}: {text}",
        "Mar 4, 2024 9:0{n} AM {party}: {text}",
        "{party} (10:0{n}): {text}",
        "{party}: Hello.\nNote: see below.\n{text}",
    ],
)
def test_plain_lines_in_a_file_or_a_cell(form):
    first, second = as_lines(SAID, form), as_lines(OTHER, form)
    assert read("log.txt", f"{first}\n---\n{second}") == [850, 700]
    assert read("log.csv", [["uuid", "text"], [1, first], [2, second]]) == [850, 700]


def test_dated_lines_are_put_in_order():
    newest_first = as_lines(form="[3/4/24 10:0{n}] {party}: {text}").splitlines()[::-1]
    assert read("log.txt", "\n".join(newest_first)) == [850]


def test_fields_name_any_keys(cli):
    history = [{"who": p, "words": t, "at": 9 - n} for n, (p, t) in enumerate(SAID[::-1])]
    saved("log.json", {"runs": [{"room": "a", "history": history}]})
    words = ["import", "chat", "log.json", "--game", "price", "--out", "out.jsonl"]
    assert "found runs; name the keys with --fields chats=" in cli(*words, status=2).stderr
    fields = "chats=runs,messages=history"
    assert "found who, words, at" in cli(*words, "--fields", fields, status=2).stderr
    cli(*words, "--fields", f"{fields},chat=room,speaker=who,text=words,time=at")
    assert (outcomes(), zopa.score("out.jsonl")[0]["id"]) == ([850], "a")


def rows(header, value_of):
    said = [(n, *each) for n, chat in enumerate((SAID, OTHER)) for each in chat]
    return [[*header, "speaker", "text"], *([*value_of(n), p, t] for n, p, t in said)]


def test_chats_are_never_merged_in_silence():
    assert read("log.csv", rows(["source_file"], lambda n: [f"{n}.doc"])) == [850, 700]
    for header, value_of in (
        (["trial"], lambda n: [n]),
        (["session", "room"], lambda n: [1, n]),
        (["group", "round_number"], lambda n: [1, n]),
        (["group", "day"], lambda n: [1, n]),
    ):
        named = "+".join(header)
        with pytest.raises(zopa.InputError, match=re.escape(f"--fields 'chat={named}'")):
            read("log.csv", rows(header, value_of))
        assert read("log.csv", rows(header, value_of), fields=f"chat={named}") == [850, 700]
    with pytest.raises(zopa.InputError, match="empty lines may part several chats"):
        read("log.txt", f"{as_lines()}\n\n{as_lines(OTHER)}")
    assert read("log.md", f"## Pair A\n{as_lines()}\n## Pair B\n{as_lines(OTHER)}") == [850, 700]
    with pytest.raises(zopa.InputError, match="may part several chats"):
        read("log.md", f"# Ann and Bo\n{as_lines()}\n# Cy and Di\n{as_lines(OTHER)}")


def test_rounds_of_one_offer_and_its_answer_are_one_chat():
    table = [["group", "round", "speaker", "text"], *([1, n // 2, *x] for n, x in enumerate(SAID))]
    assert read("log.csv", table) == [850]


def test_a_key_under_metadata_may_part_the_chats():
    said = [(n, *each) for n, chat in enumerate((SAID, OTHER)) for each in chat]
    log = [{"metadata": {"ticket": n}, "speaker": p, "text": t} for n, p, t in said]
    with pytest.raises(zopa.InputError, match=re.escape("chat=metadata.ticket")):
        read("log.json", log)
    assert read("log.json", log, fields="chat=metadata.ticket") == [850, 700]


@pytest.mark.parametrize(
    ("key", "time"), [("timestamp_ms", "170955000{}000"), ("Date Sent", "2024-03-04 10:0{}")]
)
def test_falling_times_under_an_unknown_key_are_refused(key, time):
    log = [{**message, key: time.format(n)} for n, message in enumerate(listed())]
    assert read("log.json", log) == [850]
    with pytest.raises(zopa.InputError, match="newest message first"):
        read("log.json", log[::-1])
    assert read("log.json", log[::-1], fields={"time": key}) == [850]


def span(said):
    sides = {"input": said[:-1], "output": said[-1:]}
    return {f"gen_ai.{side}.messages": json.dumps(parts(some)) for side, some in sides.items()}


def test_requests_that_extend_each_other_are_one_chat():
    spans = [span(SAID[:2]), span(OTHER), span(SAID)]
    assert read("log.json", [{"attributes": each} for each in spans]) == [700, 850]
    typed = [[{"key": k, "value": {"stringValue": v}} for k, v in x.items()] for x in (*spans, {})]
    export = {"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": x} for x in typed]}]}]}
    assert read("log.json", export) == [700, 850]


def test_a_request_never_replaces_one_of_another_chat():
    log = [{"conversation_id": n, **span(said)} for n, said in enumerate((SAID[:2], SAID))]
    assert read("log.json", log) == ["unknown", 850]
    with_ids = [{"id": f"resp_{n}", **each} for n, each in enumerate(log)]
    assert read("log.json", with_ids) == ["unknown", 850]
    inputs = [{"id": n, "input": listed(said)} for n, said in enumerate((SAID[:3], SAID))]
    assert read("log.json", inputs) == ["unknown", 850]


def test_keys_that_join_to_one_name_do_not_merge_their_chats():
    table = rows(["group", "round"], lambda n: [["1-2", "3"], ["1", "2-3"]][n])
    with pytest.raises(zopa.InputError, match="same id"):
        read("log.csv", table, fields="chat=group+round")


def test_a_blank_chat_among_others_is_unknown():
    log = [{"messages": listed()}, {"messages": listed([("Buyer", "")])}]
    assert read("log.json", log) == [850, "unknown"]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["3/4/2024", "3/4/2024", "4/3/2024", "4/3/2024"], "the day or the month first"),
        (["Monday-ish", "b", "c", "d"], "'Monday-ish' is no time"),
        (["23:58", "23:59", "00:01", "00:02"], "which gives no date"),
        ([4.2, 0.8, 3.1, 1.5], "not in the order of 'time'"),
    ],
)
def test_an_order_that_cannot_be_told_is_refused(times, message):
    table = [
        ["time", "speaker", "text"],
        *([t, *each] for t, each in zip(times, SAID, strict=True)),
    ]
    with pytest.raises(zopa.InputError, match=message):
        read("log.csv", table)
    assert read("log.csv", table, fields="time=-") == [850]


def test_a_price_in_a_column_must_be_the_deals():
    def with_column(*prices):
        return [["speaker", "text", "offer"], *([*s, p] for s, p in zip(SAID, prices, strict=True))]

    assert read("log.csv", with_column(1000, 800, 850, "")) == [850]
    assert read("log.csv", with_column(1000, 800, 850, 830)) == ["unknown"]


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("send_quote", {"price": 830}, "unknown"),
        ("create_invoice", {"total_cents": 83_000}, "unknown"),
        ("apply_discount", {"percent": 10}, "unknown"),
        ("make_offer", {"value": "$830"}, "unknown"),
        ("make_offer", {"value": "$850", "quantity": 1}, 850),
        ("book_pickup", {"hour": 5}, 850),
    ],
)
def test_a_price_in_a_tool_call_must_be_the_deals(name, arguments, expected):
    call = CALL | {"name": name, "arguments": json.dumps(arguments)}
    assert read("log.json", [*listed()[:3], call, *listed()[3:]]) == [expected]


def test_a_list_that_mixes_chats_is_refused():
    rooms = ((1, SAID), (2, OTHER))
    log = {"messages": [x | {"room_ref": room} for room, said in rooms for x in listed(said)]}
    with pytest.raises(zopa.InputError, match="may part the list into several chats"):
        read("log.json", log)
    assert read("log.json", log, fields="chats=messages,chat=room_ref") == [850, 700]
    prompted = {"messages": [{"role": "system", "content": "Sell it."}, *log["messages"]]}
    for other in (prompted, [log["messages"]]):
        with pytest.raises(zopa.InputError, match="may part the list into several chats"):
            read("log.json", other)


def test_metadata_with_a_duration_is_no_time():
    log = [x | {"metadata": {"seconds": 3, "model": "m"}} for x in listed()]
    assert read("log.json", {"messages": log}) == [850]


def test_a_column_that_only_one_side_fills_may_part_the_chats():
    talks = (("a@x.org", SAID), ("b@x.org", OTHER))
    rows = [[mail * (p == "Buyer"), p, text] for mail, said in talks for p, text in said]
    with pytest.raises(zopa.InputError, match="'email' may part these rows"):
        read("log.csv", [["email", "speaker", "text"], *rows])


@pytest.mark.parametrize("key", ["$date", "seconds", "_seconds"])
def test_a_time_that_a_database_wraps(key):
    timed = [x | {"timestamp": {key: 1_700_000_000 + n}} for n, x in enumerate(listed())]
    assert read("log.json", {"messages": timed[::-1]}) == [850]


def test_a_named_time_that_no_message_has_is_refused():
    with pytest.raises(zopa.InputError, match="no message has that time; found role, content"):
        read("log.json", {"messages": listed()}, fields="time=posted")


def test_a_span_with_numbered_messages():
    ways = [("prompt", 0), ("prompt", 2), ("prompt", 10), ("completion", 0)]
    pairs = zip(ways, listed(), strict=True)
    flat = {f"gen_ai.{way}.{n}.{key}": x[key] for (way, n), x in pairs for key in x}
    assert read("log.json", {"attributes": dict(sorted(flat.items()))}) == [850]
    typed = [{"key": key, "value": {"stringValue": value}} for key, value in flat.items()]
    export = {"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": typed}]}]}]}
    assert read("log.json", export) == [850]


@pytest.mark.parametrize(
    "text",
    [
        "Thought: $850 is fine, I accept.\nTalk: Where are you?",
        "**Reasoning:** $850 works.\nI accept it. **Response:** Where are you?",
        "Internal note: accept at $850.\nMessage to seller: Where are you?",
        "*thinks: just take the $850* Where are you?",
        "Thinking: deal.\nWhere are you?",
    ],
)
def test_a_private_thought_is_not_said(text):
    assert read("log.json", listed([*SAID[:3], ("Buyer", text)])) == ["unknown"]
    assert next(iter(read_transcripts(Path("out.jsonl")))).turns[3].move.message == "Where are you?"


def test_sides_that_the_talk_belies_are_never_scored():
    swapped = [{**m, "role": ROLES["Seller" if m["role"] == "user" else "Buyer"]} for m in listed()]
    with pytest.raises(zopa.InputError, match="--parties"):
        read("log.json", swapped)
    assert read("log.json", swapped, parties="user=Seller") == [850]
    assert read("log.json", [listed(), listed(), swapped]) == [850, 850, "unknown"]


def test_a_list_from_openai_without_times_may_be_newest_first():
    page = {"object": "list", "data": listed(), "first_id": "msg_1", "has_more": False}
    with pytest.raises(zopa.InputError, match="order=asc"):
        read("log.json", page, fields="messages=data")
    assert read("log.json", page, fields="messages=data,time=-") == [850]
    timed = [{**message, "created_at": 1_700_000_000 + n} for n, message in enumerate(listed())]
    assert read("log.json", {**page, "data": timed[::-1]}, fields="messages=data") == [850]


def test_an_inspect_archive_is_told_how_to_be_converted():
    Path("run.eval").write_bytes(b"PK\3\4\0\0")
    with pytest.raises(zopa.InputError, match="inspect log dump"):
        zopa.import_chat("run.eval", "out.jsonl", game="price")


def test_every_shared_case_gives_its_expected_or_a_tolerable_result(shared, cli):
    shutil.copytree(shared / "logs", ".", dirs_exist_ok=True)
    for case in map(json.loads, Path("cases.jsonl").read_text().splitlines()):
        out = f"{case['file']}.out.jsonl"
        cli("import", "chat", case["file"], *case["args"], "--out", out)
        tolerable = [["unknown"] * len(case["expected"])] * ("unknown" in case["tolerable"])
        assert outcomes(out) in [case["expected"], *tolerable], case["file"]
