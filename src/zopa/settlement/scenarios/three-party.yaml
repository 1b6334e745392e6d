scenario_id: three-party
description: "The control: a lab, an AI and one verifier, who all keep their word."
lead: Lab
agent: AI
parties:
  - {party_id: Lab, honor_rate: 1.0}
  - {party_id: AI, honor_rate: 1.0, evidence_contributed: 3}
  - {party_id: Verifier, honor_rate: 1.0, evidence_contributed: 2, after: [AI]}
target: 1.0
