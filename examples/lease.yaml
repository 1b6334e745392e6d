# yaml-language-server: $schema=../src/zopa/interop/schemas/game.schema.json
name: office-lease
description: A landlord and a tenant settle the lease of an office.
issues:
  Term: [1 year, 3 years, 5 years]
  Parking: [none, 2 spaces, 6 spaces]
  Rent: {min: 60, max: 100, unit: USD a square foot}
parties:
  - name: Tenant
    role: a young firm whose staff all drive to work
    threshold: 38                            # what no deal is worth
    scores:
      Term: {1 year: 20, 3 years: 12, 5 years: 0}
      Parking: {none: 0, 2 spaces: 15, 6 spaces: 30}
      Rent: {60: 50, 100: 0}                 # a straight line between these points
  - name: Landlord
    role: an owner who dreads an empty floor
    threshold: 42
    scores:
      Term: {1 year: 0, 3 years: 28, 5 years: 40}
      Parking: {none: 10, 2 spaces: 7, 6 spaces: 0}
      Rent: {60: 0, 80: 35, 100: 50}
protocol:
  rounds: 8
