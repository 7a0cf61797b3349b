"""Made-up texts, and plain Python for what the commands that choose documents do."""

import json
import random
import re
from pathlib import Path

from cli import jsonl, read_sequences, report, run, write

WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprstvz" for b in "aeiou" for c in ("", "n", "rt", "mbel")]
HAN = [chr(code) for code in range(0x4E00, 0x5000)]


def prose(chance, words):
    return " ".join(chance.choices(WORDS, k=words))


def stories(count, seed=0, longest=200):
    chance = random.Random(seed)
    return [f"{prose(chance, chance.randint(5, longest))} {n}" for n in range(count)]


def records(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def make(prefix, texts, options="", tokenizer="bytes"):
    write(f"{prefix}.jsonl", jsonl(texts))
    run(f"encode {prefix}.jsonl -t {tokenizer} -o {prefix} --force {options}")


def texts_in(prefix="out"):
    """Of a dataset made with `bytes`, without any end tokens."""
    return [bytes(i for i in ids if i < 256).decode() for ids in read_sequences(prefix)]


def removed(prefix="out"):
    return list(map(json.loads, Path(f"{prefix}.removed.jsonl").read_bytes().splitlines()))


def files_of(prefix):
    return {
        path.name.removeprefix(prefix): path.read_bytes() for path in Path().glob(f"{prefix}.*")
    }


def places(prefix):
    """The path and line of each document."""
    count = report(f"inspect {prefix}")["documents"]
    found = (report(f"locate {prefix} --document {number}") for number in range(count))
    return [(each["path"], each["line"]) for each in found]


def grams(words, n):
    return {tuple(words[at : at + n]) for at in range(len(words) - n + 1)}


def overlaps(texts, others, n):
    def grams_of(text):
        return grams(re.findall(r"[^\W_]+", text.casefold()), n)

    known = set().union(*map(grams_of, others))
    return [number for number, text in enumerate(texts) if grams_of(text) & known]
