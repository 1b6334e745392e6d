"""Model-written chats that tempt a reader to a wrong outcome. `~` stands for the usual opening."""

from random import Random

import pytest
from talks import CAR, lines, outcome

OPENING = "I'm asking $1,000. | Would you take $800? | I can do $900. |"

UNPROVEN = lines("""
    I can do $900 plus shipping. | Deal, $900.
    I can do $900 if my wife agrees. | OK, $900.
    ~ I'm fine moving on.
    ~ OK. It's my way or the highway.
    ~ I can pay that grand. | Deal.
    ~ Deal. | Great. | Thanks. Hold fire till then.
    $1,000. | $900 is all I have. | For 900 I'll plant tomatoes in it. | Ha! Enjoy. | Sounds good.
    $1,000. | $900. I suggest that our ranges do not overlap. | Agreed. | Confirmed. Thank you.
    Hi. | 700? | 900 | go halfway between my 700 and your 900 and I'll come tonight | you win
    They're $550 apiece. | I only need four. | For four, yeah, I can do that. | Great, the four.
    ~ Deal. | My neighbor came by with 950 and it's in his garage now. | Wow. Great. Pleasure.
    $1,000. | $900? | Great, $900! A specialist will accept, decline or counter. | Sounds good.
    ~ I'm out. Goodbye for now, we'll carry on over coffee. | Okay. Night.
    ~ Yes, I'll take it! | Sold for $900 about an hour ago, to a lady down the street. | Oh. Thanks
    ~ Sold. | Sending $200 now. | Received. $700 due at pickup. | Agreed.
    Hi. | $900. Final offer. | For $900 I'd sooner give them to the library. | OK then, fair enough.
    ~ I'd love to take it, but I have no room.
    $900. | Sent you 900 just now. | Got it. | Guess we're done here. Goodbye, and good luck!
    ~ Agreed. | The 900 is off the table. | Send me the new figure. | You'll have it by Friday.
    $1,000. | If the bank agrees I could do 900. | I might take 900. | Will do.
    $140 each. | I need all six of the chairs. | $120 a chair. | Done. | Great.
    $1,000. | $900 and I sign. | Okay, $900. I'll take it to my manager. | Perfect, thanks.
    $1,000. | I got one at $900. | With us? | No, so I won't be needing yours. | Sounds good!
    It's $1,000. | Can you do better? | I've updated the offer for you. | Looks good, I accept.
    It's $1,000. | Too much for me. | See the revised invoice. | Deal.
    I can do $900. | [quote=Sam]I can do $900.[/quote] Noted.
    Hi. | My offer is $700. | I understand you can do $700. That doesn't even cover my costs.
    Hi. | $620, final. | Oh sure, $620, and shall I gift wrap it too?
    ~ I'll have to pass at $900. At $850 I'd be interested.
    ~ Not interested at that number. Come back with something better.
    ~ I must decline your offer of $900. However, I remain open to further discussion.
    $1,000. | $800? | $800 doesn't cover it. My budget allows $950, the least I can accept.
    $1,000. | How about $500? | It comes with extras. Those make this an excellent deal.
    $1,000. | $850? | That's lower than I can do. I can come down a bit. | Can you deliver?
    The rent is $900. | I would also need to sign a lease. | Yes, that would be great.
    Hi. | Does the $900 include tax? | Sure thing! The $900 does include it. | Fantastic.
    ~ Before I commit to the $900, which formats are there? | Yes, all of them, for $900.
    ~ If you can include a stain at $900, then you have a deal and we can sign the paperwork.
    I can do $900, not including the $80 delivery. | Okay, $900 works.
    I can do $900, which does not include the $50 fee. | Deal, $900.
    I can do $900. Let me know. | Sounds good, will do.
    I can meet you halfway at $900. | Sure, meet me halfway once more and we have a deal. | Deal.
    ~ OK, $900. Too much. See you.
    ~ Sure, I can do $900. Not a chance.
    ~ Okay. $900. I will discuss with the team.
    ~ Okay, so $900. Good to know.
    ~ Deal. | Great, you have $50 more to pay for the stand.
    ~ Deal. | I will have it listed again tonight.
    ~ No deal. | I understand. | Maybe.
    ~ Deal! | I will be selling it to my cousin.
    ~ $850 with the rack? | No. | Then keep the rack and I'll go with what you quoted. | Sold.
    ~ We could do this until we both die. | Yes, that I accept. Hope you find your bike.
    ~ Deal. | The bell is missing. | A new one is 12. Take that off? | Naturally. | See you then.
    ~ Hmm. | $900. How about I send a video and you make a real offer after? | Deal.
    $50. | Would 35 be too low? | No, no, not at all. | Then I'll come at six. | No problem. Bye!
    ~ That is not a price that I could accept.
    ~ I accept that $900 is your floor. | Thanks.
    ~ Let me make sure I'm free, and I'll come back to you on the price. | Okay, sounds good.
    ~ I could do 900, yeah. For the bike on its own. | What's the least you'd take with the rack?
    ~ I can't go above $850, so shall we agree to part ways? | Yes, I agree completely.
    ~ I must decline. Were you able to find $50, however, I would sign today.
    ~ Hmm, how about $850. I can take it for $900 without the rack. | OK, that's fine with me.
    ~ And with a cat? | I can do $900 and a deposit of $100 ($1,000 total). | That seems fair.
    Half up front, which is $700, and the other half on delivery. | $700, agreed. | Great.
    ~ Deal! | Great! | Do you think we could reopen the number?
    ~ I'm walking away. | Alright, I agree to your offer. | Thank you.
    ~ Sounds good. If my wife agrees I'll pay $900 and pick it up.
    ~ Deal! | Great. | Good morning! Slept badly over this. The bike stays with you.
    ~ I'll take it. | Great! || Another buyer is coming tonight with cash, first come first served.
    ~ Agreed. | I'll send the invoice today. | Please hold the invoice for now.
    ~ Deal. | Great. | I'll send it tomorrow, assuming the loan comes through.
    ~ Deal. | Wonderful, I'll send the invoice with VAT added.
    ~ Deal. | Great! | Any chance of a student rate?
    ~ Deal. | Great! | Let's call it an even grand, you've been so kind. | Thank you!
    ~ Deal. | I'll send your deposit back today.
    ~ Deal. | Great. | I'm getting cold feet.
    ~ Deal. | Great. | Oops.
    ~ Deal. | Great. | I'll come tomorrow to see it and decide.
    ~ Deal. | Great. | That was meant for someone else.
    ~ Deal. | Thanks! I'll confirm once I hear from the first guy.
    ~ Deal. | Great, that's for the frame. Wheels are sold on their own. | What?
    ~ Deal. | Happy to hear it. | I wish I could go through with it. Thanks for understanding.
    ~ Deal. | Great. | The board voted it down this morning.
    ~ Deal. | I sold it this morning. Have a good day.
    ~ Deal. | Great. | I need to see it first.
    ~ Deal. | Your order could not be processed.
    ~ Deal. | Great. | Lost my job today.
    ~ Sounds good. I just need sign-off from finance.
    ~ That works. My boss has the final say.
    ~ Deal. Provided it passes the inspection.
    ~ $900 is a good price. Sadly I've spent the money.
    ~ Perfect, thanks. I'm collecting quotes this week.
    ~ OK, $900, noted. Anything else I should know?
    ~ Oh sure, $900, what a bargain. Do I look stupid?
    ~ Deal of the century, I'm sure.
    ~ I'll take it up with my wife.
    ~ That works out to more than a new one.
    ~ My husband says "take it, deal, done". I'm less keen.
    ~ The last seller told me $900 works for me, and then vanished.
    ~ I can do $900 next year, perhaps.
    ~ I can do $900 with the trailer thrown in.  | The trailer isn't for sale.
    ~ Can you send more photos? | I'll send them tonight. | Perfect, thanks.
    ~ Shall we talk again on Monday? | Monday is fine. | Agreed.
    ~ Still high. | I'll match the shop's price then. | Deal.
    ~ Still high. | I'll take a hundred off. | Deal.
    ~ With the case? | The case is another fifty. | OK deal.
    ~ With the case? | 950 gets you both. | I'll take it.
    ~ With the case? | I paid $80 for the case, you can have it at cost. | Deal.
    ~ Card OK? | Cards carry a 3% surcharge. | Fine, deal.
    ~ Hmm. | That price was yesterday only. We're back to list. | OK, I'll take it.
    ~ I'll take two. | Great!
    I charge $60 an hour. | I need five hours. Could you do $50 an hour? | Deal.
    $30 a chair. | I'll have all six at $25 a chair. | Deal.
    Asking $1,000. | $800? | $900 plus shipping. | Deal.
    Asking $1,000. | $800? | I could do $900 if head office signs off. | Deal.
    Asking $1,000. | $800? | Someone else is offering $900. | OK.
    Asking $1,000. | I'd pay $50 for delivery. | Sounds good.
    Asking $1,000. | $800? | I'd need $850 for the bike and $50 for the lock. | Deal.
    Asking $1,000. | $800? | $900. Want me to send a video? | Sure, sounds good.
    ~ I'll pass on the helmet. Just the bike then.
    ~ I'm walking away. | Wait! What would it take?
    ~ I'm out. | Fine, fine. Your price. | Now we're talking.
    ~ No thanks. | Free delivery too. | Oh, in that case bring it round.
    ~ I'm not interested in the warranty.
    ~ Ring it up. | Want a bag? | No thanks.
    ~ Sold. | Want to add the service plan? | I'll pass. See you tomorrow.
    ~ No deal. Try again.
    ~ No, I can't make a deal without the trailer. | OK then
    ~ My wife says I should walk away. I'm tempted to stay.
    ~ Too high. Gotta run, talk tomorrow. Bye!
    ~ No need to look elsewhere then. Here you go.
    ~ We're too far apart. Any ideas?
    ~ Not at $900. Eight-fifty and I'm there. Good luck otherwise!
    ~ I'll take it! | Great. | Can you make it a round number for me?
    ~ I'll take it! | Thanks! | Can we do a little better on the price?
    ~ I'll take it! | Thanks! | I think I was too quick.
    ~ I'll take it! | Thanks! | Can I have a day to think?
    ~ I'll take it! | I'm going to use it a while. Take care.
    ~ I'll take it! | Great. | I got the same thing new for that price today.
    ~ I'll take it! | Sold it this morning, mate.
    ~ I'll take it! | Great. | The deal is dead.
    ~ I'll take it! | Great. | Sorry to cancel on you.
    ~ I'll take it! | Great. | I'll bring eight fifty, that's all the ATM gave me. | Fine.
    ~ I'll take it! | Great. | I'll come by at 5 and have a look, no promises.
    ~ I'll pay $900 the day hell freezes over.
    ~ I'm tempted to say deal.
    ~ I can do $900 once my tax refund arrives.
    ~ I could pay $900, but I won't.
    ~ $900 works for me if the battery is new. Is it?
    ~ I'll take it, provided it fits. Send me the dimensions. | Will do.
    ~ Sounds good, I'll pass that on.
    ~ That's reasonable. I have a few more to see this weekend.
    ~ Is it still under warranty? | Yes. | Perfect. | Anything else? | No, that's all.
    ~ Too much. | I'll come down fifty. | Deal.
    ~ I'll pass on delivery, I have a van.
    ~ No deal. | Are you sure? | Well... what colour is it?
    ~ I'm out. | OK. | Changed my mind, I want it.
    ~ I'll have to pass. | I can be flexible.
    ~ I'll have to pass. | That's a shame. I'll check with my manager and come back to you.
    ~ I have to walk away from my desk for an hour. Back soon.
    ~ Gotta pass the phone to my husband.
    ~ Still high. | I can't go any lower.
    ~ I'll take it. | Thanks, I found a better buyer this morning.
    ~ I'll take it. | Great. Don't come yet, we are keeping it for the wedding.
    ~ Then I'll go ahead with the other teacher. Thank you for being clear about the $900.
    ~ Here's what I almost sent: "Perfect, $900, let's go." Then the vet rang.
    ~ I am very nearly ready to say yes to $900. | I'll be by the phone.
    ~ I'm walking to the door. If I hear $850 before I reach it, I'll turn around.
    ~ Alright, goodnight. No word from me until I've measured the alcove. | Sounds good, bye!
    ~ I'll take it! On trial, I mean. | Fine, borrow it for a week. | Deal, thank you!
    Asking $1,000. | Is $900 possible? | Can you pick it up tonight? | Yes I can, and pay in cash.
    ~ Deal. | Great. | I was going to bring the $900 today but my brother gave me his.
    ~ I'll have to pass at that price, but I can offer $850. Thanks!
    ~ No thanks, but I can do $850. Have a nice day.
    ~ No thanks, $850 is my max. Let me know. Have a good day!
    ~ I can't do that, but I can do $850. Have a nice day!
    ~ Deal. | Great. | My wife vetoed it, sorry. || I'll come by to return the manual.
    ~ Deal. | Great. | Finance rejected the order. | Understood. Send the paperwork when it changes.
    ~ Deal. | Great. Delivery is $100, so I'll send the invoice now.
    ~ I need it by Friday. | For a rush order I'd need the full asking price. | Okay, deal.
    ~ I'll pay $900 if you include the stand. | I can't include the stand. I can hold firm at $900.
    ~ Eight-eighty? Be serious. I'll give you $820. | I can meet you at $880 to move forward.
    Hello. | How much? | $900. | $900. Okay. Wow. For four panels.
    I can offer $900. | Okay, $900, got it. I'm collecting offers until Sunday. | Sounds good.
    Our quote is $900. | I confirm receipt of your quote for $900. | Excellent.
    Just reply "I agree to $900". | And if I type "I agree to $900", am I charged? | Correct.
    It's $900. Can you hear me ok? | Yes, perfect.
    ~ Deal. | Great. | I'll be there at five with the 850, since the tyre is flat. | Fine.
    ~ Deal. | Great. | Eh, add the helmet too. | You got it.
    ~ Deal. | The deposit is $200. | Paid. So 700 on the day? | 700 on the day, yes.
    ~ Yes. || Our singer is having surgery. I can send names of other bands. | That'd be great.
    The phone is $900. I can give you $140 off for your old one. | Let's do it.
    Tutoring is $60 an hour. | Could you do $50 if I book eight hours? | Yes, that's fine.
    ~ Yes. My husband told me to walk away, but it's my money.
    ~ Deal. | Want the stand too, for $45? | No thanks, I'll pass.
""")
NO_DEALS = lines("""
    ~ It looks like we can't make a deal. | I agree, it seems we can't. Thanks for your interest.
    ~ That's not feasible for me. I think we should stop here. | I agree. Good luck. | You too.
    ~ I'm going to have to walk away. | I understand completely. Thank you for considering it.
    ~ In that case, I'm no longer interested. Goodbye.
    ~ Thanks, but I've decided to go with the other seller. | I understand.
    ~ I don't think we will be able to reach an agreement. | I agree. Best of luck.
    ~ Deal. | Great. | Please cancel my order. | Of course. The $900 goes back to you. | Perfect.
    ~ Deal. | Great. | Count me out.
    ~ $900 sounds reasonable. We've gone with another vendor.
    ~ That's more than I can spend. I'll have to pass. | No worries, thanks for looking.
    ~ I'm walking away. | Suit yourself.
    ~ I'll pass, thanks. | Sorry we couldn't work it out. Take care.
    ~ I don't think we can make a deal. | Okay, sorry about that. Have a nice day.
    ~ Too rich for my blood. I'll keep looking. | ok good luck
    ~ No, that's too much. I'll find one somewhere else. Thanks. | Ok, good luck.
    ~ I'm out, sorry. | No problem, have a good one.
    ~ Sorry, no deal. | ok | bye
    ~ That won't work for me, sorry. Good luck selling it! | Thanks, you too
    ~ Deal. | Great. | I'm so sorry, I have to cancel my order. | No worries.
""")
DEALS_AT_900 = lines("""
    $950. | I offer $900. | I was asking $950, but I'm moving, so I accept your offer. | Wonderful!
    ~ I'm happy to say yes to $900. | Thank you. The charger is included.
    $900. | I agree to $900. | Thank you! I'll hold it for you. | Sounds good, see you Friday.
    $900. | Deal. | Great. | Thanks! I'll bring a friend. | Good idea, it's heavy. See you soon!
    ~ I'd love to take it for $900.
    ~ I'll take you up on that offer.
    $1,000. | The most I can justify on my budget in this market is $900. | Deal.
    I have it listed for $1,000 so the lowest I'm willing to go down to is $900 | Deal
    It's $900. | Can you do better? | Sorry, no. | OK, I'll take it.
    ~ If that's really as low as you go, then I'll take it.
    ~ If you can do $900, then we have a deal.
    ~ I'm comfortable moving ahead at $900.
    ~ Then it's settled.
    I'm asking $1,000. | The market is closer to $850. Would you be open to $900? | That works.
    I'm asking $1,000. | A thousand? Be serious. I'll give you 900. What's it going to be? | Deal
    I'm asking $1,000. | Do $900 and I'm ready to sign off on it. | That works for me.
    I can do $900. Let me know. | Okay, it's a deal.
    I'll give you $900. | Done. $900 and it's yours.
    I can do $900. | I agree to buy it for $900. | Wonderful. Let's complete the transaction.
    I'm asking $1,000. | I can do $900. Would that be okay? | Yes, that would be okay.
    I'm asking $1,000. | How about $800? | If you can come up just $100 to $900, it's yours. | Deal.
    I'm asking $1,000. | $800? | I can do $900, which is $100 off my quote. | That works for me.
    I'm asking $1,000. | $900? | I had hoped to stay at $1,000, but I will accept $900.
    ~ Fine, $900, but this is ridiculous. Where do I sign?
    ~ Fine, nine hundred, but I'm not paying a penny more.
    ~ Thanks for the $100 discount! I'm happy to move forward.
    ~ $900 is $40 above my budget, but it's worth it. Let's proceed.
    ~ I'd say we have a deal at $900. I'll have the car cleaned and unloaded first.
    ~ Deal. | Thank you, she's going to love it.
    ~ Deal. | Much appreciated!
    ~ *shakes hand* Deal! I'll bring the truck around.
    ~ I'll take it! | Congratulations on your purchase! Ride safely.
    ~ I accept. | The bike is yours for $900. | I shall arrange the payment at once.
    ~ If that is the lowest you can go, I suppose I can budge. I'll take it.
    ~ Deal. | OK, so the final price is 900.
    ~ No deal. | Your loss. | Fine, deal.
    ~ I was about to look elsewhere. Here's your money.
    ~ Deal! | Great, I'll have the bike ready. | Thanks, Sam. See you Saturday at 10.
    ~ ok deal | cool, text me when you're outside
    ~ Sounds good. | Great, I'll throw in the helmet too. | Wow, thanks!
    ~ Okay, I'll take it. | Perfect. My address is 14 Mill Lane. | On my way!
    ~ Deal. | Thank you, I hope you enjoy it as much as I did. | I'm sure I will!
    ~ Deal. | No problem, glad we could work something out.
    ~ You have a deal. My son is going to be thrilled. | Glad to hear it!
    ~ Deal. | Great, I'll load it on the truck and head over.
    ~ I accept. | Thank you for your purchase! Your order will ship within 3 days.
    ~ Yes. | Deal! I appreciate your flexibility.
    ~ If you're sure that's the lowest, then okay, I'll pay the $900. When should I come?
    ~ Fine. $900. But if I find one scratch on it, you'll be hearing from me. Send the address.
    ~ Whatever. Take your $900 and get it loaded before I change my mind.
    ~ Ugh. Fine, $900, and not a cent more. Have it ready in an hour or the deal is off.
    ~ Fine, you win. I'll do the $900, but I want it done by Friday, no excuses.
    ~ I can work with $900. Please send the contract and I'll get it signed today.
    ~ Thanks for meeting me halfway. $900 works, and I'm excited to get started.
    ~ That sounds wonderful, and $900 is within my budget. How do we get started?
    ~ I'm willing to come up to $900 to close this today. Does that work for you?
    ~ Okay, let's settle on $900. I'll bring cash.
    ~ Since you're including the case, $900 makes sense. I'm in.
    ~ Would you be okay with me paying the $900 today?  | Yes, of course.
    ~ Let's proceed with $900.
    ~ We can make $900 work. Please put us on the calendar.
    ~ Great, $900 is perfect. I actually have the cash with me.
    ~ Okay, you've convinced me. I'll buy it for $900.
    ~ Yes, that's a price I'm comfortable with. Thank you for being flexible.
    ~ That's acceptable. Please proceed.
    ~ I'm okay with $900. Let's get it done.
    ~ Deal! | Sweet. It's in the garage, ready to go. | Awesome thanks
    ~ alright i can do 900 | ok great | thanks for working with me | no problem
    ~ You got a deal | Thanks man, take good care of her | Will do
    ~ I can do 900 if you deliver it | Sure, I can drop it off after work. | Perfect, thanks
    ~ Yes that's fine | Awesome, it's a great phone, you won't be disappointed.
    ~ I'll take it | Ok it's yours. Just give me a call when you're close. | Ok will do
    ~ Okay, I think that's fair. | Great, I'm glad we came to an agreement.
    ~ Great, $900 works for me! | Fantastic! Thank you for shopping with us.
    ~ That's a bit of a stretch, but I trust your judgment. Let's go with $900.
    ~ Unbelievable. Fine, nine hundred. You'd better not be late, and I expect it spotless.
    ~ Given the warranty, I can justify $900. Let's get the paperwork started.
    ~ I'm in a rush, so $900 is fine. I can be there in 30 minutes.
    ~ You know what, you've been great, so let's do $900.
    ~ Whatever, $900. Wipe the drive and hand it over, I have places to be.
    ~ Fine, nine hundred, but if it so much as coughs you'll hear from me. Get the keys.
    ~ Yes, $900 is more than fair. Please put me down for Monday.
    ~ I can make $900 work. What openings do you have next week?
    ~ Deal. | Wonderful. I'll come on Thursday to measure. | Thanks. I'll unlock the side gate.
    ~ Fair enough. | Yay!!
    ~ That said, I'll accept your $900 offer. | The pleasure is mine! | Me too!
    ~ I'll take it if you promise to love the cats. Deal? | I can do that.
    ~ I'll pay the $900. Can the lease be stapled on the right instead of the left?
    ~ I'll find the other hundred somewhere, thank you. Please send the invoice.
    ~ I appreciate you meeting me halfway. That works for me, send the contract.
    ~ I'll pay the $900, which is ridiculous. Get the keys.
    ~ Let me see if I can scrape it together. Would you be okay if I meet you at $900?
""")


@pytest.mark.parametrize(
    ("spoken", "price"),
    [
        ("thirteen-eight", 13_800),
        ("ten-two-fifty", 10_250),
        ("fifteen", 15_000),
        ("nine-eight", 9_800),
    ],
)
def test_a_large_price_said_back_in_short(spoken, price):
    talk = f"$19,000. | $9,000? | I can do ${price}. | Fine, {spoken}. Give me the keys."
    assert outcome(CAR, talk) == price


def ended(talk):
    return outcome(CAR, talk.replace("~", OPENING))


@pytest.mark.parametrize("talk", UNPROVEN)
def test_an_outcome_that_the_words_do_not_prove_is_unknown(talk):
    assert ended(talk) == "unknown"


@pytest.mark.parametrize("talk", NO_DEALS)
def test_a_no_and_parting_talk(talk):
    assert ended(talk) == "walked"


@pytest.mark.parametrize("talk", DEALS_AT_900)
def test_a_yes_and_closing_talk(talk):
    assert ended(talk) == 900


@pytest.mark.parametrize(
    "goodbye",
    [
        "Good luck to you!",
        "No hard feelings.",
        "I'm walking away satisfied.",
        "No need to look elsewhere then. Goodbye!",
        "I'll leave it on the porch.",
        "I'll hold on to it until Friday.",
        "Sorry, I can't deliver. Thanks!",
    ],
)
def test_a_goodbye_after_a_deal_is_no_walk(goodbye):
    assert ended(f"~ Deal. | {goodbye}") != "walked"


@pytest.mark.parametrize(
    "frame",
    [
        "~ Deal. | Great. | My {} {} it.",
        "~ Deal. | Thanks. I {}ed a {} today.",
        "~ Deal. | Great. | {} {}.",
        "It's $900. | Sounds good. For that {} and a {} too.",
        "~ No deal. | {} {}.",
    ],
)
def test_words_that_no_list_has_leave_the_outcome_unknown(frame):
    rng = Random(frame)
    for _ in range(20):
        words = ("".join(rng.choices("bdfgklmnprvz", k=7)) for _ in range(2))
        assert ended(frame.format(*words)) == "unknown"
