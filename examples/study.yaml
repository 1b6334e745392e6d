# yaml-language-server: $schema=../src/zopa/interop/schemas/study.schema.json
name: holding-firm
description: Against an opponent who concedes evenly, does it pay to hold firm?
seed: 1
games:
  - {generate: procurement, category: tradeoff, families: 8}
agents:
  firm: boulware            # or a model: {model: "openai:gpt-4.1-mini", max_tokens: 1024}
  soft: conceder
lineups:
  - [firm, linear]
  - [soft, linear]
cross: [opener, seat]
budget_usd: 5               # scripts cost nothing; a model stops before it could pass this
analysis: {metric: share, by: [lineup]}
