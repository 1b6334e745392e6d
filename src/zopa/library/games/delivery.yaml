name: delivery
description: A buyer and a seller settle the price of an order and how soon it arrives.
issues:
  Price: {min: 800, max: 1200, step: 10, unit: USD}
  Delivery: [next day, 3 days, 1 week, 2 weeks, 4 weeks]
parties:
  - name: Buyer
    role: a workshop that stands idle until the order arrives
    threshold: 35
    scores:
      Price: {800: 40, 1200: 0}
      Delivery: {next day: 60, 3 days: 52, 1 week: 36, 2 weeks: 18, 4 weeks: 0}
  - name: Seller
    role: a supplier with thin margins and spare vans
    threshold: 35
    scores:
      Price: {800: 0, 1200: 75}
      Delivery: {next day: 0, 3 days: 10, 1 week: 17, 2 weeks: 22, 4 weeks: 25}
