"""The goods of a game in which two parties divide things, and the words for them."""

from dataclasses import dataclass
from functools import lru_cache

from zopa.game import Numeric
from zopa.talk.english.phrases import Phrases
from zopa.talk.english.vocabulary import STEM, compound_parts, singular
from zopa.talk.english.words import words_of
from zopa.talk.reader import ChatSetting


@dataclass(frozen=True)
class Goods:
    """Each issue is how much of one item its holder gets. The other party gets what is left."""

    stock: tuple[int, ...]
    holders: tuple[int, ...]
    seats: dict[str, int]
    names: Phrases[int]
    endings: dict[str, int]
    is_one_sum: bool  # a bare number can be nothing else

    def item_at(self, words: list[str], at: int) -> tuple[int | None, int]:
        """The item named from this word on, and where its name ends."""
        word = words[at] if at < len(words) else ""
        if word in self.names.next:
            return self.names.longest(words, at)
        if len(word) > STEM + 2:
            for ending, item in self.endings.items():
                if word.endswith(ending) and len(word) - len(ending) >= STEM:
                    return item, at + 1
        return None, at


@lru_cache(256)
def goods_of(setting: ChatSetting) -> Goods | None:
    """None unless every issue names one of two parties: "to Ash", or "Responder's part"."""
    parties = [words_of(name) for name in setting.names]
    stock, holders, labels = [], [], []
    for issue in setting.space.issues:
        if len(parties) != 2 or not isinstance(issue, Numeric) or issue.low or issue.step != 1:
            return None
        if (holder := _holder(issue, parties)) is None:
            return None
        stock.append(issue.size - 1)
        holders.append(holder)
        label = [word for word in words_of(issue.name) if word not in parties[holder]]
        labels.append([word for word in label if word not in ("to", "for")] or ["share"])
    names: Phrases[int] = Phrases()
    endings = {}
    for item, (*first, noun) in enumerate(labels):
        forms = {noun, singular(noun), singular(noun) + "s", noun.removesuffix("s")}
        for form in forms:
            names.add([*first, form], item)
            if sum(label[-1] == noun for label in labels) == 1:
                names.add([form], item)
                endings[form] = item
        for part in compound_parts(noun):
            names.add(part, item)
    seats = {n[0]: seat for seat, n in enumerate(parties) if len(n) == 1 and len(n[0]) > 1}
    if one_sum := len(stock) == 1:
        names, endings = Phrases(), {}
    return Goods(tuple(stock), tuple(holders), seats, names, endings, one_sum)


def _holder(issue: Numeric, parties: list[list[str]]) -> int | None:
    unit, name = (f" {' '.join(words_of(text))} " for text in (issue.unit or "", issue.name))
    for seat, words in enumerate(parties):
        party = " ".join(words)
        receives = any(f" {link} {party} " in f"{unit}|{name}" for link in ("to", "for"))
        if receives or any(name == f" {party} {share} " for share in ("part", "share")):
            return seat
    return None
