"""The reader that needs no model: rules of English, which say "unsure" where they do not reach.

1. A message becomes `words`, in which `cues` marks the phrases of the `lexicon`.
2. The cues give its `stance`: yes, no or neither.
3. They also give its terms. For prices and options, `offers` chooses among the `mentions` by their
   `roles`. For `goods`, `splits` adds up the `claims`.
4. `moves` sets these against the `dialogue` so far, and makes the move.
"""

from zopa.talk.rules.chat_reader import RulesReader, read_chat, read_reply
