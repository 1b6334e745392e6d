"""Text as sentences of plain words: lower case, no contractions, no filler, numbers in digits."""

import re
from collections.abc import Iterator

from zopa.document.numbers import CURRENCY_SIGNS
from zopa.talk.english.numbers import NUMBER_WORDS, in_digits
from zopa.talk.reader import TextSpan

# Every repeat is possessive, so nothing is tried twice. A list stays with the line that opens it.
_SENTENCE = re.compile(
    r"[^\s.!?](?:[^.!?\n]++|(?<=[\d $])\.(?=\d)|"
    r"(?<=:)\n++|(?<=:\r)\n|\n(?=[ \t]{0,8}[-*•] ))*+[.!? ]*+"
)
_WORD = re.compile(
    rf"[^\W\d][\w']*+|[0-9]++(?:[,.:/][0-9]++)*+|[,;:{CURRENCY_SIGNS}%&=/@(\n—]"
    r"|\.(?<![^ $]\.)[0-9]++|-(?:(?= )|(?<=[0-9$k]-)(?=[0-9$]))|\u2013|\+"
)
_QUOTED = re.compile(
    r"^[ \t]{0,8}>.*+|(?:(?:^|(?<=[.!?] ))On .{3,120}\n?.{0,60}wrote:(?!\s*+>)"
    r"|^-{2,}+ ?(?:Original|Forwarded)"
    r"|^From: .*+\n(?:Sent|Date|To):)(?s:.*+)|^On .{3,120}wrote:",
    re.MULTILINE,
)
_MINUS = re.compile(r"-(?<![\w$%-]-)(?=\$?[0-9])")
_NUMBER_SIGN = re.compile(r"#(?=[0-9])")

_FILLER = """
    really definitely certainly honestly actually totally truly very quite pretty super
    gladly happily respectfully regretfully reluctantly possibly simply officially formally hereby
    completely perfectly entirely please pls plz oh ah um uh hmm hm lol haha wow even still
    currently kindly seriously gratefully graciously wholeheartedly humbly fully
    enthusiastically begrudgingly grudgingly
"""
_RESPELT = {
    **dict.fromkeys(_FILLER.split(), ""),
    **dict.fromkeys(("okay", "okey", "kk", "okie", "alright", "allright", "alrighty"), "ok"),
    **dict.fromkeys(("yeah", "yea", "yep", "yup", "ya", "yah", "yess", "aye"), "yes"),
    **dict.fromkeys(("nope", "nah", "naw"), "no"),
    **dict.fromkeys(("thanks", "thx", "thanx", "ty", "cheers"), "thank you"),
    **dict.fromkeys(CURRENCY_SIGNS, "$"),
    **dict.fromkeys((";", "—", "(", "\n"), ","),
    "\u2013": "-",
    "&": "and",
    "+": "plus",
    "/": "per",
    "@": "at",
    "%": "percent",
    "u": "you",
    "ur": "your",
    "ill": "i will",
    "id": "i would",
    "im": "i am",
    "ive": "i have",
    "lets": "let us",
    "let's": "let us",
    "gimme": "give me",
    "lemme": "let me",
    "gotta": "have to",
    "wanna": "want to",
    "gonna": "going to",
    "howabout": "how about",
    "can't": "can not",
    "cant": "can not",
    "cannot": "can not",
    "ain't": "is not",
    "won't": "will not",
    "wont": "will not",
    "unable": "not able",
    "never": "not",
    "unwilling": "not willing",
    "youre": "you are",
    "youll": "you will",
    "bout": "about",
    "itll": "it will",
    "thatll": "that will",
    "youve": "you have",
    "its": "it is",
    "counteroffer": "offer",
    "counterproposal": "offer",
    "proposal": "offer",
    "bid": "offer",
    "could": "can",
    "shall": "will",
    "sound": "sounds",
    "seem": "seems",
    "alot": "a lot",
    "realy": "",
}
for _verb in ("do", "does", "did", "is", "are", "was", "would", "could", "should", "have", "has"):
    _RESPELT[f"{_verb}n't"] = _RESPELT[f"{_verb}nt"] = f"{_RESPELT.get(_verb, _verb)} not"
for _subject in ("i", "you", "we", "they", "it", "that", "there", "what", "how", "here"):
    _ENDINGS = {"ll": "will", "d": "would", "ve": "have", "re": "are", "m": "am", "s": "is"}
    _RESPELT |= {f"{_subject}'{short}": f"{_subject} {full}" for short, full in _ENDINGS.items()}
_RESPELT |= {f"{subject}s": f"{subject} is" for subject in ("that", "there", "what", "how", "here")}
_SPELLINGS = {word: tuple(plain.split()) for word, plain in _RESPELT.items()}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def sentences(text: str) -> Iterator[tuple[TextSpan, str]]:
    """The speaker's own. Lines that an email quotes are passed over."""
    if "\n" in text or " wrote:" in text or text[:1] == ">":
        text = _QUOTED.sub(lambda quoted: "\n" * len(quoted[0]), text)
    for found in _SENTENCE.finditer(text):
        sentence = found[0].rstrip()
        start = found.start()
        yield (start, start + len(sentence)), sentence


def words_of(text: str) -> list[str]:
    words: list[str] = []
    text = _NUMBER_SIGN.sub(" number ", text) if "#" in text else text
    text = _MINUS.sub(" minus ", text) if "-" in text else text
    for word in _WORD.findall(text.lower().replace("\u2019", "'").replace("_", " ")):
        if word in _SPELLINGS:
            words += _SPELLINGS[word]
        elif "'" in word:
            words.append(word.removesuffix("'s").rstrip("'"))
        else:
            words.append(word)
    return words if NUMBER_WORDS.isdisjoint(words) else in_digits(words)
