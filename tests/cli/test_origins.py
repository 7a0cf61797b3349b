"""--origins, --keep and locate."""

import gzip
import json
import random

import pytest

from cli import csv_rows, error, parquet, read_sequences, report, run, write
from containers import tar
from curating import files_of, make, places, records, stories


def test_lines_of_every_format():
    write("c/a.jsonl", '{"text": "a"}\n\n{"text": ""}\nbad\n{"text": ["b", "c"]}\n')
    write("c/b.csv", csv_rows([["text"], ["two\nlines"], ["d"]]))
    write("c/c.parquet", parquet({"text": ["e", None, "f"]}, row_group_size=2))
    write("c/d.txt.gz", gzip.compress(b"\ng\n"))
    write("c/e.tar", tar({"x.txt": b"h\ni"}))
    run("encode c -t bytes -o out --origins --on-error skip --chunk-size 8")
    found = places("out")
    assert [line for _, line in found] == [1, 5, 2, 4, 1, 3, 2, 1, 2]
    assert [path[:3] for path, _ in found] == [f"c/{name}" for name in "aabbccdee"]
    assert "x.txt" in found[-1][0]


def test_kept_fields_stay_as_they_were():
    line = r'{"text": "a", "id": 18446744073709551617, "x": [NaN, {"k": "\u001b\ud800é"}], '
    line += '"m": {"u": 1.50}}'
    write("a.jsonl", line + '\n{"text": "b", "late": true}\n')
    run("encode a.jsonl -t bytes -o out --keep id,x --keep m.u,late")
    assert report("locate out --document 0")["fields"] == {
        "id": 2**64 + 1,
        "x": [None, {"k": "\x1b\ufffdé"}],
        "m.u": 1.5,
        "late": None,
    }
    assert b"\x1b" not in run("locate out --token 0").stdout


@pytest.mark.parametrize("options", ["", "--max-length 40 --stride 7", "--format fairseq"])
def test_threads_chunks_and_shards_change_nothing(options):
    texts = [*stories(300), "long " * 3000, *stories(50, 1)]
    write("a.jsonl", records({"text": text, "id": n} for n, text in enumerate(texts)))
    command = f"encode a.jsonl -t bytes --keep id --min-tokens 100 {options}"
    run(f"{command} -o one -j1")
    run(f"{command} -o many -j8 --chunk-size 300")
    for shard in range(3):
        run(f"{command} -o parts --shard {shard}/3")
    run("merge parts -o parts")
    assert files_of("one") == files_of("many") == files_of("parts")
    run("verify one")


@pytest.mark.parametrize("options", ["", "--max-length 64"])
def test_tokens_are_traced_through_every_transform(options):
    corpora = {"a": [*stories(150), "huge " * 150_000], "b": stories(100, 1)}
    for name, texts in corpora.items():
        write(f"{name}.jsonl", records({"text": text, "id": n} for n, text in enumerate(texts)))
        run(f"encode {name}.jsonl -t bytes -o {name} --keep id {options}")
    run("shuffle a -o a1")
    run("dedup a1 -o a2")
    run("select a2 -o a3 --min-tokens 30")
    run("split a3 --ratios x=1,y=1")
    run("merge a3.x a3.y -o a4")
    run("mix a4=5 b=1 -o mix --tokens 1M --max-epochs 9")
    run("pack mix -o rows --length 300 --pad-id eos")
    run("shuffle rows -o out")
    chance = random.Random(0)
    for prefix in ("mix", "out"):
        run(f"verify {prefix}")
        ids = [i for row in read_sequences(prefix) for i in row]
        for token in [0, len(ids) - 1, *chance.sample(range(len(ids)), 40)]:
            found = report(f"locate {prefix} --token {token}")
            assert found["id"] == ids[token]
            assert found["padding"] == (ids[token] == 256)
            if not found["padding"]:
                assert found["fields"] == {"id": found["line"] - 1}
                text = corpora[found["path"][0]][found["line"] - 1]
                assert text[found["offset"]] == chr(ids[token])


def test_a_row_lists_its_documents():
    make("a", ["abcdefg", "xy"], "--origins")
    run("pack a -o out --length 5")
    parts = report("locate out --document 1")["parts"]
    assert [(part["line"], part["offset"], part["tokens"]) for part in parts] == [
        (1, 5, 2),
        (2, 0, 2),
    ]
    assert b"a.jsonl:1, from its token 5" in run("locate out --document 1").stdout


@pytest.mark.parametrize("command", ["merge a b", "dedup a b", "mix a=1 b=1"])
def test_a_source_without_origins_loses_only_its_own(command):
    make("a", ["aaa"])
    make("b", ["bbb"], "--origins")
    run(f"{command} -o out")
    assert places("out") == [(None, None), ("b.jsonl", 1)]
    run("pack out -o rows --length 2")
    assert report("locate rows --token 4")["offset"] == 2


def test_without_origins():
    make("a", ["ab", "cd"])
    result = run("locate a --token 3 --json")
    found = json.loads(result.stdout)
    assert (found["document"], found["offset"], found["path"]) == (1, 1, None)
    assert "--origins" in result.stderr


def test_refusals():
    make("a", ["ab"], "--origins")
    assert "has 2" in error("locate a --token 2", code=2)
    for arguments in ("--document 1", "", "--token 0 --document 0"):
        error(f"locate a {arguments}", code=2)
    error("encode a.jsonl -t bytes -o out --origins --format npy", code=2)
    write("a.origins.bin", b"\xff" * len(files_of("a")[".origins.bin"]))
    assert "damaged" in error("locate a --token 0")


def test_a_layer_that_is_written_is_not_called_a_stray():
    for name in ("a.origins.bin", "out.origins.bin"):
        write(name, "left over")
    write("a.txt", "text")
    assert "no part" in run("encode a.txt -t bytes -o a").stderr
    assert "no part" not in run("encode a.txt -t bytes -o a --origins").stderr
    assert "no part" not in run("dedup a -o out").stderr


def test_a_field_is_kept_once():
    assert "twice" in error("encode a.jsonl -t bytes -o a --keep id,url --keep id", code=2)
