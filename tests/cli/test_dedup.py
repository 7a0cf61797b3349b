"""dedup, exact and near, on one machine and in stages."""

import random
from pathlib import Path

import pytest

from cli import INT32, error, manifest, read_sequences, report, run, write, write_dataset
from curating import HAN, files_of, grams, make, prose, removed, stories, texts_in


def with_copies(seed=0):
    chance = random.Random(seed)
    texts = stories(400, seed)
    texts += chance.choices(texts, k=200) + [f"{text} more" for text in texts[:100]]
    texts += ["large " * 200_000 + end for end in "aba"]
    chance.shuffle(texts)
    return texts


def test_the_first_of_equal_documents_stays():
    texts = with_copies()
    make("a", texts[:300], "--origins")
    make("b", texts[300:], "--origins")
    result = report("dedup a b -o out")
    assert texts_in() == list(dict.fromkeys(texts))
    assert result["removed_documents"] == len(removed()) == len(texts) - len(set(texts))
    assert result["removed_tokens"] == sum(entry["tokens"] for entry in removed())
    for entry in removed():
        own, other = (e["document"] + 300 * (e["dataset"] == "b") for e in (entry, entry["match"]))
        assert entry["reason"] == "exact"
        assert texts.index(texts[own]) == other < own
        assert entry["match"]["line"] == entry["match"]["document"] + 1


def changed(chance, words, count):
    words = list(words)
    for at in chance.sample(range(len(words)), count):
        words[at] = chance.choice(HAN) if len(words[at]) == 1 else "changed"
    return words


@pytest.mark.parametrize("script", ["latin", "han"])
@pytest.mark.parametrize(("threshold", "low", "high"), [(0.75, 0.6, 0.87), (0.4, 0.25, 0.6)])
def test_near_goes_by_jaccard_similarity(script, threshold, low, high):
    chance = random.Random(2)
    pairs = []
    for _ in range(300):
        size = chance.choice([30, 100, 1000])
        words = chance.choices(HAN, k=size) if script == "han" else prose(chance, size).split()
        pairs.append((words, changed(chance, words, int(size * chance.random() ** 3 / 2))))
    space = "" if script == "han" else " "
    make("a", [space.join(words) for pair in pairs for words in pair])
    run(f"dedup a -o out --near --threshold {threshold}")
    found = {entry["document"]: entry["match"] for entry in removed()}
    assert all(match["document"] == number - 1 and number % 2 for number, match in found.items())
    similar, different = [], []
    for number, pair in enumerate(pairs):
        a, b = (grams(words, 5) for words in pair)
        jaccard = len(a & b) / len(a | b)
        if not low < jaccard < high:
            (similar if jaccard >= high else different).append(2 * number + 1 in found)
    assert len(similar) > 20 < len(different)
    assert all(similar)
    assert not any(different)


def test_near_ignores_case_and_spacing():
    text = "Die Straße führt ΠΡΟΣ the Old MILL, 東京へ行く。"
    others = [
        text.upper(),
        text.lower(),
        text.replace(" ", "\n\u00a0 "),
        text.replace("京", " 京 "),
    ]
    make("a", [text, *others, "two words", "Two  WORDS", "two others", " ", "  "], "--append-eos")
    run("dedup a -o out --near")
    assert texts_in() == [text, "two words", "two others", " ", "  "]
    assert {entry["reason"] for entry in removed()} == {"near"}


def test_very_many_copies_of_one_page():
    page = prose(random.Random(0), 60)
    write("a.txt", "".join(f"{page} {n % 20_000}\n" for n in range(30_000)))
    run("encode a.txt -t bytes -o a")
    assert report("dedup a -o out --near --memory 1M")["documents"] == 1
    assert report("dedup a -o out --memory 1M")["documents"] == 20_000


@pytest.mark.parametrize("options", ["", "--near"])
def test_threads_memory_and_machines_change_nothing(options):
    texts = with_copies(1) + ["the same words again and again"] * 12_000
    make("a", texts[:300], "--origins")
    make("b", texts[300:], "--origins")
    run(f"dedup a b -o one {options} -j1")
    run(f"dedup a b -o many {options} -j7 --memory 64K")
    assert files_of("one") == files_of("many")
    for shards in (1, 5):
        for stage in ("sign", "match", "write"):
            for shard in range(shards):
                run(f"dedup a b -o s{shards}/d {options} --shard {shard}/{shards} --stage {stage}")
        run(f"merge s{shards}/d -o joined")
        assert files_of("joined") == files_of("one")


def test_stages_check_what_came_before():
    make("a", ["x", "y", "x"])
    assert "--stage" in error("dedup a -o out --shard 0/2", code=2)
    run("dedup a -o out --shard 0/2 --stage sign")
    assert "shard 1 of 2" in error("dedup a -o out --shard 0/2 --stage match")
    run("dedup a -o out --shard 1/2 --stage sign")
    assert "--stage sign" in error("dedup a -o out --shard 0/2 --stage match --near")
    assert "--stage match" in error("dedup a -o out --shard 0/2 --stage write")
    for keys in Path("out.dedup").glob("*.keys"):
        keys.write_bytes(keys.read_bytes()[1:])
    assert "damaged" in error("dedup a -o out --shard 0/2 --stage match")


def test_another_tools_dataset():
    sentences = [
        list(b"One two"),
        list(b"three"),
        list(b"one two THREE"),
        [],
        list(b"one two THREE"),
    ]
    write_dataset("a", [[*ids, 256] for ids in sentences], INT32, [0, 2, 3, 3, 4, 5])
    assert report("dedup a -o out")["removed_documents"] == 1
    assert "-t" in error("dedup a -o out --near", code=2)
    write_dataset(
        "a", [list(b"One two"), [*b"three", 256], [*b"one two THREE", 256]], INT32, [0, 2, 3]
    )
    run("dedup a -o out --near -t bytes")
    assert len(read_sequences("out")) == 2


def test_the_list_goes_with_its_dataset():
    make("a", ["x", "x"])
    run("dedup a -o out")
    assert "dedup a: 1 document removed" in run("inspect out").stdout.decode()
    assert manifest()["steps"][0]["removed_documents"] == 1
    run("shuffle a -o out")
    assert not Path("out.removed.jsonl").exists()
    write("out.removed.jsonl", "mine")
    run("shuffle a -o out")
    assert Path("out.removed.jsonl").exists()


def test_refusals():
    make("a", ["x"])
    make("b", ["x"], "--dtype int32")
    assert "convert" in error("dedup a b -o out")
    for arguments in ("-o a", "-o out --threshold 0.5", "-o out --near --threshold 2"):
        error(f"dedup a {arguments}", code=2)
