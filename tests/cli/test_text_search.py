"""decontaminate and grep, which read a dataset as text."""

import random

import pytest

from cli import error, jsonl, parquet, report, run, write, write_dataset
from curating import HAN, files_of, make, overlaps, prose, records, removed, stories, texts_in
from toy_tokenizers import byte_level_bpe


def disguised(chance, words):
    marks = [" ", "  ", ", ", "\n", "_", " — ", "\u3000"]
    return "".join(
        chance.choice([str.upper, str.title, str])(w) + chance.choice(marks) for w in words
    )


@pytest.mark.parametrize("n", [4, 13])
@pytest.mark.parametrize(
    "options", ["", "--append-eos --bos-token '<s>' --max-length 30 --stride 3"]
)
def test_decontaminate_drops_what_python_drops(n, options):
    chance = random.Random(n)
    tests = [prose(chance, 30) for _ in range(50)]
    texts = stories(200)
    for number in range(0, 200, 2):
        at = chance.randrange(10)
        quoted = chance.choice(tests).split()[at : at + n + chance.choice([-1, 0, 1])]
        texts[number] = f"{prose(chance, chance.choice([0, 9, 3000]))} {disguised(chance, quoted)}"
    write("t.json", byte_level_bpe())
    make("a", texts, options, "t.json")
    write("evals/x.jsonl", jsonl(tests[:25]))
    write("evals/y.txt", "\n".join(tests[25:]))
    run(f"decontaminate a --against evals -o out --ngram {n}")
    assert [entry["document"] for entry in removed()] == overlaps(texts, tests, n)
    assert 50 < len(removed()) < 100
    for entry in removed():
        match = entry["match"]
        assert len(match["words"].split()) == n
        assert match["words"] in tests[match["line"] - 1 + 25 * match["path"].endswith("txt")]
    run(f"decontaminate a --against evals -o other --ngram {n} -j5 --memory 64K")
    assert files_of("other") == files_of("out")


def test_decontaminate_takes_fields_and_any_script():
    chinese = "".join(HAN[:20])
    write("e.parquet", parquet({"q": ["one two", chinese], "a": ["three", ""]}))
    make("a", ["One, two: three!", "one two", f"x{chinese[2:4]}，{chinese[4]}"])
    run("decontaminate a --against e.parquet --join q,a --ngram 3 -o out")
    assert texts_in() == ["one two"]


def test_decontaminate_says_when_it_could_find_nothing():
    make("a", ["x"])
    write("e.jsonl", records([{"text": "too short"}, {"text": "a b c", "question": "?"}]))
    assert "--ngram" in error("decontaminate a --against e.jsonl -o out")
    assert "1 of the 2 texts" in run("decontaminate a --against e.jsonl -o out --ngram 3").stderr
    assert "e.jsonl:1" in error("decontaminate a --against e.jsonl -o out --key question")
    error("decontaminate a -o out", code=2)
    write("new.removed.jsonl", jsonl(["a b c"]))
    error("decontaminate a --against new.removed.jsonl -o new --ngram 3", code=2)


@pytest.mark.parametrize(
    "options", ["", "--append-eos --bos-token '<s>'", "--max-length 9 --stride 2"]
)
def test_grep_finds_what_python_finds(options):
    chance = random.Random(3)
    bits = ["hello", "he", "ll", " w", "é", "日本", "\n", "aa", "</s>", "12", " "]
    texts = ["".join(chance.choices(bits, k=chance.choice([3, 40]))) for _ in range(200)]
    texts += ["日本" * size + "needle" + "é" * 9000 for size in (*range(1360, 1370), 200_000)]
    write("t.json", byte_level_bpe())
    make("a", texts, options + " --special-tokens text", "t.json")
    for needle in (
        "ello w",
        "lhe",
        "本é",
        "</s>",
        "s>",
        "2\n",
        "本needleé",
        "nowhere",
        "本" + "日本" * 9000,
    ):
        found = report(f"grep a '{needle}'")
        assert found["documents"] == [n for n, text in enumerate(texts) if needle in text], needle[
            :9
        ]
        assert found["count"] == len(found["documents"])


def test_grep_shows_the_place_and_feeds_select():
    make("a", ["one\n\x1b[2Jspam\there\nthree", "clean", "spam"], "--origins")
    lines = run("grep a spam").stdout
    assert lines.decode().splitlines()[1] == "2\ta.jsonl:3\tspam"
    assert (lines.count(b"\n"), lines.count(b"\x1b")) == (2, 0)
    for listing in (lines, run("grep a spam --json").stdout):
        run("select a --exclude - -o out", stdin=listing)
        assert texts_in() == ["clean"]


def test_grep_keeps_the_documents_of_a_row_apart():
    make("a", ["abc", "def"])
    run("pack a -o rows --length 8 --pad-id 120")
    found = {text: report(f"grep rows {text}")["documents"] for text in ("de", "cd", "x")}
    assert found == {"de": [0], "cd": [], "x": []}


def test_a_tokenizer_that_changes_the_text():
    write("vocab.txt", "\n".join(["[UNK]", "[CLS]", "[SEP]", "cafe", "au", "lait", ",", "##s"]))
    make("a", ["Café,au  LAITS", "au lait"], tokenizer="vocab.txt")
    assert report("grep a 'Café,au'")["documents"] == [0]
    write("e.txt", "CAFÉ au laits")
    run("decontaminate a --against e.txt --ngram 3 -o out")
    assert [entry["document"] for entry in removed()] == [0]


def test_another_tools_dataset():
    write_dataset("a", [list(b"one"), list(b"two")])
    assert "-t" in error("grep a two", code=2)
    assert report("grep a two -t bytes")["documents"] == [1]
    write_dataset("a", [[999]])
    assert "999" in error("grep a two -t bytes")


def test_a_data_bin_of_subwords_needs_its_dictionary_and_tokenizer():
    write("t.json", byte_level_bpe([]))
    texts = stories(20)
    pieces = [report(f"tokenize -t t.json '{text}'")["pieces"] for text in texts]
    write("raw.en", "".join(" ".join(line) + "\n" for line in pieces))
    run("fairseq-preprocess --only-source --trainpref raw.en --destdir bin")
    wanted = " ".join(texts[7].split()[-4:])
    both = "-t t.json --dict bin/dict.txt"
    assert report(f"grep bin/train '{wanted}' {both}")["documents"] == [7]
    assert "--dict" in run(f"grep bin/train '{wanted}' -t bin/dict.txt").stderr
    assert "--dict" in run(f"grep bin/train '{wanted}' -t t.json").stderr
    write("test.txt", wanted)
    run(f"decontaminate bin/train --against test.txt --ngram 4 -o out {both}")
    assert [each["document"] for each in removed()] == [7]


def test_another_tokenizer_than_the_manifests_is_doubted():
    write("t.json", byte_level_bpe(["<s>"]))
    make("a", ["abc"])
    assert "made with bytes" in run("grep a abc -t t.json").stderr
    assert "warning" not in run("grep a abc -t bytes").stderr


def test_windows_are_joined_whichever_source_has_them():
    make("a", ["short"])
    make("b", ["a text of several windows"], "--max-length 8")
    run("merge a b -o both")
    assert report("grep both 'text of several'")["documents"] == [1]


@pytest.mark.parametrize("join", ["merge a b", "merge b a", "dedup a b"])
@pytest.mark.parametrize("other", ["--max-length 16", "--max-length 1K --stride 128"])
def test_windows_of_several_shapes_are_all_joined(join, other):
    make("a", ["another text of more than one window"], other)
    make("b", ["a text of several windows"], "--max-length 8 --stride 2")
    run(f"{join} -o both")
    run("shuffle both -o shuffled")
    for text in ("a text of several windows", "another text of more than one window"):
        assert report(f"grep shuffled '{text}'")["count"] == 1


def test_windows_that_cannot_be_told_apart_are_refused():
    make("a", ["a text of several windows"], "--max-length 8")
    make("b", ["a text of several windows"], "--max-length 8 --stride 2")
    run("merge a b -o both")
    assert "different strides" in error("grep both text")


def test_texts_that_were_cut_apart_give_a_warning():
    make("a", ["a text of several rows"])
    for length, is_cut in ((8, True), (64, False)):
        run(f"pack a -o rows --length {length}")
        assert ("before pack" in run("grep rows text").stderr) == is_cut
    make("f", ["a text of several windows"], "--max-length 8 --format fairseq")
    assert "cut apart" in run("grep f text").stderr


def test_no_words_match_across_the_documents_of_a_row():
    make("a", ["one two three", "four five six"])
    run("pack a -o rows --length 64")
    assert report("grep rows 'three\nfour'")["count"] == 0
    for words, count in (("two three four", 0), ("four five six", 1)):
        write("e.txt", words)
        run("decontaminate rows --against e.txt --ngram 3 -o out --force")
        assert len(removed()) == count
