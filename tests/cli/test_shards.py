"""encode --shard, and merging its shards."""

import gzip
import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cli import (
    csv_rows,
    dataset_bytes,
    error,
    folder_contents,
    json_array,
    jsonl,
    manifest,
    parquet,
    report,
    run,
    write,
    zstd,
)

WORDS = ["hello", " world", " ", "é", "中", '"', ",", "\n", "\n\n", "\r\n", "\n \n", "<|>"]
IS_THOROUGH = os.environ.get("TOKMILL_TEST_THOROUGHLY")  # By CI, for the release build.
COUNTS = range(1, 65) if IS_THOROUGH else [*range(1, 15), 23, 32, 64]
SCHEDULERS = (
    "SLURM_",
    "OMPI_",
    "JOB_COMPLETION",
    "PMI_",
    "PBS_",
    "LSB_",
    "SGE_",
    "AWS_BATCH_",
    "RANK",
    "WORLD_SIZE",
    "LOCAL_",
    "TORCHELASTIC_",
)


def lines(rng, texts):
    rows = [jsonl([text]) for text in texts]
    for bad in rng.choices([b"bad\n", b'{"text":"\x8e"}\n', b"\n", b"{}\n"], k=len(rows) // 8):
        rows.insert(rng.randrange(1, len(rows)), bad)
    return b"".join(rows).removesuffix(rng.choice([b"", b"\n"]))


def text(rng, texts):
    mark = rng.choice([b"", b"\xef\xbb\xbf"])
    return mark + b"".join(t.encode() + rng.choice([b"\n"] * 9 + [b"\xff", b""]) for t in texts)


FILES = {
    "txt": text,
    "jsonl": lines,
    "txt.gz": lambda rng, texts: gzip.compress(text(rng, texts)),
    "jsonl.zst": lambda rng, texts: zstd(lines(rng, texts)),
    "utf16.txt": lambda _, texts: "\n".join(texts).encode("utf-16"),
    "json": lambda _, texts: json_array(texts, indent=1),
    "csv": lambda _, texts: csv_rows([("id", "text"), *enumerate(texts)]),
    "parquet": lambda _, texts: parquet({"text": [*texts, "", None]}, row_group_size=7),
    "empty.txt": lambda *_: b"",
}
UNITS = ["", "--doc paragraph", "--doc file", "--doc-separator '<|>'", "--keep-empty"]
OUTPUTS = [
    "",
    "--offsets",
    "--max-length 16 --stride 3 --offsets",
    "--format fairseq --max-length 9 --dtype uint32",
    "--format flat",
    "--format npy --max-tokens-per-file 700",
    "--format llmc",
]


def encode_shards(arguments, count, prefix="parts/out"):
    command = f"encode {arguments} -o {prefix} -j 1 --shard {{}}/{count}"
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda index: report(command.format(index)), range(count)))


@pytest.mark.usefixtures("in_memory")
@pytest.mark.parametrize("count", COUNTS)
def test_merged_shards_are_one_run(count):
    rng = random.Random(count)
    kinds = rng.choices(list(FILES), [6, 6, *[1] * 7], k=rng.choice([1, 2, 6]))
    for number, kind in enumerate(kinds):
        lengths = rng.choices([0, 1, 5, 20, 300], [3, 5, 9, 9, 1], k=rng.choice([1, 10, 60]))
        texts = ["".join(rng.choices(WORDS, k=length)) for length in lengths]
        write(f"in/{number}.{kind}", FILES[kind](rng, texts))
    arguments = f"in -t bytes --append-eos --on-error {rng.choice(['skip', 'replace'])}"
    arguments += f" {UNITS[count % len(UNITS)]} {OUTPUTS[count % len(OUTPUTS)]}"

    run(f"encode {arguments} -o one/out")
    encode_shards(arguments, count)
    run("merge parts/out -o merged/out")
    assert folder_contents("merged") == folder_contents("one")


@pytest.fixture
def job():
    write("in.txt", "".join(f"line {number:04}\n" for number in range(900)))
    return encode_shards("in.txt -t bytes", 3)


def shard(index, count=3, prefix="parts/out"):
    return f"{prefix}-{index:05}-of-{count:05}"


def test_shares_are_even_and_a_finished_one_is_skipped(job):
    assert [part["prefix"] for part in job] == [shard(0), shard(1), shard(2)]
    assert all(abs(part["documents"] - 300) <= 1 for part in job)
    assert all(part["up_to_date"] for part in encode_shards("in.txt -t bytes", 3))
    assert manifest(shard(1))["shard"] == manifest(shard(0))["shard"] | {"index": 1}


@pytest.mark.usefixtures("job")
def test_shards_may_be_named_in_any_order_and_by_any_files():
    run("encode in.txt -t bytes -o one")
    files = " ".join(map(str, sorted(Path("parts").iterdir())))
    for names in (f"{shard(2)} {shard(0)}.idx {shard(1)}.bin", files):
        run(f"merge {names} -o out")
        assert dataset_bytes() == dataset_bytes("one")
    assert report("encode in.txt -t bytes -o out")["up_to_date"]


@pytest.mark.usefixtures("job")
@pytest.mark.parametrize(
    ("other", "names", "message"),
    [
        ("", [shard(0), shard(2)], "shard 1 of 3 is missing"),
        ("", [shard(0), shard(1)], "shard 2 of 3 is missing"),
        ("", [shard(0), shard(1), shard(1), shard(2)], "shard 1 of 3 is repeated"),
        ("in.txt --append-eos --shard 1/3", [shard(0), shard(1, 3, "b"), shard(2)], "another job"),
        ("more.txt --shard 1/3", [shard(0), shard(1, 3, "b"), shard(2)], "another job"),
        ("in.txt --shard 1/4", [shard(0), shard(1, 4, "b"), shard(2)], "another job"),
    ],
)
def test_incomplete_sets_are_refused(other, names, message):
    shutil.copy("in.txt", "more.txt")
    if other:
        run(f"encode {other} -t bytes -o b")
    assert message in error(f"merge {' '.join(names)} -o out")
    assert not list(Path().glob("out*"))
    run(f"merge {' '.join(names)} -o out --force")


@pytest.mark.usefixtures("job")
def test_one_prefix_with_the_shards_of_two_jobs_is_refused():
    """Or a job that is run again with more tasks would have every document twice."""
    encode_shards("in.txt -t bytes", 2)
    error("merge parts/out -o out")


def under(variables, share):
    """The arguments of a run that has only these variables of a scheduler's."""
    write("in.txt", "a\nb\n")
    env = {name: value for name, value in os.environ.items() if not name.startswith(SCHEDULERS)}
    env |= dict(re.sub("^TASK_", "SLURM_ARRAY_TASK_", v).split("=") for v in variables.split())
    return {"command": f"encode in.txt -t bytes -o out --shard {share}", "env": env}


LONE_TORCH = "RANK=0 WORLD_SIZE=1 LOCAL_RANK=0 LOCAL_WORLD_SIZE=1"
ONE_TASK = "SLURM_PROCID=0 SLURM_NTASKS=1"


@pytest.mark.parametrize(
    ("variables", "share", "index", "count"),
    [
        (f"TASK_ID=2 TASK_COUNT=4 TASK_MIN=0 TASK_MAX=3 {ONE_TASK}", "auto", 2, 4),
        ("TASK_ID=4 TASK_COUNT=4 TASK_MIN=1 TASK_MAX=4", "auto", 3, 4),
        ("TASK_ID=20 TASK_COUNT=3 TASK_MIN=10 TASK_MAX=30 TASK_STEP=10", "auto", 1, 3),
        ("TASK_ID=7 TASK_COUNT=2 TASK_MIN=3 TASK_MAX=7", "auto/8", 7, 8),
        ("SLURM_PROCID=5 SLURM_NTASKS=6", "auto", 5, 6),
        ("SLURM_PROCID=1 SLURM_NTASKS=6 SLURM_STEP_NUM_TASKS=2", "auto", 1, 2),
        ("TASK_ID=2 TASK_COUNT=3 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "auto", 5, 6),
        (f"OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=5 {ONE_TASK}", "auto", 3, 5),
        ("JOB_COMPLETION_INDEX=1 JOB_COMPLETIONS=2", "auto", 1, 2),
        ("JOB_COMPLETION_INDEX=1", "auto/9", 1, 9),
        ("SLURM_PROCID=5 SLURM_NTASKS=6", "0/2", 0, 2),
        (f"PMI_RANK=3 PMI_SIZE=4 {ONE_TASK}", "auto", 3, 4),
        ("PMI_RANK=3 PMI_SIZE=4 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2", "auto", 3, 4),
        ("RANK=2 WORLD_SIZE=3", "auto", 2, 3),
        ("RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "auto", 5, 8),
        ("TASK_ID=1 TASK_COUNT=2 RANK=1 WORLD_SIZE=4 LOCAL_RANK=1", "auto", 5, 8),
        ("TASK_ID=1 TASK_COUNT=2 SLURM_PROCID=0 SLURM_NTASKS=8", "auto", 1, 2),
        ("SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_ID=0", "auto", 0, 8),
        (f"{LONE_TORCH} SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "auto", 1, 2),
        (f"{LONE_TORCH} JOB_COMPLETION_INDEX=1", "auto/3", 1, 3),
        (LONE_TORCH, "auto", 0, 1),
        ("PBS_ARRAY_INDEX=3", "auto/4", 3, 4),
        ("LSB_JOBINDEX=4 LSB_JOBINDEX_END=4", "auto", 3, 4),
        ("LSB_JOBINDEX=0 OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2", "auto", 1, 2),
        ("SGE_TASK_ID=3 SGE_TASK_FIRST=1 SGE_TASK_LAST=5 SGE_TASK_STEPSIZE=2", "auto", 1, 3),
        ("AWS_BATCH_JOB_ARRAY_INDEX=2", "auto/3", 2, 3),
        ("AWS_BATCH_JOB_NODE_INDEX=1 AWS_BATCH_JOB_NUM_NODES=2", "auto", 1, 2),
    ],
)
def test_auto(variables, share, index, count):
    assert report(**under(variables, share))["prefix"] == shard(index, count, "out")


@pytest.mark.parametrize(
    ("variables", "share", "message"),
    [
        ("", "auto", "finds no rank"),
        ("JOB_COMPLETION_INDEX=1", "auto", "how many tasks"),
        ("SLURM_PROCID=x", "auto", "no number"),
        ("TASK_ID=7 TASK_COUNT=2 TASK_MIN=3 TASK_MAX=7", "auto", "gaps"),
        ("TASK_ID=4 TASK_COUNT=4", "auto/4", "no shard 4"),
        ("SLURM_PROCID=0 SLURM_NTASKS=8", "auto", "srun"),
        ("PBS_ARRAY_INDEX=3", "auto", "how many tasks"),
        (f"RANK=2 WORLD_SIZE=4 {ONE_TASK}", "auto", "RANK and WORLD_SIZE"),
        ("RANK=0 WORLD_SIZE=2 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "auto", "RANK and"),
        ("TASK_ID=1 TASK_COUNT=2 RANK=3 WORLD_SIZE=4", "auto", "RANK and"),
        ("", "2/2", "no shard 2"),
        ("", "0/0", "not I/N"),
        ("", "3", "not I/N"),
        ("", "0/1000000", "at most"),
    ],
)
def test_bad_shares(variables, share, message):
    assert message in error(**under(variables, share), code=2)


def test_a_pipe_cannot_be_shared():
    assert "pipe" in error("encode - -t bytes -o out --shard 0/2", code=2, stdin=b"a\n")
