"""The check that the outcome of a log must pass, whichever reader found it.

The burden of proof is on the outcome. A deal stands only if every figure since the accepted offer
is accounted for, and nothing but closing talk follows. A walk stands only on words that say so.
"""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

from zopa.game import Deal, DealSpace, Listed, Numeric
from zopa.talk.chat_state import ChatState
from zopa.talk.english import closing_words as english
from zopa.talk.english.cues import marked
from zopa.talk.english.foreign import is_foreign
from zopa.talk.english.lexicon import SURCHARGES
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.vocabulary import own_currencies, scale_of, singular
from zopa.talk.english.words import word_set, words_of
from zopa.talk.limits import statement
from zopa.talk.reader import NOTHING, ChatSetting, Doubt, Message, Reading, TextSpan, unsure
from zopa.talk.rules import closing
from zopa.talk.rules.closing import Confirmation
from zopa.talk.rules.goods import Goods
from zopa.talk.rules.mentions import is_amount
from zopa.talk.rules.roles import TermRole, roles
from zopa.talk.rules.stance import Assent, Dissent, stance_of

_NO_CHARGE = word_set("no not off free waive waived waiving include includes included including")
_FEES = word_set("plus fee fees surcharge tax top")
_PARTS = word_set("deposit retainer upfront advance")
_SIDES = word_set("i me mine rest"), word_set("you yours rest")
_STATING = word_set("i we it that this while as unfortunately")
_RATE = re.compile(r"[0-9] (?:(?:\$|dollars|bucks) )?(?:each|apiece|(?:a|an|per) ([a-z]+))\b")
_SEVERAL = re.compile(r"(?:take|have|buy|want|need) (?:all )?[2-9](?: of them| of those| ,|$)")
_TAKES_IT = re.compile(r"\b(?:take|buy) (?:it|them)\b")
_A_NAME = re.compile(r"(?:(?<=[a-z0-9,] )|(?<=,\n))[A-Z][a-z]+")
_LATEST_HOUR = 12
_SPOKEN_IN_THOUSANDS = 12_000  # "twenty-two" for 22,000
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
    if state.status == "unknown":
        return list(readings)
    log = _Log(setting, messages, readings, offered if state.deal is not None else ended)
    if state.deal is None:
        faults = [] if log.is_foreign else list(log.unsaid_walk(confirmed))
    else:
        faults = [
            *log.stray_figures(state.deal, offered, unspoken or {}),
            *log.odd_price(state.deal, offered),
            *log.loose_ends(offered, ended),
        ]
        if not log.is_foreign:
            faults += [
                *log.idle_yes(state.deal, offered, ended),
                *log.second_thoughts(state.deal, ended),
            ]
    if confirmed in corrected:
        faults = [fault for fault in faults if fault[0] > confirmed]
    faults = [fault for fault in faults if fault[0] not in corrected]
    if not faults:
        return list(readings)
    first, doubt = min(faults, key=lambda fault: fault[0])
    later = (NOTHING if x.act in ("accept", "walk") else x for x in readings[first + 1 :])
    return [*readings[:first], doubt, *later]


def proven_live(space: DealSpace, text: str, reading: Reading, earlier: Iterable[str]) -> Reading:
    """In live play an acceptance ends the game, so only its own figures can be checked."""
    if reading.act != "accept" or reading.deal is None:
        return reading
    span = _stray_figure(space, text, reading.deal, earlier, offers=False)
    return unsure(Doubt.STRAY_FIGURE, span) if span else reading


def _stray_figure(
    space: DealSpace, text: str, deal: Deal, before: Iterable[str], offers: bool
) -> TextSpan | None:
    """The first sentence with a figure that may be a newer price than the deal's, or add to it.

    `before` are the earlier messages. The one that `offers` the deal may cite new figures.
    """
    whole = _figures_of(space, deal)
    agreed = whole | {value / 1000 for value in whole if value > _SPOKEN_IN_THOUSANDS}
    if agreed.issuperset(_figures_in(text)):
        return None
    earlier = {value for each in before for value in _figures_in(each)}
    units = MONEY | space.derive(own_currencies)
    found = [(s, n, role) for s in marked(text) for n, role in roles(s, units)]
    values = [amount(sentence.words[sentence.cues[n].start]) for sentence, n, _ in found]
    named = [at for at, value in enumerate(values) if value in agreed]
    last_put = max((at for at in named if found[at][2] >= TermRole.LOOSE), default=-1)
    own_limits = {f.value for f in statement(text).figures if f.is_limit} if found else set()
    gaps = {abs(price - other) for price in whole for other in (*earlier, *filter(None, values))}
    for at, ((sentence, number, role), value) in enumerate(zip(found, values, strict=True)):
        cue = sentence.cues[number]
        near = set(sentence.words[max(0, cue.start - 5) : cue.end + 4])
        is_money = not units.isdisjoint(sentence.words[max(0, cue.start - 1) : cue.end + 1])
        in_range = value and any(price / 2 <= value <= price * 2 for price in whole)
        is_bare = is_amount(sentence, number) or (in_range and not cue.start)
        is_sum = in_range or (value or 0) > _LATEST_HOUR or not near.isdisjoint(SURCHARGES)
        is_put = role > TermRole.FACT
        is_price = is_money or (len(space.issues) == 1 and is_put and is_bare and is_sum)
        if value in agreed or not (is_price or sentence.word(cue.end) == "percent"):
            continue
        is_known = value in earlier or (value in gaps and near.isdisjoint(_FEES))
        if near & SURCHARGES and not (near & _NO_CHARGE or (is_known and (named or not is_put))):
            return sentence.span
        cited = role <= TermRole.QUOTED and not cue.supposed
        demanded = (cue.asked or cue.supposed) and (role == TermRole.CHANGE or not named)
        is_gap = value in gaps and role != TermRole.OFFER and not demanded
        if offers:
            accounted = cited or role == TermRole.CHANGE or at < last_put or not named
        else:
            accounted = (value in earlier and (cited or at < last_put)) or (cited and last_put >= 0)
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
    """The messages from `start` on decide the outcome."""

    def __init__(
        self,
        setting: ChatSetting,
        messages: Sequence[Message],
        readings: Sequence[Reading],
        start: int,
    ) -> None:
        self._space, self._goods = setting.space, _goods_of(setting)
        self._messages, self._readings = messages, readings
        self._said = {n: marked(messages[n].text) for n in range(max(0, start - 1), len(messages))}
        written = (name for _, text in messages[start:] for name in _A_NAME.findall(text))
        self._names = _names_of(setting).union(map(str.lower, written))
        self.is_foreign = any(is_foreign(self._said[n]) for n in range(start, len(messages)))

    def stray_figures(
        self, deal: Deal, offered: int, unspoken: Mapping[int, Collection[Decimal]]
    ) -> Iterator[Fault]:
        texts = [text for _, text in self._messages]
        for number, text in enumerate(texts[offered:], offered):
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
        leaps = price < theirs / 3 if is_between else not theirs / 2 <= price <= theirs * 2
        if (leaps and theirs > 0) or ("per" not in (issue.unit or "") and self._is_a_rate(offered)):
            yield offered, unsure(Doubt.STRAY_FIGURE, self._readings[offered].span)

    def _is_a_rate(self, offered: int) -> bool:
        """A rent is the price, unless several months are paid at once."""
        since = [" ".join(s.words) for n in self._said if n >= offered for s in self._said[n]]
        for found in filter(None, map(_RATE.search, since)):
            whole = (" ".join(words_of(text)) for _, text in self._messages)
            is_rent = found[1] == "month"
            counted = re.compile(
                "all [0-9]|up ?front" if is_rent else f"[0-9] {found[1]}s|all [0-9]"
            )
            if found[1] in (None, "piece") or any(map(counted.search, since if is_rent else whole)):
                return True
        return any(map(_SEVERAL.search, since))

    def idle_yes(self, deal: Deal, offered: int, accepted: int) -> Iterator[Fault]:
        """A yes that does not name the price must answer the offer, and the offer must stand."""
        seat, text = self._messages[accepted]
        if self._goods or not _figures_of(self._space, deal).isdisjoint(_figures_in(text)):
            return
        start, takes = (self._readings[offered].span or (0, 0))[0], _TAKES_IT.search(text)
        for number in range(offered, accepted):
            may_move = self._messages[number].seat != seat and len(self._space.issues) == 1
            for sentence in self._said[number]:
                words = english.WARNING.sub("", closing.plain(sentence.words, self._names))
                anew = number > offered and english.NEW_PRICE.search(" ".join(sentence.words))
                moves = english.CHARGES.search(words) or (anew and "not" not in sentence.words)
                waits = english.PENDING.search(words) and not takes
                if (number, sentence.span[1]) > (offered, start) and (
                    waits or (may_move and moves)
                ):
                    yield number, unsure(Doubt.FAINT, sentence.span)
        yes = self._said[accepted]
        own = (self._said[n] for n in range(offered, accepted) if self._messages[n].seat == seat)
        undoes_a_no = stance_of(yes).assent == Assent.CLOSE and any(
            stance_of(x).dissent for x in own
        )
        if undoes_a_no or (self._is_asked_aside(accepted) and not closing.confirmation_in(yes, ())):
            yield accepted, unsure(Doubt.FAINT, self._readings[accepted].span)

    def _is_asked_aside(self, number: int) -> bool:
        """Whether the message before ends on a question about something other than the deal."""
        return any(
            sentence.asks
            and sentence.kinds.isdisjoint(("figure", "haggle"))
            and not closing.is_closing(sentence, self._names)
            for sentence in self._said.get(number - 1, [])[-1:]
        )

    def second_thoughts(self, deal: Deal, accepted: int) -> Iterator[Fault]:
        """Each party's talk must be closing talk, from its own last yes on."""
        span, stance = self._readings[accepted].span or (0, 0), stance_of(self._said[accepted])
        rest = [sentence for sentence in self._said[accepted] if sentence.span[1] > span[0]]
        if stance.assent < Assent.YES and (stance.stalls or stance.dissent >= Dissent.REFUSE):
            yield accepted, unsure(Doubt.MIXED, span)
        if span[1] and not (rest and rest[0].span[0] < span[1]):
            yield accepted, unsure(Doubt.NOT_OWN_WORDS, span)
        yeses = (at for at, s in enumerate(rest) if stance_of([s]).assent == Assent.ACCEPT)
        rest = rest[max(yeses, default=0) :]
        agreed, last = _figures_of(self._space, deal), len(self._messages) - 1
        later = set[int]()  # the seats that go on to say yes again
        for number in range(last, accepted - 1, -1):
            seat, sentences = self._messages[number].seat, self._said[number]
            own = closing.confirmation_in(sentences, agreed)
            is_warm = number > accepted and closing.opens_warmly(sentences)
            is_welcome = 1 - seat in later and not stance_of(sentences).denies
            allowed = Confirmation.FINAL if is_welcome else max(own, Confirmation(is_warm))
            answers = accepted < number < last and any(s.asks for s in self._said[number - 1])
            names = self._names | {"no", "not"} if answers else self._names  # "No, I can't deliver"
            for sentence in rest if number == accepted else sentences:
                is_yes = number == accepted and sentence.span[0] < span[1]
                if seat in later:
                    passes = not english.CHARGES.search(closing.plain(sentence.words, names))
                elif is_yes or stance_of([sentence]).assent == Assent.ACCEPT:
                    passes = closing.is_a_clean_yes(sentence, names, allowed, agreed, number < last)
                else:
                    is_ahead = number > accepted and english.AHEAD.match(" ".join(sentence.words))
                    most = max(allowed, Confirmation(bool(is_ahead)))
                    passes = closing.is_closing(sentence, names, most, number < last)
                if not passes:
                    yield number, unsure(Doubt.REOPENED, sentence.span)
            later |= {seat} if own or is_warm else set()

    def loose_ends(self, offered: int, accepted: int) -> Iterator[Fault]:
        """After a long talk, the parties may take some goods as settled, and not alike.

        So one sentence must count out their division for both sides. It must be accepted at once,
        and be the last count of goods in the log.
        """
        goods, before = self._goods, sum(len(text.split()) for _, text in self._messages[:offered])
        if goods is None or goods.is_one_sum or before <= _SHORT_TALK:
            return
        counting = [
            (number, len(named), all(map(set(sentence.words).intersection, _SIDES)))
            for number in range(offered, len(self._messages))
            for sentence in self._said[number]
            if (named := goods.named_in(sentence.words)) and any(map(_is_a_count, sentence.words))
        ]
        if counting != [(offered, len(goods.stock), True)] or accepted > offered + 1:
            yield offered, unsure(Doubt.INCOMPLETE, self._readings[offered].span)

    def unsaid_walk(self, walked: int) -> Iterator[Fault]:
        """Words must say that there is no deal, and only parting talk may follow them."""
        stance, span = stance_of(self._said[walked]), self._readings[walked].span
        refused = any(each.act == "reject" for each in self._readings[:walked][-2:])
        takes_leave = stance.farewell and (stance.dissent or refused)
        is_aside = self._is_asked_aside(walked) and self._readings[walked - 1].act == "none"
        if is_aside or not (takes_leave or stance.dissent >= Dissent.DECLINE):
            yield walked, unsure(Doubt.NO_WALK, span)
        for number in range(walked, len(self._messages)):
            sentences = self._said[number]
            whole = stance_of(sentences)
            ends = whole.dissent >= Dissent.REFUSE or whole.farewell is not None
            for sentence in sentences:
                if number == walked and sentence.span < (stance.dissent_span or ()):
                    continue
                alone = stance_of([sentence])
                offers = any(role == TermRole.OFFER for _, role in roles(sentence, MONEY))
                accepts = alone.assent == Assent.ACCEPT and alone.length > 1  # unlike "Agreed"
                goes_on = alone.asks or alone.stalls or accepts or (offers and not alone.dissent)
                states = sentence.word(0) in _STATING and "if" not in sentence.kinds
                excused = bool(alone.dissent or alone.farewell or (ends and states))
                words = closing.plain(sentence.words, self._names)
                goes_on |= bool(english.LATER.search(words) or english.HANDOVER.search(words))
                if goes_on or not (excused or english.PARTING.issuperset(words.split())):
                    yield number, unsure(Doubt.NO_WALK, sentence.span)


_goods_of = lru_cache(256)(Goods.of)


@lru_cache(256)
def _names_of(setting: ChatSetting) -> frozenset[str]:
    """The words of the game's parties, issues, units and options."""
    labels = [*setting.names, *(issue.name for issue in setting.space.issues)]
    for issue in setting.space.issues:
        labels += issue.options if isinstance(issue, Listed) else [issue.unit or ""]
    words = [word for label in labels for word in words_of(label) if word not in ("no", "not")]
    return frozenset({*words, *map(singular, words), *MONEY})


def _is_a_count(word: str) -> bool:
    return is_figure(word) or word in ("all", "rest")
