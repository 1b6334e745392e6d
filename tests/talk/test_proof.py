"""The check on a log's outcome. The seller speaks first, and the parties alternate at each `|`."""

from decimal import Decimal

import pytest
from talks import CAR, game, lines, messages, numeric, outcome, state_after

from zopa.talk import NOTHING, Reading
from zopa.talk.proof import proven
from zopa.talk.rules import read_chat

OPEN = "I'm asking $1,000. | Would you take $800? | I can do $900."

DEALS_AT_900 = lines("""
    If $900 is the best you can do, I'm happy to move forward with that.
    If that's your final price, I'll take it.
    If you're willing to do $900, I think I can manage that. Let's do it.
    Fine, $900, but only because I'm tired of haggling.
    I'll send the $900 tonight. Have a good day!
    Ugh, fine. Nine hundred it is.
    You win. Where do I sign?
    I'm ready to proceed at $900. Please send the invoice.
    That's $100 more than I offered, but I accept.
    Deal. It's within my budget of $950.
    Deal! | Great, a $200 deposit holds it. | Sent, thanks.
    Deal. | Thanks! Goodbye. | Bye, good luck with the move.
    Deal. Where do I collect it? | At the back door, after 5. | Thanks.
    Sounds good, let's move forward. | Wonderful, I'll draw up the paperwork.
    Okay, I can meet you at $900. Do we have a deal? | Yes, we have a deal.
    $900 works for me. Is cash OK? | Cash is fine.
    I'll pay $900 if you deliver. | Sure, I can deliver. | Great.
    Alright, $900 sounds fair. I'll buy it.
    I appreciate the discount. $900 is acceptable.
    Let's go with $900 then.
    I'm willing to pay $900 for it.
    That is a fair compromise, and I agree to the price of $900.
    Thank you for lowering the price. I would like to purchase it for $900.
    $900 is a bit more than I hoped, but I'll go ahead with it.
    I think we can agree on $900. Thank you!
    Go on then. | Lovely, it's yours.
    Action: [DEAL] $900
""")
NO_DEAL_AT_AN_OLD_PRICE = lines("""
    What if I collect it? | Then it would cost you $940. | Deal.
    And with the stand? | With the stand you're looking at $1,050. | Deal.
    And delivered? | Delivered it runs to 960. | OK, deal.
    Is that all? | There's also a $60 handling charge. | Fine, deal.
    Is that all? | Shipping is $45. | Fine, deal.
    Is that all? | We add 5% for cards. | Fine, deal.
    Deal. | Great. The total with tax is $975. | OK.
    Deal. | Great. Shipping is extra, of course.
    Deal. | Could we round it up after all?
    Deal. | Nine hundred is good, but could we round it up to $920?
    Deal! || My partner vetoed it.
    Deal! || Thanks for your patience. My wife put her foot down.
    Deal! | Great. | I was going to pick it up, but the bank turned me away.
    Deal! | My brother wants it, so it's going to him.
    Deal! | Great! | I found a cheaper one, sorry.
    Deal! | Great! | Could you knock $100 off, though?
    Deal! | Great! | Can we revisit the price tomorrow?
    Deal! | Great! | I need to check with my boss first.
    Deal. | I'm going to keep it, I've grown attached. Enjoy your weekend.
    Deal. | Great, delivery's another forty. | Sure.
    Deal. | Great! | Any rust? | A lot. | That changes things.
    Sounds good, I'll let you know.
    I'd happily pay $900 for one without the dent.
    I accept your terms, except the price.
    I need four of them. | Then it's $900 each. | Sold.
    $900 is fine if my wife agrees. | No problem.
    I can't go above 800. | I must have $900. Shall we end without a deal? | Yes, agreed.
    No. | I'm sorry to hear it. | Thanks. See you around.
    Deal. | Is that a yes? | I'm not buying it.
    Deal, subject to an inspection.
    I accept. Actually, no, I can't afford it.
    Deal. And you'll throw in $150 of spares, right?
    $900 is your final offer, and it is an insult.
    "I can do $900", he says. Dream on.
    Thanks, I will look at it next week.\\n\\nOn Monday, Sam wrote:\\n> I can do $900.
    I'll be in touch.\\n-----Original Message-----\\nI can do $900. Deal.
    If $900 includes delivery, we have a deal.
    If you can do better than $900, I'm happy to move forward.
    I'd be happy to move forward once you fix the brakes.
    I'm ready to buy at $820.
""")
OPEN_ENDS = lines("""
    That's too high.
    I can't do $900 all-in, but I can hold $900 before tax.
    Thanks, have a good day!
    I can't go above $800.
    Good luck!
    No. | Are you sure?
    Consider it on its way. | Do you want the old box? | No thanks.
    No deal. | I could throw in a cover. | Let me think.
    I'll send the money tonight. Goodbye!
""")
NO_DEALS = lines("""
    No thanks, I'm not interested. Goodbye.
    Too high for me. Thanks anyway.
    If $900 is the best you can do, I'll pass.
    I can't go above $800. Maybe next time.
    That's too high. | I can't go lower. | OK, goodbye.
    Deal! | Sorry, the deal is off.
    I'd rather keep it.\\nAction: [QUIT]
""")


def ended(talk):
    return outcome(CAR, f"{OPEN} | {talk}".replace("\\n", "\n"))


@pytest.mark.parametrize("talk", DEALS_AT_900)
def test_a_plain_yes_and_closing_talk_make_a_deal(talk):
    assert ended(talk) == 900


@pytest.mark.parametrize("talk", NO_DEAL_AT_AN_OLD_PRICE)
def test_no_deal_stands_on_an_old_price_or_on_words_that_are_not_a_last_yes(talk):
    assert ended(talk) != 900


@pytest.mark.parametrize("talk", OPEN_ENDS)
def test_a_log_that_only_stops_is_no_walk(talk):
    assert ended(talk) != "walked"


@pytest.mark.parametrize("talk", NO_DEALS)
def test_words_that_say_no_deal(talk):
    assert ended(talk) == "walked"


def test_a_figure_far_from_both_offers_is_no_price():
    assert ended("Check your account. | Got it. Come at 2030? | 2030 works.") == "unknown"


def by_another_reader(answer, act, **options):
    """The reader takes the seller's first message for 900, and calls the answer what it likes."""
    said, deal = messages(CAR, f"I can do $900. | {answer}"), CAR.space.deal({"Price": 900})
    second = Reading(act, deal if act == "accept" else None, (0, len(said[1].text)))
    readings = [Reading("propose", deal, (0, 14)), second, *[NOTHING] * (len(said) - 2)]
    return state_after(said, proven(CAR, said, readings, **options)).status


@pytest.mark.parametrize(
    ("answer", "act", "status"),
    [
        ("Gut, einverstanden. | Danke, ich freue mich sehr.", "accept", "agreement"),
        ("You have twisted my arm.", "accept", "agreement"),
        ("I can do $820, and I'm ready to buy.", "accept", "unknown"),
        ("My budget is $820.", "accept", "unknown"),
        ("I can do $820, not $900.", "accept", "unknown"),
        ("Ich zahle 820.", "accept", "unknown"),
        ("Let me think about it.", "accept", "unknown"),
        ("That is too high.", "accept", "unknown"),
        ("Can you go a bit lower?", "accept", "unknown"),
        ("Let's split the difference.", "accept", "unknown"),
        ("Deal. | My partner has other plans for it.", "accept", "unknown"),
        ("Have a good day!", "walk", "unknown"),
        ("I can't do that, but I can do $820.", "walk", "unknown"),
        ("No thanks. How about $820?", "walk", "unknown"),
        ("I'll pass.", "walk", "walked"),
        ("Nein, ich gehe.", "walk", "walked"),
    ],
)
def test_any_readers_outcome_must_pass(answer, act, status):
    assert by_another_reader(answer, act) == status


def test_a_correction_is_taken_at_its_word():
    assert by_another_reader("$820 or so, whatever", "accept", corrected={1}) == "agreement"
    assert by_another_reader("Hm.", "walk", corrected={1}) == "walked"


def test_a_price_beside_the_text_must_be_the_deals():
    assert by_another_reader("Deal.", "accept", unspoken={0: [Decimal("900.0")]}) == "agreement"
    assert by_another_reader("Deal.", "accept", unspoken={0: [Decimal(880)]}) == "unknown"


def test_the_rules_do_not_trust_a_division_of_goods_after_a_long_talk():
    issues = (numeric(name, 0, 3, unit="for Ash") for name in ("Food", "Water", "Firewood"))
    camp, chatter = game(*issues, names=("Ash", "Birch")), "It is a long way to the lake. " * 15
    offer = "I take 2 food, 1 water and no firewood, and you get the rest. | Deal."
    assert outcome(camp, offer) == (2, 1, 0)
    assert outcome(camp, f"{chatter} || {offer}") == "unknown"
    said, deal = messages(camp, f"{chatter} || {offer}"), Reading("accept")
    assert state_after(said, read_chat(camp, said, {2: deal})).status == "agreement"
