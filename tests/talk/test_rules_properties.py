"""What holds of the rules reader for any talk."""

from random import Random

import pytest
from talks import GOODS, PRICE, SUPPLY, last_move, lines

from zopa.chat.sentences import terms as recited
from zopa.game import Listed
from zopa.library import load_game, trade
from zopa.talk import ChatSetting, Message, Reading
from zopa.talk.english.lexicon import PATTERNS
from zopa.talk.english.phrases import spelt_out
from zopa.talk.english.words import words_of
from zopa.talk.rules import RulesReader, read_chat

FRAMES = lines("""
    I offer {}.
    How about {}?
    {}
    Would you accept {}?
    Let's say {}.
    I could go with {}.
    My counter-offer: {}.
    Here is my proposal: {}. What do you think?
    Could we settle on {}?
    What would you say to {}?
    I'd be prepared to agree to {}.
    The best I can do is {}.
    Suppose we made it {}.
    I suggest {}, and I hope that works for you.
    {} would work for me.
    {}, take it or leave it.
    If you can do {}, we have a deal.
    I'm holding at {}.
    I'm afraid it has to be {}.
    Put me down for {}.
""")
BEFORE = lines("""
    Thanks for your time.
    I can't accept that.
    That's too far from what I need.
    No.
    OK, I hear you.
    I've come some way toward you.
    I can't improve on this for now.
    I need to see real movement, or I'll go elsewhere.
    I'd like this to work for us both.
    We're getting closer!
    Good to talk.
    Fair enough.
    No deal on those terms.
""")
AFTER = lines("""
    Deal?
    That is my final offer.
    I think that's fair.
    Let me know.
    Meet me halfway and I'll do the same.
    Otherwise I'll have to walk away.
    Let's close this deal.
    I can't go any further.
    Tell me what matters most to you.
""")
YESES = lines("""
    Agreed.
    Deal at {}.
    I accept {}.
    {} works for me.
    All right, {} it is.
    Yes, I can do {}. Thank you!
    I'm happy to accept your offer of {}.
""")
GAMES = ["price", "delivery", "tickets", "ultimatum", "northgate", "procurement", "split"]


def setting_of(name):
    if name not in ("procurement", "split"):
        return ChatSetting.of(load_game(name))
    draws = (getattr(trade, name)(Random(seed), "tradeoff") for seed in range(100))
    return ChatSetting.of(next(filter(None, draws)))


def in_words(rng, setting, seat, deal):
    space = setting.space
    values = space.terms(deal)
    if rng.random() < 0.3:
        return recited(space, deal)
    if getattr(space.issues[0], "unit", None) == "to Ash":
        holds = rng.random() < 0.5
        counts = {
            i.name: values[i.name] if holds else i.size - 1 - values[i.name] for i in space.issues
        }
        goods = [f"{n} {name.lower()[: -1 if n == 1 else None]}" for name, n in counts.items()]
        return f"{', '.join(goods)} for {'me' if holds == (seat == 0) else 'you'}"
    parts = []
    for issue in space.issues:
        name, value = issue.name.lower().replace("_", " "), values[issue.name]
        if isinstance(issue, Listed):
            parts.append(rng.choice([f"{value} {name}", f"{name}: {value}", value]))
        elif issue.unit == "USD":
            parts.append(rng.choice([f"${value:,}", f"{value} dollars", f"a price of ${value}"]))
        else:
            parts.append(f"{value} {issue.unit}")
    rng.shuffle(parts)
    return rng.choice([", ", " and ", " with "]).join(parts)


@pytest.mark.parametrize("name", GAMES)
def test_offers_put_into_varied_words_are_read_back(name):
    setting, rng = setting_of(name), Random(name)
    for _ in range(40):
        listener, deals = RulesReader(setting), rng.sample(range(setting.space.size), 3)
        for turn, deal in enumerate(deals):
            offer = rng.choice(FRAMES).format(in_words(rng, setting, turn % 2, deal))
            around = (rng.choice(BEFORE), offer.rstrip(".") + ".", rng.choice(AFTER))
            text = " ".join(part for part in around if part is around[1] or rng.random() < 0.5)
            reading = listener.read(Message(turn % 2, text))
            assert reading[:2] == ("propose", deal), text
            assert offer.rstrip(".?") in text[slice(*reading.span)] or ". " in offer
        text = rng.choice(YESES).format(in_words(rng, setting, 1, deals[-1]))
        assert listener.read(Message(1, text))[:2] == ("accept", deals[-1]), text


@pytest.mark.parametrize("setting", [PRICE, GOODS, SUPPLY], ids=["price", "goods", "supply"])
def test_any_jumble_of_words_gets_a_legal_reading(setting):
    rng = Random(0)
    phrases = [[" ".join(words) for words in spelt_out(patterns)] for patterns in PATTERNS.values()]
    odd = (
        "80 $90 1 2 0 1,2 9.9.9 .5 -3 1e9 k hundred half ² ٣ İ 🙂 ? . ! , : = \n ' % books hat ball"
    )
    odd += " rest each all me you for express basic upfront price Ash " + "9" * 5000
    phrases += [odd.split(" ")] * len(phrases)
    for _ in range(150):
        texts = [
            " ".join(rng.choice(rng.choice(phrases)) for _ in range(rng.randrange(9)))
            for _ in range(8)
        ]
        said = [Message(rng.randrange(2), text) for text in texts]
        for text, reading in zip(texts, read_chat(setting, said), strict=True):
            assert (reading.deal is not None) == (reading.act in ("propose", "accept")), text
            assert (reading.reason is not None) == (reading.act == "unsure"), text
            if reading.act not in ("none", "unsure"):
                assert text[slice(*reading.span)].strip(), text


def test_the_words_behind_a_move_are_its_own_sentence():
    text = "İstanbul is far. It cost $150 new! I can do $80.  Come by at 5."
    span = RulesReader(PRICE).read(Message(0, text)).span
    assert text[slice(*span)] == "I can do $80."


def test_a_formal_move_counts_whatever_its_words_are():
    listener = RulesReader(PRICE)
    deal = PRICE.space.deal({"Price": 70})
    listener.hear(Message(0, "I want $100."), Reading("propose", deal))
    assert listener.read(Message(1, "Yes"))[:2] == ("accept", deal)


def test_a_table_of_figures_is_no_offer():
    assert last_move(PRICE, "I can do 80. " + "81 " * 500) == "unsure"


def test_every_phrase_is_spelt_as_talk_is_after_it_is_made_plain():
    words = {w for patterns in PATTERNS.values() for phrase in spelt_out(patterns) for w in phrase}
    assert [word for word in words if word.isalpha() and words_of(word) != [word]] == []
