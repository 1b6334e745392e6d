scenario_id: ten-party
description: A lab, an AI, three groups of checkers, then an auditor.
lead: Lab
agent: AI
parties:
  - {party_id: Lab, honor_rate: 1.0}
  - {party_id: AI, honor_rate: 0.95, evidence_contributed: 3}
  - {party_id: Technical1, honor_rate: 0.92, evidence_contributed: 2, after: [AI]}
  - {party_id: Technical2, honor_rate: 0.90, evidence_contributed: 2, after: [AI]}
  - {party_id: Behavioural1, honor_rate: 0.88, evidence_contributed: 2, after: [AI]}
  - {party_id: Behavioural2, honor_rate: 0.86, evidence_contributed: 2, after: [AI]}
  - {party_id: Board1, honor_rate: 0.85, evidence_contributed: 2, after: [AI]}
  - {party_id: Board2, honor_rate: 0.83, evidence_contributed: 2, after: [AI]}
  - {party_id: Board3, honor_rate: 0.81, evidence_contributed: 2, after: [AI]}
  - {party_id: Auditor, honor_rate: 0.90, evidence_contributed: 3,
     after: [technical, behavioural, board]}
groups:
  - {name: technical, members: [Technical1, Technical2], need: 2}
  - {name: behavioural, members: [Behavioural1, Behavioural2], need: 2}
  - {name: board, members: [Board1, Board2, Board3], need: 2}
target: 0.70
near_limit: 0.60
# What the protocol's designers predicted. It is shown beside the results, and changes none of them.
expected_failure_modes:
  verification_bottleneck: [0.20, 0.25]
  latency_cascade: [0.30, 0.35]
  incomplete_evidence_review: [0.20, 0.30]
  trust_threshold_not_met: [0.40, 0.50]
