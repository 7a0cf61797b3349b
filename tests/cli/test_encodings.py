"""Text that is not UTF-8."""

import gzip

import pytest

from cli import csv_rows, documents, error, json_array, listed_errors, write

TEXTS = ["café", "\u0a0a\u010a 😀"]  # In UTF-16, two of these hold the byte of a line feed.
FILES = {
    "in.txt": "\r\n".join(TEXTS),
    "in.jsonl": "".join(f'{{"text":"{text}"}}\r\n' for text in TEXTS),
    "in.json": json_array(TEXTS, ensure_ascii=False).decode(),
    "in.csv": csv_rows([("id", "text"), *enumerate(TEXTS)]).decode(),
}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_byte_order_mark_settles_it(encoding):
    for name, text in FILES.items():
        content = f"\ufeff{text}".encode(encoding)
        write(f"corpus/{name}", content)
        write(f"corpus/{name}.gz", gzip.compress(content))
    piped = f"\ufeff{FILES['in.jsonl']}".encode(encoding)
    assert documents("corpus - -j 2 --shard-size 3", stdin=piped) == TEXTS * 9


def test_surrogate_pairs_across_buffers():
    text = "a" + "😀" * 50_000
    write("in.txt", f"{text}\nb{text}".encode("utf-16"))
    assert documents("in.txt") == [text, f"b{text}"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("latin-1", "é"), ("ISO-8859-1", "é"), ("cp1252", "€"), ("shift_jis", "表"), ("gbk", "中")],
)
@pytest.mark.parametrize("name", ["in.txt", "in.csv"])
def test_error_suggests_the_flag_that_works(encoding, text, name):
    write(name, f"text\n{text}\n".encode(encoding))
    message = error(f"count {name} -t bytes")
    assert f"{name}:2:" in message
    assert "--encoding" in message
    assert documents(f"{name} --encoding {encoding}")[-1] == text


def test_utf16_without_a_mark():
    write("in.txt", "no mark".encode("utf-16-be"))
    assert "--encoding utf-16be" in error("count in.txt -t bytes")
    assert documents("in.txt --encoding utf-16be") == ["no mark"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a\nb\ud800\nc".encode("utf-16", "surrogatepass"), ""),
        (b"a\nb\x81\nc", "--encoding cp1252"),
    ],
)
def test_bytes_that_the_encoding_lacks_are_a_bad_record(content, options):
    write("in.txt", content)
    assert "in.txt:2:" in error(f"count in.txt -t bytes {options}")
    assert documents(f"in.txt --on-error replace {options}") == ["a", "b\ufffd", "c"]
    assert listed_errors() == [("in.txt", 2, "repaired")]


@pytest.mark.parametrize("name", ["klingon", "latin1//IGNORE"])
def test_unknown_encoding(name):
    assert name in error(f"count - -t bytes --encoding {name}", code=2)


@pytest.mark.parametrize("name", ["shift_jis", "SJIS", "ms_kanji", "shift_jisx0213", "johab"])
def test_ascii_stays_ascii(name):
    write("in.jsonl", b'{"text":"a\\nb ~%s"}' % "表".encode(name))
    assert documents(f"in.jsonl --encoding {name}") == ["a\nb ~表"]
