"""The division of goods that a message puts forward."""

from collections.abc import Mapping

from zopa.talk.english.cues import spanning
from zopa.talk.reader import Doubt
from zopa.talk.rules.claims import OPPOSITE, Claim, ClaimParser, Claims, Receiver
from zopa.talk.rules.dialogue import Dialogue, NamedTerms, Utterance
from zopa.talk.rules.goods import Goods
from zopa.talk.rules.stance import Assent, Dissent, Stance

Parsed = list[Claims]  # a message, sentence by sentence
Shares = dict[int, int]
"""How many of each item the speaker gets."""

# In a longer message, to name a few goods is not to give up all the others.
_WORDS_FOR_ONE_ITEM = 14
_WORDS_FOR_SEVERAL = 36
_WORDS_AFTER_UNREAD_TERMS = 22
_WORDS_IN_A_BARE_LIST = 16
_WORDS_ABOUT_A_BARE_ITEM = 6
_OFFERING = frozenset({"offer", "suggest", "limit", "accept", "accept_verb", "proviso"})


class _Unreadable(Exception):
    """Its argument is the reason."""


class Splits:
    def __init__(self, goods: Goods, talk: Dialogue) -> None:
        self._goods, self._talk = goods, talk

    def read(self, said: Utterance) -> NamedTerms | None:
        parsed = [ClaimParser(each, self._goods, said.seat).parse() for each in said.sentences]
        named = set().union(*(found.named for found in parsed))
        owned = [f for f in parsed if _is_owned(f)]
        listed = [f for f in parsed if not _is_owned(f) and self._is_bare_list(f)]
        if not (owned or listed):
            return None
        terms = self._terms(said, owned or listed, named)
        is_whole = len(owned) > 1 and len({c.side for c in owned[-1].claims}) > 1
        if terms.values is None and is_whole:  # the last sentence may sum the offer up
            counted = any(_is_counted(claim) for found in owned[:-1] for claim in found.claims)
            last = self._terms(said, owned[-1:], set())
            return last if last.values and not (counted and _has_rest(owned[-1].claims)) else terms
        placed = {claim.item for found in owned for claim in found.claims}
        unplaced = any(_is_counted(c) and c.item not in placed for f in listed for c in f.claims)
        return NamedTerms(terms.span, doubt=Doubt.UNCLEAR) if owned and unplaced else terms

    def _is_bare_list(self, found: Claims) -> bool:
        """Whether goods with no side are put forward, and are not part of a remark."""
        length = len(found.sentence.words)
        definite = [c for c in found.claims if c.item is not None and c.quantity != "some"]
        if len(definite) > 1 and not self._goods.is_one_sum:
            return length <= _WORDS_IN_A_BARE_LIST or any(map(_is_counted, definite))
        offered = not found.sentence.kinds.isdisjoint(_OFFERING)
        counted = any(map(_is_counted, found.claims))
        brief = length <= _WORDS_ABOUT_A_BARE_ITEM
        return (counted and offered) or (brief and bool(definite or counted))

    def _terms(self, said: Utterance, parsed: Parsed, named: set[int]) -> NamedTerms:
        seat, span = said.seat, spanning([found.sentence for found in parsed])
        claims = [claim for found in parsed for claim in found.claims]
        firm = any(claim.quantity != "some" for claim in claims)
        firm &= not self._talk.agreed or any(c.side or _is_counted(c) for c in claims)
        shares: Shares = {}
        try:
            if any(found.unclear for found in parsed):
                raise _Unreadable(Doubt.UNCLEAR)
            claims = self._owned(said, claims, parsed)
            if all(claim.item is None and claim.quantity == "rest" for claim in claims):
                claims += self._claims_of_other(seat, claims[0].side)
            shares = self._shares(claims)
            whole = len(shares) == len(self._goods.stock)
            full = shares if whole else self._completed(said, shares, claims, parsed, named)
        except _Unreadable as doubt:
            return NamedTerms(span, None, doubt.args[0], firm, known=self._turned(seat, shares))
        values = tuple(value for _, value in sorted(self._turned(seat, full).items()))
        return NamedTerms(span, values, asked=parsed[-1].sentence.asks)

    def _owned(self, said: Utterance, claims: list[Claim], parsed: Parsed) -> list[Claim]:
        """Finds a side for goods that are listed with none."""
        seat, stance, sides = said.seat, said.stance, {claim.side for claim in claims}
        if None not in sides:
            return claims
        if self._goods.is_one_sum or any("=" in found.sentence.words for found in parsed):
            holds = [holder == seat for holder in self._goods.holders]  # the issue's own value
            return [_given(c, "speaker" if holds[c.item or 0] else "other") for c in claims]
        if sides == {None} and self._talk.proposer is None:
            return [_given(claim, "speaker") for claim in claims]
        if claims[0].side and not _has_rest([c for c in claims if c.side is None]):
            raise _Unreadable(Doubt.UNCLEAR)
        for side in OPPOSITE.values():
            given = [_given(claim, side) for claim in claims]
            if self._adds_up(given) if len(sides) > 1 else self._repeats(seat, given, stance):
                return given
        raise _Unreadable(Doubt.UNCLEAR)

    def _adds_up(self, claims: list[Claim]) -> bool:
        """Whether every unit goes to one side, and each side gets something."""
        stock = self._goods.stock
        left = list(stock)
        for claim in claims:
            if claim.item is not None:
                count = claim.quantity
                left[claim.item] -= count if isinstance(count, int) else stock[claim.item]
        return len({claim.side for claim in claims}) == 2 and (_has_rest(claims) or not any(left))

    def _repeats(self, seat: int, claims: list[Claim], stance: Stance) -> bool:
        """Whether "OK, two hats and a book" is just what one side gets from the standing offer."""
        if not (self._talk.offer and (stance.assent >= Assent.YES or self._talk.agreed)):
            return False
        return self._implied(self._shares(claims), claims[0].side) == self._standing(seat)

    def _claims_of_other(self, seat: int, side: Receiver | None) -> list[Claim]:
        """ "I'll take the rest" is the rest after what the other has just asked for."""
        left = self._standing(seat) or self._turned(seat, self._talk.known)
        if side != "speaker" or self._talk.proposer == seat or not left:
            raise _Unreadable(Doubt.UNCLEAR)
        return [Claim(item, count, "speaker") for item, count in left.items()]

    def _shares(self, claims: list[Claim]) -> Shares:
        shares: Shares = {}
        vague = ("some", "rest") if self._deals_out_all(claims) else ("some", "rest", "1 or all")
        for claim in claims:
            if claim.item is not None and claim.quantity not in vague:
                count = self._speakers_count(claim, claim.item)
                if shares.setdefault(claim.item, count) != count:
                    raise _Unreadable(Doubt.SEVERAL)
        if any(claim.item is not None and claim.item not in shares for claim in claims):
            raise _Unreadable(Doubt.UNCLEAR)
        general = {(c.quantity, c.side): c for c in claims if c.item is None}
        if sum(quantity in ("rest", "all") for quantity, _ in general) > 1:
            raise _Unreadable(Doubt.SEVERAL)
        for claim in sorted(general.values(), key=lambda claim: claim.quantity in ("rest", "all")):
            for item in range(len(self._goods.stock)):
                if item not in shares:
                    shares[item] = self._speakers_count(claim, item)
        return shares

    def _deals_out_all(self, claims: list[Claim]) -> bool:
        """If each item is named once, for one side or the other, "the hat" is all the hats."""
        items = sorted(-1 if claim.item is None else claim.item for claim in claims)
        return items == list(range(len(self._goods.stock))) and len({c.side for c in claims}) > 1

    def _speakers_count(self, claim: Claim, item: int) -> int:
        stock, count = self._goods.stock[item], claim.quantity
        if count == "half":
            if stock % 2:
                raise _Unreadable(Doubt.UNCLEAR)
            return stock // 2
        count = count if isinstance(count, int) else stock
        if count > stock:
            raise _Unreadable(Doubt.IMPOSSIBLE)
        return count if claim.side == "speaker" else stock - count

    def _completed(
        self, said: Utterance, shares: Shares, claims: list[Claim], parsed: Parsed, named: set[int]
    ) -> Shares:
        """Settles the items that are not named.

        To name what one side gets leaves the rest to the other. But in answer to an offer, a
        single item may as well be a change to that offer.
        """
        talk, side, seat, stance = self._talk, claims[0].side, said.seat, said.stance
        one_sided = all(claim.side == side and claim.quantity != "half" for claim in claims)
        adds = parsed[0].adds or parsed[0].sentence.word(0) == "and"
        implied = self._implied(shares, side)
        if talk.offer:
            standing = self._standing(seat)
            amended = standing | shares
            assents = stance.assent >= Assent.YES and stance.dissent == Dissent.NONE
            restates = talk.agreed or (talk.proposer == seat and len(shares) == 1)
            only = any(found.only for found in parsed) and not talk.agreed
            repeats = amended == standing and (assents or restates) and not (adds or only)
            # If it had any, "one hat too" may be one in all, or one more.
            had_none = all(standing[item] == self._implied({}, side)[item] for item in shares)
            asks_part = all(0 < n < self._goods.stock[i] for i, n in shares.items())  # "a book"
            asks_part &= len(shares) == 1 and side == "speaker" and not only
            grows = (adds or asks_part) and had_none and talk.proposer != seat
            if repeats or (one_sided and (amended == implied or grows)):
                return amended
        if one_sided and not adds and named <= set(shares) and self._is_all(shares, parsed, stance):
            return implied
        raise _Unreadable(Doubt.INCOMPLETE)

    def _is_all(self, shares: Shares, parsed: Parsed, stance: Stance) -> bool:
        """Whether the goods that are named are all that their side is to get."""
        talk = self._talk
        opens = talk.proposer is None
        if len(shares) > 1:
            most = _WORDS_FOR_SEVERAL if opens or talk.offer else _WORDS_AFTER_UNREAD_TERMS
            return stance.length <= most
        [(item, count)] = shares.items()
        entire = count in (0, self._goods.stock[item])
        only = any(found.only for found in parsed) and (talk.offer is not None or entire)
        return (opens or only) and stance.length <= _WORDS_FOR_ONE_ITEM

    def _implied(self, shares: Shares, side: Receiver | None) -> Shares:
        stock = self._goods.stock
        return {i: 0 if side == "speaker" else n for i, n in enumerate(stock)} | shares

    def _standing(self, seat: int) -> Shares:
        return self._turned(seat, dict(enumerate(self._talk.offer or ())))

    def _turned(self, seat: int, counts: Mapping[int, int]) -> dict[int, int]:
        """The speaker's counts as the holders', or the reverse."""
        stock, holders = self._goods.stock, self._goods.holders
        return {i: n if holders[i] == seat else stock[i] - n for i, n in counts.items()}


def _given(claim: Claim, side: Receiver) -> Claim:
    return Claim(claim.item, claim.quantity, claim.side or side)


def _has_rest(claims: list[Claim]) -> bool:
    return any(claim.item is None and claim.quantity == "rest" for claim in claims)


def _is_counted(claim: Claim) -> bool:
    return isinstance(claim.quantity, int)


def _is_owned(found: Claims) -> bool:
    return found.unclear or any(claim.side for claim in found.claims)
