"""The forms of sentence in which a figure is the speaker's own limit.

A form is a regular expression over whole words, one form to a line. A word in capitals is a class
of `limit_phrases`, `#` is the figure in question, PRICE is any other price, STOP or QUESTION ends a
sentence, and `<name>` stands for one of the `_PARTS`.
"""

import re
from functools import cache

_PARTS = {
    "start": "STOP | QUESTION | BREAK | COLON",
    "end": "STOP | QUESTION | BREAK | GIVEN",
    # No gap holds a denial, a comparison or the other side, so each form stays with its subject.
    "gap": "(<word> | CAN | MAY | PAY | GO | ONLY | ANY | TOMAKE){0,6}",
    "verbs": "(<word> | ME | CAN | MAY | PAY | GO | ONLY | ANY | IS | HAVE | NEED | BUDGET){0,7}",
    "clause": "((?! <start>) <any>){0,7}",
    "bare": "(ME | IS | HAVE | ONLY | MAX | MIN | MAY | at | of | the | a | an | with | that){0,5}",
    "topic": "((for | on | of | in | per | to | TOMAKE | here | right | today) <gap> (ME <gap>)?)?",
    "is": "(CAN? IS | COLON | of | at | which IS){1,2} (ONLY | UPTO | ATMOST)?",
    "my": "ME (ONLY? HAVE (a | an)?)? ((?! the) <word> | MAX | MIN | MAY | CAP | PAY){0,2}",
    "extreme": "(the | ME)? (MOST | MAX | MIN | UPTO | BUDGET | FLOOR) (<word> | GO){0,3}",
    "limit": """<my> (BUDGET | FLOOR | (MAX | MIN) (<word> | GO){0,2}) <topic>
        | <extreme> ME IS? (CAN | MAY | HAVE | NEED) (<gap> ME)? <gap> <word>{0,6}
        | the? (MAX | MIN | BUDGET | FLOOR) <word>{0,3} (for | to | on) ME <word>?""",
    "cost": """(<my> COST | (?<! YOU) (the | a | <my>)? (OWNCOST | EVEN)) <topic> <word>{0,2}
        | what <word>{0,3} (COSTME | ME PAID) <gap>""",
    # From a figure to a name for it: "40 is", "40, which is", "I offer 40. That is".
    "named": """# <topic> (IS | BREAK | which IS)
        | <standing> (that | this | it | which) (<word> | GO)? IS at?""",
    "standing": "# ((?! PRICE | too | BEYOND) <any>){0,14}",
    "reaches": "PAY | GO | ANY | MAY | IS | for | price | amount | down | drop",
    "quits": "<verbs> (QUIT | CANNOT | IS too | IS BEYOND ME BUDGET)",
    "side": """shipping | delivery | postage | repair | repairs | fee | fees | tax | gas | fuel
        | parts | alone | servicing | maintenance | upgrade | upgrades | tires | tyres""",
    "own": """CANNOT | CAN (ONLY | PAY) | ONLY HAVE | BUDGET | FLOOR | MAX | MIN | CAP | MAY
        | (it | price) (CANNOT | NEED)""",
}

LIMIT = """
    <limit> ((BREAK <clause> BREAK (?= IS) | BREAK)? <is> | (COLON | QUESTION) (it IS)?) #
    <start> <bare> ((BUDGET | FLOOR) <bare> # <topic> | # <bare> (BUDGET | FLOOR)) (STOP | BREAK)
    ME (BUDGET (ONLY? GO to | UPTO) | MAX | MIN) # <topic> <end>
    <named> <limit> <end>
    ME (IS? HAVE (a | an))? # <word>? (BUDGET | FLOOR | MAX)
    ME <verbs> CANNOT <verbs> BEYOND (ME <word>? (BUDGET | FLOOR) of)? #
    ME <verbs> (CAN | MAY | NEED | BUDGET) (<verbs> <reaches>)? (UPTO | ATMOST) #
    ME (HAVE (UPTO | ATMOST) | <verbs> MAY (ME? to PAY | for | <gap> down to)?) #
    ME <verbs> NEED (<verbs> (ATLEAST | (IS | stay | keep) <word>? BEYOND) | it? BEYOND) #
    ME <verbs> (CAN | MAY | HAVE) <verbs> # <gap> BREAK? (ATMOST | MAX | MIN) <topic> <end>
    ME <verbs> NEED <verbs> # <gap> BREAK? (ATLEAST | ATMOST | MIN)
    <start> # (ATMOST | MAX | MIN) <topic> (STOP | BREAK)
    <standing> <start> (NOT | ME CANNOT (GO | PAY)) any? (FURTHER | BEYOND (that | it)?) <end>
    ME <verbs> (ONLY CAN? (GO | PAY) to? | ONLY HAVE | ONLY MAY <gap>) # (?! IF)
    (ME HAVE | there IS) # (to PAY | to HAVE | available | CAP | MAY | <word>? in <any> BUDGET)
    ME <verbs> CAP (ME | <word>{1,2})? (at | to | UPTO)? # | CAP at # for ME
    ME CAN <gap> ANY (BEYOND | from | down to | ATLEAST) #
    <start> (ANY | NOT) (BEYOND | UPTO) # <verbs> OK
    (ONLY <gap> OK | ME OK) <verbs> BEYOND #
    <start> <gap> BEYOND # <gap> BREAK{0,2} <quits>
    (ME | <start>) <verbs> QUIT <verbs> BEYOND #
    ME <verbs> QUIT (at | point IS) # <end>
    worth (UPTO | ATMOST)? # to ME | ME value <word>{0,3} at #
    (to | for) ME BREAK? <word>{1,2} IS worth (UPTO | ATMOST)? #
"""
"""A name for the limit, a refusal to pass it, the extent of what can be done, or what follows."""

ULTIMATUM = """
    IF <clause> BEYOND # <gap> BREAK{0,2} <quits>
    ME <verbs> QUIT IF <clause> BEYOND #
"""
"""The only limits that may follow an "if"."""

COST = """
    <cost> <is> #
    <named> <cost> <end>
    <start> at # ME ONLY? EVEN
    COSTME ONLY? #
    ME HAVE? ONLY? (PAID | BOUGHT <word>{0,3} (for | at)) #
    (BOUGHT <gap> COST of | (producing | making | building) <word>{0,3} COST) #
    (?<! YOU) (COST | took | takes) # TOMAKE
    ME # (COST | OWNCOST) | # (in OWNCOST | that? it? COSTME | that? ME PAID)
    ME HAVE? (put | HAVE) # PAID? (into | in it)
    ME NEED ATLEAST? # to (EVEN | cover ME COST)
"""

SIDE_COST = "<side> <clause> # | # <clause> <side>"
WITHIN_REACH = "ME CAN (PAY | GO to) #"

NO_LIMIT = """
    (IF | SUPPOSE) <clause> #
    CANNOT (GO | PAY) (YOU <any> of | YOU)? #
    CHANGE (UPTO | BEYOND | ATMOST | ATLEAST)? #
    # (FURTHER | off | CHANGE <end> | profit | apart | in profit | margin | BEYOND ME? COST)
    (?<! BEYOND) # (IS (too | BEYOND) | that? YOU SAY | (to | or | BREAK) PRICE <end>)
    (BEYOND | near | nearing | approaching | close to | within) <my> (BUDGET | FLOOR | COST) at #
    for the? (shipping | delivery | repairs | fees | parts | upgrades) IS #
"""
"""It is supposed, a difference, refused, one end of a range, or for something else."""

AT_COST = "(?<! NOT) (?<! CANNOT) (EVEN | NOPROFIT | (IS | at | match | matching) <cost>)"
"""It hints that a price, which is named elsewhere, is the speaker's cost."""

AS_FACT = "PAY | BUDGET | value | (MAY | CAP | HAVE | MAX) (?! <any>* GO)"
BY_BUDGET = "(GIVEN | that IS) <my> BUDGET"
"""The first within a limit's own words, or the second near them, makes a budget of a bound."""

UNSPOKEN_ME = "((?<= STOP) | (?<= BREAK) | (?<= COLON)) the? (?= <own>)"
"""The start of a clause whose subject is left out, as in "Budget: 40"."""

_ANY_WORD = {"word": "[a-z]+ ", "any": "[^ ]+ "}
_PIECE = re.compile(r"<([a-z]+)>|([A-Za-z]+|#)|\s+")


@cache
def forms(text: str) -> re.Pattern[str]:
    """It matches words that each end in a space. Compiling waits until a message has a figure."""
    return re.compile(f"(?<![^ ])(?:{'|'.join(map(_spelt_out, text.strip().splitlines()))})")


def _spelt_out(form: str) -> str:
    def piece(found: re.Match[str]) -> str:
        if name := found[1]:
            return f"(?:{_ANY_WORD.get(name) or _spelt_out(_PARTS[name])})"
        return f"(?:{found[2]} )" if found[2] else ""

    return _PIECE.sub(piece, form)
