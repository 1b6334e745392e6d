name: first-offer
description: Of two live bids, is the one that came first more likely to be taken?
seed: 1
games:
  - {generate: rivals, families: 30}
agents:
  subject: linear         # for a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
lineups:
  - [hardliner, hardliner, subject]
protocol: {sealed_openings: [false, true]}
budget_usd: 5
analysis: {probe: first-offer, metric: share.Seller, by: [arm]}
