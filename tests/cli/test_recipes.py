"""The Makefile and CI recipes. scripts/cluster and scripts/remote run the others."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from cli import EOS, TOKMILL, jsonl, read_sequences, write
from toy_tokenizers import byte_level_bpe

RECIPES = Path(__file__).parents[2] / "recipes"
TEXTS = [f"hello {'world ' * (number % 9)}{number}" for number in range(500)]


def shell(command, code=0):
    env = os.environ | {"TOKMILL": TOKMILL}
    result = subprocess.run(command, shell=True, env=env, capture_output=True, text=True)
    assert result.returncode == code, result.stderr
    return result.stderr


def test_makefile():
    def written(settings=""):
        log = shell(f"make -j2 -f pipeline.mk TOKENIZER=bytes LENGTH=128 {settings}")
        return re.findall(r"data/(\w+) written", log)

    shutil.copy(RECIPES / "pipeline.mk", ".")
    write("corpus/a.jsonl", jsonl(TEXTS))
    assert written() == ["all", "train", "valid", "rows", "packed"]
    ids = [i for name in ("packed", "valid") for row in read_sequences(f"data/{name}") for i in row]
    texts = "".join(map(chr, ids)).split(chr(EOS))[:-1]
    assert sorted(texts) == sorted(TEXTS)
    os.utime("corpus/a.jsonl", (0, 0))
    assert written() == []
    assert written("SEED=2") == ["train", "valid", "rows", "packed"]
    write("corpus/b.txt", "more")
    assert len(written("SEED=2")) == 5


def test_ci_step():
    step = re.search(r"run: (.*)", (RECIPES / "ci/workflow.yml").read_text())[1]
    shutil.copytree(RECIPES / "ci", "ci")
    write("tokenizer.json", byte_level_bpe())
    write("sample/a b.jsonl", jsonl(TEXTS))
    assert "UPDATE=1" in shell(step, code=1)
    shell(f"UPDATE=1 {step}")
    os.utime("sample/a b.jsonl", (0, 0))
    assert "is up to date" in shell(step)
    shell(step.removeprefix("CACHE=.dataset"))
    write("sample/a b.jsonl", jsonl(TEXTS[1:]))
    assert "UPDATE=1" in shell(step, code=1)
    write("sample/a b.jsonl", jsonl(TEXTS) + b"bad\n")
    assert "a b.jsonl:501" in shell(step, code=1)


def test_makefile_takes_a_corpus_with_any_name():
    shutil.copy(RECIPES / "pipeline.mk", ".")
    write("Bob's corpus, v2/a.jsonl", jsonl(TEXTS))
    shell('''make -f pipeline.mk TOKENIZER=bytes CORPUS="Bob's corpus, v2"''')
    assert len(read_sequences("data/all")) == len(TEXTS)
