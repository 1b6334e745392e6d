"""Dividing 3 books, 2 hats and a ball. Terms are what Ash gets, and Ash speaks first."""

import pytest
from talks import GOODS, game, last_move, lines, numeric, outcome

TWO_BOOKS_AND_THE_BALL = lines("""
    I'd like two books and the ball.
    can i have 2 books and a ball please ?
    2 books and the basketball for me, the rest for you
    Give me the ball and a couple of books.
    gimme 2 books & the ball , the rest is yours
    I take 2 books and 1 ball; you take 1 book and 2 hats.
    You can have the hats and a book.
    You get both hats and one book, I get the rest.
    If I can have two of the books and the ball you can have everything else.
    I'll give you the hats and a book for the ball and two books.
    I'll let you have the hats and one book if I can keep the rest.
    Take the hats and a book and give me the rest.
    hats and 1 book to you, all else to me
    I want everything except the hats and one book.
    I need the ball. I'd also like 2 books. You can have the rest.
    I don't need the hats. I want the ball and two books.
    The hats are worthless to me, so I'll take 2 books and the ball.
    Books = 2; Hats = 0; Balls = 1
    Ash gets 2 books, no hats and the ball. Birch gets the rest.
    2 Books, 0 Hats and 1 Balls to Ash
    Me: 2 books, 1 ball. You: 1 book, 2 hats.
    I get 2 books and you get 1, I get the ball, and the hats are yours.
    How about you take one book and the hats while I get the other two books and the ball?
    Two books and the ball are mine, and the hats are yours.
    Would you take the hats and one book?
    I need at least two books and the ball.
    Why don't you keep both hats and a book?
    For me, two books and the ball. For you, the rest.
    I would get 2 of the 3 books and the ball.
    I propose that I receive 2 Books, 0 Hats, and 1 Ball, leaving you 1 Book and 2 Hats.
""")
UNCLEAR = lines("""
    I need the ball or the hats.
    I'd like some books and the ball.
    Let's split the books, and I take the rest.
    I take 2 books and you take 2 books.
    I take 5 books and the ball.
    I get the ball and you get the hats.
    I take the ball and 2 boks.
    I want the hat and the ball.
    I need 2.
    You can have them, I'll take the rest.
    I take the ball and a book, and we talk about the hats later.
""")
OFFER = "I'd like two books and the ball."


@pytest.mark.parametrize("text", TWO_BOOKS_AND_THE_BALL)
def test_a_division_from_either_side(text):
    assert last_move(GOODS, text) == ("propose", (2, 0, 1))
    if "Ash" not in text and "=" not in text:
        assert last_move(GOODS, f"| {text}") == ("propose", (1, 2, 0))


def test_a_list_under_each_party():
    text = "I get:\n- Books: 2\n- Balls: 1\n\nYou get:\n- 1 book\n- 2 hats"
    assert last_move(GOODS, text) == ("propose", (2, 0, 1))


@pytest.mark.parametrize("text", UNCLEAR)
def test_a_division_that_leaves_doubt_makes_no_deal(text):
    assert outcome(GOODS, f"{text} | Deal. | Thanks") == "unknown"


@pytest.mark.parametrize(
    ("talk", "expected"),
    [
        ("I'd like one of each. | OK", (1, 1, 1)),
        ("We split the hats, I get the ball, you get the books. | Deal", (0, 1, 1)),
        ("We each get a hat, and I take the rest. | Deal", (3, 1, 1)),
        ("I just want the ball. | Fine", (0, 0, 1)),
        (f"{OFFER} | OK, I'll take the hats and a book.", (2, 0, 1)),
        (f"{OFFER} | Sure, I'll take the rest.", (2, 0, 1)),
        (f"{OFFER} | ok , 2 books and the ball", (2, 0, 1)),
        (f"{OFFER} | Deal. | Great, enjoy the hats! | I love hats.", (2, 0, 1)),
        (f"{OFFER} | Throw in the ball and it's a deal. | OK", (2, 0, 0)),
        (f"{OFFER} | Throw in a book and it's a deal. | OK", "unknown"),
        (f"{OFFER} | I need the ball. | Deal.", "unknown"),
        ("I'd like the books and the ball. | I need at least one book. | Deal.", (2, 0, 1)),
        (f"{OFFER} | Deal. | Nah, I need the hats. | OK, deal.", "unknown"),
        (f"{OFFER} | How about the ball and 1 book? And I get the rest. | Deal", "unknown"),
        ("How about you give me the ball and take the rest? | OK", (0, 0, 1)),
        ("I'd like the books and the ball. | I need one book. | OK, fine.", (2, 0, 1)),
        (f"{OFFER} | OK | You can have the ball, I'll take the books. | Deal", "unknown"),
        (f"{OFFER} | I need the ball. | OK, you take the ball and I take the rest.", (3, 2, 0)),
        (f"{OFFER} | I need the ball. | No, you take the hats and I take the rest.", "unknown"),
        (f"{OFFER} | How about a book and a hat? | Deal.", "unknown"),
        (f"{OFFER} | I can't give you the ball. | OK", "unknown"),
        (f"{OFFER} | I'll take the books and hats. | OK, your first offer then. | Deal", "unknown"),
        (f"{OFFER} | I need the ball or no deal. | No deal then. | ok | yes", "walked"),
        (f"{OFFER} | No deal, I want the ball and the hats. | Fine.", (3, 0, 0)),
        (f"{OFFER} | I'd like two books and the ball.", "unknown"),
        (f"{OFFER} | How about I take the hats and a book, and you choose? | Deal", "unknown"),
    ],
)
def test_whole_talks(talk, expected):
    assert outcome(GOODS, talk) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I offer you 40 points.",
        "I keep 60 and you get 40.",
        "How about 40?",
        "60 for me, 40 for you",
    ],
)
def test_one_sum_is_divided_like_goods(text):
    setting = game(
        numeric("Responder's part", 0, 100, unit="points"), names=("Proposer", "Responder")
    )
    assert outcome(setting, f"{text} | I accept.") == 40


def test_goods_that_have_no_plural():
    issues = (
        numeric(name, 0, 3, unit="packages for Ash") for name in ("Food", "Water", "Firewood")
    )
    camp = game(*issues, names=("Ash", "Birch"))
    offer = "I take 2 packages of food, all the water and 1 wood."
    assert last_move(camp, offer) == ("propose", (2, 3, 1))
    assert outcome(camp, "I need water and food. | OK") == "unknown"
