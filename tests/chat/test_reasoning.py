"""Reasoning is neither played nor shown, and a run keeps the prompt and reading it began with."""

import json

import pytest
from builders import haggle, lease, study
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.chat import Conversation, Style, leaves_no_answer, read_reply, system_prompt
from zopa.errors import Illegal
from zopa.library import load_game
from zopa.protocol import Table, View

DRAFT, MOVE = '{"action": "walk"}', '{"action": "none", "message": "Hello"}'
THOUGHT = f"My floor is 61. Perhaps {DRAFT}, or not."
PRIVATE = "to yourself"
PAIRS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</THINK>"),
    ('<reasoning effort="high">', "</reasoning>"),
    ("<REASONING_SCRATCHPAD>", "</REASONING_SCRATCHPAD>"),
    ("<analysis>", "</analysis>"),
    ("<InnerThoughts>", "</InnerThoughts>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|startofthought|>", "<|endofthought|>"),
    ("<|think|>", "<|/think|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
    ),
    ("analysis", "assistantfinal"),
]
PHRASES = [
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
]


def view_of(**rules):
    game = load_game(lease(**rules))
    return View(game, 0, Table(game).board)


VIEW = view_of()


def read(text, truncated=False, **style):
    try:
        return read_reply(text, VIEW, Style(**style), truncated).move.action
    except Illegal as fault:
        return fault.code


def said(message, **style):
    reply = json.dumps({"action": "none", "message": message})
    return read_reply(reply, VIEW, Style(**style)).move.message


@pytest.mark.parametrize(("opens", "closes"), PAIRS + PHRASES)
def test_a_draft_is_not_played_and_reasoning_is_not_shown(opens, closes):
    closed = opens + THOUGHT + closes
    assert read(f"{closed}\n{MOVE}") == read(closed + MOVE, truncated=True) == "none"
    for text in (opens + THOUGHT, closed + "\n"):
        assert (read(text), leaves_no_answer(text)) == ("no_object", True)
    for answer in (MOVE, MOVE[:-5], "I agree."):
        assert not leaves_no_answer(closed + answer)
    assert said(f"{closed} Hello") == "Hello"
    assert read(json.dumps({"scratchpad": closed + opens, "action": "none"})) == "none"


@pytest.mark.parametrize(("opens", "closes"), PAIRS)
def test_one_marker_of_a_pair_is_enough(opens, closes):
    assert read(THOUGHT + closes + MOVE) == read('Say {"action": "wa' + closes + MOVE) == "none"
    assert (said(THOUGHT + closes + "Hello"), said(opens + THOUGHT)) == ("Hello", None)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (f"<think><analysis>a</analysis>{DRAFT}</think>{MOVE}", "none"),
        (f"<think><think>a</think>{DRAFT}</think>Mine: {MOVE}", "none"),
        (f"<think><analysis>a</analysis>{DRAFT}", "no_object"),
        (f"<think><think>a</think>{THOUGHT}", "no_object"),
        (f"<think>\n<think>{THOUGHT}</think>\n```json\n{MOVE}\n```", "none"),
        (f"<think>Here is my response: {DRAFT}", "no_object"),
        (f"I need no `<think>` tag. [I think so] <no_think> {MOVE}<|end|>", "none"),
        (f"<answer>{MOVE}</answer>", "none"),
        (f"<odd>{DRAFT}</odd>{MOVE}", "several_objects"),
    ],
)
def test_nested_and_mentioned_markers(text, result):
    assert read(text) == result


def test_a_reply_that_was_cut_off_is_played_only_if_it_is_just_the_object():
    for text in (f"<odd>{THOUGHT}", f"Perhaps {DRAFT}", f"{DRAFT} But", f"{DRAFT}<think>Or"):
        assert read(text, truncated=True) == "no_object"
        assert read(text) == "walk"
    assert read(f"```json\n{DRAFT}\n\n", truncated=True) == "walk"


@pytest.mark.parametrize(
    "message",
    [
        " I think 5 < 6 > 4 [reason]. <b>Deal?</b>\n",
        "Here is my thought process: we both gain.",
        "Thank you. Here is my response: 90.",
        "I write no `<think>` tags.",
    ],
)
def test_ordinary_talk_stays_as_it_is(message):
    assert said(message) == message


WORDS = st.lists(st.sampled_from([*(m for pair in PAIRS for m in pair), *'{}[]"` a', DRAFT]))


@given(WORDS.map("".join))
def test_no_markers_in_a_string_undo_a_move(words):
    reply = json.dumps({"scratchpad": words, "message": words, "action": "none"})
    assert read(reply) == read(f"<think>{THOUGHT}</think>So: {reply}") == "none"
    assert said(words, verbatim=True) == (words or None)


@given(st.text(alphabet="ab {}[]\"'\n`:,"), st.sampled_from(PAIRS), st.booleans())
def test_no_draft_escapes_from_disordered_reasoning(noise, pair, closed):
    text = f"{pair[0]}A {noise}{DRAFT}{noise}" + (pair[1] + MOVE) * closed
    assert read(text) == ("none" if closed else "no_object")


def test_the_feedback_on_a_deal_without_an_action_names_the_action():
    conversation = Conversation(VIEW, Style())
    conversation.ask()
    assert conversation.hear('{"deal": {"Price": 5}}') is None
    assert 'no "action" (possible: ' in conversation.ask()


def test_a_seat_is_told_to_keep_its_sheet_only_where_it_could_give_it_away():
    assert PRIVATE in system_prompt(VIEW, Style())
    assert PRIVATE in system_prompt(VIEW, Style(prompt="{{sheet}}"))
    for view in (view_of(talk=False), view_of(information="full")):
        assert PRIVATE not in system_prompt(view, Style())


@zopa.chat_agent
def thinker(messages):
    return json.dumps({"action": "none", "message": "<think>61</think>Hello"})


async def quoter(view):
    return view.wait("<think>61</think>Hello")


@pytest.mark.parametrize(("agent", "shown"), [(thinker, "Hello"), (quoter, "<think>61")])
def test_only_a_message_that_was_written_as_text_loses_its_reasoning(agent, shown):
    zopa.run(study(agent), "run")
    assert zopa.verify("run")["ok"]
    (transcript,) = zopa.load("run").transcripts()
    assert next(t.move.message for t in transcript.turns if t.calls).startswith(shown)


@pytest.mark.parametrize("structured", ["text", "free"])
@pytest.mark.parametrize("seat", [0, 1])
def test_only_the_last_mover_is_told_that_a_proposal_comes_too_late(structured, seat):
    told = []

    @zopa.chat_agent(structured=structured)
    def agent(messages):
        told.append("could no longer be accepted" in messages[-1]["content"])
        return "Hello." if structured == "free" else '{"action": "none"}'

    zopa.play(haggle(rounds=2), [agent, "mute"][:: 1 - 2 * seat])
    assert told == [False, seat == 1]
