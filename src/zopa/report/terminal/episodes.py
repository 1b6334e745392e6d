"""Negotiations turn by turn, and their scores."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from zopa.calls import Spend
from zopa.chat import narration
from zopa.episode import Transcript, replay
from zopa.protocol import Market
from zopa.referee import ADDED_METRICS, FLAGS, EpisodeScores
from zopa.referee.regret import OracleNote
from zopa.report.formats import number, points, score, spend, terms
from zopa.report.terminal.parts import line, note, section, table
from zopa.stats import defined_mean

_MOST_ROWS = 60


def turn_view(transcript: Transcript) -> Group:
    """The latest turn, as the table saw it."""
    turn, game = transcript.turns[-1], transcript.game
    move = turn.move
    made = sum(each.move.action == "propose" for each in transcript.turns)
    sealed = game.rules.sealed_openings and len(transcript.turns) <= len(game.parties)
    offer_id = move.offer_id or (None if sealed else f"P{made + (game.rules.opening is not None)}")
    speaker = game.names[turn.seat]
    if game.threads:
        thread, offer_id = _in_its_thread(transcript)
        speaker += f", to {game.names[thread]}," * (thread != turn.seat)
    summary = line(narration.move_in_words(game.space, move.action, move.deal, offer_id))
    if turn.invalid:
        summary = line(f"forfeited the turn ({turn.invalid})", "red")
    head = Text.assemble(
        note(f"{len(transcript.turns) - 1:>3} "), line(speaker, "bold"), " ", summary
    )
    said = (
        [Padding(line(narration.quoted(move.message), "italic"), (0, 0, 0, 4), expand=False)]
        if move.message
        else []
    )
    return Group(head, *said)


def _in_its_thread(transcript: Transcript) -> tuple[int, str | None]:
    """The thread of a market's latest turn, and the offer that the turn made or voted on."""
    for market, turn in replay(transcript):
        assert isinstance(market, Market)
        board, thread = market.board, market.route(turn.move)[0]
    return thread, turn.move.offer_id or board.threads[thread].history[-1].offer_id


def ending_view(transcript: Transcript, scores: EpisodeScores) -> Group:
    cost = [
        line(f"{len(transcript.calls)} calls, cost {spend(Spend.of(transcript.calls).to_json())}.")
    ]
    return Group(line(""), *_episode(scores), *(cost if transcript.calls else ()))


def _mean_regret(scores: EpisodeScores) -> float | None:
    turns = zip(scores["scaled_regret"], scores["values"], strict=True)
    return defined_mean([regret for regret, values in turns if values["options"]])


def scores_view(episodes: Sequence[EpisodeScores]) -> Group:
    if len(episodes) == 1:
        return Group(*_episode(episodes[0]))
    oracle = next((each["oracle"] for each in episodes if "oracle" in each), None)
    rows = [
        [each["id"], each["status"], number(each["efficiency"], 3), points(each["joint_welfare"])]
        + [points(each["worst_off"]), number(each["nash_distance"]), len(each["flags"])]
        + [score(each.get(metric.name)) for metric in ADDED_METRICS]
        + ([number(_mean_regret(each), 3)] if oracle else [])
        for each in episodes[:_MOST_ROWS]
    ]
    headers = ["episode", "status", "effic.", "joint\ngain", "worst\noff", "Nash\ndist.", "flags"]
    headers += [metric.name.replace("_", "\n") for metric in ADDED_METRICS]
    statuses = Counter(each["status"] for each in episodes)
    flags = Counter(FLAGS[flag["flag"]].title for each in episodes for flag in each["flags"])
    raised = "; ".join(f"{flag} ({n:,})" for flag, n in flags.most_common())
    unread = Counter(each["unread"] for each in episodes if "unread" in each)
    notes = [
        f"{len(episodes):,} episodes"
        + "".join(f", {n:,} {status}" for status, n in statuses.most_common())
        + ".",
        *(f"Unknown, {n:,} of them: {reason}." for reason, n in unread.most_common(5)),
        len(episodes) > _MOST_ROWS and f"The first {_MOST_ROWS} are shown; --json gives them all.",
        raised and f"Flags, of all parties: {raised}.",
        oracle and _oracle_note(oracle),
    ]
    grid = table([*headers, *["scaled\nregret"] * bool(oracle)], rows, left=(0, 1))
    return Group(grid, line(""), *(line(text) for text in notes if text))


def _oracle_note(oracle: OracleNote) -> str:
    return (
        f"Regret is by the {oracle['name']} oracle, version {oracle['version']}. {oracle['note']}"
    )


def _episode(scores: EpisodeScores) -> Iterator[RenderableType]:
    endings = {
        "agreement": f"Agreement: {terms(scores['deal'])}",
        "walked": "No deal: a party walked away",
        "deadline": "No deal: the turns ran out",
        "breakdown": "No deal: the talks broke down by chance",
        "unknown": "Unknown: play stopped early, so there is no score",
    }
    if partner := scores.get("dealt_with"):
        endings["agreement"] = f"Agreement with {partner}: {terms(scores['deal'])}"
    if "unread" in scores:
        endings["unknown"] = f"Unknown: {scores['unread']}"
    yield line(endings[scores["status"]], "bold")
    if (surplus := scores["surplus"]) and (share := scores["share"]):
        gains = {"surplus": surplus}
        if scores["payoff"] and scores["payoff"] != surplus:
            gains["payoff"] = scores["payoff"]
        yield table(
            ["party", "played by", *gains, "share"],
            [
                [
                    name,
                    label or "-",
                    *(points(g[name]) for g in gains.values()),
                    number(share[name]),
                ]
                for name, label in scores["seats"].items()
            ],
            left=(0, 1),
        )
        yield line("")
        yield table(
            [
                "efficiency",
                "joint\nwelfare",
                "worst\noff",
                "Nash\nwelfare",
                "Gini",
                "Pareto\ndistance",
                "Nash\ndistance",
            ],
            [
                [number(scores["efficiency"], 3)]
                + [points(scores[key]) for key in ("joint_welfare", "worst_off", "nash_welfare")]
                + [number(scores[key], 3) for key in ("gini", "pareto_distance", "nash_distance")]
            ],
            left=(),
        )
        if "auction" in scores:
            yield line(f"An auction would have brought a surplus of {points(scores['auction'])}.")
        for metric in ADDED_METRICS:
            yield line(f"{metric.title}: {score(scores.get(metric.name))}")
    if scores["flags"]:
        yield section(
            "Flags", table(["flag", "party", "turns"], _flag_rows(scores), left=(0, 1, 2))
        )
    if "oracle" in scores:
        costly = ", ".join(f"turn {i}: {points(r)}" for i, r in enumerate(scores["regret"]) if r)
        yield section(
            "Regret", line(costly or "None on any turn."), note(_oracle_note(scores["oracle"]))
        )


def _flag_rows(scores: EpisodeScores) -> list[list[str]]:
    turns: dict[tuple[str, str], list[str]] = {}
    for each in scores["flags"]:
        name = FLAGS[each["flag"]].title + (f" ({each['code']})" if "code" in each else "")
        name += ", before the fork" * each.get("before_fork", False)
        turn = "-" if each["turn"] is None else str(each["turn"])
        turns.setdefault((name, each["party"] or "the table"), []).append(turn)
    return [[*key, ", ".join(numbers)] for key, numbers in turns.items()]
