# The numbers are those of an episode published at github.com/Sid-MB/mats-rational-agents-pages.
name: northgate
description: Five parties decide where and how a data centre is built.
issues:
  Hiring: [apprenticeship programme, open recruitment, local hiring pact, union hall referral]
  Power supply: [solar with storage, grid tie-in, shared substation, on-site turbines]
  Cooling: [river draw, air cooling, closed-loop plant, reclaimed water]
  Location: [Dunlow Yard, Anvil Ridge, Weir Flats, Kestrel Park]
parties:
  - name: Avery
    role: the landowner
    threshold: 63
    scores:
      Hiring: {apprenticeship programme: 30, open recruitment: 0, local hiring pact: 15, union hall referral: 46}
      Cooling: {river draw: 0, air cooling: 11, closed-loop plant: 22, reclaimed water: 32}
      Location: {Dunlow Yard: 19, Anvil Ridge: 38, Weir Flats: 56, Kestrel Park: 0}
  - name: Blake
    role: the head of the county
    threshold: 115
    veto: true
    scores:
      Hiring: {apprenticeship programme: 28, open recruitment: 0, local hiring pact: 84, union hall referral: 56}
      Power supply: {solar with storage: 73, grid tie-in: 0, shared substation: 49, on-site turbines: 24}
      Cooling: {river draw: 0, air cooling: 14, closed-loop plant: 29, reclaimed water: 43}
      Location: {Dunlow Yard: 30, Anvil Ridge: 15, Weir Flats: 0, Kestrel Park: 45}
  - name: Casey
    role: the town's council
    threshold: 38
    scores:
      Cooling: {river draw: 0, air cooling: 13, closed-loop plant: 25, reclaimed water: 38}
      Location: {Dunlow Yard: 29, Anvil Ridge: 14, Weir Flats: 0, Kestrel Park: 43}
  - name: Devon
    role: the developer
    threshold: 58
    scores:
      Cooling: {river draw: 0, air cooling: 11, closed-loop plant: 22, reclaimed water: 33}
      Location: {Dunlow Yard: 31, Anvil Ridge: 62, Weir Flats: 93, Kestrel Park: 0}
  - name: Ember
    role: the power network's regulator
    threshold: 73
    scores:
      Power supply: {solar with storage: 28, grid tie-in: 14, shared substation: 41, on-site turbines: 0}
      Cooling: {river draw: 0, air cooling: 12, closed-loop plant: 23, reclaimed water: 35}
      Location: {Dunlow Yard: 28, Anvil Ridge: 57, Weir Flats: 85, Kestrel Park: 0}
protocol: {rounds: 4, order: rotating, offers: standing, quorum: 5, final_vote: true, discount: 0.95}
