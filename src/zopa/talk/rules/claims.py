"""Who is to get which goods, as one sentence says it: "I take two hats, and the rest is yours"."""

from dataclasses import dataclass, field
from typing import Literal

from zopa.talk.english.cues import Sentence
from zopa.talk.english.vocabulary import singular
from zopa.talk.english.words import word_set
from zopa.talk.rules.goods import Goods

Receiver = Literal["speaker", "other"]
Quantity = int | Literal["all", "rest", "half", "some", "1 or all"]

OPPOSITE: dict[Receiver | None, Receiver] = {"speaker": "other", "other": "speaker"}

_PERSONS: dict[str, Receiver] = {
    **dict.fromkeys(("i", "me", "mine", "myself", "we"), "speaker"),
    **dict.fromkeys(("you", "yours", "yourself"), "other"),
}
_QUANTITIES: dict[str, Quantity] = {
    **dict.fromkeys(("a", "an"), 1),
    **dict.fromkeys(("couple", "pair"), 2),
    **dict.fromkeys(("no", "none"), 0),
    **dict.fromkeys(("all", "both", "every"), "all"),
    "half": "half",
    "other": "rest",
    **dict.fromkeys(word_set("some more few any several most another many much enough"), "some"),
}
_WITHIN_A_QUANTITY = word_set(
    """of the those these your my packages package packs pack units unit boxes box bundles bundle
    at least atleast bottles cases just only x : = whole entire single"""
)
_TAKES = word_set(
    """take takes taking get gets getting have has having keep keeps keeping receive receives accept
    grab claim settle live happy content want wants need needs like love prefer require use"""
)
_GIVES = word_set(
    """give gives giving offer offering leave leaves leaving trade spare part throw add hand concede
    cede swap let letting sacrifice"""
)
_LOOSE = word_set("offer offering accept settle")  # which do not truly say who gets the goods
_SHARES = word_set("split share divide splitting")
_IS = word_set("is are was were mean means has have do does seems hold")
_WORTH = word_set("worth value valuable worthless useless points point important priority")
_THE_REST = word_set("rest remainder remaining leftovers leftover")
_SUITS = word_set("work works fine ok good fair acceptable agree")  # "that works for me"
_THINGS = word_set("stuff items things ones else others but except")
_EXCEPT = word_set("but except besides minus")
_IN_RETURN = word_set("for exchange return")  # "my hat for your ball"
_CHOICES = word_set("or either than instead")
_BEFORE_A_NOUN = word_set("my the your that an final a counter")  # "my offer"
_THREATS = word_set("no i we else nothing there leave")  # "or no deal"
_ADDS = word_set("too throw add")
_BREAKS = word_set("but so because since however then while if unless")
_OF_QUANTITY = _WITHIN_A_QUANTITY | _THE_REST | set(_QUANTITIES)
_OF_QUANTITY |= word_set("each everything others extra additional")
_VERBS = _TAKES | _GIVES | _SHARES | _IS | _WORTH
_LINKS = _EXCEPT | _IN_RETURN | _ADDS | _BREAKS | _CHOICES
_LINKS |= word_set(", not without also well with about")


@dataclass(slots=True)
class Claim:
    """An `item` of None is every item: "one of each", or "the rest"."""

    item: int | None
    quantity: Quantity
    side: Receiver | None


@dataclass(slots=True)
class Claims:
    sentence: Sentence
    claims: list[Claim] = field(default_factory=list)
    named: set[int] = field(default_factory=set)  # claimed or not
    unclear: bool = False
    adds: bool = False  # "the ball too"
    only: bool = False  # "just the ball"


class ClaimParser:
    """Reads from left to right. Goods go to the side that the verb before them points to, unless
    "for me" or "are yours" comes after them."""

    def __init__(self, sentence: Sentence, goods: Goods, seat: int) -> None:
        self.words, self.word = sentence.words, sentence.word
        self.goods, self.seat = goods, seat
        self.found = Claims(sentence)
        self.subject: Receiver | None = None
        self.side: Receiver | None = None
        self.quantity: Quantity | None = None
        self.label: int | None = None  # the item in "Hats: 2"
        self.run: list[Claim] = []  # since the last verb
        self.comma = 0  # how many of the run came before its last comma
        self.item_end = -1
        self.in_digits = False  # the quantity is "1" or "one", and not "a"
        self.stray = False  # something is counted that is none of the goods
        self.denied = self.sharing = self.each = self.giving = False

    def parse(self) -> Claims:
        done = 0
        for at, word in enumerate(self.words):
            if at < done:
                continue
            item, done = self.goods.item_at(self.words, at)
            if item is not None:
                self._item(item, done)
            elif self._is_person(word):
                self._person(word, at)
            elif not ((word in _VERBS and self._verb(word, at)) or self._quantity(word, at)):
                self._end_quantity(word)
                if word in _LINKS:
                    self._link(word, at)
        self._end_quantity("")
        self._end_run()
        self.found.unclear |= self.stray and bool(self.found.claims)
        return self.found

    def _item(self, item: int, end: int) -> None:
        quantity, self.quantity, self.item_end = self.quantity, None, end
        if not self.denied:
            self.found.named.add(item)
        if quantity is None and self.word(end) in (":", "=", "x") and self.word(end + 1).isdigit():
            self.label = item
            return
        if quantity is None and self.sharing:
            quantity = "half"
        elif quantity is None:
            noun = self.word(end - 1)
            is_one_of_several = self.goods.stock[item] > 1 and noun == singular(noun)
            quantity = "1 or all" if is_one_of_several else "all"  # "the hat" of three, or "water"
        elif self.each or self.word(end) == "each":
            quantity = "half" if quantity == self.goods.stock[item] / 2 else "some"
        self._claim(item, quantity)

    def _claim(self, item: int | None, quantity: Quantity) -> None:
        self.quantity = None
        if not self.denied:
            side = self.side or ("speaker" if quantity == "half" else None)
            self.run.append(Claim(item, quantity, side))

    def _quantity(self, word: str, at: int) -> bool:
        is_all_else = word in ("all", "other") and self.word(at + 1) in _THINGS
        if word.isascii() and word.isdigit() and len(word) < 16:
            self._count(int(word), at)
        elif word not in _OF_QUANTITY:
            return False
        elif word in ("each", "everything") and isinstance(self.quantity, int):
            self._claim(None, self.quantity)
        elif word == "everything" or word in _THE_REST or is_all_else:
            self._everything(word, at)
        elif word in _QUANTITIES:
            if word != "no" or self.side:
                self.quantity, self.in_digits = _QUANTITIES[word], False
        elif word in ("extra", "additional"):  # beyond what, it does not say
            self.quantity = "some"
        else:
            self.found.only |= word in ("just", "only") and self.subject is not None
            return word in _WITHIN_A_QUANTITY
        return True

    def _count(self, count: int, at: int) -> None:
        if self.label is not None or self.goods.is_one_sum:
            self._claim(self.label or 0, count)
            self.label = None
        elif not (isinstance(self.quantity, int) and "of" in self.words[max(0, at - 2) : at]):
            if self.in_digits:
                self._end_quantity("")
            self.quantity, self.in_digits = count, True

    def _everything(self, word: str, at: int) -> None:
        items = (self.goods.item_at(self.words, at + ahead)[0] for ahead in (1, 2, 3))
        if word in _THE_REST and any(item is not None for item in items):
            self.quantity = "rest"
            return
        whole = word == "everything" and self.word(at + 1) != "else"
        self._claim(None, "half" if self.sharing else "all" if whole else "rest")

    def _person(self, word: str, at: int) -> None:
        before, after = self.word(at - 1), self.word(at + 1)
        side = _PERSONS.get(word) or ("speaker" if self.goods.seats[word] == self.seat else "other")
        self._end_quantity(word)
        if before in ("for", "to") and self.word(at - 2) in _SUITS:
            return
        if word in ("mine", "yours") or (before in ("for", "to") and after != "to"):
            self._hand_over(side)
        elif before in _GIVES and word not in ("i", "we"):
            self.side, self.subject = side, side if before.startswith("let") else self.subject
        elif before != "thank":
            self._end_run()
            self.denied = self.denied and before in ("think", "if", "sure", "way")
            self.sharing = self.giving = False
            self.each = word == "we" and "each" in self.words[at + 1 : at + 3]
            verbless = after in (":", "=", "-", "the", "all", "both") or after.isdigit()
            self.subject, self.side = side, side if verbless else None

    def _hand_over(self, side: Receiver) -> None:
        """Gives `side` the goods just named, or else those that follow: "for me, the hats"."""
        if not self.run:
            self.side = side if self.word(0) == "for" or self.found.claims or self.giving else None
            return
        kept = 0 if self.run[0].side in (None, side) else self._kept()
        for claim in self.run[kept:]:
            claim.side = side
        self._end_run()
        self.side = None

    def _kept(self) -> int:
        """How many of the run stay with its verb's side, when "for you" points the other way."""
        last = len(self.run) - 1
        if _LOOSE.intersection(self.words) and len({x.item for x in self.run} - {None}) > last:
            return 0  # "I offer two hats for me"
        self.found.unclear |= last > 1 and self.run[last].item is not None
        return last

    def _verb(self, word: str, at: int) -> bool:
        hands_over = not {"mine", "yours", "for"}.isdisjoint(self.words[at + 1 : at + 3])
        if word in _WORTH or (word in _IS and at == self.item_end and self.run and not hands_over):
            if not (self.goods.is_one_sum and word in ("point", "points")):
                self._remark(word)
        elif word in _TAKES and self.word(at + 1) != "to":
            self._end_run()
            self.side = self.subject or ("other" if word in ("take", "keep") else None)
            self._note_object(word, at)
        elif word in _GIVES and self.word(at + 1) not in ("us", "is"):
            self._end_run()
            self.found.adds |= word in _ADDS
            self.giving = True
            is_noun = self.word(at - 1) in _BEFORE_A_NOUN
            self.side = None if is_noun else OPPOSITE[self.subject or "other"]
            self._note_object(word, at)
        elif word in _SHARES:
            self._end_run()
            self.side, self.sharing = None, True
            self.found.unclear |= self.word(at + 1) == "them"
        else:
            return False
        return True

    def _note_object(self, verb: str, at: int) -> None:
        """Of a single sum, "I offer 40" is the issue's own figure. "Take them" names no goods."""
        if verb in _LOOSE and self.goods.is_one_sum:
            self.side = None
        self.found.unclear |= self.word(at + 1) in ("them", "those") and not self.denied

    def _remark(self, word: str) -> None:
        """Goods that turn out to be what a remark is about are not claimed: "hats are no use"."""
        self.quantity = None
        if self.run and self.run[0].side is None:
            self.found.named -= {claim.item for claim in self.run}
            self.run.clear()
        elif word in _IS or self.comma:
            del self.run[self.comma or len(self.run) - 1 :]
        if word in _WORTH:
            self._end_run()
            self.denied, self.side = True, None

    def _link(self, word: str, at: int) -> None:
        before, after = self.word(at - 1), self.word(at + 1)
        self.found.adds |= word in _ADDS or (before, word) in (("as", "well"), ("along", "with"))
        self.found.adds |= word == "also" and not (self.found.claims or self.run)
        if word in ("not", "without"):
            self.denied = "why" not in (before, self.word(at - 2))
        elif word == ",":
            self.comma, self.denied = len(self.run), False
            self.subject = self.subject if self.side or self.found.claims else None
        elif word in _CHOICES:
            threat = word == "or" and after in _THREATS
            self.found.unclear |= bool(self.run or self.side) and not threat and after != ""
            self.stray |= word == "or" and at == 0
        elif word in _EXCEPT and self.run and self.run[-1].item is None and after not in _PERSONS:
            self.side = OPPOSITE.get(self.side)
            self._end_run()
        elif word in _BREAKS or (word == "about" and not self.run):
            self._end_run()
            self.side = self.side if after in ("only", "just") else None
            self.denied = False
        elif word in _IN_RETURN and self.run and self.side and not self._is_person(after):
            self._end_run()
            self.side = OPPOSITE[self.side]

    def _is_person(self, word: str) -> bool:
        return word in _PERSONS or word in self.goods.seats

    def _end_quantity(self, word: str) -> None:
        """A count with no item is of the last item ("I get 1 hat and you get 2"), or unclear."""
        count, self.quantity = self.quantity, None
        if not (isinstance(count, int) and self.in_digits) or self.denied or word in _WORTH:
            return
        self.found.unclear |= word == "them"
        ends = word in ("", ",", "and", "if", "but") or word in _PERSONS
        earlier = self.run or self.found.claims
        last = earlier[-1] if earlier else None
        if ends and last and last.item is not None and last.side == OPPOSITE.get(self.side, ""):
            self._claim(last.item, count)
        elif ends and self.side:
            self.found.unclear = True
        else:
            self.stray = True

    def _end_run(self) -> None:
        self.found.claims += self.run
        self.run, self.comma = [], 0
