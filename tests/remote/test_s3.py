"""Reading and writing S3, against MinIO."""

import json
import shlex
from functools import partial
from pathlib import Path

import boto3
import pytest
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from cli import dataset_bytes, error, folder_contents, jsonl, parquet, report, run, write
from corpora import write_every_kind
from curating import stories
from servers import FAULTS

LARGE = jsonl(stories(1000)) * 40  # Its ids take three parts.


def made_of(inputs, options=""):
    run(f"encode {inputs} -t bytes -o out --force {options}")
    return dataset_bytes()


def test_a_prefix_gives_what_its_folder_gives(bucket, proxy, monkeypatch):
    write_every_kind("set", 1100)
    bucket.upload("set")
    bucket.put("set/folder/", b"")
    bucket.put("set2/other.jsonl", jsonl(["not in it"]))
    for path in ("set", "set/a*", "set/*/part.j*", "set/ü%41#?&=.jsonl"):
        assert made_of(shlex.quote(f"{bucket.url}/{path}")) == made_of(shlex.quote(path))
    monkeypatch.setenv("TOKMILL_HTTP_TIMEOUT", "1")
    proxy.faults = FAULTS
    assert made_of(f"{bucket.url}/set/") == made_of("set")


@pytest.mark.parametrize(
    "options", ["--origins --on-error skip", "--format hf", "--format npy --max-tokens-per-file 9M"]
)
def test_an_output_is_what_a_disk_gets(bucket, proxy, options):
    write("a.jsonl", LARGE + b"bad\n" * ("skip" in options))
    run(f"encode a.jsonl -t bytes -o {bucket.url}/d/out --offsets --on-error skip")
    proxy.faults = ["reset", "short", "429", "503"]
    command = f"encode a.jsonl -t bytes {options} -o"
    assert report(f"{command} {bucket.url}/d/out")["prefix"] == f"{bucket.url}/d/out"
    run(f"{command} d/out")
    local = {str(p)[2:]: p.read_bytes() for p in Path("d").rglob("*") if p.is_file()}
    assert bucket.files("d/") == local
    assert report(f"{command} {bucket.url}/d/out")["up_to_date"]
    assert folder_contents("tmp") == {}


def fail_request(number, request):
    """The one of that number, among those that do not give up an upload."""
    counted = [path for path, headers in request.server.requests if not gives_up(path, headers)]
    if len(counted) == number and not gives_up(request.path, request.headers):
        return 500, {}, b""
    return None


def gives_up(path, headers):
    return "?uploadId" in path and "Content-Length" not in headers


def test_what_is_not_its_own_is_not_replaced(bucket):
    write("a.txt", "a")
    bucket.put("theirs/state.json", "{}")
    assert "--force" in error(f"encode a.txt -t bytes -o {bucket.url}/theirs --format hf")
    run(f"encode a.txt -t bytes -o {bucket.url}/out --offsets")
    assert "overwrite" in error(f"merge {bucket.url}/out -o {bucket.url}/out", code=2)

    bucket.client.delete_object(Bucket=bucket.name, Key="out.manifest.json")
    assert "not finished" in error(f"merge {bucket.url}/out -o copy")
    run(f"encode a.txt -t bytes -o {bucket.url}/out --format flat")
    assert bucket.files("out").keys() == {".bin", ".manifest.json"}


def test_whole_or_absent_whichever_request_fails(bucket, proxy, monkeypatch):
    monkeypatch.setenv("TOKMILL_HTTP_RETRIES", "0")
    write("old.txt", "old")
    write("new.jsonl", LARGE[: LARGE.index(b"\n", 9 << 20) + 1])
    command = f"encode new.jsonl -t bytes -o {bucket.url}/out --temp-dir staged"
    run(command)
    new = bucket.files("out")
    run(f"encode old.txt -t bytes -o {bucket.url}/out")
    old = bucket.files("out")
    for first_failure in range(1, 100):
        for suffix, data in old.items():
            bucket.put(f"out{suffix}", data)
        proxy.requests.clear()
        proxy.intercept = partial(fail_request, first_failure)
        code = run(command, code={0, 1}).returncode
        now = bucket.files("out")
        if ".idx" in now:
            assert (now[".bin"], now[".idx"]) in [(d[".bin"], d[".idx"]) for d in (old, new)]
        assert ".manifest.json" not in now or now in (old, new)
        assert bucket.open_uploads("out.bin") == []
        if code == 0:
            break
    assert now == new
    assert first_failure > 10
    assert folder_contents("staged") == {}


def test_shards_from_and_to_a_bucket(bucket):
    write_every_kind("set")
    bucket.upload("set")
    whole = made_of("set")
    job = f"encode {bucket.url}/set -t bytes -o {bucket.url}/set/job"
    for shard in (2, 0):
        run(f"{job} --shard {shard}/3")
    message = error(f"merge {bucket.url}/set/job -o merged")
    assert f"shard 1 of 3 is missing from the job of {bucket.url}/set/job-00000" in message
    run(f"{job} --shard 1/3")
    run(f"merge '{bucket.url}/set/job-*.idx' -o merged")
    run(f"merge {bucket.url}/set/job -o {bucket.url}/set/job")
    merged = bucket.files("set/job.")
    assert (merged["bin"], merged["idx"]) == dataset_bytes("merged") == whole

    bucket.put("set/job.bin", b"\1" + merged["bin"][1:])
    assert "checksum" in error(f"merge {bucket.url}/set/job out -o both")
    assert not [*Path().glob("tokmill-*"), *Path("tmp").iterdir()]


def test_update_from_and_to_a_bucket(bucket):
    command = f"encode {bucket.url}/set -t bytes -o {bucket.url}/set/out --update"
    for name in "abc":
        bucket.put(f"set/{name}.txt", name)
    run(command)
    assert report(command)["up_to_date"]
    bucket.put("set/b.txt", "B")
    assert report(command)["copied_files"] == 2
    assert bucket.files("set/out")[".bin"] == b"a\0B\0c\0"
    bucket.put("none.txt", "")
    assert "--force" in error(f"encode {bucket.url}/none.txt -t bytes -o {bucket.url}/set/out")
    assert "overwrite" in error(f"{command} {bucket.url}/set/out.bin", code=2)


def test_an_object_that_changes_is_an_error(bucket, proxy):
    bucket.put("a.jsonl", LARGE)
    proxy.intercept = lambda _: len(proxy.requests) == 2 and bucket.put("a.jsonl", LARGE[::-1])
    assert "changed while" in error(f"count {bucket.url}/a.jsonl -t bytes")


def test_botocore_signs_alike(bucket, proxy, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-north-1")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "se/ss+ion=")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    proxy.intercept = lambda request: (404, {}, b"")
    error(f"count '{bucket.url}/a b/../ü+%2F~*' -t bytes")
    for method, (path, headers) in zip(["HEAD", "GET"], proxy.requests, strict=True):
        signed = {name: value for name, value in headers.items() if name.startswith("x-amz-")}
        request = AWSRequest(method, proxy.url + path, signed)
        request.context["timestamp"] = headers["x-amz-date"]
        signer = S3SigV4Auth(Credentials("id", "secret"), "s3", "eu-north-1")
        text = signer.string_to_sign(request, signer.canonical_request(request))
        assert headers["Authorization"].endswith(f"Signature={signer.signature(text, request)}")


def test_credentials(bucket, monkeypatch):
    bucket.put("a.txt", "a")
    command = f"count {bucket.url}/a.txt -t bytes"
    role = "arn:aws:iam::000000000000:role/any"
    sts = boto3.client("sts", region_name="us-east-1")
    temporary = sts.assume_role(RoleArn=role, RoleSessionName="test")["Credentials"]
    write("keys.json", json.dumps(temporary | {"Version": 1, "Expiration": "2000-01-01T00:00:00Z"}))
    write("config", "[profile p]\ncredential_process = cat keys.json\n[profile r]\nrole_arn = x\n")
    keys = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
    values = (temporary[name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken"))
    write("keys", "[k]\r\n" + "".join(f"{k} = {v}\r\n" for k, v in zip(keys, values, strict=True)))

    assert "no such bucket" in error("count s3://no-such-bucket/a -t bytes")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wr0ng")
    message = error(command)
    assert "AWS_SECRET_ACCESS_KEY" in message
    assert "wr0ng" not in message
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "no credentials" in error(command)

    monkeypatch.setenv("AWS_CONFIG_FILE", "config")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "keys")
    for profile, advice in {
        "p": None,
        "k": None,
        "r": "export-credentials",
        "x": "no such",
    }.items():
        monkeypatch.setenv("AWS_PROFILE", profile)
        assert advice in error(command) if advice else report(command)["tokens"] == 1


def test_a_public_bucket_needs_no_credentials(bucket, monkeypatch):
    bucket.put("a.txt", "a")
    rule = {
        "Effect": "Allow",
        "Principal": "*",
        "Action": "s3:GetObject",
        "Resource": f"arn:aws:s3:::{bucket.name}/*",
    }
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    bucket.client.put_bucket_policy(Bucket=bucket.name, Policy=policy)
    signed = bucket.client.generate_presigned_url(
        "get_object", {"Bucket": bucket.name, "Key": "a.txt"}
    )
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert report(f"count {bucket.url}/a.txt '{signed}' -t bytes")["tokens"] == 2


@pytest.mark.parametrize("shard", ["", "--shard 0/1"])
def test_inputs_with_the_names_of_outputs_are_read(bucket, shard):
    command = f"encode {bucket.url}/set -t bytes -o {bucket.url}/set --update {shard}"
    bucket.put("set/a.txt", "a")
    run(command)
    table = parquet({"text": ["b", "c"]})
    bucket.put("set/data-00000-of-00001.parquet", table)
    assert report(command)["documents"] == 3
    assert "overwrite" in error(f"{command} --format parquet --force", code=2)
    assert bucket.files("set/data-") == {"00000-of-00001.parquet": table}


def test_a_dataset_in_a_folder_is_not_replaced_unread(bucket):
    write("a.txt", "a")
    command = f"encode a.txt -t bytes -o {bucket.url}/d/out --format parquet"
    run(command)
    assert "overwrite" in error(f"{command} {bucket.url}/d/out", code=2)
    assert report(f"{command} {bucket.url}/d")["documents"] == 1


def test_a_failed_update_leaves_nothing_on_the_disk(bucket):
    command = f"encode set -t bytes -o {bucket.url}/out --update"
    write("set/a.jsonl", jsonl(["a"]))
    run(command)
    write("set/b.jsonl", "{bad")
    error(command)
    assert folder_contents("tmp") == {}


def test_strays_go_and_other_programs_files_stay(bucket):
    write("a.txt", "abcdef\n" * 4)
    command = f"encode a.txt -t bytes -o {bucket.url}/out --format npy --max-tokens-per-file"
    run(f"{command} 6")
    bucket.client.delete_object(Bucket=bucket.name, Key="out.manifest.json")
    theirs = {".mask.bin", ".mask.idx", "_000009.bin", "_000009.idx", "_202401.npy"}
    for suffix in [*theirs, ".errors.jsonl"]:
        bucket.put(f"out{suffix}", "not tokmill's")
    run(f"{command} 12")
    assert bucket.files("out").keys() == theirs | {"_000000.npy", "_000001.npy", ".manifest.json"}


@pytest.mark.parametrize("name", ["lists", "lists/*.txt"])
def test_a_list_of_inputs_is_one_file(bucket, name):
    write("a.txt", "a")
    for number in range(2):
        bucket.put(f"lists/{number}.txt", "a.txt")
    assert "one file" in error(f"count --files-from '{bucket.url}/{name}' -t bytes")
