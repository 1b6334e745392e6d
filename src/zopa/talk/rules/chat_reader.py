"""Reads one chat, message by message."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count, pairwise

from zopa.game import Deal, DealSpace
from zopa.talk.chat_state import ChatState
from zopa.talk.english.cues import Sentence, marked, wording
from zopa.talk.english.foreign import is_foreign
from zopa.talk.english.money import names_another_currency
from zopa.talk.english.numbers import is_figure
from zopa.talk.english.words import word_set, words_of
from zopa.talk.reader import NOTHING, ChatSetting, Doubt, Message, Reading, unsure
from zopa.talk.rules import closing
from zopa.talk.rules.dialogue import Dialogue, NamedTerms, Utterance
from zopa.talk.rules.goods import goods_of
from zopa.talk.rules.hindsight import ending
from zopa.talk.rules.mentions import Mentions
from zopa.talk.rules.moves import read_answer, read_terms
from zopa.talk.rules.offers import OfferFinder
from zopa.talk.rules.splits import Splits
from zopa.talk.rules.stance import Assent, Dissent, Stance, stance_of

_NO_ALLUSION = frozenset({"thanks", "not", "doubt", "refuse", "decline", "figure"})
_A_YES = word_set("accept accepted accepting agree agreed deal take works acceptable sold")
_PLACES = frozenset({"halfway", "half", "middle"})  # may be where to meet
_MIDWAY, _ANEW = _PLACES | {"difference"}, word_set("again more between")
_SHORT_TALK = 120  # words. In a longer one, people take some goods as settled, and not alike
_mentions_in = lru_cache(256)(Mentions)


class RulesReader:
    """Follows one chat. Each message comes once, in order, to either `read` or `hear`."""

    def __init__(self, setting: ChatSetting) -> None:
        mentions, goods = _mentions_in(setting.space), goods_of(setting)
        self._names = mentions.vocabulary.names
        self.dialogue = talk = Dialogue(setting.space)
        self._terms = Splits(goods, talk) if goods else OfferFinder(mentions, talk)
        self._numbers = count()

    def read(self, message: Message) -> Reading:
        talk, sentences = self.dialogue, marked(message.text, self._names)
        said = Utterance(next(self._numbers), message.seat, sentences, stance_of(sentences))
        terms = self._terms.read(said) or _alluded_to(sentences, talk)
        if is_foreign(sentences):
            terms = NamedTerms((0, len(message.text)), doubt=Doubt.LANGUAGE)
        elif terms and names_another_currency(talk.space, message.text[slice(*terms.span)]):
            terms = NamedTerms(terms.span, doubt=Doubt.CURRENCY, firm=terms.firm)
        reading = (terms and read_terms(talk, said, terms)) or read_answer(talk, said)
        talk.note(said._replace(asks_aside=closing.asks_aside(sentences, terms and terms.span)))
        return reading

    def hear(self, message: Message, reading: Reading) -> None:
        """Takes in a message whose meaning is known: a formal move, or a user's correction."""
        talk, stance = self.dialogue, Stance()
        values = None if reading.deal is None else tuple(talk.space.indices(reading.deal))
        if reading.act == "accept" and values and values == talk.offer:
            talk.accept(None)
        elif values or reading.act == "unsure":
            talk.propose(message.seat, values, None)
        elif reading.act in ("reject", "walk"):
            talk.refuse(message.seat)
            stance.dissent = Dissent.WALK if reading.act == "walk" else Dissent.REFUSE
        talk.note(Utterance(next(self._numbers), message.seat, [], stance))


def read_chat(
    setting: ChatSetting, messages: Sequence[Message], known: Mapping[int, Reading] | None = None
) -> list[Reading]:
    """A reading for each message of a whole log. Those `known`, by message from 0, stand."""
    reader, state, known, readings = RulesReader(setting), ChatState(), known or {}, []
    for number, message in enumerate(messages):
        if number in known:
            reading = state.with_terms(message.seat, known[number])
            reader.hear(message, reading)
        else:
            reading = reader.read(message).allowed_in(setting.space)
        state.follow(message.seat, reading)
        readings.append(reading)
    revised = reader.dialogue.revised | ending(reader.dialogue, readings)
    goods = goods_of(setting)
    for number, length in enumerate(accumulate(len(text.split()) for _, text in messages)):
        reading = revised.get(number, readings[number]).allowed_in(setting.space)
        if reading.act == "accept" and goods and not goods.is_one_sum and length > _SHORT_TALK:
            reading = unsure(Doubt.LONG_TALK, reading.span)
        readings[number] = readings[number] if number in known else reading
    return readings


def read_reply(space: DealSpace, text: str, offer: Deal | None, has_figures: bool) -> Reading:
    """Reads one message by itself, as the answer to the other party's offer, if there is one."""
    if not (has_figures or (offer is not None and _says_yes(text))):
        return NOTHING
    reader = RulesReader(ChatSetting(space, ("speaker", "other")))
    if offer is not None:
        reader.hear(Message(1, ""), Reading("propose", offer))
    reading = reader.read(Message(0, text))
    only_names_it = reading.act == "accept" and not _says_yes(text)
    return reading._replace(act="propose") if only_names_it else reading


@lru_cache(4096)  # scripts repeat their messages
def _says_yes(text: str) -> bool:
    """Beside a formal move, "OK" may be mere politeness, and "let's do it" may be of that move."""
    stance = stance_of(marked(text))
    words = words_of(text[slice(*stance.assent_span or (0, 0))])
    in_part = ("agree", "on") in pairwise(words) and not any(map(is_figure, words))
    urges = "let" in words[:2] or _A_YES.isdisjoint(words)
    return stance.assent == Assent.ACCEPT and not (in_part or urges)


def _alluded_to(sentences: list[Sentence], talk: Dialogue) -> NamedTerms | None:
    """ "Let's meet halfway" and "your first offer, then" move to terms that are not named."""
    for sentence in sentences:
        if "unnamed" in sentence.kinds and sentence.kinds.isdisjoint(_NO_ALLUSION):
            words = set(sentence.words)
            offer = wording(talk.since[0].sentences).split() if talk.offer and talk.since else []
            says_back = words & _MIDWAY and _MIDWAY & {*offer} and not words & _ANEW
            if not says_back:  # the offer's own word for its price
                return NamedTerms(sentence.span, doubt=Doubt.RELATIVE, firm=not words & _PLACES)
    return None
