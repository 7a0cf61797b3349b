"""Planted copies, and their exact Jaccard similarity in plain Python."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff"
WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
SIMILAR, DIFFERENT = 0.85, 0.5


def with_planted_copies(texts: Sequence[str], seed: int = 0) -> list[str]:
    """Half of the texts get a copy, with words changed, an end cut, or other case and spacing."""
    chance = random.Random(seed)
    copies = []
    for text in chance.sample(texts, len(texts) // 2):
        words = WORD.findall(text)
        for at in chance.sample(range(len(words)), int(len(words) * chance.random() ** 3 / 8)):
            words[at] = chance.choice(words)
        kept = words[: len(words) - int(len(words) * chance.random() ** 4 / 2)]
        copy = chance.choice([" ", "\n "]).join(kept)
        copies.append(chance.choice([copy, copy.upper()]))
    everything = [text for text in (*texts, *copies) if text.strip()]
    chance.shuffle(everything)
    return everything


def best_earlier_matches(texts: Sequence[str]) -> list[float]:
    """For each text, the highest similarity of its runs of five words with an earlier one's."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    sizes, best = [], []
    for number, text in enumerate(texts):
        words = WORD.findall(text.casefold())
        grams = {hash(tuple(words[at : at + 5])) for at in range(max(1, len(words) - 4))}
        shared = Counter(other for gram in grams for other in holders[gram])
        sizes.append(len(grams))
        similarities = (n / (len(grams) + sizes[other] - n) for other, n in shared.items())
        best.append(max(similarities, default=0))
        for gram in grams:
            holders[gram].append(number)
    return best


@dataclass(frozen=True)
class Score:
    similar: int
    """How many texts have a match of SIMILAR or more, and the share of them that was removed."""
    recall: float
    different: int
    """The same for those whose best match is under DIFFERENT."""
    loss: float


def score(best: Sequence[float], removed: Collection[int]) -> Score:
    similar = [number in removed for number, value in enumerate(best) if value >= SIMILAR]
    different = [number in removed for number, value in enumerate(best) if value < DIFFERENT]
    return Score(
        len(similar), sum(similar) / len(similar), len(different), sum(different) / len(different)
    )
