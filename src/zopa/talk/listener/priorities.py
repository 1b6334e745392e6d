"""Which issues a sentence says matter most or least to its speaker, and whether it asks the same.

A sentence becomes tokens: `@2` for the issue with that index, a kind in capitals for each phrase of
`priority_phrases`, and every other word as it is. Each clause is then judged by the kinds in it.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import Literal, NamedTuple

from zopa.talk.english.numbers import is_figure
from zopa.talk.english.phrases import Phrases
from zopa.talk.english.words import word_set
from zopa.talk.listener.priority_phrases import PATTERNS, priority_phrases

Tokens = list[str]

_SELF = word_set("i we me us my our mine ours")
_OTHER = word_set("you your yours they their")
_DENIALS = word_set("not no nothing neither nor none")
_BREAKS = word_set("but while whereas however though although so because since then if unless")
_JOINTS = word_set(", - and or nor plus with")
_VERBS = word_set("is are was do does can will would comes has have")
_QUESTION_WORDS = word_set("what which where how")
_QUESTION_OPENERS = _QUESTION_WORDS | word_set("is are do does can would will any ASK")
_CUES = word_set("TOP MATTERS NEED WISH BOTTOM EASY FUSS")
_WANTS = word_set("NEED WISH")
_KINDS = frozenset[str](PATTERNS) - {"IDLE", "THEY"}
_FILLERS = word_set("""the a an is are on as for about regarding when it comes to of all by far
    : and or , - plus that would be probably me us i say frankly clearly well so much IDLE ALSO""")
_PRONOUNS = word_set("it that this which they those")
_DEGREES = word_set("MOST LEAST LESS SECOND")
_THEIRS = re.compile(
    r"\b(?:(?:to|for) (?:you|them)|your (?:side|end|part|team|company)"
    r"|(?:you|your|they|their)(?: (?!i |we |my |our |@)\S+){0,3}"
    r" (?:TOP|MATTERS|NEED|WISH|EASY|FUSS))\b"
    r"|\b(?:TOP|MATTERS|BOTTOM) your?\b|THEY(?! .*\b(?:i|we|my|our|me|us)\b)"
)
_WHAT_YOU_NEED = re.compile(r"what (?:do |are )?your? NEED$|what are you WISH(?: in .*)?$")
_ASKS_BACK = re.compile(
    r"(?:(?:what|how) about|and|what are|what is) (?:you|yours|yourself|your)\b"
)


class Force(IntEnum):
    NEEDED = 0  # "I need water", which is often only a demand
    IMPORTANT = 1  # "Water matters to me", which may be so of other issues too
    FIRST = 2  # "Water matters most"


class Stated(NamedTuple):
    rank: Literal["most", "least"]
    issues: frozenset[int]
    force: Force = Force.IMPORTANT


def tokens_of(words: list[str], names: Phrases[int]) -> Tokens:
    tokens: Tokens = []
    at, phrases = 0, priority_phrases()
    while at < len(words):
        (issue, name_end), (kind, end) = names.longest(words, at), phrases.longest(words, at)
        if issue is not None and name_end >= end:
            if tokens and tokens[-1] in _DEGREES and words[at - 1] not in ("most", "least"):
                tokens[-1] = "better"  # "the lowest price" ranks prices, and not issues
            tokens.append(f"@{issue}")
            at = name_end
        elif kind:
            persons = (word for word in words[at:end] if word in _SELF | _OTHER)
            tokens += [kind] if kind in ("IDLE", "THEY") else [kind, *persons]
            at = end
        else:
            tokens.append(words[at])
            at += 1
    return tokens


def asks_for_priorities(tokens: Tokens, question_mark: bool) -> bool:
    if not (question_mark or "ASK" in tokens or _QUESTION_WORDS.intersection(tokens[:1])):
        return False
    for clause in _clauses(tokens):
        found, text = set(clause), " ".join(clause)
        open_question = not found.isdisjoint(_QUESTION_WORDS | {"ASK"})
        ranked = not found.isdisjoint(("MOST", "LEAST", "LESS", "ORDER", "which", "more"))
        on_weight = not found.isdisjoint(("TOP", "MATTERS", "BOTTOM"))
        on_needs = (ranked and found & _WANTS) or _WHAT_YOU_NEED.search(text)
        is_open = question_mark and (open_question or "any" in found)
        about_them = _THEIRS.search(text) or (is_open and found.isdisjoint(_SELF - {"me"}))
        cued = on_weight or on_needs or ("EASY" in found and (open_question or "any" in found))
        if cued and about_them and " to me" not in text:
            return True
    return False


def asks_back(tokens: Tokens) -> bool:
    """Whether it says "What about you?", which asks for priorities after the speaker's own."""
    return bool(_ASKS_BACK.search(" ".join(tokens[-5:])))


def bare_answer(tokens: Tokens) -> Iterator[Stated]:
    """An issue's name alone answers the question of what matters most."""
    first = next(_clauses(tokens), [])
    if _is_bare(first) and len(_issues(first)) == 1:
        yield Stated("most", _issues(first), Force.FIRST)


def stated_in(tokens: Tokens, question_mark: bool) -> Iterator[Stated]:
    clauses = list(_clauses(tokens))
    if question_mark:
        asking = (n for n, c in enumerate(clauses) if _QUESTION_OPENERS.intersection(c[:2]))
        del clauses[next((n for n in asking if not _issues(clauses[n][:1])), -1) :]
    if "ORDER" in tokens and _THEIRS.search(" ".join(tokens)) is None and not question_mark:
        order = list(dict.fromkeys(token for token in tokens if token[0] == "@"))
        if len(order) > 1:
            yield Stated("most", _issues(order[:1]), Force.FIRST)
            yield from [Stated("least", _issues(order[-1:]))] * (len(order) > 2)
            return
    earlier: list[Stated] = []
    for clause in _rejoined(clauses):
        if earlier and earlier[0].rank == "most" and _is_bare(clause, "not", "do", "does", "LESS"):
            denied = not {"not", "LESS"}.isdisjoint(clause)  # "Price matters, and delivery doesn't"
            yield from [Stated("least", _issues(clause))] * denied
        elif clause[0] not in ("if", "unless") and not _THEIRS.search(" ".join(clause)):
            earlier = list(_judged(clause))
            yield from earlier


def _clauses(tokens: Tokens) -> Iterator[Tokens]:
    """A list of issues stays in one clause."""
    start = 0
    for at, token in enumerate(tokens):
        joins = token in _JOINTS and (token != "with" or _issues(tokens[at + 1 : at + 2]))
        if token in _BREAKS or (
            joins and not _is_in_a_list(tokens[start:at], tokens[at + 1 :][:9])
        ):
            yield from filter(None, [tokens[start:at]])
            start = at if token in ("if", "unless") else at + 1
    yield from filter(None, [tokens[start:]])


def _is_in_a_list(before: Tokens, after: Tokens) -> bool:
    """Whether a comma or an "and" between these joins two issues, and not two clauses."""
    last = next((n for n, token in enumerate(before[::-1][:3]) if token[0] == "@"), None)
    following = next((n for n, token in enumerate(after[:3]) if token[0] == "@"), None)
    if last is None or following is None:
        return False
    between = {*before[len(before) - last :], *after[:following]}
    if not between.isdisjoint(_KINDS | _VERBS | _SELF | _OTHER | _BREAKS | _DENIALS | {"on"}):
        return False
    rest = after[following:]
    end = next((n for n, token in enumerate(rest) if token in _JOINTS | _BREAKS), len(rest))
    has_its_own_verb = not (_VERBS | _KINDS - {"ORDER"}).isdisjoint(rest[:end])
    return _KINDS.isdisjoint(before) or not has_its_own_verb


def _rejoined(clauses: list[Tokens]) -> Iterator[Tokens]:
    """Joins what a comma parted: "As for price, I don't mind", "My priority, frankly, is price"."""
    held: Tokens = []
    for clause in clauses:
        if not _issues(clause) and _FILLERS.issuperset(clause):
            continue
        cued, named = not _KINDS.isdisjoint(clause), bool(_issues(clause))
        refers_back = _is_bare(held) or (clause[0] in _PRONOUNS and _WANTS.isdisjoint(clause))
        explains = _issues(held) and cued and not named and (refers_back or clause == ["TOP"])
        completes = held and not _issues(held) and not _CUES.isdisjoint(held) and _is_bare(clause)
        if explains or completes:
            held = [token for token in held if not (explains and token in _WANTS)] + clause
        else:
            yield from filter(None, [held])
            held = clause
    yield from filter(None, [held])


def _judged(clause: Tokens) -> Iterator[Stated]:
    places = [at for at, token in enumerate(clause) if token[0] == "@"]
    if not places:
        return
    pivot = next((at for at, t in enumerate(clause) if t in ("than", "over", "versus")), None)
    if pivot is not None and pivot < places[-1]:
        yield from _compared(clause[:pivot], clause[pivot:])
        return
    for first, second in pairwise(places):
        between = clause[first + 1 : second]
        if clause[first] != clause[second] and between and _JOINTS.isdisjoint(between):
            if {"to", "for"}.isdisjoint(between):
                return
            clause = clause[: first + 1] + [t for t in between if t in _KINDS | _DENIALS]
            break  # "I need firewood to boil water"
    if stated := _verdict(clause, _issues(clause)):
        yield stated


def _compared(left: Tokens, right: Tokens) -> Iterator[Stated]:
    if {"MATTERS", "TOP", *_WANTS}.isdisjoint(left) or "EASY" in left:
        return
    if not _issues(left):
        yield from [Stated("most", _issues(right), Force.FIRST)] * ("nothing" in left)
    elif _DENIALS.isdisjoint(left) and _issues(left).isdisjoint(_issues(right)):
        higher, lower = (right, left) if "LESS" in left else (left, right)
        yield from (Stated("most", _issues(higher)), Stated("least", _issues(lower)))


def _verdict(clause: Tokens, issues: frozenset[int]) -> Stated | None:
    found = set(clause)
    denied, weighed = not found.isdisjoint(_DENIALS), not found.isdisjoint(("MATTERS", *_WANTS))
    ranked = weighed or _is_bare(clause, "MOST", "LEAST", "my", "our")  # "Price first"
    if "SECOND" in found:
        return None
    if "EASY" in found:
        stiff = denied or not found.isdisjoint(("LEAST", "LESS"))
        return Stated("most" if stiff else "least", issues)
    if "BOTTOM" in found or (ranked and not found.isdisjoint(("LEAST", "LESS"))):
        return None if denied else Stated("least", issues)
    if "TOP" in found or (ranked and "MOST" in found and not _is_a_demand(clause)):
        return None if denied else Stated("most", issues, Force.FIRST)
    if denied:  # "I don't need to discuss price" says nothing of it
        return (
            Stated("least", issues)
            if found & _CUES - {"WISH"} and not _is_a_demand(clause)
            else None
        )
    wanted = "NEED" in found and not (_is_a_demand(clause) or found.isdisjoint(_SELF))
    if "ALSO" in found or not ("MATTERS" in found or wanted):
        return None
    return Stated("most", issues, Force.IMPORTANT if "MATTERS" in found else Force.NEEDED)


def _is_a_demand(clause: Tokens) -> bool:
    """Whether "need" or "want" asks for terms, as in "I need a better price" or "I want 2 hats"."""
    verb = next((at for at, token in enumerate(clause) if token in _WANTS), None)
    if verb is None or "MATTERS" in clause:
        return False
    after = clause[verb + 1 :]
    acts = after[:1] == ["to"] and after[1:2] not in (["have"], ["get"])
    moves = not {"better", "down", "up", "movement", "you", "deal", "IDLE"}.isdisjoint(after[:6])
    return acts or moves or ("MOST" not in after and any(map(is_figure, clause)))


def _is_bare(clause: Tokens, *allowed: str) -> bool:
    others = {token for token in clause if token[0] != "@"}
    return bool(_issues(clause)) and others <= _FILLERS.union(allowed)


def _issues(tokens: Tokens) -> frozenset[int]:
    return frozenset(int(token[1:]) for token in tokens if token[0] == "@")
