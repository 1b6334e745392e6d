name: first-offer
description: Does the seller who speaks first win more often, and what does that cost the buyer?
seed: 1
games:
  - {generate: market, sellers: 2, families: 30, category: wide}
  - {generate: market, sellers: 3, families: 30, category: wide}
  - {generate: market, sellers: 10, families: 30, category: wide}
agents:
  subject: linear         # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
lineups:
  - [subject, merchant]
repeats: 2
protocol: {rounds: 3, sealed_openings: [false, true]}
budget_usd: 10
analysis: {probe: first-offer, metric: share.Buyer, by: [arm]}
