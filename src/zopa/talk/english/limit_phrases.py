"""The classes of words from which a limit is stated. They are written as in `lexicon`.

`limit_grammar` puts them together. They match plain words from which the currency has been taken.
"""

from functools import cache

from zopa.talk.english.phrases import Phrases
from zopa.talk.english.words import word_set

_PRINCIPAL = (
    "(boss|manager|management|client|principal|board|finance|cfo|director|company|team|department"
    "|leadership|owner|procurement|policy|instructions)"
)
_ABLE = "(able|willing|prepared|ready|going|in a position) to"
_ALLOWED = "(authorized|authorised|allowed|permitted|approved|cleared|empowered)"
_FIGURE = "(price|point|value|number|figure|amount|level|line|rate)"
_MAKE = "(produce|make|manufacture|build|create|acquire|source|obtain|craft)"

CLASSES = {
    # These are passed over.
    "": """(about|around|roughly|approximately|exactly|precisely|just|already|strictly|firmly|now)
        (absolute|absolutely|actual|true|real|own|hard|strict|firm|entire|whole|upper|personal|ever)
        (literally|genuinely|originally|also|unfortunately|frankly|realistically|total|bare|much)
        a (mere|total of|full); a price of; price =; (tell|with|to) you; (so|as) you (know|said)
        if (it|that) helps; if i am (being)? honest; for what it is worth; a (single)? (penny|cent)
        (i|we) (am|are) afraid; in total; all in""",
    # These only look like a part of a limit.
    "idle": """(would|will) cost (me|us); (highest|lowest) priority; will (go|come|move) up to
        (come|move|it|that|offer) up to; budget (friendly|conscious); break (the|my|our|down|a)""",
    "ME": f"(i|we|me|us|my|our|mine|ours); (my|our|the)? {_PRINCIPAL}",
    "YOU": f"""(you|your|yours|they|their|them|he|she|his|her); (your|their) {_PRINCIPAL}
        (market|industry|competitor|competitors|others|sellers|buyers|people|similar|comparable)
        (typical|typically|usually|average|elsewhere|online|retail); last (year|time|month)""",
    # What follows these is reported or wished for, unless the speaker is named again.
    "SAY": """(say|said|mentioned|stated|quoted|understand|hear|heard|know|realize|realise|believe)
        (see|seen|saw|find|found|guess|expect|mind|like|liked|love|prefer|rather|hope|hoping|ask)
        (asking|want|wait|ideal|ideally|target|preferred|opening|previous|earlier); thank you""",
    "IF": "(if|unless)",
    "SUPPOSE": """(you|your message) (think|say|says|said|wrote|told me|claim|believe) (,|:)?
        (suppose|imagine|pretend|assume|assuming|whether|wish); not (say|said|saying|mean|true)""",
    "CHANGE": """(by|extra|additional|another|add|save|saves|knock|shave|discount|reduce|raise)
        (profit|margin|difference|reduction|increase|gap|saving|savings|loss) of
        (move|budge|drop|come down|come up) more than""",
    "BREAK": "(,|-|and|but|so|though|although|because|since|as|while|however|yet|whereas)",
    "COLON": "(:|=)",
    "GIVEN": "given; based on; due to; because of; considering",
    "IS": """(is|are|am|was|were|be|been|being|remains|equals|matches|represents); covers exactly
        (comes|come|came|amounts|amount|runs|works out|work out|equal) to; happens to be
        (stands|sits|set|fixed|stops|ends) at; (would|will) be; (has|have) been""",
    "HAVE": """(have|has|got|have got); (am|are) on; (working|work|operating) (with|within)
        (was|were|been|have been) given; (gave|given|set) (me|us)""",
    "NOT": "(not|no|nothing)",
    "ONLY": "only",
    "ONLY HAVE": "just have; have (just|but|only|only got)",
    "CAN": f"(can|will|would); {_ABLE}",
    "CAN GO": "(can|will|would) (approve|authorize|authorise)",
    "MAY": f"""{_ALLOWED}; (authority|authorization|authorisation|approval|permission|clearance)
        (allow|allows|permit|permits|approve|authorize|authorise); (signed|sign) off (on)?""",
    "CANNOT": f"""(can|will|would|must|may) not; not {_ABLE}; not (been)? {_ALLOWED}; refuse to
        (do|does) not (go|have|sell|accept|allow|permit|let|stretch|work|think i can|think we can)
        (told|instructed|ordered|instructions|orders) (me|us|are)? (not to|to not); no room to
        no (authority|approval|mandate); (prohibits|forbids|prevents|forbidden|impossible)""",
    "ME CANNOT": """no way (that)? (i|we) (can|will|would|am|are); impossible for (me|us)
        (under|in|on)? no (circumstances|way|account|case) (can|will|would) (i|we)""",
    "NEED": """(need|needs|require|requires|must); (have|has|got) to (get|clear|receive)
        (have|has|got|told|told me|instructed|instructed me) to (stay|keep)""",
    "NEED IS": "(has|have|got) to be",
    "PAY": """(pay|paying|spend|spending|afford|muster|spare|buy|buying) (you)?; come up with
        scrape (together|up)""",
    "GO": """(go|goes|do|offer|give|sell|charge) (you|for you)?; (accept|take|manage|come|consider)
        (stretch|stretches|going|selling|accepting|settle|agree|justify); live with""",
    "BEYOND": """(more|higher|greater|less|lower|fewer|cheaper) than; (north|south|short) of
        (above|over|beyond|past|below|under|beneath|exceed|exceeds|exceeding); in excess of""",
    "OK": "(works|work|acceptable|fine|ok|worthwhile|viable|doable); (make|makes) (money|sense)",
    "FURTHER": "(more|higher|less|lower|further)",
    "UPTO": """up to; (no|not) (more|higher|less|lower) than; at or (above|below|under)
        as (much|high|low|little|far) as; (up to)? (a)? (max|maximum) (price|amount)? of""",
    "ATMOST": "at (the)? (most|max|maximum|outside); tops; or (less|under|below)",
    "ATLEAST": "at (the|a)? (least|minimum); (a)? minimum of; or (more|above|better|higher)",
    "ANY": "anything; anywhere; any (price|offer|amount|figure|number|deal)",
    "MOST": "(most|least|best|worst|furthest|farthest|all|everything); every (last|single)? penny",
    "MAX": "(max|maximum|highest) (acceptable|viable)?; top (price|dollar|end)",
    "MIN": "(min|minimum|lowest|cheapest) (acceptable|viable)?",
    "BUDGET": f"""(price|spending|budget|approval)? (limit|ceiling|cap|bound) {_FIGURE}?
        budget (constraint)?; (valuation|funds|funding|mandate|allowance); willingness to pay
        (reservation|indifference) {_FIGURE}; hard stop""",
    "ME BUDGET": "(the)? (top|top end|limit|last|extent|end|all) of (my|our) (budget|range|funds)",
    "FLOOR": f"""(price|cost)? (floor|threshold|reserve|cutoff|cut off|walkaway) {_FIGURE}?
        (walk away|resistance|breaking|drop dead|no deal) {_FIGURE}; rock bottom (price)?
        (bottom|red) line; (batna|fallback|fall back); (next)? best alternative; outside option""",
    "ME FLOOR": f"(my|our) (walk away|bottom) {_FIGURE}?; where (i|we) (have to)? (stop|walk away)",
    "CAP": """(capped|caps|limited|limits|restricted|budgeted|allocated|earmarked); draw the line
        (max|maxes|maxed|top|tops|cap|caps|tap|tapped|bottom|bottoms) out; (set|put) aside""",
    "QUIT": """(walk|walking) (away)?; (lose|losing|loses) money; (loss|unprofitable|underwater)
        no deal; (deal breaker|dealbreaker|non starter|nonstarter|unacceptable|unworkable|rejected)
        (am|are) out; (worse|better) off; off the table; out of (the question|reach); in the red
        (stops making|makes no|not make) sense; not (viable|possible|feasible|acceptable|worth)
        (have|has) to (pass|decline); rather keep; (go|look) elsewhere; deal is off; no go""",
    "COST": "(cost|costs) (price|basis)?; (investment|outlay|expenses)",
    "OWNCOST": f"""(production|manufacturing) (cost|costs); (cost|costs) to (me|us)
        (cost|costs) (of production|of producing|of making|of goods); (cost|costs) to {_MAKE}""",
    "EVEN": "(break|breaks|breaking|breakeven) (point|price|cost)?",
    "COSTME": "(cost|costs|costing|costed|took|ran) (me|us); set (me|us) back",
    "PAID": "(paid|spent|invested|sank|sunk)",
    "BOUGHT": "(bought|purchased|produced|built|manufactured|acquired|incurred); made (it|this)",
    "TOMAKE": f"(for me|for us)? to {_MAKE}",
    "NOPROFIT": """at cost; (no|without any|without a) (profit|margin)
        (not make|not be making|not making|not yield|not earn|not leave) (a|any|me any)? profit
        (forgo|forego) (the|any|my|a)? profit
        (just|only|exactly|barely|merely) (enough to)? (cover|covers|recover|recoup) (my|our)""",
}
"""Each phrase is replaced by the name of its class."""

AFTER_A_PRICE = word_set(
    """. for then it to at in with which that instead works sounds seems this today total flat cash
    does on available left myself here right into per each a an or up from all firm now just exactly
    already the without before after including plus unfortunately regardless whatever overall"""
)
"""A word after a bare figure that is neither here nor in a class is what it counts: "2 chairs"."""


@cache
def limit_phrases() -> Phrases[str]:
    return Phrases.of(CLASSES)
