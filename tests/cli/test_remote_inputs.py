"""Inputs on the hub and on the web, against servers on the loopback interface."""

import json
import os
import random
import shlex
from pathlib import Path

import pytest

from cli import dataset_bytes, error, folder_contents, jsonl, manifest, parquet, report, run, write
from corpora import KINDS, write_every_kind
from curating import stories
from servers import FAULTS, Web, address, push, serving, serving_hub

SET = "hf://datasets/org/set"
MIB = 1 << 20


@pytest.fixture
def hub(monkeypatch):
    with serving_hub(monkeypatch) as server:
        yield server


@pytest.fixture
def web():
    with serving(Web) as server:
        yield server


def made_of(inputs, options="", prefix="out"):
    run(f"encode {inputs} -t bytes -o {prefix} --force {options}")
    return dataset_bytes(prefix)


def write_large(path, mebibytes):
    block = jsonl(stories(1000))
    write(path, b"".join(jsonl([str(n)]) + block for n in range(mebibytes * MIB // len(block))))


@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_a_folder_gives_what_it_gives_on_a_disk(hub, fault, monkeypatch):
    monkeypatch.setenv("TOKMILL_HTTP_TIMEOUT", "1" if fault == "stall" else "60")
    write_every_kind("set", 0 if fault else 1100)
    push(hub, "set")
    hub.faults = hub.cdn.faults = [fault] if fault else []
    assert made_of(SET, "--chunk-size 2K") == made_of("set", prefix="local")
    assert manifest()["counts"] == manifest("local")["counts"]


@pytest.mark.parametrize(
    "path", ["kinds/", "kinds/part.csv", "a*", "*/", "*/part.j*", "x[1]*.jsonl", "?.jsonl", ".git"]
)
def test_names_and_globs(hub, path):
    write_every_kind("set")
    push(hub, "set", "refs/pr/7")
    local = made_of(shlex.quote(f"set/{path}"))
    assert made_of(shlex.quote(f"{SET}@refs/pr/7/{path}")) == local
    assert made_of(shlex.quote(f"{SET}@refs%2Fpr%2F7/{path}")) == local


def test_two_stars_stand_for_any_folders(hub):
    for name in ("a.txt", "b/c/d.txt", "b/e.txt", "b/f.md", "b/.g/h.txt"):
        write(f"set/{name}", Path(name).stem)
    push(hub, "set")
    for glob, found in {"**/*.txt": "ade", "b/**": "def", "**/c/**/*": "d"}.items():
        assert made_of(f"'{SET}/{glob}'")[0][::2].decode() == found


def test_a_redirect_that_serves_one_range(hub):
    write_large("set/a.jsonl", 10)
    push(hub, "set")
    hub.intercept = lambda request: request.command == "HEAD" and (405, {}, b"")
    assert made_of(SET) == made_of("set")


@pytest.mark.parametrize(
    ("answer", "advice"),
    [((200, {"Content-Type": "text/html"}, b"<p>Sign in"), "web page"), ((202, {}, b"{}"), "202")],
)
def test_what_is_not_the_file_is_refused(web, answer, advice):
    web.intercept = lambda request: answer
    assert advice in error(f"count {web.url}/a.txt -t bytes")


def test_a_query_tells_files_apart_but_a_signature_does_not(web):
    web.intercept = lambda request: request.ranged(request.path[6:7].encode(), {"ETag": '"same"'})
    command = f"encode -t bytes -o out --update {web.url}/a"
    run(f"{command}?id=1&X-Amz-Signature=a")
    assert report(f"{command}?id=1&X-Amz-Signature=b")["up_to_date"]
    run(f"{command}?id=2")
    assert dataset_bytes()[0] == b"2\0"


@pytest.mark.parametrize("second", [b"new\n" * 500, b"old\n"])
def test_a_stream_that_comes_back_otherwise_is_an_error(web, second):
    first = b"old\n" * 500

    def answer(request):
        body = b"%x\r\n%s\r\n" % (len(first), first)
        if len(web.requests) > 2:
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(second), second)
        return 200, {"Content-Length": None, "Transfer-Encoding": "chunked"}, body

    web.intercept = answer
    assert "changed while" in error(f"count {web.url}/a.txt -t bytes")


def test_a_saved_dataset_keeps_its_order(hub):
    for name in "abc":
        write(f"set/{name}.arrow", KINDS["arrow"]([name]))
    write("set/state.json", {"_data_files": [{"filename": "b.arrow"}, {"filename": "a.arrow"}]})
    push(hub, "set")
    assert made_of(SET, "--include '*.arrow'")[0] == b"b\0a\0"


@pytest.mark.parametrize("has_ranges", [True, False])
@pytest.mark.parametrize("faults", [[], ["reset", "short", "503"]])
def test_addresses_on_the_web(web, has_ranges, faults):
    write_every_kind("set")
    paths = sorted(str(path) for path in Path("set").rglob("*.*") if path.is_file())
    write("local.list", "\n".join(paths))
    write("web.list", "\n".join(address(web, path) for path in paths))
    web.has_ranges, web.faults = has_ranges, faults
    local = made_of("--files-from local.list")
    assert made_of(f"--files-from {web.url}/web.list") == local
    for shard in range(3):
        run(f"encode --files-from web.list -t bytes -o parts --shard {shard}/3")
    run("merge parts -o parts")
    assert dataset_bytes("parts") == local


def test_a_server_that_tells_nothing_is_like_a_pipe(web):
    write("a.jsonl", jsonl(stories(100)))
    web.has_ranges, web.headers = False, {"ETag": None, "Content-Length": None}
    assert made_of(f"{web.url}/a.jsonl") == made_of("a.jsonl", prefix="local")
    assert not report(f"encode {web.url}/a.jsonl -t bytes -o out")["up_to_date"]


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "frames.jsonl.zst", "jsonl.gz"])
def test_each_shard_is_the_same_as_from_a_disk(hub, kind):
    for seed in range(4):
        write(f"set/{seed}.{kind}", KINDS[kind](stories(500, seed)))
    push(hub, "set")
    for shard in range(3):
        run(f"encode {SET} -t bytes -o far --shard {shard}/3 --chunk-size 1K --origins")
        run(f"encode set -t bytes -o near --shard {shard}/3 --origins")
        name = f"-0000{shard}-of-00003"
        assert dataset_bytes(f"far{name}") == dataset_bytes(f"near{name}")
        lines = [report(f"locate {at}{name} --document 0")["line"] for at in ("far", "near")]
        assert lines[0] == lines[1]


def test_long_ranges_over_few_connections(hub):
    write_large("set/a.jsonl", 40)
    push(hub, "set")
    assert made_of(SET) == made_of("set")
    assert sum("/resolve/" in path for path, _ in hub.requests) == 1
    assert len(hub.cdn.requests) <= 12
    assert hub.cdn.sent < 1.001 * Path("set/a.jsonl").stat().st_size

    hub.cdn.sent = 0
    run(f"encode {SET} -t bytes -o part --shard 2/4")
    assert 9 * MIB < hub.cdn.sent < 11 * MIB


def test_a_huge_record_takes_few_requests(hub):
    write("set/a.jsonl", jsonl(["word " * (6 * MIB), "after"]))
    push(hub, "set")
    assert report(f"count {SET} -t bytes -j 2")["documents"] == 2
    assert len(hub.cdn.requests) < 40


@pytest.mark.parametrize("options", ["", "--where 'score > 1'"])
def test_parquet_fetches_only_what_is_wanted(hub, options):
    texts = stories(8000)
    wanted = {"text": texts, "score": [n % 5 for n in range(len(texts))]}
    unwanted = [random.Random(n).randbytes(2000) for n in range(len(texts))]
    write("set/a.parquet", parquet({"before": unwanted, **wanted}, row_group_size=1000))
    push(hub, "set")
    assert made_of(SET, options) == made_of("set", options)
    assert hub.cdn.sent < 1.1 * len(parquet(wanted, row_group_size=1000))


def from_byte(first, answer):
    def intercept(request):
        begin = int(request.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        return answer if begin >= first else None

    return intercept


@pytest.mark.parametrize("status", [503, 403, 404])
def test_a_lasting_failure_resumes_at_the_same_commit(hub, monkeypatch, status):
    monkeypatch.setenv("TOKMILL_HTTP_RETRIES", "2")
    write_large("set/a.jsonl", 20)
    local, first = made_of("set", prefix="local"), push(hub, "set")
    hub.cdn.intercept = from_byte(12 * MIB, (status, {}, b""))
    command = f"encode {SET} -t bytes -o out --checkpoint-every 0"
    message = error(command)
    assert f"{SET}/a.jsonl: " in message
    assert str(status) in message
    assert first in Path("out.checkpoint").read_text()

    write("set/a.jsonl", jsonl(["newer"]))
    push(hub, "set")
    hub.cdn.intercept, hub.cdn.sent = lambda request: None, 0
    assert "moved on" in run(command).stderr
    assert dataset_bytes() == local
    assert hub.cdn.sent < 10 * MIB
    assert manifest()["inputs"][0]["commit"] == first
    assert report(command)["documents"] == 1


def test_all_shards_read_one_commit(hub):
    write("set/a.jsonl", jsonl(stories(50)))
    local, first = made_of("set"), push(hub, "set")
    run(f"encode {SET} -t bytes -o job --shard 1/2")
    write("set/a.jsonl", jsonl(["newer"]))
    push(hub, "set")
    assert ".commits.json" in run(f"encode {SET} -t bytes -o job --shard 0/2").stderr
    run("merge job -o job")
    assert dataset_bytes("job") == local
    assert manifest("job")["inputs"][0]["commit"] == first
    assert not Path("job.commits.json").exists()


def test_only_changed_files_are_fetched_again(hub):
    for name in "abc":
        write(f"set/{name}.txt", name)
    push(hub, "set")
    command = f"encode {SET} -t bytes -o out --update"
    run(command)
    push(hub, "set")
    assert report(command)["up_to_date"]
    write("set/b.txt", "B")
    push(hub, "set")
    hub.cdn.requests.clear()
    assert report(command)["copied_files"] == 2
    assert (dataset_bytes()[0], len(hub.cdn.requests)) == (b"a\0B\0c\0", 1)


def test_an_expired_redirect_is_asked_for_again(hub):
    write_large("set/a.jsonl", 10)
    push(hub, "set")

    def expire(request):
        if len(hub.cdn.requests) == 2:
            hub.cdn.signature = "second"

    hub.cdn.intercept = expire
    assert made_of(SET) == made_of("set")


@pytest.mark.parametrize("headers", [{}, {"ETag": None, "Last-Modified": "then"}])
def test_a_file_that_changes_is_an_error(web, headers):
    write_large("a.jsonl", 10)
    web.headers = dict(headers)

    def change(request):
        if len(web.requests) == 3:
            os.utime("a.jsonl", (1, 1))
            web.headers["Last-Modified"] = "now"

    web.intercept = change
    assert "changed while it was read" in error(f"encode {web.url}/a.jsonl -t bytes -o out")
    assert list(folder_contents()) == ["a.jsonl"]


def test_secrets_stay_with_their_hosts(hub, web, monkeypatch):
    write("set/a.jsonl", jsonl(["a"]) + b"bad\n")
    push(hub, "set")
    hub.token = "t0ken"
    assert "accept its terms" in error(f"count {SET} -t bytes")
    monkeypatch.setenv("HF_TOKEN", hub.token)
    signed = web.url.replace("//", "//me:passw0rd@") + "/set/a.jsonl?X-Signature=s1gned"
    web.faults = hub.cdn.faults = ["429"]
    seen = [
        run(f"encode {SET} {signed} -t bytes -o d/out --on-error skip --origins -v --json"),
        run(f"compare {signed} -t bytes --on-error skip --json"),
        run(f"count {signed} -t bytes", code=1),
        run(f"count {signed.replace('a.jsonl', 'none')} -t bytes", code=1),
    ]
    everything = repr([(each.stdout, each.stderr) for each in seen] + [folder_contents("d")])
    assert not any(word in everything for word in ("t0ken", "s1gn", "passw0rd"))
    assert "t0ken" not in json.dumps(hub.cdn.requests + web.requests)
    assert all("s1gned" in path for path, _ in web.requests)


@pytest.mark.parametrize(
    ("url", "code", "advice"),
    [
        ("hf://datasets/org/other", 1, "check the name"),
        (f"{SET}@none", 1, "no such revision"),
        (f"{SET}/none", 1, "no such file or folder"),
        (f"{SET}/*.none", 1, "no file or folder matches"),
        (f"{SET} --include none", 1, "--include"),
        ("hf://org/set", 2, "hf://datasets/OWNER/NAME"),
        ("s3:/bucket/a", 2, "s3://"),
        ("s3://", 2, "s3://BUCKET"),
        ("gs://bucket/a", 1, "s3://"),
    ],
)
def test_wrong_names(hub, url, code, advice):
    write("set/a.txt", "a")
    push(hub, "set")
    assert advice in error(f"count {url} -t bytes", code=code)


@pytest.mark.parametrize(
    "command",
    [
        "vocab {}/a.jsonl -o d/out",
        "phrases {}/a.jsonl -o d/out",
        "train {}/a.jsonl --vocab-size 300 -o d/out",
        "fairseq-preprocess -s de -t en --trainpref {}/train --destdir d",
        "megatron-preprocess --input {}/ids.jsonl --tokenizer-type NullTokenizer --vocab-size 9 "
        "--output-prefix d/out",
        "decontaminate web --against {}/train.de --ngram 5 -o d/out",
    ],
)
def test_every_command_that_reads_text(hub, command):
    write("set/a.jsonl", jsonl(stories(100)))
    write("set/ids.jsonl", jsonl(["1 2"]))
    write("set/train.de", "\n".join(stories(10)))
    write("set/train.en.gz", KINDS["jsonl.gz"](stories(10)))
    push(hub, "set")
    made_of("set/a.jsonl", prefix="web")
    results = []
    for place in (SET, "set"):
        run(command.format(place))
        files = folder_contents("d")
        results.append({k: v for k, v in files.items() if not k.endswith(("log", "json", "jsonl"))})
        Path("d").rename(f"d{len(results)}")
    assert results[0] == results[1] != {}


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("inspect s3://b/a", "merge URL -o PATH"),
        ("verify s3://b/a", "merge URL -o PATH"),
        ("shuffle a -o s3://b/a", "only encode and merge"),
        ("vocab a.bin -o s3://b/a", "a path on the disk"),
    ],
)
def test_other_commands_say_that_they_need_a_disk(command, advice):
    run("encode - -t bytes -o a", stdin=b"a")
    assert advice in error(command, code=2)
    assert not Path("s3:").exists()


@pytest.mark.parametrize(
    "command",
    [
        "count a.txt -t {}",
        "count a.txt -t bytes --chat --chat-template {}",
        "phrases a.txt -o out --using {}",
        "fairseq-preprocess --only-source --trainpref a.txt --destdir {}",
        "encode a.txt -t bytes -o out --temp-dir {}",
    ],
)
def test_an_option_for_a_path_refuses_a_url(web, command):
    write("a.txt", "a")
    message = error(command.format(f"{web.url}/x?signature=secret"), code=2)
    assert ("no URL" in message, "secret" in message) == (True, False)
    assert list(folder_contents()) == ["a.txt"]


@pytest.mark.parametrize("command", ["encode a.txt -t bytes", "vocab a.txt"])
def test_an_unknown_store_is_not_taken_for_a_folder(command):
    write("a.txt", "a")
    error(f"{command} -o gs://bucket/out", code=2)
    assert list(folder_contents()) == ["a.txt"]
