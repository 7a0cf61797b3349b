"""`phrases` scores pairs of words, and joins them. tests/parity holds it against gensim."""

import gzip
import math
import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from cli import error, folder_contents, jsonl, report, run, write

CORPUS = "new york  is\tbig\nbank of england\n" * 3 + "york new\n"
JOINED = "new_york is_big\nbank_of_england\n" * 3 + "york new\n"
LOW = "--min-count 2 --threshold 0.1 --connector-words of"


def phrases(arguments):
    rows = map(str.split, run(f"phrases {arguments} -o -").stdout.decode().splitlines())
    return [(phrase, float(score)) for phrase, score in rows]


def make_sentences():
    rng = random.Random(0)
    units = [f"w{n}" for n in range(8000)] + [f"a{n} b{n % 300}" for n in range(1000)] * 4
    return [" ".join(rng.choices(units, k=rng.randint(1, 20))) for _ in range(4000)]


def scores(sentences, scoring, min_count):
    split = [sentence.split() for sentence in sentences]
    words = Counter(word for sentence in split for word in sentence)
    pairs = Counter(pair for sentence in split for pair in pairwise(sentence))
    total, distinct = words.total(), len(words) + len(pairs)
    for (a, b), count in pairs.items():
        if count >= min_count and scoring == "default":
            yield f"{a}_{b}", (count - min_count) / (words[a] * words[b]) * distinct
        elif count >= min_count:
            chance = (words[a] / total) * (words[b] / total)
            yield f"{a}_{b}", math.log(count / total / chance) / -math.log(count / total)


SENTENCES = make_sentences()


@pytest.mark.parametrize(("scoring", "threshold"), [("default", 10), ("npmi", 0.6)])
def test_scores_at_any_memory_and_thread_count(scoring, threshold):
    write("in.txt", "\n".join(SENTENCES))
    expected = sorted(
        (row for row in scores(SENTENCES, scoring, 2) if row[1] > threshold),
        key=lambda row: (-row[1], row[0].replace("_", " ")),
    )
    assert len(expected) > 500
    for options in ("-j1", "-j5 --shard-size 1K", "--memory 1M"):
        settings = f"--min-count 2 --scoring {scoring} --threshold {threshold}"
        assert phrases(f"in.txt {settings} {options}") == expected


@pytest.mark.parametrize("words", ["of", "the,of", "english", "words.txt"])
def test_connector_words(words):
    write("in.txt", CORPUS)
    write("words.txt", "the\nof\n")
    found = dict(phrases(f"in.txt --min-count 2 --threshold 0.1 --connector-words {words}"))
    assert set(found) == {"new_york", "york_is", "is_big", "bank_of_england"}


def test_pairs_stay_within_a_document():
    write("in.jsonl", jsonl(["a\nb", "c"] * 3))
    assert set(dict(phrases(f"in.jsonl {LOW}"))) == {"a_b"}


def test_apply_writes_the_corpus_too():
    write("in.txt", CORPUS)
    for _ in range(2):  # The second time, the file is there and is no list.
        result = report(f"phrases in.txt -o phrases.txt --apply joined.txt {LOW}")
        assert (result["phrases"], result["joined"]) == (4, 9)
        assert Path("joined.txt").read_text() == JOINED


@pytest.mark.parametrize(("options", "blank"), [("", ""), ("--keep-empty", "\n")])
def test_apply_takes_a_list(options, blank):
    write("in.txt", CORPUS)
    run(f"phrases in.txt -o phrases.txt {LOW}")
    before = folder_contents()
    command = f"phrases - --apply phrases.txt -o - --connector-words of {options}"
    result = run(command, stdin=b"york is big\n\nthe bank of england of\n")
    assert result.stdout.decode() == f"york_is big\n{blank}the bank_of_england of\n"
    assert folder_contents() == before


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("phrases.txt", b"", 1),
        ("phrases.txt.gz", gzip.compress(b"new_york 12.5\n"), 0),
        ("phrases.txt", b"new_york\n", 2),
        ("phrases.txt", "\ufeff# mine\r\nnew_york\r\nis_big 3\r\n".encode("utf-16-le"), 2),
        ("phrases.txt", b"phrase count score\nnew_york\t3\t0.5\n", 2),
        ("phrases.txt", b"london\nparis\nnew_york\n", 2),
        ("phrases.txt", b"12.5 new_york\n", 2),
        ("phrases.txt", b"new_york NOUN\n", 2),
        ("phrases.txt", b"new york 12.5\n", 2),
        ("phrases.txt", b"new_york\tthe name of a city\n", 2),
        ("phrases.txt", b'["new_york", "is_big", "los_angeles"]\n', 2),
    ],
)
def test_a_list_is_never_overwritten(name, content, code):
    write("in.txt", CORPUS)
    write(name, content)
    run(f"phrases in.txt --apply {name} -o joined.txt", code=code)
    assert Path(name).read_bytes() == content
    assert Path("joined.txt").exists() == (code == 0)


@pytest.mark.parametrize("corpus", ["new york\n", "new york 2020\nsee you there\nso it goes\n"])
def test_apply_reruns_even_if_its_corpus_looks_like_a_list(corpus):
    write("in.txt", corpus * 3 + "new york\n")
    command = f"phrases in.txt -o phrases.txt --apply joined.txt {LOW}"
    run(command)
    first = folder_contents()
    run(command)
    assert folder_contents() == first


def test_joined_only_writes_and_using_only_reads():
    write("in.txt", CORPUS)
    write("joined.txt", "new_york 12.5\n")
    run(f"phrases in.txt -o phrases.txt --joined joined.txt {LOW}")
    assert Path("joined.txt").read_text() == JOINED
    write("list.txt", "new_york\nis_big 2\n")
    assert run("phrases - --using list.txt -o -", stdin=b"new york is big").stdout == (
        b"new_york is_big\n"
    )
    assert "missing.txt" in error("phrases in.txt --using missing.txt -o out.txt")
    assert not Path("missing.txt").exists()


def test_forgotten_connector_words_are_noticed():
    write("phrases.txt", "bank_of_england 12.5\n")
    result = run("phrases - --apply phrases.txt -o -", stdin=b"bank of england")
    assert "--connector-words" in result.stderr


def test_damaged_list():
    write("in.txt", CORPUS)
    write("phrases.txt", "new_york 12.5\noops\n")
    assert "phrases.txt:2" in error("phrases in.txt --apply phrases.txt -o joined.txt")


@pytest.mark.parametrize(
    "arguments",
    [
        "in.txt --scoring npmi",
        "in.txt --threshold 0",
        "in.txt --threshold nan",
        "in.txt --min-count 0",
        "in.txt --connector-words missing.txt",
        "in.txt --apply out.txt",
        "in.txt --apply in.txt",
        "- --apply joined.txt",
        "in.txt --joined in.txt",
        "in.txt --using out.txt",
        "in.txt --joined a.txt --using b.txt",
    ],
)
def test_usage_errors(arguments):
    write("in.txt", CORPUS)
    error(f"phrases {arguments} -o out.txt", code=2)
    assert folder_contents() == {"in.txt": CORPUS.encode()}
