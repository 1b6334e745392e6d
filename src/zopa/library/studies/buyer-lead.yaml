name: buyer-lead
description: Does the buyer come out ahead when both sides hold the same cards?
seed: 1
games:
  - {generate: procurement, families: 80}
agents:
  player: linear          # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
lineups:
  - [player, player]
cross: [opener, mirror]
repeats: 3
budget_usd: 50
concurrency: 16
analysis: {metric: surplus_gap, weights: {tradeoff: 0.5, narrow: 0.5}, by: [category, opener]}
