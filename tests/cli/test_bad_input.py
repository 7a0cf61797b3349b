"""Bad records: the message, what stays on disk, and --on-error."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest

from cli import (
    UINT16,
    build_dataset,
    dataset_bytes,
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

SHARDINGS = ["", "-j 3 --shard-size 1", "-j 2 --shard-size 16"]
# A bad second line, and what its message must say.
BAD_RECORDS = [
    (b'{"text":', "JSON"),
    (b'{"text":"a', "JSON"),
    (b'{"text":"a"} x', "JSON"),
    (b'{"text":"a","n":tru}', "JSON"),
    (b'{"text":"a"}{"text":"b"}', "JSON"),
    (rb'{"text":"a\ud800b"}', "lone surrogate"),
    (b'{"text":"\x8e"}', "0x8e"),
    (b'{"id":1,"body":"a"}', '"id", "body"'),
    (b'{"id":1,"text":null}', '"id", "text"'),
    (b'{"text":7}', "number"),
    (b'{"text":["a",7]}', "text"),
    (b'"a"', "object"),
]


def fail_over_a_dataset(arguments, **options):
    """The error of an encode that must leave the output folder exactly as it was."""
    run("encode - -t bytes -o data/out", stdin=b"earlier")
    before = folder_contents("data")
    message = error(f"encode {arguments} -o data/out", **options)
    assert folder_contents("data") == before
    return message


@pytest.mark.parametrize(("record", "cause"), BAD_RECORDS)
def test_bad_record(record, cause):
    write("in.jsonl", jsonl("x") + record + b"\n" + jsonl("y"))
    message = fail_over_a_dataset("in.jsonl -t bytes")
    assert "in.jsonl:2:" in message
    assert cause in message
    assert documents("in.jsonl --on-error skip") == ["x", "y"]
    assert manifest()["counts"]["skipped_records"] == 1
    assert listed_errors() == [("in.jsonl", 2, "skipped")]
    assert cause in json.loads(Path("out.errors.jsonl").read_bytes())["cause"]


@pytest.mark.parametrize("sharding", SHARDINGS)
@pytest.mark.parametrize("mode", ["line", "paragraph", "file"])
def test_invalid_utf8_names_line_and_byte(mode, sharding):
    write("in.txt", b"ok\n\x8e\n")
    message = fail_over_a_dataset(f"in.txt -t bytes --doc {mode} {sharding}")
    assert "in.txt:2:" in message
    assert "0x8e" in message


def test_missing_file():
    write("in.txt", "a")
    assert "gone.txt: cannot open: No such file" in fail_over_a_dataset("in.txt gone.txt -t bytes")


def test_corrupt_tokenizer():
    write("t.json", '{"model": {')
    assert "t.json" in fail_over_a_dataset("- -t t.json")


def test_record_over_the_limit():
    write("in.jsonl", jsonl(["a", "b" * 5000]))
    message = fail_over_a_dataset("in.jsonl -t bytes --max-record 1K")
    assert "in.jsonl:2:" in message
    assert "--max-record" in message


def test_failed_write():
    write("in.txt", "hello\n" * 2000)
    assert "too large" in fail_over_a_dataset("in.txt -t bytes", **limited("FSIZE", 4096))


@pytest.mark.parametrize("sharding", SHARDINGS)
def test_earliest_error_wins(sharding):
    write("a.jsonl.gz", gzip.compress(jsonl(["x"] * 200) + b"bad\n" * 50))
    write("b.jsonl", "bad\n")
    write("c.gz", gzip.compress(b"text")[:-3])
    assert "a.jsonl.gz:201:" in error(f"count a.jsonl.gz b.jsonl c.gz -t bytes {sharding}")


def test_replace_repairs_what_it_can_and_skips_the_rest():
    write("in.jsonl", b'{"text":"a\\ud800b"}\n{"text":\n{"text":"c\x8ed"}\n')
    assert documents("in.jsonl --on-error replace") == ["a\ufffdb", "c\ufffdd"]
    counts = manifest()["counts"]
    assert (counts["repaired_records"], counts["skipped_records"]) == (2, 1)


@pytest.mark.parametrize("sharding", SHARDINGS)
def test_faults_inside_a_document_that_shards_cut(sharding):
    words = b"some words " * 20
    bad = words + b"\xe4\xb8 " + words + b"\xff\xed\xa0\x80" + words
    write("in.txt", b"first\n" + bad + b"\nlast\n")

    encode(f"in.txt --on-error skip {sharding}")
    assert dataset_bytes() == build_dataset([b"first", b"last"], UINT16, [0, 1, 2])
    counts = manifest()["counts"]
    assert (counts["documents"], counts["tokens"], counts["skipped_records"]) == (2, 9, 1)

    repaired = bad.decode(errors="replace")
    assert documents(f"in.txt --on-error replace {sharding}") == ["first", repaired, "last"]
    assert manifest()["counts"]["repaired_records"] == 1
    assert listed_errors() == [("in.txt", 2, "repaired")]


@pytest.mark.parametrize("sharding", SHARDINGS)
def test_every_bad_record_is_listed_in_input_order(sharding):
    write("a.jsonl.gz", gzip.compress((jsonl("x") + b"bad\n") * 150))
    write("b.txt", b"ok\n\n\x8e\n")
    result = report(f"encode a.jsonl.gz b.txt -t bytes -o out --on-error replace {sharding}")
    skipped = [("a.jsonl.gz", line, "skipped") for line in range(2, 301, 2)]
    assert listed_errors() == [*skipped, ("b.txt", 3, "repaired")]
    assert (result["skipped_records"], result["repaired_records"]) == (150, 1)
    assert Path(result["errors"]).samefile("out.errors.jsonl")


@pytest.mark.parametrize("on_error", ["fail", "skip"])
def test_list_of_bad_records_lasts_as_long_as_its_dataset(on_error):
    command = "encode in.jsonl -t bytes -o out"
    write("in.jsonl", jsonl("x") + b"bad\n")
    assert "out.errors.jsonl" in run(f"{command} --on-error skip").stderr
    again = report(f"{command} --on-error skip")
    assert again["up_to_date"] and again["errors"]
    error(command)
    assert listed_errors() == [("in.jsonl", 2, "skipped")]
    write("in.jsonl", jsonl("x"))
    assert report(f"{command} --on-error {on_error}")["errors"] is None
    assert not Path("out.errors.jsonl").exists()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("in.arrow", b"ARROW1\0\0", "Arrow"),
        ("in.txt", "no mark".encode("utf-16-le"), "UTF-16"),
        ("in.txt", "no mark".encode("utf-16-be"), "UTF-16"),
        ("in.gz", gzip.compress(tarfile.TarInfo("a.txt").tobuf(), mtime=0), "tar archive"),
        ("in", b"PK\x03\x04", "zip archive"),
    ],
)
def test_unsupported_input_is_refused_by_name(name, content, kind):
    write(name, content)
    assert kind.lower() in error(f"count {name} -t bytes").replace(name, "").lower()


@pytest.mark.parametrize(
    ("content", "options", "advice"),
    [(b"a\rb\r", "", "--doc-separator"), (b"a\r\n\r\nb", r"--doc-separator '\n\n'", "CRLF")],
)
def test_line_ends_that_leave_one_document_get_a_warning(content, options, advice):
    write("in.txt", content)
    assert advice in run(f"count in.txt -t bytes -q {options}").stderr


def test_key_on_plain_text_is_not_ignored():
    write("in.txt", "a")
    assert "--input-format" in error("count in.txt -t bytes --key body")
