"""The check that the outcome of a log must pass, whichever reader found it.

The burden of proof is on the outcome. A deal stands only if every figure since the accepted offer
is accounted for, and nothing but closing talk follows. A walk stands only on words that say so.
"""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from itertools import chain, dropwhile

from zopa.game import Deal, DealSpace, Numeric
from zopa.talk.chat_state import ChatState
from zopa.talk.english import closing_words as english
from zopa.talk.english.cues import Sentence, marked, spanning, wording
from zopa.talk.english.foreign import is_foreign
from zopa.talk.english.money import MONEY
from zopa.talk.english.numbers import amount, is_figure
from zopa.talk.english.vocabulary import figures_of, own_currencies, words_of_game
from zopa.talk.english.words import word_set
from zopa.talk.limits import statement
from zopa.talk.reader import NOTHING, ChatSetting, Doubt, Message, Reading, TextSpan, unsure
from zopa.talk.rules import closing
from zopa.talk.rules.closing import Trust
from zopa.talk.rules.goods import goods_of
from zopa.talk.rules.mentions import is_amount
from zopa.talk.rules.roles import TermRole, roles
from zopa.talk.rules.stance import Assent, Dissent, stance_of

_NO_CHARGE = word_set("no not off free waive waived waiving include includes included including")
_FEES = word_set("plus fee fees surcharge tax top")
_NOES = word_set("no not until unless")
_WHILE_WAITING = [english.PENDING, english.CALLED_OFF, english.BAD_NEWS]  # for the yes
_LATEST_HOUR = 12

Fault = tuple[int, Doubt, TextSpan | None]  # in the message with this number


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
        before = state.status
        state.follow(message.seat, reading)
        offered = number if reading.deal is not None and state.status == "unknown" else offered
        ended = number if state.status != before else ended
        confirmed = number if reading.act in ("accept", "walk") else confirmed
    if state.status == "unknown":
        return list(readings)
    log, deal = _Log(setting, messages, readings, state.deal), state.deal
    faults = [] if deal is None else [*log.stray_figures(deal, offered, unspoken or {})]
    if not any(map(is_foreign, log.said[ended if deal is None else offered :])):
        of_a_yes = chain(log.idle_yes(offered, ended), log.second_thoughts(ended))
        faults += log.unsaid_walk(confirmed) if deal is None else of_a_yes
    settled = confirmed if confirmed in corrected else -1
    if not (faults := [x for x in faults if x[0] > settled and x[0] not in corrected]):
        return list(readings)
    first, doubt, span = min(faults, key=lambda fault: fault[0])
    later = (NOTHING if x.act in ("accept", "walk") else x for x in readings[first + 1 :])
    return [*readings[:first], unsure(doubt, span), *later]


def proven_live(space: DealSpace, text: str, reading: Reading, earlier: Sequence[str]) -> Reading:
    """In live play an acceptance ends the game, so only its own figures can be checked."""
    if reading.act != "accept" or reading.deal is None:
        return reading
    span = _stray_figure(
        space, text, reading.deal, _figures_in(*map(marked, earlier)), offers=False
    )
    return unsure(Doubt.STRAY_FIGURE, span) if span else reading


def _stray_figure(
    space: DealSpace, text: str, deal: Deal, earlier: Set[Decimal], offers: bool
) -> TextSpan | None:
    """The first sentence with a figure that may be a newer price than the deal's, or add to it.

    The message that `offers` the deal may cite figures that are not among the `earlier` ones.
    """
    agreed, units = figures_of(space, deal), MONEY | space.derive(own_currencies)
    if (figures := _figures_in(sentences := marked(text))) <= agreed:
        return None
    found = [(s, n, role) for s in sentences for n, role in roles(s, units)]
    values = [amount(sentence.words[sentence.cues[n].start]) or 0 for sentence, n, _ in found]
    means_yes = stance_of(sentences).assent >= Assent.APPROVE
    named = [at for at, value in enumerate(values) if value in agreed]
    named = [at for at in named if means_yes or found[at][2] != TermRole.REFUSED]
    least = TermRole.QUOTED if means_yes else TermRole.LOOSE  # "Your offer of $900 works"
    last_put = max((at for at in named if found[at][2] >= least), default=-1)
    own_limits = {figure.value for figure in statement(text).figures if figure.is_limit}
    top = max(agreed, default=0)
    gaps = {abs(top - other) for other in earlier | figures}
    for at, ((sentence, number, role), value) in enumerate(zip(found, values, strict=True)):
        cue = sentence.cues[number]
        near = set(sentence.words[max(0, cue.start - 5) : cue.end + 4])
        is_money = not units.isdisjoint(sentence.words[max(0, cue.start - 1) : cue.end + 1])
        in_range = value > _LATEST_HOUR and top / 2 <= value <= top * 2
        is_sum = role > TermRole.FACT and (value > _LATEST_HOUR or near & english.SURCHARGES)
        is_time = in_range and sentence.word(cue.start - 1) in ("by", "before", "after")
        is_bare = (is_amount(sentence, number) and not is_time) or (in_range and not cue.start)
        is_price = is_money or (len(space.issues) == 1 and is_bare and (in_range or is_sum))
        if value in agreed or not (is_price or sentence.word(cue.end) == "percent"):
            continue
        is_fee = is_money and near & _FEES and not (value in earlier or in_range)
        is_past = at < last_put or ((value in earlier or value in gaps) and (named or not role))
        adds = near & english.SURCHARGES and not near & _NO_CHARGE and (is_fee or not is_past)
        excluded = english.EXCLUDES.search(" ".join(sentence.words[: cue.start][-8:]))
        rivals = sentence.word(cue.end) == "total" or (role == TermRole.OFFER and not offers)
        if adds or excluded or (rivals and in_range and value not in earlier):
            return sentence.span
        moves = role == TermRole.CHANGE
        is_put = cue.asked or cue.supposed or (moves and "offer" in sentence.kinds)
        is_gap = value in gaps and not ((moves or not named) if is_put else role == TermRole.OFFER)
        is_gap &= role != TermRole.LOOSE or "is" not in sentence.words[: cue.start][-2:]  # a fee
        is_cited = role <= TermRole.QUOTED and not cue.supposed
        is_cited &= bool(offers or named or value in earlier)
        is_limit = value in own_limits and (offers or named or means_yes or role == TermRole.FACT)
        is_aside = any(map(english.IN_PARTS.match, near)) or (moves and cue.denied)
        amends = offers and not named and len(space.issues) > 1
        if not (at < last_put or is_gap or is_cited or is_limit or is_aside or amends):
            return sentence.span
    return None


def _figures_in(*said: list[Sentence]) -> set[Decimal]:
    """Digits that are no plain number count as 0."""
    words = (word for message in said for sentence in message for word in sentence.words)
    return {amount(word) or Decimal(0) for word in words if is_figure(word)}


class _Log:
    def __init__(
        self, game: ChatSetting, log: Sequence[Message], read: Sequence[Reading], deal: Deal | None
    ) -> None:
        self._space, self._goods, self._readings = game.space, goods_of(game), read
        self._seats, self._texts = [m.seat for m in log], [m.text for m in log]
        self._names = game.space.derive(words_of_game)
        self._price = set() if deal is None else figures_of(game.space, deal)
        self.said = list(map(marked, self._texts))

    def stray_figures(
        self, deal: Deal, offered: int, unspoken: Mapping[int, Collection[Decimal]]
    ) -> Iterator[Fault]:
        before = _figures_in(*self.said[:offered])
        since = before | _figures_in(self.said[offered])
        for number, text in enumerate(self._texts[offered:], offered):
            offers = number == offered
            if span := _stray_figure(self._space, text, deal, before if offers else since, offers):
                yield number, Doubt.STRAY_FIGURE, span
            if not self._price.issuperset(unspoken.get(number, ())):
                yield number, Doubt.UNSPOKEN_FIGURE, None
        if self._is_odd(deal, offered):
            yield offered, Doubt.STRAY_FIGURE, self._readings[offered].span

    def _is_odd(self, deal: Deal, offered: int) -> bool:
        """A lone price may be a rate, a balance, or no price at all, like "I need four"."""
        (issue, *others), seat = self._space.issues, self._seats[offered]
        if others or self._goods or not isinstance(issue, Numeric):
            return False
        pairs = zip(self._seats[:offered], self._readings, strict=False)
        last = {by: issue.value(each.deal) for by, each in pairs if each.deal is not None}
        price, theirs = issue.value(deal), last.get(1 - seat, 0)
        is_between = len(last) < 2 or min(last.values()) <= price <= max(last.values())
        leaps = price < theirs / 3 if is_between else not theirs / 2 <= price <= theirs * 2
        whole, since = (" , ".join(map(wording, self.said[start:])) for start in (0, offered))
        is_rate = "per" not in (issue.unit or "") and english.is_for_several(price, since, whole)
        falls = self._was_agreed(offered) or price < last.get(seat, 0) / 2
        figures = (figure for text in reversed(self._texts) for figure in statement(text).figures)
        dwarfs = (figure.value > 5 * price for figure in figures if figure.unit == "$")
        is_odd = (leaps and theirs > 0) or (next(dwarfs, False) and all(dwarfs))
        is_odd |= bool(english.QUALIFIED.search(wording(self.said[offered])))
        return is_odd or is_rate or (falls and bool(english.IN_PARTS.search(whole)))

    def _was_agreed(self, number: int) -> bool:
        return any(reading.act == "accept" for reading in self._readings[:number])

    def _is_asked_aside(self, number: int) -> bool:
        terms = self._readings[number - 1].span
        return number > 0 and closing.asks_aside(self.said[number - 1], terms)

    def idle_yes(self, offered: int, accepted: int) -> Iterator[Fault]:
        """A yes that does not name the price must answer the offer, and the offer must stand."""
        if self._goods or self._price & _figures_in(self.said[accepted]):
            return
        start = (self._readings[offered].span or (0, 0))[0]
        takes = english.TAKES_IT.search(wording(self.said[accepted]))
        asked_for = "let me know" if stance_of(self.said[accepted]).assent == Assent.ACCEPT else ""
        for number in range(offered, accepted):
            may_move = self._seats[number] == self._seats[offered] and len(self._space.issues) == 1
            doubts = _WHILE_WAITING if number > offered else [english.PENDING]
            for sentence in (s for s in self.said[number] if number > offered or s.span[1] > start):
                words = english.WARNING.sub("", closing.plain(sentence.words, self._names))
                anew = number > offered and english.NEW_PRICE.search(wording([sentence]))
                moves = (anew and "not" not in sentence.words) or english.CHARGES.search(words)
                waits = any(doubt.search(words.removesuffix(asked_for)) for doubt in doubts)
                if (may_move and moves) or (waits and not takes):
                    yield number, Doubt.FAINT, sentence.span
        is_aside = self._is_asked_aside(accepted) and not closing.confirms(self.said[accepted])
        between = self.said[offered + 1 : accepted]
        if is_aside or (len(between) > 1 and closing.may_yield(*between[-2:])):
            yield accepted, Doubt.FAINT, self._readings[accepted].span

    def second_thoughts(self, accepted: int) -> Iterator[Fault]:
        """Each party's talk must be closing talk, from its own last yes on."""
        span, last = self._readings[accepted].span or (0, 0), len(self.said) - 1
        yes = self.said[accepted]
        rest = list(dropwhile(lambda s: s.span[1] <= span[0] and "accept" not in s.kinds, yes))
        stance = stance_of(rest)
        open_ends = {"if", "suggest"} if self._goods else {"unnamed"}
        is_cueless = not (stance.assent or stance.arranges or closing.putting(rest, self._price))
        bargains = (stance.invites and not self._goods) or any(open_ends & s.kinds for s in rest)
        refuses = stance.stalls or (stance.refuses and not stance.arranges)
        if stance.assent < Assent.YES and (refuses or (bargains and is_cueless)):
            yield accepted, Doubt.MIXED, span
        is_own = not span[1] or any(s.span[0] < span[1] and s.span[1] > span[0] for s in rest)
        theirs = wording(self.said[accepted - 1])  # quoted, in a style that is not known
        if not is_own or (theirs.count(" ") > 2 and theirs in wording(yes) and not stance.assent):
            yield accepted, Doubt.NOT_OWN_WORDS, span
        for number, trust in self._trust(accepted):
            whole = rest if number == accepted else self.said[number]
            sentences = closing.since_the_last_yes(whole, number == accepted)
            is_last = accepted < number == last and not closing.confirms(sentences, self._price)
            sounds_closing = number > accepted and closing.sounds_closing(sentences)
            if is_last and not sounds_closing:
                yield number, Doubt.REOPENED, spanning(sentences)
            answers = accepted < number < last and any(s.asks for s in self.said[number - 1])
            names = self._names | {"no", "not"} if answers else self._names  # "No, I can't deliver"
            level = max(trust, Trust(answers or sounds_closing))
            is_met = number < last or stance_of(sentences).arranges
            for sentence in sentences:
                is_yes = number == accepted and sentence.span[0] < span[1]
                if is_yes and (self._goods or is_cueless):
                    continue  # as in "OK, if I get the rest" and "You have twisted my arm"
                is_yes |= trust < Trust.RENEWED and stance_of([sentence]).assent == Assent.ACCEPT
                words = closing.after_the_yes(sentence, self._price) if is_yes else sentence.words
                said = closing.plain(words or [], names)
                if words is None or not closing.is_closing(sentence, said, level, is_met):
                    yield number, Doubt.REOPENED, sentence.span

    def _trust(self, accepted: int) -> Iterator[tuple[int, Trust]]:
        """From the last message back to the yes. Only the yes, and the answer to it after some
        haggling, may vouch for themselves without naming the price."""
        pairs = zip(self._seats, self._readings, strict=True)
        haggled = len({seat for seat, reading in pairs if reading.act == "propose"}) > 1
        yes = self.said[accepted]
        least = Assent.YES if closing.putting(yes, self._price) else Assent.APPROVE
        is_explicit = stance_of(yes).assent >= least or closing.confirms(yes, self._price)
        is_confirmed, renewing, warm = False, set[int](), set[int]()  # in the later messages
        for number in range(len(self.said) - 1, accepted - 1, -1):
            seat, sentences = self._seats[number], self.said[number]
            confirms = closing.confirms(sentences, self._price, haggled)
            is_warm = number > accepted and closing.opens_warmly(sentences)
            is_welcome = is_warm or (1 - seat in warm and not _NOES & {*wording(sentences).split()})
            answers = haggled and number == accepted + 1 and seat != self._seats[accepted]
            is_first = number == accepted or answers
            is_priced = confirms and bool(closing.putting(sentences, self._price))
            is_firm = is_priced or (is_first and (confirms or is_welcome))
            commits = is_priced and is_first and haggled
            is_free = (haggled and is_first and is_explicit) or bool(self._goods)
            grounds = is_free, is_firm, is_confirmed, commits, seat in renewing
            yield number, Trust(max(level * holds for level, holds in enumerate(grounds, 1)))
            is_confirmed |= confirms
            renewing |= {seat} if is_priced or (confirms and stance_of(sentences).takes) else set()
            warm |= {seat} if is_warm else set()

    def unsaid_walk(self, walked: int) -> Iterator[Fault]:
        """Words must say that there is no deal, and only parting talk may follow them."""
        stance, asked = stance_of(self.said[walked]), self.said[walked - 1] if walked else []
        takes_leave = stance.farewell and (stance.dissent or stance_of(asked).refuses)
        says_so = takes_leave or stance.dissent >= Dissent.DECLINE
        is_extra = not self._goods and any(s.asks or "figure" in s.kinds for s in asked)
        is_glad = wording(self.said[walked][:1]) in ("yes", "great", "perfect")
        is_aside = self._is_asked_aside(walked) or (is_extra and self._was_agreed(walked))
        reasons = [each.reason for each in self._readings[:walked] if each.act != "none"]
        if is_aside or is_glad or not says_so or reasons[-1:] == [Doubt.FAINT]:  # a missed yes?
            yield walked, Doubt.NO_WALK, self._readings[walked].span
        for number, sentences in enumerate(self.said[walked:], walked):
            if sentences and not closing.sounds_parting(sentences):
                yield number, Doubt.NO_WALK, spanning(sentences)
            for s in sentences:
                is_after = number > walked or s.span >= (stance.dissent_span or ())
                if is_after and closing.goes_on(s, closing.plain(s.words, self._names)):
                    yield number, Doubt.NO_WALK, s.span
