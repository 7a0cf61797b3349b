"""encode --update and --compare."""

import gzip
import os
import random
import shutil
from pathlib import Path

import pytest

from chats import many_chats
from cli import error, folder_contents, jsonl, limited, manifest, report, run, write
from corpora import KINDS
from curating import records, stories


def assert_as_fresh(options, tokenizer="bytes"):
    """Updates d/out. Returns how many files were copied."""
    result = report(f"encode corpus -t {tokenizer} -o d/out --update {options}")
    shutil.rmtree("fresh", ignore_errors=True)
    run(f"encode corpus -t {tokenizer} -o fresh/out {options}")
    assert folder_contents("d") == folder_contents("fresh")
    return result["copied_files"]


def random_file(chance, kind):
    texts = stories(chance.randint(1, 40), chance.random())
    if kind != "jsonl":
        return KINDS[kind](texts)
    rows = [{"text": chance.choice([text, text, "", [text, "more"], [], 7])} for text in texts]
    return records(rows[1:])


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--offsets --origins --append-eos --chunk-size 100 -j 3",
        "--format fairseq --max-length 50 --min-tokens 30",
        "--format npy --max-tokens-per-file 7000",
        "--format llmc --compare content",
    ],
)
def test_random_changes_give_a_fresh_runs_files(options):
    chance = random.Random(options)
    kinds = ["jsonl", "jsonl", "jsonl.gz", "parquet", "csv", "tar.gz"]
    write("corpus/z.jsonl", jsonl(["stays"]))
    for turn in range(6):
        untouched = set(Path("corpus").iterdir()) if turn else set()
        for _ in range(chance.randint(1, 3) if turn else 12):
            number = chance.randrange(14)
            path = Path(f"corpus/{number}.{kinds[number % len(kinds)]}")
            if path.exists() and chance.random() < 0.4:
                path.unlink()
            else:
                write(path, random_file(chance, kinds[number % len(kinds)]))
            untouched.discard(path)
        write(f"corpus/5-{turn}.jsonl", jsonl(["new"]))
        assert assert_as_fresh(f"--on-error skip {options}") == len(untouched)


def test_masks_filters_and_files_that_are_left_out():
    write(
        "t.jinja",
        "{% for m in messages %}{% generation %}{{ m.content }}{% endgeneration %}.{% endfor %}",
    )
    options = "--chat --chat-template t.jinja --where 'n > 2' --keep n"
    chats = [{**chat, "n": n % 5} for n, chat in enumerate(many_chats(30))]
    for name in "abc":
        write(f"corpus/{name}.jsonl", records(chats))
    run(f"encode corpus -t bytes -o d/out {options}")
    write("corpus/README", "About.")
    write("corpus/b.jsonl", records([{"messages": chats[0]["messages"]}]))
    assert assert_as_fresh(options) == 2
    for name in "ac":
        Path(f"corpus/{name}.jsonl").unlink()
    assert "no record has" in error(f"encode corpus -t bytes -o d/out --update {options}")


@pytest.mark.usefixtures("in_memory")
def test_any_number_of_files():
    for number in range(1500):
        write(f"corpus/{number}.txt", str(number))
    run("encode corpus -t bytes -o d/out")
    write("corpus/999.txt", "other")
    assert assert_as_fresh("") == 1499


def three_files():
    for seed in range(3):
        write(f"corpus/{seed}.jsonl", jsonl(stories(300, seed)))


def test_after_merging_shards():
    three_files()
    for shard in range(4):
        run(f"encode corpus -t bytes -o parts --shard {shard}/4")
    run("merge parts -o d/out")
    write("corpus/1.jsonl", jsonl(["other"]))
    assert assert_as_fresh("") == 2


@pytest.mark.parametrize("first", ["", "--update"])
def test_an_update_resumes(first):
    three_files()
    run("encode corpus -t bytes -o d/out")
    write("corpus/1.jsonl", jsonl(stories(900, 5)))
    options = "--chunk-size 4K --checkpoint-every 0"
    error(f"encode corpus -t bytes -o d/out {first} {options}", **limited("FSIZE", 600_000))
    assert Path("d/out.checkpoint").exists()
    assert assert_as_fresh(options) == 1


@pytest.mark.parametrize("cause", ["options", "damage", "format", "release"])
def test_what_cannot_be_trusted_is_not_copied(cause):
    three_files()
    options = "--format hf" if cause == "format" else ""
    run(f"encode corpus -t bytes -o d/out {options} {'--append-eos' * (cause == 'options')}")
    if cause == "damage":
        write("d/out.bin", b"\1" + Path("d/out.bin").read_bytes()[1:])
    if cause == "release":
        older = {key: value for key, value in manifest("d/out").items() if key != "by_input"}
        write("d/out.manifest.json", older)
    write("corpus/3.jsonl.gz", gzip.compress(jsonl(["new"])))
    assert "copies nothing" in run(f"encode corpus -t bytes -o d/out --update {options}").stderr
    run("verify d/out")


def test_a_fresh_checkout_beside_a_restored_cache(monkeypatch):
    command = "encode corpus -t bytes -o d/out --update --compare content"
    three_files()
    run(command)
    for folder in ("d", "corpus"):
        shutil.copytree(folder, f"elsewhere/{folder}", copy_function=shutil.copy)
    monkeypatch.chdir("elsewhere")
    assert report(command)["up_to_date"]

    path = Path("corpus/1.jsonl")
    before = path.stat()
    write(path, path.read_bytes().replace(b"ba", b"ab"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert assert_as_fresh("--compare content") == 2


def test_other_members_of_an_archive_are_another_dataset():
    write("a.tar.gz", KINDS["tar.gz"](["a"]))
    run("encode a.tar.gz -t bytes -o out --include '*.jsonl'")
    assert "--include" in error("encode a.tar.gz -t bytes -o out --include '*.txt' --update")
