"""Size limits, stubs of files, and places in errors: none may depend on where shards fall."""

import gzip
import json
import resource
from pathlib import Path

import pytest

from cli import (
    documents,
    encode,
    error,
    folder_contents,
    jsonl,
    limited,
    listed_errors,
    manifest,
    report,
    run,
    write,
)
from faulty_system import skip_if_sanitized

MIB = 1 << 20
# What comes before, inside, between and after the records.
LAYOUTS = {
    "jsonl": (b"", b'{"text":"%s"}', b"\n", b"\n"),
    "json": (b"[", b'{"text":"%s"}', b",\n", b"]"),
    "csv": (b"text\n", b"%s", b"\n", b"\n"),
}


@pytest.fixture(scope="module")
def memory_cap():
    skip_if_sanitized()
    return limited("AS", 400 * MIB)


def specials_tokenizer():
    words = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    added = [{"id": 1, "content": "<s>", "special": True}]
    spec = {"model": words, "added_tokens": added, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    write("tokenizer.json", json.dumps(spec))


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("shard", [1, 7, 30, 100, 20000, "1M"])
@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_only_records_past_the_limit_are_skipped(pack, shard, ending):
    texts = ["a", "x" * 41, "b" * 40, "x" * 50000, "c", "x" * 200, "d" * 40]
    lines = [json.dumps({"text": text}).encode() for text in texts]
    options = f"in.jsonl --max-record {len(lines[2])} --on-error skip --shard-size {shard}"
    for count in (len(texts), 4):
        write("in.jsonl", pack(b"\n".join(lines[:count]) + ending))
        assert documents(options) == [text for text in texts[:count] if "x" not in text]
    write("in.jsonl", pack(b"\n".join([*lines, b"{"])))
    assert "in.jsonl:8:" in run(f"count {options} -t bytes").stderr


@pytest.mark.parametrize("kind", LAYOUTS)
def test_record_larger_than_memory_is_never_held(kind, memory_cap):
    start, record, between, end = LAYOUTS[kind]
    front, back = (start + between.join([record % b"a", record, record % b"b"]) + end).split(b"%s")
    huge = gzip.compress(b"x" * MIB) * 512
    write(f"in.{kind}.gz", gzip.compress(front) + huge + gzip.compress(back))
    options = f"in.{kind}.gz --max-record 1M -j 1"
    assert "--max-record" in error(f"count {options} -t bytes", **memory_cap)
    assert documents(f"{options} --on-error skip", **memory_cap) == ["a", "b"]
    assert "memory" in error(f"count in.{kind}.gz -j 1 -t bytes", **memory_cap)


@pytest.mark.parametrize("kind", ["jsonl", "json"])
def test_nesting_limit(kind, memory_cap):
    start, _, between, end = LAYOUTS[kind]
    records = [b'{"text":"a","n":%s}' % (b"[" * n + b"]" * n) for n in (1000, MIB, 1)]
    write(f"in.{kind}", start + between.join(records) + end)
    assert "1024 deep" in error(f"count in.{kind} -t bytes -j 1", **memory_cap)
    assert documents(f"in.{kind} --on-error skip -j 1", **memory_cap) == ["a", "a"]
    assert listed_errors() == [(f"in.{kind}", 2, "skipped")]


@pytest.mark.parametrize(
    ("name", "stub"), [("a.jsonl.gz", b""), ("a.ZST", b"\x28"), ("a.txt.bz2", b"BZh91AY&")]
)
def test_stub_of_a_compressed_file_is_an_error(name, stub):
    write(name, stub)
    assert "cut short" in error(f"count {name} -t bytes")


def test_source_tree_with_json_files_is_text_by_file():
    write("tree/package.json", '{\n"a": 1\n}')
    write("tree/table.csv", "a,b")
    assert documents("tree --doc file") == ['{\n"a": 1\n}', "a,b"]


def test_empty_marker_file_does_not_upset_a_key():
    write("parts/_SUCCESS", "")
    write("parts/0.jsonl", '{"body": "a"}')
    assert documents("parts --key body") == ["a"]


@pytest.mark.parametrize("shard", [8, 64, "1M"])
def test_special_token_error_names_its_own_line(shard):
    specials_tokenizer()
    write("in.txt", "some words\n" * 50 + "a <s> b\nmore\n")
    options = f"--doc file --special-tokens error --shard-size {shard}"
    assert "in.txt:51:" in error(f"count in.txt -t tokenizer.json {options}")


def test_earliest_error_wins_across_keys():
    write("in.jsonl", '{"a": "1"}\n{"b": "2"}\n')
    options = "--json-keys a b --tokenizer-type NullTokenizer --vocab-size 9 --output-prefix out"
    assert "in.jsonl:1:" in error(f"megatron-preprocess --input in.jsonl {options}")


def test_change_to_a_file_past_those_that_the_manifest_lists_is_noticed():
    for number in range(1002):
        write(f"many/{number:04}.jsonl", jsonl(["a"]))
    encode("many")
    assert manifest()["inputs"][-1]["more_files"] == 2
    assert report("encode many -t bytes -o out")["up_to_date"]
    write("many/1001.jsonl", jsonl(["bc"]))
    assert report("encode many -t bytes -o out")["tokens"] == 1003


def test_failed_fairseq_rerun_leaves_the_earlier_datasets():
    write("train", "a a b\n")
    write("valid", b"\xff\n")
    write("other.txt", "b 1\na 1\n")
    command = "fairseq-preprocess --only-source --trainpref train --destdir out"
    run(command)
    Path("out/preprocess.log").unlink()
    before = folder_contents("out")
    error(f"{command} --srcdict other.txt --validpref valid")
    Path("out/preprocess.log").unlink()
    assert folder_contents("out") == before


@pytest.mark.parametrize("symbols", ["ids", "pieces"])
def test_decode_tells_ids_from_pieces_that_are_digits(symbols):
    write("train", "12 cats\n")
    run(f"fairseq-preprocess --only-source --trainpref train --encode bytes --symbols {symbols}")
    assert run("decode data-bin/train --dict data-bin/dict.txt -t bytes").stdout == b"12 cats\n"


@pytest.mark.parametrize("ending", [b"", b"\xff"])
def test_bad_document_is_listed_alike_wherever_it_is_cut(ending):
    specials_tokenizer()
    write("in.txt", b"ok\n\n" + b"word\n" * 3000 + b"<s> a\n" * 3000 + ending)
    options = "in.txt --doc paragraph --special-tokens error --on-error skip"
    logs = set()
    for shard in [64, 1000, 7000, "1M"]:
        encode(f"{options} --shard-size {shard}", "tokenizer.json")
        logs.add(Path("out.errors.jsonl").read_bytes())
    assert len(logs) == 1


@pytest.mark.parametrize("options", ["", "--keep-empty", "-j 3 --shard-size 100"])
def test_huge_list_keeps_its_order(options):
    items = ["", "é\n", *map(str, range(150_000)), "x" * 100_000, "", "last", ""]
    write("in.jsonl", jsonl(["a", items, "b"]))
    expected = [item for item in ["a", *items, "b"] if item or "keep" in options]
    assert documents(f"in.jsonl {options}") == expected
    assert manifest()["counts"]["documents"] == 3


def test_threads_that_the_system_refuses_are_done_without(memory_cap):
    def limit():  # Each thread reserves a stack of this size.
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 40, 1 << 40))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 36, 1 << 36))

    write("in.txt", "a\n" * 1000)
    assert report("count in.txt -t bytes -j 16 --shard-size 8", preexec_fn=limit)["tokens"] == 1000


@pytest.mark.parametrize("size", [2 * MIB, 17 * MIB])
def test_large_records_are_read_as_small_ones_are(size):
    filler = "é\n" * (size // 8)
    records = [{"text": "a", "more": filler}, {"m": {"text": filler}, "text": "b"}, {"n": filler}]
    write("in.jsonl", "\n".join(map(json.dumps, [*records, {"text": filler, "id": 1}])))
    result = run("encode in.jsonl -t bytes -o out --on-error skip")
    assert 'in.jsonl:3: skipped: the key "text" is missing: the record has "n"' in result.stderr
    assert Path("out.bin").read_bytes()[::2] == f"ab{filler}".encode()
