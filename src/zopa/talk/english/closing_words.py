"""The words that may follow a deal or a walk, in the spelling of `words`.

There are too many ways to call a deal off to list them, so these list what is harmless. The last
few patterns only limit what a message that confirms the deal may say besides.
"""

import re

from zopa.talk.english.words import word_set


def _any_of(patterns: str) -> re.Pattern[str]:
    """Each line is another choice, and matches whole words."""
    either = "|".join(line.strip() for line in patterns.strip().splitlines())
    return re.compile(rf"(?<![^ ])(?:{either})(?![^ ])")


_COURTESY = word_set(
    """, - : i me my we us our you your it this that the a an is are am was be been have has had do
    does did will would can to of for with in on at about and so then as too well just all much such
    ok yes sure fine good great nice cool fair right sounds seems thank appreciate appreciated get
    welcome glad happy pleased pleasure hope hopefully wish luck best regards kind sincerely dear go
    sir madam man buddy friend dude mate bro hi hello hey bye goodbye take care day night weekend
    week time rest life wonderful lovely safe likewise same again anyway understand understood let
    understanding patience patient help talking chatting speaking meeting negotiating negotiation
    conversation business work working out future action know see hear make come able reach next
    guess suppose feel free deal agreement agree agreed sale buy buyer seller around anything by"""
)
CLOSING = _COURTESY | word_set(
    """$ should may got getting give going goes makes made making comes coming came seeing looking
    forward there here what when where which how any everything something them they these those both
    each together from up over after within into or now today tonight tomorrow soon shortly asap
    morning afternoon evening noon pm monday tuesday wednesday thursday friday saturday sunday month
    minute minutes min mins hour hours days few year immediately away whenever anytime later early
    finally already once also perfect excellent awesome amazing fantastic terrific brilliant sweet
    beautiful exactly absolutely indeed yay enjoy enjoyed love loves like excited thrilled delighted
    grateful gratitude sincere deepest generous helpful helps easy smooth fun news relief bless stay
    congratulations fast quickly flexible flexibility willingness cooperation productive successful
    mutually mutual beneficial reasonable satisfied comfortable sense believe feels willing ready
    available drive hard bargain accept accepting acceptable terms compromise trade transaction idea
    purchase buying reached settled set done doing complete completed confirm confirmed confirming
    finalize finalized final close closing wrap lock proceed move moving ahead start started begin
    starting step steps process plan works worked way yours mine new home send sending sent email
    text call message contact number phone details information info address location place house
    door outside meet head heading swing arrive pick picking pickup collect bring drop deliver ship
    delivered delivery shipped load loaded pack truck pay paying paid payment cash card check cheque
    venmo paypal zelle transfer deposit money receipt invoice contract paperwork papers lease title
    documents keys sign signed signing draw prepare attached order code reference book booked handle
    booking schedule scheduled calendar arrange submit submitting put use serves prefer convenient
    question questions throw include included including either hand hands project item unit value
    quality condition promise choice aboard ride trip family kids town front tracking link clean
    cleaned touch point profit cost costs"""
)
PARTING = _COURTESY | word_set(
    """not no but sorry afraid unfortunately shame bad pity sad find finding search searching sell
    looking selling someone something else elsewhere other another 1 enough hard feelings suit loss
    yourself interest consideration offer trying though maybe perhaps if changes stopping decision
    suitable respect quit"""
)

_CLAUSE = r"(?: (?!but |if |sorry )[^ ,]+)*"
IDIOMS = _any_of(rf"""
    (thank you( so much| again)? for|i appreciate|can not wait|be ok if){_CLAUSE}
    ((glad|happy|pleased|delighted) (that )?we|(excited|look(ing)? forward) to){_CLAUSE}
    let (me|us) know (if you|once|when){_CLAUSE}|once i (get|receive) the|as soon as|how about
    if (you (want|like|need|have any)|(that|it) (works|helps|is (ok|fine))|anything){_CLAUSE}
    (no|not a) (problem|worries|rush|trouble)|not (regret|be disappointed|be sorry)|no , that is all
    do not (be late|forget|worry|hesitate)|not a (cent|penny|dime|dollar) (more|less)|^sold(?= ,|$)
    (my|our) \w+ (will|is going to) (love|come|be (so )?(happy|thrilled))|keep an eye out
    cash only|in cash|not (accept|take) (cheques|checks|cards)|(any|every)thing else|back door
    (no|without any) (\w+ )?(fees?|charges?|costs?)|free (of charge|shipping)|off work|half way
    (tax|shipping|fees?) (is |are )?(included|free)|(including|waive|waiving)( \w+){{1,3}}|stop by
    (include|throw in) the extra|the extra (\$ )?[0-9]+|plus i|not had (a|any) (problem|issue)s?
    have a \w+ 1|(what do|anything) you (need|think)|i think(?= that | it | this | you | we )
""")
"""These are harmless as a whole, whatever their words."""

HANDOVER = _any_of(
    r"""
    (send|get|have|grab|draw|prepare|sign|bring|hand|give|email|pay|transfer|handle|finalize|with)"""
    r"""( \S+){0,3} (contract|invoice|paperwork|agreement|lease|deposit|payment|cash|address|keys)
    (send|hand|bring) (it|them) (over|round)|load it|submit( \w+)? (offer|deal)|pick (it |them )?up
    come (by|over|get)|(be|head) (there|over)|do not be late|i expect you|(go|went) ahead|on my way
    see you(?! around)|next steps?|get (\w+ )?(started|signed|booked|scheduled|loaded|done|over)
    (have|get) (it|them) ready|ready to sign|here is (your|the) (\$|money|cash)|here you go
    can (have|take) it|i (can|will) (come|collect|deliver)|my address|(send|hand) \w+ the title
    (when|where|what time|how) \w+ (i|you|we)( \w+){0,2} (come|meet|pay|sign|start\w*|move|deliver)
"""
)
"""To go on to one of these confirms a deal."""

AHEAD = _any_of(r"""
    (ok )?(i|we) (will|can) (be (there|here|over)|bring|get it|have it|send|meet|text|wrap|throw)
    you will|(i )?hope you|enjoy|have (a|fun)|(when|where|what time) (can|will|do|is|are|should)
    do you (need|want|have)|let me know|it (is|was|has)( \w+){0,3} (great|good|nice|well|perfect)
""")
"""A plain sentence that opens so is about the handover, whatever else it names."""

WARNING = _any_of(r"""
    (sorry( again)?|apologi[sz]e) (for|about|to be)( (?!but |cancel|back\w* out)[^ ,]+)*
    (^|(,|and|but|just|or|so) )(do not|make sure) .*|(but )?(you|it|i) (had |would )?better .*
    (but )?(before i|or (i|we|else|the|you)|otherwise|only because|i expect|be quick|hurry) .*
    (if|provided|long as) (i (find|see)|there is|it (is not|breaks)|you (do not|mess|screw)) .*
""")
"""Apologies and warnings, which a message that confirms the deal may put in any words."""

TURNS = word_set(
    """not no but however though although only sorry need must without when more less pass keep luck
    wait change mind other elsewhere"""
)
CONDITION = _any_of("if|unless|assuming|provided|providing|long as|once|until|conditional")
OWN_CONDITION = _any_of(r"(if|long as|once) (you|that|it|we|i)")
CHARGES = _any_of(r"""
    plus|minus|extra|additional|add|added|on top|fees?|surcharge|tax|taxes|vat|charges|billed
    postage|shipping (is|will|costs?)|separate(ly)?|refund|half|double|grand|knock|at cost
""")
"""These may change a price without a figure."""

NEW_PRICE = _any_of(r"""
    your (price|number|figure|offer)|that price was|match|split|(come|go) down|off the table|total
    discount|cheaper
""")
_PERSON = r"(\w+ )?(wife|husband|spouse|partner|boss|manager|bank|loan|client|board)"
PENDING = _any_of(rf"""
    (see|view|inspect|try|test|look at|check) (it|them|ride|drive)|viewing|inspection|mechanic
    think (it|about)|i think$|decide|committing|approval|approves?|signs? off|hold it|talk it over
    (if|once|until|assuming|ask|with|past) (my|our) {_PERSON}|subject to|pending|hypothetical\w*
    in theory|for review|talk (again|money|price)|without an? (sale|deal|agreement)
""")
"""These leave an offer or a deal waiting on something."""

TAKEN_BACK = _any_of(rf"""
    (?<!for )(my|our|the) {_PERSON}|(someone|somebody) else|(another|other) (buyer|seller|offer|1)
    (it|them|that|deposit|money) back|instead|after all|^wait|cancel\w*|back\w* out|hold (the|off)
    (going|went|gone) with the|(have|take) a look|says|told|discount|cheaper|on hold
""")
LATER = _any_of(r"""
    yet|tomorrow|later|\w{3,6}day(?<!today)|in the morning|(want|have|take) it
    (pass on|interested in) (?!(it|this|that|your|buying)\b)\w+
""")
"""After a no, these leave the door open, or refuse something other than the deal."""


def hands_over(words: list[str]) -> bool:
    text = " ".join(words)
    found = HANDOVER.search(text)
    return found is not None and "not" not in text[: found.start()].rpartition(",")[2].split()
