"""`vocab` counts as Python's Counter does, and `encode` takes its output as a tokenizer."""

import random
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from cli import encode, error, folder_contents, jsonl, listed_errors, report, run, write
from toy_tokenizers import TOKENS, byte_level_bpe, plain_ids, spell

SPACES = [chr(point) for point in range(sys.maxunicode + 1) if chr(point).isspace()]
# Around the sizes at which the table stores a word differently, and what only looks like a space.
ODD_WORDS = ["a" * size + end for size in (0, 3, 7, 8, 15, 16, 300) for end in "\0\x01aé"]
ODD_WORDS += ["a\u200bb", "\u180e", "\ufeff", "中文", "😀", "#fairseq:overwrite"]


def make_text():
    """More distinct words than a megabyte holds, with many ties."""
    rng = random.Random(0)
    words = [f"{n:x}" * (1 + n % 7) for n in range(40_000)] + ODD_WORDS * 50
    spaces = SPACES + [" "] * 200 + ["\n"] * 20
    return "first " + "".join(word + rng.choice(spaces) for word in rng.choices(words, k=100_000))


def listing(counts):
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0].encode()))
    return [f"{word} {count}" for word, count in ranked]


def vocab(arguments, **options):
    run(f"vocab {arguments} -o dict.txt", **options)
    return Path("dict.txt").read_bytes().decode().split("\n")[:-1]


TEXT = make_text()
EXPECTED = listing(Counter(TEXT.split()))


@pytest.mark.parametrize("memory", ["1G", "1M"])
@pytest.mark.parametrize(
    "options", ["-j1", "-j2", "-j7 --shard-size 1K", "--doc file --shard-size 4K"]
)
def test_counts_equal_counter(memory, options):
    write("in.txt", TEXT)
    assert vocab(f"in.txt --memory {memory} {options}") == EXPECTED
    assert set(folder_contents()) == {"in.txt", "dict.txt"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--min-count 6", [line for line in EXPECTED if int(line.split()[1]) >= 6]),
        ("--max-size 1000", EXPECTED[:1000]),
        ("--min-count 1000000", []),
    ],
)
def test_limits_apply_after_counting(options, expected):
    write("in.txt", TEXT)
    assert vocab(f"in.txt --memory 1M {options}") == expected


@pytest.mark.parametrize("options", ["", "--doc file --shard-size 1K"])
@pytest.mark.parametrize("action", ["skip", "replace"])
def test_bad_records(action, options):
    bad = b"early " * 2000 + b"b\xffd late\n"
    write("bad.txt", bad)
    write("good.txt", "good late\n")
    text = "good late " + ("" if action == "skip" else bad.decode(errors="replace"))
    command = f"good.txt bad.txt --on-error {action} {options}"
    assert vocab(command) == listing(Counter(text.split()))
    assert [entry[:2] for entry in listed_errors("dict.txt")] == [("bad.txt", 1)]


def test_failure_keeps_the_earlier_output():
    write("in.txt", b"good\nb\xffd\n")
    write("dict.txt", "old 1\n")
    before = folder_contents()
    assert "in.txt:2" in error("vocab in.txt -o dict.txt")
    assert folder_contents() == before


@pytest.mark.parametrize("memory", ["1G", "1M"])
def test_parts_sum_to_the_whole(memory):
    words = TEXT.split()
    for part in range(3):
        run(f"vocab - -o part{part}.txt", stdin=" ".join(words[part::3]).encode())
    assert vocab(f"--from-counts part0.txt part1.txt part2.txt --memory {memory}") == EXPECTED


def test_counts_have_64_bits():
    write("a.txt", f"big {2**62}\nword {2**32 - 1}\nless 2\n")
    write("b.txt", "word 2\nbig 1\n")
    assert vocab("--from-counts a.txt b.txt") == [f"big {2**62 + 1}", f"word {2**32 + 1}", "less 2"]
    write("c.txt", f"big {2**62}\n")
    assert str(2**63 - 1) in error("vocab --from-counts a.txt c.txt -o dict.txt")


@pytest.mark.parametrize("line", ["word", "word -1", "two words 3", "word 1.5"])
def test_bad_line_of_counts(line):
    write("a.txt", f"good 1\n{line}\n")
    assert "a.txt:2" in error("vocab --from-counts a.txt -o dict.txt")


def test_lowercase_equals_python():
    words = [
        "The",
        "THE",
        "the",
        "İ",
        "ẞ",
        "ǅ",
        "\u212a",
        "ΟΔΟΣ",
        "ΟΔΟΣ.",
        "Σ",
        "ΣΑ",
        "ΑΣ'Α",
        "Α.Σ",
    ]
    words += [f"A{chr(point)}" for point in range(0x80, 0x530)]
    # Some punctuation does not end a word, so a sigma before it is not final.
    signs = [sign for sign in map(chr, range(0x10000)) if unicodedata.category(sign)[0] == "P"]
    words += [f"ΦΣ{sign}Φ" for sign in signs]
    text = " ".join(words)
    write("in.txt", text)
    assert vocab("in.txt --lowercase") == listing(Counter(text.lower().split()))


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ("--drop '[0-9]+'", "a1 1a B http://x"),
        ("--drop '^[0-9]'", "a1 B http://x"),
        ("--drop '[0-9]$'", "1a B http://x"),
        ("--drop 1 --drop 'https?://.*'", "12 a1 1a B"),
        ("--replace '[0-9]+' N", "N N a1 1a B http://x"),
        ("--replace 12 X --replace '[0-9]+' N --replace X Y", "N X a1 1a B http://x"),
        ("--replace '[0-9]+' N --drop 12", "N a1 1a B http://x"),
        ("--replace '[0-9]+' B", "B B a1 1a B http://x"),
        ("--lowercase --replace b UP", "1 12 a1 1a UP http://x"),
    ],
)
def test_rules(rules, left):
    write("in.txt", "1 12 a1 1a B http://x")
    assert vocab(f"in.txt {rules}") == listing(Counter(left.split()))


def test_rules_with_spilling():
    write("in.txt", TEXT)
    words = ["N" if word.isascii() and word.isdigit() else word for word in TEXT.split()]
    assert vocab("in.txt --memory 1M --replace '[0-9]+' N") == listing(Counter(words))


def test_idle_pattern_is_reported():
    assert "'http'" in run("vocab - -o - --drop http", stdin=b"http://x").stderr.replace('"', "'")


@pytest.mark.parametrize(
    "options",
    [
        "--drop '('",
        "--drop '(?=a)'",
        "--replace '[' X",
        "--replace a 'two words'",
        "--replace a",
        "--from-counts -t bytes",
        "--max-size 0",
    ],
)
def test_usage_errors(options):
    write("in.txt", "a 1\n")
    error(f"vocab in.txt -o dict.txt {options}", code=2)
    assert set(folder_contents()) == {"in.txt"}


def test_tokens():
    texts = ["hello world's 123", "aaaaa  café\n\n", "hello"] * 200
    write("in.jsonl", jsonl(texts))
    write("tokenizer.json", byte_level_bpe(before=["<s>"]))
    tokens = Counter(spell(TOKENS[i]) for text in texts for i in plain_ids(text))
    assert vocab("in.jsonl -t tokenizer.json --shard-size 1K") == listing(tokens)


def test_special_symbols_are_marked():
    write("in.txt", "<unk> <unk> <unk> a a </s>\n")
    expected = ["<unk> 3 #fairseq:overwrite", "a 2", "</s> 1 #fairseq:overwrite"]
    assert vocab("in.txt") == expected
    Path("dict.txt").rename("part.txt")
    assert vocab("--from-counts part.txt") == expected


def test_standard_output():
    assert run("vocab - -o -", stdin=b"b a b\n").stdout == b"b 2\na 1\n"
    assert not folder_contents()


def test_report():
    result = report("vocab - -o dict.txt", stdin=b"b a b\n")
    assert (result["words"], result["entries"]) == (3, 2)


@pytest.mark.parametrize(("options", "end"), [("", []), ("--append-eos", [2])])
def test_encode_numbers_words_as_fairseq(options, end):
    vocab("-", stdin=b"c b c a\n")
    write("in.txt", "a  b\u3000c\nnew c\n")
    assert encode(f"in.txt {options}", "dict.txt") == [[5, 6, 4, *end], [3, 4, *end]]
