"""Compiled tokenizers on disk. They may make a run faster, and must change nothing else."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cli import dataset_bytes, encode, error, limited, manifest, run, write
from toy_tokenizers import (
    HELLO,
    PAD,
    byte_level_bpe,
    sentencepiece_model,
    vocab_and_merges,
    wordpiece_vocab,
)

TEXT = b"hello world, it's 12 <new>\n"


def entries():
    return sorted(Path(os.environ["TOKMILL_CACHE_DIR"]).glob("*"))


def ids(name="t.json", options="", **more):
    return encode(f"- --doc line --force {options}", name, stdin=TEXT, **more)


def is_mapped(name="t.json", options=""):
    return "mapped " in run(f"count - -v -t {name} {options}", stdin=TEXT).stderr


@pytest.fixture(autouse=True)
def tokenizer(isolated):
    write("t.json", byte_level_bpe())


@pytest.mark.parametrize(
    "files",
    [
        {"tokenizer.json": byte_level_bpe(before=["<s>"])},
        {"tokenizer.model": sentencepiece_model(1)},
        {"vocab.txt": wordpiece_vocab()},
        vocab_and_merges(),
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_second_run_maps_it_and_gives_the_same(files):
    for name, content in files.items():
        write(f"m/{name}", content)
    name = f"m/{next(iter(files))}"
    results = []
    for _ in range(2):
        ids(name, "--offsets")
        decoded = run("decode out").stdout
        results.append([dataset_bytes(), dataset_bytes("out.offsets"), manifest()["tokenizer"]])
        results[-1].append(decoded)
    assert results[0] == results[1]
    assert is_mapped(name)


def test_a_copy_elsewhere_shares_the_entry():
    assert not is_mapped()
    write("other/t.json", Path("t.json").read_bytes())
    assert is_mapped("other/t.json")
    ids("other/t.json")
    assert manifest()["tokenizer"]["name"].endswith("other/t.json")


def test_spellings_of_a_folder_share_an_entry_that_is_read_only():
    write("m/tokenizer.json", byte_level_bpe())
    assert [is_mapped(name) for name in ["m", "m/", "./m"]] == [False, True, True]
    (entry,) = entries()
    assert entry.stat().st_mode & 0o222 == 0


def test_an_entry_past_the_limit_is_named_and_the_limit_is_kept(monkeypatch):
    ids()
    monkeypatch.setenv("TOKMILL_CACHE_SIZE", "10K")
    write("u.json", byte_level_bpe())
    assert "is not kept" in run("count - -v -t u.json", stdin=TEXT).stderr
    assert entries() == []


def test_a_change_that_keeps_size_and_time_is_seen():
    assert ids()[0][0] == HELLO
    path = Path("t.json")
    before = path.stat()
    text = path.read_text()
    swapped = text.replace(f": {HELLO},", ": X,").replace(f": {HELLO - 1},", f": {HELLO},")
    path.write_text(swapped.replace(": X,", f": {HELLO - 1},"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert ids()[0][0] == HELLO - 1


def test_each_file_that_counts_is_watched():
    write("m/tokenizer.json", byte_level_bpe())
    write("m/tokenizer_config.json", {})
    plain = ids("m")
    write("m/added_tokens.json", {"<new>": PAD + 1})
    assert PAD + 1 in ids("m")[0]
    write("m/added_tokens.json", {"<old>": PAD + 1})
    assert ids("m") == plain

    for name, content in vocab_and_merges().items():
        write(f"v/{name}", content)
    assert ids("v/vocab.json")[0][0] == HELLO
    write("v/merges.txt", "#version: 0.2\nh e\n")
    assert "cut short" in error("count - -t v/vocab.json")


def test_options_have_entries_of_their_own():
    plain = ids()
    assert PAD + 1 in ids(options=f"--special '<new>={PAD + 1}'")[0]
    assert ids() == plain
    assert len(entries()) == 2


def test_warnings_come_again():
    write("m/tokenizer.json", byte_level_bpe())
    write("m/tokenizer_config.json", {"tokenizer_class": "NoSuchTokenizer"})
    first, second = (run("count - -q -t m", stdin=TEXT).stderr for _ in range(2))
    assert "NoSuchTokenizer" in first
    assert first == second
    assert is_mapped("m")


def test_a_damaged_entry_is_made_again():
    expected = ids()
    (entry,) = entries()
    whole = entry.read_bytes()
    places = [0, len(whole) - 1, *random.Random(1).sample(range(len(whole)), 8)]
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for damaged in [b"", b"abc", whole[:-1], whole + b"\0", bytes(len(whole)), *flipped]:
        entry.unlink()
        entry.write_bytes(damaged)
        assert ids() == expected
        assert is_mapped()


def test_another_tokenizers_entry_is_not_taken():
    expected = ids()
    (entry,) = entries()
    write("u.json", byte_level_bpe(before=["<s>"]))
    ids("u.json")
    (other,) = set(entries()) - {entry}
    entry.unlink()
    shutil.copy(other, entry)
    assert ids() == expected


def test_the_least_lately_used_go_first(monkeypatch):
    ids()
    (first,) = entries()
    foreign = first.with_name("notes.txt")
    foreign.write_bytes(bytes(20_000_000))
    monkeypatch.setenv("TOKMILL_CACHE_SIZE", str(int(2.5 * first.stat().st_size)))
    for name in ["u.json", "v.json"]:
        write(name, byte_level_bpe())
        assert is_mapped()
        ids(name)
    assert len(entries()) == 3
    assert foreign.exists()
    assert [is_mapped(name) for name in ["t.json", "v.json", "u.json"]] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "value"),
    [("SIZE", "0"), ("SIZE", "10K"), ("DIR", "t.json/below"), ("DIR", "/proc/tokmill")],
)
def test_it_works_without_the_cache(name, value, monkeypatch):
    monkeypatch.setenv(f"TOKMILL_CACHE_{name}", value)
    assert run("count - -q -t t.json", stdin=TEXT).stderr == ""
    assert ids()[0][0] == HELLO
    assert entries() == []


def test_a_limit_on_file_sizes_only_leaves_it_out():
    assert ids(**limited("FSIZE", 100_000))[0][0] == HELLO
    assert entries() == []


def test_a_size_that_is_none_is_refused(monkeypatch):
    monkeypatch.setenv("TOKMILL_CACHE_SIZE", "plenty")
    assert "TOKMILL_CACHE_SIZE" in error("count - -t t.json", code=2)


def test_a_tokenizer_from_a_pipe_is_read_once():
    write("in.txt", TEXT)
    assert encode("in.txt", "/dev/stdin", stdin=Path("t.json").read_bytes())[0][0] == HELLO


def test_many_first_runs_at_once():
    with ThreadPoolExecutor(8) as pool:
        counts = set(pool.map(lambda _: run("count - -t t.json", stdin=TEXT).stdout, range(16)))
    assert len(counts) == 1
    assert len(entries()) == 1
