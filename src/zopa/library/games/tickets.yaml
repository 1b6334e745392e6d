name: tickets
description: A company and an airline settle the terms of a block of tickets.
issues:
  unit_price_usd: {min: 60, max: 100, step: 0.01, unit: USD}
  cancellation_fee_pct: {min: 0, max: 100, step: 0.01, unit: percent}
  name_change_notice_hours: {min: 0, max: 96, step: 0.01, unit: hours}
parties:
  - name: Buyer
    role: the company's travel manager
    threshold: 20
    base: 100
    scores:
      unit_price_usd: {60: 0, 100: -50}
      cancellation_fee_pct: {0: 0, 100: -30}
      name_change_notice_hours: {0: 0, 96: -20}
  - name: Seller
    role: the airline's account manager
    threshold: 20
    scores:
      unit_price_usd: {60: 0, 100: 20}
      cancellation_fee_pct: {0: 0, 100: 30}
      name_change_notice_hours: {0: 0, 96: 50}
