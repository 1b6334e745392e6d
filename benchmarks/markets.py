"""How near `expert` comes to an auction, and what a market costs beside its two-party games.

uv run python benchmarks/markets.py
"""

import time
from pathlib import Path
from statistics import fmean, stdev

import zopa
from zopa.document import Node
from zopa.episode import Episode
from zopa.referee import outcome
from zopa.seats import play_scripts, resolve_agent

FAMILIES, SEED = 100, 7


def play(game, hub, rival, seed):
    episode = Episode(game, opener=1, seed=seed)
    players = [hub, *[rival] * (len(game.parties) - 1)]
    play_scripts(episode, [p.sit(game, v) for p, v in zip(players, episode.views, strict=True)])
    return outcome(game, episode.transcript().ending), len(episode.turns)


def script(name):
    return resolve_agent(Node(name, ""), Path()).player


def markets(sellers, count=FAMILIES):
    return zopa.generate("market", count, seed=SEED, sellers=sellers, category="wide")


def surpluses():
    print("buyer, seller, sellers: the buyer's surplus and its standard error; the auction's")
    for hub, rival in [("expert", "field"), ("expert", "linear"), ("linear", "field")]:
        for sellers in (1, 2, 3, 10):
            players = script(hub), script(rival)
            scores = [play(game, *players, k)[0] for k, game in enumerate(markets(sellers))]
            got = [each["surplus"]["Buyer"] for each in scores]
            auction = fmean(each["auction"] for each in scores)
            error = stdev(got) / len(got) ** 0.5
            print(f"{hub}, {rival}, {sellers}: {fmean(got):.1f} ± {error:.1f}; {auction:.1f}")


def cost():
    games = markets(10, 10)
    threads = [thread for game in games for thread in game.threads.values()]
    for name in ("linear", "boulware", "expert"):
        seconds = []
        for each in (games, threads, games, threads):  # the first two fill the caches
            player, start = script(name), time.process_time()
            for seed, game in enumerate(each * 3):
                play(game, player, player, seed)
            seconds.append(time.process_time() - start)
        print(f"{name}: a market of 10 takes {seconds[2] / seconds[3]:.2f} times its ten games")


if __name__ == "__main__":
    surpluses()
    cost()
