name: price
description: A buyer and a seller haggle over the price of one used machine.
issues:
  Price: {min: 500, max: 1200, unit: USD}
parties:
  - name: Buyer
    role: the buyer, who can get the same machine elsewhere for 1000
    threshold: 0
    scores: {Price: {500: 500, 1200: -200}}
  - name: Seller
    role: the seller, who can get 700 for the machine elsewhere
    threshold: 0
    scores: {Price: {500: -200, 1200: 500}}
