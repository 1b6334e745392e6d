"""The phrases that make a figure a limit, by the words before and after it.

They match the plain words of `words`, with no currency, and with `#` for other figures.
"""

import re
from typing import Literal, NamedTuple

from zopa.talk.english.words import word_set

LimitKind = Literal["cost", "budget", "bound", "within reach", "other"]
"""A `cost` or a `budget` is the speaker's own, stated as fact. A `bound` is posture: "the lowest I
can go". A figure is `within reach` in "I can pay 40". An `other` only looks like one of these."""


def _any(words: str) -> str:
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


def _gap(most: int) -> str:
    """Some words of the same clause, which neither deny it nor turn to the other side."""
    return rf"(?:(?!(?:not|no|you|your|but|and|than|if|so) )[a-z]+ ){{0,{most}}}"


_I, _MY, _ME = _any("i we"), _any("my our"), _any("me us")
_SPEAKER = _any("i we and but")  # as in "I like it, but can only pay"
_ABOUT = _any(
    "$ about around roughly approximately exactly precisely only just already actually strictly"
    " firmly now a_mere a_total_of a_full a_firm a_strict"
)
_NEAR = f"(?:{_ABOUT} ){{0,2}}"
_IS = _any(
    "is are was were of at : = being remains comes_to came_to come_to amounts_to amount_to totals"
    " total stands_at sits_at is_set_at is_capped_at capped_at tops_out_at which_is which_was"
    " which_are is_limited_to are_limited_to is_up_to would_be has_been"
)
_KIND = _any(
    "own absolute actual true real total full initial original production manufacturing unit base"
    " maximum max upper top hard strict firm entire whole available spending personal current"
    " limited tight approved purchase acquisition wholesale private exact very fixed remaining"
)
_KINDS = f"(?:{_KIND} ){{0,3}}"
_ABLE = _any(
    "can will would am_willing_to are_willing_to am_able_to are_able_to am_prepared_to"
    " are_prepared_to would_be_willing_to would_be_able_to am_authorized_to am_authorised_to"
    " am_allowed_to am_ready_to was_willing_to have_to"
)
_ONLY_ABLE = _any(
    "can_only am_only_able_to are_only_able_to am_only_willing_to are_only_willing_to will_only"
    " am_willing_to_only am_only_prepared_to am_only_authorized_to am_only_authorised_to"
)
_UNABLE = _any(
    "can_not will_not would_not am_not_able_to are_not_able_to am_not_willing_to"
    " are_not_willing_to am_not_prepared_to just_can_not am_not_authorized_to"
    " am_not_authorised_to am_not_allowed_to"
)
_PAY = _any(
    "afford_to_pay afford_to_spend afford_to_offer pay spend afford muster_up muster spare"
    " scrape_together scrape_up come_up_with afford_to_give"
)
_GO = _any("go do offer give accept take sell manage stretch come let part get")
_MAKE = _any("produce make manufacture build create acquire source obtain craft")
_MOST = _any("most maximum max highest top limit")
_LEAST = _any("least minimum lowest best worst")
_OVER = _any("more_than higher_than above over beyond past any_more_than anything_over")
_UP_TO = "(?:up to|at most|(?:up to )?a max(?:imum)?(?: price| amount)? of|no more than|as much as)"
_BREAK_EVEN = "(?:break(?:s|ing)?(?: even)?(?! the| my| our| down| a )|breakeven)"

_COST = (
    rf"(?:{_KINDS}costs?(?: price| basis| of (?:production|producing|making|goods)| to {_MAKE})?"
    rf"|{_BREAK_EVEN}(?: point| price)?|{_KINDS}(?:investment|outlay|expenses?))"
)
_BUDGET = (
    rf"{_KINDS}(?:budget(?: limit| cap| constraint)?|(?:price )?(?:limit|ceiling|cap)|valuation"
    r"|willingness to pay|(?:maximum|max)(?: price| amount| rent| salary)?|funds"
    r"|reservation (?:price|value)|hard stop)"
)
_FLOOR = (
    rf"{_KINDS}(?:(?:minimum|lowest)(?: acceptable| selling)?(?: [a-z]+)?|floor(?: price)?"
    r"|bottom line|threshold|reserve(?: price)?|walk ?away(?: point| price)?|fall ?back|batna"
    r"|(?:next )?best alternative|outside option|red line|cut ?off|resistance point)"
)
_OF_IT = rf"(?:(?:for|on|of|in|per|to {_MAKE}) {_gap(4)})?"
_MAKING = "(?:production cost|cost of production)"
_WHAT_IT_COST = rf"what (?:{_gap(3)}costs? {_ME}|{_I} (?:originally )?(?:paid|spent))"
_MOST_I_PAY = (
    rf"(?:all|{_KINDS}{_MOST}(?: price| amount)?|as much as) (?:that )?{_I} {_ABLE} {_PAY}"
)
_FAR_AS_I_GO = (
    rf"(?:all|{_KINDS}(?:{_MOST}|{_LEAST})(?: price| amount| offer)?|as (?:low|high|far) as)"
    rf" (?:that )?{_I} {_ABLE} {_GO}"
)
_WHICH = _any("which that this it as_that as_this as_it since_that")
_EQUALS = _any("is was equals matches represents covers_exactly is_equal_to happens_to_be being")
_WHICH_IS = rf"(?:for {_gap(3)})?(?:(?:[,-] )?(?:{_WHICH} )?{_EQUALS}|[,-]) {_NEAR}"
_ENDS = r"(?= (?:[.,-]|for|of|on|to|so|and|but|as|given|based|right|at|that|which|i|here) )"
_ALL_I_HAVE = (
    rf"(?:(?:the |{_MY} )?{_MOST_I_PAY}(?! {_gap(5)}is #)"
    rf"|(?:(?:the (?:top|limit|last|extent)|all) of )?{_MY} {_BUDGET}{_ENDS}"
    rf"|(?:all|everything|every(?: last| single)?(?: penny| cent)?) (?:the money |that )?{_I} have"
    r"(?! to (?!spend|offer|give|my)))"
)
_NOT_YOU = "(?<!your )(?<!their )(?<!his )(?<!her )"


class Wording(NamedTuple):
    """Its patterns are slow to compile, so that is left until a message has a figure."""

    kind: LimitKind
    before: str
    after: str


def _wording(kind: LimitKind, before: list[str], after: list[str]) -> Wording:
    return Wording(
        kind,
        rf"(?<![^ ])(?:{'|'.join(before) or '(?!)'}) (?:(?:a )?price (?:of |= )?)?{_NEAR}$",
        rf"(?:{'|'.join(after) or '(?!)'}) ",
    )


BESIDE = (
    _wording(
        "other",
        [
            rf"costs? (?:you|them)|you (?:paid|spent|have|only have|can only {_gap(2)}[a-z]+)",
            rf"(?:your|their) {_gap(1)}(?:{_COST}|{_BUDGET}|{_FLOOR})(?: {_OF_IT}{_IS})?",
            rf"you {_gap(3)}(?:{_COST}|{_BUDGET}) {_IS}",
            r"(?:profit|margin|discount|difference|reduction|increase|loss|gap|saving)s? of",
            r"(?:by|extra|additional|another|save|saves|lose|losing|between|between # and|add)",
            r"would have (?:liked|preferred|loved|wanted)",
        ],
        [
            rf"{_WHICH_IS}your {_gap(1)}(?:{_COST}|{_BUDGET}|{_FLOOR})",
            rf"is {_gap(4)}you {_ABLE}",
            r"(?:more|less|off|extra|profit|discount|higher|lower|cheaper|apart|above|below)",
            r"(?:in profit|difference|increase|reduction|margin|loss)",
        ],
    ),
    _wording(
        "cost",
        [
            rf"(?<!would )(?<!will )(?:cost|costs|costing|costed|took|ran) {_ME}|set {_ME} back",
            rf"{_I} (?:have |had |originally |already ){{0,2}}(?:paid|spent|invested|sank)",
            rf"{_I} (?:originally )?(?:bought|purchased|{_MAKE}d?|made) {_gap(3)}(?:for|at)",
            rf"(?:producing|making|building) {_gap(3)}costs?",
            rf"{_MY} {_COST}(?: {_OF_IT}{_IS})?",
            rf"{_NOT_YOU}(?:production|manufacturing) costs?(?: {_OF_IT}{_IS})?",
            rf"costs? (?:of (?:production|producing|making)|to {_MAKE}|to {_ME}) {_gap(4)}{_IS}",
            rf"(?:produced?|made|built|manufactured|acquired|incurred) {_gap(6)}costs? of",
            rf"{_BREAK_EVEN}(?: point| price)? (?:at|of|is)|{_WHAT_IT_COST} {_gap(3)}{_IS}",
        ],
        [
            rf"(?:for {_ME} )?to {_MAKE}(?! (?:a|an|some|any|the deal|the trade|up|sure|things)\b)"
            r"(?: (?:it|this|x|the [a-z]+))?(?= (?:,|so|and|but|originally|\.))",
            r"(?:in |of )?(?:production|manufacturing) costs?",
            rf"{_WHICH_IS}(?:{_MY} {_COST}|the {_KINDS}{_MAKING}){_ENDS}",
            rf"{_WHICH_IS}{_WHAT_IT_COST}",
            rf"(?:that )?(?:it costs? {_ME}|{_I} (?:paid|spent|invested))",
        ],
    ),
    _wording(
        "budget",
        [
            rf"{_MY} {_BUDGET}(?: {_OF_IT}{_IS})?",
            rf"{_I} (?:only |have |am on |are on |am working with |set |got ){{1,3}}"
            rf"an? {_BUDGET} of",
            rf"{_MY} {_BUDGET} (?:only |will only )?"
            r"(?:allows?|permits?|lets?|stretches|goes|covers)"
            rf"(?: {_ME})?(?: to)?(?: {_PAY}| {_GO})?(?: up)?(?: to| for)?",
            rf"{_MOST_I_PAY} {_gap(7)}{_IS}|all {_I} have {_gap(4)}is",
            rf"{_SPEAKER} (?:{_ABLE}|{_ONLY_ABLE}|(?:only )?willing to) {_PAY}(?: you)? {_UP_TO}",
            rf"{_I} {_ABLE} (?:buy|purchase) {_gap(3)}for {_UP_TO}",
            rf"{_SPEAKER} (?:{_ONLY_ABLE} {_PAY}(?: you)?|{_UNABLE} {_PAY} {_OVER})",
            rf"{_I} (?:literally )?(?:only have|have only(?: got)?|have just|only got|have but)",
            rf"{_I} (?:have budgeted|budgeted|(?:am|are) (?:limited to|capped at|down to))",
            rf"(?:capped|limited) {_ME} (?:at|to)|{_MY} {_gap(2)}(?:authori[sz]ed|approved)"
            rf"(?: {_ME})?(?: to {_PAY})?(?: {_UP_TO})?",
            rf"{_I} value {_gap(3)}at|worth (?:at most|no more than)",
        ],
        [
            rf"{_WHICH_IS}{_ALL_I_HAVE}",
        ],
    ),
    _wording(
        "bound",
        [
            rf"{_MY} {_FLOOR}(?: {_OF_IT}{_IS})?|{_FAR_AS_I_GO} {_gap(7)}{_IS}",
            rf"{_SPEAKER} {_UNABLE} (?:afford to )?{_GO} {_gap(4)}"
            rf"(?:{_OVER}|below|under|lower than|less than|fewer than)",
            rf"{_SPEAKER} (?!will )(?:{_ABLE}|{_ONLY_ABLE}) (?!come up){_GO} "
            r"(?:up to|as high as|as low as|at most|no lower than)",
            rf"{_SPEAKER} {_ONLY_ABLE} {_GO}",
            rf"{_I} {_ABLE} (?:accept|take) (?:anything |any price )?"
            r"(?:up to|down to|as little as)",
            rf"{_I} (?:would |will )?lose money {_gap(2)}(?:below|under|above|over)",
            rf"{_I} (?:need|must have|require) {_gap(3)}(?:at least|minimum of)",
            rf"{_I} need {_gap(2)}to (?:be|stay) (?:under|below|above)",
            rf"{_I} (?:must|have to|need to) (?:stay|keep it) (?:under|below|above)",
            rf"(?:{_I}|price) {_UNABLE} exceed",
            r"anything (?:below|under|above|over|less than|more than)",
        ],
        [
            rf"{_WHICH_IS}(?:(?:the )?{_FAR_AS_I_GO}|{_MY} {_FLOOR})",
            r"(?:at (?:the )?most|max|maximum|tops|minimum)",
        ],
    ),
    _wording("within reach", [rf"{_I} (?:can|would) (?:{_PAY}|go to|live with)"], []),
)
"""The first that matches decides."""

AROUND = (
    _wording("cost", [_MY], [_COST]),
    _wording("cost", [f"{_NOT_YOU}(?:costs?|took|takes)"], [f"(?:for {_ME} )?to {_MAKE}"]),
    _wording("cost", [f"{_I} (?:have )?(?:put|got|sunk)"], ["(?:sunk |invested )?into"]),
    _wording(
        "bound", ["above|over|below|under"], [f"(?:, |and )?{_I} (?:would |will )?(?:lose|walk)"]
    ),
    _wording("bound", ["above|over|below|under"], ["(?:is|would be) a deal ?breaker"]),
    _wording("bound", ["worth"], [f"to {_ME}"]),
    _wording("budget", [_MY], [_BUDGET]),
    _wording(
        "budget", [f"{_I} (?:{_ABLE}|{_ONLY_ABLE}) {_PAY}"], ["at (?:the )?most|max|maximum|tops"]
    ),
    _wording("budget", [f"{_I} have(?: got)?(?: an?)?"], [_BUDGET]),
    _wording("other", ["your"], [f"{_COST}|{_BUDGET}"]),
)
"""These need both sides, as in "my $30 budget", and come before the others."""

SUPPOSED = re.compile(
    r"\b(?:if|suppose|imagine|wish|you (?:think|say|said|assume)) "
    r"(?:(?!but |as |since )[a-z]+ ){0,5}$"
)
"""Before a cost or a budget that is not asserted."""

SIDE_COST = re.compile(
    r"\b(?:shipping|delivery|postage|repairs?|fees?|tax|gas|fuel|parts|alone"
    r"|servicing|maintenance|upgrades?|tires|tyres|last (?:time|year|one)|elsewhere)\b"
)
"""Near a cost that is not that of the thing itself."""

SIDE_BUDGET = re.compile(r"\bfor (?:the )?(?:shipping|delivery|repairs?|fees|parts|upgrades?)\b")
"""Near a budget that is for something else."""

AT_COST = (
    rf"(?<!not )\b(?:{_BREAK_EVEN}|at cost|(?:no|zero|without any|without a) (?:profit|margin)"
    rf"|(?:not (?:be )?(?:make|making|yield|earn|leave)|forgo|forego) {_gap(2)}profit"
    rf"|(?:just|only|exactly|barely|merely) (?:enough to )?(?:covers?|recovers?|recoups?) {_MY}"
    rf"|(?:is|equals?|match|matches|matching|equal to|same as|at) {_NEAR}"
    rf"(?:{_MY} {_COST}|{_WHAT_IT_COST}))(?![^ ])"
)
"""A sentence that hints that a price, which is named elsewhere, is the speaker's cost."""

_THAT_IS = (
    rf"(?<![^ ])(?:it|that|this)(?: price| amount| offer| figure)? (?:is|equals|represents) {_NEAR}"
    r"(?:literally |absolutely |genuinely )?(?:at )?"
)
REFERS_BACK: dict[LimitKind, str] = {
    "cost": rf"{_THAT_IS}(?:{_MY} {_COST}{_ENDS}|{_WHAT_IT_COST})",
    "budget": rf"{_THAT_IS}{_ALL_I_HAVE}",
}
"""A sentence that says what the last figure was: "It is all I can afford"."""

BY_BUDGET = re.compile(rf"\b(?:based on|given|due to|because of) {_MY} {_KINDS}budget")
"""It makes a fact of a bound: "I can only offer 40, given my budget"."""

THRESHOLD = re.compile(
    r"threshold|reservation|minimum|floor|at least|limit|fall ?back|walk ?away|bottom line|batna"
)

AFTER_A_PRICE = word_set(
    """. , - : for is was would will and or but so then it as if to at in with which that since
    because instead works sounds seems i we you this now today total flat cash max tops does given
    based considering on only available left already myself originally here right into per each a
    maximum minimum"""
)
"""Any other word after a bare figure is taken for what it counts, as in "2 chairs"."""
