"""Common Crawl's WET files."""

import gzip
import re

import pytest

from cli import documents, error, listed_errors, write
from containers import warc_record

INFO = warc_record("software: none\r\n", "warcinfo")
TEXTS = ["Title\n\nwords é\n", warc_record("inner").decode(), "last"]


@pytest.mark.parametrize("options", ["", "-j 3 --shard-size 1", "--input-format wet", "--doc file"])
def test_a_document_for_each_conversion_record(options):
    records = [INFO, *map(warc_record, ["", *TEXTS])]
    write("x.warc.wet.gz", b"".join(map(gzip.compress, records)))
    assert documents(f"x.warc.wet.gz - {options}", stdin=b"".join(records)) == TEXTS * 2


def test_text_about_the_format_is_text():
    assert documents("-", stdin=b"WARC/1.0 is a format") == ["WARC/1.0 is a format"]


def test_raw_crawl_is_refused_by_name():
    content = INFO + warc_record("HTTP/1.1 200 OK", "response")
    assert "raw WARC" in error("count - -t bytes --on-error skip", stdin=content)


@pytest.mark.parametrize("block", [b"\x8e", b"x" * 2000])
def test_bad_record(block):
    write("in.wet", b"".join(map(warc_record, ["a", block, "b"])))
    assert documents("in.wet --max-record 1K --on-error skip") == ["a", "b"]
    assert listed_errors() == [("in.wet", 7, "skipped")]


def test_damage_ends_the_run():
    record = warc_record("some text")
    damaged = [record[:size] for size in (3, 30, len(record) - 6)]
    damaged += [re.sub(rb"Length: 9", length, record) for length in (b"Length: 4", b"Other: 9")]
    for content in damaged:
        message = error("count - -t bytes --on-error skip", stdin=record + content)
        assert "<stdin>:7:" in message


@pytest.mark.parametrize("options", ["", "--input-format wet", "-j 3 --shard-size 1"])
def test_byte_order_marks_are_passed_over(options):
    content = ("\ufeff".encode() + INFO + warc_record("a")) * 2
    write("in.wet", content)
    assert documents(f"in.wet - {options}", stdin=content) == ["a"] * 4


def test_key_is_refused():
    assert "--key" in error("count - -t bytes --key url", stdin=warc_record("a"))
