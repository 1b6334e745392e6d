"""Trains a model to negotiate with GRPO. Its moves are tool calls, and zopa gives the reward.

    pip install torch trl
    python examples/grpo.py --model Qwen/Qwen3-0.6B --steps 200

The model must be able to call tools. The games here are short haggles over a price, so that a
small model can start to learn. For a larger one, use {"generate": "procurement", "families": 200}.
Written for TRL 1.21, whose `environment_factory` is experimental.
"""

import argparse
import copy
import json
import os
from pathlib import Path

import zopa

OVER = "The negotiation is over. Call no more tools."


def haggle(cost):
    """Two rounds over a price, with 40 to share between the seller's cost and the buyer's limit."""
    buyer, seller = {0: cost + 40, 100: cost - 60}, {0: -cost, 100: 100 - cost}
    return {
        "name": f"haggle-{cost}",
        "issues": {"Price": {"min": 0, "max": 100}},
        "parties": [
            {"name": "Buyer", "threshold": 0, "scores": {"Price": buyer}},
            {"name": "Seller", "threshold": 0, "scores": {"Price": seller}},
        ],
        "protocol": {"rounds": 2},
    }


def make_env():
    games = [haggle(cost) for cost in range(10, 55, 5)]
    # The template leaves out the usual instruction to answer in JSON.
    return zopa.Env(games, prompt=Path(__file__).with_name("grpo-prompt.txt"), retries=0)


class Negotiation:
    """One rollout at a time. TRL makes a tool of every public method but `reset` and `get_reward`.

    It also reuses each instance for later rollouts, so `reset` must leave nothing of the last one.
    """

    def __init__(self, env):
        self._env, self._reward = copy.copy(env), None

    def reset(self, seed, **_):
        """TRL repeats a row for its whole group, which so shares a game, a seat and an opponent."""
        messages, _ = self._env.reset(seed=seed)
        self._reward = None
        return "\n\n".join(message["content"] for message in messages)

    def propose(self, terms: dict, message: str = "") -> str:
        """Offers a deal.

        Args:
            terms: A value for every issue, by the issue's name.
            message: What you say to the other party.
        """
        return self._play({"action": "propose", "deal": terms, "message": message})

    def accept(self, offer_id: str) -> str:
        """Accepts a live offer.

        Args:
            offer_id: The offer's id, such as P1.
        """
        return self._play({"action": "accept", "offer_id": offer_id})

    def walk(self) -> str:
        """Leaves without a deal."""
        return self._play({"action": "walk"})

    def get_reward(self):
        """A rollout ends when the model stops calling tools. It forfeits any turns that remain."""
        while self._reward is None:
            self._play(None)
        return self._reward

    def _play(self, move):
        if self._reward is not None:
            return OVER
        messages, reward, terminated, _, _ = self._env.step(json.dumps(move) if move else "")
        if not terminated:
            return messages[-1]["content"]
        self._reward = reward
        return OVER


def train(model, steps, group, max_tokens, out):
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import torch
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    env = make_env()
    rows = [{"prompt": [{"role": "user", "content": ""}], "seed": seed} for seed in range(steps)]
    settings = GRPOConfig(
        output_dir=out,
        max_steps=steps,
        num_generations=group,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=group,
        max_completion_length=max_tokens,
        chat_template_kwargs={"enable_thinking": False},
        learning_rate=1e-5,
        bf16=torch.cuda.is_available(),
        gradient_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    trainer = GRPOTrainer(
        model,
        args=settings,
        train_dataset=Dataset.from_list(rows),
        environment_factory=lambda: Negotiation(env),
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--model", required=True, help="a model that can call tools")
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--group", type=int, default=4, help="negotiations of one game in a step")
    parser.add_argument("--max-tokens", type=int, default=512, help="of a rollout, with the news")
    parser.add_argument("--out", default="grpo-model", help="the folder for the trained model")
    train(**vars(parser.parse_args()))
