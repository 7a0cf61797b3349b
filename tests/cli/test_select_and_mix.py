"""select and mix."""

from collections import Counter
from itertools import accumulate

import pytest

from chats import encode_chats, many_chats
from cli import error, manifest, read_sequences, report, run, write
from curating import files_of, make, stories, texts_in
from toy_tokenizers import byte_level_bpe

TEXTS = stories(500)


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("--documents 7,3,3,10-12", [3, 7, 10, 11, 12]),
        ("--documents :2,498: --exclude 1", [0, 498, 499]),
        ("--documents list.txt", [1, 2, 3, 5, 9]),
        ("--exclude 2:500", [0, 1]),
        (
            "--min-tokens 100 --max-tokens 200",
            [n for n, t in enumerate(TEXTS) if 100 <= len(t) <= 200],
        ),
    ],
)
def test_select(options, numbers):
    make("a", TEXTS)
    write("list.txt", '\ufeff9\r\n\r\n1 2\n{"document": 5, "match": {"document": 4}}\n[3]')
    assert report(f"select a -o out {options}")["removed_documents"] == 500 - len(numbers)
    assert texts_in() == [TEXTS[number] for number in numbers]


def test_a_long_list_in_any_order():
    write("a.txt", "".join(f"{n}\n" for n in range(50_000)))
    run("encode a.txt -t bytes -o a")
    write("list", "\n".join(str(n * 7919 % 50_000) for n in range(0, 50_000, 2)))
    run("select a -o out --documents list --memory 64K")
    assert texts_in() == list(map(str, range(0, 50_000, 2)))


def test_a_sample_has_its_tokens_to_within_a_document():
    make("a", TEXTS)
    samples = []
    for options in ("--seed 1", "--seed 1 -j5 --memory 64K", "--seed 2"):
        run(f"select a -o out --tokens 20K --max-tokens 400 --exclude 0-99 {options}")
        samples.append(texts_in())
        assert 20_000 <= sum(map(len, samples[-1])) < 20_400
        assert samples[-1] == [text for text in TEXTS[100:] if text in samples[-1]]
    assert samples[0] == samples[1] != samples[2]
    assert "only" in run("select a -o out --tokens 1.5B").stderr
    assert texts_in() == TEXTS


def test_select_refuses():
    make("a", TEXTS)
    for listing in ("500", "3-1", "1--2"):
        error(f"select a -o out --documents {listing}", code=2)
    write("list", "1\nx\n")
    assert "list:2" in error("select a -o out --documents list")
    run("select a -o out")
    assert "--force" in error("select a -o out --min-tokens 1M")
    assert texts_in() == TEXTS


def make_sources():
    sources = {"a": stories(900, 1), "b": stories(900, 2, 20), "c": stories(30, 3)}
    for name, texts in sources.items():
        make(name, [name + text for text in texts])
    return sources


def test_mix_meets_each_share_everywhere():
    sources = make_sources()
    result = report("mix a=60 b=10 c=30 --tokens 200K --max-epochs 6 -o out")
    mixed = texts_in()
    longest = max(map(len, mixed))
    totals = list(accumulate(map(len, mixed)))
    for (name, share), listed in zip(
        {"a": 0.6, "b": 0.1, "c": 0.3}.items(), result["shares"], strict=True
    ):
        own = [text for text in mixed if text[0] == name]
        assert 0 <= sum(map(len, own)) - share * 200_000 < len(own[-1])
        assert (listed["documents"], listed["tokens"]) == (len(own), sum(map(len, own)))
        so_far = accumulate(len(text) * (text[0] == name) for text in mixed)
        assert all(
            abs(part - share * whole) < 2 * longest
            for part, whole in zip(so_far, totals, strict=True)
        )
        # No document comes again before all have come.
        assert len(set(own[: len(sources[name])])) == min(len(own), len(sources[name]))
        assert max(Counter(own).values()) - min(Counter(own).values()) <= 1
    assert "% c: " in run("inspect out").stdout.decode()


def test_mix_depends_only_on_its_seed():
    make_sources()
    for prefix, options in {"x": "-j1", "y": "-j6 --memory 64K", "z": "--seed 1"}.items():
        run(f"mix a=1 b=1 c=1 --tokens 90K --max-epochs 3 -o {prefix} {options}")
    assert files_of("x") == files_of("y")
    assert texts_in("x") != texts_in("z")


def test_mix_says_what_is_short():
    make_sources()
    has = manifest("c")["counts"]["tokens"]
    message = error("mix a=1 c=1 --tokens 100K -o out")
    assert f"c is {50_000 - has} tokens short" in message
    assert f"--tokens to {2 * has}" in message
    run(f"mix a=1 c=1 --tokens 100K -o out --max-epochs {message.split()[-1]}")
    assert report("mix a=50% c=50% -o out")["shares"][1]["tokens"] == has


def test_mix_keeps_masks_and_trains_all_of_plain_text():
    encode_chats(many_chats(20))
    make("a", ["plain " * size for size in (1, 2, 9000)])
    assert "all its tokens are trained" in run("mix out=1 a=100 -o mixed").stderr
    chats = dict(zip(map(tuple, read_sequences("out")), read_sequences("out.mask"), strict=True))
    for ids, mask in zip(read_sequences("mixed"), read_sequences("mixed.mask"), strict=True):
        assert mask == chats.get(tuple(ids), [1] * len(ids))


def test_mix_refuses():
    write("t.json", byte_level_bpe())
    make("a", ["x"])
    make("b", ["x"], tokenizer="t.json")
    assert "tokenizer" in error("mix a=1 b=1 -o out")
    for arguments in (
        "a -o out",
        "a=0 -o out",
        "a=x -o out",
        "a=1 -o a",
        "a=1 -o out --max-epochs 0",
    ):
        error(f"mix {arguments}", code=2)


def test_a_list_of_several_datasets_is_refused():
    make("a", ["x", "x", "y"])
    make("b", ["z", "y"])
    run("dedup a b -o unique")
    assert "lines of one" in error("select a --exclude unique.removed.jsonl -o out")


def test_mix_takes_a_dataset_once():
    make("a", TEXTS)
    assert "twice" in error("mix a=1 ./a=1 -o out", code=2)
