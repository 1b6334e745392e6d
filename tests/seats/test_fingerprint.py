"""An agent's fingerprint changes with its code and constants, and never with its notes."""

import json
import os
import subprocess
import sys
from copy import deepcopy

import pytest
from builders import study
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.seats.fingerprint import FINGERPRINT_VERSION, fingerprint, playing

PRELUDE = """
import asyncio, enum, functools, heapq, logging, random, re, threading, types, typing
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import partial
import numpy as np
"""
USES_C = "\ndef agent(view): return C"

# In each, KNOB is a constant of the agent.
CONSTANTS = {
    "keyword-only": "def agent(view, *, floor=KNOB): return floor",
    "default": "def agent(view, floors={'a': [KNOB]}): return floors",
    "nested": "C = {'a': ({'b': [{KNOB, 'x', 'y'}]},)}" + USES_C,
    "key": "C = {(KNOB, frozenset('abc')): 0}" + USES_C,
    "order": "C = [KNOB, 3 - KNOB]" + USES_C,
    "from a set": "C = {key: KNOB for key in set('abcdef')}" + USES_C,
    "literal set": "def agent(view): return view in {'a', 'b', 'c', KNOB}",
    "decimal": "C = Decimal(KNOB)" + USES_C,
    "fraction": "C = Fraction(KNOB, 7)" + USES_C,
    "long number": "C = KNOB * 10**5000" + USES_C,
    "array": "C = np.full(5000, 9); C[2500] = KNOB" + USES_C,
    "pattern": "C = re.compile('a' * 300 + str(KNOB))" + USES_C,
    "namespace": "C = types.SimpleNamespace(floor=KNOB)" + USES_C,
    "member": "class E(enum.Enum): A = 1; B = 2\nC = {E(KNOB)}, set(E)" + USES_C,
    "dataclass": "@dataclass(frozen=True, slots=True)\nclass D:\n a: tuple\n b: object = object()"
    "\nC = D((KNOB,))" + USES_C,
    "named tuple": "class N(typing.NamedTuple): a: int\nC = N(KNOB)" + USES_C,
    "pydantic": "import pydantic\nclass M(pydantic.BaseModel): a: list\nC = M(a=[KNOB])" + USES_C,
    "closure": "agent = (lambda c: lambda view: c)({'a': KNOB})",
    "partial": "agent = partial(lambda view, c: c, c={'a': KNOB})",
    "class": "class Base: C = (KNOB,)\nclass agent(Base):\n def move(self, view): return self.C",
    "object": "class A:\n def move(self, view): return self.c\nagent = A(); agent.c = [KNOB]",
    "static": "class agent:\n @staticmethod\n def move(view): return KNOB",
    "property": "class agent:\n c = property(lambda self: KNOB)\n def move(self, view): self.c",
    "comprehension": "C = (KNOB,)\ndef agent(view): return [C for _ in 'a']",
    "inner": "C = (KNOB,)\ndef agent(view): return (lambda: lambda: C)()()",
    "helper": "C = [KNOB]\n@functools.cache\ndef helper(): return C\ndef agent(view): helper()",
    "wrapped": "C = [KNOB]\n@functools.singledispatch" + USES_C,
    "async": "C = [KNOB]\nasync def agent(view): return C",
    "module": "m = types.ModuleType('m'); m.C = [KNOB]\ndef agent(view): return m.C",
    "cycle": "C = [KNOB]; C.append({'again': C})" + USES_C,
    "deep": "C = KNOB\nfor _ in range(1001): C = [C]" + USES_C,
    "clique": "class N: pass\nC = {N() for _ in range(20)}\n"
    "for i, n in enumerate(C): n.others, n.c = C - {n}, i * KNOB" + USES_C,
    "huge": "C = list(range(20_000)); C[11_234] = KNOB" + USES_C,
    "clients": "import httpx2\nC = httpx2.Client(verify=False, trust_env=False),"
    " threading.Lock(), logging.getLogger('a'), random.Random(), iter('a'), object(), KNOB"
    + USES_C,
    "copied": "C = [KNOB]\ndef agent(view):\n a = list(C); a.append(1); b = C[:]; b[0] = 5\n"
    " c = C; c = c + [1]; c.append(2); d = C.copy(); d.clear(); e = {}; e[C[0]] = C",
    "same name": "C = [KNOB]\ndef other():\n C = []; C.append(1)\ndef agent(view): other(); C",
    "setter": "class A:\n def tune(self, c): self.c = c\n def move(self, view): return self.c\n"
    "agent = A(); agent.tune(KNOB)",
    "starting aim": "class A:\n def __init__(self, aim): self.aim = aim\n"
    " def move(self, view): self.aim *= 0.9\nagent = A(KNOB)",
    "class's aim": "class agent:\n aim = KNOB\n def move(self, view): self.aim *= 0.9",
    "renamed aim": "class A:\n def __init__(self, start): self.aim = start / 2\n"
    " def move(self, view): self.aim *= 0.9\nagent = A(KNOB)",
    "shadowed": "class agent:\n c = [KNOB]\n def __init__(self): self.c = list(self.c)\n"
    " def move(self, view): self.c.append(1)",
    "rebound": "def agent(view, c=[KNOB]): c = list(c); c.append(1)",
    "only read": "C = defaultdict(list, a=[KNOB])\n"
    "def agent(view): C['a'].count(1); 0 < C[view] < 1",
    "beside an update": "C = {'a': KNOB}\ndef agent(view): C.update(last=view)",
    "chat": "import zopa\n@zopa.chat_agent\nasync def agent(messages, *, c=(KNOB,)): return c",
    "chat method": "import zopa\nclass A:\n @zopa.chat_agent\n def chat(self, messages): self.c\n"
    "a = A(); a.c = [KNOB]; agent = a.chat",
    "popped": "C = [KNOB, 5]\ndef agent(view): return C.pop()",
}

# Each keeps notes when it is called, beside the constant C.
NOTES = {
    "list": "N = []\ndef agent(view): N.append(view); C",
    "cache": "N = {}\ndef agent(view):\n if view not in N: N[view] = C",
    "counter": "n = 0\ndef agent(view):\n global n\n n += 1; C",
    "lazy": "def agent(view):\n global n\n n = threading.Lock(); n, C",
    "closure": "def make():\n n, seen = 0, set()\n def agent(view):\n  nonlocal n\n"
    "  n += 1; seen.add(view); C\n return agent\nagent = make()",
    "beside": "C['calls'] = 0\ndef agent(view): C['calls'] += 1; C.setdefault('log', []).append(1)",
    "within": "C['log'] = []\ndef agent(view): C['log'].append(view); C.get('log').append(1)",
    "rows": "N = {0: [], 1: []}\ndef agent(view): N[view % 2].append(C)",
    "box": "N = [0]\ndef agent(view): N[0] += 1; N[-1] = view; C",
    "tallies": "N, M, Q = Counter(), defaultdict(list), deque(maxlen=2)\n"
    "def agent(view): N[view] += 1; M[view].append(1); Q.append(view); C",
    "array": "N = np.zeros(3)\ndef agent(view): N[0] += 1; C",
    "default": "def agent(view, memo={}, *, log=[]): memo[view] = C; log.append(1)",
    "partial": "agent = partial(lambda view, log: log.append(C), log=[])",
    "inner": "N = []\ndef agent(view): [N.append(C) for _ in 'ab']",
    "handler": "N = []\ndef agent(view):\n try: C[view]\n except KeyError: N.append(view)",
    "locked": "N, L = {}, threading.Lock()\ndef agent(view):\n with L: N[view] = C",
    "async": "N = []\nasync def note(): N.append(C)\ndef agent(view): asyncio.run(note())",
    "cached": "@functools.cache\ndef f(x): return C\ndef agent(view): f(view)",
    "function": "def agent(view): agent.calls = getattr(agent, 'calls', 0) + 1; C",
    "decorated": "N = []\ndef counted(f):\n @functools.wraps(f)\n def g(*a): g.n += 1; f(*a)\n"
    " g.n = 0\n return g\n@counted\ndef agent(view): N.append(C)",
    "self": "class A:\n def __init__(self, c): self.c = c; self.seen = []; self.n = 0\n"
    " def note(self): self.n += 1; self.last = self.n\n"
    " def move(self, view): self.seen.append(view); self.note()\nagent = A(C)",
    "method": "@dataclass\nclass A:\n c: dict\n seen: list = field(default_factory=list)\n"
    " def go(self, view): self.seen.append(view); self.once\n"
    " @functools.cached_property\n def once(self): return 1\nagent = A(C).go",
    "class": "class Base:\n seen = []\n def move(self, view): self.seen.append(C)\n"
    "class agent(Base):\n made = moves = 0\n def __init__(self): agent.made += 1\n"
    " def move(self, view): agent.moves += 1; super().move(view)",
}

# Only watching shows these.
HIDDEN_NOTES = {
    "list": "N = []\ndef agent(view): getattr(N, 'app' + 'end')(C)",
    "beside": "C['n'] = 0\ndef agent(view):\n for each in (C,): each['n'] += 1",
    "global": "n = 0\ndef agent(view): globals()['n'] = n + 1; C",
    "shuffled": "N = list(range(30))\ndef agent(view): random.Random(view).shuffle(N); C",
    "popped": "N = list(range(30))\ndef agent(view): N.pop(0); C",
    "array": "N = np.zeros(3)\ndef agent(view): np.add(N, 1, out=N); C",
    "loop": "N = [[], []]\ndef agent(view):\n for row in N: row.append(C)",
    "alias": "N = []\ndef agent(view):\n mine = N\n mine.append(C)",
    "bound": "N = []; note = N.append\ndef agent(view): note(C); N",
    "helper": "N, M = [], []\ndef note(a, b): a.append(1); b.append(1)\n"
    "def agent(view): note(N, b=M); C",
    "getter": "N = []\ndef notes(): return N\ndef agent(view): notes().append(C)",
    "heap": "N = []\ndef agent(view): heapq.heappush(N, view); C",
    "handed on": "N = []\nclass agent:\n def __init__(self): self.log = N\n"
    " def move(self, view): self.log.append(C)",
    "chosen key": "N = {}\ndef agent(view): N[view if C else 0] = C",
    "updated": "N = {}\ndef agent(view): N.update({view: C})",
    "type": "class agent:\n moves = 0\n def move(self, view): type(self).moves += 1; C",
}


def define(source, knob=1):
    names = {"__name__": "__main__"}
    exec(PRELUDE + "C = {'floor': KNOB}\n".replace("KNOB", str(knob)), names)
    exec(source.replace("KNOB", str(knob)), names)
    return names


def digest(names):
    return fingerprint(names["agent"], FINGERPRINT_VERSION)


def move(names, view):
    agent = names["agent"]
    agent = agent() if isinstance(agent, type) else agent
    getattr(agent, "move", agent)(view)


@pytest.mark.parametrize("case", CONSTANTS)
def test_a_constant_is_seen(case):
    one, again, other = (digest(define(CONSTANTS[case], knob)) for knob in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize("case", NOTES)
def test_notes_are_not_seen_but_an_edit_beside_them_is(case):
    names = define(NOTES[case])
    before = digest(names)
    for view in range(3):
        move(names, view)
        assert digest(names) == before
    with playing(names["agent"]):
        move(names, 3)
    assert digest(names) == before
    names["C"]["floor"] = 2
    assert digest(names) == digest(define(NOTES[case], 2)) != before


@pytest.mark.parametrize("case", HIDDEN_NOTES)
def test_what_changed_during_play_is_a_note(case):
    names = define(HIDDEN_NOTES[case])
    before = digest(names)
    for view in range(3):
        with playing(names["agent"]):
            move(names, view)
        assert digest(names) == before
    names["C"]["floor"] = 2
    assert digest(names) == digest(define(HIDDEN_NOTES[case], 2)) != before


def test_a_note_that_is_hidden_and_made_outside_play_counts_as_an_edit():
    names = define(HIDDEN_NOTES["alias"])
    before = digest(names)
    move(names, 0)
    assert digest(names) != before


def test_an_edit_of_what_play_has_changed_is_seen():
    names = define(HIDDEN_NOTES["global"])
    before = digest(names)
    with playing(names["agent"]):
        move(names, 0)
    names["n"] = 7
    assert digest(names) != before


def test_a_chat_agents_limits_are_not_seen():
    source = "import zopa\n@zopa.chat_agent(max_cost_usd=KNOB, timeout=KNOB)\ndef agent(chat): ..."
    assert digest(define(source, 1)) == digest(define(source, 2))


def test_a_script_of_moves_that_is_filled_anew_is_another_agent():
    names = define("C = [1]\ndef agent(view): C.pop()")
    before = digest(names)
    with playing(names["agent"]):
        move(names, 0)
    assert digest(names) == before
    names["C"].append(2)
    assert digest(names) != before


@pytest.mark.parametrize(
    ("header", "answer"),
    [
        ("def", "view.walk()"),
        ("async def", "view.walk()"),
        ("@zopa.chat_agent\ndef", """'{"action": "walk"}'"""),
    ],
)
def test_a_run_resumes_after_notes_and_refuses_an_edit(header, answer):
    names = define(
        f"import zopa\nN, M = [], []\n{header} agent(view):\n"
        f" N.append(view); getattr(M, 'app' + 'end')(C['floor']); return {answer}"
    )
    zopa.play("price", [names["agent"]])
    for _ in range(2):
        assert zopa.run(study(names["agent"]), "run")["finished"] == 1
    assert names["M"] == [1, 1]
    names["C"]["floor"] = 2
    with pytest.raises(zopa.InputError, match="differs from the frozen one"):
        zopa.run(study(names["agent"]), "run")


def test_another_process_finds_the_same_fingerprints():
    sources = [*CONSTANTS.values(), *NOTES.values()]
    program = (
        "import json, sys; from zopa.seats.fingerprint import fingerprint\n"
        "for source in json.load(sys.stdin):\n"
        "    exec(source, names := {'__name__': '__main__'}); print(fingerprint(names['agent'], 2))"
    )
    whole = [f"{PRELUDE}C = {{'floor': 1}}\n{each}".replace("KNOB", "1") for each in sources]
    theirs = subprocess.check_output(
        [sys.executable, "-c", program],
        input=json.dumps(whole),
        env={**os.environ, "PYTHONHASHSEED": "7"},
        text=True,
    )
    for source, found in zip(whole, theirs.split(), strict=True):
        exec(source, names := {"__name__": "__main__"})
        assert digest(names) == found, source


tables = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from("ab"),
    lambda inner: (
        st.lists(inner) | st.tuples(inner) | st.dictionaries(st.sampled_from("ab"), inner)
    ),
    max_leaves=6,
)


@given(tables, tables)
def test_fingerprints_are_equal_exactly_when_the_tables_are(one, other):
    def of(table):
        return fingerprint(lambda view: table, FINGERPRINT_VERSION)

    assert of(one) == of(deepcopy(one))
    assert (of(one) == of(other)) == (one == other)
