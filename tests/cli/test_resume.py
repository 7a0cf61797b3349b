"""A run that was stopped goes on from its checkpoint, and gives the same bytes."""

import gzip
import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from cli import (
    csv_rows,
    error,
    folder_contents,
    json_array,
    jsonl,
    limited,
    parquet,
    report,
    run,
    started,
    wait_for,
    write,
    zstd,
)
from toy_tokenizers import byte_level_bpe

RANDOM = random.Random(0)
WORDS = ["hello", " world", " ", "é", "中", " 12", '"', ",", "</s>"]
TEXTS = ["".join(RANDOM.choices(WORDS, k=RANDOM.choice([0, 3, 20, 60]))) for _ in range(400)]
TEXTS[200] = "hello world " * 400  # Longer than a shard.
LINES = "\n".join(TEXTS).encode()
BROKEN = b"".join(jsonl(TEXTS[i : i + 20]) + b'bad\n{"text":"\x8e"}\n' for i in range(0, 400, 20))
ROWS = [("id", "text"), *((i, f"{text}\n") if i % 50 else "bad" for i, text in enumerate(TEXTS))]
LISTS = [[text, "a"] if i % 50 else None for i, text in enumerate(TEXTS)]

ENCODE = "encode in -t t.json -o data/out"
MEGATRON = "megatron-preprocess --input in/a.csv --output-prefix data/out --json-keys id text"
MEGATRON += " --tokenizer-type HuggingFaceTokenizer --tokenizer-model t.json"
FAIRSEQ = "fairseq-preprocess --only-source --trainpref in/a --validpref in/b --destdir data"
EVERY_SHARD = "--checkpoint-every 0 --shard-size 2K"

# Each job's command, and the files in the folder `in`.
JOBS = {
    "text": (f"{ENCODE} --offsets --append-eos", {"a.txt": LINES}),
    "paragraphs": (
        f"{ENCODE} --doc paragraph --max-length 16 --stride 3 --format fairseq",
        {"a.txt": LINES},
    ),
    "jsonl": (f"{ENCODE} --on-error skip --max-length 32", {"a.jsonl": BROKEN}),
    "zstd": (f"{ENCODE} --on-error replace --offsets", {"a.jsonl.zst": zstd(BROKEN)}),
    "json": (f"{ENCODE} --keep-empty", {"a.json": json_array(TEXTS, indent=1)}),
    "csv": (f"{ENCODE} --on-error skip", {"a.csv": b"Title\n" + csv_rows(ROWS)}),
    "parquet": (
        f"{ENCODE} --on-error skip",
        {"a.parquet": parquet({"text": LISTS}, row_group_size=150)},
    ),
    "folder": (
        f"{ENCODE} --on-error skip",
        {
            "README": "note",
            "a.jsonl.gz": gzip.compress(jsonl(TEXTS[:50]) + b"bad\n"),
            "b.jsonl": (jsonl(TEXTS[:250]) + b"bad\n").decode().encode("utf-16"),
            "c.jsonl": "",
            "d.json.gz": gzip.compress(json_array(TEXTS[:50])),
        },
    ),
    "megatron": (MEGATRON, {"a.csv": csv_rows([("id", "text"), *enumerate(TEXTS)])}),
    "fairseq": (FAIRSEQ, {"a": LINES, "b": LINES[: LINES.index(b"\n", 5000)]}),
}
KILLS_PER_JOB = 20


def outcome():
    files = folder_contents("data")
    files.pop("preprocess.log", None)
    return files


def prepare(job):
    """Writes the inputs. Returns the command, and the files of a run that nothing disturbs."""
    command, files = JOBS[job]
    write("t.json", byte_level_bpe(["<s>"]))
    for name, content in files.items():
        write(f"in/{name}", content)
    return command, undisturbed(command)


def undisturbed(command):
    run(f"{command.replace(' data', ' clean/data')} --no-checkpoint")
    files = folder_contents("clean/data")
    files.pop("preprocess.log", None)
    shutil.rmtree("clean")
    assert not [name for name in files if name.endswith((".tmp", ".lock", ".checkpoint"))]
    return files


def interrupt(command, expected, share=0.7):
    """Fails a run for lack of room, once it has written this share of its largest .bin."""
    size = max(len(content) for name, content in expected.items() if name.endswith(".bin"))
    assert "too large" in error(command, **limited("FSIZE", int(size * share)))


@pytest.mark.parametrize("job", JOBS)
def test_kills_at_random_moments(job):
    rng = random.Random(job)
    command, expected = prepare(job)
    start = time.monotonic()
    run(f"{command} {EVERY_SHARD}")
    span = time.monotonic() - start
    assert outcome() == expected

    kills = resumes = 0
    while kills < KILLS_PER_JOB:
        shutil.rmtree("data")
        number = rng.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
        with started(f"{command} {EVERY_SHARD} -j {rng.randint(1, 3)}") as process:
            # Most moments are counted from the first checkpoint, lest start-up take them all.
            if kills % 4:
                wait_for(process, "data/*.checkpoint")
            time.sleep(rng.uniform(0, span))
            process.send_signal(number)
            message = process.communicate(timeout=60)[1]
        assert process.returncode in (0, -number), message
        Path("data").mkdir(exist_ok=True)
        left = outcome()
        for name in left:
            if name.endswith(".idx"):
                for whole in (name, name.replace(".idx", ".bin")):
                    assert left[whole] == expected[whole]
        # fairseq refuses to run again once its dictionary is there, even if it was then killed.
        if process.returncode == 0 or (job == "fairseq" and left.items() >= expected.items()):
            span *= 0.8
            continue
        kills += 1
        options = f"-j {rng.randint(1, 3)} --shard-size {rng.choice(['300', '2K', '1M'])}"
        resumes += "resuming" in run(f"{command} {options}").stderr
        assert outcome() == expected, f"{number.name} left {sorted(left)}"
    assert resumes >= KILLS_PER_JOB // 4


@pytest.mark.parametrize("job", JOBS)
def test_resumes_after_each_of_several_failed_writes(job):
    command, expected = prepare(job)
    for share in (0.4, 0.7, 0.95):
        interrupt(f"{command} {EVERY_SHARD}", expected, share)
    assert "resuming" in run(command).stderr
    assert outcome() == expected


def test_a_full_disk_in_a_later_split_keeps_the_earlier_ones():
    write("in/a", LINES)
    write("in/b", LINES * 3)
    expected = undisturbed(FAIRSEQ)
    interrupt(f"{FAIRSEQ} {EVERY_SHARD}", expected)
    assert run(FAIRSEQ).stderr.count("resuming") == 2
    assert outcome() == expected


def test_resumes_near_where_it_stopped_and_reports_the_whole_job():
    command, expected = prepare("jsonl")
    interrupt(f"{command} {EVERY_SHARD}", expected)
    assert Path("data/out.checkpoint").exists()
    result = run(f"{command} -q --json")
    assert "resuming" not in result.stderr
    resumed, fresh = json.loads(result.stdout), report(f"{command} --force")
    assert len(BROKEN) // 2 < resumed["resumed_bytes"] < len(BROKEN)
    assert fresh["resumed_bytes"] == 0
    assert all(resumed[key] == fresh[key] for key in ("documents", "tokens", "skipped_records"))


def test_error_after_a_resume_has_its_place_in_the_whole_file():
    command, expected = prepare("text")
    write("in/a.txt", LINES + b"\n\x8e")
    interrupt(f"{command} {EVERY_SHARD}", expected, 0.9)
    message = error(command)
    assert "resuming" in message
    assert f"a.txt:{len(TEXTS) + 1}:" in message


def flip(name, at):
    content = bytearray(Path(name).read_bytes())
    content[at] ^= 1
    write(name, content)


def edit_input():
    write("in/a.jsonl", BROKEN.replace(b"hello", b"jello"))
    os.utime("in/a.jsonl", (1, 1))


CHANGES = {
    "input edited": (edit_input, "", "input"),
    "input added": (lambda: write("in/0.jsonl", jsonl("a")), "", "input"),
    "tokenizer": (lambda: write("t.json", byte_level_bpe(["<s>"], size=300)), "", "tokenizer"),
    "option": (lambda: None, "--keep-empty", "option"),
    "encoding": (lambda: None, "--encoding latin-1", "option"),
    "temporary removed": (lambda: Path("data/out.bin.tmp").unlink(), "", ""),
    "temporary cut": (lambda: os.truncate("data/out.bin.tmp", 10), "", ""),
    "temporary altered": (lambda: flip("data/out.bin.tmp", 10), "", ""),
    "index cut": (lambda: os.truncate("data/out.idx.tmp", 0), "", ""),
    "error list cut": (lambda: os.truncate("data/out.errors.jsonl.tmp", 10), "", ""),
    "checkpoint cut": (lambda: os.truncate("data/out.checkpoint", 10), "", "checkpoint"),
    "checkpoint altered": (lambda: flip("data/out.checkpoint", -30), "", "checkpoint"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_starts_afresh_and_says_why(name):
    change, option, cause = CHANGES[name]
    command, expected = prepare("jsonl")
    interrupt(f"{command} {EVERY_SHARD}", expected)
    change()
    message = run(f"{command} {option}").stderr
    assert cause in message.split("starting afresh: ")[1].splitlines()[0]
    assert "resuming" not in message
    assert outcome() == undisturbed(f"{command} {option}")


def test_temporaries_of_an_abandoned_job_do_not_outlast_the_next():
    command, expected = prepare("zstd")
    interrupt(f"{command} {EVERY_SHARD}", expected)
    run("encode - -t bytes -o data/out", stdin=b"a")
    assert set(outcome()) == {"out.bin", "out.idx", "out.manifest.json"}


@pytest.mark.parametrize("arguments", ["in.txt --no-checkpoint", "in.txt - --checkpoint-every 0"])
def test_failure_without_checkpoints_leaves_nothing(arguments):
    write("in.txt", LINES)
    error(f"encode {arguments} -t bytes -o data/out --shard-size 1K", **limited("FSIZE", 20_000))
    assert outcome() == {}
