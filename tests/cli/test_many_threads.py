"""Far more threads than CPUs give what one thread gives, in every command."""

import bz2
import random
import shutil

import pytest

from cli import INT32, error, folder_contents, jsonl, run, write
from stored import patch, write_documents
from toy_tokenizers import bpe_ids, byte_level_bpe

pytestmark = pytest.mark.usefixtures("in_memory")

RANDOM = random.Random(0)
WORDS = ["hello", " world", " ", "é", "中", " 12", '"', "\n"]
TEXTS = ["".join(RANDOM.choices(WORDS, k=RANDOM.choice([1, 9, 200]))) for _ in range(3000)]
TEXTS[1000] = "hello world " * 30_000


def outcomes(command):
    for options in ("-j 1", "-j 48"):
        shutil.rmtree("data", ignore_errors=True)
        printed = run(f"{command} {options}").stdout
        yield printed or folder_contents("data")


@pytest.mark.parametrize(
    "command",
    [
        "shuffle in -o data/out --memory 1M",
        "split in -o data/out --ratios a=3,b=1",
        "pack in -o data/out --length 300 --pad-id 0",
        "convert in -o data/out --dtype int32",
        "decode in --jsonl",
        "decode in --ids --json --range 5:-5",
    ],
)
def test_commands_on_a_dataset(command):
    write("t.json", byte_level_bpe())
    run("encode - -t t.json -o in --offsets --max-length 90", stdin=jsonl(TEXTS))
    one, many = outcomes(command)
    assert one == many


def test_a_long_decode_gives_the_texts():
    write("t.json", byte_level_bpe())
    write_documents("in", [(bpe_ids(text),) for text in TEXTS[:900]] + [((0xE4, 65),)])
    expected = "".join(f"{text}\n" for text in [*TEXTS[:900], "\ufffdA"])
    assert run("decode in -t t.json -j 5").stdout.decode() == expected


def test_decode_prints_all_before_a_bad_id():
    write_documents("in", [((97,) * 99,)] * 5000 + [((999,),)] + [((98,),)] * 5000)
    result = run("decode in -t bytes -j 8", code=1)
    assert "sequence 5000 " in result.stderr
    assert result.stdout == (b"a" * 99 + b"\n") * 5000


@pytest.mark.parametrize(
    "command", ["verify in", "shuffle in -o out", "pack in -o out --length 9", "merge in -o out"]
)
def test_the_first_fault_of_an_index_is_named(command):
    count = 100_000
    write_documents("in", [((1,),)] * count, "megatron", INT32)
    # Sequence 2056 begins the second range of documents that the threads take.
    for sequence in (90_000, 30_000, 2056, 2055):
        patch("in.idx", 34 + 4 * count + 8 * sequence, b"\xff")
        assert f"sequence {sequence} has the offset" in error(f"{command} -j 8")


def test_a_row_with_more_items_than_fit_in_memory():
    write_documents("in", [((number % 200,),) for number in range(70_000)])
    one, many = outcomes("pack in -o data/out --length 30000 --pad-id 255 --memory 1M")
    run("pack in -o large/out --length 30000 --pad-id 255")
    assert one == many == folder_contents("large")


def test_ids_wait_beside_the_output_while_an_earlier_file_is_slow(monkeypatch):
    write("in/a.txt.bz2", bz2.compress(RANDOM.randbytes(100_000).hex().encode() + b"\n") * 30)
    write("in/b.txt", ("word " * 200 + "\n") * 20_000)
    monkeypatch.setenv("TMPDIR", "/nowhere")
    one, many = outcomes("encode in -t bytes --dtype int32 -o data/out --max-length 1000")
    assert one == many


@pytest.mark.parametrize("command", ["vocab", "phrases", "train --vocab-size 300"])
def test_learning_takes_many_threads(command):
    write("in.jsonl", jsonl(TEXTS[:900]))
    one, many = outcomes(f"{command} in.jsonl -o - --chunk-size 1K --min-count 1")
    assert one == many


def test_slurm_gives_the_default(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert "1 thread with" in run("count - -t bytes -v").stderr
    assert "3 threads with" in run("count - -t bytes -v -j 3").stderr
