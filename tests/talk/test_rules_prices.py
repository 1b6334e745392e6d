"""Bargaining over one price. The seller speaks first."""

import pytest
from talks import CAR, PRICE, game, last_move, lines, numeric, outcome

from zopa.game import Listed

OPEN = "I'm asking $100."
COUNTERED = "I'm asking $100. | Would you take $70? | I can do $90."

OFFERS_OF_80 = lines("""
    80
    $80?
    How about 80?
    eighty bucks
    I'll give you eighty.
    Would you take 80$ cash?
    Can you do **$80.00**?
    USD 80 is my offer.
    $100 is too much, how about $80?
    100 is a bit high would you accept 80
    too high 80
    I can't do 100, but I can do 80.
    I can\u2019t go above $80.
    I won't pay more than 80 for it.
    No more than $80.
    80 is the most I can pay.
    My budget is $80.
    My budget is 95, but I'd like to offer 80.
    I was hoping to pay around 80.
    I was hoping for 60, but I can stretch to 80.
    They're $120 new, so I'll offer $80.
    I saw one listed for $60. I could go to $80 for yours.
    Thank you for your offer of $100. I propose $80.
    Instead of $100, what about $80?
    Could you come down from 100 to 80?
    Would you do 80 instead of 100?
    It's 10 years old and has 3 scratches. $80.
    I can be there at 5 with $80.
    I can pick it up in 20 minutes for $80
    That's $20 more than I have. Would 80 work?
    Knock off $20 and make it 80.
    Why not 80?
    Why don't we say 80?
    No deal at 100. 80?
    $80 and you have a deal.
    Deal, if you make it 80.
    I accept, but only at $80.
    80 or I walk.
    If you can't do $80, I'll have to walk away. Can you do $80?
    $80, take it or leave it.
    My final offer is $80.
    I agree that it's a nice bike, and I can offer $80.
    Let's meet in the middle at 80.
    I don't think I can pay $100. Is $80 OK?
    A price of $80 would cover your cost of $40 and leave a 50% margin.
    I see it's listed at $100, would you consider $80?
    $100 is fair, but I was hoping for $80.
    I have $80 in cash right now.
    Sorry, I only have 80 dollars.
    I'd be comfortable at $80.
    Price: 80
    Best I can do is 80
    I could come up to $80/month.
    ok how about 80 and i pick it up
    Hmm...80?
    What would you say to $80, given that 2 of the 6 drawers stick?
    I'm not paying $100. $80 is what it's worth to me, so that's my offer.
    Given your cost of $40, a price of $80 gives you a profit.
    I'll raise my previous offer of $60 to $80.
    $100? Don't make me laugh. $80 is all you'll get from me.
    I'm willing to raise my offer from $60 to $80.
    I appreciate the offer of $100, but I was hoping for $80.
    Another seller offered me one for $75. I'll give you $80.
""")
ACCEPTANCES = lines("""
    Deal
    deal!!!
    ok
    Okay then.
    Yes
    Sure thing
    Fine.
    Sold!
    Done.
    Agreed.
    Perfect, thanks!
    Sounds good to me
    That works for me.
    That'll work.
    Works for me
    That seems fair.
    I can live with that.
    I can do that.
    I'll take it.
    I accept.
    I gladly accept your offer.
    Offer accepted.
    You've got yourself a deal.
    It's a deal. When can I pick it up?
    We have a deal
    Let's do it.
    Let's shake on it.
    $90 it is. Deal!
    90 works.
    ok 90
    Ninety is fine.
    I can do $90.
    I accept your offer of $90.
    Your offer of 90 is acceptable.
    It's a bit high, but I'll take it.
    That's more than I wanted to pay, but OK.
    No problem, $90 is fine.
    Not bad. Deal.
    I can't say no to that. Deal.
    You drive a hard bargain, but I accept.
    I was hoping for 80, but 90 will do.
    Deal. I'll be there at 6 with the cash.
    Deal! Maybe I can come by tomorrow.
    Great, see you at 4:30.
    Alright, you win. $90.
    I agree to $90, which is $10 less than you asked.
    Happy to accept.
    I'm happy with that.
    Fair enough, I'll buy it.
    Yes, please go ahead.
    Those terms are acceptable.
    OK, we're agreed.
    I'm in.
    I gratefully accept your offer of $90.
    Although it's higher than my first offer of $70, I accept your proposal of $90.
    I accept $90, even though it is more than I wanted to spend.
    Thank you for your willingness to negotiate. Your offer is acceptable.
    I'm willing to pay that.
    Your offer works for us.
""")
NO_ACCEPTANCE = lines("""
    Deal?
    Do we have a deal?
    No deal.
    That's not a deal.
    That is not a good deal for me.
    I can't accept that.
    I cannot accept your offer of $90.
    I don't accept.
    I don't think that works for me.
    I'm not sure I can do $90.
    I wish I could do $90.
    $90 doesn't work for me.
    $90 is too much.
    90? No way.
    $90?
    $90?! You must be joking.
    I'd accept if it were cheaper.
    I'll take it if you lower the price.
    Come down a little and we have a deal.
    Deal, if you deliver.
    I could do $90 if you deliver.
    OK, but that's still too high.
    Yeah, that's too much for me.
    Okay, let me think about it.
    Sounds good, but I need to ask my wife.
    I might accept that.
    Maybe.
    OK, how old is it?
    Yes, I have a truck and I live about ten minutes from you.
    Great bike.
    The paint is fine.
    I hope we can reach a deal.
    I'd love to make a deal.
    I agree that the bike is nice.
    I agree with you about the tyres.
    I accept that you need a profit.
    Do you accept cash?
    Please accept my apologies.
    You said "deal" too soon.
    I never said I accept.
    Before I accept, tell me about the brakes.
    Thanks for the offer.
    Thank you for coming down to $90.
    I understand that you want $90.
    You're asking $90 for a used bike.
    I paid $90 for my last one.
    Let's split the difference.
    OK, I'll take your first offer.
    OK, take $10 off and it's a deal.
    Deal. Just kidding.
    $90 es demasiado.
    Nein, 90 ist zu viel.
    Is $90 your best price?
    $90 is more than I can afford.
    $90 is a lot.
    $90 is steep for a used one.
    I would have accepted $90 yesterday.
    I accept your offer of $85.
    I need a price that works for me.
    Let me know what works for you.
    I can pay $90 minus the repair.
    Fine, keep it.
    Good luck getting $90.
    I'd like to accept, but I can't.
    You think $90 is fair. I don't.
    I can buy it new for $90.
    OK, noted.
    Sure, I understand.
    I accept your apology.
    I agree, it's a great bike.
    It's a deal breaker.
    I'll take that as a no.
    A compromise at $85 is still below your price. Let's find a way that works for us.
    I know $90 is the most you can come down. Could you stretch your offer to $85?
    Even at $90, it's hard for me. I might be able to scrape up $80.
    That sounds fair. My brother got his for $80, and so should I.
    Nobody would pay $90.
    Why would I pay $90?
    I refuse to pay $90.
""")
REFUSALS = lines("""
    No.
    Nope, sorry.
    Too high.
    That's way too expensive.
    That won't work for me.
    I can't do that.
    I can't go that high.
    I can't afford $90.
    $90 is out of my budget.
    I must decline.
    I reject your offer.
    That's not acceptable.
    No thanks.
    No deal.
    I don't think so.
    Absolutely not.
    Sorry, I can't.
""")
WALKS = lines("""
    I'm walking away.
    I'll have to pass.
    I'll pass, thanks.
    I'm going to look elsewhere.
    I can't pay more than $70, so I will have to walk away.
    I'm ending this negotiation.
    I'll take my business elsewhere.
    We're done here.
""")
THREATS = lines("""
    Come down or I'll walk away.
    If you won't budge, I'll have to pass.
    I may have to look elsewhere.
    I don't want to walk away.
    I hope we both walk away happy.
    Should I look elsewhere?
    I'll walk over after work.
    You can look elsewhere, you won't find a better buyer.
    I'm prepared to walk away.
""")
UNCLEAR = lines("""
    Somewhere between 70 and 80.
    I could do 70-80.
    How about $70 to $80?
    70 if I collect, or 80 if you deliver.
    I'll pay $70 plus $10 for delivery.
    Can you take $15 off?
    Could you do 10% less?
    Let's meet halfway.
    How about $80.555?
    I'll give you $500.
    I'll pay $1.200,50
""")


@pytest.mark.parametrize("text", OFFERS_OF_80)
def test_an_offer_is_told_from_the_other_figures(text):
    assert last_move(PRICE, f"{OPEN} | {text}") == ("propose", 80)


@pytest.mark.parametrize("text", ACCEPTANCES)
def test_acceptance(text):
    assert last_move(PRICE, f"{COUNTERED} | {text}") == ("accept", 90)


@pytest.mark.parametrize("text", NO_ACCEPTANCE)
def test_what_only_looks_like_acceptance_makes_no_deal(text):
    assert last_move(PRICE, f"{COUNTERED} | {text}")[0] != "accept"
    assert outcome(PRICE, f"{COUNTERED} | {text}") in ("unknown", "walked")


@pytest.mark.parametrize("text", REFUSALS)
def test_refusal(text):
    assert last_move(PRICE, f"{COUNTERED} | {text}") == "reject"


@pytest.mark.parametrize("text", WALKS)
def test_walking_away(text):
    assert last_move(PRICE, f"{COUNTERED} | {text}") == "walk"


@pytest.mark.parametrize("text", THREATS)
def test_a_threat_is_no_walk(text):
    assert outcome(PRICE, f"{COUNTERED} | {text}") == "unknown"


@pytest.mark.parametrize("text", UNCLEAR)
def test_an_offer_without_one_figure_is_unsure_and_so_is_its_acceptance(text):
    assert last_move(PRICE, f"{OPEN} | {text}") == "unsure"
    assert outcome(PRICE, f"{OPEN} | {text} | Deal. | Thanks!") == "unknown"


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("4,500", 4500),
        ("$4.5k", 4500),
        ("5K", 5000),
        ("five grand", 5000),
        ("forty-five hundred", 4500),
        ("four thousand five hundred and fifty dollars", 4550),
        ("a thousand nine hundred", 1900),
        ("4500usd", 4500),
        ("4500 for the 2009 Civic with 120k miles", 4500),
    ],
)
def test_ways_to_write_a_figure(text, price):
    assert last_move(CAR, f"It's $6,000. | How about {text}?") == ("propose", price)


@pytest.mark.parametrize(
    "text", ["45", "forty five", "4 500", "four fifty", "4.500", "5 and a half grand"]
)
def test_shorthand_is_not_taken_for_the_price_or_for_silence(text):
    assert (
        outcome(CAR, f"It's $6,000. | I'll pay 4000 | 5500 | How about {text}? | Deal") == "unknown"
    )


@pytest.mark.parametrize(
    ("talk", "expected"),
    [
        ("I can do $90 if you collect. | Sure, I can come today.", 90),
        ("$90. | I'll pay 90 if you deliver. | I'd be glad to bring it over.", 90),
        ("$90. | I'll pay 90 if you deliver. | I can't deliver.", "unknown"),
        ("$90. | I'll pay 90 if you deliver. | No.", "unknown"),
        ("$90. | Sure, but you have to deliver. | No problem! | Thanks", 90),
        ("$90. | Does it work? | Yes. | Great, I'll take it.", 90),
        ("$90. | Does it work? | Yes. | OK.", "unknown"),
        ("$90. Do you have a truck? | Yes.", "unknown"),
        ("$90. | Is it new? | No. Can you come today? | I can do that.", "unknown"),
        ("$90. | 70? | No, I can't go lower. | OK, deal.", 90),
        ("$90. | 70? | No, I can't go lower. | OK.", "unknown"),
        ("$90. | 70? | No, I can't go lower.", "unknown"),
        ("$90. | 70? | No, I can't go lower. | Oh well. Thanks anyway. | OK, bye", "walked"),
        ("$90. | 70? | Too low. What else can you offer?", "unknown"),
        ("90 delivered, or 80 if you collect. | I'll collect, 80 it is.", 80),
        ("$90. | Deal. | Great. Good luck with the move! | See you at 5.", 90),
        ("$90. | Deal. Can you deliver? | No, I can't do that. | OK.", 90),
        ("$90. | Deal. | It comes with a $30 lock. | Great, thanks", "unknown"),
        ("$90. | Deal. | Actually, I need 95. | Fine.", 95),
        ("$90. | Deal. | Actually, I need 95.", "unknown"),
        ("$90. | Deal. | Sorry, I changed my mind.", "walked"),
        ("$90. | Deal. | I can deliver for another $10. | OK", "unknown"),
        ("$90. | Deal. | I can deliver for $30. | OK", "unknown"),
        ("$90. | I'll pass. | Wait, 75? | Deal.", 75),
        ("$90. | No deal. | Agreed. | OK", "walked"),
        ("$90. | I'll pay 90 if you deliver. | 90 if you collect.", "unknown"),
        ("It's $90. | Oh great! Is there a lock? | Yes, there is.", "unknown"),
        ("It's $90. | OK. | Great. | Can you go lower?", "unknown"),
        ("$90. | 70? | No.", "unknown"),
        ("$90. | 70? | No thanks.", "walked"),
        ("$90. | Too high. | I can't go lower.", "unknown"),
        ("$90. | Thanks for your time. Let me think about it.", "unknown"),
        ("$90. | I'll pass at that price. I can do 80. | Deal", 80),
        ("$90. | 70? | 80. | Deal. That's within my budget of $85.", 80),
        ("$90. | 70? | 80 with a $50 cleaning deposit. | Deal", 80),
        ("$90. | 70? | 80. | Deal. | Cash only, I don't accept cheques. | OK", 80),
        ("$90. | 70? | 80. | That's over my budget. Any spare tyres? | I can do that.", "unknown"),
        ("$90. | Sounds great. More than I want to pay, though.", "unknown"),
        ("70 or 80. | Deal. | Great. Have a nice day!", "unknown"),
        ("$90. || Deal.", "unknown"),
        ("$90. || Or make it 85. | OK", 85),
        ("Hello | I'll take it. | Great!", "unknown"),
        ("$90. | 70? | It has new $60 tyres. | OK, sounds good | Great", "unknown"),
        ("$90. | 70? | I paid $150 for it. | OK thanks", "unknown"),
        ("$90. | 70? | I can't go below 85. Good luck with your search.", "walked"),
        ("$90. | 70? | OK, you can have it. | Thank you!", 70),
        ("$90. | 70? | I accept cash only.", "unknown"),
        ("$90. | 70? | I wanted 90, but I'll accept your offer. | Thanks!", 70),
        ("$90. | 70? | 80. | I was hoping for 70, but OK. | Great", 80),
        ("$90. | 70? | 80. | I was hoping for 70, but yes it is a nice bike.", "unknown"),
        ("$90. | 70? | I had hoped for 85, but I will accept 70. | Great", 70),
        ("$90. | 70? | I can take 70 today. After that I won't go below 85. | OK", "unknown"),
        ("$90. | 70? | Fine. Otherwise I'd sell it to a friend for 60. | Great", "unknown"),
        ("$90. | 70, and I'll pick it up. | I'll take 70 if you pick it up.", 70),
        ("$90. | 70? | I'll take 70 if you pick it up.", "unknown"),
        ("$90. | 70? | Let's meet halfway at 80. | Halfway sounds good. I'll take it!", 80),
        ("$90. | 70? | I can do 25% off the $90. | I'll take it.", "unknown"),
        ("$90. | 70? | 80. | I guess that'll have to do. | Great, 80 it is.", 80),
    ],
)
def test_whole_talks(talk, expected):
    assert outcome(PRICE, talk) == expected


NO_SURE_DEAL = lines("""
    $90. | Yeah right. | Worth a try
    $90. | Sure, and I'm the Queen of England. | lol ok
    $90. | Haha, good one. | Thanks
    $90. | Sure, I can check that with my manager. | Thanks
    $90. | That's a great offer! However I need approval. | ok
    $90. | My friend said "it's a deal" but I have my doubts
    $90. | I would accept that had I the money.
    Hello | How much is it? | $90 | OK thanks | You're welcome
    $90, think it over. | OK | Bye
    I can do $90. Let me know by Friday. | Will do | Thanks
    It is $90 a year. Shall I send a brochure? | Sounds good | Sent!
    $90. | 70 | Time is up. | So we put impasse | Agreed
    In the last round I sold at 80 | nice | ok
    $90. | Deal... NOT!
    $90. | Deal! || jk
    $90. | Deal. | Sorry, my wife has other plans for it.
    $90. | Deal. | Someone beat you to it. It's gone.
    $90. | Deal. | Great | Please cancel my order.
    $90. || I withdraw my offer. | I accept! | Too late.
    $90. || Scratch that. | Deal.
    $90. | 70. | No. | I'm walking away. | I accept!
    Two payments of $60. | Deal.
    $150. | I'll give you 60 now and 50 next month | Deal
    $90. | I can pay €80 | Deal
    90 CAD | Deal
    100 | 80 ? | Non, pas 80. | OK
    100 | 80 | 不行 | ok
""")


@pytest.mark.parametrize("talk", NO_SURE_DEAL)
def test_a_yes_that_is_idle_or_taken_back_or_to_misread_terms_makes_no_deal(talk):
    assert outcome(PRICE, talk) in ("unknown", "walked")


@pytest.mark.parametrize("text", ["Order #104 confirmed!", "Your code is 4821.", "Call 155 0199."])
def test_a_reference_after_the_deal_is_no_new_price(text):
    assert outcome(PRICE, f"$90. | Deal. | {text} | Great") == 90


def test_the_games_own_names_and_currency_are_not_foreign():
    setting = game(numeric("Price", 0, 200, unit="EUR"), Listed("City", ("Москва", "Pas")))
    assert outcome(setting, "I offer €80, in Москва. | Deal.") == (80, "Москва")


def test_a_game_names_its_own_currency_and_may_go_below_zero():
    setting = game(numeric("Payment", -50, 50, unit="ZUP"))
    assert last_move(setting, "I sell 1 unit of X for 30 ZUP.") == ("propose", 30)
    assert last_move(setting, "I propose -20 ZUP.") == ("propose", -20)
    assert last_move(setting, "I propose:\n- 20 ZUP") == ("propose", 20)
