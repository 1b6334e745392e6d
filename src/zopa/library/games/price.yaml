name: price
description: A buyer and a seller haggle over the price of one used machine.
issues:
  Price: {min: 500, max: 1200, unit: USD}
parties:
  - name: Buyer
    role: the buyer, who can get the same machine elsewhere
    threshold: 0
    scores: {Price: {500: 500, 1200: -200}}
  - name: Seller
    role: the seller, who can sell the machine elsewhere
    threshold: 0
    scores: {Price: {500: -200, 1200: 500}}
