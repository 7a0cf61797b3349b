"""A tar archive is read as a folder is."""

import bz2
import gzip
import json
import lzma
import tarfile
from pathlib import Path

import pytest

from cli import (
    documents,
    error,
    folder_contents,
    jsonl,
    limited,
    manifest,
    parquet,
    run,
    write,
    zstd,
)
from containers import arrow_file, arrow_stream, lz4, tar, warc_record

SHARDINGS = ["", "-j 3 --shard-size 1"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, bz2.compress, zstd, lz4])
@pytest.mark.parametrize("layout", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_members_come_in_the_archives_order(pack, layout):
    content = pack(tar({"z.txt": "a\nb", "./dir/é.txt": "c", "empty.txt": ""}, format=layout))
    write("unnamed", content)
    assert documents("unnamed -", stdin=content) == ["a", "b", "c"] * 2
    assert documents("unnamed --doc file --keep-empty") == ["a\nb", "c", ""]


@pytest.mark.parametrize("sharding", SHARDINGS)
def test_each_member_has_its_own_format(sharding):
    members = {
        "1.jsonl.gz": gzip.compress(jsonl("ab")),
        "2.csv": "id,text\n1,c\n",
        "3.json": '["d"]',
        "4.parquet": parquet({"text": ["e", "f"]}, row_group_size=1),
        "5.arrow": arrow_stream({"text": ["g"]}),
        "6.feather": arrow_file({"text": ["h"]}),
        "7.jsonl": jsonl("i").decode().encode("utf-16"),
        "8": "\ufeffj",
    }
    write("in.tar", tar(members))
    assert documents(f"in.tar {sharding}") == list("abcdefghij")


def test_archives_within_an_archive():
    inner = lzma.compress(tar({"1.txt": "a\n\nb", "2.md": "c"}))
    write("in.tar.xz", lzma.compress(tar({"owt/0_data.xz": inner, "owt/1_data.xz": inner})))
    assert documents("in.tar.xz --doc file") == ["a\n\nb", "c"] * 2
    assert documents("in.tar.xz --include *.md") == ["c"] * 2
    assert documents("in.tar.xz --include owt/1_*") == ["a", "b", "c"]


def test_nesting_limit():
    content = b"a"
    for _ in range(4):
        content = tar({"inner": content})
    assert documents("-", stdin=content) == ["a"]
    assert "4 deep" in error("count - -t bytes", stdin=tar({"inner": content}))


def test_hidden_members_and_include():
    hidden = {"._a.txt": b"\0\5\x16\7", ".git/x": "x", "__MACOSX/._b": "x"}
    write("corpus/in.tar", tar({**hidden, "a.txt": "a", "sub/b.md": "b"}))
    assert documents("corpus") == documents("corpus --include *.tar") == ["a", "b"]
    assert documents("corpus/in.tar --include sub/*") == ["b"]
    assert "--include" in error("count corpus/in.tar -t bytes --include *.none")


def test_companions_and_links_are_counted():
    link = tarfile.TarInfo("link.jsonl")
    link.type, link.linkname = tarfile.LNKTYPE, "a.jsonl"
    members = {"README.md": "note", "a.jsonl": jsonl("a"), "link": link, "LICENSE": "note"}
    write("in.tar", tar(members))
    warnings = run("encode in.tar -t bytes -o out -q").stderr
    assert all(f"in.tar/{name}:" in warnings for name in ["README.md", "link.jsonl", "LICENSE"])
    assert manifest()["counts"]["ignored_files"] == 3
    assert documents("in.tar") == ["a"]


@pytest.mark.parametrize("sharding", SHARDINGS)
def test_errors_name_the_member_and_its_line(sharding):
    write("in.tar", tar({"a.jsonl": jsonl("abc"), "d/b.jsonl": jsonl("d") + b"bad\n"}))
    assert "in.tar/d/b.jsonl:2:" in error(f"count in.tar -t bytes {sharding}")
    assert documents(f"in.tar --on-error skip {sharding}") == list("abcd")
    entry = json.loads(Path("out.errors.jsonl").read_text())
    assert (entry["path"], entry["line"]) == ("in.tar/d/b.jsonl", 2)


def test_binary_member_is_refused_by_name():
    write("in.tar", tar({"a.txt": "a", "a.png": b"\x89PNG\r\n\x1a\n"}))
    assert "in.tar/a.png: this seems to be a PNG" in error("count in.tar -t bytes --on-error skip")


@pytest.mark.parametrize("size", [0, 200, 300, 512, 700, 1536, 1600, 2048, 2560])
def test_archive_that_is_cut_short_is_an_error(size):
    write("in.tar", tar({"a.txt": "a" * 600, "b.txt": "b"})[:size])
    message = error("encode in.tar -t bytes -o out --on-error skip")
    assert "tar archive" in message
    assert "cut short" in message or size < 512
    assert set(folder_contents()) == {"in.tar"}


def test_damage_is_never_passed_over():
    content = tar({"a.txt": "a", "b.txt": "b"})
    assert "damaged" in error("count - -t bytes", stdin=content[:1024] + b"X" + content[1025:])
    assert "checksum" in error("count - -t bytes", stdin=gzip.compress(content)[:-8] + bytes(8))


def test_archives_that_were_joined():
    assert documents("-", stdin=tar({"a": "a"}) + tar({"b": "b"})) == ["a", "b"]


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_resuming_within_a_member(share):
    texts = [f"document {i}" for i in range(1500)]
    members = {
        "README": "note",
        "a.jsonl": jsonl(texts) + b"bad\n",
        "inner.tar": tar({"b.arrow": arrow_stream({"text": [*texts, None]}, rows=400)}),
        "c.wet": b"".join(map(warc_record, [*texts, b"\x8e"])),
    }
    write("in.tgz", gzip.compress(tar(members)))
    command = "encode in.tgz -t bytes --on-error skip --checkpoint-every 0 --shard-size 2K"
    run(f"{command} -o clean/out")
    room = int(Path("clean/out.bin").stat().st_size * share)
    assert "too large" in error(f"{command} -j 1 -o data/out", **limited("FSIZE", room))
    assert "resuming" in run(f"{command} -o data/out").stderr
    assert folder_contents("data") == folder_contents("clean")


def test_archive_of_hidden_files_says_so():
    assert "hidden" in error("count - -t bytes", stdin=tar({".cache/a.txt": "a"}))


@pytest.mark.parametrize("options", ["", "--include *.tar --include *.txt"])
def test_advice_for_archives_in_a_folder_works(options):
    write("data/0.tar", tar({"a.txt": "a", "a.png": b"\x89PNG\r\n\x1a\n"}))
    assert "name the archives" in error(f"count data -t bytes {options}")
    assert documents("data/*.tar --include *.txt") == ["a"]


def saved(names, listed="a b", folder="ds", **notes):
    """The members of a save_to_disk folder. Each Arrow file holds its own name."""
    state = {"_data_files": [{"filename": f"{name}.arrow"} for name in listed.split()], **notes}
    others = {"state.json": json.dumps(state), "dataset_info.json": "{}", "stray.txt": "x"}
    members = {}
    for name in names.split():
        if name in others:
            members[f"{folder}/{name}"] = others[name]
        else:
            text = name * 99999 if name == "cache-large" else name
            members[f"{folder}/{name}.arrow"] = arrow_stream({"text": [text]})
    return members


@pytest.mark.parametrize(
    ("names", "options", "ignored"),
    [
        ("a b dataset_info.json state.json", "", 0),
        ("a b dataset_info.json state.json", "--include *", 0),
        ("cache-1 a b state.json", "", 1),
        ("cache-large a b state.json", "", 1),
        ("a state.json old b stray.txt dataset_info.json", "", 2),
        ("state.json cache-1 a b", "--include *.arrow", 1),
    ],
)
def test_saved_dataset_is_what_its_state_lists(names, options, ignored):
    write("in.tar", tar(saved(names)))
    assert documents(f"in.tar {options}") == ["a", "b"]
    assert manifest()["counts"].get("ignored_files", 0) == ignored
    assert documents("in.tar --include b.*") == ["b"]


@pytest.mark.parametrize(
    ("members", "options", "cause"),
    [
        (saved("a state.json"), "", "b.arrow, which is missing"),
        (saved("state.json b"), "--include *.arrow", "a.arrow, which is missing"),
        (saved("old a b state.json"), "", "unpack"),
        (saved("stray.txt a b state.json"), "", "unpack"),
        ({f"{i}.txt": "" for i in range(5000)} | saved("stray.txt a b state.json"), "", "unpack"),
        (saved("cache-1 a b state.json"), "--include *.arrow", "unpack"),
        (saved("b a state.json"), "", "unpack"),
        (saved("state.json b a"), "", "unpack"),
        (saved("a cache-1 state.json", "a cache-1"), "", "unpack"),
        (saved("a b state.json", _indices_data_files=[{}]), "", "flatten_indices"),
    ],
)
def test_saved_dataset_never_gives_other_data(members, options, cause):
    for content in [tar(members), tar({"inner.tar": tar(members)})]:
        write("in.tar", content)
        assert cause in error(f"encode in.tar -t bytes -o out --on-error skip {options}")
        assert set(folder_contents()) == {"in.tar"}


def test_splits_of_a_saved_dataset():
    notes = {"dataset_dict.json": '{"splits": ["train", "test"]}'}
    train, test = saved("a state.json", "a", "train"), saved("b state.json", "b", "test")
    for members in [notes | train | test, train | test | notes]:
        write("in.tar", tar(members))
        assert "joined" in run("count in.tar -t bytes -q").stderr
        assert documents("in.tar") == ["a", "b"]
        assert documents("in.tar --include test/*") == ["b"]
    assert "test/state.json is missing" in error("count - -t bytes", stdin=tar(notes | train))
