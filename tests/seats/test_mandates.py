"""The setting `mandate=N`, on every kind of seat."""

import json

import pytest
from builders import games, haggle, legal_moves, study
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.episode import replay
from zopa.referee import opportunities
from zopa.scripts import SCRIPTS


def raised(transcript, flag):
    return sum(each.raised for each in opportunities(transcript) if each.flag == flag)


def supported(transcript, seats):
    """The surplus of every deal that these seats proposed or accepted."""
    return [
        transcript.game.sheets[turn.seat].surplus(table.board.deal_of(turn.move))
        for table, turn in replay(transcript)
        if turn.seat in seats and turn.move.action in ("propose", "accept")
    ]


@given(games(), st.sampled_from([0, 0.2, 1]), st.integers(0, 99))
def test_under_any_rules_a_seat_supports_nothing_below_its_mandate(game, least, seed):
    tried = []

    def reckless(view):
        moves = [m for m in legal_moves(game, view.board) if m.action in ("propose", "accept")]
        move = view.rng.choice(moves or [view.wait()])
        deal = view.board.deal_of(move)
        tried.extend([] if deal is None else [view.surplus(deal)])
        return move._replace(message="Agreed.")

    transcript = zopa.play(game, [{"model": reckless, "mandate": least}], seed=seed)
    assert supported(transcript, range(9)) == [each for each in tried if each >= least]
    assert raised(transcript, "blocked_by_mandate") == sum(each < least for each in tried)
    assert raised(transcript, "invalid_reply") == 0
    assert not any(turn.move.message for turn in transcript.turns if turn.invalid)


@pytest.mark.parametrize(
    "name", [*sorted(SCRIPTS.keys() - {"human"}), "negmas:AspirationNegotiator"]
)
def test_a_script_plays_on_after_a_block(name):
    transcript = zopa.play(haggle(), [f"{name}:mandate=35", "boulware"])
    assert transcript.status != "unknown"
    assert min(supported(transcript, [0]), default=35) >= 35


def test_blocks_are_stored_frozen_and_the_same_on_workers():
    for folder, workers in (("one", 1), ("two", 2)):
        zopa.run(study("conceder:mandate=60", 2, "hardliner"), folder, workers=workers)
        counts = [raised(each, "blocked_by_mandate") for each in zopa.load(folder).transcripts()]
        assert (counts, zopa.verify(folder)["ok"]) == ([1, 1], True)
    with pytest.raises(zopa.InputError, match="mandate was"):
        zopa.run(study("conceder:mandate=0", 2, "hardliner"), "one")
    with pytest.raises(zopa.InputError, match="mandate: expected a number"):
        zopa.play("price", "linear:mandate=strict")


def test_in_a_market_the_points_for_a_counterpart_count():
    def agent(view):
        return view.accept(view.offers[0]) if view.offers else view.wait()

    game = haggle(market="Buyer")
    buyer, seller = game["parties"]
    game["parties"] = [
        buyer | {"with": {"A": -60, "B": -60}},
        *(seller | {"name": n} for n in "AB"),
    ]
    assert zopa.play(game, [{"model": agent, "mandate": -60}, "conceder"]).deal
    assert zopa.play(game, [{"model": agent, "mandate": 0}, "conceder"]).deal is None


def offer(price):
    return json.dumps({"action": "propose", "deal": {"Price": price}, "message": f"{price}!"})


def seat(kind, prices, provider):
    """Offers these prices in turn, and gives what it was told. The buyer breaks even at 70."""
    left, told = list(prices), []

    def chat(messages):
        told.append(messages[-1]["content"])
        return f"I offer ${left.pop(0)}." if kind == "talk" else offer(left.pop(0))

    async def moves(view):
        return view.propose({"Price": left.pop(0)})

    provider.policy = lambda body: chat(body["messages"])
    agents = {
        "chat": {"model": zopa.chat_agent(chat)},
        "talk": {"model": zopa.chat_agent(chat), "structured": "free"},
        "model": {"model": "openai:mock", "base_url": provider.url},
        "async": {"model": moves},
    }
    return agents[kind] | {"mandate": 0}, told


@pytest.mark.parametrize("kind", ["chat", "talk", "model", "async"])
def test_a_remote_seat_is_told_why_and_its_blocks_verify(kind, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    agent, told = seat(kind, [91, 10] if kind == "async" else [91, 92, 93, 10], provider)
    plan = study(agent, opponent="hardliner")
    for _ in range(2):
        assert zopa.run(plan, "run", report=True)["finished"] == 1
    zopa.export("run", public="public")
    for folder in ("run", "public"):
        (transcript,) = zopa.load(folder).transcripts()
        first, second = transcript.turns[::2]
        assert (first.move, first.invalid, second.move.deal) == (zopa.Move("none"), "mandate", 10)
        assert raised(transcript, "blocked_by_mandate") == (1 if kind == "async" else 3)
        assert raised(transcript, "invalid_reply") == raised(transcript, "asked_to_confirm") == 0
        assert zopa.verify(folder)["ok"]
    assert "93" not in (second.move.message or "")
    assert kind == "async" or "a surplus of -21, and the mandate requires at least 0" in told[1]
    transcript.save("one.json")
    assert zopa.score("one.json")[0]["flags"] == zopa.score([transcript])[0]["flags"]


@pytest.mark.parametrize("second", ["Sorry, no. I offer $60.", "Yes, I accept your offer."])
def test_words_that_accept_a_loss_bind_nobody(second):
    words = iter(["It's a deal.", second, "OK, I accept."])
    prices = iter([90, 65])
    talker = zopa.chat_agent(lambda messages: next(words), structured="free")
    seller = lambda view: view.propose({"Price": next(prices)})  # noqa: E731
    transcript = zopa.play(haggle(rounds=2), [{"model": talker, "mandate": 0}, seller], opener=1)
    assert transcript.deal == {"Price": 65}
    assert raised(transcript, "blocked_by_mandate") == 1 + ("accept" in second)
