"""The phrases in which people say how much an issue matters. They are written as in `lexicon`."""

from functools import cache
from typing import Literal

from zopa.talk.english.phrases import Phrases

PriorityKind = Literal[
    "TOP", "MATTERS", "NEED", "WISH", "BOTTOM", "EASY", "FUSS", "MOST", "LEAST", "LESS",
    "SECOND", "ALSO", "ORDER", "ASK", "THEY", "IDLE",
]  # fmt: skip

_ME = "(me|us|you)"
_MAIN = "(main|top|biggest|primary|chief|key|big|major|central|overriding|only|real|number 1)"
_GIVE = "(give|concede|compromise|move|bend|trade|budge|yield|give ground|give way|give in|flex)"

PATTERNS: dict[PriorityKind, str] = {
    # These say by themselves that an issue comes first.
    "TOP": f"""{_MAIN} (thing|issue|item|point|factor|pain point|driver|goal|objective|lever|1)
        {_MAIN} (ask|aim|term|requirement|constraint|interest|consideration); paramount; is king
        (all)? (comes|boils) down to; (outweighs|trumps|dominates) (everything|all|the rest)
        (drives|drive|driving) (most of)? (the|my|our) (value|decision); (favorite|favourite)
        (hold|stand|stay|be) firm on; (comes|come) first; above all (else)?
        (top|head) of (my|our|the) list; at the top; is everything; non negotiable; nonnegotiable
        (deal breaker|dealbreaker|deal maker); make or break; must (have|haves); a must
        (cost|costs) {_ME} (the)? most; (means|mean) (the)? most; all about; the thing for {_ME}
        (ranks|rank) (first|highest); (hinges|depends|turns) (most|mostly|mainly) on
        (deciding|decisive) (factor|issue); what drives (this|the|my|our)
        sticking point; red line; (is|are) (my|our) number 1; (tops|top) (my|our|the) list
        (my|our) priority; only (care|cares|matters); all (i|we) care about
        only thing (that|i|we) (matters|care)""",
    "MATTERS": f"""(matter|matters|mattered|important|importance|priority|priorities|care|cares)
        (prioritize|prioritise|prioritizing|prioritising|prioritized|value|values|valuable)
        (concern|concerns|concerned|worry|worried|focus|focused|focusing|counts|sensitive|weight)
        (crucial|critical|essential|vital|significant|useful|preference|preferences|necessity)
        (is|are) (the)? key; (a)? big deal; (means|mean|worth) (a lot|much|a great deal)
        (expensive|costly) (for|to); (cost|costs) {_ME} (a lot|much|dearly); (am|are|are you) after
        (weigh|weighs|interests|attached|rank); (is|are) worth; (optimizing|optimising) for; impact
        (drives|driving|motivates) (you|your position); (affect|affects); bigger factor""",
    "NEED": "(need|needs|needing|require|interested|interest); can use; (low|short) (on|of)",
    # These are mere demands, unless they rank: "I want food most".
    "WISH": "want; prefer; looking for; (hoping|keen) (for|on|to get); would (like|love)",
    # These say by themselves that an issue comes last.
    "BOTTOM": f"""(unimportant|irrelevant|immaterial|indifferent|negligible|worthless|useless)
        (comes|come|ranks|rank) (last|lowest); bottom of (my|our|the) list; at the bottom
        can not care less; all the same to; (cost|costs) {_ME} (the|almost|next to)? (least|nothing)
        (cost|costs) {_ME} little; (means|mean) (little|nothing|least|the least); no use
        (secondary|minor|afterthought); nice to have; take or leave; neither here nor there
        least of (my|our) (concerns|worries|priorities); (trivial|inconsequential|expendable)
        (do|does|worth) (nothing|little); (makes|make) little difference; 0 (value|points)""",
    # If denied, these say that it matters: "I can't do without".
    "EASY": f"""(flexible|flexibility|negotiable|relaxed|agnostic); (easy|open) (on|about)
        {_GIVE} (most|more|a lot|easily)? on; (live|do|go|manage|get by) without
        (cheap|cheaper|cheapest|easy|easier|easiest) for; room (to move)? on; (have|got) plenty of
        (easiest|cheapest) (thing|1)? to (give|concede); room to move; accommodate (you)? on
        (you be willing to|you willing to|can you|easily) (give up|sacrifice)""",
    # Only if denied do these say anything: "I don't mind".
    "FUSS": """(mind|fussed|fussy|bothered|bother|picky|particular|hung up|precious|wedded)
        (an|a|a big|a huge|a major|much of a|much of an) (issue|problem|factor); difference
        strong (view|views|feelings|opinion|preference); feel strongly""",
    "MOST": """(most|top|highest|main|primary|biggest|first|chief|greatest|overriding|foremost)
        (mainly|mostly|primarily|chiefly|especially); number 1; all that
        (more)? than (anything|everything|any other|the rest|the others|all the rest) (else)?
        over (everything|anything) (else)?""",
    "LEAST": "least; lowest; last; bottom; smallest",
    "LESS": "less; lesser; little; low; lower; small; barely; hardly; slight",
    "SECOND": "second; next; third; followed by; medium; middle; moderate; moderately; somewhat",
    "ALSO": "also; too; as well; equally; some",
    "ORDER": "in (that|this)? order; ranked; ranking; (from)? (most|highest) to (least|lowest)",
    "ASK": """tell (me|us); let (me|us) know
        (would like|would love|like|love|want|need) to (know|hear|understand|learn)
        curious; (wonder|wondering); share (with me|with us)? (your|what|which); say so
        help (me|us) (to)? understand; (helps|help|helpful) (me|us)? to (know|understand)""",
    "THEY": """thank you for; (i|we) (appreciate|understand|realize|realise|hear|gather)
        (most|many|other|some) (buyers|sellers|people|customers|suppliers)""",
    "IDLE": """at (the)? least; at most; most of (the|my|your|it); a little; no matter; take care
        in order (to|for); thank you; (tell|with|give|giving|offer|from|assure) you
        (so|as) you know; you should know; let you know; first of all; (good|fair|market) value
        (the|a) matter of; (no|not) (worry|worries); (at|the) first
        not only; (last|next) (offer|round|time)""",
}

SYNONYMS = (
    ("price", "pricing", "cost", "money"),
    ("salary", "pay", "compensation", "wage"),
    ("delivery", "shipping", "speed"),
    ("warranty", "guarantee"),
    ("volume", "quantity"),
    ("vacation", "holiday", "pto"),
    ("location", "site"),
    ("duration", "length"),
)
"""Each word of a group stands for an issue that has another of them in its name."""


@cache
def priority_phrases() -> Phrases[PriorityKind]:
    return Phrases.of(PATTERNS)
