"""English as far as negotiation needs it: words, numbers, money and one lexicon of phrases."""
