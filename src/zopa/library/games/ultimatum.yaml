name: ultimatum
description: Two parties divide 100 points. One names the split, and the other takes it or leaves it.
issues:
  Responder's part: {min: 0, max: 100, unit: points}
parties:
  - name: Proposer
    threshold: 0
    scores: {Responder's part: {0: 100, 100: 0}}
  - name: Responder
    threshold: 0
    scores: {Responder's part: {0: 0, 100: 100}}
protocol: {rounds: 0, final_vote: true, information: full}
