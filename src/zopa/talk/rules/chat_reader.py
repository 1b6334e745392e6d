"""Reads one chat, message by message."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

from zopa.game import Deal, DealSpace
from zopa.talk.chat_state import ChatState
from zopa.talk.english.cues import Sentence, marked
from zopa.talk.english.foreign import is_foreign
from zopa.talk.english.money import names_another_currency
from zopa.talk.english.numbers import is_figure
from zopa.talk.english.vocabulary import Vocabulary
from zopa.talk.english.words import word_set, words_of
from zopa.talk.reader import NOTHING, ChatSetting, Doubt, Message, Reading
from zopa.talk.rules.dialogue import Dialogue, NamedTerms
from zopa.talk.rules.goods import Goods
from zopa.talk.rules.mentions import Mentions
from zopa.talk.rules.moves import Utterance, read_answer, read_terms
from zopa.talk.rules.offers import OfferFinder
from zopa.talk.rules.splits import Splits
from zopa.talk.rules.stance import ASSENTS, Assent, stance_of

_ABOUT_THE_OFFER = (frozenset(ASSENTS) | {"suggest"}) - {"close", "thanks"}
_NO_ALLUSION = frozenset({"thanks", "not", "doubt", "refuse", "decline", "figure"})
_A_YES = word_set("accept accepted accepting agree agreed deal take works acceptable sold")
_PLACES = frozenset({"halfway", "half", "middle"})  # may be where to meet


@lru_cache(256)
def _words_of_game(setting: ChatSetting) -> tuple[Vocabulary, Mentions, Goods | None]:
    vocabulary = Vocabulary(setting.space)
    mentions = Mentions(setting.space, vocabulary)
    return vocabulary, mentions, Goods.of(setting)


class RulesReader:
    """Follows one chat. Each message comes once, in order, to either `read` or `hear`."""

    def __init__(self, setting: ChatSetting) -> None:
        vocabulary, mentions, goods = _words_of_game(setting)
        self._space, self._names = setting.space, vocabulary.names
        self.dialogue = Dialogue(setting.space)
        table = self.dialogue.table
        self._terms = Splits(goods, table) if goods else OfferFinder(setting.space, mentions, table)

    def read(self, message: Message) -> Reading:
        talk, seat = self.dialogue, message.seat
        talk.number += 1
        sentences = marked(message.text, self._names)
        said = Utterance(seat, sentences, stance_of(sentences))
        terms = self._terms.read(*said) or _alluded_to(sentences)
        if is_foreign(sentences):
            terms = NamedTerms((0, len(message.text)), doubt=Doubt.LANGUAGE)
        elif terms and names_another_currency(self._space, message.text[slice(*terms.span)]):
            terms = NamedTerms(terms.span, doubt=Doubt.CURRENCY, firm=terms.firm)
        reading = read_terms(talk, said, terms) if terms else None
        if reading is None:
            reading = read_answer(talk, said)
            talk.asker = seat if said.stance.asks or talk.asker == seat else None
        elif terms and said.stance.asks and _asks_something_else(sentences, terms):
            talk.asker = seat
        if seat != talk.table.proposer:
            talk.answer = talk.number, reading.span or (0, len(message.text))
        talk.unanswered.discard(seat)
        return reading

    def hear(self, message: Message, reading: Reading) -> None:
        """Takes in a message whose meaning is known: a formal move, or a user's correction."""
        talk, seat = self.dialogue, message.seat
        talk.number += 1
        values = None if reading.deal is None else tuple(self._space.indices(reading.deal))
        if reading.act == "accept" and values and values == talk.table.offer:
            talk.accept(None)
        elif values or reading.act == "unsure":
            talk.propose(seat, values, None)
        elif reading.act in ("reject", "walk"):
            talk.refuse(seat, reading)
            talk.answer = talk.number, (0, len(message.text))
        talk.unanswered.discard(seat)


def read_chat(
    setting: ChatSetting, messages: Iterable[Message], known: Mapping[int, Reading] | None = None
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
    for number, reading in reader.dialogue.revisions().items():
        if number not in known:
            readings[number] = reading.allowed_in(setting.space)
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


def _alluded_to(sentences: list[Sentence]) -> NamedTerms | None:
    """ "Let's meet halfway" and "your first offer, then" move to terms that are not named."""
    for sentence in sentences:
        if "unnamed" in sentence.kinds and sentence.kinds.isdisjoint(_NO_ALLUSION):
            firm = _PLACES.isdisjoint(sentence.words)
            return NamedTerms(sentence.span, doubt=Doubt.RELATIVE, firm=firm)
    return None


def _asks_something_else(sentences: list[Sentence], terms: NamedTerms) -> bool:
    """As in "I can pay 80. Does it have a charger?", where "yes" is no answer to the offer."""
    start, end = terms.span
    return any(
        sentence.asks
        and not start <= sentence.span[0] < end
        and sentence.kinds.isdisjoint(_ABOUT_THE_OFFER)
        and len(sentence.words) > 2
        for sentence in sentences
    )
