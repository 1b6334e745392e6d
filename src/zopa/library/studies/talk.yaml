name: talk
description: What does talk add to silent offers, and what do offers add to not negotiating?
seed: 1
games:
  - {generate: procurement, families: 24}
agents:
  player: linear          # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
lineups:
  - [player, player]
  - [blind, blind]
protocol: {talk: [true, false]}
cross: [opener]
budget_usd: 10
analysis: {metric: efficiency, by: [lineup, arm]}
