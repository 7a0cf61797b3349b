"""What megatron-preprocess does beyond Megatron's ids, which tests/parity compares."""

import gzip
import json
from pathlib import Path

import pytest

from cli import (
    UINT16,
    build_dataset,
    csv_rows,
    dataset_bytes,
    error,
    folder_contents,
    jsonl,
    parquet,
    read_sequences,
    report,
    run,
    write,
)
from toy_tokenizers import END, HELLO, byte_level_bpe

COMMAND = "megatron-preprocess --input in.jsonl --output-prefix out"
NULL = f"{COMMAND} --tokenizer-type NullTokenizer --vocab-size 1000"
HUGGING_FACE = f"{COMMAND} --tokenizer-type HuggingFaceTokenizer --tokenizer-model model"
OUTPUT = "out_text_document"
EOD = 999


@pytest.fixture(autouse=True)
def inputs(isolated):
    write("in.jsonl", jsonl(["1 2", "3", "4 5 6"]))
    write("model/tokenizer.json", byte_level_bpe())
    write("model/tokenizer_config.json", {"eos_token": "</s>"})


def outputs():
    return {file.name for file in Path().iterdir()} - {"in.jsonl", "model"}


def test_files():
    result = run(f"{NULL} --append-eod --workers 2 --log-interval 1")
    assert outputs() == {f"{OUTPUT}.bin", f"{OUTPUT}.idx"}
    sequences = [[1, 2, EOD], [3, EOD], [4, 5, 6, EOD]]
    assert dataset_bytes(OUTPUT) == build_dataset(sequences, UINT16, [0, 1, 2, 3])
    assert result.stdout == b""
    assert "warning" not in result.stderr


def test_flag_prefixes():
    flags = (
        "--inp in.jsonl --output-p=out --tokenizer-t NullTokenizer --vocab-s 10 --append --work 1"
    )
    run(f"megatron-preprocess {flags}")
    assert read_sequences(OUTPUT) == [[1, 2, 9], [3, 9], [4, 5, 6, 9]]


def test_several_keys_in_one_pass():
    records = [{"title": "1", "text": "2 3"}, {"text": ["4", "5"], "other": 0, "title": "6 7"}]
    piped = NULL.replace("in.jsonl", "-")
    run(f"{piped} --json-keys text title", stdin="\n".join(map(json.dumps, records)).encode())
    assert dataset_bytes(OUTPUT) == build_dataset([[2, 3], [4], [5]], UINT16, [0, 1, 3])
    assert dataset_bytes("out_title_document") == build_dataset([[1], [6, 7]], UINT16, [0, 1, 2])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.json", b'[{"a": "1", "b": "2 3"},\n{"b": "5", "a": "4"}]'),
        ("in.csv", csv_rows([["b", "id", "a"], ["2 3", 0, "1"], ["5", 1, "4"]])),
        ("in.tsv.gz", gzip.compress("a\tb\n1\t2 3\n4\t5".encode("utf-16"))),
        ("in.parquet", parquet({"b": ["2 3", "5"], "a": ["1", "4"]}, row_group_size=1)),
    ],
    ids=["json", "csv", "tsv", "parquet"],
)
def test_several_keys_from_other_formats(name, content):
    write(name, content)
    run(f"{NULL.replace('in.jsonl', name)} --json-keys a b")
    assert read_sequences("out_a_document") == [[1], [4]]
    assert read_sequences("out_b_document") == [[2, 3], [5]]


def test_lists_and_empty_sentences():
    write("in.jsonl", jsonl([["hello", "", "a", ""], "", [], [""], ["", "b"]]))
    run(f"{HUGGING_FACE} --append-eod")
    sequences = [[HELLO], [ord("a"), END], [ord("b"), END]]
    assert dataset_bytes(OUTPUT) == build_dataset(sequences, UINT16, [0, 2, 2, 2, 2, 3])


def test_split_sentences_is_refused_with_advice():
    message = error(f"{NULL} --split-sentences", code=2)
    assert "--split-sentences" in message
    assert "list" in message
    assert outputs() == set()


@pytest.mark.parametrize(
    ("kind", "named"),
    [
        ("MyTokenizer", "MyTokenizer"),
        ("NullTokenizer", "--vocab-size"),
        ("HuggingFaceTokenizer", "--tokenizer-model"),
        ("Llama2Tokenizer", "--tokenizer-model"),
        ("GPT2BPETokenizer", "--vocab-file"),
        ("BertWordPieceCase", "--vocab-file"),
    ],
)
def test_incomplete_tokenizer_flags(kind, named):
    assert named in error(f"{COMMAND} --tokenizer-type {kind}", code=2)


@pytest.mark.parametrize(("flags", "warns"), [("", True), ("--keep-sequential-samples", False)])
def test_partitions_keep_the_order(flags, warns):
    stderr = run(f"{NULL} --workers 2 --partitions 2 -q {flags}").stderr
    assert ("warning" in stderr and "order" in stderr) == warns
    assert read_sequences(OUTPUT) == [[1, 2], [3], [4, 5, 6]]


@pytest.mark.parametrize(
    "record", ['{"text": "1 x"}', '{"text": "70000"}', '{"text": 5}', '{"title": "1"}', '{"text"']
)
def test_bad_record_is_placed_and_leaves_nothing(record):
    write("in.jsonl", jsonl(["1"] * 36) + record.encode() + b"\n")
    assert "in.jsonl:37" in error(NULL)
    assert outputs() == set()


def test_second_run_overwrites_as_megatron_does():
    run(f"{NULL} --append-eod")
    run(NULL)
    assert read_sequences(OUTPUT) == [[1, 2], [3], [4, 5, 6]]


@pytest.mark.parametrize("options", ["--workers 4", "-j 1 --shard-size 1", "-j 3 --shard-size 90"])
@pytest.mark.parametrize("source", ["in.jsonl", "in.jsonl.gz"])
def test_same_bytes_at_any_parallelism(options, source):
    records = [{"text": ["hello " * (i % 5)] * (i % 3), "title": "é" * (i % 7)} for i in range(200)]
    data = "".join(json.dumps(record) + "\n" for record in records).encode()
    write("in.jsonl", data)
    write("in.jsonl.gz", gzip.compress(data))
    write("one/.keep", "")
    write("many/.keep", "")
    command = f"{HUGGING_FACE} --json-keys text title --append-eod"
    run(command.replace(" out ", " one/out ") + " -j 1")
    run(command.replace(" out ", " many/out ").replace("in.jsonl", source) + f" {options}")
    assert len(folder_contents("one")) == 5
    assert folder_contents("many") == folder_contents("one")


def test_inspect_and_decode():
    write("in.jsonl", jsonl([["hello", "a b"], "", "c"]))
    run(HUGGING_FACE)
    result = report(f"inspect {OUTPUT}")
    assert (result["format"], result["documents"], result["sequences"]) == ("megatron", 3, 3)
    assert run(f"decode {OUTPUT} -t model").stdout == b"hello\na b\nc\n"
