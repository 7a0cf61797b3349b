"""--where, --join, and the limits on a document's length."""

import datetime as dt
import gzip
import json
import random
from decimal import Decimal

import pyarrow as pa
import pytest

from chats import turns, write_chats
from cli import csv_rows, documents, error, listed_errors, manifest, parquet, report, run, write
from containers import arrow_file, arrow_stream
from curating import records, texts_in

CHANCE = random.Random(1)
ROWS = [
    {
        "id": number,
        "text": f'text "{number}"\n' + "é" * CHANCE.randrange(30),
        "score": CHANCE.choice([None, 0.5, 2.999, 3.0, 4.25]),
        "lang": CHANCE.choice(["en", "de", 'a "b"', "日本語"]),
        "ok": CHANCE.choice([True, False, None]),
    }
    for number in range(300)
]
COLUMNS = {key: [row[key] for row in ROWS] for key in ROWS[0]}
FILES = {
    "a.jsonl": records(ROWS),
    "a.jsonl.gz": gzip.compress(records(ROWS).encode()),
    "a.json": json.dumps(ROWS, indent=1),
    "a.csv": csv_rows([list(COLUMNS), *(row.values() for row in ROWS)]),
    "a.parquet": parquet(COLUMNS, row_group_size=70),
    "a.arrow": arrow_file(COLUMNS, 70),
    "b.arrow": arrow_stream(COLUMNS, 70),
}
FILTERS = {
    "score >= 3": lambda r: (r["score"] or 0) >= 3,
    "not score >= 3": lambda r: (r["score"] or 0) < 3,
    "3 > score and id != 7": lambda r: (r["score"] or 9) < 3 and r["id"] != 7,
    'lang == "en" or lang == "de" and id<100': lambda r: (
        r["lang"] == "en" or (r["lang"] == "de" and r["id"] < 100)
    ),
    '(lang == "en" or lang == "de") and id<1e2': lambda r: (
        r["lang"] in ("en", "de") and r["id"] < 100
    ),
    r'lang in ["日本語", "a \"b\""]': lambda r: r["lang"] not in ("en", "de"),
    "id not in [1, 2, 3.0,] and score != null": lambda r: r["id"] not in (1, 2, 3) and r["score"],
    "score == null or ok": lambda r: r["score"] is None or r["ok"],
    "ok == false": lambda r: r["ok"] is False,
    r'text ~ "\d5\"" and `lang` !~ "^e"': lambda r: (
        r["id"] % 10 == 5 < r["id"] and r["lang"] != "en"
    ),
    "id <= score": lambda r: r["id"] <= (r["score"] or -1),
    'lang < "e"': lambda r: r["lang"] < "e",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_keeps_what_python_keeps(name):
    write(name, FILES[name])
    for expression, passes in FILTERS.items():
        wanted = [row["text"] for row in ROWS if passes(row)]
        assert documents(f"{name} --where '{expression}' --chunk-size 700") == wanted, expression
        assert manifest()["counts"]["filtered_records"] == len(ROWS) - len(wanted)


@pytest.mark.parametrize("name", FILES)
def test_join(name):
    write(name, FILES[name])
    wanted = [f"{row['lang']}\t-{row['text']}" for row in ROWS if row["id"] > 4]
    assert documents(rf"{name} --join lang,text --separator '\t-' --where 'id > 4'") == wanted
    assert documents(f"{name} --join lang --join lang")[0] == "{lang}\n\n{lang}".format(**ROWS[0])


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("option", ["--where 'scor > 1 or id > 1'", "--keep id,scor"])
def test_a_field_that_no_record_has_is_an_error(name, option):
    write(name, FILES[name])
    message = error(f"encode {name} -t bytes -o out {option}")
    assert 'no record has the field "scor"' in message
    assert '"score"' in message
    assert error("inspect out")


def test_a_field_that_only_some_files_or_shards_have():
    write("c/a.parquet", parquet({"text": ["a"] * 50}))
    write("c/b.jsonl", records([{"text": "b"}] * 50 + [{"text": "c", "score": 1}]))
    assert documents("c --where 'score == 1'") == ["c"]
    for field in ("score", "scor"):
        for shard in range(2):
            run(f"encode c -t bytes -o {field} --where '{field} == 1' --shard {shard}/2")
    run("merge score -o score")
    assert texts_in("score") == ["c"]
    for command in ("merge scor -o scor", "merge score scor -o both", "dedup scor -o unique"):
        assert 'no record has the field "scor"' in error(command)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.arrow"])
def test_nested_fields_and_lists(name):
    rows = [
        {"text": "a", "meta": {"lang": "en", "n": 2**63 + 1}, "tags": ["x", "y"]},
        {"text": "b", "meta": {"lang": "de", "n": 2**63}, "tags": []},
        {"text": "c", "meta": None, "tags": None},
    ]
    meta = pa.struct({"lang": pa.string(), "n": pa.uint64()})
    columns = {
        key: pa.array([r[key] for r in rows], meta if key == "meta" else None) for key in rows[0]
    }
    files = {
        "a.jsonl": records(rows),
        "a.parquet": parquet(columns),
        "a.arrow": arrow_file(columns),
    }
    write(name, files[name])
    assert documents(f"""{name} --where 'meta.lang == "en"'""") == ["a"]
    assert documents(f"{name} --where 'meta.n == {2**63}'") == ["b"]
    assert documents(f"{name} --where 'meta.lang == null'") == ["c"]
    assert documents(f"""{name} --where '"y" in tags'""") == ["a"]


def test_types_of_tables():
    columns = {
        "text": ["a", "b"],
        "price": [Decimal("1.50"), Decimal("2.25")],
        "day": [dt.date(2020, 1, 1), dt.date(2024, 1, 1)],
        "kind": pa.array(["x", "y"]).dictionary_encode(),
        "small": pa.array([1, 2], pa.int8()),
        "map": pa.array([[("k", 1)], [("k", 2)]], pa.map_(pa.string(), pa.int32())),
    }
    write("a.parquet", parquet(columns))
    for test in ("price > 2", 'day > "2022"', 'kind == "y"', "small == 2", "map.k == 2"):
        assert documents(f"a.parquet --where '{test}'") == ["b"], test


@pytest.mark.parametrize(
    ("keys", "spelt"), [([1, 2], "2"), ([0.5, 1.5], "1.5"), ([False, True], "true")]
)
def test_a_map_whose_keys_are_no_strings(keys, spelt):
    kind = pa.map_(pa.array(keys).type, pa.int32())
    maps = pa.array([[(key, 7)] for key in keys], kind)
    write("a.parquet", parquet({"text": ["a", "b"], "map": maps}))
    assert documents("a.parquet --keep map") == ["a", "b"]
    assert report("locate out --document 1")["fields"] == {"map": {spelt: 7}}


def test_parquet_reads_only_the_columns_that_it_needs():
    columns = {"text": ["a", "b"], "other": ["unwanted" * 20, "x"], "score": [1, 2]}
    data = parquet(columns, compression="none", write_page_checksum=True, write_statistics=False)
    write("a.parquet", data.replace(b"unwanted", b"damaged!"))
    assert documents("a.parquet --where 'score == 2'") == ["b"]
    assert "damaged" in error("encode a.parquet -t bytes -o out --keep other")


@pytest.mark.parametrize(
    ("expression", "column"),
    [
        ("score >= ", 10),
        ("score = 3", 7),
        ("(a > 1", 7),
        ("a > 1)", 6),
        ("a > 1 && b", 7),
        ('é == "x', 6),
        ('a ~ "("', 5),
        ("a in [1 2]", 9),
        ('"a" > 1', 1),
        ("a > null", 1),
        ("a > 1x", 5),
        ("", 1),
        ("(" * 5000, 101),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_malformed_expression_is_pointed_at(expression, column):
    message = error(f"encode missing -t bytes -o out --where '{expression}'", code=2)
    assert f"at column {column}\n" in message
    assert message.splitlines()[-1].index("^") == 2 + min(column - 1, 60)


def test_a_field_of_the_wrong_type_is_a_bad_record():
    write("a.jsonl", records([{"text": "a", "n": 4}, {"text": "b", "n": "5"}, {"n": 1}]) + "{\n")
    assert 'a.jsonl:2: the field "n" holds the string "5"' in error(
        "count a.jsonl -t bytes --where 'n>3'"
    )
    assert documents("a.jsonl --where 'n > 3' --on-error skip") == ["a"]
    assert [line for _, line, _ in listed_errors()] == [2, 4]


def test_a_missing_part_of_a_joined_text():
    write("a.jsonl", records([{"a": "x", "b": None}, {"a": "y", "b": ""}, {"a": "z", "b": 1}]))
    assert 'the field "b" is null' in error("count a.jsonl -t bytes --join a,b")
    assert documents("a.jsonl --join a,b --separator - --on-error replace") == ["x-", "y-"]
    assert [action for *_, action in listed_errors()] == ["repaired", "skipped"]


def test_refusals():
    write("a.txt", "plain")
    assert "plain text" in error("count a.txt -t bytes --where 'a > 1'")
    for options in (
        "--separator x",
        "--join a --key b",
        "--join a,",
        "--min-tokens 3 --max-tokens 2",
    ):
        error(f"count a.txt -t bytes {options}", code=2)


@pytest.mark.parametrize("options", ["", "--chunk-size 64", "--chunk-size 64 --max-length 50"])
def test_limits_count_all_tokens_of_a_document(options):
    texts = ["word " * n for n in (1, 200, 10, 199, 9, 3000, 20)]
    write("a.jsonl", records({"text": text} for text in texts))
    limits = "--append-eos --min-tokens 51 --max-tokens 996"
    result = report(f"encode a.jsonl -t bytes -o out {limits} {options}")
    assert "".join(texts_in()) == texts[2] + texts[3] + texts[6]
    assert [result[key] for key in ("documents", "short_documents", "long_documents")] == [3, 2, 2]
    assert "encode: 2 documents left out by --min-tokens" in run("inspect out").stdout.decode()


def test_conversations():
    write_chats([turns("q", "a" * n) | {"n": n} for n in (1, 2, 500)])
    chat = "encode in.jsonl -t bytes --chat --chat-template t.jinja"
    both = report(f"{chat} -o out --where 'n > 1' --max-tokens 200 --keep n")
    alone = report(f"{chat} -o out2 --where 'n == 2'")
    assert both["trained_tokens"] == alone["trained_tokens"]
    assert report("locate out --token 0")["fields"] == {"n": 2}


def test_another_filter_is_not_up_to_date():
    write("a.jsonl", FILES["a.jsonl"])
    options = ["--where 'id > 1'", "--where 'id > 2'", "--min-tokens 9", "--origins", "--keep id"]
    for option in options:
        for expected in (False, True):
            assert report(f"encode a.jsonl -t bytes -o out {option}")["up_to_date"] == expected


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_times_in_tables_are_spelt_as_in_json(unit):
    times = pa.array([dt.datetime(2024, 1, 31, hour) for hour in (11, 12, 13)], pa.timestamp(unit))
    write("a.parquet", parquet({"text": ["a", "b", "c"], "at": times}))
    assert documents("""a.parquet --where 'at >= "2024-01-31T12:00"'""") == ["b", "c"]
    assert documents("""a.parquet --where 'at == "2024-01-31T12:00:00"'""") == ["b"]
