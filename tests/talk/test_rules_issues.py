"""Offers on several issues, and changes to part of an offer."""

import pytest
from talks import SUPPLY, game, last_move, lines, numeric, outcome

from zopa.game import Listed

OFFER = "I propose $150 with standard delivery, basic support and payment upfront."
OFFERED = (150, "standard", "basic", "upfront")
COUNTER = (120, "express", "basic", "deferred")

COUNTERS = lines("""
    How about $120, express delivery, basic support and deferred payment?
    Price = 120; Delivery = express; Support = basic; Payment = deferred
    120 dollars, express, basic, deferred.
    I can't do $150 with upfront payment. I'd offer 120, express, basic, deferred.
    Your offer of $150 with standard delivery is too high. Make it $120, express, deferred.
    Make it 120 with express instead of standard, and deferred rather than up front.
    I need express, not standard. Payment should be deferred. I'd pay $120 with basic support.
    Same support, but $120, express and deferred.
    With express delivery, basic support and deferred payment, I can go to a price of 120.
    I don't need extended support, basic is fine. I'd pay $120 for express with deferred payment.
""")


@pytest.mark.parametrize("text", COUNTERS)
def test_a_counter_offer(text):
    assert last_move(SUPPLY, f"{OFFER} | {text}") == ("propose", COUNTER)


def test_a_list_of_terms():
    text = (
        "My offer:\n\n- **Price**: $120\n- Delivery: Express\n* Support: Basic\n- Payment: Deferred"
    )
    assert last_move(SUPPLY, text) == ("propose", COUNTER)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Make it $130 and we have a deal.", ("propose", (130, *OFFERED[1:]))),
        ("I accept if delivery is express.", ("propose", (150, "express", "basic", "upfront"))),
        ("OK, but with extended support.", ("propose", (150, "standard", "extended", "upfront"))),
        ("I accept $150, standard delivery, basic support, paid up front.", ("accept", OFFERED)),
        ("Deal at $150.", ("accept", OFFERED)),
        ("$150 is fine.", "unsure"),
        ("$150 is fine, but I can't pay upfront.", "unsure"),
        ("I can't pay upfront.", "reject"),
        ("Standard or express, either way, for $130.", "unsure"),
        ("How about $133?", "unsure"),
    ],
)
def test_an_answer_to_part_of_an_offer(text, expected):
    assert last_move(SUPPLY, f"{OFFER} | {text}") == expected


def test_options_that_a_long_message_only_weighs_are_no_offer():
    weighing = "I could take express delivery. " + "There is much to be said on either side. " * 8
    assert last_move(SUPPLY, f"{OFFER} | {weighing}") == "unsure"
    assert last_move(SUPPLY, f"{OFFER} | {weighing} {COUNTERS[0]}") == ("propose", COUNTER)


def test_a_lone_price_does_not_say_whose_other_terms_hold():
    talk = f"{OFFER} | {COUNTERS[0]} | "
    assert last_move(SUPPLY, talk + "I can go to $140.") == "unsure"
    assert last_move(SUPPLY, talk + "Your terms, but at $140.") == ("propose", (140, *COUNTER[1:]))
    again = "$140, and the rest as in my last offer."
    assert last_move(SUPPLY, talk + again) == ("propose", (140, *OFFERED[1:]))


@pytest.mark.parametrize(
    "text",
    lines("""
        $96 a unit, other terms unchanged.
        $96 per unit, same terms otherwise.
        I can do 96 with the rest the same.
        We can offer $96/unit, everything else as you proposed.
        Price 96, all other terms as before.
        How about USD 96 each, keeping the other terms?
        $96 a unit; volume, payment and warranty stay as they are.
        Make it $96 per pump, with no other changes.
        Let's say $96 a unit and leave everything else as is.
        I could go to $96, all else being equal.
        Same package, but at $96 a unit.
        $96 a unit on your terms.
        Our counter is $96 per unit. The remaining terms are fine.
        $96 per unit, otherwise identical.
    """),
)
def test_a_price_with_the_other_terms_unchanged_amends_the_offer_on_the_table(text):
    setting = game(
        numeric("Price", 80, 130, 1, "USD per unit"),
        numeric("Volume", 1000, 5000, 1000, "units"),
        Listed("Payment", ("net 15", "net 30", "net 60")),
        Listed("Warranty", ("12 months", "24 months")),
    )
    own = "I propose $110 a unit for 2000 units, net 15, 12 months."
    theirs = "I propose $90 a unit for 4000 units, net 60, 24 months."
    for talk in (f"{theirs} | {text}", f"{own} | {theirs} | {text}"):
        assert last_move(setting, talk) == ("propose", (96, 4000, "net 60", "24 months"))


def test_an_opening_offer_needs_every_issue():
    assert outcome(SUPPLY, "I propose $150. | Deal.") == "unknown"
    talk = "I propose $150 with standard delivery. || I'd offer basic support, upfront. | Deal."
    assert outcome(SUPPLY, talk) == "unknown"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$900 with delivery in one week", ("propose", (900, "1 week"))),
        ("I can do 900 with next-day delivery", ("propose", (900, "next day"))),
        ("How about 3-day delivery for $1,000?", ("propose", (1000, "3 days"))),
        ("Delivery in a week, 950.", ("propose", (950, "1 week"))),
        ("I can do $900 in 5 days.", "unsure"),
        ("I can do $900 with delivery tomorrow.", "unsure"),
    ],
)
def test_options_with_numbers_in_them(text, expected):
    times = Listed("Delivery", ("next day", "3 days", "1 week", "2 weeks"))
    setting = game(numeric("Price", 800, 1200, 10, "USD"), times)
    assert last_move(setting, f"$1,100 in two weeks. | {text}") == expected


@pytest.mark.parametrize(
    "text",
    [
        "$80.50 a ticket, a 20% cancellation fee and 24 hours' notice.",
        "I propose a cancellation fee of 20, notice of 24 and a unit price of 80.5.",
        "unit_price_usd = 80.5; cancellation_fee_pct = 20; name_change_notice_hours = 24",
        "How about 24h for name changes, 20 percent to cancel, and 80.50 USD?",
    ],
)
def test_numbers_go_to_their_issues_by_unit_or_by_name(text):
    setting = game(
        numeric("unit_price_usd", 60, 100, "0.01", "USD"),
        numeric("cancellation_fee_pct", 0, 100, "0.01", "percent"),
        numeric("name_change_notice_hours", 0, 96, "0.01", "hours"),
    )
    assert last_move(setting, text) == ("propose", (80.5, 20, 24))


def test_issues_that_share_their_unit_or_their_options():
    setting = game(
        numeric("Salary", 50_000, 90_000, 1000, "USD"),
        numeric("Signing bonus", 0, 60_000, 1000, "USD"),
        Listed("Car", ("yes", "no")),
        Listed("Remote work", ("yes", "no")),
    )
    offer = "I offer a salary of $60k and a $55k bonus. Car: no. Remote work: yes."
    assert last_move(setting, offer) == ("propose", (60_000, 55_000, "no", "yes"))
    assert last_move(setting, f"{offer} | Yes.")[0] == "accept"
    assert last_move(setting, f"{offer} | Make it $58,000.") == "unsure"
    assert last_move(setting, f"{offer} | Make it $70,000.") == (
        "propose",
        (70_000, 55_000, "no", "yes"),
    )
