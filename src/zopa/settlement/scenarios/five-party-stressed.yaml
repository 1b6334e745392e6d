scenario_id: five-party-stressed
description: five-party with latency, a timeout, a memory limit and a trust threshold.
lead: Lab
agent: AI
parties:
  - {party_id: Lab, honor_rate: 1.0}
  - {party_id: AI, honor_rate: 0.95, evidence_contributed: 3,
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Verifier1, honor_rate: 0.92, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Verifier2, honor_rate: 0.90, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
  - {party_id: Regulator, honor_rate: 0.88, evidence_contributed: 2, after: [AI],
     latency: {median: 10, sigma: 0.5}}
# These limits and the latencies are illustrative. Both stressed scenarios share them, and they are
# not fitted to the predictions below.
timeout: [30, 60]
memory_limit: [20, 40]
trust_threshold: [0.25, 0.75]
target: 0.85
# What the protocol's designers predicted. It is shown beside the results, and changes none of them.
expected_failure_modes:
  verification_bottleneck: 0.10
  latency_cascade: [0.10, 0.15]
  incomplete_evidence_review: 0.05
  trust_threshold_not_met: [0.15, 0.20]
