"""The English that the reader knows. The longest phrase wins, and then the one listed last.

Phrases are in the spelling of `words`: "I couldn't really" is `i can not`, and "proposal" is
`offer`. `(a|b)` is a choice, and `(a|b)?` may be left out.
"""

import re
from functools import cache
from typing import Literal

from zopa.talk.english.phrases import Phrases

PhraseKind = Literal[
    "pause", "but", "or", "if", "else", "not", "doubt", "subject", "ask", "report",
    "accept", "can_do", "accept_verb", "deal", "proviso", "approve", "fair", "yes", "praise",
    "thanks", "close",
    "no", "refuse", "decline", "no_deal", "walk", "farewell", "hedge", "stall", "haggle", "unnamed",
    "retract",
    "offer", "suggest", "wish", "limit", "compare", "fact", "quote", "instead", "change",
    "same", "amend", "own", "idle",
    "figure", "option", "part", "issue",
]  # fmt: skip

_WE = "(i|we)"
_WILL = (
    "(will|can|would|am willing to|are willing to|would be willing to|am happy to|are happy to"
    "|will be willing to|would be more than willing to|would be happy to|would be able to"
    "|am ready to|am prepared to|am able to|am pleased to|am glad to"
    "|would like to|would love to|am going to|will have to|have decided to|will go ahead and"
    "|can only|will only|will just)"
)
_THAT = "(that|this|that price|this price|that offer|this offer|your offer|your price|those terms)"
_GOOD = (
    "(good|great|fine|fair|ok|perfect|reasonable|acceptable|agreeable|doable|excellent|awesome"
    "|wonderful|fantastic|amazing|workable|cool|lovely|justified|manageable|brilliant|terrific|nice"
    "|ideal)"
)
_FAIR = "(fair|good|great|reasonable|fine|decent|acceptable)"
_IS = "(is|are|sounds|seems|looks|would be|will be|should be|feels)"
_BIT = "(a bit|a little|a little bit|a tad|kind of|kinda|awfully|awful|way|rather|slightly)"
_DEAR = "(high|low|steep|much|expensive|pricey|little|cheap|costly|slow)"
_TERMS = "(offer|price|deal|terms|trade|split|amount|number|figure)"
_MUST = (
    "(will|must|have to|will have to|am going to|am going to have to|will just|need to|choose to)"
)
_EARLIER = "(original|first|earlier|previous|initial|opening|old)"
_MOVE = "(go|come|get|going|drop|budge|move)"
_SETTLE = "(live with|work with|swing|go with|go for|settle for|stretch to|pay)"
_GO_ON = "(proceed|move forward|move ahead|go ahead|go forward|sign|commit|finalize|close)"
_GOING_ON = "(moving forward|moving ahead|proceeding|going ahead)"
_SALE = "(deal|trade|purchase|sale|transaction)"
_RIVAL = "(another|a different|the other) (seller|vendor|supplier|buyer)"
_AGREEMENT = "(a deal|an agreement|agreement|terms|a compromise)"

PATTERNS: dict[PhraseKind, str] = {
    # The joints of a sentence.
    "pause": ", ; - ; : ; so; because; since; then; as (i|it|you|we|that|this); which; while",
    "but": "but; however; though; although; except; unfortunately; sadly",
    "or": "or; either; alternatively",
    "if": """if; unless; (provided|providing) (that|you|i|we|it|the); assuming
        (as|so) long as; on (the|1)? condition
        only (if|when); depending; subject to; in case; suppose; contingent; whether; until
        for (a new 1|1 with|1 without|1 that); once (you|the|we|it); as soon as
        but you (have to|must|will have to|need to); pending; had (i|we); were (i|we|it)""",
    "else": "otherwise; or else; before i; or (i|we) (will|am|are|have|walk)",
    "not": "not; neither; nor; nothing; without; hardly; no need",
    "doubt": """not (think|believe|see|sure|know|feel|seems|look like); doubt; no way (i|we|that)
        wish (i|we) can""",
    "subject": f"{_WE}; you (can|will|get|take|keep|may)",
    "ask": """(can|would|will|do|did|are|have|should) you; (can|do|should|may|will) (i|we)
        (is|does|has|was|will|would|did) (it|that|this|there); what; how; when (can|will|would|do)
        where; why; any chance""",
    "report": f"""you (said|say|wrote|told me|mentioned); {_WE} (said|told you); (he|she|they) said
        you (think|feel|believe|claim); not that (i|we)
        (not|before i|before we) (say|saying|said); {_WE} (almost|nearly|wish|used to)
        {_WE} hope (we have|it is); {_WE} (understand|know|see|realize) (that)? you""",
    # Agreement, from the firmest to the faintest.
    "accept": f"""
        (we|you) (have|got|have got) (yourself|ourselves)? (a)? deal; we have an agreement
        is a deal; (it|that|this) is a deal; (i am|we are) in at; shake on it
        (sounds|looks|seems) like a (deal|plan); done deal; deal (accepted|done)
        it is (a done deal|a sale|settled); agreed; (is|are|offer) accepted
        {_WE} {_WILL} (take|do|go with) (that|this|the|your) (deal|offer|price|trade)
        {_WE} {_WILL} take (it|that|them); (i|we) will buy (it|them); consider it (done|sold|a deal)
        {_WE} {_WILL} {_SETTLE} (that|this|it); {_WE} {_WILL} meet you there; you got your price
        (i am|we are) (comfortable|good|fine|ok) {_GOING_ON}
        {_THAT} (works|will work|would work|should work|can work|will do|suits me)
        (works|work|will work|would work) (fine|well|great|just fine)? for (me|us)
        {_GOOD} (by|with) (me|us); is (acceptable|agreeable) to (me|us); suits (me|us)
        let us (do|go with) (it|that|this); let us (shake on it|call it a deal)
        let us (close|finalize|finalise|complete|seal|make|do|proceed with) (the|this) {_SALE}
        (it is|they are) (all)? yours; you got it; you are on; count me in
        (book|sign) (me|us) (in|up); consider (it|us|me|yourself) (booked|hired); you are hired
        (happy|glad|pleased|thrilled|delighted) to accept; (i am|we are) sold; that settles it
        you (have|got|have got) (the job|yourself a buyer); just do it; (that|this) can work
        (i am|we are|i would be) (fine|ok|good|happy|on board) with ({_THAT[1:-1]}|it)
        (we are|i am) (in agreement|on board); we have reached (a deal|an agreement)
        let us (finalize|finalise|lock) (it|this|that|in); let us ({_GO_ON[1:-1]}|go for it)
        (i am|we are|i would be) (happy|ready|glad|pleased|willing|prepared) to {_GO_ON}
        {_WE} {_WILL} (go ahead|move forward|proceed); go on (,)? then; go ahead on that
        let us wrap (it|this) up; you win; have it your way; {_WE} can (accommodate|commit to) that
        {_WE} {_WILL} (pay|buy at|sell at|buy it at|sell it at) (that|that price|this price)
        {_WE} {_WILL} (let it go|do it|sell it|take it) (for|at) that; here is your (money|cash)
        (it|that|this) has my (vote|support); {_WE} will take you up on; it is doable""",
    "can_do": f"""{_WE} {_WILL} (do|manage) (that|this|it)
        {_WE} {_WILL} make (that|it|this) work""",
    "accept_verb": f"""{_WE} (do)? (accept|agree); (i|we|and) {_WILL} (accept|agree); and accept
        i am accepting; {_WE} (support|back|second|vote for)""",
    "deal": "deal; i am in; sold; accepted; accept; agree; done",
    "proviso": """(and|then) (we|you) (will|would|can)? (have|got|have got) (yourself)? a deal
        (and|then) (it is|they are|she is|he is) (a deal|yours|all yours)
        and (we are|i am) (good|square|in); and i will (take it|accept|agree)""",
    "fair": f"""{_IS} (a|an|just|more than|so|absolutely)? {_GOOD}; it (is|will be)
        (works|work|will work|would work|will do); is no problem""",
    "approve": f"""
        {_THAT} {_IS} (just|more than|absolutely)? {_GOOD}; (it)? (sounds|seems) {_GOOD}
        ({_THAT[1:-1]}|it)? (sounds like|seems like) a {_GOOD} (deal|price|offer|plan|compromise)
        {_THAT} is a {_FAIR} (deal|price|offer|compromise|trade|split|counter offer)
        a price (i|we) can (work with|live with|accept|agree to); fair enough
        that is (correct|right); sounds (about)? right; (it|that) (will|would) be (fine|ok); why not
        (i|we) can (do|manage) so; (i am|we are) (fine|ok|good|happy|comfortable) with
        i like (that|the) (deal|offer|price)""",
    "praise": f"{_GOOD}; sweet; {_FAIR} deal; k; confirmed; correct",
    "yes": """ok; yes; sure; absolutely; of course; all right; no problem; whatever
        i (guess|suppose)""",
    "thanks": "thank you (a lot)?; (i)? appreciate it; much appreciated",
    "close": """
        (pleasure|nice|good|great|thank you for) (doing|to do) business; see you; enjoy
        thank you for (the|your) (deal|business|purchase|sale); thank you for accepting
        (glad|happy|pleased) (that)? we (can|have|were able to)? (agree|agreed|reach|reached|came)
        (glad|happy|pleased) (that)? we can (make|come to|work); on my way; you will love
        let us (finalize|book it|sign|make it happen); get (it|this|that) done""",
    # Refusal, from the faintest to the firmest.
    "no": "no; sorry",
    "refuse": f"""
        (too|to) {_DEAR}; {_BIT} (too|to)? (high|low|steep|much|expensive|pricey); no way; no can do
        (absolutely|of course|afraid|guess) not; not think so; (you can)? keep it then
        (fine|then|ok) (,)? keep it; is a lot; nobody (would|will); good luck getting
        not a chance; refuse; (except|not on) (the)? price; (the)? price is (an issue|a problem)
        (unacceptable|ridiculous|insulting|impossible|unreasonable|unfair|lowball); not happening
        (dream on|in your dreams|an insult|a joke); (be|are) (joking|kidding)
        (out of|over|above|beyond|exceeds|outside|outside of) (my|our) (budget|range|price range)
        (exceeds|above|over|below|under|beyond|lower than|less than) (my|our) (cost|costs|limit)
        (exceeds|below|under) (my|our|the) (maximum|minimum|production|floor); out of the question
        (a|at a) loss; not (good)? enough; not (possible|feasible|going to happen)
        not {_MOVE} (down|up)? (any|that|so|this) (low|high|lower|higher)
        not (afford|budge|support|vote for); not make (that|it|this) work
        (more|less|lower|higher) than (i|we) (can|want|wanted|have|was|am|would|had)
        not for (that|me); (i am|price is|we are) firm; stand firm""",
    "decline": """no thank you; (reject|decline|rejecting|declining|rejected|turn down)
        i give up; hard pass; forget it; (not|no longer) interested; (my|the) answer is no
        (would|will) (rather|sooner) keep it""",
    "no_deal": f"""no (deal|agreement|sale); (deal|sale|call it) (is)? off; changed my mind
        not (be able to|able to|going to)? (make|reach|come to|have|strike|find) {_AGREEMENT}
        not be (proceeding|buying|purchasing|selling|going ahead)
        agree to disagree; (an|at an)? (impasse|impass); (have to|must) say no; not be happening
        not (be able to)? (proceed|continue|move forward) with (the|this) {_SALE}
        hope you find (a|another|your|what|something|someone); turn it down; not going to agree
        too far apart; not (going|getting) anywhere; not (going to)? work out; take (that|it) back
        (withdraw|retract|cancel) (my|the|our) (offer|acceptance|deal|agreement); back out
        (cancel|cancelling|canceling) (my|the|our|this|that) (order|purchase|sale)
        thank you (anyway|anyways); (maybe|perhaps) (next|another) time; agreement in the future
        (if|should) you (change your mind|reconsider); (i am|we are) out; let this 1 go
        not think (we|i) (can|will|will be able to) (make|reach|come to) {_AGREEMENT}
        decided (not to|against); we can not agree; (am|are) going to quit
        not (be able to)? (come to|reach|agree on) (a price|a number|common ground)
        (good|best of|better) luck (with your search|finding|selling|next time|elsewhere)""",
    "retract": """jk; j per k; sike; (just|only|am|was) (kidding|joking); (scratch|ignore) that
        disregard; typo; my mistake; misread; misspoke; by (mistake|accident); (is|was) a mistake
        wrong (chat|person|number|price|button); (is|was|been) (cancelled|canceled); fell through
        already (sold|gone|bought); sold (it|them) to; (been|was) sold; out of stock; too late
        no longer (available|for sale|want|need|valid); (has|is) expired; nvm
        (it is|they are) gone; (someone|somebody) (else|just)? (bought|took|got|beat you to) it""",
    "walk": f"""
        {_WE} {_MUST} (walk|pass|withdraw|bow out|keep looking|move on)
        (to|will|must|and|just|am|are|we|i) (walk|walking) away
        (look|looking|go|going|shop|buy|sell it|buy it|try) (elsewhere|somewhere else)
        my (business|money) elsewhere; {_WE} {_WILL} (go|buy|sell|buy it|sell it) elsewhere
        (i am|we are) (walking|leaving the table)
        (end|ending|terminate|ending the|end the|end our|end this|ending this) (negotiation|talks)
        (end|ending|terminate) (the|our|these)? (negotiations|discussion); count me out
        {_WE} (walk|pass|quit|give up on this); action : quit; {_WE} {_WILL} go with {_RIVAL}
        (i am|we are) (done|finished) (here|negotiating|talking); (go|going|gone|went) with {_RIVAL}
        (find|wait for) (another|a different) (buyer|seller); (part|separate) ways""",
    "farewell": """(good|best of) luck; (thank you for|appreciate) your time; goodbye; bye
        business another time; wish you (luck|the best); have a (nice|good|great) (day|night|1)""",
    "hedge": """maybe; perhaps; might; (will|to|have to) consider; depends; tempting; hold on
        (getting|are) (closer|close); is a (good|great)? (start|starting point); worthless; useless
        noted; i (see|understand|hear you); let me see; 1 (moment|second|sec|minute)""",
    "stall": f"""think (about it|about that|it over); let me (think|check|consider); sleep on
        (i will)? (get|come) back to you; (talk to|ask|check with|run it by) my; not yet
        {_WE} will (let you know|decide); keep (it|that) in mind; (let me)? see what i can do
        {_WE} will (have|take) a look; the viewing; second thoughts; let (me|us) know by
        in principle; before (i|we) (decide|commit); on second (thought|thoughts)""",
    "haggle": """(go|come|get|going|coming) (any|a bit|a little)? (lower|higher|down|up|closer)
        (lower|reduce|drop|raise|increase|improve) (the|your|it|that); do (any)? better
        (better|lower|higher|best|lowest) (price|offer); negotiate; negotiable; wiggle room
        cheaper (price|1); make (me)? an offer; can you do (any)? better
        counter; what is the (least|lowest|most)""",
    "unnamed": f"""split the difference; in the middle; halfway; half way; (full|list) price
        {_WE} {_WILL} (pay|do|give you) (the|your) (asking|listed) price
        (pay|do|take|give you) (the|your)? (full|asking|list|listed|original) price; half price
        (your|my|the) {_EARLIER} (plan|{_TERMS[1:-1]})""",
    # What is said of a figure or an option.
    "offer": f"""
        {_WE} {_WILL} (do|go|pay|give|offer|take|sell|buy|meet|come|settle|let|drop|lower|part)
        {_WE} {_WILL} (manage|swing|make it|propose|suggest|raise|reduce|spend|purchase|provide)
        {_WE} {_WILL} {_SETTLE}; (bringing|bring) (it|the price|the total) (down|up)? to
        {_WE} {_WILL} (quote|honor|say|charge|approve); (flat|total|my) (fee|rate) (of|to)
        {_WE} {_WILL} (spare|send|transfer|wire|commit to); (i am|we are) (listing|looking to get)
        (would|will) (cost|run) you; (comes|brings it|brings the total) to; (the|your|new) total is
        {_WE} (propose|offer|suggest|counter|ask|insist on|need|want|require|will need|would need)
        (i am|we are) (offering|proposing|asking|selling); (my|our) (new|final|best|last)? offer
        (my|our|the) (asking)? price is; (yours|it go) for; you can have; consider doing
        (do|pay|give|offer|take|sell|buy|settle|meet|propose|purchase|afford|go|spend|have it)
        manage; (lowered|reduced|dropped|raised|increased) (the|my) (price|offer) to
        my (initial|opening|starting) (asking)? (price|offer) is
        (stretch|raise|increase|lower|reduce) your (budget|offer|price) to
        (go|come|drop it|lower it|bring it|raise it) (down|up)? to; counter with; call it
        agree (to|on); made it; put me down for; (holding|staying|sticking|stay|stick) (at|with)
        (have|has|need|needs) to be; only (at|for); down to; (price|offer) (remains|stays|stands at)
        (move forward|proceed|commit|agreement|booking|hold the price|hold firm|firm) at
        (stretch|bump it|knock it|take it|get it) (up|down)? to
        (deliver|ship) (it|them)? (to you)? for; (close|make|do) (the|this|a) deal (at|for)
        (lower|reduce|drop|raise) (the|my) (price|rent|offer) to; (finalize|close|settle) (at|for)
        meet (me|you)? (in the middle|halfway|half way) at; split the difference at""",
    "suggest": """(how|what) about; what if; how (does|is|would); why (not|do not) (we|you|i)
        (would|will|can|do) you (be willing to|be able to|like to|consider)? (take|accept|do|go|pay)
        (would|will|can) you (be willing to|be able to)? (sell|buy|settle|meet|consider|agree)
        are you (willing|able) to; would you be (willing|able|interested|ok|open); let us
        (can|will) we (do|settle|agree|say|meet|make it|go|consider)
        what (do|would) you (say|think); and (would like to)? (propose|suggest|counter with)
        would (you|it) (be ok|mind) if (i|we); is it ok if (i|we)
        make (it|that); (my|our) (final|best|last) (offer|price) is""",
    "wish": """(hoping|hope|hoped) to (stay|keep it) (under|below|around)
        (hoping|hope|hoped|thinking|looking for|looking to|prefer|ideally|aiming|wanted)
        (i|we) would (like|love); closer to; more like; (i|we) have it (listed|priced|posted)""",
    "limit": f"""at (least|most); (lowest|highest|most|least|best) (i|we); as (low|high) as; up to
        (my|our) (budget|limit|max|maximum|minimum|floor|ceiling|bottom line)
        (max|maximum|minimum|limit); not {_MOVE} (down|up)? any (lower|higher) than
        (no|not) (more|less|lower|higher) than; only have; all i (have|can); tops; firm
        (and)? not a (cent|penny|dime|dollar) (more|less); my final
        take it or leave it; willingness to (pay|sell)""",
    "compare": """(lower|less|more|higher|cheaper)? than; below; under; above; over; beyond; past
        (less|lower) (that|then); exceed; surpass""",
    "fact": """(cost|costs|costing|paid|spent|invested|bought|purchased|worth|valued|value|retail)
        (retails|msrp|listed|listing|posted|priced|advertised|originally|normally|usually|sells)
        (selling|going|goes|sell|go) (new|online); (going|goes) for
        (deposit|fee|fees|profit|margin)
        (save|saves|saving|lose|losing); (brand)? new (it is|they are|1 is|ones are); market
        (offered|offering) me; (other|another) (offer|offers|buyer|seller|supplier|quote|quotes)
        blue book; (someone|somebody) (else)? (is offering|offered)
        (have|had|got) (an offer|offers); got (it|them|this) for; new for
        (i|we) sold; (reference|number|code|address) is
        would have (liked|preferred|loved|wanted); to (produce|make|fix|replace|repair); elsewhere
        (within|in|under|below|fits|fits within|meets) (my|our) (budget|limit|maximum|max|range)
        your (budget|limit|maximum|max|minimum|willingness)""",
    "quote": f"""your (last|latest|new|final|counter|current|revised|generous|asking)? {_TERMS}
        you (are|were) (asking|offering|proposing); you (offered|proposed|asked|suggested|want)
        the (proposed|offered) {_TERMS}; (thank you|appreciate you) for (the offer|coming|offering)
        (my|our) (original|first|earlier|previous|initial|opening|last) {_TERMS} (of|was)
        {_WE} (offered|proposed|asked|started at|was asking)""",
    "instead": "instead of; rather than; (down|up)? from; compared (to|with); versus; vs",
    "change": """off; less; more; extra; additional; another; cheaper; lower; higher; discount; by
        knock (off)?; take off; add; plus; apart; difference""",
    "same": """same; the rest; (everything|all) else; other terms; unchanged
        (keep|keeping|stays|stay); as (before|is|it is|they are|they stand); remaining terms
        no other (change|changes); (otherwise)? identical; (same|same terms) otherwise
        otherwise (the same|unchanged|as before); on your terms; nothing else changes""",
    "amend": "instead; as you (proposed|said|suggested); change; switch; swap",
    "own": "(as in|as|of) my (last|previous|earlier) offer; as i (proposed|offered)",
    # Words that only look like the above.
    "idle": f"""
        (no|not a) (worries|rush|pressure|doubt); not (bad|a problem|too bad|a bad|only|mind)
        (good|great|perfect|excellent|fine) (condition|shape|morning|afternoon|evening|day)
        (it|everything|they|all) (works|work) (great|fine|well)?; (big|great) deal of; deal with
        {_WE} (agree|accept) (that|with) (you|it|the|your|my|we|i|this|there); (make|made) sure
        {_WE} agree (,)? (it|the|you); if (you|that) (want|like|wish|helps|are interested); for sure
        not wait; not (beat|go wrong|regret|be disappointed|argue with|say no to|refuse|resist)
        pick (it|them)? up; (drop|dropping) (it|them) off; off your hands; come (by|over|get)
        (can|to|will|are|we are|i am|we|i)? (walk|walking) away (happy|satisfied|feeling|with|a)
        (it|that|this)? (is a)? deal breaker
        {_WE} will let you know (when|once|as soon as|the); (to|will)? walk away from my
        that works out to; (i|we) will pass (that|this|it) (on|along); no way (to|of)
        you (want to|can|will|just)? (reject|decline); (probably|might) (reject|decline)
        (let me)? (see|wonder|wondering) if; (meeting|met) (me|us)? (halfway|in the middle)
        so (much|far); or so; that said; what a; yes (,)? (i|we) (did|have|got it|saw it)
        {_WE} (will)? (pass|walk) (it|by|the|you|your|over|to|there)""",
}

_READY = "|".join(
    """you we can are is will would that it this there the a at on to for me my your do go meet
    agree willing able ready best lowest final firm price offer what takes need works make work move
    forward proceed wrap up close finalize right now today accept sure ok with no trouble
    as low high far""".split()  # noqa: SIM905
)
_NO_DEMAND = (
    r"(?: (?!(?:and|with|includ\w+|cover\w*|than|under|below|by|means|gets|not|i)\b)[^ ,]+)"
)
_THEN = "(?: ,| then| i | we | let | it is|$)"
IDLE_CONDITION = re.compile(
    rf"if(?:{_NO_DEMAND}{{0,8}}? [0-9][^ ]*{_NO_DEMAND}{{0,8}}?| you insist"
    rf"| that is (?:the|what|your|as)(?: (?:{_READY}))+){_THEN}"
)
"""An "if" that asks for nothing but a price: "if you can do 90", "if that is your best"."""

MERE_COURTESY = re.compile(f"if(?: (?:{_READY}))+{_THEN}")
"""An "if" that asks for nothing, where its sentence names the price: "90, if you are ready"."""

NO_PROVISO = re.compile(r"((ok|done|fine|yes|,) )*(\$ )?[0-9]\S*( ,)?$")
"""What asks for nothing before "and it's a deal": the price alone."""


@cache
def lexicon() -> Phrases[PhraseKind]:
    return Phrases.of(PATTERNS)
