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
    r"|\.(?<![^ $]\.)[0-9]++|-(?:(?= )|(?<=[0-9$k]-)(?=[0-9$]))|\u2013|\+|(?<=[a-z])\*(?= )"
)
_QUOTED = re.compile(
    r"^[ \t]{0,8}>.*+|(?:(?:^|(?<=[.!?] ))On .{3,120}\n?.{0,60}wrote:(?!\s*+>)|(?<=\n)From: "
    r"|^-{2,}+ ?(?:Original|Forwarded)|^From: .*+\n(?:Sent|Date|To):)(?s:.*+)|^On .{3,120}wrote:"
    r'|^Subject: R[Ee]:.*+|(?:(?<=[a-z] )|(?<=[a-z ][:,|] ))["“][^\s"]++ [^"”\n]{1,200}+["”]',
    re.MULTILINE,
)
_MINUS = re.compile(r"-(?<![\w$%-]-)(?=\$?[0-9])")
_NUMBER_SIGN = re.compile(r"#(?=[0-9])")

_FILLER = """
    really definitely certainly honestly actually totally truly very quite pretty super
    gladly happily respectfully regretfully reluctantly possibly simply officially formally hereby
    completely perfectly entirely please pls plz oh ah um uh hmm hm lol haha wow even still
    currently kindly seriously gratefully graciously wholeheartedly humbly fully
    enthusiastically begrudgingly grudgingly realy
"""
_VARIANTS = {
    "": _FILLER,
    "ok": "okay okey kk okie alright allright alrighty",
    "yes": "yeah yea yep yup ya yah yess aye",
    "no": "nope nah naw",
    "thank you": "thanks thx thanx ty cheers",
    "can not": "can't cant cannot",
    "offer": "counteroffer counterproposal proposal bid",
    "$": " ".join(CURRENCY_SIGNS),
    ",": "; — ( *",
}
_SHORTHAND = """u: you; ur: your; ill: i will; id: i would; im: i am; ive: i have; lets: let us;
    let's: let us; gimme: give me; lemme: let me; gotta: have to; wanna: want to; gonna: going to;
    howabout: how about; ain't: is not; won't: will not; wont: will not; unable: not able;
    never: not; unwilling: not willing; youre: you are; youll: you will; bout: about; its: it is;
    itll: it will; thatll: that will; youve: you have; could: can; shall: will; sound: sounds;
    seem: seems; alot: a lot; &: and; +: plus; /: per; @: at; %: percent; \u2013: -"""
_RESPELT = {word: plain for plain, words in _VARIANTS.items() for word in words.split()}
_RESPELT |= dict(pair.strip().split(": ") for pair in _SHORTHAND.split(";")) | {"\n": ","}
for _verb in ("do", "does", "did", "is", "are", "was", "would", "could", "should", "have", "has"):
    _RESPELT[f"{_verb}n't"] = _RESPELT[f"{_verb}nt"] = f"{_RESPELT.get(_verb, _verb)} not"
for _subject in "i you we they he she it that there what how here".split():  # noqa: SIM905
    _ENDINGS = {"ll": "will", "d": "would", "ve": "have", "re": "are", "m": "am", "s": "is"}
    _RESPELT |= {f"{_subject}'{short}": f"{_subject} {full}" for short, full in _ENDINGS.items()}
_RESPELT |= {f"{subject}s": f"{subject} is" for subject in ("that", "there", "what", "how", "here")}
_SPELLINGS = {word: tuple(plain.split()) for word, plain in _RESPELT.items()}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def sentences(text: str) -> Iterator[tuple[TextSpan, str]]:
    """The speaker's own. What it quotes, as in an email, is passed over."""
    if "\n" in text or " wrote:" in text or text[:1] == ">" or '"' in text or "\u201c" in text:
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
