name: five-seat
description: What does one planning seat do for a table of five?
seed: 1
games:
  - {generate: scorable, families: 20}
agents:
  rest: linear            # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
lineups:
  - [rest]
  - [bayes, rest]
  - [fair, rest]
  - [oracle, rest]
  - [fair-oracle, rest]
cross: [seat]
budget_usd: 50
analysis: {metric: efficiency, by: [lineup]}
