name: tickets
description: How much of the joint gain do two self-play pairs find on three continuous issues?
seed: 1
games: [tickets]
agents:
  first: linear           # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
  second: boulware
lineups:
  - [first, first]
  - [second, second]
cross: [opener, seat]
repeats: 5
budget_usd: 10
analysis: {metric: joint_welfare, by: [lineup, opener]}
