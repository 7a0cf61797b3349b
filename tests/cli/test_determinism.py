"""The same bytes at any thread count, shard size and kernel, and from any kind of source."""

import random

import pytest

from cli import UINT16, build_dataset, dataset_bytes, encode, error, jsonl, run, write, zstd
from toy_tokenizers import BOS, END, bpe_ids, byte_level_bpe

WORDS = [
    "hello",
    " world",
    "aaaaaaa",
    " ",
    "   ",
    "\t",
    "é",
    "中文",
    "😀",
    "123",
    "'s",
    "?!",
    "</s>",
]
RANDOM = random.Random(1)
TEXTS = ["".join(RANDOM.choices(WORDS, k=RANDOM.randint(1, 40))) for _ in range(25)]
CORPORA = {
    "--input-format jsonl": (jsonl(TEXTS), TEXTS),
    "--doc line": ("\r\n".join(TEXTS).encode(), TEXTS),
    "--doc paragraph": ("\n\n\n".join(TEXTS).encode(), TEXTS),
    "--doc-separator @@": ("@@".join(TEXTS).encode(), TEXTS),
    "--doc file": ("\n\n".join(TEXTS).encode(), ["\n\n".join(TEXTS)]),
}


def prepare(mode):
    data, texts = CORPORA[mode]
    write("t.json", byte_level_bpe(["<s>"], ["</s>"]))
    write("in", data)
    sequences = [[BOS, *bpe_ids(text), END] for text in texts]
    return data, build_dataset(sequences, UINT16, list(range(len(texts) + 1)))


@pytest.mark.parametrize("mode", CORPORA)
@pytest.mark.parametrize(("threads", "shard"), [(1, "1M"), (1, 1), (2, 3), (3, 17), (8, 200)])
def test_threads_shards_and_sources(mode, threads, shard):
    data, expected = prepare(mode)
    write("in.zst", zstd(data))
    for source in ["in", "in.zst", "-"]:
        encode(f"{source} {mode} -j {threads} --shard-size {shard}", "t.json", stdin=data)
        assert dataset_bytes() == expected, source


@pytest.mark.parametrize("kernel", ["regex", "scalar", "avx2", "avx512", "neon"])
def test_kernels(kernel, monkeypatch):
    monkeypatch.setenv("TOKMILL_KERNEL", kernel)
    if (
        kernel not in {"regex", "scalar"}
        and "this CPU" in run("count - -t bytes", code={0, 2}).stderr
    ):
        pytest.skip(f"this CPU lacks {kernel}")
    for mode in ["--doc line", "--doc file"]:
        _, expected = prepare(mode)
        encode(f"in {mode}", "t.json")
        assert dataset_bytes() == expected


def test_unknown_kernel_is_refused(monkeypatch):
    monkeypatch.setenv("TOKMILL_KERNEL", "abacus")
    assert "scalar" in error("count - -t bytes", code=2)
