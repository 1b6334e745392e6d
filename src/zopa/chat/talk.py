"""The conversation of a seat that only talks, and whose moves a reader makes."""

from zopa.chat import sentences
from zopa.chat.conversation import Conversation, kept_reply
from zopa.chat.narration import too_late_to_offer
from zopa.chat.questions import Questions
from zopa.chat.reasoning import without_controls, without_reasoning
from zopa.chat.reply import ParsedReply, check_move
from zopa.chat.style import Style
from zopa.errors import Illegal
from zopa.protocol import Event, Move, Offer, View
from zopa.talk import NOTHING, ChatSetting, HowRead, Message, Reading, how_read, unsure
from zopa.talk.proof import proven_live
from zopa.talk.rules import RulesReader

UNCLEAR = "unclear"
"""The fault of a turn whose words stayed unclear. No move can stand for it."""

_YOUR_TURN = "(It is your turn to speak.)"


def spoken(reply: str) -> str:
    """What a reply says aloud."""
    return without_controls(without_reasoning(reply)).strip()


class Talk(Conversation):
    """If the reader is unsure, the counterpart asks the seat to confirm, `style.retries` times.

    The turn's message is then all that the seat said, and `how` is the reading of its last part.
    Words that its mandate blocks are never passed on. If it speaks first, it hears `opening`.
    """

    opening = _YOUR_TURN

    def __init__(self, view: View, style: Style) -> None:
        super().__init__(view, style)
        setting = ChatSetting(view.space, view.names, view.description)
        remote = style.reader == "remote"
        self._reader = Questions(setting) if remote else RulesReader(setting)
        self._said = ""
        self.how: HowRead = how_read(NOTHING)

    def question(self, reply: str, truncated: bool = False) -> str | None:
        """What a remote reader must answer before the reply can be heard, if anything."""
        text = spoken(reply)
        if truncated or not text or not isinstance(self._reader, Questions):
            return None
        return self._reader.about(Message(self.view.seat, text))

    def hear(self, reply: str, truncated: bool = False, answer: str = "") -> ParsedReply | None:
        """`answer` is the remote reader's, to the `question` about this reply."""
        text = spoken(reply)
        meaning = self._meaning(Message(self.view.seat, text), truncated, answer)
        self.texts.append(kept_reply(reply, self.style))
        self.fault = None
        before = f"{self._said}\n" if self._said and text else self._said
        self._said, span = before + text, meaning.span
        span = span and (len(before) + span[0], len(before) + span[1])
        self.how = how_read(meaning._replace(span=span if self.view.rules.talk else None))
        if meaning.act == "unsure" and self._retries_left:
            self._retries_left -= 1
            self.texts.append(self._ask_to_confirm())
            return None
        message, self._said = self._said if self.view.rules.talk else "", ""
        move = self._move(meaning)._replace(message=message or None)
        try:
            check_move(move, self.view, self.style.mandate)
        except Illegal as fault:
            return self._block(fault)
        return ParsedReply(move, invalid=UNCLEAR if meaning.act == "unsure" else None)

    def _block(self, fault: Illegal) -> ParsedReply | None:
        self.fault = fault.code
        self.how.pop("span", None)  # no message is left for it to point into
        reminder = ""
        if theirs := self._their_offers():  # the reader must not take it for answered
            reminder = f" Their offer is still {sentences.terms(self.view.space, theirs[-1].deal)}."
            restated = Message(1 - self.view.seat, reminder)
            self._reader.hear(restated, Reading("propose", theirs[-1].deal))
        if not self._retries_left:
            return ParsedReply(Move("none"), invalid=fault.code)
        self._retries_left -= 1
        self.texts.append(
            f"(Your reply was blocked, because {fault}. The other party has not heard it.{reminder}"
            " Answer again.)"
        )
        return None

    def _meaning(self, message: Message, truncated: bool, answer: str) -> Reading:
        if truncated or not message.text:  # $12 may be all that is left of $120
            meaning = unsure("the reply was cut off" if truncated else "the reply is empty")
            self._reader.hear(message, meaning)
            return meaning
        if isinstance(self._reader, Questions):
            meaning = self._reader.take(message, answer)
        else:
            meaning = self._reader.read(message).allowed_in(self.view.space)
        return proven_live(self.view.space, message.text, meaning, self.texts[1:])

    def _move(self, meaning: Reading) -> Move:
        theirs = self._their_offers()
        accepted = [offer for offer in theirs if offer.deal == meaning.deal]
        if meaning.act == "accept" and accepted:
            return Move("accept", offer_id=accepted[-1].id)
        if meaning.act in ("propose", "accept"):
            return Move("propose", meaning.deal)
        if meaning.act == "reject" and theirs:
            return Move("reject", offer_id=theirs[-1].id)
        return Move("walk" if meaning.act == "walk" else "none")

    def _their_offers(self) -> list[Offer]:
        return [offer for offer in self.view.offers if offer.proposer != self.view.seat]

    def _ask_to_confirm(self) -> str:
        deal = theirs[-1].deal if (theirs := self._their_offers()) else None
        words = sentences.please_confirm(self.view.space, deal)
        meaning = NOTHING if deal is None else Reading("propose", deal)
        self._reader.hear(Message(1 - self.view.seat, words), meaning)
        return words

    def _news(self) -> str:
        view = self.view
        events = view.new_events(self)
        if len(self.texts) > 1:  # its own turns are new to it only in a fork
            events = [event for event in events if event.seat != view.seat]
        cue = _YOUR_TURN if len(self.texts) > 1 else self.opening
        lines = [self._tell(event) for event in events] or [cue]
        if self.fault:
            lines.insert(0, "(Your mandate blocked your last reply, and nobody heard it.)")
        if not view.turns_left:
            lines.append(sentences.LAST_MOVE if too_late_to_offer(view) else sentences.LAST_TURN)
        return "\n".join(lines)

    def _tell(self, event: Event) -> str:
        words = sentences.said(self.view.space, event)
        deal = event.deal if event.action == "propose" else None
        self._reader.hear(Message(event.seat, words), Reading(event.action, deal))
        if event.seat == self.view.seat:
            return f"(You said: {words or 'nothing.'})"
        return words or sentences.SILENCE
