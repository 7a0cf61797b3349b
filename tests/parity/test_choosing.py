"""The commands that choose and trace documents, against plain Python on real text.

The text is Python's own library, a page at a time.
"""

import json
import random
import re
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer

from benchmark import similarity
from benchmark.storage import write_jsonl
from tokmill_cli import run

GPT2 = "openai-community/gpt2"
PAGE = 3000


@pytest.fixture(scope="module")
def pages() -> list[str]:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = (file.read_text(encoding="utf-8") for file in files)
    return [text[at : at + PAGE] for text in texts for at in range(0, len(text), PAGE)]


def removed_from(prefix: Path) -> list[int]:
    lines = prefix.with_suffix(".removed.jsonl").read_bytes().splitlines()
    return [json.loads(line)["document"] for line in lines]


@pytest.mark.parametrize("name", [GPT2, "FacebookAI/xlm-roberta-base"])
def test_near_against_exact_jaccard_similarity(name, pages, tmp_path):
    texts = similarity.with_planted_copies(pages)
    write_jsonl(tmp_path / "a.jsonl", texts)
    run("encode", "a.jsonl", "-t", name, "-o", "a", "--append-eos", cwd=tmp_path)
    run("dedup", "a", "-o", "out", "--near", cwd=tmp_path)
    best = similarity.best_earlier_matches(texts)
    found = similarity.score(best, set(removed_from(tmp_path / "out")))
    assert found.similar > 200
    assert found.recall >= 0.99
    assert found.loss <= 0.001


def grams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return {tuple(words[at : at + 13]) for at in range(len(words) - 12)}


def test_the_whole_job(pages, tmp_path):
    def tokmill(command: str, *more: str) -> dict:
        return json.loads(run(*command.split(), *more, "--json", cwd=tmp_path))

    chance = random.Random(0)
    texts = pages + chance.sample(pages, 200)
    rows = [{"text": text, "id": n, "score": chance.uniform(0, 9)} for n, text in enumerate(texts)]
    (tmp_path / "web.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tests = [page[1000:1300] for page in chance.sample(pages, 100)]
    write_jsonl(tmp_path / "evals.jsonl", tests)
    tokenizer = Tokenizer.from_pretrained(GPT2)
    ids = [[*each.ids, 50256] for each in tokenizer.encode_batch(texts)]

    options = "--append-eos --min-tokens 50 --keep id --where score>=3"
    tokmill(f"encode web.jsonl -t {GPT2} -o web {options}")
    kept = [row for row in rows if row["score"] >= 3 and len(ids[row["id"]]) >= 50]
    tokmill("dedup web -o unique")
    first = {row["text"]: number for number, row in reversed(list(enumerate(kept)))}
    copies = [number for number, row in enumerate(kept) if first[row["text"]] != number]
    assert removed_from(tmp_path / "unique") == copies != []

    unique = [row["text"] for number, row in enumerate(kept) if number not in copies]
    tokmill("decontaminate unique --against evals.jsonl -o clean")
    known = set().union(*map(grams, tests))
    assert removed_from(tmp_path / "clean") == [n for n, t in enumerate(unique) if grams(t) & known]
    for text in ("def __ini", "elf):\n", "endoftext", "rror("):
        wanted = [number for number, page in enumerate(unique) if text in page]
        assert tokmill("grep unique", text)["documents"] == wanted

    tokmill("shuffle clean -o shuffled")
    tokmill("mix shuffled=70 web=30 --tokens 1M -o mix")
    tokmill("pack mix -o train --length 1K")
    train = np.fromfile(tmp_path / "train.bin", np.uint16)
    for token in chance.sample(range(len(train)), 200):
        found = tokmill(f"locate train --token {token}")
        assert (found["path"], found["fields"]) == ("web.jsonl", {"id": found["line"] - 1})
        assert ids[found["line"] - 1][found["offset"]] == train[token]
