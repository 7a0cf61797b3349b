"""JSON that is not one record a line."""

import gzip
import json
import random

import pytest

from cli import (
    documents,
    error,
    folder_contents,
    json_array,
    listed_errors,
    read_sequences,
    run,
    write,
)

PIECES = ["a", "some longer words", "[", "]", "{", "}", ",", '"', "\\", '\\"', "\n", "é", "😀"]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.json", '[{"text":"a"},{"text":"b"}]', ""),
        ("IN.JSON", '\ufeff\r\n[\r\n {"text": "a"},\r\n\r\n {"text": "b"}\r\n]\r\n', ""),
        ("in", '[ {"text":"a"},{"text":"b"}]', ""),
        ("in.jsonl", '[{"text":"a"},{"text":"b"}]', ""),
        ("in.json", '[{"text":"a"}]\n[]\n[{"text":"b"}]\n', ""),
        ("in.json", '{\n "text": "a"\n}\n{\n "text": "b"\n}\n', ""),
        ("in.json", '[{"text":["a","b"]}]', ""),
        ("in.json", '[{"m":{"t":"a"}},{"m":{"t":"b"}}]', "--key m.t"),
        ("in.json", '["a", "b"]', ""),
        ("in.json", '\ufeff["a"]\n\ufeff[{"text":"b"}]', ""),
        ("in.json", '{"m":[1\n],"text":"a"}\n{"text":"b"}', ""),
        ("in.json", '{"text":"a"}\n{"m":{}\n,"text":\n"b"}\n', ""),
        ("in.json", '{\r "text": "a"\r}\r{\r "text": "b"\r}', ""),
        ("in.txt", '[{"text":"a"},{"text":"b"}]', "--input-format json"),
    ],
)
def test_layout(name, content, options):
    write(name, content)
    assert documents(f"{name} {options}") == ["a", "b"]


def test_broken_line_does_not_make_jsonl_one_record():
    write("in.json", '{"text":"a"}\n{"text":\n{"text":"b"}\n{"text":"c"}\n')
    assert documents("in.json --on-error skip") == ["a", "b", "c"]
    assert "--input-format json" in error("count in.json -t bytes")


def test_empty_array_and_pipe():
    write("in.json", "[]")
    assert documents("in.json -", stdin=json_array("ab")) == ["a", "b"]


@pytest.mark.parametrize("on_error", ["fail", "skip", "replace"])
def test_array_that_is_cut_short_is_an_error(on_error):
    content = b'[{"text":"\\""},\n{"text":"b"}]'
    for size in range(1, len(content)):
        write("in.json", content[:size])
        assert "cut short" in error(f"encode in.json -t bytes -o out --on-error {on_error}")
        assert set(folder_contents()) == {"in.json"}


@pytest.mark.parametrize("sharding", ["", "-j 3 --shard-size 1"])
@pytest.mark.parametrize(
    ("record", "cause"),
    [('{"id":1}', '"id"'), ('{"text":tru}', "JSON"), ("null", "null"), ('"]"', "object")],
)
def test_bad_element(record, cause, sharding):
    write("in.json", f'[{{\n"text":"x"}},\n{record},\n{{"text":"y"}}]')
    message = error(f"count in.json -t bytes {sharding}")
    assert "in.json:3:" in message
    assert cause in message
    assert documents(f"in.json --on-error skip {sharding}") == ["x", "y"]
    assert listed_errors() == [("in.json", 3, "skipped")]


def test_stray_quotes_never_take_good_records_with_them():
    texts = ["a", '5" disk', "b", '3" disk', "c"]
    write("in.json", "[" + ",\n".join(f'{{"text":"{text}"}}' for text in texts) + "]")
    result = run("encode in.json -t bytes -o out --on-error skip", code={0, 1})
    if result.returncode == 0:
        assert read_sequences("out") == [list(b"a"), list(b"b"), list(b"c")]
    else:
        assert "in.json:2:" in result.stderr


@pytest.mark.parametrize("seed", range(16))
def test_reads_what_pythons_json_writes(seed):
    rng = random.Random(seed)

    def text():
        return "".join(rng.choices(PIECES, k=rng.randrange(8)))

    def record():
        fields = [("text", text()), (text(), [{"text": text()}, [], 1.5]), ("n", None)]
        return dict(rng.sample(fields, k=3))

    records = [record() for _ in range(60)]
    layout = rng.choice([{"separators": ",:"}, {}, {"indent": 0}, {"indent": "\t"}])
    content = json.dumps(records, ensure_ascii=rng.random() < 0.5, **layout).encode()
    write("in.json", rng.choice([bytes, gzip.compress])(content))
    sharding = f"-j {rng.randint(1, 4)} --shard-size {rng.choice([1, 7, 100, 1000])}"
    assert documents(f"in.json --keep-empty {sharding}") == [each["text"] for each in records]


def test_array_of_strings_without_a_name_is_text_with_a_warning():
    content = b'[ "a", "b"]'
    write("in", content)
    write("in.txt", content)
    for name in ["in", "-"]:
        assert "--input-format json" in run(f"count {name} -t bytes -q", stdin=content).stderr
    for arguments in ["in.txt", "in --input-format text", "in --input-format json"]:
        assert run(f"count {arguments} -t bytes -q").stderr == ""
