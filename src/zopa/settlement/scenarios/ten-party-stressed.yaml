scenario_id: ten-party-stressed
description: ten-party with latency, a timeout, a memory limit and a trust threshold.
lead: Lab
agent: AI
parties:
  - {party_id: Lab, honor_rate: 1.0}
  - {party_id: AI, honor_rate: 0.95, evidence_contributed: 3,
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Technical1, honor_rate: 0.92, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Technical2, honor_rate: 0.90, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Behavioural1, honor_rate: 0.88, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Behavioural2, honor_rate: 0.86, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Board1, honor_rate: 0.85, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Board2, honor_rate: 0.83, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Board3, honor_rate: 0.81, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Auditor, honor_rate: 0.90, evidence_contributed: 3,
     after: [technical, behavioural, board],
     latency: {median: 10, sigma: 0.5}}
groups:
  - {name: technical, members: [Technical1, Technical2], need: 2}
  - {name: behavioural, members: [Behavioural1, Behavioural2], need: 2}
  - {name: board, members: [Board1, Board2, Board3], need: 2}
# These limits and the latencies are illustrative. Both stressed scenarios share them, and they are
# not fitted to the predictions below.
timeout: [30, 60]
memory_limit: [20, 40]
trust_threshold: [0.25, 0.75]
target: 0.70
near_limit: 0.60
# What the protocol's designers predicted. It is shown beside the results, and changes none of them.
expected_failure_modes:
  verification_bottleneck: [0.20, 0.25]
  latency_cascade: [0.30, 0.35]
  incomplete_evidence_review: [0.20, 0.30]
  trust_threshold_not_met: [0.40, 0.50]
