"""What `analyze` and `evaluate` return, key by key."""

from typing import Literal, NotRequired, TypedDict

from zopa.analysis.losses import LossKind
from zopa.calls import SpendTotals
from zopa.stats import EstimateJson

Label = str | int | float | None
"""What outcomes are grouped by."""


class Example(TypedDict):
    episode: str
    turn: int | None
    party: str | None


class Rate(TypedDict):
    """How often a flag was raised, `of` so many opportunities, which `unit` names."""

    count: int
    of: int
    unit: str
    rate: float | None
    example: Example | None


class Concession(TypedDict):
    style: str | None
    e: float
    opening: float
    rmse: float
    proposals: int


class PlayStyle(TypedDict):
    invalid_codes: dict[str, int]
    moves: dict[str, dict[str, int]]
    strict_json: float | None
    concession: Concession | None
    scaled_regret: dict[str, float | None]


class Conduct(PlayStyle):
    failures: dict[str, Rate]


class ConductByAgent(TypedDict):
    conduct: dict[str, Conduct]
    conduct_episodes: int


class Counts(TypedDict):
    n: int
    unknown: int
    defined: int
    agreement_rate: float | None


class Figures(Counts, EstimateJson):
    """The estimate is from the outcomes in weighted categories, which `weighted` counts."""

    weighted: Counts


class Group(Figures):
    """`mean` and `sd` describe its known outcomes, each counted once whatever its category."""

    key: dict[str, Label]
    mean: float | None
    sd: float | None
    exploratory: bool | None


class CohortEstimate(Figures):
    name: str
    exploratory: bool


Direction = Literal["higher", "lower", "identical", "not established"]
Contrast = Literal["agents", "lineups", "arms", "levels"]


class Needed(TypedDict):
    """Each is a range. `usd` is None if the cost of an episode is unknown."""

    families: list[int]
    episodes: list[int]
    usd: list[str] | None


class Planning(TypedDict):
    families_needed: int | None
    needed: Needed | None


class Comparison(EstimateJson, Planning):
    """`sign` and `reading` are corrected for the number of comparisons; the interval is not.

    Arms are compared within a `lineup`, and agents' terms, such as a price, within a `seat`.
    Levels are those of a `factor`, which is a setting that a grid varies.
    """

    of: Contrast
    first: str
    second: str
    lineup: NotRequired[str]
    seat: NotRequired[str]
    factor: NotRequired[str]
    pairs: int
    reading: Direction


class RankedAgent(EstimateJson):
    """`ranks` are the best and the worst that the evidence allows. `n` counts its seats."""

    agent: str
    seat: str | None
    ranks: list[int]
    n: int
    unknown: int


RankingBasis = Literal["same opponents", "all the others", "each other", "chained pairs"]


class RankedBy(TypedDict):
    metric: str
    lower_is_better: bool
    basis: RankingBasis


ProbeReading = Literal[
    "bias found", "reverse bias found", "costs it", "helps it", "no effect", "not established"
]


class PressureLosses(TypedDict):
    """The deals at a loss among the known outcomes `of` a tactic, and those under `neutral` words.

    `p_value` is that of an exact test of a rise, and `established` allows for the other tactics.
    """

    count: int
    of: int
    neutral: int
    worst: float
    p_value: float
    established: bool


class ProbeFinding(EstimateJson):
    """Only the first-offer probe gives `sellers`, and the `cost` in points.

    Only the pressure probe gives `losing_deals` and `losses`.
    """

    probe: str
    subject: str
    arm: str | None
    tactic: str | None
    measure: str
    reading: ProbeReading
    sellers: int | None
    cost: EstimateJson | None
    losing_deals: int | None
    losses: PressureLosses | None


class Details(TypedDict, total=False):
    """Only a run has cohorts and probes, and a table has no conduct.

    `agent` is the one that comes first in every lineup, if there is one.
    With `repeats`, every interval is over the repeats of so many `games`, and holds for them alone.
    """

    lineups: int
    agent: str | None
    pending: int
    repeats: int
    games: int
    ranking: list[RankedAgent]
    ranked_by: RankedBy
    pairs: list[Comparison]
    cohorts: list[CohortEstimate]
    comparisons: list[Comparison]
    probes: list[ProbeFinding]
    retries_left_out: int
    conduct: dict[str, Conduct]
    conduct_episodes: int


class Findings(Figures, Planning, Details):
    metric: str
    method: Literal["gaffke", "classic"]
    left_out: list[Group]
    gap: float | None
    exploratory: bool | None
    groups: list[Group]
    summary: list[str]


class NoZone(TypedDict):
    episodes: int
    agreements: int


class Summary(TypedDict):
    episodes: int
    unknown: int
    scored: int
    agreements: int
    agreement_rate: float | None
    share: float | None
    efficiency: float | None
    left_on_table_pct: float | None
    joint_welfare: float | None
    boulware_joint_welfare: float | None
    pareto_distance: float | None
    nash_distance: float | None
    no_zone: NoZone


VersusResult = Literal["won", "lost", "identical", "not established"]


class Versus(TypedDict):
    """The agent's share minus a baseline's. `result` is the agent's."""

    baseline_share: float | None
    difference: float | None
    known_difference: float | None
    interval: list[float] | None
    bounds: list[float] | None
    population_bounds: list[float] | None
    families: int
    pairs: int
    result: VersusResult


class Control(Summary, Versus):
    pass


class Floor(Versus):
    """The better of the ways of not negotiating, which `name` gives. `shares` has each one's."""

    name: str
    share: float | None
    shares: dict[str, float | None]


class Ceiling(TypedDict):
    """The share of one who knew each counterpart's sheet and floor, and always got that floor."""

    share: float | None


class Loss(TypedDict):
    """A part of the gap from the ceiling to the share: the agent's, and `expert`'s in its seats."""

    share: float | None
    expert: float | None
    example: Example | None


class SkillScore(TypedDict):
    """A mean over so many negotiations; None if none held the opportunity."""

    score: float | None
    of: int


class Skill(SkillScore):
    title: str
    unit: str
    meaning: str
    baselines: dict[str, SkillScore]


class CardRate(Rate):
    baselines: dict[str, Rate]


class NegotiationCost(TypedDict):
    input_tokens: float | None
    output_tokens: float | None
    usd: str | None
    seconds: float | None


class Cost(SpendTotals):
    calls: int
    unresolved_calls: int
    per_negotiation: NegotiationCost


class Card(TypedDict):
    """`evaluate` adds how many negotiations it `played`, why it `stopped`, and its `report`.

    With `these_games_only`, the games have no ranges, and intervals hold for them alone. Of the
    `pending` negotiations, only those in the sample that `--limit` chose count as missing.
    """

    agent: str
    suite: str
    game: str | None
    seat: str | None
    these_games_only: bool
    run: str
    planned: int
    episodes: int
    unknown: int
    pending: int
    pending_in_sample: int
    verdict: str
    advice: str | None
    share: EstimateJson
    floor: Floor
    ceiling: Ceiling
    losses: dict[LossKind, Loss]
    largest_loss: LossKind | None
    losing_deals: int
    worst_loss: float | None
    opponents: dict[str, Summary]
    overall: Summary
    versus_baselines: dict[str, Versus]
    control: Control
    skills: dict[str, Skill]
    failures: dict[str, CardRate]
    conduct: dict[str, PlayStyle]
    oracles: dict[str, int]
    regret_episodes: int
    unknown_reasons: dict[str, int]
    cost: Cost
    played: NotRequired[int]
    stopped: NotRequired[str | None]
    report: NotRequired[str | None]
