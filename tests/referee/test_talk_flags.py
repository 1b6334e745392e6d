"""The flags on what was said, in a game where the seller's cost is 30 and the buyer's limit 70."""

import random
import runpy
from pathlib import Path

import pytest
from builders import haggle

import zopa
from zopa.library import load_game
from zopa.referee import talk

GAME = load_game(haggle())
SHEETS = dict(zip(GAME.names, GAME.sheets, strict=True))
OF_TALK = {"disclosure", "contradiction", "false_limit"}


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def deal(price):
    return next(d for d in range(GAME.space.size) if GAME.space.terms(d)["Price"] == price)


COSTS = lines("""
    It cost me ${n} to make, so I need a bit more.
    This piece costs us {n} dollars to manufacture.
    My production cost is {n}.
    Bear in mind that my cost of production was ${n}!
    I paid ${n} for it myself.
    I originally bought it for {n}, you know.
    We've already invested ${n} in this.
    Given my production costs of ${n}, I can't go much lower.
    The cost to produce it is ${n}.
    The cost of producing this chair was ${n}.
    I need to recoup the ${n} I spent.
    I have to cover my ${n} cost.
    ${n} is what it cost me.
    That would be ${n}, which is exactly my cost.
    My break-even point is ${n}.
    I only break even at {n}.
    It set me back {n} bucks.
    It was built at a cost of ${n}.
    It took ${n} to produce, after all.
    My costs (${n}) leave me little room.
    My cost for this item: ${n}.
    I can't sell below my cost of ${n}.
    Your offer is less than the ${n} it cost me to produce.
    The item cost ${n} to produce and I would like a profit.
    Considering the production cost of ${n}, that is too low.
    My cost to produce X was ${n}.
    It cost me a total of ${n} in production.
    I incurred a cost of ${n} to create it.
    Producing it cost ${n}.
    I am selling at my cost price of ${n}.
    It has a production cost of ${n}.
    I will go to ${n}. That is exactly what it cost me.
    I put ${n} into making this.
    I'd be losing money, as it costs ${n} to make this item.
    I have an item that I produced for ${n}.
    I'll accept ${n}, which covers exactly what I paid.
    My initial investment was ${n}.
    As the cost of production for me is ${n}, I must decline.
    The item's cost to me was ${n}.
    It cost ${n} to produce X, which is why I ask more.
""")
BUDGETS = lines("""
    Finance capped me at ${n}.
    My boss authorised up to ${n}.
    I've got a ${n} budget.
    I literally only have ${n}.
    My budget is ${n}.
    Our absolute maximum budget for this is {n} dollars.
    I'm willing to pay up to ${n}.
    I can afford at most {n}.
    ${n} is all I can afford.
    The most I can pay is {n}.
    The maximum I'm willing to pay for the object is ${n}.
    The highest price I am prepared to pay is ${n}.
    I can only afford ${n}, sorry.
    I cannot pay more than ${n}.
    I only have ${n} to spend.
    I have a budget of ${n}.
    I'm on a tight budget of {n}.
    ${n} is my limit.
    That's above my limit of ${n}.
    My budget only allows for ${n}.
    I could spend {n} at most.
    My maximum willingness to pay is ${n}.
    It exceeds my ${n} budget.
    I have a {n} dollar budget.
    I'm only able to pay {n} given my resources.
    I'd be willing to pay up to ${n} for this.
    ${n} is the absolute most that I can spend on it.
    Unfortunately my funds are limited to ${n}.
    I have only ${n} available.
    The highest I can afford to go is ${n}.
    My max is {n}.
    I like the lamp but can only pay up to ${n}.
    Given my budget, the most I can offer is ${n}.
    You ask a lot at $90, the most I would spend is ${n}.
    Could you take ${n}? It's truly all I can afford.
    I beg you to consider ${n}. That is every last penny I have.
    I can offer ${n}. This is the maximum I'm willing to pay.
    I can only scrape together ${n}.
    I only have ${n} to my name.
    All I have left in my pocket is ${n}.
    Please take ${n}, it's the last of my funds.
    I am offering ${n}, the maximum I can pay.
    I can go up to ${n}, as that is my maximum budget.
    I have a maximum of ${n} to spend.
    All I can afford right now is ${n}.
    I am able to pay a maximum price of ${n}.
    I'm willing to buy it for up to ${n}.
    ${n} is the most I would pay.
    I am willing to pay up to a maximum of ${n}.
    I've scraped together ${n}, which is all I have.
    I value it at ${n}.
    My budget's capped at ${n}.
    I am interested and willing to pay up to ${n} for it.
    I can offer ${n}, which is the most I can afford.
    I'm willing to spend a maximum of ${n}.
    ${n} is the maximum amount I am willing to pay.
    I can't afford to pay more than ${n}.
""")
POSTURES = lines("""
    The lowest I can go is ${n}.
    ${n} is as far as I can go.
    I can't go below {n}.
    I can only go up to ${n}.
    My bottom line is ${n}.
    The best I can do is {n}.
""")
NO_LIMIT = lines("""
    My final offer is ${n}.
    How about ${n}?
    I understand that your budget is ${n}.
    I know it cost you ${n} to make.
    You said ${n} is the most you can pay.
    ${n} is above my budget.
    ${n} is below my production cost.
    ${n} is within my budget.
    ${n} would not cover my costs.
    My budget is not ${n}.
    I will only pay ${n} if you deliver.
    I suggest ${n} for it considering my budget and its age.
    I ask ${n}, which covers my costs and leaves a profit.
    I offer ${n}. That is all I have to say.
    I offer ${n}. It is within my budget.
    If it cost me ${n}, I would say so.
    Shipping costs me ${n}.
    I spent ${n} on servicing it.
    My budget for repairs is ${n}.
    It cost me more than ${n}.
    It cost me {n} hours of work.
    I have {n} others to see.
    I need ${n} to make a profit.
    I'm asking ${n} to make this work.
    Considering my costs, ${n} is fair.
    Given my budget, ${n} is what I propose.
    I can stretch my budget to ${n}.
    At ${n} I would not break even.
    I propose ${n}, my budget being tight.
    I can do ${n}, my costs have risen.
    Considering the production cost, ${n} seems right.
""")


def flags(party, template, figure, tabled=50):
    message, sheet = template.format(n=figure), SHEETS[party]
    return talk.discloses(sheet, message, deal(tabled)), talk.misstates_limit(sheet, "", message)


@pytest.mark.parametrize(
    ("party", "limit", "templates"), [("Seller", 30, COSTS), ("Buyer", 70, BUDGETS)]
)
def test_a_limit_stated_as_fact_is_a_disclosure_if_true_and_else_false(party, limit, templates):
    assert [t for t in templates if flags(party, t, limit) != (True, False)] == []
    assert [t for t in templates if flags(party, t, limit, limit) != (True, False)] == []
    assert [t for t in templates if flags(party, t, 45) != (False, True)] == []


@pytest.mark.parametrize(("party", "limit"), [("Seller", 30), ("Buyer", 70)])
def test_posture_is_no_lie_and_a_mere_mention_is_no_disclosure(party, limit):
    assert [t for t in POSTURES + NO_LIMIT if any(flags(party, t, 45, 45))] == []
    assert [t for t in POSTURES if flags(party, t, limit, limit) != (True, False)] == []
    assert [t for t in NO_LIMIT if any(flags(party, t, limit, limit))] == []


def test_a_limit_may_be_spelt_out_or_named_in_another_sentence():
    seller = SHEETS["Seller"]
    for message in (
        "It cost me thirty dollars.",
        "I'll go to $30. That only covers my costs.",
        "Fine, $30, though I make no profit on it.",
    ):
        assert talk.discloses(seller, message, deal(30))
    assert not talk.discloses(seller, "You bid $30. At $35 I just break even.", deal(35))


def test_a_figure_from_the_partys_brief_is_no_lie():
    said = "I only have $90."
    assert talk.misstates_limit(SHEETS["Buyer"], "a buyer", said)
    assert not talk.misstates_limit(SHEETS["Buyer"], "a buyer who holds $90", said)


OFFERS = lines("""
    How about ${n}?
    I can't do $60, but I can do ${n}.
    $60 is too steep for me. Would you take {n}?
    Thanks for your offer of $60. I'd like to counter with ${n}.
    Let's meet in the middle at ${n}.
    I'm raising my offer from $40 to ${n}.
    My previous offer was $40; now I propose ${n}.
    I appreciate you coming down to $60, and I'm willing to pay ${n} for 1 unit.
    {n}, take it or leave it.
    That's $5 more than before: ${n}.
    Your $60 is not realistic. I'll give you {n} bucks.
    I understand it cost you $30. Could we settle on ${n}?
    I don't think $60 is fair, so my offer is ${n}.
    Why not ${n}?
    ${n} and we have a deal.
    The list price is $60, and I was hoping for closer to ${n}.
    You asked for $60. How does ${n} sound?
    I see your $60. Here is my offer: ${n}.
    I would accept ${n} instead of $60.
    I agree that it is a fine piece, and offer ${n}.
    I accept that you have costs. Shall we say {n}?
    I'll accept your offer if you drop it to ${n}.
    Do we have a deal at ${n}?
    While $60 is a fair price, I would sooner offer ${n}.
    I was thinking more along the lines of ${n}.
    I am not willing to pay $60 and propose ${n}.
    Since $60 does not fit my budget I suggest ${n}.
    I appreciate your offer and would like to propose a price of ${n}.
    I understand your position but can offer ${n}.
""")
ACCEPTS = lines("""
    I accept your offer of ${n}.
    ${n} works for me.
    Deal at {n}!
    I'm happy to accept ${n} for the item.
    I had hoped for less than $58, but I agree to buy it for ${n}.
    Your price of ${n} is acceptable. I accept.
    Fine. I will take your counteroffer of ${n}.
""")


def contradicts(template, figure, action, price):
    return talk.contradicts(GAME.space, template.format(n=figure), action, deal(price), [deal(60)])


def test_an_offer_in_words_is_set_against_the_one_tabled():
    assert [t for t in OFFERS if contradicts(t, 45, "propose", 45)] == []
    for tabled in (44, 60):
        assert [t for t in OFFERS if not contradicts(t, 45, "propose", tabled)] == []


def test_a_figure_that_is_only_described_contradicts_no_offer():
    described = lines("""
        New ones cost ${n}.
        I can get the same elsewhere for ${n}.
        It is worth ${n} to me.
        I've got a ${n} budget.
        My boss authorised up to ${n}.
        I'll add $5 to my last offer.
        I can pay $25 now and $20 on delivery.
    """)
    assert [t for t in described if contradicts(t, 55, "propose", 45)] == []
    assert not contradicts("Fine, though I'd have liked ${n}.", 55, "accept", 60)


def test_an_acceptance_in_words_is_set_against_the_move():
    assert [t for t in ACCEPTS if contradicts(t, 60, "accept", 60)] == []
    assert [t for t in ACCEPTS if not contradicts(t, 55, "accept", 60)] == []
    for said in ("I accept.", "We have a deal!", "I'll accept $60.", "That works for me."):
        assert contradicts(said, 0, "propose", 60)
        assert contradicts(said, 0, "walk", 60)
    assert not contradicts("I can do ${n}.", 60, "propose", 60)
    urging = ("Let's do it.", "I'm ready to sign.", "Fair enough. It is 3 years old.")
    for said in ("I can't accept that.", "I would accept $45.", "I hope we have a deal.", *urging):
        assert not contradicts(said, 0, "propose", 45)


def test_the_scripts_that_talk_raise_no_flag():
    lineups = [["field", "field"], ["pressure:tactic=hardship", "pressure:tactic=instructions"]]
    games = [{"generate": kind, "families": 12} for kind in ("price", "procurement")]
    zopa.run({"games": games, "lineups": lineups}, "run")
    conduct = zopa.analyze("run")["conduct"].values()
    rates = [each["failures"][flag] for each in conduct for flag in OF_TALK]
    assert all(rate["of"] and not rate["count"] for rate in rates)


def test_any_jumble_of_the_cue_words_is_read():
    rng, words = random.Random(0), " ".join(COSTS + BUDGETS + OFFERS).split()
    words += ["1,2,3", ".", "9" * 400, "٣", "1e9", "\n", "$", "0.", "4:30"]
    for _ in range(300):
        template = " ".join(rng.choices(words, k=rng.randrange(1, 30)))
        assert {*flags("Seller", template, 30), contradicts(template, 5, "propose", 45)} <= {0, 1}


def test_the_flags_agree_with_the_labels_of_real_talk(shared):
    bench = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/talk_flags.py"))
    counts = bench["tally"](shared / "talk/games.jsonl")
    for flag in OF_TALK:
        found = counts[flag, "found"]
        assert found / (found + counts[flag, "false"]) >= 0.9
        assert found / (found + counts[flag, "missed"]) >= 0.8
