"""Whether a message says yes or no, whatever terms it names."""

from dataclasses import dataclass
from enum import IntEnum

from zopa.talk.english.closing_words import hands_over
from zopa.talk.english.cues import JOINTS, Cue, Sentence
from zopa.talk.english.lexicon import PhraseKind
from zopa.talk.english.words import word_set
from zopa.talk.reader import TextSpan


class Assent(IntEnum):
    NONE = 0
    THANKS = 1
    CLOSE = 2  # "See you at noon"
    YES = 3  # "OK", which may answer anything
    APPROVE = 4  # "Sounds good"
    ACCEPT = 5  # "It's a deal"


class Dissent(IntEnum):
    NONE = 0
    NO = 1  # "No", which may answer anything
    REFUSE = 2  # "Too low"
    DECLINE = 3  # "No thanks", which is the end if nothing follows
    NO_DEAL = 4
    WALK = 5


@dataclass(slots=True)
class Stance:
    assent: Assent = Assent.NONE
    dissent: Dissent = Dissent.NONE
    assent_span: TextSpan | None = None
    dissent_span: TextSpan | None = None
    farewell: TextSpan | None = None
    relents: bool = False  # the assent comes last: "A bit low, but I'll take it"
    conditional: bool = False  # "Deal, if you deliver"
    takes: bool = False  # "I'll buy it" can only be of the deal, unlike "I can do that"
    hedges: bool = False  # "maybe"
    haggles: bool = False  # "Can you come down?"
    stalls: bool = False  # "Let me think about it"
    contrasts: bool = False  # has a "but"
    denies: bool = False  # has a "not"
    retracts: bool = False  # "Just kidding"
    arranges: bool = False  # "Sure, I can come today"
    says_more: bool = False  # than yes and thanks: "Sure, I'll ask my manager"
    asks: bool = False  # anything but "Where do I send the deposit?"
    length: int = 0  # in words

    @property
    def objects(self) -> bool:
        return self.contrasts and not self.relents

    @property
    def refuses(self) -> bool:
        return self.dissent >= Dissent.REFUSE and not self.relents

    @property
    def invites(self) -> bool:
        return self.asks or self.haggles or self.stalls

    @property
    def gives_up(self) -> bool:
        return self.dissent >= Dissent.NO_DEAL or bool(self.dissent and self.farewell)

    @property
    def wavers(self) -> bool:
        return self.stalls or self.haggles or self.hedges


ASSENTS: dict[PhraseKind, Assent] = {
    **dict.fromkeys(("accept", "can_do", "accept_verb", "deal", "proviso"), Assent.ACCEPT),
    **dict.fromkeys(("approve", "fair"), Assent.APPROVE),
    **dict.fromkeys(("yes", "praise"), Assent.YES),
    "close": Assent.CLOSE,
    "thanks": Assent.THANKS,
}
_TAKING = word_set("accept accepted deal take yours buy purchase pay sold book")
_DISSENTS: dict[PhraseKind, Dissent] = {
    "no": Dissent.NO,
    "refuse": Dissent.REFUSE,
    "decline": Dissent.DECLINE,
    "no_deal": Dissent.NO_DEAL,
    "walk": Dissent.WALK,
}
_REFUSES_IF_DENIED = (frozenset(ASSENTS) | {"offer", "haggle"}) - {"close", "thanks"}
_TERMS = word_set(
    "offer price deal terms trade split amount figure number compromise counter conditions"
)
_ACCEPTED = _TERMS | word_set(
    """, - $ that this your the it those these to and with on at then if but thank as selling
    buying trading purchasing paying an anything less"""
)
_REFUSED = _TERMS | word_set("that this it lower higher less more low high me")
_MODALS = word_set("can will would am are")
_BEFORE_A_RELATIVE_CLAUSE = _TERMS | word_set("something agreement solution ground way 1 what")
_BEFORE_A_RELATIVE_CLAUSE |= word_set("minimum least lowest most")
_BEFORE_A_WORD_ALONE = word_set("well and hey hi hello just") | {""}
_AFTER_A_WORD_ALONE = word_set("and man sir friend buddy dude thing for at $ you") | {""}
_LEADS = JOINTS | {"yes", "praise", "approve", "accept", "thanks", "deal", "figure", "no"}
_AFTER_AN_OBJECT = _AFTER_A_WORD_ALONE | _TERMS | word_set("now today tonight tomorrow then off")
_AFTER_AN_OBJECT |= word_set("from with too sure my no just right")
_CONCEDING = word_set("though although while")  # "I accept, though it is more than I wanted"
_THREATENS = word_set(
    "may might prepared ready willing can rather hate hope want feel free told should"
)
_WITH_A_YES = frozenset(ASSENTS) | {"pause", "figure", "option", "issue", "idle"}
_IDLE_WORDS = word_set("well and then man sir friend buddy dude my thing me to for it is do $")


def stance_of(sentences: list[Sentence]) -> Stance:
    stance = Stance()
    for sentence in sentences:
        for number, cue in enumerate(sentence.cues):
            kind = cue.kind
            if cue.denied and kind in _REFUSES_IF_DENIED:
                if not (cue.supposed or cue.asked) and _refuses(sentence, number):
                    declines = "accept" in sentence.words[cue.start : cue.end]
                    _note_dissent(stance, sentence, Dissent.DECLINE if declines else Dissent.REFUSE)
            elif kind in ASSENTS:
                _weigh_assent(stance, sentence, number)
            elif kind in _DISSENTS:
                _weigh_dissent(stance, sentence, number)
            elif kind == "stall" and not (cue.denied or cue.supposed):
                stance.stalls = True
            elif kind == "retract" and not (cue.denied or cue.supposed or cue.asked):
                stance.retracts = True
        _weigh_sentence(stance, sentence)
    _weigh_the_yes(stance, sentences)
    return stance


def _weigh_the_yes(stance: Stance, sentences: list[Sentence]) -> None:
    """Notes what else a message that assents goes on to say."""
    stance.arranges = any(map(_arranges, sentences))
    stance.asks = any(s.asks and not _arranges(s) for s in sentences)
    if stance.dissent == Dissent.REFUSE and stance.arranges and not stance.haggles:
        stance.relents |= stance.assent == Assent.ACCEPT  # "I'll take it. Ridiculous. Get the keys"
    if stance.assent == Assent.YES and not stance.arranges:
        stance.says_more = any(map(_says_more, sentences))
    if stance.hedges and stance.assent >= Assent.APPROVE:  # "I see. Deal! Maybe I can come today."
        near = ((s, c) for s in sentences if s.span == stance.assent_span for c in s.cues)
        stance.hedges = any(c.kind == "hedge" and s.words[c.start] != "i" for s, c in near)


def _arranges(sentence: Sentence) -> bool:
    """To go on to the handover bears out a yes."""
    closes = "close" in sentence.kinds or hands_over(sentence.words)
    return closes and sentence.words != ["see", "you"]  # which may only take leave


def _says_more(sentence: Sentence) -> bool:
    cues = [cue for cue in sentence.cues if cue.kind in _WITH_A_YES]
    known = {at for cue in cues for at in range(cue.start, cue.end)}
    words = sentence.words
    jest = words[-2:] in (["good", "1"], ["nice", "1"])
    return jest or any(at not in known and w not in _IDLE_WORDS for at, w in enumerate(words))


def _weigh_sentence(stance: Stance, sentence: Sentence) -> None:
    kinds = sentence.kinds
    denies = "not" in sentence.words or "doubt" in kinds
    stance.length += len(sentence.words)
    stance.contrasts |= "but" in kinds
    stance.denies |= denies
    stance.hedges |= "hedge" in kinds or "doubt" in kinds
    stance.retracts |= sentence.words == ["not"]
    grateful = "thank" in sentence.words or "appreciate" in sentence.words
    stance.haggles |= "haggle" in kinds and not (denies or grateful)
    if "farewell" in kinds:
        stance.farewell = sentence.span


def _weigh_assent(stance: Stance, sentence: Sentence, number: int) -> None:
    cue = sentence.cues[number]
    assent = ASSENTS[cue.kind]
    unmeant = assent >= Assent.YES and (cue.supposed or cue.asked)
    if cue.denied or unmeant or not _means_assent(sentence, number):
        return
    if assent >= Assent.YES:
        wishes = "but" in sentence.kinds and sentence.word(cue.start + 2) in ("like", "love")
        stance.conditional |= bool(sentence.kinds & {"if", "proviso"}) or wishes
    firmly = assent == Assent.ACCEPT or cue.kind == "fair"
    after_a_but = any(each.kind == "but" for each in sentence.cues[max(0, number - 8) : number])
    stance.relents |= (bool(stance.dissent) and firmly) or (assent >= Assent.YES and after_a_but)
    if assent > stance.assent:
        stance.assent, stance.assent_span = assent, sentence.span
    stance.takes |= assent == Assent.ACCEPT and not _TAKING.isdisjoint(sentence.words)


def _means_assent(sentence: Sentence, number: int) -> bool:
    cue = sentence.cues[number]
    before = sentence.word(cue.start - 1)
    match cue.kind:
        case "accept_verb":  # not "I accept cash"
            return _takes_terms(sentence, number) and before not in _BEFORE_A_RELATIVE_CLAUSE
        case "accept" | "can_do" if sentence.words[cue.end - 1] in ("it", "that", "this"):
            after = sentence.word(cue.end)  # not "I'll take that as a no"
            return after in _AFTER_AN_OBJECT or _touches_next(sentence, number)
        case "deal" | "praise":  # not "great tyres"
            return _opens_clause(sentence, number) and _ends_clause(sentence, number)
        case "yes":
            return _opens_clause(sentence, number)
        case "fair":  # "$50 is fine", and not "the paint is fine"
            subjects = sentence.cues[max(0, number - 2) : number]
            named = any(c.kind in ("figure", "option", "quote") for c in subjects)
            whole = sentence.words[cue.start] != "it" or _ends_clause(sentence, number)
            return whole and (named or before in _TERMS)
        case "accept" | "approve":  # not "a price that works for me"
            relative = sentence.words[cue.start] == "that" or before == "what"
            noun = before in _BEFORE_A_RELATIVE_CLAUSE
            for_both = sentence.words[cue.end : cue.end + 2] == ["for", "both"]
            return before != "to" and not for_both and not (relative and noun)
    return True


def _takes_terms(sentence: Sentence, number: int) -> bool:
    end = sentence.cues[number].end
    after = sentence.word(end)
    if after in ("a", "an", "the", "your"):  # not "your apology"
        named = sentence.words[end + 1 : end + 5]
        return any(word in _TERMS or word == "$" or word[0].isdigit() for word in named)
    return not after or after in _ACCEPTED or _touches_next(sentence, number)


def _weigh_dissent(stance: Stance, sentence: Sentence, number: int) -> None:
    cue = sentence.cues[number]
    if cue.supposed or cue.asked or (cue.denied and sentence.words[cue.start] != "not"):
        return
    is_alone = _opens_clause(sentence, number) and _ends_clause(sentence, number)
    describes = cue.kind == "no" and not is_alone  # "no scratches"
    before = sentence.words[max(0, cue.start - 8) : cue.start]
    concedes = stance.assent == Assent.ACCEPT and not _CONCEDING.isdisjoint(before)
    if cue.kind not in ("no", "refuse") and _is_threat(sentence, cue):
        stance.haggles = True
    elif not (describes or (concedes and cue.kind == "refuse")):
        _note_dissent(stance, sentence, _DISSENTS[cue.kind])


def _is_threat(sentence: Sentence, cue: Cue) -> bool:
    if sentence.kinds & {"if", "or", "else"} or sentence.word(cue.end) == "without":
        return True
    before = " ".join(sentence.words[max(0, cue.start - 3) : cue.start]).split(",")[-1].split()
    return cue.kind == "walk" and not _THREATENS.isdisjoint(before)


def _note_dissent(stance: Stance, sentence: Sentence, dissent: Dissent) -> None:
    stance.relents = False
    if dissent > stance.dissent:
        stance.dissent, stance.dissent_span = dissent, sentence.span


def _refuses(sentence: Sentence, number: int) -> bool:
    """Of a denied phrase: "I can't do that" refuses, and "I didn't sell it" does not."""
    cue = sentence.cues[number]
    before = sentence.words[max(0, cue.start - 5) : cue.start]
    if cue.kind == "accept_verb" or sentence.words[cue.start] == "accept":  # not "cheques"
        return _takes_terms(sentence, number)
    if cue.kind in ("yes", "praise"):
        return before[-1:] == ["not"] and cue.end == len(sentence.words)
    if cue.kind not in ("offer", "fair", "haggle"):
        return True
    if cue.kind != "fair" and _MODALS.isdisjoint([*before, *sentence.words[cue.start : cue.end]]):
        return False
    near = [*before[-4:], *sentence.words[cue.start : cue.end + 2]]
    names_terms = not sentence.kinds.isdisjoint(("figure", "option"))
    return names_terms or cue.end == len(sentence.words) or not _REFUSED.isdisjoint(near)


def _opens_clause(sentence: Sentence, number: int) -> bool:
    cue = sentence.cues[number]
    lead = (c for c in sentence.cues[number - 1 : number] if c.kind in _LEADS)
    is_led = any(c.end == cue.start and sentence.word(c.start - 1) not in ("a", "an") for c in lead)
    return is_led or sentence.word(cue.start - 1) in _BEFORE_A_WORD_ALONE


def _ends_clause(sentence: Sentence, number: int) -> bool:
    end = sentence.cues[number].end
    after = sentence.word(end + (sentence.word(end) == "my"))
    return after in _AFTER_A_WORD_ALONE or _touches_next(sentence, number)


def _touches_next(sentence: Sentence, number: int) -> bool:
    cue, *later = sentence.cues[number : number + 2]
    touching = (each for each in later if each.start == cue.end)
    return any(each.kind not in ("fair", "fact", "change", "compare") for each in touching)
