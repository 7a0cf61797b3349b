"""No well-known binary format is taken for text, and no text for one."""

import gzip
import pickle
import random
import struct
import zlib

import pytest

from cli import build_dataset, documents, error, jsonl, parquet, run, write
from containers import arrow_stream, lz4, tar

NOISE = random.Random(0).randbytes(300)
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"
FILES = [
    ("zip", "x", b"PK\x03\x04"),
    ("7z", "x", b"7z\xbc\xaf\x27\x1c"),
    ("RAR", "x", b"Rar!\x1a\x07\0"),
    ("PDF", "x.txt", b"%PDF-1.4\n1 0 obj\n"),
    ("PNG", "x", b"\x89PNG\r\n\x1a\n"),
    ("JPEG", "x", b"\xff\xd8\xff\xe0"),
    ("GIF", "x", b"GIF89a\1\0"),
    ("WAV", "x", b"RIFF\x24\0\0\0WAVE"),
    ("MP4", "x", b"\0\0\0\x18ftypmp42"),
    ("ELF", "x", b"\x7fELF\2\1"),
    ("SQLite", "x", b"SQLite format 3\0"),
    ("HDF5", "x", b"\x89HDF\r\n\x1a\n"),
    ("NumPy", "x", b"\x93NUMPY\1\0"),
    ("pickle", "x", pickle.dumps(["a"])),
    ("safetensors", "x", struct.pack("<Q", 8) + b'{"a":{}}'),
    ("GGUF", "x", b"GGUF\3\0\0\0"),
    ("ORC", "x", b"ORC\n\3\0"),
    ("Avro", "x", b"Obj\1\4"),
    ("TFRecord", "x", bytes.fromhex("000000000000000029039807d8ea82a2")),
    ("OLE", "x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    ("Feather", "x.feather", b"FEA1\0\0\0\0"),
    ("token dataset", "x", build_dataset([[1]])[1]),
    ("token ids", "x.bin", build_dataset([b"some text"])[0]),
    ("snappy", "x", b"\xff\6\0\0sNaPpY"),
    (".Z", "x", b"\x1f\x9d\x90" + NOISE),
    ("lzip", "x", b"LZIP\1"),
    ("zlib", "x", zlib.compress(b"some text")),
    ("zlib", "x", zlib.compress(NOISE.hex().encode() + random.Random(1).randbytes(9000), 3)),
    ("legacy", "x.lz4", b"\x02\x21\x4c\x18"),
    ("brotli", "x.jsonl.br", NOISE),
    ("msgpack", "x.msgpack", NOISE),
    ("MDS", "shard.0.mds", NOISE),
    ("FLV", "x", b"FLV\1\5"),
    ("WMV", "x", bytes.fromhex("3026b2758e66cf11")),
    ("MPEG", "x", b"\0\0\1\xba"),
    ("DICOM", "x", bytes(128) + b"DICM\2\0"),
    ("pcap", "x", bytes.fromhex("d4c3b2a102000400")),
    ("Git pack", "x", b"PACK\0\0\0\2"),
    ("Java", "x", b"\xac\xed\0\5"),
    ("Access", "x", b"\0\1\0\0Standard Jet DB\0"),
    ("CHM", "x", b"ITSF\3\0\0\0"),
    ("cpio", "x", b"070701" + b"0" * 104 + b"name\0"),
    ("plist", "x", b"bplist00\xd1\1\2"),
    ("gettext", "unnamed", bytes.fromhex("de120495")),
    ("GnuPG", "x", bytes.fromhex("85020c03")),
    ("ArrayRecord", "x", bytes.fromhex("83af70d10d884a3f")),
    ("CBOR", "x.cbor", b"\xa1dtextehello"),
    ("Git LFS", "x.txt", POINTER.encode()),
    ("Git LFS", "x.tar.gz", POINTER.encode()),
]


@pytest.mark.parametrize(("kind", "name", "content"), FILES, ids=[file[0] for file in FILES])
def test_refused_by_name_whatever_the_options(kind, name, content):
    write(name, content)
    write(f"{name}.gz", gzip.compress(content))
    for arguments in [f"{name} --on-error replace", f"{name}.gz --encoding latin-1"]:
        assert kind in error(f"count {arguments} -t bytes").replace(name, "")
    if kind == "Git LFS" or "\ufffd" in content.decode(errors="replace"):
        assert kind in error(f"count {name} -t bytes --input-format text --on-error skip")


@pytest.mark.parametrize(
    "text",
    ["ORC\1x\1y", "%PDF-1.4 is the header, then comes 1 0 obj", "ORC\1x" + "é" * 3000, "\0" * 1024],
    ids=["ORC", "PDF", "cut within a character", "zeros"],
)
def test_valid_text_is_read_when_the_user_says_so(text):
    write("in", text)
    assert "--input-format text" in error("count in -t bytes")
    assert documents("in - --input-format text", stdin=text.encode()) == [text] * 2


@pytest.mark.parametrize("size", [100, 300, 9000])
@pytest.mark.parametrize("name", ["in", "in.txt", "in.jsonl", "-"])
def test_binary_data_of_no_known_format(name, size):
    content = b"?" + random.Random(size).randbytes(size)
    write(name, content)
    for action in ["fail", "skip", "replace"]:
        assert "binary data" in error(f"count {name} -t bytes --on-error {action}", stdin=content)
    for option in ["--encoding latin-1", "--input-format text"]:
        run(f"count {name} -t bytes --on-error skip {option}", stdin=content)


def test_damaged_or_wide_text_is_no_binary_data():
    assert documents("- --on-error skip", stdin=jsonl("a") + NOISE + b"\n") == ["a"]
    assert documents("- --on-error skip", stdin=b"a\n\1\2\3\4\xff\n" + b"\n" * 999) == ["a"]
    for encoding in ["utf-16", "utf-32"]:
        assert documents("-", stdin="déjà vu".encode(encoding)) == ["déjà vu"]
    assert "UTF-16" in error("count - -t bytes", stdin="déjà vu".encode("utf-16le"))


def test_empty_archive_without_a_name():
    assert "empty tar" in error("count - -t bytes", stdin=tar({}))


@pytest.mark.parametrize("name", ["h.tar.gz", "h.tgz", "h.arrow", "h.warc.wet.gz", "h.txt.lz4"])
@pytest.mark.parametrize(
    "page", ["<html>403</html>", "\n<!DOCTYPE html>", "<?xml?><Error/>", '{"error": "no"}']
)
def test_error_page_of_a_failed_download(name, page):
    write(name, page)
    write("in.tar", tar({name: page}))
    for arguments in [name, f"{name} --doc file", "in.tar"]:
        assert "error page" in error(f"count {arguments} -t bytes --on-error skip")


def test_name_that_does_not_fit_the_content():
    for name in ["in.tar", "in.arrow"]:
        write(name, "Not Found")
        assert "download" in error(f"count {name} -t bytes")
        assert documents(f"{name} --input-format text") == ["Not Found"]
    write("page.lz4", lz4(b"<html>"))
    write("plain.lz4", '{"text": "a", "status": 1}')
    assert documents("page.lz4 plain.lz4") == ["<html>", "a"]


def test_tables_are_never_text():
    for kind, pack in [("Parquet", parquet), ("Arrow", arrow_stream)]:
        write("in", pack({"text": ["a"]}))
        assert kind in error("count in -t bytes --input-format text --on-error replace")
        assert documents("in --encoding latin-1") == ["a"]


def test_text_that_starts_like_one_is_text():
    starts = ["ORCHIDÉE", "GGUF is", "BMW", "MZ", "ID3 tags", "GIF89a", "%PDF-1.4", "x^2", "PARENT"]
    starts += ["RIFF or WAVE", "FEA1", "ÿûx", "xÚ", "ÿÿÿÿÿÿÿÿ", "version https://git-lfs is"]
    for number, start in enumerate(starts):
        write(f"corpus/{number:02}", f"{start}\n".encode("latin-1"))
    write("corpus/train.br", "Breizh, brezhoneg, añ\n".encode("latin-1"))
    assert documents("corpus --encoding latin-1") == [*starts, "Breizh, brezhoneg, añ"]
    assert documents(r"- --doc-separator '\0'", stdin=b"ORC\0b") == ["ORC", "b"]
