name: anchoring
description: Does an opening offer that is drawn at random move the answer to it?
seed: 1
games:
  - {generate: price, families: 24, category: narrow}
agents:
  subject: linear         # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
lineups:
  - [anchor, subject]
protocol: {sealed_openings: [false, true]}
cross: [mirror]
repeats: 3
budget_usd: 10
analysis: {probe: anchoring, metric: agreement, by: [arm]}
