"""A text environment for reinforcement learning, with its rewards and its feedback in words."""

from zopa.training.env import Env
