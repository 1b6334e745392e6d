"""The offer that a message makes, where issues are prices, other numbers or lists of options."""

import re
from collections import defaultdict

from zopa.game import Numeric
from zopa.talk.english.closing_words import SURCHARGES
from zopa.talk.english.cues import Sentence, spanning, wording
from zopa.talk.english.words import word_set
from zopa.talk.reader import Doubt, TextSpan
from zopa.talk.rules.dialogue import Dialogue, NamedTerms, Utterance, Values
from zopa.talk.rules.mentions import Mention, Mentions
from zopa.talk.rules.prices import Prices
from zopa.talk.rules.roles import TERMS, TermRole
from zopa.talk.rules.stance import Assent, Stance

_MOST_FOR_AN_ISSUE = 100  # figures in a message, beyond which it is a table and not an offer
_ESSAY = 60  # words
_INSTALMENTS = word_set("payments instalments installments")
_ONES_OWN = re.compile(r"\b(my|our|from|instead|(i|we) (was|offered|proposed|asked|started))\b")
_AT_FIRST = word_set("now today upfront up down")


class OfferFinder:
    def __init__(self, mentions: Mentions, talk: Dialogue) -> None:
        first, *others = issues = talk.space.issues
        self._issues = range(len(issues))
        self._mentions, self._talk = mentions, talk
        self._prices = Prices(first, talk) if isinstance(first, Numeric) and not others else None
        self._most = _MOST_FOR_AN_ISSUE * len(issues)

    def read(self, said: Utterance) -> NamedTerms | None:
        seat, sentences, stance = said.seat, said.sentences, said.stance
        naming = [sentence for sentence in sentences if not sentence.kinds.isdisjoint(TERMS)]
        if sum(cue.kind in TERMS for sentence in naming for cue in sentence.cues) > self._most:
            return NamedTerms(spanning(naming), doubt=Doubt.SEVERAL)
        found = [mention for sentence in naming for mention in self._mentions.of(sentence)]
        if self._prices:
            found = self._prices.among(found, seat)
        put = [mention for mention in found if mention.role >= TermRole.LOOSE]
        if stance.assent >= Assent.APPROVE and not any(m.role >= TermRole.OFFER for m in put):
            put = _cited_in_assent(found, stance) or put
        if not put:
            return _bare_change(found)
        chosen = self._chosen(seat, put)
        return chosen if isinstance(chosen, NamedTerms) else self._terms(said, chosen, found)

    def _chosen(self, seat: int, put: list[Mention]) -> list[Mention] | NamedTerms:
        """One mention for each issue that is named, or else the doubt."""
        top = max(mention.role for mention in put)
        by_issue: dict[int | None, list[Mention]] = defaultdict(list)
        for mention in put:
            by_issue[mention.issue].append(mention)
        if any(mention.role == top for mention in by_issue.pop(None, ())):
            return NamedTerms(_span(put), doubt=Doubt.UNCLEAR, firm=top > TermRole.LOOSE)
        chosen = []
        for mentions in by_issue.values():
            if len(rivals := self._likeliest(seat, mentions)) > 1:
                return NamedTerms(_span(rivals), doubt=Doubt.SEVERAL, firm=top > TermRole.LOOSE)
            chosen += rivals
        return chosen

    def _likeliest(self, seat: int, mentions: list[Mention]) -> list[Mention]:
        """Of one issue's mentions, one for each value that may be the speaker's offer."""
        if len(mentions) > 1 and mentions[0].sentence.asks and len(mentions[0].sentence.words) < 4:
            mentions = mentions[1:]  # "Three hundred? Be serious. 260"
        top, last = max(mention.role for mention in mentions), mentions[-1]
        rivals = list({(m.value, m.size): m for m in mentions if m.role == top}.values())
        if len(mentions) == 1 or any("or" in m.sentence.kinds for m in rivals):
            return rivals
        offer = self._talk.offer_to(seat)
        if offer and last.issue is not None:
            new = [m for m in rivals if m.value != offer[last.issue]]
            if not new and (last.role == TermRole.LIMIT or all(m.cue.asked for m in rivals)):
                if any(m is not last and "i can" in wording([m.sentence]) for m in rivals):
                    return [*rivals, last]
                return [last]  # "50 is fair, but I was hoping for 45", "50? No. 45 is all you get"
            is_open = last.cue.asked or _has_condition(last.sentence)
            if last not in new and _is_committed(last) and not is_open:
                return [last]  # "I had hoped for 60, but I will take 50"
            rivals = new or rivals
        rivals = sorted(rivals, key=_place)
        is_pair = len(rivals) == 2 and not any(_has_condition(m.sentence) for m in rivals)
        return rivals[1:] if is_pair and _supersedes(rivals[1], rivals[0]) else rivals

    def _terms(self, said: Utterance, chosen: list[Mention], found: list[Mention]) -> NamedTerms:
        span, top = _span(chosen), max(mention.role for mention in chosen)
        named = {m.issue: m.value for m in chosen if m.issue is not None and m.value is not None}
        whole, is_essay = len(named) == len(self._issues), said.stance.length > _ESSAY
        firm = top > TermRole.LOOSE or (whole and len(named) > 1)
        if not self._prices and is_essay and not _is_spelt_out(chosen, found, whole):
            return NamedTerms(span, doubt=Doubt.SEVERAL)
        if len(named) < len(chosen):
            return NamedTerms(span, doubt=Doubt.IMPOSSIBLE, firm=firm)
        in_parts = self._prices and any(map(_is_a_part, chosen))
        if in_parts or (len(found) > 1 and _has_surcharge(found, chosen)):
            return NamedTerms(span, doubt=Doubt.RELATIVE)
        values = tuple(named[i] for i in self._issues) if whole else None
        if not (values := values or self._completed(said, named, found)):
            return NamedTerms(span, doubt=Doubt.INCOMPLETE, firm=firm)
        return NamedTerms(
            span,
            values,
            firm=firm,
            committed=any(map(_is_committed, chosen)),
            limit=top == TermRole.LIMIT,
            partial=not whole,
            conditional=any(_has_condition(mention.sentence) for mention in chosen),
            asked=any(mention.cue.asked for mention in chosen),
        )

    def _completed(
        self, said: Utterance, named: dict[int, int], found: list[Mention]
    ) -> Values | None:
        """Takes what is not named from the offer on the table, if that is surely what is meant."""
        talk, sentences, stance = self._talk, said.sentences, said.stance
        kinds = set().union(*(sentence.kinds for sentence in sentences))
        own = talk.last_of.get(said.seat)
        base = own if "own" in kinds else talk.offer
        if base is None:
            return None
        kept = [i for i in self._issues if i not in named]
        if any(m.role == TermRole.REFUSED and m.issue in kept for m in found):
            return None
        raised = (c.places[0][0] for s in sentences for c in s.cues if c.kind == "issue")
        if "same" not in kinds and any(issue in kept for issue in raised):
            return None  # "delivery tomorrow", where that is no option
        values = tuple(named.get(i, base[i]) for i in self._issues)
        disputed = own and values != base and any(own[i] != base[i] for i in kept)
        takes_theirs = "quote" in kinds and stance.contrasts and not stance.dissent
        amends = not kinds.isdisjoint(("amend", "same")) or stance.assent >= Assent.YES
        return None if disputed and not (amends or takes_theirs) else values


def _supersedes(later: Mention, earlier: Mention) -> bool:
    """As in "I'm asking 50, but I can do 45" and "50 is fair. How about 45?"."""
    start = earlier.cue.end if earlier.sentence is later.sentence else 0
    between = {cue.kind for cue in later.sentence.cues if start <= cue.start < later.cue.start}
    asks = later.cue.asked and not between.isdisjoint(("offer", "suggest"))
    return "but" in between or asks or (_is_committed(later) and not _is_committed(earlier))


def _cited_in_assent(found: list[Mention], stance: Stance) -> list[Mention]:
    """The figure in "I accept your offer of 40" is what is accepted, but not "my offer of 30"."""
    return [
        m._replace(role=TermRole.OFFER)
        for m in found
        if m.role == TermRole.QUOTED
        and (m.sentence.span == stance.assent_span or "fair" in m.sentence.kinds)
        and not _ONES_OWN.search(" ".join(m.sentence.words[: m.cue.start][-5:]))
    ]


def _bare_change(found: list[Mention]) -> NamedTerms | None:
    """ "I'll take 10 off" moves the price, to no figure that is named."""
    for mention in found:
        if mention.role == TermRole.CHANGE and not mention.cue.denied:
            offered = not mention.sentence.kinds.isdisjoint(("offer", "suggest", "if", "subject"))
            return NamedTerms(mention.sentence.span, doubt=Doubt.RELATIVE, firm=offered)
    return None


def _has_surcharge(found: list[Mention], chosen: list[Mention]) -> bool:
    """ "100 plus 20 for delivery" is not 100."""
    last = max(map(_place, chosen))
    changes = (m for m in found if m.role == TermRole.CHANGE and _place(m) > last)
    nearby = (m.sentence.words[max(0, m.cue.start - 3) : m.cue.end + 2] for m in changes)
    return any(not SURCHARGES.isdisjoint(words) for words in nearby)


def _is_a_part(mention: Mention) -> bool:
    """As in "two payments of 50" and "60 now and 40 next month"."""
    sentence, cue = mention.sentence, mention.cue
    if not _INSTALMENTS.isdisjoint(sentence.words[max(0, cue.start - 3) : cue.end + 2]):
        return sentence.word(cue.end) != "in"
    after = sentence.words[cue.end : cue.end + 6]
    joint = next((at for at, word in enumerate(after) if word in ("and", ",", "then")), 0)
    more = any(word == "rest" or word[0].isdigit() for word in after[joint : joint + 3])
    return more and not _AT_FIRST.isdisjoint(after[:joint])


def _is_committed(mention: Mention) -> bool:
    """Whether the speaker says that it will do this, as in "I can do 40", or says nothing else."""
    sentence, cue = mention.sentence, mention.cue
    within_reach = mention.role == TermRole.LIMIT and not (cue.denied or "wish" in sentence.kinds)
    if cue.supposed or not (mention.role == TermRole.OFFER or within_reach):
        return False
    before = set(sentence.words[: cue.start])
    offers = before & {"can", "will"} or sentence.kinds & {"offer", "suggest"}
    is_bare = len(sentence.words) <= 3 and not cue.asked
    is_own = before & {"i", "we", "let", "my", "yours"} and "why" not in before
    return is_bare or bool(offers and is_own)


def _is_spelt_out(chosen: list[Mention], found: list[Mention], whole: bool) -> bool:
    """A long message weighs many options. Its offer is sure only if it is put whole in one
    sentence, or no other value is named."""
    in_one_place = whole and len({mention.sentence.span for mention in chosen}) == 1
    values = {(mention.issue, mention.value) for mention in found}
    offered = any(mention.role == TermRole.OFFER for mention in chosen)
    return offered and (in_one_place or (whole and len(values) == len(chosen)))


def _has_condition(sentence: Sentence) -> bool:
    return "if" in sentence.kinds or "proviso" in sentence.kinds


def _place(mention: Mention) -> tuple[int, int]:
    return mention.sentence.span[0], mention.cue.start


def _span(mentions: list[Mention]) -> TextSpan:
    return spanning([mention.sentence for mention in mentions])
