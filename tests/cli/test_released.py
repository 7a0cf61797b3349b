"""What each release stored still opens. The archives are in ../shared/released, if it is there."""

import hashlib
import json
import os
import shlex
import tarfile
from pathlib import Path

import pytest

from cli import error, limited, manifest, report, run, write

ARCHIVES = sorted((Path(__file__).resolve().parents[3] / "shared/released").glob("*.tar.gz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def released(request, isolated, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(filter="data")
    (expected,) = Path().rglob("expected.jsonl")
    monkeypatch.chdir(expected.parent)


@pytest.mark.usefixtures("released")
def test_commands_give_what_they_gave():
    cases = list(map(json.loads, Path("expected.jsonl").read_bytes().splitlines()))
    assert cases
    for case in cases:
        output = run(shlex.join(case["command"])).stdout.decode()
        assert output == case.get("stdout", output), case["command"]
        for name, digest in case.get("sha256", {}).items():
            assert hashlib.sha256(Path(name).read_bytes()).hexdigest() == digest, case["command"]


@pytest.mark.usefixtures("released")
def test_released_shards_merge_and_keep_their_revision():
    revision = manifest("job-00000-of-00002").get("rules_revision", 1)
    run("merge job -o merged")
    run("verify merged")
    assert manifest("merged")["rules_revision"] == revision


@pytest.mark.usefixtures("released")
def test_a_released_shard_merges_with_a_new_one_only_if_the_rules_are_the_same():
    stored = manifest("job-00001-of-00002")
    os.utime("corpus.jsonl", ns=(0, stored["inputs"][0]["modified_ns"]))
    run("encode corpus.jsonl -t tokenizer.json -o job --append-eos --shard 1/2")
    is_same = manifest("job-00001-of-00002")["rules_revision"] == stored.get("rules_revision", 1)
    run("merge job -o merged", code=0 if is_same else 1)
    assert Path("merged.idx").exists() == is_same


def as_first_release(prefix):
    """Its manifests were the same, but for this field."""
    earlier = manifest(prefix)
    del earlier["rules_revision"]
    write(f"{prefix}.manifest.json", earlier)


@pytest.mark.usefixtures("released")
def test_a_released_dataset_is_rebuilt_if_the_rules_have_changed():
    stored = manifest("megatron").get("rules_revision", 1)
    message = run("encode corpus.jsonl -t tokenizer.json -o megatron --offsets -v").stderr
    assert ("another release" in message) == (stored != manifest("megatron")["rules_revision"])


def test_the_revision_alone_makes_a_dataset_outdated():
    write("in.txt", "a\n")
    run("encode in.txt -t bytes -o out")
    as_first_release("out")
    run("verify out")
    assert not report("encode in.txt -t bytes -o out")["up_to_date"]
    assert report("encode in.txt -t bytes -o out")["up_to_date"]


def test_merging_across_revisions_warns_and_keeps_the_lower():
    for prefix in ("new", "old"):
        run(f"encode - -t bytes -o {prefix}", stdin=b"a")
    as_first_release("old")
    assert "releases" in run("merge new old -o out -q").stderr
    assert manifest()["rules_revision"] == 1


def test_a_checkpoint_has_the_revision():
    write("in.txt", "some text\n" * 5000)
    command = "encode in.txt -t bytes -o out --checkpoint-every 0 --shard-size 1K"
    error(command, **limited("FSIZE", 50_000))
    job = json.loads(Path("out.checkpoint").read_bytes().splitlines()[0])["job"]
    run(command)
    assert job["rules_revision"] == manifest()["rules_revision"]
