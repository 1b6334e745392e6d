"""The check that the outcome of a log must pass, whichever reader found it.

The burden of proof is on the outcome. A deal stands only if every figure since the accepted offer
is accounted for, and nothing but closing talk follows. A walk stands only on words that say so.
"""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile

from zopa.game import Deal, DealSpace, Numeric
from zopa.talk.chat_state import ChatState
from zopa.talk.english.cues import Sentence, marked
from zopa.talk.english.foreign import is_foreign
from zopa.talk.english.lexicon import (
    BAD_NEWS,
    CLOSING_WORDS,
    PENDING,
    PLEASANTRIES,
    SURCHARGES,
    UNEASE,
)
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.vocabulary import own_currencies, scale_of
from zopa.talk.english.words import word_set
from zopa.talk.limits import statement
from zopa.talk.reader import ChatSetting, Doubt, Message, Reading, Span, unsure
from zopa.talk.rules.goods import Goods
from zopa.talk.rules.mentions import is_amount
from zopa.talk.rules.roles import TermRole, roles
from zopa.talk.rules.stance import Assent, Dissent, stance_of

_NO_CHARGE = word_set("no not off free waive waived waiving include includes included including")
_FOR_EACH = re.compile(r"(?:\d|ty|five|dollars|bucks) (?:each|apiece|a piece)\b", re.IGNORECASE)
_FEES = word_set("plus fee fees surcharge tax top")
_PARTS = word_set("deposit retainer upfront advance")
_TRIVIAL = 2  # words in a sentence that is taken for closing talk unless it says otherwise
_LONGEST = 2_000  # characters of a sentence that are searched for bad news
_SHORT_TALK = 100  # words before a division of goods, in which nothing else can have been settled

Fault = tuple[int, Reading]
"""A message's number, and the unsure reading that takes the place of its own."""


def proven(
    setting: ChatSetting,
    messages: Sequence[Message],
    readings: Sequence[Reading],
    corrected: Container[int] = (),
    unspoken: Mapping[int, Collection[Decimal]] | None = None,
) -> list[Reading]:
    """The readings, but unsure from the first message that leaves their outcome in doubt.

    `corrected` messages mean what the user says. `unspoken` has the prices that the log gives
    beside a message, as in a tool call.
    """
    state, offered, ended, confirmed = ChatState(), 0, 0, 0
    for number, (message, reading) in enumerate(zip(messages, readings, strict=True)):
        before = state.status, state.offer, state.proposer
        state.follow(message.seat, reading)
        offered = number if (state.offer, state.proposer) != before[1:] else offered
        ended = number if state.status != before[0] else ended
        confirmed = number if reading.act in ("accept", "walk") else confirmed
    log = _Log(setting, messages, readings)
    if state.deal is not None:
        faults = [
            *log.stray_figures(state.deal, offered, unspoken or {}),
            *log.second_thoughts(confirmed),
            *log.odd_price(state.deal, offered),
            *log.weak_yes(offered, ended),
            *log.loose_ends(offered, ended),
        ]
    else:
        faults = list(log.unsaid_walk(confirmed)) if state.status == "walked" else []
    if confirmed in corrected:
        faults = [fault for fault in faults if fault[0] > confirmed]
    faults = [fault for fault in faults if fault[0] not in corrected]
    if not faults:
        return list(readings)
    first, doubt = min(faults, key=lambda fault: fault[0])
    later = (_unsettled(each) for each in readings[first + 1 :])
    return [*readings[:first], doubt, *later]


def _unsettled(reading: Reading) -> Reading:
    return unsure(Doubt.NO_OFFER, reading.span) if reading.act == "accept" else reading


def proven_live(space: DealSpace, text: str, reading: Reading, earlier: Iterable[str]) -> Reading:
    """In live play an acceptance ends the game, so only its own figures can be checked."""
    if reading.act != "accept" or reading.deal is None:
        return reading
    span = _stray_figure(space, text, reading.deal, earlier, offers=False)
    return unsure(Doubt.STRAY_FIGURE, span) if span else reading


def _stray_figure(
    space: DealSpace, text: str, deal: Deal, before: Iterable[str], offers: bool
) -> Span | None:
    """The first sentence with a figure that may be a newer price than the deal's, or add to it.

    `before` are the earlier messages. The one that `offers` the deal may cite new figures.
    """
    agreed = _figures_of(space, deal)
    if agreed.issuperset(_figures_in(text)):
        return None
    earlier = {value for each in before for value in _figures_in(each)}
    units = MONEY | space.derive(own_currencies)
    found = [(s, n, role) for s in marked(text) for n, role in roles(s, units)]
    values = [amount(sentence.words[sentence.cues[n].start]) for sentence, n, _ in found]
    named = [at for at, value in enumerate(values) if value in agreed]
    last_put = max((at for at in named if found[at][2] >= TermRole.LOOSE), default=-1)
    own_limits = {f.value for f in statement(text).figures if f.is_limit} if found else set()
    gaps = {abs(price - other) for price in agreed for other in (*earlier, *filter(None, values))}
    for at, ((sentence, number, role), value) in enumerate(zip(found, values, strict=True)):
        cue = sentence.cues[number]
        near = set(sentence.words[max(0, cue.start - 5) : cue.end + 4])
        is_money = not units.isdisjoint(sentence.words[max(0, cue.start - 1) : cue.end + 1])
        in_range = value and any(price / 2 <= value <= price * 2 for price in agreed)
        is_bare = len(space.issues) == 1 and role != TermRole.FACT and is_amount(sentence, number)
        is_price = is_money or (is_bare and (in_range or not near.isdisjoint(SURCHARGES)))
        is_rate = sentence.word(cue.end) == "percent"
        if value in agreed or not (is_price or is_rate):
            continue
        is_known = value in earlier or (value in gaps and near.isdisjoint(_FEES))
        if near & SURCHARGES and not (near & _NO_CHARGE or (named and is_known)):
            return sentence.span
        cited = role <= TermRole.QUOTED and not (cue.supposed or near >= {"cost", "you"})
        demanded = (cue.asked or cue.supposed) and (role == TermRole.CHANGE or not named)
        is_gap = value in gaps and role != TermRole.OFFER and not demanded
        if offers:
            accounted = cited or role == TermRole.CHANGE or at < last_put or not named
        else:
            recalled = (value in earlier and (cited or at < last_put)) or (cited and last_put >= 0)
            accounted = recalled or (is_rate and role != TermRole.CHANGE)
        means_yes = offers or named or stance_of(marked(text)).assent >= Assent.APPROVE
        explains = value in own_limits and (means_yes or role == TermRole.FACT)
        accounted |= role == TermRole.CHANGE and cue.denied
        if not (accounted or is_gap or explains or near & _PARTS):
            return sentence.span
    return None


def _figures_of(space: DealSpace, deal: Deal) -> set[Decimal]:
    pairs = zip(space.issues, space.indices(deal), strict=True)
    numeric = [(x, Decimal(str(x.term(index)))) for x, index in pairs if isinstance(x, Numeric)]
    return {value * scale for x, value in numeric for scale in (1, scale_of(x))}


def _figures_in(text: str) -> Iterator[Decimal]:
    """Digits that are no plain number count as 0."""
    words = (word for sentence in marked(text) for word in sentence.words if is_figure(word))
    return (amount(word) or Decimal(0) for word in words)


class _Log:
    def __init__(
        self, setting: ChatSetting, messages: Sequence[Message], readings: Sequence[Reading]
    ) -> None:
        self._space, self._goods = setting.space, _goods_of(setting)
        self._messages, self._readings = messages, readings

    def stray_figures(
        self, deal: Deal, offered: int, unspoken: Mapping[int, Collection[Decimal]]
    ) -> Iterator[Fault]:
        texts = [text for _, text in self._messages]
        for number, (_, text) in enumerate(self._messages[offered:], offered):
            before = texts[: offered + (number > offered)]
            if span := _stray_figure(self._space, text, deal, before, number == offered):
                yield number, unsure(Doubt.STRAY_FIGURE, span)
            if not _figures_of(self._space, deal).issuperset(unspoken.get(number, ())):
                yield number, unsure(Doubt.UNSPOKEN_FIGURE)

    def odd_price(self, deal: Deal, offered: int) -> Iterator[Fault]:
        """A lone price may be for one of several things, or no price at all, like "come at 430"."""
        (issue, *others), seat = self._space.issues, self._messages[offered].seat
        if others or self._goods or not isinstance(issue, Numeric):
            return
        pairs = zip(self._messages[:offered], self._readings, strict=False)
        last = {m.seat: issue.value(r.deal) for m, r in pairs if r.deal is not None}
        price, theirs = issue.value(deal), last.get(1 - seat, 0)
        is_between = len(last) < 2 or min(last.values()) <= price <= max(last.values())
        leaps = not is_between and theirs > 0 and not theirs / 2 <= price <= theirs * 2
        for_each = any(_FOR_EACH.search(text) for _, text in self._messages[offered:])
        if leaps or (for_each and "per" not in (issue.unit or "")):
            yield offered, unsure(Doubt.STRAY_FIGURE, self._readings[offered].span)

    def weak_yes(self, offered: int, accepted: int) -> Iterator[Fault]:
        """No yes settles an offer that waits on something else, and a faint one undoes no no."""
        if pending := PENDING.search(self._messages[offered].text):
            yield offered, unsure(Doubt.FAINT, pending.span())
        seat, text = self._messages[accepted]
        own = (each.text for each in self._messages[offered + 1 : accepted] if each.seat == seat)
        is_faint = stance_of(marked(text)).assent == Assent.CLOSE
        if is_faint and any(stance_of(marked(each)).dissent for each in own):
            yield accepted, unsure(Doubt.FAINT, self._readings[accepted].span)

    def second_thoughts(self, accepted: int) -> Iterator[Fault]:
        """Whatever is said from the last acceptance on, and is not plainly closing talk."""
        text, span = self._messages[accepted].text, self._readings[accepted].span or (0, 0)
        stance = stance_of(marked(text))
        if stance.assent < Assent.YES and (stance.stalls or stance.dissent >= Dissent.REFUSE):
            yield accepted, unsure(Doubt.MIXED, span)
        if not any(s.span[0] < span[1] and span[0] < s.span[1] for s in marked(text)) and span[1]:
            yield accepted, unsure(Doubt.NOT_OWN_WORDS, span)
        was_asked = False
        for number, (seat, text) in enumerate(self._messages[accepted:], accepted):
            sentences = [s for s in marked(text) if number > accepted or s.span[0] >= span[1]]
            answers = number == accepted or (was_asked and seat != self._messages[number - 1].seat)
            if doubtful := _not_closing(text, sentences, answers):
                yield number, unsure(Doubt.REOPENED, doubtful.span)
            was_asked = any(sentence.asks for sentence in marked(text))

    def loose_ends(self, offered: int, accepted: int) -> Iterator[Fault]:
        """After a long talk, the parties may take some goods as settled, and not alike.

        So their division must be counted out in one sentence, be accepted at once, and be the last
        count of goods in the log.
        """
        goods, before = self._goods, sum(len(text.split()) for _, text in self._messages[:offered])
        if goods is None or goods.is_one_sum or before <= _SHORT_TALK:
            return
        counting = [
            (number, sentence, named)
            for number, (_, text) in enumerate(self._messages[offered:], offered)
            for sentence in marked(text)
            if (named := goods.named_in(sentence.words)) and any(map(_is_a_count, sentence.words))
        ]
        whole = [n for n, _, named in counting if len(named) == len(goods.stock)]
        if whole != [offered] or len(counting) > 1 or accepted > offered + 1:
            yield offered, unsure(Doubt.INCOMPLETE, self._readings[offered].span)

    def unsaid_walk(self, walked: int) -> Iterator[Fault]:
        sentences = marked(self._messages[walked].text)
        stance = stance_of(sentences)
        refused = any(each.act == "reject" for each in self._readings[:walked][-2:])
        says_so = stance.dissent >= Dissent.DECLINE or (
            stance.farewell and (stance.dissent or refused)
        )
        after = (s for s in sentences if s.span > (stance.dissent_span or ()))
        counters = any(role == TermRole.OFFER for s in after for _, role in roles(s, MONEY))
        asked = stance_of(marked(self._messages[walked - 1].text if walked else ""))
        aside = asked.asks and not asked.haggles and self._readings[walked - 1].act == "none"
        if (
            counters
            or (aside and stance.dissent == Dissent.DECLINE)
            or not (says_so or is_foreign(sentences))
        ):
            yield walked, unsure(Doubt.NO_WALK, self._readings[walked].span)
        for number, (seat, text) in enumerate(self._messages[walked + 1 :], walked + 1):
            if seat == self._messages[walked].seat and stance_of(marked(text)).invites:
                yield number, unsure(Doubt.NO_WALK)


_goods_of = lru_cache(256)(Goods.of)


def _is_a_count(word: str) -> bool:
    return is_figure(word) or word in ("all", "rest")


def _not_closing(text: str, sentences: list[Sentence], answers: bool) -> Sentence | None:
    """A message that `answers` a question, or turns to the handover, may say anything harmless."""
    written = [text[slice(*sentence.span)][:_LONGEST] for sentence in sentences]
    says_yes = stance_of(sentences).assent >= Assent.APPROVE
    closes = answers or any(map(_is_about_closing, sentences))
    for sentence, words in zip(sentences, written, strict=True):
        alone = stance_of([sentence])
        wavers = alone.stalls or alone.retracts or (alone.haggles and alone.asks)
        uneasy = UNEASE.match(words) and not (says_yes or "close" in sentence.kinds)
        if wavers or uneasy or BAD_NEWS.match(words):
            return sentence
        kind = alone.assent or alone.farewell or not PLEASANTRIES.isdisjoint(sentence.words)
        harmless = kind or alone.asks or alone.length <= _TRIVIAL
        harmless = harmless and not alone.contrasts and alone.dissent < Dissent.REFUSE
        if not (says_yes or closes or harmless or is_foreign([sentence])):
            return sentence
    return None


def _is_about_closing(sentence: Sentence) -> bool:
    """Any figure here is accounted for, so it restates the deal or fixes a time."""
    has_figure = any(is_figure(word) and word != "1" for word in sentence.words)
    if has_figure or ("close" in sentence.kinds and "enjoy" not in sentence.words):
        return True
    affirmed = takewhile(lambda word: word != "not", sentence.words)
    return "but" not in sentence.kinds and not CLOSING_WORDS.isdisjoint(affirmed)
