"""What counts as a document, and which files are read in which order."""

import gzip
import os

import pytest

from cli import documents, error, jsonl, limited, listed_errors, manifest, report, run, write, zstd


@pytest.mark.parametrize("sharding", ["", "-j 2 --shard-size 1"])
@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a\nb", "", ["a", "b"]),
        ("a\r\n\r\nb\rc\r\n", "--doc line", ["a", "b\rc"]),
        ("a\u2028b\x85c\0d\n", "", ["a\u2028b\x85c\0d"]),
        ("\ufeffa\n\ufeffb\n", "", ["a", "\ufeffb"]),
        ("\na\n\r\n \n", "--keep-empty", ["", "a", "", " "]),
        ("\n\na\nb\n\n\nc\n", "--doc paragraph", ["a\nb", "c"]),
        ("a\r\nb\r\n\r\nc\r\n", "--doc paragraph", ["a\r\nb", "c"]),
        ("\ufeffa\n\nb\n", "--doc file", ["a\n\nb\n"]),
        ("", "--doc file", []),
        ("", "--doc file --keep-empty", [""]),
        ("a\n<e>b<e><e>c<e>", "--doc-separator <e>", ["a\n", "b", "c"]),
        ("a<e><e>b<e>", "--doc-separator <e> --keep-empty", ["a", "", "b"]),
        ("a=====b", "--doc-separator ==", ["a", "=b"]),
        ("a\0b\n\0", r"--doc-separator '\0'", ["a", "b\n"]),
        ("a\n\tb\tc", r"--doc-separator '\n\t'", ["a", "b\tc"]),
    ],
)
def test_plain_text(text, options, expected, sharding):
    write("in.txt", text)
    assert documents(f"in.txt {options} {sharding}") == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ('{"meta":{"text":"x"},"text":"a"}', "", ["a"]),
        ('{"meta":{"text":"x"},"text":"a"}', "--key meta.text", ["x"]),
        ('{"text":"a","body":"b"}', "--key body", ["b"]),
        (r'{"te\u0078t":"\ud83d\ude00\n\"\u0000"}', "", ['😀\n"\0']),
        ('\ufeff{"text":"a"}\r\n\r\n{"text":"b\u2028c"}\r\n', "", ["a", "b\u2028c"]),
        ('{"text":["a","b"]}\n{"text":[]}', "", ["a", "b"]),
        ('{"text":""}\n{"text":"a"}', "", ["a"]),
        ('{"text":""}\n{"text":"a"}', "--keep-empty", ["", "a"]),
        ('{"text":"a"}', "--input-format text", ['{"text":"a"}']),
    ],
)
def test_jsonl(text, options, expected):
    write("in.jsonl", text)
    assert documents(f"in.jsonl {options}") == expected


def test_format_goes_by_extension_then_by_content():
    for name in ["a.txt", "b.data"]:
        write(name, '{"text":"a"}\n')
    assert documents("a.txt b.data -", stdin=jsonl("z")) == ['{"text":"a"}', "a", "z"]
    assert documents("a.txt --input-format jsonl") == ["a"]


@pytest.fixture
def corpus():
    for name in ["b.txt", "a/z.md", "a.txt", "B.txt", "10.txt", "9.txt", ".hid.txt", ".git/x.txt"]:
        write(f"corpus/{name}", name)


def test_folder_is_read_in_byte_order_without_hidden_files(corpus):
    assert documents("corpus") == ["10.txt", "9.txt", "B.txt", "a.txt", "a/z.md", "b.txt"]


def test_named_files_keep_their_order(corpus):
    assert documents("corpus/b.txt corpus/.hid.txt corpus/a") == ["b.txt", ".hid.txt", "a/z.md"]


def test_include(corpus):
    assert documents("corpus --include *.md --include b*") == ["a/z.md", "b.txt"]
    assert "--include" in error("count corpus -t bytes --include *.none")


def test_files_from(corpus):
    write("list", "corpus/b.txt\r\n\ncorpus/a\n")
    assert documents("corpus/9.txt --files-from list") == ["9.txt", "b.txt", "a/z.md"]


def test_more_files_than_descriptors():
    names = [f"{i:04}" for i in range(3000)]
    for name in names:
        write(f"corpus/{name}.txt", name)
    assert documents("corpus -j 2", **limited("NOFILE", 256)) == names


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("IN.JSONL", bytes),
        ("in.ndjson", bytes),
        ("in.json", bytes),
        ("in.json.gz", gzip.compress),
        ("IN.JSONL.GZ", gzip.compress),
        ("in.jsonl.gz", zstd),
        ("in.jsonl.zst", bytes),
        ("in.jsonl", gzip.compress),
    ],
)
def test_names_that_jsonl_comes_under(name, pack):
    write(name, pack(jsonl("abc")))
    assert documents(name) == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["README.md", "readme", "LICENSE", "SHA256SUMS", "a.jsonl.md5"])
def test_companion_of_records_is_left_out_and_counted(name):
    write("corpus/a.jsonl", jsonl("a"))
    write(f"corpus/{name}", "note")
    assert name in run("encode corpus -t bytes -o out -q").stderr
    assert manifest()["counts"]["ignored_files"] == 1
    assert report("encode corpus -t bytes -o out --force")["ignored_files"] == 1
    assert documents("corpus") == ["a"]


@pytest.mark.parametrize(
    "arguments",
    ["corpus --include *", "corpus --doc file", "corpus --input-format text", "corpus/README"],
)
def test_companion_can_be_asked_for(arguments):
    write("corpus/a.jsonl", jsonl("a"))
    write("corpus/README", "note")
    assert documents(arguments)[0] == "note"
    assert manifest()["counts"]["ignored_files"] == 0


def test_other_text_beside_records_is_read_with_a_warning():
    write("corpus/a.jsonl", jsonl("a"))
    write("corpus/notes.txt", "note")
    assert "notes.txt" in run("count corpus -t bytes -q").stderr
    assert documents("corpus") == ["a", "note"]


@pytest.mark.parametrize("inputs", ["corpus", "corpus/a.jsonl corpus/notes.txt"])
def test_include_is_advised_only_where_it_helps(inputs):
    write("corpus/a.jsonl", jsonl("a"))
    write("corpus/notes.txt", "note")
    advised = "--include" in run(f"count {inputs} -t bytes -q").stderr
    assert advised == (run(f"count {inputs} -t bytes -q --include *").stderr == "")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("sharding", ["", "-j 3 --shard-size 1", "--shard-size 40"])
def test_jsonl_with_marks_and_lone_returns(pack, sharding):
    long = "x" * 20_000
    content = jsonl([long, "a"]).replace(b"\n", b"\r") + b'\r{"text":1}\r'
    content += (b"\xef\xbb\xbf" + jsonl("b")) * 2 + b'{"m":\r{}\r,"text":"d"\r}\r\nbad'
    write("in.jsonl", pack(content))
    assert documents(f"in.jsonl --on-error skip {sharding}") == [long, *"abbd"]
    assert [line for _, line, _ in listed_errors()] == [4, 8]
    assert documents(f"in.jsonl --on-error skip --max-record 1K {sharding}") == list("abbd")
    assert manifest()["counts"]["bytes"] == len(content)


def test_pipe_in_a_folder_is_left_out_with_a_warning():
    write("corpus/a.txt", "a")
    os.mkfifo("corpus/fifo")
    assert "corpus/fifo: left out" in run("encode corpus -t bytes -o out -q").stderr
    assert manifest()["counts"]["ignored_files"] == 1
    assert report("encode corpus -t bytes -o out")["up_to_date"]
    assert documents("corpus --doc file --keep-empty") == ["a"]


def test_warning_about_other_text_is_whole():
    write("corpus/a.jsonl", jsonl("a"))
    write("corpus/notes.txt", "note")
    warning = "notes.txt: read as plain text, though it may not be data; choose the files with"
    assert warning in run("count corpus -t bytes -q").stderr
