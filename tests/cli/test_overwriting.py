"""No command destroys a file that it was not asked to write, or leaves strays of a dataset."""

import os
import subprocess
from pathlib import Path

import pytest

from cli import TOKMILL, error, folder_contents, jsonl, manifest, read_sequences, run, write
from toy_tokenizers import byte_level_bpe, vocab_and_merges

NUMBERED = "--format llmc --max-tokens-per-file"


def refused(command, code, folder=".", **options):
    """The message of a command that must fail and change nothing."""
    before = files_in(folder)
    message = error(command, code=code, **options)
    assert files_in(folder) == before
    return message


def files_in(folder):
    paths = Path(folder).rglob("*")
    return {p: p.read_bytes() for p in paths if p.is_file() and p.name != "preprocess.log"}


@pytest.mark.parametrize("closed", [(1, 2), (2,), (0, 1, 2)])
def test_closed_descriptors_never_become_the_datasets(closed):
    write("a.jsonl", jsonl(["good"] * 200_000) + b"bad\n")
    command = "encode a.jsonl -t bytes --on-error skip -o"
    run(f"{command} open/x")
    subprocess.run(
        [TOKMILL, *command.split(), "closed/x"],
        preexec_fn=lambda: [os.close(number) for number in closed],
        check=True,
    )
    assert folder_contents("closed") == folder_contents("open")


def test_nothing_is_called_written_to_a_closed_stdout():
    message = error("vocab - -o -", stdin=b"a", preexec_fn=lambda: os.close(1))
    assert "written" not in message


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
@pytest.mark.parametrize("command", ["encode -t bytes -o x", "count -t bytes", "vocab -o x"])
def test_a_closed_stdin_is_no_input(command, name):
    assert "closed" in refused(f"{command} {name}", 1, preexec_fn=lambda: os.close(0))


@pytest.mark.parametrize(
    "command",
    [
        f"merge d_000000 d_000001 -o d {NUMBERED} 8",
        f"convert d_000001 -o d {NUMBERED} 8",
        f"encode in.txt -t bytes -o d {NUMBERED} 8",
    ],
)
def test_numbered_files_do_not_overwrite_other_datasets(command):
    write("in.txt", "some text to encode\n")
    run("encode in.txt -t bytes -o d_000000")
    run("encode in.txt -t bytes -o d_000001")
    assert "overwrite" in refused(command, 2)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("d_000001.bin", f"encode d_000001.bin -t bytes -o d {NUMBERED} 2"),
        ("d_000001.bin.tmp", f"encode d_000001.bin.tmp -t bytes -o d {NUMBERED} 2"),
        ("d.bin", "encode --files-from d.bin -t bytes -o d"),
        ("d", "vocab --files-from d -o d"),
        ("d.tmp", "vocab d.tmp -o d"),
        ("d", "phrases in.txt --connector-words d -o d"),
        ("d.tmp", "phrases in.txt --apply d.tmp -o d"),
        ("d", "phrases in.txt --joined d.tmp -o d"),
    ],
)
def test_nothing_that_is_read_is_overwritten(name, command):
    write("in.txt", "some text\n")
    write(name, "in.txt\n")
    refused(command, 2)


@pytest.mark.parametrize(
    "command", ["vocab in.txt -t t.json", "train in.txt --vocab-size 300 --like t.json"]
)
def test_the_tokenizer_is_not_overwritten(command):
    write("in.txt", "some text\n")
    write("t.json", byte_level_bpe())
    assert "overwrite" in refused(f"{command} -o t.json", 2)


@pytest.mark.parametrize("name", ["vocab.json", "merges.txt", "tokenizer_config.json"])
@pytest.mark.parametrize("command", ["vocab in.txt -t m", "train in.txt --vocab-size 300 --like m"])
def test_no_file_of_a_model_is_overwritten(command, name):
    write("in.txt", "some text\n")
    files = vocab_and_merges() | {"tokenizer_config.json": {"tokenizer_class": "Qwen2Tokenizer"}}
    for file, content in files.items():
        write(f"m/{file}", content)
    assert "overwrite" in refused(f"{command} -o m/{name}", 2)


def test_the_file_behind_stdin_is_not_overwritten():
    write("in.txt", "some text\n")
    with Path("in.txt").open() as file:
        result = subprocess.run([TOKMILL, "vocab", "-", "-o", "in.txt"], stdin=file, check=False)
    assert result.returncode == 2
    assert folder_contents() == {"in.txt": b"some text\n"}


@pytest.mark.parametrize("suffix", [".lock", ".checkpoint"])
def test_a_file_of_the_users_with_a_needed_name_stays(suffix):
    write(f"x{suffix}", "notes")
    assert "not tokmill's" in refused("encode - -t bytes -o x", 1, stdin=b"a")


MEGATRON = "--tokenizer-type NullTokenizer --vocab-size 99 --output-prefix"
FROM_TEXT = [
    "encode in.jsonl -t bytes -o out/x",
    f"encode in.jsonl -t bytes -o out/x {NUMBERED} 2",
    "vocab in.jsonl -o out/x",
    "phrases in.jsonl -o out/x --min-count 1 --threshold 0.1 --joined out/y",
    "train in.jsonl -o out/x --vocab-size 256",
    f"megatron-preprocess --input in.jsonl {MEGATRON} out/x",
    "fairseq-preprocess --only-source --trainpref in.jsonl --srcdict dict.txt --destdir out",
]


@pytest.mark.parametrize("command", FROM_TEXT)
def test_no_document_replaces_an_output_only_by_force(command):
    write("dict.txt", "a 1\n")
    write("in.jsonl", jsonl(["1 2 1 2"] * 2))
    run(command)
    before = files_in("out")
    write("in.jsonl", "")
    assert "--force" in refused(command, 1)
    run(f"{command} --force")
    assert command.startswith("train") or files_in("out") != before


@pytest.mark.parametrize("command", ["merge", "convert", "shuffle", "pack --length 8", "split"])
def test_an_empty_dataset_replaces_another_only_by_force(command):
    run("encode - -t bytes -o empty")
    run("encode - -t bytes -o x.a", stdin=b"good")
    command += " empty -o x --ratios a=1" if command == "split" else " empty -o x.a"
    assert "--force" in refused(command, 1)
    run(f"{command} --force")
    assert read_sequences("x.a") == []


@pytest.mark.parametrize("options", ["", "--format npy", f"{NUMBERED} 2"])
@pytest.mark.parametrize("text", [b"", b"bad\nbad\n"], ids=["failed pipe", "all skipped"])
def test_a_dataset_without_a_manifest_is_not_emptied_either(text, options):
    command = f"encode - -t bytes -o x --input-format jsonl --on-error skip {options}"
    run(command, stdin=jsonl(["good"]))
    refused(command, 1, stdin=text)
    Path("x.manifest.json").unlink()
    refused(command, 1, stdin=text)


def test_a_shard_may_become_empty_but_the_whole_job_may_not():
    write("in.txt", "a\nb\n")
    for _ in range(2):
        for index in range(2):
            run(f"encode in.txt -t bytes -o x --shard {index}/2")
        if not Path("x.idx").exists():
            run("merge x -o x")
        write("in.txt", "")
    assert read_sequences("x-00001-of-00002") == []
    assert "--force" in refused("merge x -o x", 1)


def test_numbered_files_that_no_manifest_lists_are_removed():
    run(f"encode - -t bytes -o x {NUMBERED} 1", stdin=b"eleven byte")
    Path("x.manifest.json").unlink()
    assert "x_000000.bin and 10 more" in refused("encode - -t bytes -o x", 1, stdin=b"a")
    run(f"encode - -t bytes -o x {NUMBERED} 1", stdin=b"ab")
    assert set(folder_contents()) == {"x_000000.bin", "x_000001.bin", "x.manifest.json"}


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("encode - -t bytes -o x", {"x.bin", "x.idx"}),
        ("encode - -t bytes -o x --format npy", {"x.npy"}),
        ("shuffle other/y -o x", {"x.bin", "x.idx"}),
    ],
)
def test_layers_that_no_manifest_lists_are_removed(command, left):
    run("encode - -t bytes -o other/y", stdin=b"new")
    run("encode - -t bytes -o x --offsets", stdin=b"old")
    Path("x.manifest.json").unlink()
    run(command, stdin=b"new")
    assert {path.name for path in Path().glob("x*")} == left | {"x.manifest.json"}


@pytest.mark.parametrize("stray", ["x_000002.bin", "x_000007.bin", "x_000000.npy", "x.offsets.idx"])
def test_verify_reports_strays(stray):
    run(f"encode - -t bytes -o x {NUMBERED} 1", stdin=b"ab")
    write(stray, "MMIDIDX\0\0")
    assert stray in error("verify x")


@pytest.mark.parametrize("name", ["x.npy", "x.offsets.bin", "x.boundaries.idx"])
def test_a_file_that_may_be_the_users_stays_with_a_warning(name):
    write(name, "labels")
    assert name in run("encode - -t bytes -o x -q", stdin=b"a").stderr
    assert name in run("verify x -q").stderr
    assert Path(name).read_text() == "labels"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("x_202401.npy", "encode in.jsonl -t bytes -o x"),
        ("x_202401.bin", f"encode in.jsonl -t bytes -o x {NUMBERED} 1"),
        ("x.idx", "encode in.jsonl -t bytes -o x --format npy"),
        ("x_text_document.manifest.json", f"megatron-preprocess --input in.jsonl {MEGATRON} x"),
    ],
)
def test_another_programs_file_stays(name, command):
    write("in.jsonl", jsonl(["1 2"]))
    write(name, "{}")
    run(command)
    assert Path(name).read_text() == "{}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("encode in.txt -t bytes -o x --offsets", "encode in.txt -t bytes -o x.offsets"),
        ("encode in.txt -t bytes -o x.offsets", "encode in.txt -t bytes -o x --offsets"),
        ("encode in.txt -t bytes -o x.boundaries", "pack in -o x --length 8"),
        (f"convert in -o x {NUMBERED} 2", "encode in.txt -t bytes -o x_000001"),
    ],
)
def test_a_file_that_another_manifest_lists_stays(first, second):
    write("in.txt", "some text\n")
    run("encode in.txt -t bytes -o in")
    run(first)
    assert "part of the dataset" in refused(second, 2)


@pytest.mark.parametrize("command", ["encode - -t bytes -o x --force", "shuffle y -o x"])
@pytest.mark.parametrize("suffix", ["_notes.txt", ".notes.bin", "_20240101.bin", "_000007.bin"])
def test_only_tokmills_own_files_are_removed(command, suffix):
    for prefix in ("x", "y", "x_000007"):
        run(f"encode - -t bytes -o {prefix}", stdin=b"a")
    write(f"x{suffix}", "notes")
    edited = manifest("x")
    edited["outputs"][0]["suffix"] = suffix
    write("x.manifest.json", edited)
    run(command, stdin=b"b")
    assert Path(f"x{suffix}").read_text() == "notes"


@pytest.mark.parametrize(
    "command",
    [
        "dedup d --near",
        "decontaminate d --against a.txt --ngram 2",
        "pack d --length 8 --pad-id eos",
    ],
)
def test_a_transform_spares_its_tokenizer(command):
    write("a.txt", "one two three")
    write("t.bin", byte_level_bpe())
    run("encode a.txt -t t.bin -o d")
    assert "overwrite" in refused(f"{command} -t t.bin -o t", 2)


def test_select_spares_the_list_behind_stdin():
    run("encode - -t bytes -o d", stdin=b"a")
    write("list.bin", "0")
    command = [TOKMILL, "select", "d", "--documents", "-", "-o", "list"]
    with Path("list.bin").open("rb") as numbers:
        done = subprocess.run(command, stdin=numbers)
    assert (done.returncode, Path("list.bin").read_text()) == (2, "0")


@pytest.mark.parametrize("output", ["--format hf", "--format parquet", "--format megatron"])
def test_a_dataset_in_a_folder_is_not_replaced_unread(output):
    write("a.txt", "text")
    write("more.jsonl", '{"input_ids": [1, 2]}')
    run("encode a.txt -t bytes -o d --format hf")
    command = f"encode d more.jsonl --ids --key input_ids -t bytes -o d --force {output}"
    assert "overwrite" in refused(command, 2)


def test_a_folder_is_not_both_the_corpus_and_the_dataset():
    write("corpus/a.txt", "text")
    assert "overwrite" in refused("encode corpus/ -t bytes -o corpus --format hf", 2)
    run("encode corpus/ -t bytes -o corpus")
    assert read_sequences("corpus") == [list(b"text")]


def test_decontaminate_can_write_among_its_texts_again():
    write("evals/a.txt", "one two three")
    run("encode - -t bytes -o d", stdin=b"one two three\nclean")
    for _ in range(2):
        run("decontaminate d --against evals --ngram 3 -o evals/clean")
        assert read_sequences("evals/clean") == [list(b"clean")]
