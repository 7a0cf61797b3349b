"""The texts that tokenizers are compared on. All are seeded, so a failure repeats."""

import json
import random
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from benchmark.corpora import corpus
from benchmark.storage import read_jsonl

KINDS = ("cases", "sweep", "mixes", "real")


@dataclass(frozen=True)
class Sizes:
    sweep_step: int  # The sweep takes one code point in so many,
    edge_step: int  # and one in so many of those where the category changes.
    mixes: int
    real_bytes: int
    corpora: tuple[str, ...] = ("prose", "cjk")  # Both quote code, and are far quicker to build.


SMALL = Sizes(sweep_step=2003, edge_step=7, mixes=400, real_bytes=30_000)
QUICK = Sizes(sweep_step=251, edge_step=1, mixes=2000, real_bytes=300_000)
FULL = Sizes(1, 1, mixes=20_000, real_bytes=20_000_000, corpora=("prose", "code", "cjk"))

# Each context tells classes apart: letters of either case, digits, punctuation, spaces, what may
# follow an apostrophe, and marks, which normalization moves past U+0334 or joins to a letter.
CONTEXT = "a{0}\u0334 {0}B{0}\u03011{0}!{0}  {0}'{0}\n"
POINTS_PER_TEXT = 8

ALPHABETS: dict[str, list[str]] = {
    "spaces": [*"    \n\n\t\r", "\r\n", "  ", " \n"],
    "rare spaces": [*"\v\f\x1c\x1f\x85\xa0\u1680\u180e\u2003\u2028\u2029\u202f\u3000"],
    "invisible": [*"\0\x01\x1b\x7f\xad\u200b\u200d\u200f\ufeff\ufffd\ue000\U0010ffff"],
    "contractions": [*"''’", *"'s 'S 't 'T 're 'RE 'rE 've 'm 'M 'll 'Ll 'l 'd 'D 'ſ 'r".split()],  # noqa: SIM905
    "letters": [*"aabestAB"],
    "words": ["the", " the", "The", "THE", "ing", " tokenizer", "camelCase", "HTTP", "x_y"],
    "case": [*"ßẞİıſǅǆΣσς\u212aÅÉéЖжʰª"],
    "marks": [*"e\u0301\u0308\u0323\u0334\u0345\u07fd\u093f\u094d\u0e33\u20dd\u3099\ufe0f"],
    "digits": [*"0123456789", "12", "2024", *"٣²½Ⅻ①７"],
    "punctuation": [*'.,!?-_/\\"#$+<>|=([{^`~', "...", "//", "</", "##", *"—«。、¿€©"],
    "compatibility": [*"ﬁｆＡ㍿…™ｶﾞ\u00a8\u2126\ufdfa"],
    "CJK": [*"中文的日本語のかテキー한국々〇\u1100\u1161\u11a8\uf900\U00020000"],
    "scripts": [*"αдאمकกሀ"],
    "emoji": [*"😀👍🏽❤🇳🇴", "👩\u200d👧"],
    "markers": ["▁", "▁▁", "Ġ", "Ċ", "<0x0A>", "</w>", "<unk>", "[UNK]", "<s>"],
}


@cache
def shared_cases() -> list[str]:
    return list(read_jsonl(Path(__file__).with_name("texts.jsonl")))


@cache
def category_edges() -> list[int]:
    """The first and last code point of each run of one category, where a table is likeliest off."""
    runs = groupby(range(sys.maxunicode + 1), lambda point: unicodedata.category(chr(point)))
    return [edge for _, (first, *rest) in runs for edge in (first, *rest[-1:])]


@cache
def real_text(size: int, corpora: tuple[str, ...]) -> list[str]:
    """Documents from all over the corpora, an equal part from each."""
    return [text for name in corpora for text in _draw(corpus(name), size // len(corpora))]


def _draw(path: Path, size: int) -> Iterator[str]:
    chance = size / path.stat().st_size
    rng = random.Random(0)
    with path.open("rb") as lines:
        for line in lines:
            if rng.random() < 2 * chance and size > 0 and len(line) < 1_000_000:
                size -= len(line)
                yield json.loads(line)["text"]


@dataclass(frozen=True)
class Samples:
    seed: str  # The tokenizer's name: together the tokenizers cover more than one seed would.
    added_tokens: list[str]
    sizes: Sizes

    def of(self, *kinds: str) -> list[str]:
        return [text for kind in kinds for text in getattr(self, f"_{kind}")()]

    def _cases(self) -> list[str]:
        return shared_cases()

    def _real(self) -> list[str]:
        return real_text(self.sizes.real_bytes, self.sizes.corpora)

    def _sweep(self) -> list[str]:
        rng = random.Random(self.seed)
        step, edge_step = self.sizes.sweep_step, self.sizes.edge_step
        chosen = {
            *range(0x100),
            *range(rng.randrange(step), sys.maxunicode + 1, step),
            *category_edges()[rng.randrange(edge_step) :: edge_step],
        }
        lines = [CONTEXT.format(chr(p)) for p in sorted(chosen) if not 0xD800 <= p <= 0xDFFF]
        starts = range(0, len(lines), POINTS_PER_TEXT)
        return ["".join(lines[start : start + POINTS_PER_TEXT]) for start in starts]

    def _mixes(self) -> list[str]:
        rng = random.Random(self.seed)
        added = rng.sample(self.added_tokens, min(len(self.added_tokens), 24))
        fragments = [part for token in added for part in (token[:-1], token[1:], token.upper())]
        alphabets = [*ALPHABETS.values(), *filter(None, [added, added, added + fragments])]
        return [_mix(rng, alphabets) for _ in range(self.sizes.mixes)]


def _mix(rng: random.Random, alphabets: list[list[str]]) -> str:
    # Few alphabets a text, so that their rare meetings are frequent.
    chosen = rng.sample(alphabets, rng.randint(1, 4))
    chosen += [ALPHABETS[name] for name in ("spaces", "letters") if rng.random() < 0.6]

    def piece() -> str:
        # Long runs cross the kernels' 64-byte blocks, and leave the path for short pieces.
        (repeats,) = rng.choices((1, 2, 3, rng.randint(4, 70), 300), (900, 60, 25, 14, 1))
        return rng.choice(rng.choice(chosen)) * repeats

    return "".join(piece() for _ in range(rng.choice((1, 2, 3, 5, 8, 20, 60))))
