"""The words that tell closing talk from second thoughts, in the spelling of `words`."""

import re
from fractions import Fraction

from zopa.talk.english.numbers import amount
from zopa.talk.english.words import word_set


def _any_of(patterns: str) -> re.Pattern[str]:
    """Each line is another choice, and matches whole words."""
    either = "|".join(line.strip() for line in patterns.strip().splitlines())
    return re.compile(rf"(?<![^ ])(?:{either})(?![^ ])")


_CLAUSE = r"(?: (?!but |if |sorry )[^ ,]+)*"
_PERSON = r"(\w+ )?(wife|husband|spouse|partner|boss|manager|bank|loan|client|board|committee)"
_TO_HANDLE = "send|get|have|grab|draw|prepare|sign|bring|hand|give|leave|pay|transfer|handle|with"

# What bears a deal out.
HANDOVER = _any_of(
    rf"({_TO_HANDLE}|finalize|forward|email|text|want|take)( \S+){{0,3}} (contract|invoice|keys?|"
    r"""paper\w+|agreement|lease|deposit|payment|cash|money|address|title|check(book)?|receipt)
    (send|hand|bring|drop|deliver|load|wrap|pack|ring|hook) (it|them)|write it up|invoice (me|us|my)
    (submit|send|place|put in)( \w+)? (offer|deal|order)|pick (it |them )?up|(book|sign) (me|us)
    come (right )?(by|over|get)|(be|head) (there|over|by)|do not be late|i expect you|omw|booked
    see you(?! around)|next steps?|get (\w+ )?(started|signed|scheduled|loaded|done|over|moving)
    (have|get) (it|them) ready|(ready to|will) sign|here (is (your|the) (\$|money|cash)|you go)
    can (have|take) it|i (can|will) (come(?! down| up)|collect|deliver)|(my|your|the) address
    (when|where|what time|how) \w+ (i|you|we)( \w+){0,2} (come|meet|pay|sign|start\w*|deliver)
    on my way
    (send|bring|transfer|paid|take) (you )?(the|your) \$|(go|went) ahead(?! and)|put (me|us) down"""
)
AT_THAT_PRICE = _any_of("(at|for|pay) (that|your) (price|number|figure|amount|rate)")
ASKS_FOR_MORE = _any_of(r"you (\w+ )?(include|throw|add|cover|waive|give)")
TAKES_IT = _any_of("(take|buy) (it|them)|accept your offer")
COLLECTING = _any_of(r"pick(ing)? ?(it |them )?up|come|collect|(pay|with|in) cash")
PLANS = _any_of(r"""
    bring|book\w*|schedule\w*|come (on|by|over|any)|sign|paid|buy|purchase|order|start\w*|invoice
    approved?|confirmed|total|sold|done|do it|it (is|will be)(?= ,|$)
""")  # beside the price, these commit to it
CLOSING = _any_of(r"""
    ok|yes|sure|welcome|glad|happy|pleas\w+|hope|love|likewise|you too|take (good )?care|splendid
    wish\w*|appreciate|soon|forward|congrat\w+|safe(ly)?|have (an? \w+ (day|time|trip)|fun)|ship\w*
    excited|excellent|today|tonight|tomorrow|\w{3,6}day|weekend|morning|afternoon|evening|noon|[ap]m
    minutes|hours?|address|cash|text|call|ready|order|sen[dt]|bring|meet|confirm\w*|arrange|works?
    deliver\w*|where|when|(what|how) \w+|will do|(i|we|they|you|it) will|too$|anytime|code|you take
""")  # closing talk has one of these, unless it has a yes, thanks or a goodbye

# What only looks like a doubt.
IDIOMS = _any_of(rf"""
    (thank you( so much| again)? for|i appreciate|can not wait|be ok if|(sorry|advance) if){_CLAUSE}
    ((glad|happy|pleased|delighted) (that )?we|(excited|look(ing)? forward) to){_CLAUSE}|if you can$
    let (me|us) know (if you|once|when){_CLAUSE}|once i (get|receive) the|as soon as|how about
    if (you (want|like|need|have any|do not mind)|(that|it) (works|suits|is ok)|any\w+){_CLAUSE}
    (if|long as) you (can )?(pick (it |them )?up|come|collect|pay cash)|(any|every)thing else
    (no|not a) (problem|worries|rush|trouble)|not (regret|be disappointed|be sorry)
    not ((to )?be late|forget|worry|hesitate|at all|bad|thank you)|(include|throw in) the extra
    ((my|our) \w+|s?he) (will|is going to) (love|come|be (so )?(happy|thrilled))|^sold(?= ,|$)
    cash only( ,)?( i am afraid)?|not (accept|take) (cheques|checks|cards)|back door|free of charge
    (no|not a?|without any) ?(\w+ ){{0,2}}(fees?|charges?|costs?)( \w+){{0,5}}|off work|half way
    (tax|shipping|fees?) (is |are )?(included|free)|(including|waive|waiving)(?: [^ ,]+){{1,5}}
    not (\w+ ){{0,3}}(a|1|another) (cent|penny|dime|dollar){_CLAUSE}|why do not you|at once
    i think(?= that | it | this | you | we | \$ | i can )|plus i|not had (a|any) (problem|issue)s?
    ^(the|an?) (\w+ ){{1,3}}((is|are) (all )?(yours|fine$|included$)|been sent)
    (what do|anything) you (need|think)|(hope i did|enjoy){_CLAUSE}|no , that is (all|everything)
""")
WARNING = _any_of(rf"""
    (sorry( again)?|apologi[sz]e) (for|about|to be)( (?!but |cancel|back\w* out)[^ ,]+)*|but if .*
    (^|(,|and|but|just|or|so) )(do not(?! (send|ship|bother|come|start|order))|make sure){_CLAUSE}
    (but )?(\w+ ){{0,4}}better (be|not|have|make|look|work|start|mean|get|show|do) .*|hurry .*
    (but )?(before i|or (i|we|else|the|you)|otherwise|only because|i expect|be quick) .*
    (provided|long as) (you do not|it is not|there is no\w*) .*
""")  # apologies and warnings, which may be put in any words once the parties have haggled
OWN_CONDITION = _any_of("(only )?(if|long as|once|provided) (you|that|it|we|i)|(but )?you have to")

# Doubts, from the faintest to the firmest. Bad news is told in the past tense, or of someone else.
_GOOD_NEWS = r"\w*eed|hundred|apprec|pleas|exc|attach|deli|incl|confirm|sign|prepar|receiv|discuss"
NEWS = _any_of(rf"""
    ^(my|our|the|an?) (?!it|[0-9$]|\w+ will be|address|number|pleas|man|friend|lot|ton|final|exc)\S+
    ^(s?he|something) (?!will be)\S+|^(?!it|that|this)\w+ is \w+ing|got(?! it| you| a \w+ deal)
    (?<!is )(?<!be )(?<!it )(?<!am )(?<!are )(?<!you )(?<!fully )(?<!so )(?!{_GOOD_NEWS})\w{{3,}}ed
    sold|bought|found|gave|given(?! the)|lost|took|went|gone|came|fell|spent|said|had|broke\w*|meant
""")
YET_TO_BE = _any_of(r"(will|(have|get) (it|them)) (?:(?!that|wh|bec|since|i )\S+ ){0,6}\w+ed")
TURNS = _any_of(r"""
    if|unless|once|until(?! \w+day)|not?|but(?! ok)|though(?!$)|only|sorry|(i|we) (need|must)
    without|more|less|pass(?! by)|keep(?! an eye)|change|mind|other|first(?! \w)|selling|stay\w*
    too (quick|fast|hasty|soon|much|far)|going to (use|be \w+ing)|have to|wait|till
""")
DENIAL = _any_of(r"""
    not (be able to |going to |be )?(go through|buy|take|pay|afford|sell|proceed|collect|coming)\w*
    (i|we) \w+ not(?= ,|$)|not (want|need|do) (it|this|that)|however|although|^but (?!ok|i want)\w+
""")
BAD_NEWS = _any_of(rf"""
    (?<!for )(?<!at )(?<!to )(my|our|the) {_PERSON}|some(one|body)(?! who| to)|^wait|any ?more|says
    another (buyer|seller|offer|1)|(it|them|that|deposit|money) back(?! to you)|instead|told|forgot
    discount|cheaper|just (reali[sz]ed|noticed|found|heard|checked|measured|learned|saw)|different
    keep(ing)? it|elsewhere|round number|only have|other (shops?|stores?|places?|options?)|nobody
    quotes|wrong|pull\w* out|afraid|not be \w+ing
""")
CALLED_OFF = _any_of(r"""
    cancel\w*|void|back\w* out|after all|with (the other|another|a different)|(hold|hang) (off|on)
    on hold|hold the|withdraw\w*|veto\w*|reconsider\w*|revisit|reopen|relist\w*|postpone\w*|pause
    unfortunately|sadly|oops|bad news|snag|no longer|turns out|cold feet|sold (it|them)|round it
    declined|failed|denied|rejected|sarcas\w+|take back|wish i|undo|requote|(fall|fell)\w* through
    what (do|would) you (want|take)|(will|should|can) i (throw|.* too$)|^(do i look|am i|you think)
    only (if|when|once)|assuming|provid(ed|ing)|long as|conditional|had i|were you|not until
    ^ok (\S+ )?(if|once|unless|until)|let us negotiate|(go\w+|went) with the|(was|were) going to
    listed again|returned|off the table|new (figure|price|quote)|would sooner
""")
PENDING = _any_of(rf"""
    (see|view|inspect|try|test|look at) (it|them|ride|drive)(?! \w+s\b)|viewing(?! them)|inspection
    (have|take) a look|check it out|mechanic|think (it|about)|(i|to) think$|or (decline|counter)
    (?<!your )approval|approves|(?<![gy] to )signs? off|(you |^)hold it|let me know$|know whether
    (if|once|until|assuming|ask|with|past|it to) (my|our) {_PERSON}|subject to|pending|evaluating
    hypothetical\w*|in theory|for review|talk (again|money|price|numbers|it over)|can approve
    might work|offers|on trial|no decision|discuss (it|price|the it|with)|keep working|overlap
    (not|before) commit(ting)?|without (an? )?(sale|deal|agreement|transaction|purchase|commit\w*)
    (?<!^)(?<!if you )decid(e|ing)|not? promis(es|ing)|^good to know$|^sold .* (ago|to an?)
""")  # these leave an offer or a deal waiting on something
CHARGES = _any_of(r"""
    plus(?! an? | some )|minus|(is|are|be|costs?|charge) extra|extra for|added|on top|fees?|vat
    surcharge|tax(es)?|charges|billed|postage|shipping (is|will|costs)|separate(ly)?|refund|double
    grand|knock (it|off|\$)|(pay|do|bring|send|other) half|half (now|price)|at cost|twenties|tens
    add (an? )?[0-9$]\S*|add (the|it|that)(?! to my)|^for (the|just|[0-9]+ \w+s)|on its own
    take (that|this) off|take it off$|(credit|subtract)( \w+)? (that|it|the)|by itself|deduct
""")  # these may change a price without a figure
SURCHARGES = word_set("plus extra additional another add fee fees surcharge tax top")
QUALIFIED = _any_of(rf"[0-9]\S* (plus (ship|tax|vat|post|fee)\w*|if (my|our) {_PERSON})")
IN_PARTS = _any_of("deposit|retainer|upfront|advance|due (at|on)")
EXCLUDES = _any_of(r"(not|nor) (includ|count)[^,]*$|exclu[^,]*$")
NEW_PRICE = _any_of(r"""
    your (price|number|figure|offer)|that price was|match|split|(come|go) down|keep the|we first
    discount|cheaper|total|(asking|full|list|original) price|you (quoted|said|asked|offered|gave)
""")
BARGAINING = _any_of(r"""
    deal|trade|(th\w+|my) offer|price|agree\w*|accept\w*|interested|works?|fair|do that|yes or no
    (what|how) (about(?! i | we )|do you|would you)|forward|proceed|lower
    (?<=\$ )[0-9]\S*|that (be|do|ok|sounds|possible|happen)|it going to be|open to|doing this
""")  # a question without any of these is about something else
_RATE = re.compile(r"([0-9]\S*) (?:\$ |dollars |bucks )?(?:an?|per) (?!month|year)([a-z]+)")
_SEVERAL = _any_of(r"""
    [0-9]\S* (\$ |dollars |bucks )?(each|apiece|a piece)|a month.{0,300} (all [0-9]+|no interest)
    (take|have|buy|want|need) (all |the )?[2-9](?= of them| of those| at| ,|$)|prepay|other half
""")

# After a no.
PARTING = _any_of(r"""
    sorry|shame|pity|bad|underst\w+|free|luck|loss|worries|problem|suit|hope|wish|care|best
    fair|well|likewise|you too|happens?|have a|relist\w*|cancel\w*|not?
""")
LATER = _any_of(r"wait|again|unless|tempt\w+|maybe|perhaps|might|hold on|(i|we) can (?!not\b)\w+")
ASIDE = _any_of(r"""
    yet|tomorrow|tonight|later|\w{3,6}day(?<!today)|the morning|(i want|take) it(?! to)|let me know$
    open to|come back with|(something|do) better|for now
    back soon|just the|see you(?! around)|(pass on|interested in) (?!it|th[ia]|your|buying)\w+
""")  # even within the no, these leave the door open, or refuse something other than the deal


def is_for_several(price: Fraction, since: str, whole: str) -> bool:
    """Whether a price is for each of several things, by the words `since` it and the whole log."""
    units = {unit for rate, unit in _RATE.findall(whole) if price < 2 * (amount(rate) or price)}
    counts = (rf"[0-9] (?!an? |per )(\w+ ){{0,3}}{unit}" for unit in units)
    return bool(_SEVERAL.search(since)) or any(re.search(count, whole) for count in counts)


def hands_over(words: list[str]) -> bool:
    text = " ".join(words)
    found = HANDOVER.search(text)
    return found is not None and not re.search(r"\b(not|need to)\b[^,]*$", text[: found.start()])
