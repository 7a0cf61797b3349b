"""Every check on every tokenizer. Select with -k, as in 'hub/gpt2 and test_ids and sweep'."""

from itertools import chain
from pathlib import Path

import pytest

from benchmark.dataset import read_documents
from comparison import batches
from samples import KINDS
from tokmill_cli import decode, encoded

TINY_SHARDS = ("--shard-size", "512")


def joined(documents):
    return [list(chain.from_iterable(sequences)) for sequences in documents]


def big_documents(texts):
    """The texts back to back: one document, unless that is more than the reference can hold."""
    return ["".join(batch) for batch in batches(texts)]


def check_ids(comparison, texts, *options, template=True, as_files=False):
    def ours(texts):
        with encoded(comparison.tokenizer, texts, *options, as_files=as_files) as prefix:
            return joined(read_documents(prefix))

    comparison.check(texts, ours, lambda texts: comparison.reference.encode(texts, template))


def check_offsets(comparison, texts, *options, as_files=False):
    def ours(texts):
        tokenizer = comparison.tokenizer
        with encoded(tokenizer, texts, "--offsets", *options, as_files=as_files) as prefix:
            ids = joined(read_documents(prefix))
            spans = joined(read_documents(Path(f"{prefix}.offsets")))
        return [
            list(zip(document, flat[::2], flat[1::2], strict=True))
            for document, flat in zip(ids, spans, strict=True)
        ]

    def theirs(texts):
        return [
            [(token, *span) for token, span in zip(encoding.ids, encoding.offsets, strict=True)]
            for encoding in comparison.reference.tokenizer.encode_batch(texts)
        ]

    comparison.check(texts, ours, theirs)


@pytest.mark.parametrize("kind", KINDS)
def test_ids(comparison, samples, kind):
    check_ids(comparison, samples.of(kind))


def test_one_document(comparison, samples):
    """Tiny shards make tokmill cut the document wherever it holds that to be safe."""
    check_ids(comparison, big_documents(samples.of(*KINDS)), *TINY_SHARDS, as_files=True)


@pytest.mark.hugging_face
def test_no_template(comparison, samples):
    check_ids(comparison, samples.of("cases"), "--no-template", template=False)


@pytest.mark.hugging_face
def test_offsets(comparison, samples):
    """Items are (id, start, end)."""
    check_offsets(comparison, samples.of("cases", "mixes"))


@pytest.mark.hugging_face
def test_offsets_in_one_document(comparison, samples):
    """Spans go on across cuts, and past what 16 bits hold."""
    text = "".join(samples.of("cases", "mixes"))
    check_offsets(comparison, [text * (1 + 2**15 // len(text))], *TINY_SHARDS, as_files=True)


@pytest.mark.hugging_face
@pytest.mark.parametrize(("length", "stride"), [(12, 0), (16, 5)])
def test_windows(comparison, samples, length, stride):
    """Items are sequences."""
    reference = comparison.reference.tokenizer

    def ours(texts):
        options = ("--max-length", str(length), "--stride", str(stride))
        with encoded(comparison.tokenizer, texts, *options) as prefix:
            return read_documents(prefix)

    def theirs(texts):
        reference.enable_truncation(length, stride=stride)
        try:
            encodings = reference.encode_batch(texts)
        finally:
            reference.no_truncation()
        return [[part.ids for part in (e, *e.overflowing)] for e in encodings]

    comparison.check(samples.of("cases") + samples.of("mixes")[:100], ours, theirs)


@pytest.mark.parametrize("options", [(), ("--max-length", "7")], ids=["whole", "cut"])
def test_decode(comparison, samples, options):
    """Both sides decode tokmill's ids. Cut sequences begin and end inside words and characters."""
    documents = []

    def ours(texts):
        with encoded(comparison.tokenizer, texts, *options) as prefix:
            documents[:] = read_documents(prefix)
            decoded = iter(decode(comparison.tokenizer, prefix))
        return [[next(decoded, None) for _ in sequences] for sequences in documents]

    def theirs(_):
        return [list(map(comparison.reference.decode, sequences)) for sequences in documents]

    comparison.check(samples.of("cases") + samples.of("mixes")[:300], ours, theirs)
