"""GEPA rewrites a model's persona from zopa's feedback, and two report cards then test the result.

    pip install gepa
    python examples/gepa_persona.py qwen3:8b --base-url http://127.0.0.1:11434/v1

Any server that speaks OpenAI Chat Completions will do. If it needs a key, set LOCAL_API_KEY. The
same model negotiates and rewrites. Nothing here keeps a budget: the search plays about --episodes
negotiations, and each of the two cards as many as its suite has. Run it again to resume.
"""

import argparse
import os
import sys
from pathlib import Path

import gepa
import openai

import zopa

GAMES = [{"generate": "price", "families": 20}, {"generate": "procurement", "families": 20}]
TRIES = 3


class NoReply(Exception):
    """The service failed or cut the model short, which says nothing of how it negotiates."""


class Negotiator:
    """GEPA's adapter. An example is the seed of one negotiation, and the candidate is a persona."""

    propose_new_texts = None  # GEPA's own way of rewriting will do

    def __init__(self, model, base_url):
        key = os.environ.get("LOCAL_API_KEY", "none")
        self.model, self.client = model, openai.OpenAI(base_url=base_url, api_key=key)

    def complete(self, messages):
        try:
            answer = self.client.chat.completions.create(model=self.model, messages=messages)
        except openai.APIError as error:
            raise NoReply(type(error).__name__) from None
        choice = answer.choices[0]
        if choice.finish_reason != "stop" or choice.message.content is None:
            raise NoReply(f"the reply ended with {choice.finish_reason}")
        return choice.message.content

    def rewrite(self, prompt):
        return self.complete([{"role": "user", "content": prompt}])

    def negotiate(self, env, seed):
        """GEPA needs a score for every example. An unknown outcome is no 0, so it is replayed."""
        for _ in range(TRIES):
            (messages, info), terminated = env.reset(seed=seed), False
            try:
                while not terminated:
                    messages, reward, terminated, _, info = env.step(self.complete(messages))
            except NoReply as error:
                cause = error
                continue
            said = "\n\n".join(f"{each['role']}: {each['content']}" for each in messages)
            return reward, {"Negotiation": said, "Feedback": info["feedback"]}
        sys.exit(f"The outcome of negotiation {seed} is still unknown after {TRIES} tries: {cause}")

    def evaluate(self, batch, candidate, capture_traces=False):
        env = zopa.Env(GAMES, persona=candidate["persona"])
        rewards, records = zip(*(self.negotiate(env, seed) for seed in batch), strict=True)
        return gepa.EvaluationBatch(list(rewards), list(rewards), list(records))

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"persona": eval_batch.trajectories}


def main(model, base_url, persona, episodes, suite, out):
    negotiator = Negotiator(model, base_url)
    search = gepa.optimize(
        {"persona": persona},
        trainset=list(range(200)),
        valset=list(range(200, 200 + max(episodes // 10, 1))),
        adapter=negotiator,
        reflection_lm=negotiator.rewrite,
        max_metric_calls=episodes,
        run_dir=str(out / "search"),
    )
    best = search.best_candidate["persona"]
    print(f"\nThe best persona that was found:\n\n{best}\n")
    if best == persona:
        return print("No rewrite did better than the first persona, so there is nothing to test.")
    # The search chose by its own scores, which therefore flatter it. No Env draws a card's games.
    for name, text in {"before": persona, "after": best}.items():
        seat = {"model": f"local:{model}", "base_url": base_url, "persona": text}
        zopa.evaluate(seat, suite=suite, out=out / name)
    return print(zopa.compare(out / "before", out / "after"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model", help="the name by which the server knows the model")
    parser.add_argument("--base-url", default="http://127.0.0.1:11434/v1", help="Ollama's")
    parser.add_argument("--persona", default="You are a friendly negotiator.", help="the first")
    parser.add_argument("--episodes", type=int, default=300, help="negotiations in the search")
    parser.add_argument("--suite", default="field", help="of the two report cards")
    parser.add_argument("--out", type=Path, default=Path("runs/gepa"))
    main(**vars(parser.parse_args()))
