"""Whatever bytes a file's name has, it stays text in all that is written, and apart from others."""

import shlex
from pathlib import Path

import pytest

from cli import dataset_bytes, error, listed_errors, manifest, read_sequences, report, run, write

# Python spells an invalid byte in a name as a surrogate.
NAMES = ["\\xfe.jsonl", "\udcfe.jsonl", "\udcff.jsonl"]
SPELLED = ["\\\\xfe.jsonl", "\\xfe.jsonl", "\\xff.jsonl"]
FORGING = "a\ntokmill: error: forged"


def test_names_stay_apart():
    for name in NAMES:
        write(f"in/{name}", '{"text": "a"}\nbad\n')
    run("encode in -t bytes -o out --on-error skip")
    assert [Path(file["path"]).name for file in manifest()["inputs"]] == SPELLED
    assert [name for name, _, _ in listed_errors()] == SPELLED
    counted = report("count in -t bytes --on-error skip")["files"]
    assert [Path(file["path"]).name for file in counted] == SPELLED
    assert report("encode in -t bytes -o out --on-error skip")["up_to_date"]


def test_names_of_outputs_and_sources():
    assert report("encode - -t bytes -o \udcfe", stdin=b"a")["outputs"][0] == "\\xfe.bin"
    assert report("inspect \udcfe")["prefix"] == "\\xfe"
    assert report("shuffle \udcfe -o \udcff")["prefix"] == "\\xff"
    assert manifest("\udcff")["steps"][0]["sources"] == ["\\xfe"]
    assert report("vocab - -o \udcfd", stdin=b"a")["output"] == "\\xfd"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("encode {} -t bytes -o out --input-format jsonl", 1),
        ("encode {} -t bytes -o out --input-format jsonl --on-error skip", 0),
        ("encode {} -t bytes -o {}.out -v", 0),
        ("count {} -t bytes", 0),
        ("fairseq-preprocess --only-source --trainpref {} --destdir .", 0),
    ],
)
def test_a_name_forges_no_line(command, code):
    write(FORGING, "bad\n")
    write("preprocess.log", "")
    result = run(command.replace("{}", shlex.quote(FORGING)), code=code)
    logs = result.stdout.decode() + result.stderr + Path("preprocess.log").read_text()
    assert "a\\ntokmill: error: forged" in logs
    assert "\ntokmill: error: forged" not in logs


def test_a_quoted_glob_is_expanded():
    for name in ("b", "a", "[ab]"):
        write(f"in/{name}.txt", name)
    run("encode 'in/?.txt' -t bytes -o out")
    assert read_sequences("out") == [list(b"a"), list(b"b")]
    run("encode 'in/[ab].txt' -t bytes -o literal")
    assert read_sequences("literal") == [list(b"[ab]")]
    assert "in/*.csv" in error("encode 'in/*.csv' -t bytes -o none")


@pytest.mark.parametrize("glob", ["part-*", "part-*.idx", "part-[ab]"])
def test_merge_expands_a_glob_of_files_or_prefixes(glob):
    for name in "ba":
        run(f"encode - -t bytes -o part-{name}", stdin=name.encode())
    run("merge part-a part-b -o named")
    run(f"merge '{glob}' -o out")
    assert dataset_bytes() == dataset_bytes("named")
