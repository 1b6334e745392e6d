"""The settlement simulation against its exact rates, and its speed, in one process."""

import math
import time

import zopa

RUNS = 20_000
TIMED_RUNS = 10_000


def accuracy() -> None:
    print(
        "| Scenario | Reminders | Settled | 95% interval | Exact | Standard errors off | Verdict |"
    )
    print("|---|---|---|---|---|---|---|")
    for name in ("three-party", "five-party", "ten-party"):
        for reminders in (0, 1):
            result = zopa.settle(name, runs=RUNS, reminders=reminders)
            rate, exact = result["settled_rate"], result["exact_rate"]
            low, high = result["interval"]
            error = math.sqrt(exact * (1 - exact) / RUNS)
            off = f"{(rate - exact) / error:+.1f}" if error else "-"
            print(
                f"| `{name}` | {reminders} | {rate:.2%} | {low:.2%} to {high:.2%} | {exact:.2%}"
                f" | {off} | {result['verdict']} |"
            )


def coverage(samples: int = 200, runs: int = 1_000) -> None:
    """One sample can be unlucky; many with no seed in common show whether the interval is fair."""
    results = [
        zopa.settle("five-party", runs=runs, seed=sample * runs, reminders=1)
        for sample in range(samples)
    ]
    held = sum(r["interval"][0] <= r["exact_rate"] <= r["interval"][1] for r in results)
    pooled = sum(r["settled"] for r in results) / (samples * runs)
    print(f"five-party, 1 reminder: {held} of {samples} intervals hold; {pooled:.2%} pooled")


def stress() -> None:
    for name in ("five-party-stressed", "ten-party-stressed"):
        result = zopa.settle(name, runs=RUNS)
        counts = {"settled": result["settled"], **result["failures"]}
        print(f"{name}: {', '.join(f'{key} {runs / RUNS:.1%}' for key, runs in counts.items())}")


def speed() -> None:
    for name, asked in (
        ("ten-party", {"runs": TIMED_RUNS}),
        ("ten-party-stressed", {"runs": TIMED_RUNS}),
        ("ten-party", {"sweep": True}),
        ("ten-party", {"improve": True}),
        ("ten-party-stressed", {"improve": True}),
    ):
        began = time.process_time()
        zopa.settle(name, **asked)
        print(f"{name} {asked}: {time.process_time() - began:.1f} CPU seconds")


if __name__ == "__main__":
    accuracy()
    coverage()
    stress()
    speed()
